//! One instance, and what kernels are told of it.

use glam::{Quat, Vec3, Vec4};

use crate::compile::{InstanceData, InstanceDetail, InstanceTime, StepSpan};

/// What every instance has. Each step goes through all of these, so the rest is in a [`Detail`].
#[derive(Clone)]
pub(super) struct Row {
    pub position: Vec3,
    pub rotation: Quat,
    pub tint: Vec4,
    /// Where it was at the end of the last step, and how far it moved in that step.
    pub was_at: Vec3,
    pub moved: Vec3,
    pub serial: u64,
    /// The step at whose end its own time is 0.
    pub first_step: i64,
    /// The last step, on its own clock.
    pub span: StepSpan,
    /// When its births end, and when its last particle has died, on its own clock.
    pub births_end: f64,
    pub end: f64,
    /// Once it has ended, the last step in which it may have had particles.
    pub last_step: Option<i64>,
    /// Whether its [`Detail`] is in use.
    pub has_detail: bool,
}

/// What a program may set for an instance, and seldom does.
#[derive(Clone)]
pub(super) struct Detail {
    pub scale: f32,
    pub time_scale: f32,
    /// What its flows of births are multiplied by.
    pub emission: f32,
    pub seed: Option<u32>,
    pub target: Option<Vec3>,
    pub has_values: bool,
    /// At the end of the last step.
    pub previous_target: Option<Vec3>,
    pub previous_rotation: Option<Quat>,
    /// How far it has been teleported since the last step.
    pub jump: Option<Vec3>,
    pub jumps: u32,
}

impl Default for Detail {
    fn default() -> Self {
        Self {
            scale: 1.0,
            time_scale: 1.0,
            emission: 1.0,
            seed: None,
            target: None,
            has_values: false,
            previous_target: None,
            previous_rotation: None,
            jump: None,
            jumps: 0,
        }
    }
}

impl Row {
    /// Runs its clock and takes its way through the world's `step`.
    #[inline]
    pub fn start_step(&mut self, step: i64, time_scale: f32) {
        let was_at = std::mem::replace(&mut self.was_at, self.position);
        let (from, length) = (self.span.to, f64::from(time_scale));
        if self.first_step < step {
            (self.moved, self.span) =
                (self.position - was_at, StepSpan { from, to: from + length });
        } else if length > 0.0 {
            self.span = StepSpan { from: -length, to: 0.0 };
        } else {
            // It is paused before it has started.
            self.first_step = step + 1;
        }
    }

    #[inline]
    pub fn data(&self, flags: u32, detail: usize) -> InstanceData {
        InstanceData {
            position: self.position.into(),
            flags: flags | if self.last_step.is_some() { InstanceData::IS_REMOVED } else { 0 },
            moved: self.moved.into(),
            detail: detail as u32,
            rotation: self.rotation.into(),
            tint: self.tint,
        }
    }

    /// Its clock at `own_steps`, against the world's at the end of `step`.
    fn time(&self, own_steps: f64, step: i64, step_length: f64) -> InstanceTime {
        let whole = own_steps.floor();
        InstanceTime {
            steps_gained: (whole as i64 - (step - self.first_step)) as u32,
            fraction: ((own_steps - whole) * step_length) as f32,
        }
    }
}

impl Detail {
    /// What the instances with no detail share.
    pub fn shared() -> InstanceDetail {
        InstanceDetail { time_scale: 1.0, scale: 1.0, ..InstanceDetail::default() }
    }

    /// Its flags and its numbers in the world's `step`, which `row` has started.
    pub fn take_step(&mut self, row: &Row, step: i64, step_length: f64) -> (u32, InstanceDetail) {
        let (jump, previous_rotation) = (self.jump.take(), self.previous_rotation.take());
        let previous_rotation =
            previous_rotation.filter(|_| row.first_step < step && jump.is_none());
        let previous_target = std::mem::replace(&mut self.previous_target, self.target);
        let target = self.target.unwrap_or_default();
        let flags = [
            (InstanceData::IS_SEEDED, self.seed.is_some()),
            (InstanceData::HAS_TARGET, self.target.is_some()),
            (InstanceData::HAS_VALUES, self.has_values),
            (InstanceData::HAS_JUMPED, jump.is_some()),
            (InstanceData::HAS_TURNED, previous_rotation.is_some()),
        ];
        let numbers = InstanceDetail {
            previous_rotation: previous_rotation.unwrap_or_default().into(),
            target,
            target_moved: target - previous_target.unwrap_or(target),
            jump: jump.unwrap_or_default(),
            time: row.time(row.span.to, step, step_length),
            previous_time: row.time(row.span.from, step - 1, step_length),
            time_scale: self.time_scale,
            scale: self.scale,
            seed: self.seed.unwrap_or(0),
            jumps: self.jumps,
        };
        (flags.iter().filter(|(_, is_set)| *is_set).map(|(bit, _)| bit).sum(), numbers)
    }
}
