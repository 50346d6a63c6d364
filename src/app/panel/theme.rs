//! The panel's colours and sizes, and the small parts that it is made of.

use egui::{
    Align, Color32, Context, CornerRadius, FontId, Frame, Layout, Pos2, Rect, Response, Sense,
    Shadow, Shape, Stroke, StrokeKind, TextStyle, Theme, Ui, Vec2, vec2,
};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 150, 64);
pub(super) const BAD: Color32 = Color32::from_rgb(255, 104, 104);
pub(super) const BRIGHT: Color32 = Color32::from_rgb(240, 238, 244);
pub(super) const DIM: Color32 = Color32::from_rgb(150, 148, 162);
pub(super) const WELL: Color32 = Color32::from_rgb(12, 11, 16);
pub(super) const RAISED: Color32 = Color32::from_rgb(40, 38, 49);
pub(super) const CHOSEN: Color32 = Color32::from_rgb(112, 62, 30);
pub(super) const SURFACE: Color32 = Color32::from_rgb(22, 21, 28);
/// Between the cards, and around them.
pub(super) const GAP: f32 = 10.0;
const CONTROL_WIDTH: f32 = 156.0;

pub(super) fn context() -> Context {
    let context = Context::default();
    context.set_theme(Theme::Dark);
    // On a slow device, a press and its release can be long frames apart.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Heading, FontId::proportional(19.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
        ]);
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(4.0, 5.0);
        style.spacing.interact_size = vec2(28.0, 20.0);
        style.spacing.indent = 12.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 300.0;
        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.extreme_bg_color) = (SURFACE, WELL);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (CHOSEN, BRIGHT);
        (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
        visuals.weak_text_color = Some(DIM);
        // A paused window draws nothing by itself.
        visuals.text_cursor.blink = false;
        let (widgets, hovered) = (&mut visuals.widgets, Color32::from_rgb(60, 57, 73));
        widgets.noninteractive.fg_stroke.color = Color32::from_rgb(200, 198, 208);
        widgets.noninteractive.bg_stroke.color = RAISED;
        for (state, fill) in [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, hovered),
            (&mut widgets.open, hovered),
            (&mut widgets.active, CHOSEN),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::NONE);
            (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
            state.fg_stroke.color = BRIGHT;
        }
    });
    context
}

pub(super) fn card() -> Frame {
    Frame::NONE
        .fill(SURFACE.gamma_multiply(0.94))
        .stroke(Stroke::new(1.0, RAISED))
        .corner_radius(9)
        .inner_margin(10)
        .shadow(Shadow::NONE)
}

/// For a panel along a side of the window.
pub(super) fn dock(margin: impl Into<egui::Margin>) -> Frame {
    Frame::NONE.fill(SURFACE).inner_margin(margin)
}

/// A dialog's last row: `note`, and buttons of which the last is the main one. Enter presses that
/// unless a field has the key. Returns which was pressed.
pub(super) fn buttons<const N: usize>(
    ui: &mut Ui,
    labels: [&str; N],
    note: impl FnOnce(&mut Ui),
) -> [bool; N] {
    let mut pressed = [false; N];
    ui.add_space(4.0);
    let (size, layout) = (vec2(ui.available_width(), 24.0), Layout::right_to_left(Align::Center));
    ui.allocate_ui_with_layout(size, layout, |ui| {
        for (index, label) in labels.into_iter().enumerate().rev() {
            let is_main = index + 1 == N && N > 1;
            let button = egui::Button::new(label).selected(is_main).min_size(vec2(72.0, 24.0));
            pressed[index] = ui.add(button).clicked();
        }
        ui.with_layout(Layout::left_to_right(Align::Center), note);
    });
    pressed[N - 1] |=
        N > 1 && !was_typing(ui) && ui.input(|input| input.key_pressed(egui::Key::Enter));
    pressed
}

/// Whether a field had the keyboard in the last frame.
fn was_typing(ui: &Ui) -> bool {
    let (id, is_typing) = (egui::Id::unique("was typing"), ui.ctx().text_edit_focused());
    ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), is_typing))
}

/// Gives a `field` the keyboard, so that typing replaces its `text`.
pub(super) fn focus_and_select(ui: &Ui, field: &Response, text: &str) {
    field.request_focus();
    let mut state = egui::TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
    let [start, end] = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(ui.ctx(), field.id);
}

pub(super) fn image(ui: &Ui, rect: Rect, texture: &egui::TextureHandle) {
    egui::Image::new((texture.id(), rect.size())).corner_radius(4).paint_at(ui, rect);
}

/// The mark of a keyframe.
pub(super) fn diamond(middle: Pos2, radius: f32, fill: Color32, edge: Color32) -> Shape {
    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
    Shape::convex_polygon(
        corners.map(|it| middle + it * radius).into(),
        fill,
        Stroke::new(1.0, edge),
    )
}

#[derive(Clone, Copy)]
pub(super) enum Icon {
    Play,
    Pause,
    Step,
    StepBack,
    ToStart,
    Loop,
    Undo,
    Redo,
    Restart,
    Screenshot,
    Record,
    Fullscreen,
    Help,
}

pub(super) fn icon_button(ui: &mut Ui, icon: Icon, is_on: bool, hint: &str) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(28.0, 26.0), Sense::CLICK);
    let fill = if is_on { CHOSEN } else { ui.style().interact(&response).weak_bg_fill };
    let (painter, middle, line) = (ui.painter(), rect.center(), Stroke::new(1.5, BRIGHT));
    painter.rect_filled(rect, 4, fill);
    let at = |x: f32, y: f32| middle + vec2(x, y);
    let bar =
        |x: f32| Shape::rect_filled(Rect::from_min_max(at(x, -6.0), at(x + 3.0, 6.0)), 0, BRIGHT);
    let triangle = |corners: [Pos2; 3]| Shape::convex_polygon(corners.into(), BRIGHT, Stroke::NONE);
    let arrow = |x: f32| triangle([at(x, -6.0), at(x + 10.0, 0.0), at(x, 6.0)]);
    let back_arrow = |x: f32| triangle([at(x, -6.0), at(x, 6.0), at(x - 9.0, 0.0)]);
    painter.extend(match icon {
        Icon::Play => vec![arrow(-4.0)],
        Icon::Pause => vec![bar(-5.0), bar(2.0)],
        Icon::Step => vec![arrow(-6.0), bar(3.0)],
        Icon::StepBack => vec![back_arrow(6.0), bar(-6.0)],
        Icon::ToStart => vec![back_arrow(8.0), back_arrow(3.0), bar(-8.0)],
        Icon::Loop => vec![
            Shape::line(vec![at(-7.0, 1.0), at(-7.0, -4.0), at(3.0, -4.0)], line),
            triangle([at(2.0, -7.5), at(7.5, -4.0), at(2.0, -0.5)]),
            Shape::line(vec![at(7.0, -1.0), at(7.0, 4.0), at(-3.0, 4.0)], line),
            triangle([at(-2.0, 7.5), at(-7.5, 4.0), at(-2.0, 0.5)]),
        ],
        Icon::Undo | Icon::Redo => {
            let side = if matches!(icon, Icon::Undo) { 1.0 } else { -1.0 };
            let bend = (0..=8).map(|index| 4.0 * Vec2::angled((index as f32 - 4.0) * 0.39));
            let points = [at(-3.0 * side, -3.0)]
                .into_iter()
                .chain(bend.map(|it| at((2.0 + it.x) * side, 1.0 + it.y)));
            vec![
                Shape::line(points.chain([at(-2.0 * side, 5.0)]).collect(), line),
                triangle([at(-7.5 * side, -3.0), at(-2.0 * side, -7.0), at(-2.0 * side, 1.0)]),
            ]
        }
        Icon::Restart => {
            let arc = (0..=16).map(|index| middle + 5.5 * Vec2::angled(index as f32 * 0.31 - 2.3));
            vec![
                Shape::line(arc.collect(), line),
                triangle([at(-6.5, -7.0), at(-1.0, -1.5), at(-6.5, -1.5)]),
            ]
        }
        Icon::Screenshot => vec![
            Shape::rect_stroke(
                Rect::from_min_max(at(-7.0, -4.0), at(7.0, 6.0)),
                2,
                line,
                StrokeKind::Middle,
            ),
            Shape::line_segment([at(-3.0, -6.0), at(3.0, -6.0)], line),
            Shape::circle_stroke(at(0.0, 1.0), 2.3, line),
        ],
        Icon::Record => vec![Shape::circle_filled(middle, 5.5, BAD)],
        Icon::Fullscreen => [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| {
                Shape::line(
                    vec![at(2.5 * x, 5.5 * y), at(6.5 * x, 5.5 * y), at(6.5 * x, 2.0 * y)],
                    line,
                )
            })
            .into(),
        Icon::Help => {
            painter.text(
                middle,
                egui::Align2::CENTER_CENTER,
                "?",
                FontId::proportional(16.0),
                BRIGHT,
            );
            Vec::new()
        }
    });
    response.on_hover_text(hint).clicked()
}

pub(super) fn play_button(ui: &mut Ui, is_paused: bool) -> bool {
    let (icon, hint) =
        if is_paused { (Icon::Play, "Play (Space)") } else { (Icon::Pause, "Pause (Space)") };
    icon_button(ui, icon, is_paused, hint)
}

/// A label in a column of fixed width, and then `control`. Returns the label's response.
pub(super) fn row(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui)) -> Response {
    let lay_out = |ui: &mut Ui| {
        let size = vec2((ui.available_width() - CONTROL_WIDTH).max(40.0), 20.0);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(
                egui::Label::new(label)
                    .truncate()
                    .show_tooltip_when_elided(false)
                    .sense(Sense::CLICK),
            )
        });
        control(ui);
        label.inner
    };
    ui.horizontal_top(lay_out).inner
}

/// Fills `rect` with colours at places from 0 to 1.
pub(super) fn ramp(ui: &Ui, rect: Rect, keys: impl IntoIterator<Item = (f32, Color32)>) {
    let mut mesh = egui::Mesh::default();
    for (index, (at, color)) in (0..).step_by(2).zip(keys) {
        mesh.colored_vertex(rect.lerp_inside([at, 0.0]), color);
        mesh.colored_vertex(rect.lerp_inside([at, 1.0]), color);
        if index > 0 {
            mesh.add_triangle(index - 2, index - 1, index);
            mesh.add_triangle(index - 1, index, index + 1);
        }
    }
    ui.painter().add(mesh);
}

/// A linear colour as a screen can show it, with its hue kept.
pub(super) fn shown([red, green, blue, _]: [f32; 4]) -> Color32 {
    let most = red.max(green).max(blue).max(1.0);
    egui::Rgba::from_rgb(red / most, green / most, blue / most).into()
}
