//! What the examples need: a window or a PNG file to draw to, and a way to build shaders.

use std::fs::File;
use std::time::{Duration, Instant};

use emberglow::glow::{self, HasContext};
use emberglow::interop::{Interop, Options};
use emberglow::platform::{Headless, Window};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{WindowAttributes, WindowId};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PICTURE_SIZE: [u32; 2] = [640, 360];
const PICTURE_FRAME: u32 = 150;
const FRAME_TIME: Duration = Duration::from_micros(16_667);

pub trait Example: Sized {
    fn new(interop: &Interop) -> Result<Self>;
    /// Runs the kernels of one frame.
    fn step(&mut self, interop: &Interop) -> Result<()>;
    /// Draws to the framebuffer that is bound, which has this `size`.
    fn draw(&mut self, gl: &glow::Context, size: [u32; 2]) -> Result<()>;
}

/// Opens a window, or with `--png FILE` draws one fixed frame with no display.
pub fn run<E: Example>(title: &'static str) -> Result<()> {
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => {
            let mut app = App::<E> { title, running: None, due: Instant::now(), outcome: Ok(()) };
            EventLoop::new()?.run_app(&mut app)?;
            app.outcome
        }
        [flag, path] if flag == "--png" => {
            let pixels = draw_headless::<E>()?;
            let mut encoder =
                png::Encoder::new(File::create(path)?, PICTURE_SIZE[0], PICTURE_SIZE[1]);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&pixels)?;
            Ok(writer.finish()?)
        }
        _ => Err("give no arguments for a window, or --png FILE".into()),
    }
}

/// The pixels of the fixed frame, top row first.
fn draw_headless<E: Example>() -> Result<Vec<u8>> {
    let headless = Headless::new(&Options::default())?;
    eprintln!("{}", headless.interop());
    let mut example = E::new(headless.interop())?;
    for _ in 0..PICTURE_FRAME {
        example.step(headless.interop())?;
    }
    let (gl, [width, height]) =
        (headless.interop().gl().glow(), PICTURE_SIZE.map(|side| side as i32));
    let mut pixels = vec![0; (width * height * 3) as usize];
    // SAFETY: the context is current, and `pixels` holds every row, which needs no padding.
    unsafe {
        let color = Some(gl.create_renderbuffer()?);
        gl.bind_renderbuffer(glow::RENDERBUFFER, color);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, width, height);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(
            glow::FRAMEBUFFER,
            glow::COLOR_ATTACHMENT0,
            glow::RENDERBUFFER,
            color,
        );
        gl.viewport(0, 0, width, height);
        example.draw(gl, PICTURE_SIZE)?;
        let target = glow::PixelPackData::Slice(Some(&mut pixels));
        gl.read_pixels(0, 0, width, height, glow::RGB, glow::UNSIGNED_BYTE, target);
    }
    Ok(pixels.rchunks(width as usize * 3).flatten().copied().collect())
}

struct App<E> {
    title: &'static str,
    running: Option<(E, Window)>,
    due: Instant,
    outcome: Result<()>,
}

impl<E: Example> App<E> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes = WindowAttributes::default()
            .with_title(self.title)
            .with_inner_size(LogicalSize::new(1280, 720));
        let window = Window::open(event_loop, attributes, &Options::default())?;
        eprintln!("{}", window.interop());
        self.running = Some((E::new(window.interop())?, window));
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some((example, window)) = &mut self.running else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) => window.resize(size),
            WindowEvent::RedrawRequested => {
                example.step(window.interop())?;
                let (gl, size) = (window.interop().gl().glow(), window.winit().inner_size());
                // SAFETY: the context is current.
                unsafe { gl.viewport(0, 0, size.width as i32, size.height as i32) };
                example.draw(gl, size.into())?;
                window.swap()?;
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl<E: Example> ApplicationHandler for App<E> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.open(event_loop);
        self.stop_on_error(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(event_loop, event);
        self.stop_on_error(event_loop, outcome);
    }

    /// Asks for sixty frames a second, whatever the display's rate.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((_, window)) = &self.running
            && self.due <= Instant::now()
        {
            self.due = (self.due + FRAME_TIME).max(Instant::now());
            window.winit().request_redraw();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.due));
    }
}

/// Builds a program of GLSL 3.30 and puts it in use, with a new vertex array.
pub fn use_shaders(gl: &glow::Context, vertex: &str, fragment: &str) -> Result<glow::Program> {
    // SAFETY: the context is current, and deletes these objects when it ends.
    unsafe {
        let program = gl.create_program()?;
        for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(shader, &format!("#version 330 core\n{source}"));
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader).into());
            }
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program).into());
        }
        gl.use_program(Some(program));
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
        Ok(program)
    }
}
