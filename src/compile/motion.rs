//! The host's side of `kernels/particle/authored_motion.cl`.

use glam::{Vec2, Vec3};

use super::curves::Ramp;
use super::tables::Tables;
use super::variant::Variant;
use crate::Result;
use crate::scene::System;

crate::structure! {
    pub(crate) struct AuthoredMotion {
        pub max_speed: f32,
        /// In radians a second, about the unit vector `orbital_axis`.
        pub orbital_velocity: Vec2,
        pub orbital_axis: Vec3,
        pub radial_velocity: Vec2,
        /// Where it is at the end of the step, and how far it has moved in it.
        pub target: Vec3,
        pub target_moved: Vec3,
        /// In radians a second.
        pub turn_rate: f32,
        pub homing_acceleration: f32,
        pub arrival_radius: f32,
        pub homing_over_life: Ramp,
        pub speed_over_life: Ramp,
    }
}

pub(super) fn describe(
    system: &System,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<AuthoredMotion> {
    variant.define("HAS_SPEED_OVER_LIFE", system.speed_over_life.is_some());
    variant.define("HAS_MAX_SPEED", system.max_speed.is_some());
    variant.define("HAS_ORBITAL_MOTION", system.has_orbital_motion());
    variant.define("HAS_HOMING", system.homing.is_some());
    let homing = system.homing.clone().unwrap_or_default();
    Ok(AuthoredMotion {
        max_speed: system.max_speed.unwrap_or(0.0),
        orbital_velocity: system
            .orbital_velocity
            .map_or(Vec2::ZERO, Vec2::from)
            .map(f32::to_radians),
        orbital_axis: Vec3::from(system.orbital_axis).normalize(),
        radial_velocity: system.radial_velocity.map_or(Vec2::ZERO, Vec2::from),
        target: system.target.position.into(),
        target_moved: Vec3::ZERO,
        turn_rate: homing.turn_rate.to_radians(),
        homing_acceleration: homing.acceleration,
        arrival_radius: homing.radius,
        homing_over_life: Ramp::of_curve(homing.over_life.as_ref(), tables)?,
        speed_over_life: Ramp::of_curve(system.speed_over_life.as_ref(), tables)?,
    })
}
