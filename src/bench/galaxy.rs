//! A galaxy at some count, timed and checked.

use glam::{UVec2, Vec3, Vec4};
use half::f16;

use super::checks::{Cells, samples, steps_fault};
use super::timing::{self, median, quantile, time_frames};
use super::{Options, wrong};
use crate::gl::Format;
use crate::interop::{Interop, Rasterizer};
use crate::render::{Destination, Encoding, Output, PointMethod};
use crate::scene::Compact;
use crate::{Camera, Offscreen, PixelFormat, Result, Scene, World};

/// The built-in galaxy without its dust.
const SCENE: &str = include_str!("../../assets/benchmarks/galaxy.toml");
/// The particles of the scene as it is built in.
pub(super) const FULL_COUNT: u64 = 1 << 24;
/// The side of the square that it is zoomed out into, in pixels, and its own in world units.
const CROWDED_PIXELS: u32 = 16;
const WIDTH: f32 = 28.0;
/// Kernels and shaders round the picture differently, by this many levels at most.
const MOST_LEVELS_APART: u8 = 2;

pub(super) struct Galaxy<'a> {
    pub world: World,
    picture: Offscreen,
    interop: &'a Interop,
    options: &'a Options,
}

impl<'a> Galaxy<'a> {
    pub fn new(interop: &'a Interop, count: u64, options: &'a Options) -> Result<Self> {
        Self::of(Scene::parse(SCENE)?, interop, count, options)
    }

    /// With compact storage, in bounds that no star reaches.
    pub fn compact(
        interop: &'a Interop,
        count: u64,
        reorder: bool,
        options: &'a Options,
    ) -> Result<Self> {
        let mut scene = Scene::parse(SCENE)?;
        let compact = Compact { center: [0.0; 3], size: [26.0; 3], max_speed: 6.0, reorder };
        scene.system.iter_mut().for_each(|system| system.compact = Some(compact.clone()));
        Self::of(scene, interop, count, options)
    }

    fn of(
        mut scene: Scene,
        interop: &'a Interop,
        count: u64,
        options: &'a Options,
    ) -> Result<Self> {
        scene.scale_counts(count as f64 / FULL_COUNT as f64)?;
        let picture = Offscreen::new(interop, options.size, 1)?;
        Ok(Self { world: World::new(interop, &scene)?, picture, interop, options })
    }

    /// The median of whole frames.
    pub fn frame_ms(&mut self, frames: u32) -> Result<f64> {
        let times = time_frames(self.interop, &mut self.world, &mut self.picture, frames)?;
        self.check_step("the frame", timing::frame)?;
        self.check_light()?;
        Ok(quantile(&times, 0.5))
    }

    /// The medians of the step alone, of adding up the points, and of bloom, tone mapping and the hand-over.
    pub fn stages_ms(&mut self) -> Result<[f64; 3]> {
        let advance = |world: &mut World, _: &mut Offscreen| {
            world.step()?;
            world.simulation().run_deferred()
        };
        let (interop, runs) = (self.interop, self.options.side_frames());
        let advance_ms =
            median(interop, runs, &mut || advance(&mut self.world, &mut self.picture))?;
        self.check_step("the step", advance)?;
        let splat_ms = median(interop, runs, &mut || self.picture.draw(&mut self.world))?;
        self.check_light()?;
        let post = &mut || self.picture.post_process(PixelFormat::Srgb8).map(drop);
        let post_ms = median(interop, runs, post)?;
        self.check_picture()?;
        Ok([advance_ms, splat_ms, post_ms])
    }

    /// The frame with points drawn as `GL_POINTS`, and bloom by OpenGL.
    pub fn classic_frame_ms(mut self) -> Result<f64> {
        self.picture.renderer.point_method = PointMethod::Rasterized;
        self.picture.renderer.rasterizer = Rasterizer::Gl;
        self.frame_ms(self.options.side_frames())
    }

    /// The frame from so far away that the points crowd into a few pixels. They are made brighter, or
    /// most would round to no light and never reach an atomic.
    pub fn crowded_frame_ms(mut self) -> Result<f64> {
        let near = self.camera();
        let distance =
            WIDTH * near.zoom_factor() * self.options.size[1] as f32 / (2 * CROWDED_PIXELS) as f32;
        let mut scene = self.world.scene().clone();
        let gain = ((distance / near.position.length()).powi(2) / 10.0).max(1.0);
        scene.system.iter_mut().for_each(|system| system.draw.intensity *= gain);
        self.world = World::new(self.interop, &scene)?;
        let position = near.position.normalize() * distance;
        self.world.set_camera(Some(Camera { position, target: Vec3::ZERO, ..near }));
        let frame_ms = self.frame_ms(self.options.frames)?;

        let (light, width) = (self.linear_pixels()?, self.options.size[0]);
        let lit = (0..).zip(light).filter(|(_, pixel)| *pixel != Vec4::ZERO);
        let places = lit.map(|(index, _)| UVec2::new(index % width, index / width));
        let (low, high) =
            places.fold((UVec2::MAX, UVec2::ZERO), |(low, high), at| (low.min(at), high.max(at)));
        if (high - low).max_element() >= CROWDED_PIXELS {
            let fault = format!("its light reaches from {low} to {high}");
            return Err(wrong(self.interop, "the frame that is zoomed out", fault));
        }
        Ok(frame_ms)
    }

    fn camera(&self) -> Camera {
        self.world.camera(self.options.size[0] as f32 / self.options.size[1] as f32)
    }

    fn verdict(&self, what: &str, fault: Option<String>) -> Result<()> {
        fault.map_or(Ok(()), |fault| Err(wrong(self.interop, what, fault)))
    }

    fn check_step(
        &mut self,
        what: &str,
        step: impl FnOnce(&mut World, &mut Offscreen) -> Result<()>,
    ) -> Result<()> {
        let before = samples(&self.world)?;
        step(&mut self.world, &mut self.picture)?;
        self.verdict(what, steps_fault(self.world.scene().dt, &before, &samples(&self.world)?))
    }

    fn check_light(&mut self) -> Result<()> {
        let size = self.options.size;
        let found = Cells::of_picture(&self.linear_pixels()?, size);
        let expected = Cells::expected(&samples(&self.world)?, &self.camera(), size);
        self.verdict("the points' light", found.fault(&expected))
    }

    /// Compares the kernels' picture with what the shaders make of the same light.
    fn check_picture(&mut self) -> Result<()> {
        let found = self.picture.post_process(PixelFormat::Srgb8)?.read()?;
        let output =
            Output::new(&self.world.scene().picture, Destination::Texture(Encoding::SrgbFile));
        let twin =
            self.picture.renderer.present_to_texture(Output { allows_kernels: false, ..output })?;
        let apart = found.into_iter().zip(twin.read()?).map(|(a, b)| a.abs_diff(b)).max();
        let apart = apart.filter(|&apart| apart > MOST_LEVELS_APART);
        self.verdict(
            "the picture",
            apart.map(|apart| format!("it is {apart} levels from OpenGL's")),
        )
    }

    /// What was last drawn, before post-processing.
    fn linear_pixels(&mut self) -> Result<Vec<Vec4>> {
        let output = Output::new(&self.world.scene().picture, Destination::Hdr);
        let light = self.picture.renderer.present_to_texture(output)?;
        let bytes = light.read()?;
        if light.format() == Format::Rgba32F.into() {
            return Ok(bytemuck::pod_collect_to_vec(&bytes));
        }
        let halves: Vec<[f16; 4]> = bytemuck::pod_collect_to_vec(&bytes);
        Ok(halves.into_iter().map(|pixel| pixel.map(f32::from).into()).collect())
    }
}
