//! Finds where a scene's particles go, for a camera that has no position.
//!
//! A small copy of the scene runs ahead, so the view is steady and the same for every frame.

use glam::Vec3;

use crate::files::bounds_of_most;
use crate::scene::{Assets, Interaction};
use crate::sim::{Quiet, Simulation};
use crate::{Result, Scene, cl};

/// About how many particles the copy has.
const PARTICLES: f64 = 5000.0;
const SMOKE_RESOLUTION: u32 = 16;
const SNAPSHOTS: u32 = 8;
const STEPS_PER_SNAPSHOT: u32 = 30;
/// How long particles that live for ever are followed, and how long any are.
const IMMORTAL_SECONDS: f64 = 2.0;
const MOST_SECONDS: f64 = 20.0;

pub(super) fn bounds(
    context: &cl::Context,
    scene: &Scene,
    assets: &[Assets],
) -> Result<(Vec3, Vec3)> {
    if scene.camera.position.is_some() || !scene.camera.key.is_empty() {
        return Ok(Default::default());
    }
    let mut points = Vec::new();
    let mut copy = scene.clone();
    let (mut count, mut seconds) = (1.0, 0.0f64);
    for (system, assets) in scene.system.iter().zip(assets) {
        let emit = &system.emit;
        let rows = assets.emission.cloud.as_ref().map_or(0, |cloud| cloud.positions.len());
        let life = emit
            .lifetime
            .map_or(IMMORTAL_SECONDS, |lifetime| lifetime.max.into())
            .min(MOST_SECONDS);
        let bursts: f64 = emit.bursts.iter().map(|burst| burst.count as f64).sum();
        count += rows as f64 + system.first_burst() as f64 + bursts + emit.rate * life;
        // A file is framed as it lies.
        if assets.emission.cloud.is_none() {
            let last_burst = emit.bursts.iter().map(|burst| burst.time).fold(0.0, f64::max);
            let moving = emit.path.as_ref().map_or(0.0, |path| path.seconds);
            let start =
                if emit.from.is_some() { seconds } else { (emit.delay + last_burst).max(moving) };
            seconds = seconds.max(start + life).min(MOST_SECONDS);
        }
    }
    copy.scale = (PARTICLES / count).min(1.0);
    copy.dt = (scene.dt / f64::from(scene.substeps))
        .max(seconds / f64::from(SNAPSHOTS * STEPS_PER_SNAPSHOT));
    copy.substeps = 1;
    // Smoke is framed by its box, so the copy needs no fine grid.
    let mut boxes = Vec::new();
    for system in &mut copy.system {
        if let Some(Interaction::Smoke(smoke)) = &mut system.interaction {
            boxes.push(smoke.corners().into());
            smoke.resolution = smoke.resolution.min(SMOKE_RESOLUTION);
        }
    }
    let _quiet = Quiet::begin();
    let mut simulation = Simulation::new(context, &copy, assets)?;
    let steps = (seconds / copy.dt).ceil() as u32;
    for step in 0..=steps {
        if step % steps.div_ceil(SNAPSHOTS).max(1) == 0 || step == steps {
            for system in simulation.systems() {
                points.extend(system.particles()?.iter().map(|particle| particle.position));
            }
        }
        simulation.step()?;
    }
    boxes.extend(bounds_of_most(&points));
    let join = |a: (Vec3, Vec3), b: (Vec3, Vec3)| (a.0.min(b.0), a.1.max(b.1));
    let (low, high) = boxes.into_iter().reduce(join).unwrap_or_default();
    let radius = scene
        .system
        .iter()
        .filter_map(|system| system.draw.size)
        .fold(0.0, |most, size| size.max.max(most))
        / 2.0;
    // One particle at rest should not fill the picture.
    let margin = if low == high { 4.0 * radius } else { radius };
    Ok((low - margin, high + margin))
}
