//! A game in a window.

mod error_window;
mod events;
mod frame_times;
#[cfg(feature = "gamepad")]
mod gamepads;
mod hot_reload;
mod shell;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub(super) use error_window::show_error;
use frame_times::FrameTimes;
use hot_reload::HotReload;
use shell::Shell;
use winit::dpi::LogicalSize;

use super::recording::Recording;
use super::runtime::{Runtime, Step};
#[cfg(feature = "audio")]
use super::sound::DeviceMixer;
use super::{Canvas, Game, Input};
use crate::gl::draw::Surface;
use crate::platform::event_loop::{ForcedQuit, Setup, Watchdog};
use crate::render::Encoding;
use crate::{Error, Result, World, progress};

impl Game {
    pub(super) fn open<Step>(self, start: impl FnOnce(&mut World) -> Result<Step>) -> Result<()>
    where
        Step: FnMut(&mut World, &Input, &mut Canvas) -> Result<()>,
    {
        if self.size.is_some_and(|size| size.contains(&0)) {
            return Err(Error::misuse("Game::size", "a side is 0, and each must be at least 1"));
        }
        let setup = Setup {
            title: &self.title,
            size: self.size.map(|size| LogicalSize::<u32>::from(size).into()),
            interop: &self.interop,
            without_display: "--png FILE",
            forced_quit: ForcedQuit::OnClose,
        };
        let shell = Rc::new(RefCell::new(Shell::open(&setup, self.loading_screen)?));
        let (interop, size) =
            (shell.borrow().screen.window.interop().clone(), shell.borrow().screen.size());
        log::info!("{interop}");
        let watchdog = Watchdog::start(&shell.borrow().screen.window);
        let waiting = shell.clone();
        let _observation =
            progress::observe(move |share| waiting.borrow_mut().while_waiting(share));
        shell.borrow_mut().while_waiting(0.0);
        progress::expect_start(self.scene.system.len());
        let (runtime, mut step) = watchdog.during(setup.forced_quit, || {
            let mut runtime = Runtime::new(&interop, &self.scene, size.map(|side| side.max(1)))?;
            start(&mut runtime.world).map(|step| (runtime, step))
        })?;
        GameWindow::new(runtime, &shell).play(&mut step)
    }
}

struct GameWindow<'a> {
    runtime: Runtime,
    /// It is not borrowed while the runtime works, since a wait there draws the loading screen.
    shell: &'a RefCell<Shell>,
    recording_path: Option<PathBuf>,
    hot_reload: Option<HotReload>,
    #[cfg(feature = "gamepad")]
    gamepads: Option<gamepads::Gamepads>,
    #[cfg(feature = "audio")]
    mixer: Option<DeviceMixer>,
}

impl<'a> GameWindow<'a> {
    fn new(mut runtime: Runtime, shell: &'a RefCell<Shell>) -> Self {
        let recording_path = std::env::var_os("EMBERGLOW_RECORD").filter(|it| !it.is_empty());
        runtime.context.recording = recording_path.as_ref().map(|_| Recording::default());
        Self {
            runtime,
            shell,
            recording_path: recording_path.map(PathBuf::from),
            hot_reload: cfg!(debug_assertions).then(HotReload::new),
            #[cfg(feature = "gamepad")]
            gamepads: gamepads::Gamepads::new(),
            #[cfg(feature = "audio")]
            mixer: DeviceMixer::open(),
        }
    }

    fn play(mut self, step: Step) -> Result<()> {
        // A path that cannot be written is reported before the game and not after.
        self.save_recording()?;
        let played = self.run_frames(step);
        played.and(self.save_recording())
    }

    fn run_frames(&mut self, step: Step) -> Result<()> {
        let (mut last_frame, mut frame_times) = (None, FrameTimes::default());
        while !self.runtime.context.canvas.is_closed {
            let is_due = self.shell.borrow_mut().wait_for_frame(last_frame)?;
            if self.shell.borrow().screen.is_closed {
                break;
            }
            // A hidden game stands still.
            if self.shell.borrow().screen.is_hidden() {
                last_frame = None;
                self.set_sound_paused(true);
            } else if is_due {
                let now = Instant::now();
                let elapsed = last_frame.replace(now).map(|last| now - last);
                match elapsed {
                    Some(elapsed) => frame_times.add(elapsed),
                    None => self.set_sound_paused(false),
                }
                let is_first = self.runtime.world.frame() == 0;
                self.frame(elapsed.unwrap_or(Duration::ZERO), step)?;
                // The first frame is the end of loading, and the game does not make up for its time.
                last_frame.take_if(|_| is_first);
            }
        }
        Ok(())
    }

    fn frame(&mut self, elapsed: Duration, step: Step) -> Result<()> {
        let runtime = &mut self.runtime;
        runtime.context.events.append(&mut self.shell.borrow_mut().events);
        #[cfg(feature = "gamepad")]
        if let Some(gamepads) = &mut self.gamepads {
            gamepads.poll(&mut runtime.context.events);
        }
        if let Some(hot_reload) = &mut self.hot_reload {
            hot_reload.poll(&mut runtime.world);
        }
        // The first frame has a step, so that the loading screen gives way to the game itself.
        let elapsed = if runtime.world.frame() == 0 {
            runtime.world.scene().dt
        } else {
            elapsed.as_secs_f64()
        };
        let notice = self.hot_reload.as_ref().and_then(HotReload::notice);
        runtime.advance(elapsed, &mut |world, input, canvas| {
            step(world, input, canvas)?;
            if let Some(notice) = notice {
                hot_reload::draw_notice(canvas, notice);
            }
            Ok(())
        })?;
        let size = self.shell.borrow().screen.size().map(|side| side.max(1));
        runtime.draw(Surface { framebuffer: None, size }, Encoding::Screen)?;
        #[cfg(feature = "audio")]
        for (_, voices) in runtime.context.voices.drain(..) {
            if let Some(mixer) = &mut self.mixer {
                mixer.play(&voices);
            }
        }
        progress::restart();
        self.shell.borrow_mut().present(runtime.context.canvas.window)
    }

    #[cfg_attr(not(feature = "audio"), expect(unused_variables))]
    fn set_sound_paused(&mut self, is_paused: bool) {
        #[cfg(feature = "audio")]
        if let Some(mixer) = &mut self.mixer {
            mixer.set_paused(is_paused);
        }
    }

    fn save_recording(&self) -> Result<()> {
        let wanted = self.runtime.context.recording.as_ref().zip(self.recording_path.as_ref());
        wanted.map_or(Ok(()), |(recording, path)| recording.save(path))
    }
}

impl Drop for GameWindow<'_> {
    /// The recording of a game that panics is the one most worth having.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.save_recording();
        }
    }
}
