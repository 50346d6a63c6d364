//! The host's side of `kernels/particle/instance_rows.cl`.

use glam::{Vec3, Vec4};

use super::schedule::Batch;

/// How much faster than the world an instance can run.
pub(crate) const MAX_TIME_SCALE: f32 = 16.0;

crate::structure! {
    /// What kernels are told of every instance in every step, so it is packed into 64 bytes.
    pub(crate) struct InstanceData {
        pub position: [f32; 3],
        pub flags: u32,
        /// How far it has moved in this step, without a teleport.
        pub moved: [f32; 3],
        /// The bytes from the first row to its `InstanceDetail`.
        pub detail: u32,
        /// A quaternion.
        pub rotation: Vec4,
        pub tint: Vec4,
    }

    /// How far an instance's clock is ahead of the world's.
    #[derive(Default)]
    pub(crate) struct InstanceTime {
        /// It wraps.
        pub steps_gained: u32,
        /// In seconds, and less than a step.
        pub fraction: f32,
    }

    /// What few instances set. The others share one with the defaults. The values of an instance's
    /// own parameters follow it.
    #[derive(Default)]
    pub(crate) struct InstanceDetail {
        /// At the start of the step.
        pub previous_rotation: Vec4,
        pub target: Vec3,
        pub target_moved: Vec3,
        /// How far it has been teleported in this step.
        pub jump: Vec3,
        /// At the end of this step, and of the one before.
        pub time: InstanceTime,
        pub previous_time: InstanceTime,
        pub time_scale: f32,
        pub scale: f32,
        pub seed: u32,
        /// How often it has been teleported.
        pub jumps: u32,
    }

    /// One instance's batch, among all those of a step.
    pub(crate) struct InstanceBatch {
        pub batch: Batch,
        /// The births in this batch and those before it.
        pub end: u32,
        pub instance: u32,
    }
}

/// The bits of `flags`.
impl InstanceData {
    pub const IS_REMOVED: u32 = 1;
    pub const IS_SEEDED: u32 = 2;
    pub const HAS_TARGET: u32 = 4;
    pub const HAS_VALUES: u32 = 8;
    pub const HAS_JUMPED: u32 = 16;
    pub const HAS_TURNED: u32 = 32;
}
