//! How a particle is scaled and turned along each of its own axes.

use crate::scene::check::{Limits, NOT_NEGATIVE};
use crate::scene::table::{table, words};
use crate::scene::{Between, Curve};

table! {
    /// A curve for each of a particle's own axes.
    pub struct AxisCurves {
        /// Across a sprite.
        x: Option<Curve> = None => NOT_NEGATIVE,
        /// Up a sprite, or along the axis of generated geometry.
        y: Option<Curve> = None => NOT_NEGATIVE,
        /// Through a mesh.
        z: Option<Curve> = None => NOT_NEGATIVE,
    }

    /// Euler angles about a particle's own axes: x, then y, then z.
    pub struct Angles {
        /// About x, anticlockwise.
        x: Between = 0.0.into() => Limits(-1e6, 1e6),
        /// About y, anticlockwise.
        y: Between = 0.0.into() => Limits(-1e6, 1e6),
        /// About z, anticlockwise.
        z: Between = 0.0.into() => Limits(-1e6, 1e6),
    }
}

words! {
    /// The frame that a particle's `axis` and a mesh's own axes are in.
    pub enum Align {
        /// The world's.
        World,
        /// The emitter's, with the turn of its instance or parent. After a collision, +y is the surface's normal.
        Emitter,
        /// The camera's: +x is right, +y is up, and +z points at the viewer.
        Camera,
    }
}
