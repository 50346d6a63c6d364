//! `type = "flock"`: birds and fish.

use crate::scene::Path;
use crate::scene::check::{Limits, POSITIVE};
use crate::scene::table::table;

const STRENGTH: Limits = Limits(0.0, 1e9);

table! {
    /// Particles that steer by their neighbours, and around the system's colliders.
    #[doc(alias("boids"))]
    pub struct Flock {
        /// How far each one sees. About 30 neighbours within it is a good number.
        radius: f32 = 1.0 => POSITIVE,
        /// The acceleration away from a neighbour that touches. It fades to 0 at half the radius.
        separation: f32 = 10.0 => STRENGTH,
        /// How fast each takes on its neighbours' mean velocity, per second.
        alignment: f32 = 8.0 => STRENGTH,
        /// The acceleration towards the middle of the neighbours, were that a whole radius away.
        cohesion: f32 = 20.0 => STRENGTH,
        /// The speed that each likes to fly at.
        speed: f32 = 3.0 => STRENGTH,
        /// How fast each returns to that speed, per second.
        eagerness: f32 = 1.0 => STRENGTH,
        /// The seconds ahead that each looks for colliders, to steer around them. 0 is blind.
        foresight: f32 = 0.7 => Limits(0.0, 100.0),
        /// A region that the flock turns back to. The default is to roam.
        home: Option<Home> = None,
        /// What the flock flees from.
        predator: Option<Predator> = None,
    }

    /// An ellipsoid that a flock turns back to.
    pub struct Home {
        /// Its middle.
        center: [f32; 3] = [0.0; 3],
        /// Its widths along x, y and z.
        size: [f32; 3] = [20.0; 3] => POSITIVE,
        /// The acceleration back. It grows from 0 at the edge to this at twice as far out.
        strength: f32 = 6.0 => STRENGTH,
    }

    /// What a flock flees from.
    pub struct Predator {
        /// Where it is.
        position: [f32; 3] = [0.0; 3],
        /// Moves it.
        path: Option<Path> = None,
        /// The distance at which it is noticed.
        radius: f32 = 3.0 => POSITIVE,
        /// The acceleration away from it at its own place. It fades to 0 at the radius.
        strength: f32 = 30.0 => STRENGTH,
    }
}
