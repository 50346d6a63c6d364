//! Measures whole frames of any scene, and their stages.

use std::fmt;

use serde::Serialize;

use super::Options;
use super::rasterizers::Times;
use super::timing::{median, quantile, time_frames};
use crate::compile::{DrawMode, DrawPass};
use crate::interop::Rasterizer;
use crate::platform::Headless;
use crate::render::PointMethod;
use crate::{Error, Offscreen, PixelFormat, Result, Scene, World};

/// Past this, the classic frame would take seconds and a vertex buffer of many gigabytes.
const MOST_CLASSIC_PARTICLES: u64 = 40_000_000;

/// What was measured. Times are wall times in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The route's name.
    pub route: String,
    /// The OpenCL device's name.
    pub device: String,
    /// The OpenGL renderer's name.
    pub renderer: String,
    /// The one that the times are of.
    pub rasterizer: Rasterizer,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// How many frames were timed.
    pub frames: u32,
    /// The live particles after the last of them.
    pub particles: u64,
    /// The device memory for the particles, their files and their interactions.
    pub bytes: u64,
    /// The median frame.
    pub frame_ms: f64,
    /// The frame that 95 in 100 are faster than.
    pub frame_p95_ms: f64,
    /// The median of a step alone.
    pub simulate_ms: f64,
    /// The simulated seconds that such steps cover in a second.
    pub simulated_s_per_s: f64,
    /// The median of drawing alone. It has the hand-over, unless kernels alone draw the image.
    pub draw_ms: f64,
    /// The median of bloom and tone mapping alone, with the hand-over for such an image.
    #[doc(alias("post-processing"))]
    pub develop_ms: f64,
    /// The share of the last picture's pixels that differ from its darkest.
    pub lit_share: f64,
    /// The median frame with the same simulation and bloom, and points drawn as `GL_POINTS`.
    pub classic_frame_ms: Option<f64>,
    /// The same frames on each rasteriser, where the scene can take both.
    gl: Option<Times>,
    tiles: Option<Times>,
}

/// Runs `scene` and times it.
pub fn run(scene: &Scene, options: &Options) -> Result<Report> {
    let gpu = Headless::new(&options.interop)?;
    let interop = gpu.interop();
    log::info!("{interop}");
    let mut picture = Offscreen::new(interop, options.size, 1)?;
    let mut world = World::new(interop, scene)?;

    let capacity: u64 =
        world.simulation().systems().map(|it| u64::from(it.storage().capacity)).sum();
    let has_points = scene.system.iter().any(|it| DrawMode::of(&it.draw).pass == DrawPass::Points);
    // A baseline is timed on the same frames.
    let has_classic = options.baselines && has_points && capacity <= MOST_CLASSIC_PARTICLES;
    let is_points_alone =
        scene.system.iter().all(|it| DrawMode::of(&it.draw).pass == DrawPass::Points);
    let has_both = options.baselines && !is_points_alone;
    let start = (has_classic || has_both).then(|| world.snapshot()).transpose()?;

    let frames = time_frames(interop, &mut world, &mut picture, options.frames)?;
    let particles = world.live_count()?;
    let lit_share = lit_share(&picture.read_later(PixelFormat::Srgb8)?.wait()?);
    let side_frames = options.side_frames();
    let stage = |work: &mut dyn FnMut() -> Result<()>| median(interop, side_frames, work);
    let draw_ms = stage(&mut || picture.draw(&mut world))?;
    let develop_ms = stage(&mut || picture.post_process(PixelFormat::Srgb8).map(drop))?;
    let simulate_ms = stage(&mut || world.step().and_then(|()| world.simulation().run_deferred()))?;

    let (frame_ms, rasterizer) = (quantile(&frames, 0.5), picture.renderer.used_rasterizer());
    let mut times = vec![(rasterizer, Times { frame_ms, draw_ms })];
    if let Some(start) = start.as_ref().filter(|_| has_both) {
        world.restore(start)?;
        picture.renderer.rasterizer =
            if rasterizer == Rasterizer::Gl { Rasterizer::Tiles } else { Rasterizer::Gl };
        match Times::measure(interop, &mut world, &mut picture, side_frames) {
            Ok(other) => times.push((picture.renderer.used_rasterizer(), other)),
            Err(error @ Error::TooLarge { .. }) => {
                log::warn!("no frame on the other rasteriser: {error}")
            }
            Err(error) => return Err(error),
        }
    }
    let times_on = |wanted| times.iter().find(|(it, _)| *it == wanted).map(|(_, times)| *times);

    let mut classic_frame_ms = None;
    if let Some(start) = start.as_ref().filter(|_| has_classic) {
        world.restore(start)?;
        picture.renderer.rasterizer = Rasterizer::Gl;
        picture.renderer.point_method = PointMethod::Rasterized;
        match time_frames(interop, &mut world, &mut picture, side_frames) {
            Ok(times) => classic_frame_ms = Some(quantile(&times, 0.5)),
            Err(error @ Error::TooLarge { .. }) => log::warn!("no classic frame: {error}"),
            Err(error) => return Err(error),
        }
    }
    Ok(Report {
        route: interop.route().to_string(),
        device: interop.cl().device().info().name.clone(),
        renderer: interop.gl().renderer().into(),
        rasterizer,
        size: options.size,
        frames: options.frames,
        particles,
        bytes: world.particle_bytes(),
        frame_ms,
        frame_p95_ms: quantile(&frames, 0.95),
        simulate_ms,
        simulated_s_per_s: scene.dt / (simulate_ms / 1e3),
        draw_ms,
        develop_ms,
        lit_share,
        classic_frame_ms,
        gl: times_on(Rasterizer::Gl),
        tiles: times_on(Rasterizer::Tiles),
    })
}

fn lit_share(rgba: &[u8]) -> f64 {
    let brightness =
        || rgba.chunks(4).map(|pixel| pixel[..3].iter().map(|&v| u32::from(v)).sum::<u32>());
    let darkest = brightness().min().unwrap_or(0);
    brightness().filter(|&value| value > darkest).count() as f64 / (rgba.len() / 4) as f64
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size;
        writeln!(f, "device     {} and {}, by {}", self.device, self.renderer, self.route)?;
        writeln!(
            f,
            "picture    {width}x{height}, {:.0}% lit, on {}",
            100.0 * self.lit_share,
            self.rasterizer
        )?;
        writeln!(f, "particles  {}, in {:.1} MB", self.particles, self.bytes as f64 / 1e6)?;
        writeln!(
            f,
            "frame      {:.3} ms, {:.1} a second (median of {}; 95% within {:.3} ms)",
            self.frame_ms,
            1e3 / self.frame_ms,
            self.frames,
            self.frame_p95_ms
        )?;
        writeln!(
            f,
            "  simulate {:.3} ms, or {:.2} simulated seconds a second",
            self.simulate_ms, self.simulated_s_per_s
        )?;
        writeln!(f, "  draw     {:.3} ms", self.draw_ms)?;
        write!(f, "  post     {:.3} ms", self.develop_ms)?;
        if let Some((gl, tiles)) = self.gl.zip(self.tiles) {
            write!(f, "\ngl         {gl}\ntiles      {tiles}")?;
        }
        match self.classic_frame_ms {
            Some(classic) => write!(
                f,
                "\nclassic    {classic:.3} ms as GL_POINTS, {:.1} times as long",
                classic / self.frame_ms
            ),
            None => Ok(()),
        }
    }
}
