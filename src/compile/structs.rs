//! The structs that every system's kernels share with the host.

use glam::{UVec2, Vec3, Vec4};

use super::appearance::Appearance;
use super::colliders::Collider;
use super::emitter::Emitter;
use super::forces::Force;
use super::motion::AuthoredMotion;
use crate::scene::{MAX_COLLIDERS, MAX_FORCES};

crate::structure! {
    /// A system's numbers. Changing them compiles nothing.
    pub(crate) struct Settings {
        /// The key of this system's random numbers.
        pub key: UVec2,
        /// The same for all systems, so that they feel the same turbulence.
        pub scene_seed: u32,
        pub capacity: u32,
        /// The unit normal of the plane that motion is held to.
        pub plane: Vec3,
        /// The pointer's position and radius, and its acceleration.
        pub pointer: Vec4,
        pub pointer_pull: f32,
        /// Where its attributes and parameters start, among an instance's own values.
        pub first_instance_value: u32,
        pub emitter: Emitter,
        pub motion: AuthoredMotion,
        pub appearance: Appearance,
        pub forces: [Force; MAX_FORCES],
        pub colliders: [Collider; MAX_COLLIDERS],
    }

    /// The end of a step.
    pub(crate) struct Clock {
        /// Seconds since frame 0.
        pub time: f32,
        /// The length of a step.
        pub dt: f32,
        /// Steps since frame 0. It wraps.
        pub step: u32,
        /// The seconds by which what is drawn lags behind. It is 0 within a step.
        pub lag: f32,
    }

    /// The window of slots from the oldest live particle to the newest.
    #[derive(Default)]
    pub(crate) struct Ring {
        pub first_id: u32,
        pub first_slot: u32,
        pub span: u32,
        /// The offset of the oldest particle that the last `advance` found alive.
        pub oldest_live: u32,
        /// How many places births have taken for want of capacity.
        pub replaced: u32,
        /// How many of the newest have been born since the last `advance`.
        pub spawned: u32,
    }

    /// One place in the window, on its way to the host.
    pub(crate) struct Record {
        pub position: Vec3,
        pub velocity: Vec3,
        pub color: Vec4,
        pub id: u32,
        pub mass: f32,
        pub age: f32,
        pub is_alive: u32,
    }
}
