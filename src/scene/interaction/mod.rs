//! `[system.interaction]`: how particles act on each other.

mod flock;
mod fluid;
mod nbody;
mod smoke;

pub use flock::*;
pub use fluid::*;
pub use nbody::*;
pub use smoke::*;

use super::table::typed_tables;

typed_tables! {
    /// How particles act on each other.
    pub enum Interaction {
        /// Gravity between all the particles of all systems that have it.
        Nbody(Nbody),
        /// A liquid.
        Fluid(Fluid),
        /// Boids: birds or fish.
        Flock(Flock),
        /// Volumetric smoke and fire: a box of moving air, with smoke and heat in it.
        Smoke(Smoke),
    }
}

/// How a solver acts on its system's particles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coupling {
    /// It gives each an acceleration at the end of a step, for velocity Verlet.
    Acceleration,
    /// It gives each an acceleration and a drag, which add to the forces.
    Drag,
    /// It moves them itself, so that a step only ages them.
    Position,
}

impl Interaction {
    pub(crate) fn coupling(&self) -> Coupling {
        match self {
            Self::Nbody(_) => Coupling::Acceleration,
            Self::Flock(_) | Self::Smoke(_) => Coupling::Drag,
            Self::Fluid(_) => Coupling::Position,
        }
    }
}
