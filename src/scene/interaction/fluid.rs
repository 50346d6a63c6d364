//! `type = "fluid"`: water and other liquids.

use crate::scene::check::Limits;
use crate::scene::table::table;

table! {
    /// A liquid. It divides each step as finely as its depth and speed need.
    #[doc(alias("SPH", "PBF", "water"))]
    pub struct Fluid {
        /// The distance between particles at rest.
        spacing: f32 = 0.02 => Limits(1e-6, 1e6),
        /// Fills the emitter's box at rest spacing at time 0, in place of `burst`.
        fill: bool = false,
        /// The kinematic viscosity, in world units squared a second. In metres, honey has about 0.005.
        viscosity: f32 = 0.0 => Limits(0.0, 1e9),
        /// The acceleration that draws particles at the surface inwards, which makes drops and threads.
        cohesion: f32 = 2.0 => Limits(0.0, 1e9),
        /// The mean share by which it may be squeezed. Four times as much halves the work.
        compression: f32 = 0.01 => Limits(0.001, 0.05),
    }
}
