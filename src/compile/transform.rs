//! The host's side of `kernels/render/transform.cl`, and of the turns in `kernels/particle/orientation.cl`.

use glam::{Mat3, Quat, Vec2, Vec3, Vec4};

use super::curves::Ramp;
use super::draw_mode::{DrawMode, Primitive};
use super::tables::Tables;
use super::variant::Variant;
use crate::Result;
use crate::scene::{Align, Angles, Blend, Facing, Geometry, System};

crate::structure! {
    pub(crate) struct Transform {
        /// With a sprite's aspect.
        pub scale: Vec3,
        pub pivot: Vec3,
        pub axis: Vec3,
        /// A quaternion: how a fixed `axis` turns the particle.
        pub rest_rotation: Vec4,
        /// The ranges about x, y and z, in radians and in radians a second.
        pub rotation: [Vec2; 3],
        pub spin: [Vec2; 3],
        pub scale_over_life: [Ramp; 3],
        /// Of generated geometry: its two radii, and its height.
        pub measures: [Ramp; 3],
        pub erosion: Ramp,
    }
}

pub(super) fn describe(
    system: &System,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<Transform> {
    let (draw, mode) = (&system.draw, DrawMode::of(&system.draw));
    let is_mesh = mode.primitive == Primitive::Mesh;
    variant.define("HAS_TRANSFORM", system.has_transform());
    variant.define("HAS_EULER_ANGLES", draw.rotation_3d.is_some() || draw.spin_3d.is_some());
    variant.define("HAS_GEOMETRY", draw.geometry.is_some());
    variant.define("DISTORTS", draw.blending() == Blend::Distort);
    variant.define("IS_MESH", is_mesh);
    variant.define("IS_STRIP", mode.primitive == Primitive::Strip);
    variant.define("ALIGNS_TO_EMITTER", system.alignment() == Align::Emitter);
    variant.define("ALIGNS_TO_CAMERA", system.alignment() == Align::Camera);
    variant.define("FACES_VELOCITY", mode.faces_velocity);
    variant.define("FACES_UPRIGHT", draw.facing_used() == Facing::Upright);
    variant.define("FACES_FLAT", draw.facing_used() == Facing::Flat);

    let axis = Vec3::from(draw.axis).normalize();
    let rest = match (draw.facing_used(), is_mesh) {
        (Facing::Flat, false) => Mat3::from_cols(across(axis), axis.cross(across(axis)), axis),
        (Facing::Flat | Facing::Upright, true) => {
            Mat3::from_cols(across(axis), axis, across(axis).cross(axis))
        }
        (Facing::Camera | Facing::Velocity, _) | (Facing::Upright, false) => Mat3::IDENTITY,
    };
    let radians = |angles: &Option<Angles>| {
        let Angles { x, y, z } = angles.clone().unwrap_or_default();
        [x, y, z].map(|range| Vec2::from(range).map(f32::to_radians))
    };
    let over_life = draw.scale_over_life.clone().unwrap_or_default();
    let measures = draw.geometry.as_ref().map(Geometry::measures);
    let mut ramp = |curve| Ramp::of_curve(curve, tables);
    let measure = |index: usize| measures.as_ref().map(|curves| &curves[index]);
    let erosion = draw.material.as_ref().and_then(|material| material.erosion.as_ref());
    let aspect = if is_mesh { 1.0 } else { draw.aspect };
    Ok(Transform {
        scale: draw.scale.map_or(Vec3::ONE, Vec3::from) * Vec3::new(aspect, 1.0, 1.0),
        pivot: draw.pivot.map_or(Vec3::ZERO, Vec3::from),
        axis,
        rest_rotation: Quat::from_mat3(&rest).into(),
        rotation: radians(&draw.rotation_3d),
        spin: radians(&draw.spin_3d),
        scale_over_life: [
            ramp(over_life.x.as_ref())?,
            ramp(over_life.y.as_ref())?,
            ramp(over_life.z.as_ref())?,
        ],
        measures: [ramp(measure(0))?, ramp(measure(1))?, ramp(measure(2))?],
        erosion: ramp(erosion.map(|erosion| &erosion.threshold))?,
    })
}

/// With the unit vector `up` as y, the x that is nearest to the world's, as in `shaders/particle/vertex.glsl`.
fn across(up: Vec3) -> Vec3 {
    let side = if up.x.abs() < 0.999 { Vec3::X } else { Vec3::NEG_Z * up.x };
    side.reject_from_normalized(up).normalize()
}
