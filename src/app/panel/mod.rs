//! The panel: the demo's gallery and statistics, the editor, and what is shown over the scene.

mod action;
mod curves;
mod dialogs;
mod document;
mod editor;
mod export;
mod fields;
mod file_dialog;
mod gallery;
mod gizmos;
mod history;
mod inspector;
mod layout;
mod library;
mod menus;
mod overlays;
mod perform;
mod picker;
mod posed;
mod previews;
mod recording;
mod recovery;
mod schema;
mod shortcuts;
mod stats;
mod theme;
mod thumbnails;
mod timeline;
mod viewport;

use std::time::{Duration, Instant};

use action::{Action, Departure};
use dialogs::Dialog;
use editor::Editor;
use egui::{Rect, ViewportId};
use glam::UVec2;
use history::History;
use inspector::Inspector;
use layout::Tab;
use posed::Posed;
use recording::Captures;
use recovery::Recovery;
use stats::{FramePhase, Stats};
use thumbnails::Thumbnails;
use viewport::{Region, Viewport};
use winit::event::{ElementState, WindowEvent};
use winit::keyboard::ModifiersState;

use super::Options;
use super::player::Player;
use super::session::Session;
use crate::platform::Window;
use crate::{Error, Renderer, Result, gl, interop};

const SPEEDS: std::ops::RangeInclusive<f64> = 0.0625..=4.0;

/// A line that is shown for a few seconds.
struct Notice {
    text: String,
    is_bad: bool,
    until: Instant,
}

pub(super) struct Panel {
    is_shown: bool,
    shows_help: bool,
    tab: Tab,
    editor: Editor,
    dialog: Option<Dialog>,
    notice: Option<Notice>,
    thumbnails: Thumbnails,
    inspector: Inspector,
    posed: Posed,
    history: History,
    recovery: Recovery,
    /// The session's count of opened scenes, as of the history.
    opened: u64,
    stats: Stats,
    captures: Captures,
    export_settings: export::Settings,
    interop: interop::Options,
    viewport: Viewport,
    /// Whether the last frame had anything of the panel's.
    is_active: bool,
    /// Whether the pointer was on the scene then, and not on a control or a gizmo.
    is_pointer_on_scene: bool,
    has_quit: bool,
    next_frame: Option<Instant>,
    modifiers: ModifiersState,
    input: egui_winit::State,
    painter: egui_glow::Painter,
    gl: gl::Context,
}

impl Panel {
    pub fn new(window: &Window, player: &mut Player, options: &Options) -> Result<Self> {
        let (gl, winit) = (window.interop().gl().clone(), window.winit());
        gl.current();
        let painter = egui_glow::Painter::new(gl.glow().clone(), "", None, false)
            .map_err(|cause| Error::unavailable(format!("cannot draw the panel: {cause}")))?;
        let (scale, side) = (Some(winit.scale_factor() as f32), Some(painter.max_texture_side()));
        let draft = &player.session.draft;
        if options.editor && draft.source().text.is_empty() && draft.system.is_empty() {
            player.session.open(library::new_scene(library::NEW_NAME)?, false);
        }
        let mut panel = Self {
            is_shown: options.panel,
            shows_help: false,
            tab: Tab::Scenes,
            editor: Editor::default(),
            dialog: None,
            notice: None,
            thumbnails: Thumbnails::default(),
            inspector: Inspector::default(),
            posed: Posed::new(&player.session.draft, 0.0),
            history: History::default(),
            recovery: Recovery::of_user(),
            opened: 0,
            stats: Stats::default(),
            captures: Captures::default(),
            export_settings: export::Settings::default(),
            interop: options.interop.clone(),
            viewport: Viewport::default(),
            is_active: options.panel || options.editor,
            is_pointer_on_scene: true,
            has_quit: false,
            next_frame: None,
            modifiers: ModifiersState::empty(),
            input: egui_winit::State::new(
                theme::context(),
                ViewportId::ROOT,
                winit,
                scale,
                None,
                side,
            ),
            painter,
            gl,
        };
        panel.start_afresh(&player.session);
        if options.editor {
            panel.perform(player, Action::ToggleEditor);
        }
        Ok(panel)
    }

    /// Handles `event`, and returns whether it is for the panel alone.
    pub fn takes(&mut self, window: &Window, player: &mut Player, event: &WindowEvent) -> bool {
        let is_taken = match event {
            // egui would wait for the drop, and draw all the while.
            WindowEvent::RedrawRequested | WindowEvent::HoveredFile(_) => return false,
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let is_press = event.state.is_pressed() && !is_synthetic;
                if is_press && self.press(player, &event.logical_key, event.repeat) {
                    self.next_frame = Some(Instant::now());
                    return true;
                }
                if !self.is_typing() {
                    return false;
                }
                true
            }
            WindowEvent::DroppedFile(path) => {
                self.perform(player, Action::Leave(Departure::OpenFile(path.clone())));
                return true;
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, .. }
            | WindowEvent::MouseWheel { .. }
            | WindowEvent::PinchGesture { .. } => self.is_active && !self.is_pointer_on_scene,
            WindowEvent::ModifiersChanged(keys) => {
                self.modifiers = keys.state();
                false
            }
            _ => false,
        };
        if self.is_active && self.input.on_window_event(window.winit(), event).repaint {
            self.next_frame = Some(Instant::now());
        }
        is_taken
    }

    pub fn is_active(&self) -> bool {
        self.is_active
    }

    /// Whether keys are text, and not commands.
    pub fn is_typing(&self) -> bool {
        let context = self.input.egui_ctx();
        let has_field = context.text_edit_focused() || egui::Popup::is_any_open(context);
        self.dialog.is_some() || (self.is_shown && has_field)
    }

    /// Whether Escape or Q may be meant for it.
    pub fn takes_quit_keys(&self) -> bool {
        self.shows_help || self.is_typing()
    }

    /// With edits that are not saved, it asks first.
    pub fn quit(&mut self, player: &mut Player) {
        self.perform(player, Action::Leave(Departure::Quit));
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Whether ending the process now would lose an edit, a screenshot or a recording.
    pub fn has_unsaved_work(&self, session: &Session) -> bool {
        session.is_edited() || self.captures.is_working()
    }

    /// Ends any recording, and waits until every file is written. An export is cancelled.
    pub fn finish_captures(&mut self) {
        self.captures.finish();
        self.dialog = None;
    }

    /// When it has to be drawn again, even if the scene stands still.
    pub fn next_frame(&self) -> Option<Instant> {
        self.next_frame
    }

    /// While recording, the seconds that each frame stands for.
    pub fn recorded_frame_time(&self) -> Option<f64> {
        self.captures.recorded_seconds().map(|_| recording::FRAME_TIME)
    }

    pub fn begin_frame(&mut self) {
        self.stats.begin();
    }

    /// Phases are waited for only while their times are shown.
    pub fn after_steps(&mut self, window: &Window, player: &Player) -> Result<()> {
        if self.is_shown && !player.session.is_suspended() {
            player.session.world.simulation().run_deferred()?;
            window.interop().cl().queue().finish()?;
        }
        self.stats.end(FramePhase::Simulate);
        Ok(())
    }

    /// Fills the window: the scene, and over it the panel.
    pub fn draw(
        &mut self,
        window: &Window,
        player: &mut Player,
        renderer: &mut Renderer,
        has_moved: bool,
    ) -> Result<()> {
        let size: [u32; 2] = window.winit().inner_size().into();
        let is_ready = !player.session.is_suspended() && !player.is_seeking();
        // A capture has the window's size, so the scene then lies under the panel too.
        let is_capturing = self.captures.wants_frame(true);
        self.prepare(player, is_ready, has_moved)?;

        let mut actions = Vec::new();
        let laid_out =
            self.is_active.then(|| self.run_ui(window, player, is_capturing, &mut actions));
        let region = match &laid_out {
            Some((output, rect)) => Region::of(*rect, output.pixels_per_point, size),
            None => Region::whole(size),
        };
        player.controls.view_corner = UVec2::from(region.corner).as_vec2();
        player.controls.view_size = UVec2::from(region.size).as_vec2();
        self.stats.end(FramePhase::Panel);

        self.gl.current();
        if self.is_active {
            if (is_ready && !player.is_seeking()) || !self.viewport.has_image() {
                self.viewport.update(&self.gl, renderer, &mut player.session, region.size)?;
            }
            self.viewport.show(region, size)?;
        } else {
            self.viewport = Viewport::default();
            renderer.draw(&mut player.session.world, size)?;
        }
        self.end_phase(FramePhase::Draw);
        if is_ready && self.captures.wants_frame(has_moved) {
            self.capture(&player.session, size, has_moved);
        }
        if let Some((output, _)) = laid_out {
            self.paint(window, output, size);
        }
        actions.into_iter().for_each(|action| self.perform(player, action));
        let is_held = self.input.egui_ctx().input(|input| input.pointer.primary_down());
        self.follow_draft(player, self.is_active && is_held);
        self.end_phase(FramePhase::Panel);
        Ok(())
    }

    pub fn end_frame(&mut self, has_moved: bool) {
        if self.is_shown && has_moved {
            self.stats.end(FramePhase::Present);
            self.stats.keep();
        }
    }

    /// Gathers what there is to show.
    fn prepare(&mut self, player: &Player, is_ready: bool, has_moved: bool) -> Result<()> {
        while let Some(outcome) = self.captures.take_finished() {
            self.report(outcome);
        }
        let session = &player.session;
        if self.is_shown && is_ready {
            self.stats.count(session, has_moved && !player.is_paused)?;
        }
        self.notice.take_if(|notice| notice.until <= Instant::now());
        let has_message = self.notice.is_some() || session.error().is_some();
        if session.conflict.is_some() {
            self.dialog.get_or_insert(Dialog::Conflict);
        }
        let has_dialog = self.shows_help || self.dialog.is_some();
        let is_working = !is_ready || session.busy_since().is_some() || self.captures.is_working();
        self.is_active =
            self.is_shown || player.playhead.is_some() || has_message || has_dialog || is_working;
        self.next_frame = None;
        Ok(())
    }

    /// Brings the values that are shown to the playhead, or else to the world's time.
    fn pose(&mut self, player: &Player) {
        let session = &player.session;
        let frame = player.playhead.as_ref().map_or(session.world.frame(), |it| it.frame());
        self.posed.follow(&session.draft, frame as f64 * session.draft.dt);
        self.editor.follow(&session.draft, &self.posed);
    }

    /// Returns what is to be painted, and where the scene goes.
    fn run_ui(
        &mut self,
        window: &Window,
        player: &mut Player,
        fills_window: bool,
        actions: &mut Vec<Action>,
    ) -> (egui::FullOutput, Rect) {
        self.pose(player);
        let (context, mut scene) = (self.input.egui_ctx().clone(), Rect::NOTHING);
        let output = context.run_ui(self.input.take_egui_input(window.winit()), |ui| {
            scene = self.lay_out(ui, window, player, fills_window, actions);
        });
        (output, scene)
    }

    fn paint(&mut self, window: &Window, mut output: egui::FullOutput, size: [u32; 2]) {
        self.input.handle_platform_output(window.winit(), output.platform_output);
        let scale = output.pixels_per_point;
        let shapes = self.input.egui_ctx().tessellate(output.shapes, scale);
        self.painter.paint_and_update_textures(size, scale, &shapes, &mut output.textures_delta);
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
        let due = Instant::now().checked_add(delay.unwrap_or(Duration::MAX));
        self.next_frame = self.next_frame.into_iter().chain(due).min();
    }

    fn end_phase(&mut self, phase: FramePhase) {
        if self.is_shown {
            self.gl.finish();
        }
        self.stats.end(phase);
    }

    fn capture(&mut self, session: &Session, size: [u32; 2], has_moved: bool) {
        let mut image = self.painter.read_screen_rgba(size);
        // The window's own alpha means nothing.
        image.as_raw_mut().chunks_exact_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
        self.captures.take(&session.name(), size, image.as_raw(), has_moved);
        self.next_frame = Some(Instant::now());
    }
}

impl Drop for Panel {
    fn drop(&mut self) {
        self.gl.current();
        self.painter.destroy();
    }
}
