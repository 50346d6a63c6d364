//! Measures what many moving instances cost the CPU.

use std::fmt;
use std::time::Instant;

use glam::Vec3;
use serde::Serialize;

use super::timing::{quantile, time};
use super::{Options, wrong};
use crate::platform::Headless;
use crate::{Offscreen, PixelFormat, Result, Scene, World};

/// Five effects. An instance of each keeps 200 particles alive.
const EFFECTS: [&str; 5] = [
    "force = [{ type = 'gravity' }]\ndraw = { size = 0.02, stretch = 0.02 }",
    "force = [{ type = 'turbulence' }]\ndraw = { size = 0.03, alpha_over_life = [1, 0] }",
    "force = [{ type = 'vortex' }, { type = 'drag' }]\ndraw = { size = 0.03, color = ['#f40', '#04f'] }",
    "force = [{ type = 'gravity' }]\ncollider = [{ type = 'plane', point = [0, -9, 0] }]\ndraw.size = 0.02",
    "force = [{ type = 'attractor', softening = 0.5 }]\ndraw = { size = 0.04, texture = 'builtin:glow' }",
];
const EMISSION: &str = "emit = { rate = 200, lifetime = 1, spread = 180, speed = 1 }";
const PARTICLES_EACH: u64 = 200;
/// Instances start over this many frames, so that their ages differ as in a game.
const SPAWNING_FRAMES: usize = 60;
/// Frames until an instance is full.
const FILLING_FRAMES: u32 = 70;

/// What [`instances`] measured. Times are medians of wall time, in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InstancesReport {
    /// The route's name.
    pub route: String,
    /// The OpenCL device's name.
    pub device: String,
    /// The instances that were running.
    pub instances: u32,
    /// The live particles after the last frame.
    pub particles: u64,
    /// Moving every instance and starting the step.
    pub step_ms: f64,
    /// The call that draws, on an idle device, less the hand-over.
    pub draw_ms: f64,
    /// The acquire and the release, which wait for the work of both drivers.
    pub handover_ms: f64,
    /// The step and the drawing together.
    pub cpu_ms: f64,
    /// The whole frame, with bloom, until both drivers have finished.
    pub frame_ms: f64,
}

/// Times `count` instances of five effects, each of which moves in every frame.
pub fn instances(count: u32, options: &Options) -> Result<InstancesReport> {
    let gpu = Headless::new(&options.interop)?;
    let interop = gpu.interop();
    let mut picture = Offscreen::new(interop, options.size, 1)?;
    let mut world =
        World::new(interop, &Scene::parse("version = 1\ncamera.position = [0, 0, 30]")?)?;
    let load = |keys| {
        let scene = Scene::parse(&format!("version = 1\n[[system]]\n{EMISSION}\n{keys}"))?;
        world.load(&scene, count.div_ceil(EFFECTS.len() as u32))
    };
    let effects: Vec<_> = EFFECTS.into_iter().map(load).collect::<Result<_>>()?;
    let mut spawned = Vec::new();
    for frame in 1..=SPAWNING_FRAMES {
        for index in spawned.len()..count as usize * frame / SPAWNING_FRAMES {
            spawned.push(world.spawn(effects[index % effects.len()], Vec3::ZERO)?);
        }
        world.step()?;
    }
    let step = |world: &mut World| {
        for (index, &instance) in spawned.iter().enumerate() {
            let angle = index as f32 + world.time() as f32;
            let radius = 8.0 * (index as f32 / count as f32).sqrt();
            world.move_to(instance, Vec3::new(2.0 * angle.cos(), angle.sin(), 0.0) * radius);
        }
        world.step()
    };
    (0..FILLING_FRAMES).try_for_each(|_| step(&mut world))?;

    let (mut steps, mut draws, mut handovers) = (Vec::new(), Vec::new(), Vec::new());
    let frames = time(interop, options.frames, &mut || {
        let start = Instant::now();
        step(&mut world)?;
        steps.push(start.elapsed());
        interop.cl().queue().finish()?;
        let (start, before) = (Instant::now(), interop.time_handing_over());
        picture.draw(&mut world)?;
        let handover = interop.time_handing_over() - before;
        draws.push(start.elapsed() - handover);
        handovers.push(handover);
        picture.post_process(PixelFormat::Srgb8).map(drop)
    })?;

    let (particles, expected) = (world.live_count()?, PARTICLES_EACH * u64::from(count));
    if particles.abs_diff(expected) > count.into() {
        let fault = format!("it gave {particles} particles where {expected} are right");
        return Err(wrong(interop, "the step of instances", fault));
    }
    let [step_ms, draw_ms, handover_ms] = [steps, draws, handovers].map(|mut times| {
        times.sort();
        quantile(&times, 0.5)
    });
    Ok(InstancesReport {
        route: interop.route().to_string(),
        device: interop.cl().device().info().name.clone(),
        instances: count,
        particles,
        step_ms,
        draw_ms,
        handover_ms,
        cpu_ms: step_ms + draw_ms,
        frame_ms: quantile(&frames, 0.5),
    })
}

impl fmt::Display for InstancesReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "device     {}, by {}", self.device, self.route)?;
        writeln!(f, "instances  {}, with {} particles", self.instances, self.particles)?;
        writeln!(
            f,
            "CPU        {:.3} ms besides the hand-over of {:.3} ms",
            self.cpu_ms, self.handover_ms
        )?;
        writeln!(f, "  step     {:.3} ms", self.step_ms)?;
        writeln!(f, "  draw     {:.3} ms", self.draw_ms)?;
        write!(f, "frame      {:.3} ms", self.frame_ms)
    }
}
