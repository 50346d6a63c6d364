//! `[[system.force]]`: what accelerates particles.

mod homing;

use std::path::PathBuf;

pub use homing::{Homing, Target};

use super::Curve;
use super::check::{Checked, Limits, NOT_NEGATIVE, POSITIVE, has_direction};
use super::collider::RESOLUTION;
use super::table::{table, typed_tables, words};

/// The most forces in a system.
pub(crate) const MAX_FORCES: usize = 32;

typed_tables! {
    /// An acceleration. A system's forces add up.
    pub enum Force {
        /// The same everywhere.
        Gravity(Gravity),
        /// Slows particles: dv/dt = -coefficient * v.
        Drag(Drag),
        /// Pulls towards a point, by strength / r^2.
        Attractor(Attractor),
        /// Curl noise, which stirs particles and has no sinks.
        Turbulence(Turbulence),
        /// Swirls around an axis.
        Vortex(Vortex),
        /// Pushes away from a point, within a radius.
        Radial(Radial),
        /// Drags towards the velocity of the air.
        Wind(Wind),
        /// Vectors from a 3D texture.
        Field(FieldForce),
        /// A spring towards the nearest point of a shape.
        Target(TargetForce),
        /// Your own, in OpenCL C.
        Custom(CustomForce),
    }
}

table! {
    /// The same acceleration everywhere.
    pub struct Gravity {
        /// In world units a second squared.
        acceleration: [f32; 3] = [0.0, -9.81, 0.0],
    }

    /// Your own force, in OpenCL C.
    pub struct CustomForce {
        /// A .cl file that defines `float3 force(const Particle *p, const Frame *frame)`, an acceleration.
        file: PathBuf = "force.cl".into(),
    }

    /// Slows particles: dv/dt = -coefficient * v.
    pub struct Drag {
        /// Per second.
        coefficient: f32 = 1.0 => NOT_NEGATIVE,
        /// Multiplies the coefficient, from birth to death.
        over_life: Option<Curve> = None => NOT_NEGATIVE,
    }

    /// Pulls towards a point, by strength / r^2.
    pub struct Attractor {
        /// The point.
        position: [f32; 3] = [0.0; 3],
        /// The acceleration at a distance of 1. Less than 0 repels.
        strength: f32 = 1.0,
        /// The pull fades within about this distance, so that a near miss does not fling a particle away.
        softening: f32 = 0.001 => NOT_NEGATIVE,
    }

    /// Curl noise, which stirs particles and has no sinks.
    pub struct Turbulence {
        /// The typical acceleration.
        strength: f32 = 1.0,
        /// The width of the largest eddies.
        size: f32 = 1.0 => POSITIVE,
        /// How fast the pattern changes, in eddies a second.
        speed: f32 = 0.25 => Limits(0.0, 1000.0),
        /// Layers of eddies, each half as wide as the one before.
        octaves: u32 = 1 => Limits(1.0, 6.0),
    }

    /// Swirls around an axis.
    pub struct Vortex {
        /// Any point on the axis.
        position: [f32; 3] = [0.0; 3],
        /// The axis. Seen from its tip, the swirl is anticlockwise.
        axis: [f32; 3] = [0.0, 1.0, 0.0],
        /// The acceleration around the axis at `radius`. Less than 0 turns the other way.
        strength: f32 = 1.0,
        /// The distance from the axis at which it is strongest. It is 0 on the axis, and fades as 1 / r far away.
        radius: f32 = 1.0 => POSITIVE,
        /// The acceleration towards the axis at `radius`, which fades in the same way.
        pull: f32 = 0.0,
    }
    rules vortex_rules

    /// Pushes away from a point, within a radius.
    pub struct Radial {
        /// The point.
        position: [f32; 3] = [0.0; 3],
        /// The acceleration next to the point. Less than 0 pulls.
        strength: f32 = 1.0,
        /// The distance at which it ends. The default is the same strength everywhere.
        radius: Option<f32> = None => POSITIVE,
        /// How it fades, as (1 - r / radius) to this power: 0 is not at all, and 1 is evenly.
        falloff: f32 = 1.0 => Limits(0.0, 100.0),
    }

    /// Drags towards the velocity of the air: dv/dt = coefficient * (velocity - v).
    pub struct Wind {
        /// The air's mean velocity.
        velocity: [f32; 3] = [1.0, 0.0, 0.0],
        /// How quickly particles take up the air's velocity, per second.
        coefficient: f32 = 1.0 => NOT_NEGATIVE,
        /// The typical speed of gusts, as a share of the wind's.
        gusts: f32 = 0.0 => Limits(0.0, 100.0),
        /// The width of a gust. Gusts travel with the wind.
        gust_size: f32 = 4.0 => POSITIVE,
    }

    /// Vectors from a 3D texture, which fill a box.
    pub struct FieldForce {
        /// An .fga or .vf file.
        file: PathBuf = "field.fga".into(),
        /// The middle of the box.
        center: [f32; 3] = [0.0; 3],
        /// The lengths of the box's sides. Outside it the field does nothing.
        size: [f32; 3] = [1.0; 3] => POSITIVE,
        /// Repeats the box in every direction.
        tile: bool = false,
        /// What the vectors are.
        mode: FieldMode = FieldMode::Acceleration,
        /// Multiplies the vectors.
        strength: f32 = 1.0,
        /// With `mode = "velocity"`, how quickly particles take up the field's velocity, per second.
        coefficient: f32 = 10.0 => NOT_NEGATIVE,
    }

    /// A spring towards the nearest point of a shape.
    pub struct TargetForce {
        /// The shape, around `position`.
        shape: TargetShape = TargetShape::Sphere(SphereTarget::default()),
        /// Where the shape is.
        position: [f32; 3] = [0.0; 3],
        /// The acceleration at a distance of 1. It is held to 2 / step^2, so that the spring stays stable.
        strength: f32 = 10.0 => NOT_NEGATIVE,
        /// Drag, per second. At twice the square root of `strength`, particles arrive without overshooting.
        damping: f32 = 4.0 => NOT_NEGATIVE,
    }

    /// The surface of a ball.
    pub struct SphereTarget {
        /// The radius. At 0 the target is a point.
        radius: f32 = 1.0 => NOT_NEGATIVE,
    }

    /// The surface of a box.
    pub struct BoxTarget {
        /// The lengths of its sides.
        size: [f32; 3] = [1.0; 3] => NOT_NEGATIVE,
    }

    /// A circle.
    pub struct RingTarget {
        /// The radius.
        radius: f32 = 1.0 => NOT_NEGATIVE,
        /// The direction that the circle goes around.
        axis: [f32; 3] = [0.0, 1.0, 0.0],
    }
    rules ring_rules

    /// A straight line between two points.
    pub struct LineTarget {
        /// One end.
        from: [f32; 3] = [-0.5, 0.0, 0.0],
        /// The other end.
        to: [f32; 3] = [0.5, 0.0, 0.0],
    }

    /// The surface of a mesh, baked into a distance field.
    pub struct MeshTarget {
        /// An .obj, .gltf or .glb file, or `builtin:` and `cube`, `sphere`, `rock` or `torus`.
        file: PathBuf = "builtin:torus".into(),
        /// Multiplies its size.
        scale: f32 = 1.0 => POSITIVE,
        /// Degrees about x, then y, then z.
        rotation: [f32; 3] = [0.0; 3],
        /// The field's cells along the mesh's longest side.
        resolution: u32 = 48 => RESOLUTION,
    }
}

typed_tables! {
    /// What a `target` force pulls towards.
    pub enum TargetShape {
        /// The surface of a ball.
        Sphere(SphereTarget),
        /// The surface of a box.
        Box(BoxTarget),
        /// A circle.
        Ring(RingTarget),
        /// A straight line between two points.
        Line(LineTarget),
        /// The surface of a mesh.
        Mesh(MeshTarget),
    }
}

words! {
    /// What a field's vectors are.
    pub enum FieldMode {
        /// Accelerations.
        Acceleration,
        /// Velocities, which particles follow as they do a wind.
        Velocity,
    }
}

fn vortex_rules(vortex: &Vortex) -> Checked {
    has_direction(vortex.axis, "axis")
}

fn ring_rules(ring: &RingTarget) -> Checked {
    has_direction(ring.axis, "axis")
}
