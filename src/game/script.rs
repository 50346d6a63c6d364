//! Input that is written down beforehand.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use glam::{Mat4, Vec3};

use super::{Input, Key, Point};

type Frames = (Bound<u64>, Bound<u64>);

/// A player for tests. The game's closure sees what is given for frame N when
/// [`World::frame`](crate::World::frame) is N, so its first call is frame 0.
///
/// ```
/// use emberglow::game::{Key, Script};
/// use emberglow::glam::vec2;
///
/// let script = Script::new().hold(Key::D, 0..30).point(10, vec2(4.0, 2.0)).press(Key::Space, 12);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[doc(alias = "scripted input")]
pub struct Script {
    holds: Vec<(Key, Frames)>,
    points: BTreeMap<u64, Vec3>,
}

impl Script {
    /// A player who does nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Presses `key` at the first of `frames`, and holds it through the rest.
    pub fn hold(mut self, key: Key, frames: impl RangeBounds<u64>) -> Self {
        self.holds.push((key, (frames.start_bound().cloned(), frames.end_bound().cloned())));
        self
    }

    /// Taps `key` at `frame`.
    pub fn press(self, key: Key, frame: u64) -> Self {
        self.hold(key, frame..=frame)
    }

    /// At `frame`, moves the pointer over `position`, which is in world space.
    pub fn point(mut self, frame: u64, position: impl Point) -> Self {
        self.points.insert(frame, position.to_3d());
        self
    }

    pub(super) fn apply(&self, frame: u64, to_clip: Mat4, input: &mut Input) {
        input.release_all();
        for (key, _) in self.holds.iter().filter(|(_, frames)| frames.contains(&frame)) {
            input.set(*key, true);
        }
        // Of those, only the holds that start now are presses.
        input.end_step();
        for (key, frames) in self.holds.iter().filter(|(_, frames)| frames.contains(&frame)) {
            if frame.checked_sub(1).is_none_or(|before| !frames.contains(&before)) {
                input.press(*key);
            }
        }
        if let Some(&position) = self.points.get(&frame) {
            input.point(to_clip.project_point3(position).truncate());
        }
    }
}
