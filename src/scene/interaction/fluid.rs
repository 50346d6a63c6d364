//! `type = "fluid"`: water and other liquids.

use crate::scene::Between;
use crate::scene::check::{Checked, Limits, require};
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
        /// Spray, foam and bubbles, which a `liquid` draws.
        whitewater: Option<Whitewater> = None,
    }

    /// Spray, foam and bubbles. They are born where fast liquid traps air, and at the crests of waves.
    #[doc(alias("foam", "spray", "bubbles", "diffuse particles"))]
    pub struct Whitewater {
        /// The most particles. Births slow down as they are used up. `--scale` multiplies it.
        count: u32 = 200_000 => Limits(1.0, 1e8),
        /// The most births a second for each particle of the liquid, where it traps air.
        trapped_air: f32 = 60.0 => Limits(0.0, 1e6),
        /// The same at the crests of waves.
        crests: f32 = 60.0 => Limits(0.0, 1e6),
        /// The liquid's speeds at which births begin, and at which they are most.
        speed_range: [f32; 2] = [0.5, 2.5] => Limits(0.0, 1e6),
        /// The seconds that foam lasts. Spray and bubbles age a quarter as fast.
        lifetime: Between = Between { min: 0.5, max: 2.0 } => Limits(1e-3, 1e6),
        /// The mean diameter, as a share of `spacing`.
        size: f32 = 0.2 => Limits(0.01, 2.0),
    }
    rules whitewater_rules
}

fn whitewater_rules(whitewater: &Whitewater) -> Checked {
    let [slow, fast] = whitewater.speed_range;
    require(slow < fast, "speed_range", "must be [least, most], and they must differ")
}
