//! The editor's layout: menus above, the inspector on the right, the timeline below, and the view.

use egui::{
    Align, Align2, Area, Button, Id, Label, Layout, Rect, Response, RichText, ScrollArea, Ui, vec2,
};

use super::action::{Action, Request};
use super::gizmos::{self, Gizmos, Mode, Projection};
use super::inspector::Scope;
use super::posed::Posed;
use super::theme::{self, ACCENT, GAP, Icon, icon_button};
use super::timeline::{self, Timeline};
use super::{Panel, library, menus};
use crate::Scene;
use crate::app::player::Player;
use crate::app::preview::Backdrop;

const INSPECTOR_WIDTH: f32 = 290.0;
const NARROW_INSPECTOR_WIDTH: f32 = 256.0;
/// The least that the panels leave of the view.
const LEAST_VIEW: egui::Vec2 = vec2(360.0, 120.0);

pub(super) struct Editor {
    /// A key such as `system.0.force.1`. With none, the scene itself.
    pub selection: String,
    pub gizmos: Gizmos,
    pub shows_gizmos: bool,
    pub shows_grid: bool,
    pub shows_figure: bool,
    timeline: Timeline,
}

impl Default for Editor {
    fn default() -> Self {
        Self {
            selection: String::new(),
            gizmos: Gizmos::default(),
            shows_gizmos: true,
            shows_grid: true,
            shows_figure: false,
            timeline: Timeline::default(),
        }
    }
}

impl Editor {
    pub fn selected_system(&self, scene: &Scene) -> Option<usize> {
        let index: usize =
            self.selection.strip_prefix("system.")?.split('.').next()?.parse().ok()?;
        Some(index.min(scene.system.len().checked_sub(1)?))
    }

    /// If what was selected is gone, as after an undo, selects its system or else the scene.
    pub fn follow(&mut self, scene: &Scene, posed: &Posed) {
        if posed.get(&self.selection).is_null() {
            let system = self.selected_system(scene);
            self.selection = system.map_or(String::new(), |index| format!("system.{index}.emit"));
        }
    }

    /// The innermost entry of a list that is selected, such as a force or a system.
    pub fn selected_entry(&self) -> Option<String> {
        let keys = Vec::from_iter(self.selection.split('.'));
        Some(keys[..=keys.iter().rposition(|key| key.parse::<usize>().is_ok())?].join("."))
    }
}

impl Panel {
    pub(super) fn editor_panels(
        &mut self,
        ui: &mut Ui,
        player: &mut Player,
        actions: &mut Vec<Action>,
    ) {
        let window = ui.available_size();
        let bar = egui::Panel::top("menus").frame(theme::dock(egui::Margin::symmetric(6, 2)));
        bar.show(ui, |ui| egui::MenuBar::new().ui(ui, |ui| self.menu_bar(ui, player, actions)));

        let most = (window.x - LEAST_VIEW.x).max(NARROW_INSPECTOR_WIDTH);
        let usual = if window.x < 900.0 { NARROW_INSPECTOR_WIDTH } else { INSPECTOR_WIDTH };
        let side =
            egui::Panel::right("inspector").frame(theme::dock(egui::Margin::symmetric(2, 6)));
        let side = side.default_size(usual).size_range(NARROW_INSPECTOR_WIDTH..=most.min(480.0));
        side.show(ui, |ui| self.inspector_panel(ui, player, actions));

        let most = (ui.available_height() - LEAST_VIEW.y).max(timeline::LEAST_HEIGHT);
        let below = egui::Panel::bottom("timeline").frame(theme::dock(0)).resizable(true);
        let below = below
            .default_size((0.3 * window.y).min(260.0))
            .size_range(timeline::LEAST_HEIGHT..=most);
        below.show(ui, |ui| {
            let selected = self.editor.selected_system(&player.session.draft);
            let shown = timeline::Shown {
                posed: &self.posed,
                live: &self.stats.live,
                draw_time: self.viewport.draw_time,
                selected,
            };
            self.editor.timeline.show(ui, player, &shown, actions);
        });
    }

    fn menu_bar(&mut self, ui: &mut Ui, player: &mut Player, actions: &mut Vec<Action>) {
        let session = &mut player.session;
        let selected = self.editor.selected_system(&session.draft);
        ui.spacing_mut().button_padding = vec2(7.0, 4.0);
        // As high as the buttons with icons, so that all labels share a baseline.
        ui.spacing_mut().interact_size.y = 26.0;
        ui.menu_button("File", |ui| menus::file(ui, session, actions));
        ui.menu_button("Edit", |ui| {
            actions.extend(
                menus::item(ui, self.history.can_undo(), "Undo", "Ctrl+Z").then_some(Action::Undo),
            );
            actions.extend(
                menus::item(ui, self.history.can_redo(), "Redo", "Ctrl+Shift+Z")
                    .then_some(Action::Redo),
            );
            if let Some(index) = selected {
                ui.separator();
                menus::system(ui, &session.draft, index, actions);
            }
        });
        ui.menu_button("Add", |ui| menus::add(ui, &self.posed, selected, actions));
        ui.menu_button("View", |ui| {
            ui.checkbox(&mut self.editor.shows_gizmos, "Gizmos");
            ui.checkbox(&mut self.editor.shows_grid, "Grid");
            ui.checkbox(&mut self.editor.shows_figure, "Figure, 1.8 units tall");
            ui.separator();
            menus::view(ui, session, actions);
        });
        ui.add_space(GAP);
        for (is_enabled, icon, hint, action) in [
            (self.history.can_undo(), Icon::Undo, "Undo (Ctrl+Z)", Action::Undo),
            (self.history.can_redo(), Icon::Redo, "Redo (Ctrl+Shift+Z)", Action::Redo),
        ] {
            let button = ui.add_enabled_ui(is_enabled, |ui| icon_button(ui, icon, false, hint));
            actions.extend(button.inner.then_some(action));
        }
        ui.add_space(GAP);
        for (mode, key) in [(Mode::Move, "W"), (Mode::Turn, "E"), (Mode::Size, "R")] {
            let button = Button::selectable(self.editor.gizmos.mode == mode, format!("{mode:?}"));
            if ui.add(button).on_hover_text(format!("What the gizmo does ({key})")).clicked() {
                (self.editor.gizmos.mode, self.editor.shows_gizmos) = (mode, true);
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            actions.extend(
                icon_button(ui, Icon::Help, self.shows_help, "Keys (H)")
                    .then_some(Action::ToggleHelp),
            );
            let mut name = session.name() + if session.is_edited() { " (edited)" } else { "" };
            if session.scale != 1.0 {
                name += &format!(", {:.1}% of the particles", 100.0 * session.scale);
            }
            ui.add(Label::new(RichText::new(name).weak()).truncate());
        });
    }

    fn inspector_panel(&mut self, ui: &mut Ui, player: &Player, actions: &mut Vec<Action>) {
        let session = &player.session;
        let selected = self.editor.selected_system(&session.draft);
        ui.horizontal(|ui| {
            ui.add_space(6.0);
            let half = vec2((ui.available_width() - 10.0) / 2.0, 22.0);
            ui.add_enabled_ui(!session.draft.system.is_empty(), |ui| {
                let is_clicked = ui
                    .add_sized(half, Button::new("System").selected(selected.is_some()))
                    .clicked();
                actions.extend(
                    (is_clicked && selected.is_none())
                        .then(|| Action::Select("system.0.emit".into())),
                );
            });
            if ui.add_sized(half, Button::new("Scene").selected(selected.is_none())).clicked() {
                actions.push(Action::Select(String::new()));
            }
        });
        let selection = &self.editor.selection;
        let scope =
            selected.map_or(Scope::Scene(selection), |index| Scope::System(index, selection));
        let list =
            ScrollArea::vertical().id_salt(selected).auto_shrink(false).min_scrolled_height(0.0);
        list.show(ui, |ui| {
            // Room for the buttons of keyframes.
            egui::Frame::NONE.inner_margin(egui::Margin { left: 6, ..Default::default() }).show(
                ui,
                |ui| {
                    actions.extend(self.inspector.show(ui, session, &self.posed, scope));
                },
            );
        });
    }

    /// What lies over the `scene`. `ground` has the pointer wherever that is on it.
    pub(super) fn editor_overlays(
        &mut self,
        ui: &mut Ui,
        ground: &Response,
        scene: Rect,
        player: &mut Player,
        actions: &mut Vec<Action>,
    ) {
        let session = &mut player.session;
        let camera = session.world.camera(scene.aspect_ratio());
        let projection = Projection::new(camera, scene, ui.painter_at(ground.rect));
        if self.editor.shows_grid {
            gizmos::paint_grid(&projection);
        }
        if self.editor.shows_figure {
            gizmos::paint_figure(&projection);
        }
        if session.preview().backdrop == Backdrop::Overdraw {
            gizmos::paint_overdraw_legend(ui, ground.rect);
        }
        if self.editor.shows_gizmos {
            let system = self.editor.selected_system(&session.draft);
            let parts = gizmos::parts(&self.posed.values, system, &projection);
            let gizmos = &mut self.editor.gizmos;
            self.is_pointer_on_scene &=
                !gizmos.show(ground, &projection, &parts, &self.editor.selection, actions);
            // A camera that frames the particles would move with what is dragged.
            if gizmos.is_dragging() && session.draft.camera.position.is_none() {
                session.set_camera(Some(camera));
            }
        }
        let draft = &session.draft;
        if draft.system.is_empty() && draft.model.is_empty() && draft.light.point.is_empty() {
            welcome(ui, ground.rect, actions);
        }
    }
}

fn welcome(ui: &Ui, view: Rect, actions: &mut Vec<Action>) {
    let area =
        Area::new(Id::unique("welcome")).pivot(Align2::CENTER_CENTER).fixed_pos(view.center());
    area.fade_in(false).constrain(false).show(ui.ctx(), |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width(220.0);
            ui.vertical_centered_justified(|ui| {
                ui.label(RichText::new("This effect is empty").size(15.0).color(ACCENT));
                let plain = Action::AddSystems { text: library::PLAIN_EMITTER, indices: vec![0] };
                for (label, action) in [
                    ("Add a plain emitter", plain),
                    ("Add from the library…", Action::Show(Request::Library)),
                    ("Open a scene…", Action::Show(Request::Open)),
                ] {
                    let button = Button::new(label).min_size(vec2(0.0, 24.0));
                    actions.extend(ui.add(button).clicked().then_some(action));
                }
            });
        });
    });
}
