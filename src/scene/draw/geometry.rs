//! `geometry` in `[system.draw]`: generated meshes, which are surfaces of revolution about y.

use crate::scene::Curve;
use crate::scene::check::{Limits, NOT_NEGATIVE};
use crate::scene::table::{table, typed_tables};

const ARC: Limits = Limits(0.01, 360.0);
const SEGMENTS: Limits = Limits(1.0, 256.0);

typed_tables! {
    /// A generated mesh around the y axis, whose lengths `size` multiplies. Its u runs anticlockwise from +x, as seen from above.
    pub enum Geometry {
        /// A flat ring, an arc or a disc. Its v runs outwards.
        Ring(RingGeometry),
        /// An open tube that stands on the particle. Its v runs upwards.
        Cylinder(CylinderGeometry),
        /// A cone that opens along +y from its tip, which is at the particle. Its v runs upwards.
        Cone(ConeGeometry),
        /// The top of a sphere around the particle, or all of it. Its v runs up to the pole.
        Dome(DomeGeometry),
    }
}

table! {
    /// A flat ring, an arc or a disc.
    pub struct RingGeometry {
        /// The outer radius, from birth to death.
        radius: Curve = constant(1.0) => NOT_NEGATIVE,
        /// The radius of the hole, from birth to death.
        inner_radius: Curve = constant(0.0) => NOT_NEGATIVE,
        /// The degrees of it that are there.
        arc: f32 = 360.0 => ARC,
        /// The straight pieces along u and along v.
        segments: [u32; 2] = [48, 2] => SEGMENTS,
    }

    /// An open tube that stands on the particle.
    pub struct CylinderGeometry {
        /// The radius at the bottom, from birth to death.
        radius: Curve = constant(1.0) => NOT_NEGATIVE,
        /// The radius at the top, from birth to death. The default is `radius`.
        top_radius: Option<Curve> = None => NOT_NEGATIVE,
        /// The height, from birth to death.
        height: Curve = constant(1.0) => NOT_NEGATIVE,
        /// Multiplies the radius from the bottom to the top, as for a funnel. It needs `segments` along v.
        profile: Option<Curve> = None => NOT_NEGATIVE,
        /// The degrees of it that are there.
        arc: f32 = 360.0 => ARC,
        /// The straight pieces along u and along v.
        segments: [u32; 2] = [32, 1] => SEGMENTS,
    }

    /// A cone that opens along +y from its tip.
    pub struct ConeGeometry {
        /// The radius of its open end, from birth to death.
        radius: Curve = constant(1.0) => NOT_NEGATIVE,
        /// The distance from its tip to its open end, from birth to death.
        height: Curve = constant(1.0) => NOT_NEGATIVE,
        /// The degrees of it that are there.
        arc: f32 = 360.0 => ARC,
        /// The straight pieces along u and along v.
        segments: [u32; 2] = [32, 3] => SEGMENTS,
    }

    /// The top of a sphere around the particle, or all of it.
    pub struct DomeGeometry {
        /// The radius, from birth to death.
        radius: Curve = constant(1.0) => NOT_NEGATIVE,
        /// The degrees from the pole to the rim. 180 is a whole sphere.
        angle: f32 = 90.0 => Limits(0.01, 180.0),
        /// The degrees of it that are there, around the axis.
        arc: f32 = 360.0 => ARC,
        /// The straight pieces along u and along v.
        segments: [u32; 2] = [32, 12] => SEGMENTS,
    }
}

fn constant(value: f32) -> Curve {
    Curve(vec![(0.0, value)])
}

impl Geometry {
    /// What multiplies its unit mesh over a life: the radii where v is 0 and 1, and the height.
    pub(crate) fn measures(&self) -> [Curve; 3] {
        match self.clone() {
            Self::Ring(it) => [it.inner_radius, it.radius, constant(1.0)],
            Self::Cylinder(it) => {
                [it.radius.clone(), it.top_radius.unwrap_or(it.radius), it.height]
            }
            Self::Cone(it) => [constant(0.0), it.radius, it.height],
            Self::Dome(it) => [it.radius.clone(), it.radius.clone(), it.radius],
        }
    }
}
