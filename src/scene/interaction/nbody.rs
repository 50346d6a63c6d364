//! `type = "nbody"`: gravity between particles, and the shapes that it holds together.

use crate::scene::check::{Limits, NOT_NEGATIVE, POSITIVE};
use crate::scene::table::{table, words};

table! {
    /// Gravity between all the particles of all systems that have it. They must agree on its keys.
    #[doc(alias("Barnes-Hut"))]
    pub struct Nbody {
        /// How the pulls are added up.
        method: NbodyMethod = NbodyMethod::Auto,
        /// The gravitational constant, G.
        g: f32 = 1.0 => Limits(0.0, 1e12),
        /// The pull fades within about this distance. 0 is Newton's law itself.
        softening: f32 = 0.01 => NOT_NEGATIVE,
        /// `fast` takes a group for one body if its radius is less than this share of its distance. Less is more exact.
        opening: f32 = 0.6 => Limits(0.2, 1.0),
    }

    /// Plummer's star cluster, in equilibrium with all such shapes at the same `position`.
    pub struct PlummerShape {
        /// The radius of its core. Half of the mass is within 1.3 times this.
        radius: f32 = 1.0 => POSITIVE,
        /// The mass of the whole `burst`, in place of the emitter's `mass`.
        mass: f32 = 1.0 => NOT_NEGATIVE,
        /// Where it ends, as a multiple of `radius`.
        cutoff: f32 = 20.0 => Limits(1.0, 100.0),
    }

    /// A disc of stars that turns about +y, in equilibrium with all such shapes at the same `position`.
    pub struct GalaxyShape {
        /// The distance over which its density falls to 1/e.
        radius: f32 = 1.0 => POSITIVE,
        /// The mass of the whole `burst`, in place of the emitter's `mass`.
        mass: f32 = 1.0 => NOT_NEGATIVE,
        /// Where it ends, as a multiple of `radius`.
        cutoff: f32 = 6.0 => Limits(1.0, 20.0),
        /// Its scale height, as a share of `radius`.
        thickness: f32 = 0.1 => Limits(0.001, 1.0),
        /// Toomre's Q, which sets the random motion. Below 1 the disc breaks into clumps, and above 2 it stays smooth.
        stability: f32 = 1.5 => Limits(0.0, 10.0),
    }
}

words! {
    /// How the pulls between particles are added up.
    pub enum NbodyMethod {
        /// `direct` for up to 8,192 particles in all, and `fast` for more.
        Auto,
        /// Every pair, exactly.
        Direct,
        /// A tree that takes far groups for one body, for millions.
        Fast,
    }
}
