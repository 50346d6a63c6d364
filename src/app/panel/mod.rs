//! The panel: the gallery, the scene's controls, the statistics, and what is shown over the scene.

mod actions;
mod curves;
mod document;
mod fields;
mod gallery;
mod inspector;
mod layout;
mod overlays;
mod picker;
mod recording;
mod stats;
mod theme;

use std::time::{Duration, Instant};

use actions::{Action, Notice};
use egui::{Color32, LayerId, Order, Pos2, Rect, TextureHandle, TextureOptions, ViewportId};
use gallery::Gallery;
use inspector::Inspector;
use layout::Tab;
use recording::Captures;
use stats::{FramePhase, Stats};
use winit::event::{ElementState, WindowEvent};

use super::player::Player;
use super::session::Session;
use crate::platform::Window;
use crate::{Error, Result, gl};

pub(super) struct Panel {
    is_shown: bool,
    shows_help: bool,
    tab: Tab,
    gallery: Gallery,
    inspector: Inspector,
    stats: Stats,
    captures: Captures,
    notice: Option<Notice>,
    /// The scene's last image, shown while its world is suspended.
    frozen_frame: Option<TextureHandle>,
    is_suspended: bool,
    /// Whether the last frame had anything of the panel's.
    is_active: bool,
    next_frame: Option<Instant>,
    /// In pixels.
    pointer: Pos2,
    has_command_key: bool,
    input: egui_winit::State,
    painter: egui_glow::Painter,
    gl: gl::Context,
}

impl Panel {
    pub fn new(window: &Window, is_shown: bool) -> Result<Self> {
        let (gl, winit) = (window.interop().gl().clone(), window.winit());
        gl.current();
        let painter = egui_glow::Painter::new(gl.glow().clone(), "", None, false)
            .map_err(|cause| Error::unavailable(format!("cannot draw the panel: {cause}")))?;
        let (scale, side) = (winit.scale_factor() as f32, painter.max_texture_side());
        let context = theme::context();
        Ok(Self {
            is_shown,
            shows_help: false,
            tab: Tab::Scenes,
            gallery: Gallery::default(),
            inspector: Inspector::default(),
            stats: Stats::default(),
            captures: Captures::default(),
            notice: None,
            frozen_frame: None,
            is_suspended: false,
            is_active: is_shown,
            next_frame: None,
            pointer: Pos2::ZERO,
            has_command_key: false,
            input: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                winit,
                Some(scale),
                None,
                Some(side),
            ),
            painter,
            gl,
        })
    }

    /// Handles `event`, and returns whether it is for the panel alone.
    pub fn takes(&mut self, window: &Window, player: &mut Player, event: &WindowEvent) -> bool {
        let context = self.input.egui_ctx().clone();
        let is_typing = self.is_typing();
        let mut action = None;
        let is_taken = match event {
            // egui would wait for the drop, and draw all the while.
            WindowEvent::RedrawRequested | WindowEvent::HoveredFile(_) => return false,
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                if event.state.is_pressed() && !event.repeat && !is_synthetic {
                    action = self.action_of(&event.logical_key, is_typing);
                }
                if action.is_none() && !is_typing {
                    return false;
                }
                true
            }
            WindowEvent::DroppedFile(path) => {
                action = Some(Action::OpenFile(path.clone()));
                true
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
            | WindowEvent::PinchGesture { .. } => {
                let layer = context.layer_id_at(self.pointer / context.pixels_per_point());
                self.is_active && layer.is_some_and(|layer| layer.order != Order::Background)
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Pos2::new(position.x as f32, position.y as f32);
                false
            }
            WindowEvent::ModifiersChanged(keys) => {
                self.has_command_key = keys.state().control_key() || keys.state().super_key();
                false
            }
            _ => false,
        };
        if let Some(action) = action {
            self.perform(player, action);
            self.next_frame = Some(Instant::now());
        } else if self.is_active && self.input.on_window_event(window.winit(), event).repaint {
            self.next_frame = Some(Instant::now());
        }
        is_taken
    }

    fn is_typing(&self) -> bool {
        let context = self.input.egui_ctx();
        self.is_shown && (context.text_edit_focused() || egui::Popup::is_any_open(context))
    }

    /// Whether Escape or Q may be meant for it.
    pub fn wants_keys(&self) -> bool {
        self.shows_help || self.is_typing()
    }

    /// Whether ending the process now would lose an edit, a screenshot or a recording.
    pub fn has_unsaved_work(&self, session: &Session) -> bool {
        actions::is_edited(session) || self.captures.is_working()
    }

    /// Ends any recording, and waits until every file is written.
    pub fn finish_captures(&mut self) {
        self.captures.finish();
    }

    /// When it has to be drawn again, even if the scene stands still.
    pub fn next_frame(&self) -> Option<Instant> {
        self.next_frame
    }

    /// While recording, the seconds that each frame stands for.
    pub fn recorded_frame_time(&self) -> Option<f64> {
        self.captures.recorded_seconds().map(|_| recording::FRAME_TIME)
    }

    /// Whether it will draw the scene's last image itself.
    pub fn has_frozen_frame(&self) -> bool {
        self.frozen_frame.is_some()
    }

    pub fn begin_frame(&mut self, is_suspended: bool) {
        self.is_suspended = is_suspended;
        self.frozen_frame.take_if(|_| !is_suspended);
        self.stats.begin();
    }

    /// Phases are waited for only while their times are shown.
    pub fn after_steps(&mut self, window: &Window, player: &Player) -> Result<()> {
        if self.is_shown && !self.is_suspended {
            player.session.world.simulation().run_deferred()?;
            window.interop().cl().queue().finish()?;
        }
        self.stats.end(FramePhase::Simulate);
        Ok(())
    }

    /// Draws over the scene's image, after any capture has taken it.
    pub fn draw(&mut self, window: &Window, player: &mut Player, has_moved: bool) -> Result<()> {
        let (context, size) = (self.input.egui_ctx().clone(), window.winit().inner_size().into());
        self.gl.current();
        if self.is_shown {
            self.gl.finish();
        }
        self.stats.end(FramePhase::Draw);
        if self.frozen_frame.is_none() {
            self.read_back_frame(player, size, has_moved);
        }
        while let Some(outcome) = self.captures.take_finished() {
            self.report(outcome);
        }
        if self.is_shown && !self.is_suspended {
            self.stats.count(&player.session.world, has_moved)?;
        }
        self.notice.take_if(|notice| notice.until <= Instant::now());

        let session = &player.session;
        let has_message = self.notice.is_some() || session.error().is_some();
        let is_working = session.busy_since().is_some() || self.captures.is_working();
        self.is_active =
            self.is_shown || self.shows_help || self.is_suspended || has_message || is_working;
        self.next_frame = None;
        if !self.is_active {
            return Ok(());
        }
        let mut actions = Vec::new();
        let input = self.input.take_egui_input(window.winit());
        let mut output = context.run_ui(input, |_| {
            if let Some(frozen_frame) = &self.frozen_frame {
                let (whole, all) =
                    (context.viewport_rect(), Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0));
                context.layer_painter(LayerId::background()).image(
                    frozen_frame.id(),
                    whole,
                    all,
                    Color32::WHITE,
                );
            }
            self.lay_out(&context, window, player, &mut actions);
        });
        self.input.handle_platform_output(window.winit(), output.platform_output);
        let scale = output.pixels_per_point;
        let shapes = context.tessellate(output.shapes, scale);
        self.painter.paint_and_update_textures(size, scale, &shapes, &mut output.textures_delta);

        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
        let delay = if actions.is_empty() { delay } else { Some(Duration::ZERO) };
        self.next_frame = delay.and_then(|delay| Instant::now().checked_add(delay));
        actions.into_iter().for_each(|action| self.perform(player, action));
        if self.is_shown {
            self.gl.finish();
        }
        self.stats.end(FramePhase::Panel);
        Ok(())
    }

    pub fn end_frame(&mut self, has_moved: bool) {
        if self.is_shown && has_moved {
            self.stats.end(FramePhase::Present);
            self.stats.keep();
        }
    }

    fn read_back_frame(&mut self, player: &Player, size: [u32; 2], has_moved: bool) {
        if !self.is_suspended && !self.captures.wants_frame(has_moved) {
            return;
        }
        let mut image = self.painter.read_screen_rgba(size);
        // The window's own alpha means nothing.
        image.as_raw_mut().chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
        if self.is_suspended {
            let context = self.input.egui_ctx();
            self.frozen_frame =
                Some(context.load_texture("frozen_frame", image, TextureOptions::LINEAR));
        } else {
            self.captures.take(&player.session.name(), size, image.as_raw(), has_moved);
        }
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        self.gl.current();
        self.painter.destroy();
    }
}
