//! Gives a running system the values of its keyframes.

use super::System;
use crate::Result;
use crate::compile::{Pose, Settings};

impl System {
    /// Takes what has changed in `pose`, and leaves what a program has set in the rest. Colliders
    /// travel to their places in the next step, unless the pose `jumps`.
    pub(in crate::sim) fn pose(&mut self, pose: Pose, jumps: bool) -> Result<()> {
        pose.apply(&mut self.keys);
        let Pose { before, settings: new, table_changes, .. } = pose;
        let Settings { capacity, pointer, pointer_pull, mut forces, mut colliders, .. } =
            self.settings;
        for index in (0..self.keys.force.len()).filter(|&it| new.forces[it] != before.forces[it]) {
            (forces[index], self.compiled_forces[index]) = (new.forces[index], new.forces[index]);
        }
        for (index, offset) in self.collider_offsets.iter_mut().enumerate() {
            if new.colliders[index] != before.colliders[index] {
                if !jumps {
                    offset.from -= new.colliders[index].home - colliders[index].home;
                }
                colliders[index] = new.colliders[index];
            }
        }
        let travel = self.settings.emitter.travel;
        self.settings = Settings { capacity, pointer, pointer_pull, forces, colliders, ..*new };
        self.settings.emitter.travel = travel;
        for run in table_changes.chunk_by(|a, b| a.0 + 1 == b.0) {
            let values = Vec::from_iter(run.iter().map(|(_, value)| *value));
            self.storage.write_tables(run[0].0, &values)?;
        }
        Ok(())
    }

    /// Gives the device the settings of a pose, or of a step that has been started.
    pub(in crate::sim) fn send_settings(&mut self) -> Result<()> {
        self.storage.set_settings(&self.settings)
    }

    /// The same, unless `patch` takes on the change from the old settings to the new, and returns true.
    pub(in crate::sim) fn patch_settings(
        &mut self,
        patch: impl FnOnce(&Settings, &Settings) -> bool,
    ) -> Result<()> {
        self.storage.patch_settings(&self.settings, patch)
    }
}
