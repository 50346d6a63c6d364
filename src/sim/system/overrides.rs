//! Runtime overrides: what a program changes in a system while it runs. None of it compiles or allocates.

use glam::Vec3;

use super::System;
use crate::compile::{moved_force, named_value_offset};
use crate::scene::suggest;
use crate::sim::snapshot::State;
use crate::{Error, Result};

/// Where a program has put a collider, as offsets from where the scene has it.
#[derive(Clone, Copy, Default)]
pub(super) struct ColliderOffset {
    /// At the start and at the end of the next step.
    pub from: Vec3,
    pub to: Vec3,
}

/// Where a program has put the target, at the start and at the end of the next step.
#[derive(Clone, Copy)]
pub(super) struct MovedTarget([Vec3; 2]);

impl MovedTarget {
    pub fn take_step(&mut self) -> [Vec3; 2] {
        let end = self.0[1];
        std::mem::replace(&mut self.0, [end; 2])
    }
}

impl System {
    /// Moves the target over the next step, or at once the first time.
    pub fn move_target(&mut self, position: Vec3) {
        self.moved_target.get_or_insert(MovedTarget([position; 2])).0[1] = position;
    }

    /// Where `count` floats of the attribute or the parameter `name` go among an instance's own
    /// values, or why they cannot. `None` if the system has no such name.
    pub fn instance_value_offset(&self, name: &str, count: usize) -> Option<Result<usize, String>> {
        let keys = &self.keys;
        let value = keys.attributes.get(name).or(keys.parameters.get(name))?;
        Some(if value.0.len() != count {
            Err(format!("`{name}` has {} numbers, and {count} were given", value.0.len()))
        } else if keys.draw.fragment.is_some() && keys.parameters.contains_key(name) {
            Err(format!(
                "the shader of `{}` has the same parameters for all instances; move `{name}` to its `attributes`",
                self.name()
            ))
        } else {
            Ok(self.settings.first_instance_value as usize + named_value_offset(keys, name))
        })
    }

    /// Sets a force's position, or the vector of one that has none.
    pub fn move_force(&mut self, index: usize, position: Vec3) -> Result<()> {
        self.require("World::move_force", "force", index, self.keys.force.len())?;
        let keys = &self.keys.force[index];
        let moved = moved_force(keys, self.compiled_forces[index], position);
        self.settings.forces[index] = moved.ok_or_else(|| {
            let message = format!("force {index} of `{}` has no position or vector", self.name());
            Error::misuse("World::move_force", message)
        })?;
        Ok(())
    }

    /// Moves a collider to `offset` over the next step, or at once if it `jumps`.
    pub fn move_collider(&mut self, index: usize, offset: Vec3, jumps: bool) -> Result<()> {
        self.require("World::move_collider", "collider", index, self.collider_offsets.len())?;
        let shift = &mut self.collider_offsets[index];
        *shift = ColliderOffset { from: if jumps { offset } else { shift.from }, to: offset };
        Ok(())
    }

    /// How far a program has moved the collider with this index, at the instant that is drawn.
    pub fn collider_offset(&self, index: usize) -> Vec3 {
        self.collider_offsets[index].from
    }

    pub fn set_parameter(&mut self, name: &str, values: &[f32]) -> Result<()> {
        let wrong = |message| Error::misuse("World::set_parameter", message);
        let offset = named_value_offset(&self.keys, name);
        let Some(parameter) = self.keys.parameters.get_mut(name) else {
            let names: Vec<_> = self.keys.parameters.keys().map(String::as_str).collect();
            return Err(wrong(format!(
                "`{}` has no parameter `{name}`; {}",
                self.name(),
                suggest(name, &names)
            )));
        };
        if parameter.0.len() != values.len() {
            return Err(wrong(format!(
                "`{name}` has {} numbers, and {} were given",
                parameter.0.len(),
                values.len()
            )));
        }
        parameter.0.copy_from_slice(values);
        self.storage.write_tables(offset, values)
    }

    /// `pull` is the acceleration towards `position`, which fades beyond `radius`.
    pub fn set_pointer(&mut self, position: Vec3, pull: f32, radius: f32) {
        self.settings.pointer = position.extend(radius);
        self.settings.pointer_pull = pull;
    }

    /// Adds births at `position` in the next step, as a share of the capacity.
    pub fn emit_at(&mut self, position: Vec3, share: f32) {
        if self.keys.emit.from.is_none() {
            // Replacing the oldest is the point of it.
            self.has_reported_overflow.set(true);
            self.pointer_births = Some((
                position,
                (self.storage.capacity as f32 * share.clamp(0.0, 1.0)).ceil() as u32,
            ));
        }
    }

    /// The settings hold what a program has set, and where the last step left what moves.
    pub(super) fn visit_overrides(&mut self, state: &mut State) -> Result<()> {
        let appearance = self.settings.appearance;
        state.value(&mut self.settings)?;
        self.settings.appearance = appearance;
        state.value(&mut self.collider_offsets)?;
        state.value(&mut self.moved_target)?;
        state.value(&mut self.pointer_births)?;
        state.value(&mut self.keys.parameters)?;
        if !state.is_restoring() {
            return Ok(());
        }
        for (name, values) in &self.keys.parameters {
            self.storage.write_tables(named_value_offset(&self.keys, name), &values.0)?;
        }
        self.storage.set_settings(&self.settings)
    }

    fn require(&self, call: &str, kind: &str, index: usize, count: usize) -> Result<()> {
        let message =
            || format!("`{}` has no {kind} {index}; it has {count}, counted from 0", self.name());
        if index < count { Ok(()) } else { Err(Error::misuse(call, message())) }
    }
}
