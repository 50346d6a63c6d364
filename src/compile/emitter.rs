//! The host's side of `kernels/particle/spawn.cl`.

use glam::{DVec3, EulerRot, Mat3, Quat, Vec2, Vec3, Vec4};

use super::emitter_graph::EmitterGraph;
use super::lattice::Lattice;
use super::tables::Tables;
use super::variant::Variant;
use super::{shapes, stars};
use crate::Result;
use crate::files::PointCloud;
use crate::scene::{Assets, Force, Space, Trigger};

crate::structure! {
    #[derive(Default)]
    pub(crate) struct Emitter {
        pub position: Vec3,
        pub rotation: Mat3,
        /// The same as a quaternion.
        pub orientation: Vec4,
        /// The path's offsets at the start, the middle and the end of the step.
        pub travel: [Vec3; 3],
        /// The shape's measures; see `shapes.rs`.
        pub shape: Vec4,
        pub shape_end: Vec3,
        pub lattice: Lattice,
        pub steps: u32,
        /// The offset of the shape's triangles or pixels in the tables, and their number.
        pub items: u32,
        pub item_count: u32,
        /// The offset of the pose of a model.
        pub joints: u32,
        pub inherit_velocity: f32,
        pub direction: Vec3,
        pub cone_height: f32,
        pub speed: Vec2,
        pub lifetime: Vec2,
        pub mass: Vec2,
        /// The step in which the emitter starts.
        pub first_step: u32,
        /// The file's rows, and the offsets of its columns in the tables.
        pub rows: u32,
        pub positions: u32,
        pub velocities: u32,
        pub masses: u32,
        pub ages: u32,
        pub colors: u32,
        pub gaussians: u32,
        /// The index of the force that orbits go around.
        pub attractor: u32,
        pub eccentricity: Vec2,
        pub arms: f32,
        pub twist: f32,
        pub scatter: f32,
        pub tilt: f32,
        pub clumps: f32,
        pub clump_radius: Vec2,
        pub release_from: Vec3,
        /// The share of the front's way, per world unit.
        pub release_gradient: Vec3,
        pub release_time: Vec2,
        pub ragged: f32,
    }

    /// What a birth starts from: the moving emitter, or a parent's event.
    pub(crate) struct SpawnPoint {
        pub position: Vec3,
        pub velocity: Vec3,
        pub up: Vec3,
        pub color: Vec4,
        /// The seconds from then to the end of the step.
        pub age: f32,
        /// The row of the instance, in a loaded effect.
        pub instance: u32,
        /// For an event, the particle's id and the index of the collider that it struck. Otherwise
        /// `id` is the instance's seed.
        pub id: u32,
        pub collider: u32,
        /// How many came from the same emitter or parent before it.
        pub serial: u32,
        /// For an event, where the particle is stored, and its id in its system's window.
        pub slot: u32,
        pub window_id: u32,
        /// Which unbroken run of its emitter's births it is of, for ribbons.
        pub run: u32,
        /// Whether it is a parent's event.
        pub is_event: u32,
    }
}

/// For the system at `index`.
pub(super) fn describe(
    graph: &EmitterGraph,
    index: usize,
    assets: &Assets,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<Emitter> {
    let (scene, node) = (graph.scene, &graph.nodes[index]);
    let system = &scene.system[index];
    let emit = &system.emit;
    let from = emit.from.as_ref();
    variant.define("HAS_ROTATION", emit.rotation != [0.0; 3]);
    variant.define("HAS_EVEN_STEPS", emit.steps.is_some());
    variant.define("HAS_PATH", emit.path.is_some());
    variant.define("SPAWNS_AT_TARGET", emit.at_target);
    variant.define("IS_LOCAL", emit.space == Space::Local);
    variant.define("THROWS_OUTWARD", emit.outward);
    variant.define("INHERITS_COLOR", from.is_some_and(|from| from.inherit_color));
    variant.define("IS_BORN_OF_IMPACTS", from.is_some_and(|from| from.on == Trigger::Collision));
    variant.define("HAS_LIFETIME", emit.lifetime.is_some());
    variant.define("HAS_ORBIT", emit.orbit.is_some());
    variant.define("HAS_CLUMPS", emit.clumps.is_some());
    variant.define("HAS_RELEASE", emit.release.is_some());

    let orbit = emit.orbit.clone().unwrap_or_default();
    let clumps = emit.clumps.clone().unwrap_or_default();
    let release = emit.release.clone().unwrap_or_default();
    let front = Vec3::from(release.to) - Vec3::from(release.from);
    let attractor = system.force.iter().position(|force| matches!(force, Force::Attractor(_)));
    let [x, y, z] = emit.rotation.map(f32::to_radians);
    let shape = shapes::describe(emit.shape.as_ref(), assets, variant, tables)?;
    let stars = stars::describe(scene, system, variant, tables)?;
    let lattice = Lattice::of(system, node.scale);
    variant.define("HAS_LATTICE", lattice.count > 0);
    let cloud = assets.emission.cloud.as_ref();
    // Rounding a far file before it is moved would lose its detail, so the host places it.
    let is_placed = !emit.center && cloud.is_some_and(PointCloud::is_far);
    variant.define("FILE_IS_PLACED", is_placed);
    let transform = cloud.map(|cloud| scene.file_transform(index, cloud)).unwrap_or_default();
    let position = |point: DVec3| {
        if is_placed { transform.apply(point) } else { point - transform.pivot }.as_vec3()
    };
    let (orientation, direction) =
        (Quat::from_euler(EulerRot::ZYX, z, y, x), Vec3::from(emit.direction).normalize());
    Ok(Emitter {
        position: emit.position.into(),
        rotation: Mat3::from_euler(EulerRot::ZYX, z, y, x),
        inherit_velocity: emit.inherit_velocity,
        orientation: orientation.into(),
        steps: emit.steps.unwrap_or(1),
        direction: if emit.rotate_direction { orientation * direction } else { direction },
        cone_height: 2.0 * (emit.spread.to_radians() / 2.0).sin().powi(2),
        speed: emit.speed.into(),
        lifetime: emit.lifetime.map_or(Vec2::ZERO, Vec2::from),
        mass: stars.map_or(emit.mass.into(), |stars| Vec2::splat(stars.mass)),
        shape: shape.measures,
        shape_end: stars.map_or(shape.end, |stars| Vec3::X * stars.edge),
        items: stars.map_or(shape.items, |stars| stars.rows),
        item_count: stars.map_or(shape.item_count, |stars| stars.row_count),
        joints: shape.joints,
        lattice,
        first_step: node.schedule.first_step() as u32,
        attractor: attractor.unwrap_or(0) as u32,
        eccentricity: orbit.eccentricity.into(),
        arms: orbit.arms as f32,
        twist: orbit.twist.to_radians(),
        scatter: orbit.scatter.to_radians(),
        tilt: orbit.tilt.to_radians(),
        clumps: clumps.count as f32,
        clump_radius: clumps.radius.into(),
        release_from: release.from.into(),
        release_gradient: front / front.length_squared(),
        release_time: release.time.into(),
        ragged: release.ragged,
        ..file_columns(cloud, position, node.rows, variant, tables)?
    })
}

/// `position` gives what the tables hold for a point of the file.
fn file_columns(
    cloud: Option<&PointCloud>,
    position: impl Fn(DVec3) -> Vec3,
    rows: usize,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<Emitter> {
    fn column<T: Copy, const N: usize>(
        values: Option<&Vec<T>>,
        rows: usize,
        floats: impl Fn(T) -> [f32; N],
    ) -> Option<impl Iterator<Item = f32>> {
        let values = values?;
        Some((0..rows).flat_map(move |row| floats(values[file_row(row, rows, values.len())])))
    }
    macro_rules! add {
        ($flag:literal, $values:expr, $floats:expr) => {{
            let column = column(cloud.and_then($values), rows, $floats);
            variant.define($flag, column.is_some());
            tables.add(column.into_iter().flatten())?
        }};
    }
    let gaussians =
        cloud.and_then(|cloud| Some((cloud.gaussians.as_ref()?, cloud.positions.len())));
    variant.define("SH_DEGREE", gaussians.map_or(0, |(gaussians, _)| gaussians.degree as u32));
    let splats = gaussians.into_iter().flat_map(|(gaussians, count)| {
        (0..rows).flat_map(move |row| gaussians.row(file_row(row, rows, count))).copied()
    });
    Ok(Emitter {
        rows: rows.max(1) as u32,
        gaussians: tables.add(splats)?,
        positions: add!("HAS_FILE", |cloud| Some(&cloud.positions), |at| position(at).into()),
        velocities: add!("FILE_HAS_VELOCITIES", |cloud| cloud.velocities.as_ref(), Vec3::into),
        masses: add!("FILE_HAS_MASSES", |cloud| cloud.masses.as_ref(), |mass| [mass]),
        ages: add!("FILE_HAS_AGES", |cloud| cloud.ages.as_ref(), |age| [age]),
        colors: add!("FILE_HAS_COLORS", |cloud| cloud.colors.as_ref(), |c| [f32::from_le_bytes(c)]),
        ..Emitter::default()
    })
}

/// Which of a file's `count` points is the `row` of so many `rows`.
fn file_row(row: usize, rows: usize, count: usize) -> usize {
    (row as u64 * count as u64 / rows as u64) as usize
}
