//! What a program changes in a running instance.

use glam::{Quat, Vec3, Vec4};

use super::row::{Detail, Row};
use super::{InstanceKey, Instances};

/// A running instance. What is set takes effect in the next step.
pub(crate) struct InstanceControls<'a> {
    instances: &'a mut Instances,
    index: usize,
}

impl Instances {
    pub fn controls(&mut self, key: InstanceKey) -> Option<InstanceControls<'_>> {
        self.is_running(key)
            .then_some(InstanceControls { instances: self, index: key.row as usize })
    }
}

impl InstanceControls<'_> {
    pub fn move_to(&mut self, position: Vec3) {
        self.row().position = position;
    }

    pub fn teleport(&mut self, position: Vec3) {
        let row = self.row();
        let jump = position - row.was_at;
        (row.position, row.was_at) = (position, position);
        let detail = self.detail();
        detail.jump = Some(detail.jump.unwrap_or_default() + jump);
        detail.jumps = detail.jumps.wrapping_add(1);
    }

    pub fn turn_to(&mut self, rotation: Quat) {
        let before = std::mem::replace(&mut self.row().rotation, rotation);
        if self.instances.setup.interpolates_rotation {
            self.detail().previous_rotation.get_or_insert(before);
        }
    }

    pub fn tint(&mut self, color: Vec4) {
        self.row().tint = color;
    }

    pub fn scale_to(&mut self, scale: f32) {
        self.detail().scale = scale;
    }

    pub fn set_time_scale(&mut self, time_scale: f32) {
        self.detail().time_scale = time_scale;
    }

    pub fn set_emission(&mut self, share: f32) {
        self.detail().emission = share;
    }

    pub fn set_seed(&mut self, seed: u32) {
        self.detail().seed = Some(seed);
    }

    pub fn aim_at(&mut self, target: Vec3) {
        self.detail().target = Some(target);
    }

    /// Sets its own `values` from `offset` on, among those of all the effect's systems.
    pub fn set_values(&mut self, offset: usize, values: &[f32]) {
        let had_values = std::mem::replace(&mut self.detail().has_values, true);
        let (all, each) = (&mut self.instances.values, self.instances.setup.values_each);
        all.resize(all.len().max((self.index + 1) * each), f32::NAN);
        let own = &mut all[self.index * each..][..each];
        if !had_values {
            own.fill(f32::NAN);
        }
        own[offset..][..values.len()].copy_from_slice(values);
    }

    /// Ends the births. The particles live on.
    pub fn stop(&mut self) {
        let lineage = self.instances.setup.lineage_steps;
        let row = self.row();
        row.births_end = row.births_end.min(row.span.to);
        row.end = row.births_end + lineage;
    }

    fn row(&mut self) -> &mut Row {
        &mut self.instances.rows[self.index]
    }

    fn detail(&mut self) -> &mut Detail {
        let had_detail = std::mem::replace(&mut self.row().has_detail, true);
        let details = &mut self.instances.details;
        details.resize(details.len().max(self.index + 1), Detail::default());
        if !had_detail {
            details[self.index] = Detail::default();
        }
        &mut details[self.index]
    }
}
