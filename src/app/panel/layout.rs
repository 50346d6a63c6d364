//! Shares out the window, and lays out the demo: its side panel, its toolbar and its statistics.

use egui::{
    Align, Align2, Area, Button, Id, Layout, Rect, RichText, ScrollArea, Sense, Slider, Ui, vec2,
};

use super::action::{Action, Departure};
use super::inspector::Scope;
use super::theme::{self, ACCENT, GAP, Icon, icon_button, row};
use super::{Panel, SPEEDS, gallery, overlays};
use crate::app::controls::{Tool, toggle_fullscreen};
use crate::app::player::Player;
use crate::app::quality::Quality;
use crate::platform::Window;

const SIDE_WIDTH: f32 = 272.0;
const SIDE_MARGIN: i8 = 11;
/// In a narrower view, the toolbar takes two rows and the statistics would cover the scene.
const WIDE_VIEW: f32 = 500.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Scenes,
    Edit,
}

impl Panel {
    /// Returns where the scene goes: in what the panels leave free, unless it `fills_window`.
    pub(super) fn lay_out(
        &mut self,
        ui: &mut Ui,
        window: &Window,
        player: &mut Player,
        fills_window: bool,
        actions: &mut Vec<Action>,
    ) -> Rect {
        let (context, is_editing) = (ui.ctx().clone(), player.playhead.is_some());
        if self.is_shown && is_editing {
            self.editor_panels(ui, player, actions);
        } else if self.is_shown {
            let side = egui::Panel::left("side").frame(theme::dock(SIDE_MARGIN)).resizable(false);
            let side = side.exact_size(SIDE_WIDTH + 2.0 * f32::from(SIDE_MARGIN));
            side.show(ui, |ui| self.side(ui, window, player, actions));
        }
        let view = ui.available_rect_before_wrap();
        let scene = if fills_window { context.viewport_rect() } else { view };
        let ground = ui.interact(view, Id::unique("scene"), Sense::DRAG);
        // A panel that has only a message to show may not have seen the pointer arrive.
        let has_dialog = self.shows_help || self.dialog.is_some();
        let is_bare = !self.is_shown && !has_dialog;
        self.is_pointer_on_scene = ground.hovered() || is_bare;

        let mut free = view.shrink(GAP);
        if self.is_shown && is_editing {
            self.editor_overlays(ui, &ground, scene, player, actions);
        } else if self.is_shown {
            let area = |name: &str| Area::new(Id::unique(name)).fade_in(false).constrain(false);
            let toolbar =
                area("toolbar").pivot(Align2::CENTER_BOTTOM).fixed_pos(free.center_bottom());
            let is_wide = view.width() >= WIDE_VIEW;
            let toolbar = toolbar.show(&context, |ui| {
                theme::card()
                    .inner_margin(6)
                    .show(ui, |ui| self.toolbar(ui, window, player, is_wide, actions));
            });
            free.max.y -= toolbar.response.rect.height() + GAP;
            if is_wide {
                area("stats").pivot(Align2::RIGHT_TOP).fixed_pos(free.right_top()).show(
                    &context,
                    |ui| {
                        theme::card().show(ui, |ui| self.stats.show(ui, window.interop()));
                    },
                );
            }
        }
        self.messages(&context, free, &player.session);
        if self.shows_help && overlays::help(&context, is_editing) {
            actions.push(Action::ToggleHelp);
        }
        self.show_dialogs(&context, player, actions);
        scene
    }

    fn side(
        &mut self,
        ui: &mut Ui,
        window: &Window,
        player: &mut Player,
        actions: &mut Vec<Action>,
    ) {
        let session = &player.session;
        ui.horizontal(|ui| {
            ui.heading(RichText::new("Emberglow").color(ACCENT));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let editor = ui.add(Button::new(" Editor ").selected(true));
                let editor = editor.on_hover_text("Open this scene with a timeline and gizmos (E)");
                actions.extend(editor.clicked().then_some(Action::ToggleEditor));
                let mark = if session.is_edited() { " (edited)" } else { "" };
                ui.add(egui::Label::new(RichText::new(session.name() + mark).weak()).truncate());
            });
        });
        let half = vec2((SIDE_WIDTH - 4.0) / 2.0, 24.0);
        ui.horizontal(|ui| {
            for (tab, name) in [(Tab::Scenes, "Scenes"), (Tab::Edit, "Edit")] {
                if ui.add_sized(half, Button::new(name).selected(self.tab == tab)).clicked() {
                    self.tab = tab;
                }
            }
        });
        let is_editing = self.tab == Tab::Edit;
        // Below the list are the four rows of `playback`, and the buttons that save.
        let height = ui.available_height() - if is_editing { 140.0 } else { 111.0 };
        let list = ScrollArea::vertical().id_salt((is_editing, is_editing.then(|| session.name())));
        list.max_height(height).min_scrolled_height(0.0).auto_shrink(false).show(
            ui,
            |ui| match self.tab {
                Tab::Scenes => {
                    let clicked = gallery::show(ui, &mut self.thumbnails, session);
                    actions.extend(clicked.map(|name| Action::Leave(Departure::OpenBuiltIn(name))));
                }
                Tab::Edit => {
                    actions.extend(self.inspector.show(ui, session, &self.posed, Scope::All))
                }
            },
        );
        if is_editing {
            ui.horizontal(|ui| {
                let save =
                    if session.draft.source().file.is_some() { "Save" } else { "Save a copy" };
                let save = ui.add_sized(half, Button::new(save).selected(session.is_edited()));
                actions.extend(save.on_hover_text("Ctrl+S").clicked().then_some(Action::Save));
                ui.add_enabled_ui(session.is_edited(), |ui| {
                    actions.extend(
                        ui.add_sized(half, Button::new("Revert"))
                            .clicked()
                            .then_some(Action::Revert),
                    );
                });
            });
        }
        ui.separator();
        playback(ui, window, player);
    }

    fn toolbar(
        &self,
        ui: &mut Ui,
        window: &Window,
        player: &mut Player,
        is_wide: bool,
        actions: &mut Vec<Action>,
    ) {
        if !is_wide {
            ui.horizontal(|ui| tools(ui, player));
        }
        ui.horizontal(|ui| {
            if theme::play_button(ui, player.is_paused) {
                player.toggle_pause();
            }
            if icon_button(ui, Icon::Step, false, "One frame (.)") {
                player.step_once();
            }
            if icon_button(ui, Icon::Restart, false, "Restart (R)") {
                player.restart();
            }
            if is_wide {
                ui.add_space(GAP);
                tools(ui, player);
                ui.add_space(GAP);
            }
            let is_recording = self.captures.recorded_seconds().is_some();
            actions.extend(
                icon_button(ui, Icon::Screenshot, false, "Screenshot (P)")
                    .then_some(Action::Screenshot),
            );
            actions.extend(
                icon_button(ui, Icon::Record, is_recording, "Record (V)")
                    .then_some(Action::ToggleRecording),
            );
            let is_full = window.winit().fullscreen().is_some();
            if icon_button(ui, Icon::Fullscreen, is_full, "Full screen (F)") {
                toggle_fullscreen(window);
            }
            actions.extend(
                icon_button(ui, Icon::Help, self.shows_help, "Keys (H)")
                    .then_some(Action::ToggleHelp),
            );
        });
    }
}

fn tools(ui: &mut Ui, player: &mut Player) {
    for (number, tool) in (1..).zip([Tool::Orbit, Tool::Attract, Tool::Repel, Tool::Emit]) {
        let button = Button::new(format!("{tool:?}")).selected(player.controls.tool == tool);
        let hint = format!("What the left button does ({number})");
        if ui.add_sized([52.0, 26.0], button).on_hover_text(hint).clicked() {
            player.controls.tool = tool;
        }
    }
}

fn playback(ui: &mut Ui, window: &Window, player: &mut Player) {
    ui.spacing_mut().slider_width = 88.0;
    ui.spacing_mut().interact_size.x = 60.0;
    row(ui, "Speed", |ui| {
        let slider = Slider::new(&mut player.speed, SPEEDS).logarithmic(true);
        ui.add(slider.clamping(egui::SliderClamping::Edits).prefix("× ").custom_formatter(short));
    });
    row(ui, "Particles", |ui| {
        // Each new count needs a new world, so it waits for the end of a drag.
        let (session, id) = (&mut player.session, Id::unique("scale"));
        let mut scale = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(session.scale);
        let slider =
            Slider::new(&mut scale, 0.001..=8.0).logarithmic(true).update_while_editing(false);
        let slider =
            slider.clamping(egui::SliderClamping::Edits).prefix("× ").custom_formatter(short);
        if ui.add(slider).dragged() {
            ui.data_mut(|data| data.insert_temp(id, scale));
        } else if scale != session.scale {
            session.set_scale(scale);
        }
    });
    row(ui, "Quality", |ui| {
        for quality in [Quality::Low, Quality::Medium, Quality::Full] {
            let button = ui.selectable_label(player.session.quality == quality, quality.name());
            if button.on_hover_text(format!("Turns off {}", quality.lacks())).clicked() {
                player.session.set_quality(quality);
            }
        }
    });
    row(ui, "Vsync", |ui| {
        if ui.checkbox(&mut player.has_vsync, "").changed() {
            window.set_vsync(player.has_vsync);
        }
    });
}

fn short(number: f64, _: std::ops::RangeInclusive<usize>) -> String {
    super::fields::rounded(number, 2).to_string()
}
