//! What `emberglow bench` measures. Nothing here needs a window.

mod ceilings;
mod checks;
mod compute_shader;
mod galaxy;
mod instances;
mod keyframes;
mod rasterizers;
mod scene;
mod seek;
mod sort;
mod suite;
mod timing;

pub use instances::{InstancesReport, instances};
pub use keyframes::{KeyframesReport, keyframes};
pub use scene::{Report, run};
pub use seek::{SeekReport, SeekRow, seek};
pub use sort::{SortReport, sort};
pub use suite::{SuiteReport, suite};

use crate::Error;
use crate::interop::{self, Interop};

/// The most runs over which a stage or a baseline is timed.
const SIDE_FRAMES: u32 = 15;

/// What to measure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The route and the device.
    pub interop: interop::Options,
    /// How many frames are timed.
    pub frames: u32,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Also times what the engine is compared with.
    pub baselines: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            interop: interop::Options::default(),
            frames: 60,
            size: [1920, 1080],
            baselines: true,
        }
    }
}

impl Options {
    fn side_frames(&self) -> u32 {
        SIDE_FRAMES.min(self.frames)
    }
}

/// A result that failed its check, so that its time means nothing.
fn wrong(interop: &Interop, what: &str, fault: impl std::fmt::Display) -> Error {
    let device = &interop.cl().device().info().name;
    Error::unavailable(format!(
        "{what} is wrong on {device}: {fault}; try another driver or device"
    ))
}
