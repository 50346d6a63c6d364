//! The host's side of `kernels/particle/forces.cl`.

use glam::Vec3;

use super::tables::Tables;
use super::variant::Variant;
use super::volume::Volume;
use crate::Result;
use crate::scene::{self, Assets, Curve, FieldMode, MAX_FORCES, Samples, System, TargetShape};

/// The macro that calls the user's function for the force of an index.
const CUSTOM: &str = "APPLY_CUSTOM";

crate::structure! {
    /// The numbers of any kind of force.
    #[derive(Default)]
    pub(crate) struct Force {
        pub vector: Vec3,
        /// Of unit length.
        pub axis: Vec3,
        pub strength: f32,
        pub length: f32,
        pub rate: f32,
        /// Drag, per second.
        pub damping: f32,
        pub count: u32,
        /// The offset of a curve in the tables.
        pub ramps: u32,
        pub volume: Volume,
    }
}

/// The function that applies a force, and its numbers.
type Described = (&'static str, Force);

pub(super) fn describe(
    system: &System,
    assets: &Assets,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<[Force; MAX_FORCES]> {
    let described = system.force.iter().zip(&assets.physics.forces);
    let described = described.map(|(keys, samples)| force(keys, samples, tables));
    let (functions, forces): (Vec<_>, Vec<_>) = described.collect::<Result<_>>()?;
    variant.define("HAS_DRAG", system.force.iter().any(can_drag));
    let named = |(function, index)| match function {
        CUSTOM => (format!("{CUSTOM}({index})"), index),
        _ => (function.to_owned(), index),
    };
    variant.list("EACH_FORCE", functions.into_iter().zip(0..).map(named));
    Ok(std::array::from_fn(|index| forces.get(index).copied().unwrap_or_default()))
}

/// The force that `keys` have been `compiled` to, with its position or its vector set to `to`. `None` for a
/// kind that has neither.
pub(crate) fn moved_force(keys: &scene::Force, compiled: Force, to: Vec3) -> Option<Force> {
    use scene::Force::*;
    Some(match keys {
        Custom(_) | Drag(_) | Turbulence(_) => return None,
        Gravity(_) | Attractor(_) | Vortex(_) | Radial(_) | Field(_) => {
            Force { vector: to, ..compiled }
        }
        Wind(wind) => Force { vector: to, strength: wind.gusts * to.length(), ..compiled },
        // The middle of a line or a mesh is off the position.
        Target(target) => {
            Force { vector: to + (compiled.vector - Vec3::from(target.position)), ..compiled }
        }
    })
}

fn can_drag(force: &scene::Force) -> bool {
    match force {
        scene::Force::Drag(_) | scene::Force::Wind(_) | scene::Force::Target(_) => true,
        scene::Force::Field(field) => field.mode == FieldMode::Velocity,
        scene::Force::Gravity(_)
        | scene::Force::Attractor(_)
        | scene::Force::Turbulence(_)
        | scene::Force::Vortex(_)
        | scene::Force::Radial(_)
        | scene::Force::Custom(_) => false,
    }
}

fn force(force: &scene::Force, samples: &Samples, tables: &mut Tables) -> Result<Described> {
    let none = Force::default();
    Ok(match force {
        scene::Force::Gravity(gravity) => {
            ("apply_gravity", Force { vector: gravity.acceleration.into(), ..none })
        }
        scene::Force::Custom(_) => (CUSTOM, none),
        scene::Force::Drag(drag) => match &drag.over_life {
            Some(curve) => drag_over_life(drag.coefficient, curve, tables)?,
            None => ("apply_drag", Force { strength: drag.coefficient, ..none }),
        },
        &scene::Force::Attractor(scene::Attractor { position, strength, softening }) => (
            "apply_attractor",
            Force { vector: position.into(), strength, length: softening, ..none },
        ),
        &scene::Force::Turbulence(scene::Turbulence { strength, size, speed, octaves }) => (
            "apply_turbulence",
            Force { strength, length: size, rate: speed, count: octaves, ..none },
        ),
        &scene::Force::Vortex(scene::Vortex { position, axis, strength, radius, pull }) => {
            let (vector, axis) = (position.into(), Vec3::from(axis).normalize());
            ("apply_vortex", Force { vector, axis, strength, length: radius, rate: pull, ..none })
        }
        &scene::Force::Radial(scene::Radial { position, strength, radius, falloff }) => {
            let (vector, length) = (position.into(), radius.unwrap_or(f32::INFINITY));
            ("apply_radial", Force { vector, strength, length, rate: falloff, ..none })
        }
        &scene::Force::Wind(scene::Wind { velocity, coefficient, gusts, gust_size }) => {
            let vector = Vec3::from(velocity);
            let strength = gusts * vector.length();
            (
                if gusts > 0.0 { "apply_gusty_wind" } else { "apply_wind" },
                Force { vector, strength, length: gust_size, damping: coefficient, ..none },
            )
        }
        scene::Force::Field(field) => {
            let (volume, _) = Volume::add(samples, field.size.into(), tables)?;
            let (strength, damping) = match field.mode {
                FieldMode::Acceleration => (field.strength, 0.0),
                FieldMode::Velocity => (field.strength * field.coefficient, field.coefficient),
            };
            (
                if field.tile { "apply_tiled_field" } else { "apply_field" },
                Force { vector: field.center.into(), strength, damping, volume, ..none },
            )
        }
        scene::Force::Target(keys) => target(keys, samples, tables)?,
    })
}

fn drag_over_life(coefficient: f32, Curve(keys): &Curve, tables: &mut Tables) -> Result<Described> {
    let ramps = keys.array_windows().flat_map(|[(start, from), (end, to)]| {
        [*start, 1.0 / (end - start).max(1e-20), coefficient * (to - from)]
    });
    let force = Force {
        strength: coefficient * keys.first().map_or(1.0, |key| key.1),
        count: keys.len().saturating_sub(1) as u32,
        ramps: tables.add(ramps)?,
        ..Force::default()
    };
    Ok(("apply_drag_over_life", force))
}

fn target(
    target: &scene::TargetForce,
    samples: &Samples,
    tables: &mut Tables,
) -> Result<Described> {
    let &scene::TargetForce { position, strength, damping, .. } = target;
    let spring = Force { vector: position.into(), strength, damping, ..Force::default() };
    let mut filling = |size| -> Result<Force> {
        let (volume, middle) = Volume::add(samples, size, tables)?;
        Ok(Force { vector: spring.vector + middle, volume, ..spring })
    };
    Ok(match &target.shape {
        TargetShape::Sphere(ball) => {
            ("apply_sphere_target", Force { length: ball.radius, ..spring })
        }
        TargetShape::Box(cuboid) => ("apply_box_target", filling(cuboid.size.into())?),
        TargetShape::Mesh(_) => ("apply_mesh_target", filling(Vec3::ZERO)?),
        TargetShape::Ring(ring) => {
            let axis = Vec3::from(ring.axis).normalize();
            ("apply_ring_target", Force { axis, length: ring.radius, ..spring })
        }
        TargetShape::Line(line) => {
            let (from, to) = (Vec3::from(line.from), Vec3::from(line.to));
            let (axis, length) = (to - from).normalize_and_length();
            let vector = spring.vector + from.midpoint(to);
            ("apply_line_target", Force { vector, axis, length: length / 2.0, ..spring })
        }
    })
}
