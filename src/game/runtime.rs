//! What a game in a window and a replay have in common: the steps, and the frame between them.

use super::canvas_renderer::CanvasRenderer;
use super::{Canvas, Input, Script};
use crate::gl::draw::Surface;
use crate::interop::Interop;
use crate::render::Encoding;
use crate::{Camera, Result, Scene, World};

/// The game's closure.
pub(super) type Step<'a> = &'a mut dyn FnMut(&mut World, &Input, &mut Canvas) -> Result<()>;

pub(super) struct Runtime {
    pub world: World,
    pub context: StepContext,
    renderer: CanvasRenderer,
}

/// What the game's closure gets besides the world, and what that is made from.
#[derive(Default)]
pub(super) struct StepContext {
    pub input: Input,
    pub script: Option<Script>,
    pub canvas: Canvas,
    pub size: [u32; 2],
    /// The camera that the game had chosen before its last step.
    earlier_camera: Option<Camera>,
}

impl StepContext {
    fn before_step(&mut self, world: &mut World, step: Step) -> Result<()> {
        if self.canvas.is_closed {
            return Ok(());
        }
        let aspect = self.size[0] as f32 / self.size[1] as f32;
        let camera = world.camera(aspect);
        if let Some(script) = &self.script {
            script.apply(world.frame(), camera.world_to_clip(aspect), &mut self.input);
        }
        self.earlier_camera = world.chosen_camera();
        self.input.begin_step(&camera, aspect);
        self.canvas.begin_step(aspect);
        let outcome = step(world, &self.input, &mut self.canvas);
        self.input.end_step();
        outcome
    }
}

impl Runtime {
    pub fn new(interop: &Interop, scene: &Scene, size: [u32; 2]) -> Result<Self> {
        let context = StepContext { size, ..StepContext::default() };
        Ok(Self {
            world: World::new(interop, scene)?,
            context,
            renderer: CanvasRenderer::new(interop)?,
        })
    }

    pub fn step(&mut self, step: Step) -> Result<()> {
        self.context.before_step(&mut self.world, step)?;
        self.world.step()
    }

    pub fn advance(&mut self, seconds: f64, step: Step) -> Result<()> {
        self.world.advance(seconds, |world| self.context.before_step(world, step))
    }

    pub fn draw(&mut self, target: Surface, encoding: Encoding) -> Result<()> {
        let (chosen, share) = (self.world.chosen_camera(), self.world.step_share());
        if let Some((from, to)) = self.context.earlier_camera.zip(chosen) {
            self.world.set_camera(Some(between(from, to, share)));
        }
        let drawn = self.renderer.draw(&mut self.world, &self.context.canvas, target, encoding);
        self.world.set_camera(chosen);
        drawn
    }
}

fn between(from: Camera, to: Camera, share: f32) -> Camera {
    let mix = |from: f32, to: f32| from + (to - from) * share;
    Camera {
        position: from.position.lerp(to.position, share),
        target: from.target.lerp(to.target, share),
        fov: mix(from.fov, to.fov),
        orthographic: to.orthographic.map(|to| mix(from.orthographic.unwrap_or(to), to)),
    }
}
