//! Undo and redo. It keeps each version's whole text, so it covers every change however that was made.

use std::collections::VecDeque;

use super::document;
use crate::{Result, Scene};

/// Past this much text, the oldest steps are forgotten.
const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Default, PartialEq)]
struct Version {
    text: String,
    overrides: Vec<String>,
}

#[derive(Default)]
pub(super) struct History {
    earlier: VecDeque<Version>,
    current: Version,
    later: Vec<Version>,
    /// Whether the last step is a drag that goes on.
    is_dragging: bool,
}

impl History {
    pub fn new(scene: &Scene) -> Self {
        let (text, overrides) = (scene.source().text.clone(), scene.source().overrides.clone());
        Self { current: Version { text, overrides }, ..Self::default() }
    }

    /// Notes how the scene is now. All that changes while the button `is_held` is one step.
    pub fn follow(&mut self, scene: &Scene, is_held: bool) {
        if scene.source().text != self.current.text {
            let before = std::mem::replace(&mut self.current, Self::new(scene).current);
            if !std::mem::replace(&mut self.is_dragging, true) {
                self.earlier.push_back(before);
                self.later.clear();
            }
        }
        if !is_held && std::mem::take(&mut self.is_dragging) {
            // A drag may have ended where it began.
            self.earlier.pop_back_if(|before| *before == self.current);
            let mut bytes: usize = self.earlier.iter().map(|version| version.text.len()).sum();
            while let Some(oldest) = self.earlier.pop_front_if(|_| bytes > MOST_BYTES) {
                bytes -= oldest.text.len();
            }
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.later.is_empty()
    }

    /// The version of `scene` one step back, if there is one.
    pub fn undo(&mut self, scene: &Scene) -> Option<Result<Scene>> {
        self.follow(scene, false);
        let earlier = self.earlier.pop_back()?;
        self.later.push(std::mem::replace(&mut self.current, earlier));
        Some(document::with_text(scene, &self.current.text, &self.current.overrides))
    }

    pub fn redo(&mut self, scene: &Scene) -> Option<Result<Scene>> {
        self.follow(scene, false);
        let later = self.later.pop()?;
        self.earlier.push_back(std::mem::replace(&mut self.current, later));
        Some(document::with_text(scene, &self.current.text, &self.current.overrides))
    }

    /// Changes every version alike, as when the file moves.
    pub fn rewrite(&mut self, change: impl Fn(&str) -> String) {
        for version in self.earlier.iter_mut().chain([&mut self.current]).chain(&mut self.later) {
            version.text = change(&version.text);
        }
    }
}

#[cfg(test)]
mod tests;
