//! The draft's values at the playhead, and the edits that make and change keyframes there.

use serde_json::{Value, json};

use super::document::{self, Edit};
use super::fields::{self, rounded};
use crate::Scene;
use crate::scene::{Color, KeyFinder, tidy};

pub(super) struct Posed {
    /// The whole scene, with each animated key as it is at `time`.
    pub values: Value,
    /// The key of each `animate` table, with indices in place of names.
    pub animated: Vec<String>,
    time: f64,
    scene: Scene,
    finder: KeyFinder,
}

/// Whether a key has keyframes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keying {
    Impossible,
    Still,
    Animated,
    /// One is at the playhead.
    AtKeyframe,
}

impl Posed {
    pub fn new(scene: &Scene, time: f64) -> Self {
        let (finder, mut posed) = (KeyFinder::new(scene), scene.clone());
        scene.tracks().iter().for_each(|track| track.apply(&mut posed, time));
        let keys =
            scene.animate.iter().map(|it| finder.find(&it.key).unwrap_or_default().join("."));
        let values = serde_json::to_value(&posed).unwrap_or_default();
        Self { values, animated: keys.collect(), time, scene: scene.clone(), finder }
    }

    /// Does no work where nothing has changed.
    pub fn follow(&mut self, scene: &Scene, time: f64) {
        let is_same = std::ptr::eq(self.scene.source(), scene.source());
        if !is_same || (time != self.time && !self.animated.is_empty()) {
            *self = Self::new(scene, time);
        }
        self.time = time;
    }

    /// What is at a key such as `system.0.emit`, or else null.
    pub fn get(&self, key: &str) -> &Value {
        under(&self.values, key)
    }

    pub fn keying(&self, key: &str) -> Keying {
        match self.track_of(key) {
            Some(track) if self.keyframe_of(track).is_ok() => Keying::AtKeyframe,
            Some(_) => Keying::Animated,
            None if is_keyable(self.get(key)) && self.finder.find(key).is_ok() => Keying::Still,
            None => Keying::Impossible,
        }
    }

    /// Removes the keyframe of `key` at the playhead, or else adds one with the value there.
    pub fn toggled_keyframe(&self, key: &str) -> Vec<Edit> {
        let value = spelled(key, self.get(key));
        let Some(track) = self.track_of(key) else {
            let path = Vec::from_iter(key.split('.').map(String::from));
            let name = document::name_of_key(&self.scene, &path);
            let table = json!({"key": name, "keys": [[self.written_time(), value]]});
            return vec![Edit::new(&format!("animate.{}", self.animated.len()), table)];
        };
        match self.keyframe_of(track) {
            Ok(index) => self.without_keyframe(track, index),
            Err(_) => vec![self.keyframe_edit(track, value)],
        }
    }

    /// The key keeps the value of its last keyframe.
    pub fn without_keyframe(&self, track: usize, index: usize) -> Vec<Edit> {
        if self.scene.animate[track].keys.len() > 1 {
            return vec![Edit::removal(&format!("animate.{track}.keys.{index}"))];
        }
        let (key, removal) = (&self.animated[track], Edit::removal(&format!("animate.{track}")));
        let is_whole = key.rsplit('.').next().is_some_and(|last| last.parse::<usize>().is_err());
        is_whole
            .then(|| Edit::new(key, spelled(key, self.get(key))))
            .into_iter()
            .chain([removal])
            .collect()
    }

    /// `edit`, which for an animated key sets a keyframe at the playhead.
    pub fn redirected(&self, edit: Edit) -> Vec<Edit> {
        let key = edit.keys.join(".");
        let mut edits = Vec::new();
        for (track, animated) in self.animated.iter().enumerate() {
            if *animated == key && (is_keyable(&edit.value) || edit.value.is_string()) {
                return vec![self.keyframe_edit(track, edit.value)];
            }
            let part = animated.strip_prefix(&key).and_then(|rest| rest.strip_prefix('.'));
            let number = part.map(|part| under(&edit.value, part)).filter(|it| it.is_number());
            edits.extend(number.map(|number| self.keyframe_edit(track, number.clone())));
        }
        edits.push(edit);
        edits
    }

    fn track_of(&self, key: &str) -> Option<usize> {
        self.animated.iter().position(|animated| animated == key)
    }

    /// The index of the keyframe at the playhead, or else the one that it would have.
    fn keyframe_of(&self, track: usize) -> Result<usize, usize> {
        let keyframes = &self.scene.animate[track].keys;
        let found =
            keyframes.iter().rposition(|it| (it.time - self.time).abs() < self.scene.dt / 2.0);
        found.ok_or_else(|| keyframes.partition_point(|it| it.time < self.time))
    }

    fn keyframe_edit(&self, track: usize, value: Value) -> Edit {
        match self.keyframe_of(track) {
            Ok(index) => Edit::new(&format!("animate.{track}.keys.{index}.1"), value),
            Err(index) => {
                let keyframe = json!([self.written_time(), value]);
                Edit {
                    is_insertion: true,
                    ..Edit::new(&format!("animate.{track}.keys.{index}"), keyframe)
                }
            }
        }
    }

    fn written_time(&self) -> f64 {
        written_time(self.time)
    }
}

/// To the microsecond, which is as near as a keyframe has to be to a frame.
pub(super) fn written_time(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

fn under<'a>(value: &'a Value, key: &str) -> &'a Value {
    value.pointer(&format!("/{}", key.replace('.', "/"))).unwrap_or(&Value::Null)
}

fn is_keyable(value: &Value) -> bool {
    let are_numbers =
        |parts: &Vec<Value>| (1..=4).contains(&parts.len()) && parts.iter().all(Value::is_number);
    value.is_number() || value.as_array().is_some_and(are_numbers)
}

/// The `value` of `key` as a person would write it.
fn spelled(key: &str, value: &Value) -> Value {
    match (tidy(value), serde_json::from_value::<[f32; 4]>(value.clone())) {
        (_, Ok(parts)) if !key.contains(".parameters.") => fields::spelled(Color(parts)),
        (Value::Array(parts), _) => parts.iter().map(|part| spelled(key, part)).collect(),
        (number, _) => number.as_f64().map_or(number, |number| rounded(number, 6).into()),
    }
}
