//! A game in a window.

use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::ControlFlow;
use winit::keyboard::PhysicalKey;

use super::runtime::Runtime;
use super::{Canvas, Game, Input, Key};
use crate::gl::draw::Surface;
use crate::platform::event_loop::{self, ForcedQuit, Screen, Setup, WindowApp};
use crate::render::Encoding;
use crate::{Error, Result, Scene, World};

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
        event_loop::run(&setup, |screen| {
            log::info!("{}", screen.window.interop());
            let runtime = Runtime::new(screen.window.interop(), &Scene::default(), screen.size())?;
            let waiting = Some((&self.scene, start));
            Ok(GameWindow {
                step: None,
                waiting,
                runtime,
                last_frame: None,
                is_loading: true,
                screen,
            })
        })
    }
}

struct GameWindow<'a, Start, Step> {
    step: Option<Step>,
    /// Until the window has said that it is loading. The runtime's world is empty meanwhile.
    waiting: Option<(&'a Scene, Start)>,
    runtime: Runtime,
    /// `None` while no time passes.
    last_frame: Option<Instant>,
    /// Until the first step has been drawn, since drivers compile more for that.
    is_loading: bool,
    screen: Screen,
}

impl<Start, Step> WindowApp for GameWindow<'_, Start, Step>
where
    Start: FnOnce(&mut World) -> Result<Step>,
    Step: FnMut(&mut World, &Input, &mut Canvas) -> Result<()>,
{
    fn screen(&mut self) -> &mut Screen {
        &mut self.screen
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        let size = self.screen.size();
        match event {
            WindowEvent::CloseRequested => self.screen.is_closed = true,
            WindowEvent::RedrawRequested if !size.contains(&0) => {
                self.runtime.context.size = size;
                self.frame()?;
                self.screen.is_closed |= self.runtime.context.canvas.is_closed;
            }
            event => note_input(&mut self.runtime.context.input, event, size),
        }
        Ok(())
    }

    /// A hidden game stands still.
    fn about_to_wait(&mut self) -> Result<ControlFlow> {
        if let Some(sleep) = self.screen.sleep_while_hidden() {
            self.last_frame = None;
            return Ok(sleep);
        }
        let due = self.last_frame.map(|last| last + self.screen.shortest_frame());
        let wake = self.screen.request_frame_at(due.unwrap_or_else(Instant::now));
        Ok(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    /// Once it plays, a game may have something to save when `Game::run` returns.
    fn forced_quit(&self) -> ForcedQuit {
        if self.is_loading { ForcedQuit::OnClose } else { ForcedQuit::Never }
    }
}

impl<Start, Step> GameWindow<'_, Start, Step>
where
    Start: FnOnce(&mut World) -> Result<Step>,
    Step: FnMut(&mut World, &Input, &mut Canvas) -> Result<()>,
{
    fn frame(&mut self) -> Result<()> {
        if let Some((scene, start)) = self.waiting.take() {
            // With a cold cache, compiling takes seconds.
            self.runtime.context.canvas.text("LOADING").pin(Vec2::ZERO).scale(0.05);
            self.show()?;
            self.runtime.context.canvas = Canvas::default();
            self.runtime.world = World::new(self.screen.window.interop(), scene)?;
            self.step = Some(start(&mut self.runtime.world)?);
            return Ok(());
        }
        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map_or(Duration::ZERO, |last| now - last);
        if let Some(step) = &mut self.step {
            self.runtime.advance(elapsed.as_secs_f64(), step)?;
        }
        self.is_loading &= self.runtime.world.frame() == 0;
        self.show()
    }

    fn show(&mut self) -> Result<()> {
        let window = Surface { framebuffer: None, size: self.runtime.context.size };
        self.runtime.draw(window, Encoding::Screen)?;
        self.screen.present()
    }
}

fn note_input(input: &mut Input, event: &WindowEvent, size: [u32; 2]) {
    match *event {
        // The releases will go to another window.
        WindowEvent::Focused(false) => input.release_all(),
        WindowEvent::KeyboardInput {
            event: KeyEvent { physical_key: PhysicalKey::Code(code), state, .. },
            is_synthetic: false,
            ..
        } => {
            if let Some(key) = Key::of_code(code) {
                input.set(key, state.is_pressed());
            }
        }
        WindowEvent::MouseInput { button, state, .. } => match button {
            MouseButton::Left => input.set(Key::MouseLeft, state.is_pressed()),
            MouseButton::Right => input.set(Key::MouseRight, state.is_pressed()),
            MouseButton::Middle => input.set(Key::MouseMiddle, state.is_pressed()),
            _ => {}
        },
        // Both are in physical pixels, so the scale factor plays no part.
        WindowEvent::CursorMoved { position, .. } => {
            let size = UVec2::from(size).max(UVec2::ONE).as_vec2();
            let share = Vec2::new(position.x as f32, position.y as f32) / size;
            input.point((2.0 * share - 1.0) * Vec2::new(1.0, -1.0));
        }
        _ => {}
    }
}
