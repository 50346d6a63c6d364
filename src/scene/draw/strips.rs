//! `trail` and `beam` in `[system.draw]`.

use crate::scene::check::{Limits, NOT_NEGATIVE, POSITIVE, SHARE};
use crate::scene::table::{table, words};
use crate::scene::{Curve, Gradient};

table! {
    /// The strips of trails, ribbons and beams. A strip is as wide as its particle's `size`.
    pub struct Trail {
        /// How far back in time a trail reaches.
        seconds: f32 = 0.5 => Limits(1e-4, 1e4),
        /// The straight pieces that make up a trail or a beam. None of a trail's is shorter than a step.
        segments: u32 = 16 => Limits(1.0, 256.0),
        /// Multiplies the width, from the head to the tail.
        width: Option<Curve> = None => NOT_NEGATIVE,
        /// Multiplies the colour, from the head to the tail.
        color: Option<Gradient> = None,
        /// Multiplies the alpha, from the head to the tail. The default is [1, 0], or 1 for a ribbon or a beam.
        alpha: Option<Curve> = None => SHARE,
        /// Makes a ribbon for each parent, broken where emission paused. A loaded effect with several instances always does.
        split: bool = false,
        /// Leaves a trail when its particle dies, until the tail has caught up.
        outlive: bool = false,
        /// Repeats textures once in so many world units from the head. The default is to stretch them over the strip.
        tile_length: Option<f32> = None => POSITIVE,
        /// Which way the strip is turned.
        facing: StripFacing = StripFacing::Camera,
    }

    /// The shape of a beam, whose head is at its particle and whose tail is at the system's `target`.
    #[doc(alias("lightning", "laser"))]
    pub struct Beam {
        /// The most that it strays from the straight line, in world units.
        jitter: f32 = 0.0 => NOT_NEGATIVE,
        /// How many times a second it takes a new shape. With 0, each particle keeps its own.
        frequency: f32 = 0.0 => Limits(0.0, 1e4),
        /// The branches that leave it.
        branches: u32 = 0 => Limits(0.0, 32.0),
        /// The longest branch, as a share of the beam's length.
        branch_length: f32 = 0.3 => Limits(0.0, 10.0),
        /// Each particle's beam ends within this distance of the target.
        scatter: f32 = 0.0 => NOT_NEGATIVE,
        /// The share of the way that it reaches, from birth to death.
        reach: Option<Curve> = None => SHARE,
    }
}

words! {
    /// Which way a strip is turned.
    pub enum StripFacing {
        /// It faces the camera.
        Camera,
        /// Its width is along `axis`, so it lies in the plane that a blade sweeps.
        Swept,
        /// It lies across `axis`, as a track does on the ground.
        Flat,
    }
}
