//! Measures how long the editor's playhead takes to show a frame.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::timing::{quantile, time};
use super::{Options, wrong};
use crate::platform::Headless;
use crate::world::{Seek, SnapshotCache};
use crate::{Error, Offscreen, PixelFormat, Place, Result, Scene, World};

const MOST_FRAMES: f64 = 1e6;

/// What [`seek`] measured. Times are wall time in milliseconds, with the drawing of the frame.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeekReport {
    /// The OpenCL device's name.
    pub device: String,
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

/// Plays `seconds` of `scene` once, and then times seeks to frames in a seeded, random order.
pub fn seek(scene: &Scene, seconds: f64, options: &Options) -> Result<SeekReport> {
    let last_frame = (seconds / scene.dt).round().min(MOST_FRAMES) as u64;
    let gpu = Headless::new(&options.interop)?;
    let (interop, device) = (gpu.interop(), gpu.interop().cl().device().info());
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
    let played = show(last_frame)?.wait()?;
    let mut random = fastrand::Rng::with_seed(0);
    let times = time(interop, options.frames, &mut || show(random.u64(..=last_frame)).map(drop))?;
    if show(last_frame)?.wait()? != played {
        return Err(wrong(interop, "a seek", "its frame differs from the one that was played"));
    }
    Ok(SeekReport {
        device: device.name.clone(),
        last_frame,
        snapshots: cache.frames().count(),
        snapshot_bytes: cache.bytes(),
        median_ms: quantile(&times, 0.5),
        worst_ms: quantile(&times, 1.0),
    })
}

impl fmt::Display for SeekReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let megabytes = self.snapshot_bytes as f64 / 1e6;
        writeln!(f, "device     {}", self.device)?;
        writeln!(f, "frames     0 to {}", self.last_frame)?;
        writeln!(f, "snapshots  {}, in {megabytes:.1} MB", self.snapshots)?;
        write!(f, "seek       {:.1} ms, and at worst {:.1} ms", self.median_ms, self.worst_ms)
    }
}
