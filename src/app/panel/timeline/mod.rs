//! The timeline: the transport, the ruler with its playhead and loop, and a row for each system.

mod axis;
mod bars;
mod keyframes;

use std::collections::BTreeSet;
use std::time::Duration;

use axis::Axis;
use bars::Bar;
use egui::{
    Align, Align2, Color32, DragValue, FontId, Key, Layout, Rect, RichText, ScrollArea, Sense,
    Shape, Stroke, TextEdit, Ui, UiBuilder, pos2, vec2,
};
use keyframes::KeyframeRow;
use serde_json::json;

use super::action::{Action, Request};
use super::document::Edit;
use super::posed::Posed;
use super::stats::with_commas;
use super::theme::{self, ACCENT, BRIGHT, CHOSEN, DIM, Icon, RAISED, WELL, icon_button};
use super::{SPEEDS, menus};
use crate::app::player::Player;
use crate::app::playhead::Playhead;
use crate::app::session::Session;
use crate::scene::System;

pub(super) const LEAST_HEIGHT: f32 = 84.0;
const RULER_HEIGHT: f32 = 24.0;
const ROW_HEIGHT: f32 = 22.0;
const KEYFRAME_ROW_HEIGHT: f32 = 17.0;
/// Before time 0 and after the end, so that what is there can be gripped.
const MARGIN: f32 = 10.0;
const LONGEST: f64 = 3600.0;

/// What the timeline shows besides the player's own.
pub(super) struct Shown<'a> {
    pub posed: &'a Posed,
    /// The live particles of each system.
    pub live: &'a [u64],
    /// Of the view.
    pub draw_time: Duration,
    pub selected: Option<usize>,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The system whose name is being typed, the text, and whether the field has yet to get the keys.
    renaming: Option<(usize, String, bool)>,
    /// The selected system, when it was last scrolled into view.
    revealed: Option<usize>,
}

/// What the rows share.
struct Rows<'a> {
    session: &'a mut Session,
    playhead: &'a mut Playhead,
    is_paused: &'a mut bool,
    shown: &'a Shown<'a>,
    axis: Axis,
    header_width: f32,
    actions: &'a mut Vec<Action>,
}

impl Timeline {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        player: &mut Player,
        shown: &Shown,
        actions: &mut Vec<Action>,
    ) {
        ui.spacing_mut().item_spacing.y = 0.0;
        theme::dock(egui::Margin::symmetric(6, 3))
            .show(ui, |ui| ui.horizontal(|ui| transport(ui, player, actions)));
        let Player { session, playhead: Some(playhead), is_paused, .. } = player else { return };
        let whole = ui.available_rect_before_wrap();
        let header_width = (0.4 * whole.width()).clamp(150.0, 270.0);
        let start = whole.left() + header_width + MARGIN;
        let span = (start..=(whole.right() - MARGIN).max(start + 1.0)).into();
        let axis = Axis { span, length: playhead.length, dt: session.draft.dt };
        let tracks = whole.with_min_x(whole.left() + header_width);
        ui.painter().rect_filled(tracks, 0, WELL);

        let mut rows = Rows { session, playhead, is_paused, shown, axis, header_width, actions };
        rows.ruler(ui);
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            let mut tops = Vec::new();
            let mut dropped = None;
            for index in 0..rows.session.draft.system.len() {
                tops.push(ui.cursor().top());
                dropped =
                    dropped.or(rows.system(ui, index, &mut self.renaming).map(|y| (index, y)));
                if shown.selected == Some(index) && self.revealed.replace(index) != Some(index) {
                    let row =
                        Rect::from_x_y_ranges(whole.x_range(), tops[index]..=ui.cursor().top());
                    ui.scroll_to_rect(row, None);
                }
                rows.keyframes(ui, |key| key.starts_with(&format!("system.{index}.")));
            }
            rows.keyframes(ui, |key| !key.starts_with("system."));
            if let Some((from, y)) = dropped {
                let to = tops.partition_point(|top| *top <= y).saturating_sub(1);
                rows.actions.extend((to != from).then_some(Action::MoveSystem { from, to }));
            }
        });
        rows.playhead_line(ui, tracks);
    }
}

fn transport(ui: &mut Ui, player: &mut Player, actions: &mut Vec<Action>) {
    if icon_button(ui, Icon::ToStart, false, "To the start (Home)") {
        player.restart();
    }
    actions.extend(
        icon_button(ui, Icon::StepBack, false, "A frame back (Left)").then_some(Action::Step(-1)),
    );
    if theme::play_button(ui, player.is_paused) {
        player.toggle_pause();
    }
    actions.extend(
        icon_button(ui, Icon::Step, false, "A frame on (Right)").then_some(Action::Step(1)),
    );
    let Player { session, playhead: Some(playhead), is_paused, speed, .. } = player else { return };
    playhead.is_looping ^=
        icon_button(ui, Icon::Loop, playhead.is_looping, "Loop the range on the ruler");

    let (mut frame, dt) = (playhead.frame(), session.draft.dt);
    let field = DragValue::new(&mut frame)
        .range(0.0..=LONGEST / dt)
        .prefix("frame ")
        .update_while_editing(false);
    if ui.add_sized([76.0, 22.0], field).on_hover_text("Drag, or click and type").changed() {
        playhead.go_to(frame);
        *is_paused = true;
    }
    let is_wide = ui.available_width() > 260.0;
    if is_wide {
        ui.weak(format!("{:.2} s", frame as f64 * dt));
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let mut length = playhead.length;
        let field = DragValue::new(&mut length)
            .range(0.1..=LONGEST)
            .speed(0.05)
            .max_decimals(1)
            .suffix(" s");
        let field = if is_wide { field.prefix("length ") } else { field };
        if ui
            .add(field.update_while_editing(false))
            .on_hover_text("The timeline's length")
            .changed()
        {
            playhead.set_length(length);
        }
        let field = DragValue::new(speed).range(SPEEDS).speed(0.01).max_decimals(2);
        ui.add(field.prefix(if is_wide { "speed × " } else { "× " }))
            .on_hover_text("The speed of playing");
    });
}

impl Rows<'_> {
    /// Takes up a row, and returns its header and its track.
    fn allocate(&self, ui: &mut Ui, height: f32) -> (Rect, Rect) {
        let (_, row) = ui.allocate_space(vec2(ui.available_width(), height));
        row.split_left_right_at_x(row.left() + self.header_width)
    }

    fn go_to(&mut self, time: f64) {
        self.playhead.go_to(self.axis.frame(time.clamp(0.0, self.axis.length)));
        *self.is_paused = true;
    }

    fn ruler(&mut self, ui: &mut Ui) {
        let ((header, ruler), axis) = (self.allocate(ui, RULER_HEIGHT), self.axis);
        let mut corner = ui.new_child(
            UiBuilder::new()
                .max_rect(header.shrink2(vec2(6.0, 2.0)))
                .layout(Layout::left_to_right(Align::Center)),
        );
        if corner.button(" + Add ").on_hover_text("Add a system (A)").clicked() {
            self.actions.push(Action::Show(Request::Library));
        }
        corner.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let megabytes = self.playhead.snapshots.bytes() as f64 / 1e6;
            let (count, drawing) = (self.shown.live.iter().sum(), self.shown.draw_time);
            let drawing = format!("{:.1} ms", drawing.as_secs_f64() * 1e3);
            let total = match ui.available_width() > 150.0 {
                true => format!("{} particles, drawn in {drawing}", short_count(count)),
                false => format!("{}   {drawing}", short_count(count)),
            };
            let hint = format!(
                "Drawing {} particles took {drawing}. Solo a system to see its share.\n\
                 The snapshots for scrubbing take {megabytes:.0} MB.",
                with_commas(count)
            );
            let label = egui::Label::new(RichText::new(total).small().weak());
            ui.add(label.truncate().show_tooltip_when_elided(false)).on_hover_text(hint);
        });

        let ground = ui.interact(ruler, ui.scope_id().with("ruler"), Sense::DRAG);
        if let Some(pointer) = ground.interact_pointer_pos()
            && (ground.drag_started() || ground.drag_delta().x != 0.0)
        {
            self.go_to(axis.time(pointer.x));
        }
        let painter = ui.painter_at(ruler);
        painter.rect_filled(ruler, 0, RAISED.gamma_multiply(0.6));
        let step = axis.round_step(48.0);
        for tick in 0..=(5.0 * axis.length / step + 1e-6) as u32 {
            let time = f64::from(tick) * step / 5.0;
            let (x, is_major) = (axis.x(time), tick % 5 == 0);
            painter.vline(
                x,
                ruler.bottom() - if is_major { 9.0 } else { 3.0 }..=ruler.bottom(),
                (1.0, DIM),
            );
            if is_major && x + 20.0 < ruler.right() {
                let label = format!("{} s", super::fields::rounded(time, 6));
                painter.text(
                    pos2(x + 3.0, ruler.bottom() - 3.0),
                    Align2::LEFT_BOTTOM,
                    label,
                    FontId::proportional(10.0),
                    DIM,
                );
            }
        }
        self.loop_range(ui, ruler.with_max_y(ruler.top() + 8.0));
    }

    fn loop_range(&mut self, ui: &Ui, strip: Rect) {
        let (axis, range @ [start, end]) = (self.axis, self.playhead.range);
        let band = Rect::from_x_y_ranges(
            axis.x(start)..=axis.x(end),
            strip.top() + 2.0..=strip.bottom() - 2.0,
        );
        ui.painter().rect_filled(band, 1, if self.playhead.is_looping { CHOSEN } else { RAISED });
        let limits = [(0.0, end - axis.dt), (start + axis.dt, axis.length)];
        for (side, (least, most)) in limits.into_iter().enumerate() {
            let grip = Rect::from_center_size(
                pos2(axis.x(range[side]), strip.center().y),
                vec2(10.0, 8.0),
            );
            let (grip, dragged) =
                axis.handle(ui, grip, ui.scope_id().with(("loop", side)), range[side]);
            ui.painter().rect_filled(
                grip.rect.shrink2(vec2(2.0, 0.0)),
                2,
                if grip.hovered() { BRIGHT } else { ACCENT },
            );
            grip.on_hover_text("Drag to choose what plays");
            if let Some(time) = dragged {
                self.playhead.range[side] = axis.snapped(time).min(most).max(least);
            }
        }
    }

    /// While the world is on its way, a bar shows how far it has come.
    fn playhead_line(&self, ui: &Ui, tracks: Rect) {
        let (axis, painter) = (self.axis, ui.painter_at(tracks));
        let [start, end] = self.playhead.range.map(|time| axis.x(time));
        for outside in [tracks.with_max_x(start), tracks.with_min_x(end)] {
            painter.rect_filled(
                outside.with_min_y(tracks.top() + RULER_HEIGHT),
                0,
                Color32::from_black_alpha(110),
            );
        }
        let (x, y) = (axis.x(self.playhead.frame() as f64 * axis.dt), tracks.top() + RULER_HEIGHT);
        if self.playhead.is_seeking() {
            let reached = axis.x(self.session.world.time());
            painter.hline(
                axis.span.min..=if reached < x && self.session.is_exact {
                    reached
                } else {
                    axis.span.min
                },
                y - 1.0,
                (2.0, ACCENT),
            );
        }
        painter.vline(x, y..=tracks.bottom(), (1.5, BRIGHT));
        let head = vec![
            pos2(x - 5.0, y - 13.0),
            pos2(x + 5.0, y - 13.0),
            pos2(x + 5.0, y - 6.0),
            pos2(x, y),
            pos2(x - 5.0, y - 6.0),
        ];
        painter.add(Shape::convex_polygon(head, BRIGHT, Stroke::NONE));
    }

    fn keyframes(&mut self, ui: &mut Ui, is_wanted: impl Fn(&str) -> bool) {
        let posed = self.shown.posed;
        for (track, _) in posed.animated.iter().enumerate().filter(|(_, key)| is_wanted(key)) {
            let (header, rect) = self.allocate(ui, KEYFRAME_ROW_HEIGHT);
            let Some(animate) = self.session.draft.animate.get(track) else { continue };
            let row = KeyframeRow { track, animate, posed };
            row.show_header(ui, header, self.actions);
            if let Some(time) = row.show(ui, rect, &self.axis, self.actions) {
                self.go_to(time);
            }
        }
    }

    /// Returns the height at which its header was dropped, if it was.
    fn system(
        &mut self,
        ui: &mut Ui,
        index: usize,
        renaming: &mut Option<(usize, String, bool)>,
    ) -> Option<f32> {
        let (header, track) = self.allocate(ui, ROW_HEIGHT);
        let (scene, key) = (&self.session.draft, format!("system.{index}"));
        let (system, name) = (&scene.system[index], scene.system[index].name_at(index));
        let is_shown = self.session.preview().shown(scene)[index];
        let color = color_of(system).gamma_multiply(if is_shown { 1.0 } else { 0.35 });
        let row =
            ui.interact(header.union(track), ui.scope_id().with(&key), Sense::CLICK | Sense::DRAG);
        if self.shown.selected == Some(index) || row.hovered() {
            let strength = if self.shown.selected == Some(index) { 0.45 } else { 0.15 };
            ui.painter().rect_filled(row.rect, 0, CHOSEN.gamma_multiply(strength));
        }
        if row.clicked() || row.secondary_clicked() || row.drag_started() {
            self.actions.push(Action::Select(format!("{key}.emit")));
        }
        let mut starts_renaming = row.double_clicked();
        row.context_menu(|ui| {
            starts_renaming |= ui.button("Rename").clicked();
            menus::system(ui, scene, index, self.actions);
            ui.separator();
            menus::add_to_system(ui, self.shown.posed, index, self.actions);
            if ui.button("Burst at the playhead").clicked() {
                let since = self.playhead.frame() as f64 * scene.dt - system.emit.delay
                    + system.emit.prewarm;
                let burst = json!({"time": self.axis.snapped(since), "count": 100});
                let key = format!("{key}.emit.bursts.{}", system.emit.bursts.len());
                self.actions.push(Action::Add { key, value: burst });
            }
        });
        if starts_renaming {
            *renaming = Some((index, name.clone(), true));
        }
        let has_track =
            |rate: &str| self.shown.posed.animated.contains(&format!("{key}.emit.{rate}"));
        let flows = system.emit.rate + system.emit.per_distance > 0.0
            || has_track("rate")
            || has_track("per_distance");
        Bar { index, emit: &system.emit, flows, color }.show(ui, track, &self.axis, self.actions);

        ui.painter().circle_filled(header.left_center() + vec2(11.0, 0.0), 4.0, color);
        let (mut label, switches) =
            header.with_min_x(header.left() + 20.0).split_left_right_at_x(header.right() - 42.0);
        if renaming.as_ref().is_some_and(|(which, ..)| *which == index) {
            self.rename(ui, label, renaming);
        } else {
            label.max.x = self.figures(ui, label, index);
            let color = if is_shown { BRIGHT } else { DIM };
            ui.painter_at(label).text(
                label.left_center(),
                Align2::LEFT_CENTER,
                &name,
                FontId::proportional(13.0),
                color,
            );
        }
        self.switches(ui, switches, &name);
        let pointer = row.interact_pointer_pos().filter(|pointer| pointer.x < header.right())?;
        if row.dragged() {
            ui.painter().hline(header.x_range(), pointer.y, (2.0, ACCENT));
        }
        row.drag_stopped().then_some(pointer.y)
    }

    /// Writes a system's count and its cost at the right of `rect`. Returns where they begin.
    fn figures(&self, ui: &Ui, rect: Rect, index: usize) -> f32 {
        let Some(&count) = self.shown.live.get(index) else { return rect.right() };
        let milliseconds = self.playhead.step_times.get(index).map(|time| time.as_secs_f64() * 1e3);
        let cost = milliseconds.map_or(String::new(), |time| format!("{time:.2} ms"));
        let text = if rect.width() > 150.0 {
            format!("{}   {cost}", short_count(count))
        } else {
            short_count(count)
        };
        let place = rect.right_center() - vec2(2.0, 0.0);
        let written =
            ui.painter().text(place, Align2::RIGHT_CENTER, text, FontId::proportional(10.5), DIM);
        let hint = format!(
            "{} live particles. Simulating a frame of them takes {cost}.",
            with_commas(count)
        );
        ui.interact(written, ui.scope_id().with(("figures", index)), Sense::hover())
            .on_hover_text(hint);
        written.left() - 4.0
    }

    fn switches(&mut self, ui: &Ui, rect: Rect, name: &String) {
        let mut preview = self.session.preview().clone();
        let (left, right) = rect.shrink2(vec2(2.0, 2.0)).split_left_right_at_fraction(0.5);
        let switches: [(_, _, _, &mut BTreeSet<String>); 2] = [
            (left, "M", "Mute: hide it in the editor. Its sub-emitters go on.", &mut preview.muted),
            (right, "S", "Solo: show only this", &mut preview.soloed),
        ];
        for (rect, letter, hint, names) in switches {
            let switch = ui.interact(rect, ui.scope_id().with((letter, name)), Sense::CLICK);
            let (fill, color) = match (names.contains(name), switch.hovered()) {
                (true, _) => (ACCENT, WELL),
                (false, is_hovered) => (RAISED, if is_hovered { BRIGHT } else { DIM }),
            };
            ui.painter().rect_filled(rect.shrink(1.0), 3, fill);
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                letter,
                FontId::proportional(10.5),
                color,
            );
            if switch.on_hover_text(hint).clicked() && !names.remove(name) {
                names.insert(name.clone());
            }
        }
        self.session.set_preview(preview);
    }

    fn rename(&mut self, ui: &mut Ui, rect: Rect, renaming: &mut Option<(usize, String, bool)>) {
        let Some((index, text, is_new)) = renaming else { return };
        let field = ui.place(rect, TextEdit::singleline(text).id_salt("rename"));
        if std::mem::take(is_new) {
            theme::focus_and_select(ui, &field, text);
        } else if !field.has_focus() {
            if !text.trim().is_empty() && !ui.input(|input| input.key_pressed(Key::Escape)) {
                self.actions.push(Edit::new(&format!("system.{index}.name"), text.trim()).into());
            }
            *renaming = None;
        }
    }
}

/// A colour of its particles, made bright enough to be seen.
fn color_of(system: &System) -> Color32 {
    let draw = &system.draw;
    let keys =
        &draw.color_over_life.as_ref().or(draw.color_by_speed.as_ref()).unwrap_or(&draw.color).0;
    let color = keys.get(keys.len().saturating_sub(1) / 2).map_or([1.0; 4], |key| key.1.0);
    let brightest = color[..3].iter().copied().fold(0.0, f32::max);
    theme::shown(color.map(|part| 0.04 + 0.7 * part / brightest.max(1e-6)))
}

fn short_count(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{}k", count / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}
