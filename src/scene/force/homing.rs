//! `homing` and `target`: steering towards a point.

use crate::scene::check::{Limits, NOT_NEGATIVE};
use crate::scene::table::table;
use crate::scene::{Curve, Path};

table! {
    /// Steers particles towards the system's `target`. Arriving kills a particle, and counts as a collision.
    pub struct Homing {
        /// How fast the velocity turns, in degrees a second. It keeps its speed.
        turn_rate: f32 = 360.0 => Limits(0.0, 1e6),
        /// Speeds a particle up along its way, in world units a second squared.
        acceleration: f32 = 0.0 => NOT_NEGATIVE,
        /// Multiplies `turn_rate` and `acceleration`, from birth to death.
        over_life: Option<Curve> = None => NOT_NEGATIVE,
        /// How near is arriving. At 0, particles never do.
        radius: f32 = 0.1 => NOT_NEGATIVE,
    }

    /// The point that homing particles chase. A game can give each instance its own.
    pub struct Target {
        /// Where it is. In a loaded effect, that is relative to the instance.
        position: [f32; 3] = [0.0; 3],
        /// Moves it.
        path: Option<Path> = None,
    }
}
