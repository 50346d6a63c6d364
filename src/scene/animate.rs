//! `[[animate]]`: keys whose values change with time.

mod keyframe;
mod resolve;
#[cfg(test)]
mod tests;
mod track;

use std::borrow::Cow;

pub use keyframe::Keyframe;
pub(crate) use resolve::KeyFinder;
pub(crate) use track::Track;

use super::check::{ANY, Check, Checked, KeyError, Limits, at_most, require};
use super::field::Field;
use super::table::{table, words};
use super::{Easing, Scene};

const MAX_TRACKS: usize = 256;
const MAX_KEYFRAMES: usize = 1000;

table! {
    /// Changes one number, vector or colour of the scene with time.
    pub struct Animate {
        /// What changes, named as for `--set`: "system.sparks.emit.rate".
        key: String = String::new(),
        /// The keyframes, in the order of their times.
        keys: Vec<Keyframe> = Vec::new(),
        /// How the value goes from each keyframe to the next, unless that keyframe gives its own.
        easing: Easing = Easing::Linear,
        /// What happens after the last keyframe.
        wrap: Wrap = Wrap::Hold,
    }
    rules animate_rules
}

words! {
    /// What an animated value does after its last keyframe. Before the first, it is held.
    pub enum Wrap {
        /// It stays.
        Hold,
        /// It starts again from the first keyframe.
        Loop,
        /// It goes back to the first keyframe, and forth again.
        PingPong,
    }
}

fn animate_rules(animate: &Animate) -> Checked {
    require(!animate.key.is_empty(), "key", "is missing; name one, such as \"picture.exposure\"")?;
    require(!animate.keys.is_empty(), "keys", "is empty; give keyframes, as [[0, 1], [2, 5]]")?;
    at_most(&animate.keys, MAX_KEYFRAMES, "keys")?;
    for (index, [earlier, later]) in animate.keys.array_windows().enumerate() {
        if later.time < earlier.time {
            return Err(KeyError::new("must be in the order of their times")
                .under(format!("keys.{}", index + 1)));
        }
    }
    Ok(())
}

impl Field for Scene {
    fn child(&mut self, key: &str, _: &mut Limits) -> Option<&mut dyn Field> {
        Some(match key {
            "camera" => &mut self.camera,
            "picture" => &mut self.picture,
            "light" => &mut self.light,
            "model" => &mut self.model,
            "system" => &mut self.system,
            _ => return None,
        })
    }
}

impl Scene {
    /// What its `animate` tables change, leaving out any that [`check`](Self::check) would refuse.
    pub(crate) fn tracks(&self) -> Vec<Track> {
        if self.animate.is_empty() {
            return Vec::new();
        }
        let finder = KeyFinder::new(self);
        let mut tracks = Vec::new();
        for animate in &self.animate {
            let Ok(path) = finder.find(&animate.key) else { continue };
            tracks.extend(self.sharing(path).into_iter().map(|path| Track::new(path, animate)));
        }
        tracks
    }

    /// `path`, or for a key of `nbody` that of each system that pulls.
    fn sharing(&self, path: Vec<String>) -> Vec<Vec<String>> {
        let pulling = || (0..self.system.len()).filter(|&it| self.system[it].nbody().is_some());
        match &path[..] {
            [system, index, table, _]
                if table == "interaction" && pulling().any(|it| it.to_string() == *index) =>
            {
                let of = |index: usize| [&[system.clone(), index.to_string()], &path[2..]].concat();
                pulling().map(of).collect()
            }
            _ => vec![path],
        }
    }

    /// The scene with each animated key at its largest, which decides what is built and allocated.
    pub(crate) fn at_peaks(&self) -> Cow<'_, Self> {
        let mut scene = Cow::Borrowed(self);
        for track in self.tracks() {
            track.apply_peak(scene.to_mut());
        }
        scene
    }

    fn check_part(&self, path: &[String]) -> Checked {
        match path[0].as_str() {
            "camera" => self.camera.check(ANY),
            "picture" => self.picture.check(ANY),
            "light" => self.light.check(ANY),
            "model" => self.model.check(ANY),
            _ => {
                let system = path[1].parse().ok().and_then(|it: usize| self.system.get(it));
                system.map_or(Ok(()), |system| system.check(ANY))
            }
        }
    }
}

/// Each key exists and can change, and the scene is good at each keyframe.
pub(super) fn rules(scene: &Scene) -> Checked {
    if scene.animate.is_empty() {
        return Ok(());
    }
    at_most(&scene.animate, MAX_TRACKS, "animate")?;
    let finder = KeyFinder::new(scene);
    let mut tracks: Vec<Track> = Vec::new();
    for (index, animate) in scene.animate.iter().enumerate() {
        let key = format!("animate.{index}.key");
        let wrong = |problem| KeyError::new(format!("{:?} {problem}", animate.key)).under(&key);
        let path = finder.find(&animate.key).map_err(wrong)?;
        if tracks.iter().any(|it| it.path.starts_with(&path) || path.starts_with(&it.path)) {
            return Err(wrong("is animated twice; remove one".into()));
        }
        tracks.push(Track::new(path, animate));
    }
    let mut posed = scene.clone();
    for (index, (track, animate)) in tracks.iter().zip(&scene.animate).enumerate() {
        let neighbours = tracks.iter().filter(|other| other.system() == track.system());
        for (place, keyframe) in animate.keys.iter().enumerate() {
            neighbours.clone().for_each(|other| other.apply(&mut posed, keyframe.time));
            let problem = match track.try_keyframe(&mut posed, keyframe) {
                Ok(()) => posed.check_part(&track.path).err().map(|error| error.message()),
                Err(problem) => Some(problem),
            };
            if let Some(problem) = problem {
                let error = KeyError::new(format!("at {} s: {problem}", keyframe.time));
                return Err(error.under(format!("animate.{index}.keys.{place}")));
            }
        }
    }
    Ok(())
}
