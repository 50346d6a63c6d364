//! The clock: wall time until both drivers have finished.

use std::time::{Duration, Instant};

use crate::interop::Interop;
use crate::{Offscreen, PixelFormat, Result, World};

/// Runs before the timed ones, in which drivers compile and clocks rise.
const WARM_UP_RUNS: u32 = 5;

/// One step, drawing, bloom and tone mapping.
pub(super) fn frame(world: &mut World, picture: &mut Offscreen) -> Result<()> {
    world.step()?;
    picture.draw(world)?;
    picture.post_process(PixelFormat::Srgb8).map(drop)
}

pub(super) fn time_frames(
    interop: &Interop,
    world: &mut World,
    picture: &mut Offscreen,
    frames: u32,
) -> Result<Vec<Duration>> {
    let mut frame = || frame(world, picture);
    time(interop, WARM_UP_RUNS.min(frames), &mut frame)?;
    time(interop, frames, &mut frame)
}

/// The median milliseconds of `work`, after one run that is not timed.
pub(super) fn median(
    interop: &Interop,
    repeats: u32,
    work: &mut dyn FnMut() -> Result<()>,
) -> Result<f64> {
    time(interop, 1, work)?;
    time(interop, repeats, work).map(|times| quantile(&times, 0.5))
}

/// The times of `work`, each until both drivers have finished it, in ascending order.
pub(super) fn time(
    interop: &Interop,
    repeats: u32,
    work: &mut dyn FnMut() -> Result<()>,
) -> Result<Vec<Duration>> {
    let once = |_| {
        let start = Instant::now();
        work()?;
        interop.cl().queue().finish()?;
        interop.gl().finish();
        Ok(start.elapsed())
    };
    let mut times: Vec<_> = (0..repeats.max(1)).map(once).collect::<Result<_>>()?;
    times.sort();
    Ok(times)
}

/// In milliseconds.
pub(super) fn quantile(ascending: &[Duration], share: f64) -> f64 {
    ascending[((ascending.len() - 1) as f64 * share).round() as usize].as_secs_f64() * 1e3
}
