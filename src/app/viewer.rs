//! The open window: its events, and when to step and draw.

use std::time::{Duration, Instant};

use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::ControlFlow;
use winit::keyboard::{Key, NamedKey};

use super::Options;
use super::controls::{Tool, toggle_fullscreen};
use super::input_queue::InputQueue;
use super::panel::Panel;
use super::player::{Player, TimeStep};
use super::quality::Quality;
use super::session::Session;
use crate::platform::event_loop::{ForcedQuit, Screen, WindowApp};
use crate::platform::shutdown;
use crate::{Renderer, Result, Scene};

/// A recorded frame is asked for this many seconds early, so that vsync does not hold it up.
const LEAD: f64 = 0.002;
/// How long the loader and the driver get to wind down after the user has quit.
const EXIT_DEADLINE: Duration = Duration::from_millis(400);

pub(super) struct Viewer {
    panel: Panel,
    player: Player,
    renderer: Renderer,
    input: InputQueue,
    last_frame: Instant,
    frames_left: Option<u64>,
    title: String,
    was_moving: bool,
    may_exit: bool,
    has_quit: bool,
    screen: Screen,
}

impl WindowApp for Viewer {
    fn screen(&mut self) -> &mut Screen {
        &mut self.screen
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        if InputQueue::is_input(event) {
            self.input.push(event.clone());
        } else {
            self.dispatch(event)?;
        }
        loop {
            if !self.panel.is_active() {
                self.input.mark_seen();
            }
            let Some(event) = self.input.pop(self.panel.is_typing()) else { break };
            self.dispatch(&event)?;
        }
        if !self.input.is_empty() {
            self.screen.request_frame();
        }
        self.has_quit |= self.panel.has_quit();
        self.screen.is_closed |= self.has_quit;
        Ok(())
    }

    /// Looks for changed files, and asks for the next frame when it is due.
    fn about_to_wait(&mut self) -> Result<ControlFlow> {
        if self.player.session.poll(self.screen.size())? {
            self.screen.request_frame();
        }
        self.update_title();
        let due = self.next_frame();
        // A run of so many frames has to end even if nobody watches.
        if due.is_some()
            && self.frames_left.is_none()
            && let Some(sleep) = self.screen.sleep_while_hidden()
        {
            return Ok(sleep);
        }
        let wake = due.and_then(|due| self.screen.request_frame_at(due));
        let wake = wake.into_iter().chain(self.player.session.next_poll()).min();
        Ok(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    fn forced_quit(&self) -> ForcedQuit {
        if !self.may_exit || self.panel.has_unsaved_work(&self.player.session) {
            ForcedQuit::Never
        } else if self.panel.takes_quit_keys()
            || self.player.playhead.is_some()
            || self.screen.window.winit().fullscreen().is_some()
        {
            ForcedQuit::OnClose
        } else {
            ForcedQuit::OnCloseOrKey
        }
    }
}

impl Viewer {
    pub fn new(screen: Screen, scene: Scene, options: &Options) -> Result<Self> {
        let interop = screen.window.interop();
        log::info!("{interop}");
        let mut player = Player::new(Session::new(interop, scene, options)?);
        Ok(Self {
            panel: Panel::new(&screen.window, &mut player, options)?,
            player,
            input: InputQueue::default(),
            renderer: Renderer::new(interop)?,
            last_frame: Instant::now(),
            frames_left: options.frames,
            title: String::new(),
            was_moving: false,
            may_exit: options.may_exit,
            has_quit: false,
            screen,
        })
    }

    fn dispatch(&mut self, event: &WindowEvent) -> Result<()> {
        if self.panel.takes(&self.screen.window, &mut self.player, event) {
            return Ok(());
        }
        match event {
            WindowEvent::CloseRequested => self.quit(),
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, repeat, .. },
                is_synthetic: false,
                ..
            } if !repeat || *logical_key == "." => self.press(logical_key),
            _ => {
                let Player { session, controls, .. } = &mut self.player;
                let camera = session.world.camera(controls.view_size.x / controls.view_size.y);
                if let Some(camera) = controls.moved(event, camera) {
                    session.set_camera(Some(camera));
                    self.screen.request_frame();
                }
            }
        }
        Ok(())
    }

    /// With edits that are not saved, it warns first.
    fn quit(&mut self) {
        self.panel.quit(&mut self.player);
        self.screen.request_frame();
    }

    /// A paused window needs none, unless its panel moves.
    fn next_frame(&self) -> Option<Instant> {
        let soonest = self.last_frame + self.screen.shortest_frame();
        if !self.player.is_moving() {
            return self.panel.next_frame().map(|due| due.max(soonest));
        }
        Some(match self.panel.recorded_frame_time() {
            Some(seconds) => self.last_frame + Duration::from_secs_f64((seconds - LEAD).max(0.0)),
            None if self.player.has_vsync => soonest,
            None => self.last_frame,
        })
    }

    fn press(&mut self, key: &Key) {
        let (player, window) = (&mut self.player, self.screen.window.winit());
        match key.as_ref() {
            Key::Named(NamedKey::Escape) if window.fullscreen().is_some() => {
                toggle_fullscreen(&self.screen.window);
            }
            Key::Named(NamedKey::Escape) | Key::Character("q" | "Q") => return self.quit(),
            Key::Named(NamedKey::F11) | Key::Character("f" | "F") => {
                toggle_fullscreen(&self.screen.window)
            }
            Key::Named(NamedKey::Space) => player.toggle_pause(),
            Key::Character(".") => player.step_once(),
            Key::Character("r" | "R") => player.restart(),
            Key::Character("c" | "C") => player.session.set_camera(None),
            Key::Character("1") => player.controls.tool = Tool::Orbit,
            Key::Character("2") => player.controls.tool = Tool::Attract,
            Key::Character("3") => player.controls.tool = Tool::Repel,
            Key::Character("4") => player.controls.tool = Tool::Emit,
            _ => return,
        }
        window.request_redraw();
    }

    fn frame(&mut self) -> Result<()> {
        let start = Instant::now();
        let elapsed = start - std::mem::replace(&mut self.last_frame, start);
        self.input.mark_seen();
        self.player.follow_draft();
        if self.player.session.is_starting {
            return Ok(());
        }
        let (size, is_moving) = (self.screen.size(), self.player.is_moving());
        // Time stood still until now.
        let was_moving = std::mem::replace(&mut self.was_moving, is_moving);
        let time_step = match (self.frames_left, self.panel.recorded_frame_time()) {
            (Some(_), _) => TimeStep::Fixed,
            (_, Some(seconds)) => TimeStep::Exactly(seconds),
            _ => TimeStep::Elapsed(if was_moving { elapsed.as_secs_f64() } else { 0.0 }),
        };
        let is_suspended = self.player.session.is_suspended();
        self.panel.begin_frame();
        if !is_suspended && self.frames_left != Some(0) {
            self.player.advance(&self.screen.window, time_step)?;
            self.frames_left = self.frames_left.map(|left| left - u64::from(is_moving));
        }
        self.panel.after_steps(&self.screen.window, &self.player)?;
        if !size.contains(&0) {
            self.panel.draw(
                &self.screen.window,
                &mut self.player,
                &mut self.renderer,
                is_moving,
            )?;
        }
        match self.frames_left {
            Some(_) => self.screen.window.swap()?,
            None => self.screen.present()?,
        }
        self.panel.end_frame(is_moving);
        self.screen.is_closed |= self.frames_left == Some(0);
        Ok(())
    }

    fn update_title(&mut self) {
        let session = &self.player.session;
        let mut title = format!("Emberglow: {}", session.name());
        if session.is_lowered {
            title += &format!(" ({:.1}% of the particles)", 100.0 * session.scale);
        }
        if session.quality != Quality::Full {
            title += &format!(" ({} quality)", session.quality.name());
        }
        if let Some(playhead) = &self.player.playhead {
            title += if session.is_edited() { " (edited)" } else { "" };
            let is_current = !playhead.is_seeking() && session.is_current() && session.is_exact;
            if self.player.is_paused && is_current {
                title += &format!(", frame {}", playhead.frame());
            }
        }
        if self.player.is_paused {
            title += ", paused";
        }
        if let Some(error) = session.error() {
            title += ", error: ";
            title.extend(error.chars().take(200).map(|c| if c.is_control() { ' ' } else { c }));
        }
        if title != self.title {
            self.screen.window.winit().set_title(&title);
            self.title = title;
        }
    }
}

impl Drop for Viewer {
    /// The loader and the encoders may still take a moment.
    fn drop(&mut self) {
        self.screen.window.winit().set_visible(false);
        self.panel.finish_captures();
        if self.may_exit && self.has_quit {
            let deadline = std::thread::Builder::new().spawn(|| {
                std::thread::sleep(EXIT_DEADLINE);
                shutdown::exit(0)
            });
            if let Err(cause) = deadline {
                log::debug!("quitting will wait for work in progress: {cause}");
            }
        }
    }
}
