//! Where the panel's cards go, and the controls that are not the scene's own.

use egui::{
    Align, Align2, Area, Button, Context, Id, Layout, RichText, ScrollArea, Slider, Ui, vec2,
};

use super::actions::{Action, SPEEDS, is_edited};
use super::theme::{self, ACCENT, GAP, Icon, icon_button, row};
use super::{Panel, overlays};
use crate::app::controls::{Tool, toggle_fullscreen};
use crate::app::player::Player;
use crate::platform::Window;

const SIDE_WIDTH: f32 = 272.0;
/// A card's margins and border.
const PADDING: f32 = 22.0;
/// Below this width the statistics would cover the scene.
const STATS_FROM: f32 = 640.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Scenes,
    Edit,
}

impl Panel {
    pub(super) fn lay_out(
        &mut self,
        context: &Context,
        window: &Window,
        player: &mut Player,
        actions: &mut Vec<Action>,
    ) {
        let whole = context.content_rect().shrink(GAP);
        // What the side card and the toolbar leave of the window.
        let mut free = whole;
        if self.is_shown {
            let area = |name: &str| Area::new(Id::unique(name)).fade_in(false).constrain(false);
            area("side").fixed_pos(whole.min).show(context, |ui| {
                theme::card().show(ui, |ui| {
                    ui.set_width(SIDE_WIDTH);
                    ui.set_height((whole.height() - PADDING).max(220.0));
                    self.side(ui, window, player, actions);
                });
            });
            free.min.x += SIDE_WIDTH + PADDING + GAP;
            let toolbar =
                area("toolbar").pivot(Align2::CENTER_BOTTOM).fixed_pos(free.center_bottom());
            let toolbar = toolbar.show(context, |ui| {
                theme::card().inner_margin(6).show(ui, |ui| {
                    ui.horizontal(|ui| self.toolbar(ui, window, player, actions));
                });
            });
            free.max.y -= toolbar.response.rect.height() + GAP;
            if whole.width() >= STATS_FROM {
                area("stats").pivot(Align2::RIGHT_TOP).fixed_pos(whole.right_top()).show(
                    context,
                    |ui| {
                        theme::card().show(ui, |ui| self.stats.show(ui, window.interop()));
                    },
                );
            }
        }
        self.messages(context, free, &player.session);
        if self.shows_help && overlays::help(context) {
            actions.push(Action::ToggleHelp);
        }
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
                let mark = if is_edited(session) { " (edited)" } else { "" };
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
        let height = ui.available_height() - if is_editing { 115.0 } else { 86.0 };
        let list = ScrollArea::vertical().id_salt((is_editing, is_editing.then(|| session.name())));
        list.max_height(height).min_scrolled_height(0.0).auto_shrink(false).show(ui, |ui| {
            actions.extend(match self.tab {
                Tab::Scenes => self.gallery.show(ui, session).map(Action::OpenBuiltIn),
                Tab::Edit => self.inspector.show(ui, session).map(Action::Edit),
            });
        });
        if is_editing {
            ui.horizontal(|ui| {
                let save =
                    if session.draft.origin().file.is_some() { "Save" } else { "Save a copy" };
                let save = ui.add_sized(half, Button::new(save).selected(is_edited(session)));
                actions.extend(save.on_hover_text("Ctrl+S").clicked().then_some(Action::Save));
                ui.add_enabled_ui(is_edited(session), |ui| {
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
        actions: &mut Vec<Action>,
    ) {
        let (icon, hint) = match player.is_paused {
            true => (Icon::Play, "Play (Space)"),
            false => (Icon::Pause, "Pause (Space)"),
        };
        player.is_paused ^= icon_button(ui, icon, player.is_paused, hint);
        if icon_button(ui, Icon::Step, false, "One frame (.)") {
            player.step_once();
        }
        if icon_button(ui, Icon::Restart, false, "Restart (R)") {
            player.restart();
        }
        ui.add_space(GAP);
        for (number, tool) in (1..).zip([Tool::Orbit, Tool::Attract, Tool::Repel, Tool::Emit]) {
            let button = Button::new(format!("{tool:?}")).selected(player.controls.tool == tool);
            let hint = format!("What the left button does ({number})");
            if ui.add_sized([52.0, 26.0], button).on_hover_text(hint).clicked() {
                player.controls.tool = tool;
            }
        }
        ui.add_space(GAP);
        let is_recording = self.captures.recorded_seconds().is_some();
        actions.extend(
            icon_button(ui, Icon::Screenshot, false, "Screenshot (P)")
                .then_some(Action::Screenshot),
        );
        actions.extend(
            icon_button(ui, Icon::Record, is_recording, "Record (V)")
                .then_some(Action::ToggleRecording),
        );
        if icon_button(
            ui,
            Icon::Fullscreen,
            window.winit().fullscreen().is_some(),
            "Full screen (F)",
        ) {
            toggle_fullscreen(window);
        }
        actions.extend(
            icon_button(ui, Icon::Help, self.shows_help, "Keys (H)").then_some(Action::ToggleHelp),
        );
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
    row(ui, "Vsync", |ui| {
        if ui.checkbox(&mut player.has_vsync, "").changed() {
            window.set_vsync(player.has_vsync);
        }
    });
}

fn short(number: f64, _: std::ops::RangeInclusive<usize>) -> String {
    super::fields::rounded(number, 2).to_string()
}
