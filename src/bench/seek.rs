//! Measures how long the editor's playhead takes to show a frame.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::timing::{quantile, time};
use super::{Options, wrong};
use crate::interop::Interop;
use crate::platform::Headless;
use crate::world::{Seek, SnapshotCache};
use crate::{Error, Offscreen, PixelFormat, Place, Result, Scene, World};

const MOST_FRAMES: f64 = 1e6;
/// While the scene plays, one frame in so many is drawn, which builds the shaders of each system.
const DRAWN_EVERY: usize = 30;

/// What [`seek`] measured.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeekReport {
    /// The OpenCL device's name.
    pub device: String,
    /// One for each scene.
    pub scenes: Vec<SeekRow>,
}

/// The seeks in one scene. Times are wall time in milliseconds, with the drawing of the frame.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeekRow {
    /// The scene's name.
    pub scene: String,
    /// The last frame that was played.
    pub last_frame: u64,
    /// How many snapshots were kept.
    pub snapshots: usize,
    /// The device memory that they hold.
    pub snapshot_bytes: u64,
    /// The median seek.
    pub median_ms: f64,
    /// The slowest seek.
    pub worst_ms: f64,
}

/// Plays `seconds` of each scene once, and then times seeks to frames in a seeded, random order.
pub fn seek(scenes: &[Scene], seconds: f64, options: &Options) -> Result<SeekReport> {
    let gpu = Headless::new(&options.interop)?;
    let row = |scene| seek_within(gpu.interop(), scene, seconds, options);
    let scenes = scenes.iter().map(row).collect::<Result<_>>()?;
    Ok(SeekReport { device: gpu.interop().cl().device().info().name.clone(), scenes })
}

fn seek_within(
    interop: &Interop,
    scene: &Scene,
    seconds: f64,
    options: &Options,
) -> Result<SeekRow> {
    log::info!("timing seeks in {}", scene.source().name);
    let last_frame = (seconds / scene.dt).round().min(MOST_FRAMES) as u64;
    let device = interop.cl().device().info();
    let mut picture = Offscreen::new(interop, options.size, 1)?;
    let (mut world, mut cache) = (World::new(interop, scene)?, SnapshotCache::on(device));
    let mut show = |frame: u64| {
        if cache.seek(&mut world, frame, Duration::MAX)? != Seek::Arrived {
            let message = "no snapshot of this scene fits the budget; pass a smaller --scale";
            return Err(Error::input(Place::named("--seek"), message));
        }
        picture.draw(&mut world)?;
        picture.read_later(PixelFormat::Srgb8)
    };
    (0..last_frame).step_by(DRAWN_EVERY).try_for_each(|frame| show(frame).map(drop))?;
    let played = show(last_frame)?.wait()?;
    let mut random = fastrand::Rng::with_seed(0);
    let times = time(interop, options.frames, &mut || show(random.u64(..=last_frame)).map(drop))?;
    if show(last_frame)?.wait()? != played {
        return Err(wrong(interop, "a seek", "its frame differs from the one that was played"));
    }
    Ok(SeekRow {
        scene: scene.source().name.clone(),
        last_frame,
        snapshots: cache.frames().count(),
        snapshot_bytes: cache.bytes(),
        median_ms: quantile(&times, 0.5),
        worst_ms: quantile(&times, 1.0),
    })
}

impl fmt::Display for SeekReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.device)?;
        write!(f, "       scene  frames  snapshots        MB  median ms  worst ms")?;
        for row in &self.scenes {
            let SeekRow { scene, last_frame, snapshots, median_ms, worst_ms, .. } = row;
            let megabytes = row.snapshot_bytes as f64 / 1e6;
            write!(
                f,
                "\n{scene:>12} {last_frame:7} {snapshots:10} {megabytes:9.1} {median_ms:10.1} {worst_ms:9.1}"
            )?;
        }
        Ok(())
    }
}
