//! The host's side of `kernels/collide/colliders.cl`.

use glam::{Mat3, Vec3};

use super::tables::Tables;
use super::variant::Variant;
use super::volume::Volume;
use crate::Result;
use crate::scene::{self, Assets, MAX_COLLIDERS, Samples, System, rotation_matrix};

/// A few units in the last place of a 32-bit float, as a share of it.
const ROUNDING: f32 = 4e-7;
/// Half the size of a container along an axis that particles cannot move on.
const ENDLESS: f32 = 1e16;

crate::structure! {
    /// The numbers of any kind of collider.
    #[derive(Default)]
    pub(crate) struct Collider {
        /// The origin of its frame of reference, before the path's offset.
        pub home: Vec3,
        /// That origin at the end of the step.
        pub center: Vec3,
        pub velocity: Vec3,
        pub x_axis: Vec3,
        /// Also a plane's normal, and a capsule's direction.
        pub y_axis: Vec3,
        pub z_axis: Vec3,
        /// Half its size along each axis.
        pub extent: Vec3,
        pub radius: f32,
        pub bounce: f32,
        pub friction: f32,
        /// The least that particles are kept off its surface.
        pub skin: f32,
        /// How far a way may dip into it after a contact. It is 0 unless it can be concave.
        pub slack: f32,
        pub kills: u32,
        /// Whether it is a plane or a container.
        pub encloses: u32,
        pub volume: Volume,
    }
}

pub(super) fn describe(
    system: &System,
    assets: &Assets,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<[Collider; MAX_COLLIDERS]> {
    let held_to = system.plane.map_or(Vec3::ZERO, |normal| Vec3::from(normal).normalize());
    let mut colliders = [Collider::default(); MAX_COLLIDERS];
    let mut kinds = Vec::new();
    for (index, (keys, samples)) in
        system.collider.iter().zip(&assets.physics.colliders).enumerate()
    {
        let (kind, numbers) = collider(keys, samples, held_to, tables)?;
        colliders[index] = numbers;
        // Particles never meet a plane that lies along their own.
        if kind != "plane" || !is_parallel(numbers.y_axis, held_to) {
            kinds.push((kind, index));
        }
    }
    let runs = kinds.chunk_by(|(kind, index), next| (*kind, index + 1) == *next);
    let runs = runs.map(|run| (run[0].0, format!("{}, {}", run[0].1, run[0].1 + run.len())));
    variant.list("EACH_RUN_OF_COLLIDERS", runs);
    variant.list("EACH_COLLIDER", kinds);
    variant.define("COLLIDER_COUNT", system.collider.len() as i32);
    variant.define("HAS_CURVED_COLLIDER", colliders.iter().any(|collider| collider.slack > 0.0));
    variant.define("HAS_PLANE", system.plane.is_some());
    Ok(colliders)
}

/// Whether a contact can end a particle's life.
pub(super) fn can_kill(system: &System) -> bool {
    system.collider.iter().any(|collider| collider.common().kill)
}

fn is_parallel(a: Vec3, b: Vec3) -> bool {
    a.dot(b).abs() > 1.0 - 1e-6
}

/// A collider's kind, as the kernels' functions are named, and its numbers. `held_to` is the
/// normal of the system's plane, or else zero.
fn collider(
    keys: &scene::Collider,
    samples: &Samples,
    held_to: Vec3,
    tables: &mut Tables,
) -> Result<(&'static str, Collider)> {
    let (kind, mut collider) = shape(keys, samples, tables)?;
    let common = keys.common();
    let points = common.path.iter().flat_map(|path| &path.points);
    let travel = points.map(|&point| Vec3::from(point).length()).fold(0.0, f32::max);
    let size = collider.extent.length() + collider.volume.extent.length() + collider.radius;
    let reach = collider.home.length() + size;
    // Only rounding across a flat face matters, and the kernels allow for that themselves.
    let is_flat = matches!(keys, scene::Collider::Plane(_) | scene::Collider::Box(_));
    collider.skin += ROUNDING * (if is_flat { 0.0 } else { reach } + 2.0 * travel + 1e-3);
    // A wall is thicker than rounding, so that it is clear which side a particle is on.
    collider.extent = collider.extent.max(Vec3::splat(4.0 * (collider.skin + ROUNDING * reach)));
    let axes = [collider.x_axis, collider.y_axis, collider.z_axis];
    if let Some(across) = axes.iter().position(|&axis| is_parallel(axis, held_to))
        && kind == "hollow_box"
    {
        collider.extent[across] = ENDLESS;
    }
    let (center, bounce, friction) = (collider.home, common.bounce, common.friction);
    Ok((kind, Collider { center, bounce, friction, kills: common.kill.into(), ..collider }))
}

fn shape(
    keys: &scene::Collider,
    samples: &Samples,
    tables: &mut Tables,
) -> Result<(&'static str, Collider)> {
    let at = |home: [f32; 3]| Collider { home: home.into(), ..Collider::default() };
    Ok(match *keys {
        scene::Collider::Plane(scene::PlaneCollider { point, normal, .. }) => {
            ("plane", Collider { y_axis: Vec3::from(normal).normalize(), encloses: 1, ..at(point) })
        }
        scene::Collider::Sphere(scene::SphereCollider {
            center, radius, inside: false, ..
        }) => ("sphere", Collider { radius, ..at(center) }),
        scene::Collider::Sphere(scene::SphereCollider { center, radius, .. }) => {
            ("hollow_sphere", Collider { radius, slack: 0.01 * radius, encloses: 1, ..at(center) })
        }
        scene::Collider::Box(scene::BoxCollider { center, size, rotation, inside, .. }) => {
            let Mat3 { x_axis, y_axis, z_axis } = rotation_matrix(rotation);
            let (extent, encloses) = (Vec3::from(size) / 2.0, inside.into());
            let kind = if inside { "hollow_box" } else { "box" };
            (kind, Collider { x_axis, y_axis, z_axis, extent, encloses, ..at(center) })
        }
        scene::Collider::Capsule(scene::CapsuleCollider { from, to, radius, .. }) => {
            let (from, to) = (Vec3::from(from), Vec3::from(to));
            let (y_axis, length) = (to - from).normalize_and_length();
            let (x_axis, extent) = (y_axis.any_orthonormal_vector(), Vec3::Y * length / 2.0);
            ("capsule", Collider { x_axis, y_axis, extent, radius, ..at(from.midpoint(to).into()) })
        }
        scene::Collider::HeightField(scene::HeightFieldCollider { position, size, .. }) => {
            let (volume, _) = Volume::add(samples, size.into(), tables)?;
            let cell = volume.per_cell.max_element().recip();
            // A steep slope magnifies the rounding of a place.
            let skin = 1e-5 * size[1];
            let slack = (0.25 * cell).clamp(0.005 * size[1], 0.02 * size[1]);
            ("height_field", Collider { volume, skin, slack, ..at(position) })
        }
        scene::Collider::Depth(scene::DepthCollider { thickness, .. }) => {
            // The tangent planes of neighbouring pixels never quite meet.
            let (skin, slack) = (1e-3 * thickness.min(1.0), 0.02 * thickness.min(1.0));
            ("depth", Collider { radius: thickness, skin, slack, ..at([0.0; 3]) })
        }
        scene::Collider::Mesh(scene::MeshCollider { position, .. }) => {
            let (volume, middle) = Volume::add(samples, Vec3::ZERO, tables)?;
            let (cell, home) = (volume.per_cell.x.recip(), Vec3::from(position) + middle);
            // The thinnest wall in a field is an eighth of a cell deep.
            ("mesh", Collider { volume, skin: 1e-3 * cell, slack: 0.05 * cell, ..at(home.into()) })
        }
    })
}
