//! Measures what many moving instances cost the CPU.

use std::f32::consts::PI;
use std::fmt;
use std::time::Instant;

use glam::{Vec2, Vec3};
use serde::Serialize;

use super::timing::{quantile, time};
use super::{Options, wrong};
use crate::platform::Headless;
use crate::{Offscreen, PixelFormat, Result, Scene, World};

/// Of the library. They have ribbons, beams, decals, generated geometry and materials.
const EFFECTS: [&str; 5] = ["magic_missile", "laser", "lightning", "impact", "sword_slash"];
/// The world units between instances, which stand on a disc that fills the view.
const SPACING: f32 = 4.0;
/// Instances start over this many frames, so that their ages differ as in a game.
const SPAWNING_FRAMES: usize = 60;
/// Frames until the longest effect has ended once.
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
    /// Moving every instance, replacing those that have ended, and starting the step.
    pub step_ms: f64,
    /// The call that draws, on an idle device, less the waits and the hand-over.
    pub draw_ms: f64,
    /// How long that call is blocked on the device, for the counts that size its launches.
    pub wait_ms: f64,
    /// The acquire and the release, which wait for the work of both drivers.
    pub handover_ms: f64,
    /// The step and the drawing together.
    pub cpu_ms: f64,
    /// The whole frame, with bloom, until both drivers have finished.
    pub frame_ms: f64,
}

/// Times `count` instances of five effects of the library. Each moves in every frame, and is replaced when it ends.
pub fn instances(count: u32, options: &Options) -> Result<InstancesReport> {
    let gpu = Headless::new(&options.interop)?;
    let interop = gpu.interop();
    let mut picture = Offscreen::new(interop, options.size, 1)?;
    let radius = SPACING * (count as f32 / PI).sqrt();
    let mut stage = Scene::default();
    stage.camera.position = Some([0.0, radius + 5.0, 1.7 * radius + 8.0]);
    let mut world = World::new(interop, &stage)?;
    let load = |name| world.load(&Scene::built_in(name)?, count.div_ceil(EFFECTS.len() as u32));
    let effects: Vec<_> = EFFECTS.into_iter().map(load).collect::<Result<_>>()?;
    // A sunflower's spiral, on which each goes round a small circle.
    let home = |index: u32| {
        Vec2::from_angle(2.399_963 * index as f32) * radius * (index as f32 / count as f32).sqrt()
    };
    let homes = Vec::from_iter((0..count).map(home).map(|it| Vec3::new(it.x, 0.0, it.y)));
    let mut spawned = Vec::new();
    for frame in 1..=SPAWNING_FRAMES {
        for index in spawned.len()..count as usize * frame / SPAWNING_FRAMES {
            spawned.push(world.spawn(effects[index % effects.len()], homes[index])?);
        }
        world.step()?;
    }
    let mut step = |world: &mut World| {
        let (sine, cosine) = (world.time() as f32).sin_cos();
        for (index, (instance, home)) in spawned.iter_mut().zip(&homes).enumerate() {
            let position = home + Vec3::new(sine, 0.0, 1.0 - cosine);
            if !world.is_running(*instance) {
                *instance = world.spawn(effects[index % effects.len()], position)?;
            }
            world.move_to(*instance, position);
        }
        world.step()
    };
    (0..FILLING_FRAMES).try_for_each(|_| step(&mut world))?;

    let [mut steps, mut draws, mut waits, mut handovers] = [(); 4].map(|()| Vec::new());
    let queue = interop.cl().queue();
    let frames = time(interop, options.frames, &mut || {
        let start = Instant::now();
        step(&mut world)?;
        steps.push(start.elapsed());
        queue.finish()?;
        let (waited, handed_over) = (queue.time_waiting(), interop.time_handing_over());
        let start = Instant::now();
        picture.draw(&mut world)?;
        let wait = queue.time_waiting() - waited;
        let handover = interop.time_handing_over() - handed_over;
        draws.push(start.elapsed().saturating_sub(wait + handover));
        waits.push(wait);
        handovers.push(handover);
        picture.post_process(PixelFormat::Srgb8).map(drop)
    })?;

    // Each laser has at least its beam and its burn.
    let (particles, least) = (world.live_count()?, 2 * ((u64::from(count) + 3) / 5));
    if particles < least {
        let fault = format!("it gave {particles} particles where at least {least} are right");
        return Err(wrong(interop, "the step of instances", fault));
    }
    let [step_ms, draw_ms, wait_ms, handover_ms] =
        [steps, draws, waits, handovers].map(|mut times| {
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
        wait_ms,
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
        writeln!(
            f,
            "waiting    {:.3} ms for the device in the draw, not counted as CPU",
            self.wait_ms
        )?;
        write!(f, "frame      {:.3} ms", self.frame_ms)
    }
}
