//! An `animate` table whose key has been found: its value at any time.

use glam::DVec4;

use super::{Animate, Keyframe, Wrap};
use crate::scene::check::{ANY, Limits};
use crate::scene::field::Field;
use crate::scene::{Easing, Scene, System};

/// A time this close before a keyframe is one that rounding moved there.
const SLACK: f64 = 1e-6;
/// So many samples of each segment find how far its easing overshoots.
const PEAK_SAMPLES: u16 = 32;
/// Kernels and shaders divide by these once they are in use.
const DIVISORS: [&str; 2] = ["fade_in", "soft"];
/// These have to point somewhere.
const DIRECTIONS: [&str; 3] = ["direction", "axis", "normal"];

#[derive(Clone)]
pub(crate) struct Track {
    /// With indices in place of names.
    pub path: Vec<String>,
    /// Each keyframe's time, value and easing. There is at least one.
    keyframes: Vec<(f64, DVec4, Easing)>,
    /// How many numbers a value has.
    width: usize,
    pub wrap: Wrap,
}

impl Track {
    pub(super) fn new(path: Vec<String>, animate: &Animate) -> Self {
        let width = animate.keys.iter().map(|key| key.value.0.len().min(4)).max().unwrap_or(1);
        // One number stands for both ends of a range, and a colour with no alpha is opaque.
        let padded = |numbers: &[f32]| match *numbers {
            [only] => DVec4::splat(only.into()),
            _ => DVec4::from_array(
                [0, 1, 2, 3].map(|at| numbers.get(at).map_or(1.0, |&it| it.into())),
            ),
        };
        let keyframe =
            |key: &Keyframe| (key.time, padded(&key.value.0), key.easing.unwrap_or(animate.easing));
        let mut keyframes = Vec::from_iter(animate.keys.iter().map(keyframe));
        keyframes.resize(keyframes.len().max(1), (0.0, DVec4::ZERO, Easing::Linear));
        Self { path, keyframes, width, wrap: animate.wrap }
    }

    /// The index of the model that its key is in.
    pub fn model(&self) -> Option<usize> {
        self.path.get(1).filter(|_| self.path[0] == "model")?.parse().ok()
    }

    /// The index of the system whose key it is.
    pub fn system(&self) -> Option<usize> {
        self.path.get(1).filter(|_| self.path[0] == "system")?.parse().ok()
    }

    /// Whether it is this key of its system, or lies under it.
    pub fn is_under(&self, key: &[&str]) -> bool {
        self.path.len() >= key.len() + 2 && self.path[2..].iter().zip(key).all(|(a, b)| a == b)
    }

    /// The value at so many seconds, in as many numbers as its key has.
    pub fn at(&self, time: f64) -> DVec4 {
        let keyframes = &self.keyframes;
        let (first, last) = (keyframes[0].0, keyframes[keyframes.len() - 1].0);
        let (since, period) = (time - first, last - first);
        let laps = ((since + SLACK) / period).floor();
        let time = match self.wrap {
            _ if since <= 0.0 || period <= 0.0 => time,
            Wrap::Hold => time,
            Wrap::PingPong if laps % 2.0 == 1.0 => last - (since - laps * period),
            Wrap::Loop | Wrap::PingPong => time - laps * period,
        };
        let next = keyframes.partition_point(|keyframe| keyframe.0 <= time + SLACK);
        match (next.checked_sub(1).map(|index| keyframes[index]), keyframes.get(next)) {
            (Some((start, from, easing)), Some(&(end, to, _))) => {
                let share = ((time - start) / (end - start)).max(0.0);
                let is_linear = easing == Easing::Linear;
                from.lerp(to, if is_linear { share } else { easing.at(share as f32).into() })
            }
            (Some((_, held, _)), None) => held,
            (None, _) => keyframes[0].1,
        }
    }

    /// Gives its key in `scene` the value at `time`.
    pub fn apply(&self, scene: &mut Scene, time: f64) {
        set(scene, &self.path, &self.usable_at(time)[..self.width], None);
    }

    /// The same in its system alone.
    pub fn apply_to_system(&self, system: &mut System, time: f64) {
        set(system, &self.path[2..], &self.usable_at(time)[..self.width], None);
    }

    /// The same in its model alone.
    pub(in crate::scene) fn apply_to_model(&self, model: &mut dyn Field, time: f64) {
        set(model, &self.path[2..], &self.usable_at(time)[..self.width], None);
    }

    fn usable_at(&self, time: f64) -> [f64; 4] {
        let (key, mut value) = (self.path[self.path.len() - 1].as_str(), self.at(time));
        if DIVISORS.contains(&key) {
            value = value.max(DVec4::splat(1e-9));
        } else if DIRECTIONS.contains(&key) && value.truncate().length_squared() < 1e-24 {
            // It is on its way through zero, between opposite keyframes.
            value = self.at(time + 1e-4);
        }
        value.to_array()
    }

    /// Gives each number of its key the value that is farthest from 0.
    pub(super) fn apply_peak(&self, scene: &mut Scene) {
        let segments =
            self.keyframes.array_windows().flat_map(|&[(_, from, easing), (_, to, _)]| {
                let share = move |sample| easing.at(f32::from(sample) / f32::from(PEAK_SAMPLES));
                (1..=PEAK_SAMPLES).map(move |sample| from.lerp(to, share(sample).into()))
            });
        let larger = |a: DVec4, b: DVec4| DVec4::select(b.abs().cmpgt(a.abs()), b, a);
        let mut peak = segments.fold(self.keyframes[0].1, larger);
        if self.width == 2 {
            peak.y = peak.y.max(peak.x);
        }
        set(scene, &self.path, &peak.to_array()[..self.width], None);
    }

    /// Gives its key the value of `keyframe`, beyond its limits if need be, for a check to find.
    pub(super) fn try_keyframe(
        &self,
        scene: &mut Scene,
        keyframe: &Keyframe,
    ) -> Result<(), String> {
        let unlimited = Some(Limits(f64::NEG_INFINITY, f64::INFINITY));
        let numbers = Vec::from_iter(keyframe.value.0.iter().map(|&number| f64::from(number)));
        if set(scene, &self.path, &numbers, unlimited) {
            return Ok(());
        }
        let fits = |count: &usize| set(scene, &self.path, &[1.0; 4][..*count], unlimited);
        let counts = Vec::from_iter((1..=4).filter(fits).map(|count| count.to_string()));
        let key = self.path.join(".");
        Err(match counts.is_empty() {
            true => format!("`{key}` cannot be animated: it is not a number, a vector or a colour"),
            false => format!(
                "`{key}` takes a value of {} numbers, not {}",
                counts.join(" or "),
                numbers.len()
            ),
        })
    }
}

/// Returns whether the value at `path` took `numbers`. With no `limits`, they are the key's own.
fn set(root: &mut dyn Field, path: &[String], numbers: &[f64], limits: Option<Limits>) -> bool {
    let mut own = ANY;
    let field = path.iter().try_fold(root, |field, key| field.child(key, &mut own));
    field.is_some_and(|field| field.set(numbers, limits.unwrap_or(own)))
}
