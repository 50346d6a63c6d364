//! The files of forces and colliders.

mod solids;

use std::path::Path as FilePath;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::AssetLoader;
use crate::files::{self, AssetSource, DistanceField, Grid, Mesh};
use crate::scene::{
    Collider, Color, Force, MeshCollider, Path, TargetForce, TargetShape, rotation_matrix,
};
use crate::{Error, Result};

/// The sizes of a mesh whose distances can be squared in 32-bit floats.
const MESH_SIZES: std::ops::RangeInclusive<f32> = 1e-9..=1e15;

#[derive(Clone)]
pub(crate) struct PhysicsAssets {
    /// One for each force.
    pub forces: Vec<Arc<Samples>>,
    /// One for each collider.
    pub colliders: Vec<Arc<Samples>>,
    /// The colliders that are drawn.
    pub solids: Vec<Solid>,
}

/// What a force or a collider has from its file.
pub(crate) enum Samples {
    None,
    Vectors(Grid<Vec3>),
    /// From 0 to 1, and at least two each way.
    Heights(Grid<f32>),
    /// Of the mesh as it is scaled and turned, around its origin.
    Distances(DistanceField),
}

/// A collider as it is drawn.
#[derive(Clone)]
pub(crate) struct Solid {
    /// Its index among its system's colliders.
    pub collider: usize,
    /// In world space, before the path's offset. Only its front faces are drawn.
    pub mesh: Arc<Mesh>,
    pub color: Color,
    pub roughness: Option<f32>,
    pub metallic: f32,
    /// Its normal, and minus its distance along that, if it is a plane.
    pub plane: Option<Vec4>,
    pub path: Option<Path>,
}

impl PhysicsAssets {
    pub(super) fn load(loader: &AssetLoader) -> Result<Self> {
        let forces = loader.system.force.iter().enumerate();
        let forces = forces.map(|(index, force)| load_force(loader, index, force));
        let mut assets =
            Self { forces: forces.collect::<Result<_>>()?, colliders: vec![], solids: vec![] };
        for (index, collider) in loader.system.collider.iter().enumerate() {
            let samples = load_collider(loader, index, collider)?;
            let keys = collider.common();
            if let Some(color) = keys.color {
                let mesh = surface(loader, index, collider, &samples)?;
                assets.solids.push(Solid {
                    collider: index,
                    mesh,
                    color,
                    roughness: keys.roughness,
                    metallic: keys.metallic,
                    plane: plane_of(collider),
                    path: keys.path.cloned(),
                });
            }
            assets.colliders.push(samples);
        }
        Ok(assets)
    }
}

fn plane_of(collider: &Collider) -> Option<Vec4> {
    let Collider::Plane(plane) = collider else { return None };
    let normal = Vec3::from(plane.normal).normalize();
    Some(normal.extend(-normal.dot(plane.point.into())))
}

/// A mesh file, as it is scaled and turned.
#[derive(Clone, Copy, Debug)]
struct PosedMesh<'a> {
    file: &'a FilePath,
    scale: f32,
    rotation: [f32; 3],
}

fn load_force(loader: &AssetLoader, index: usize, force: &Force) -> Result<Arc<Samples>> {
    match force {
        Force::Field(field) => loader.cached(("vectors", &field.file), || {
            let key = format!("force.{index}.file");
            loader.read(&key, &field.file, &[], files::read_vector_field).map(Samples::Vectors)
        }),
        Force::Target(TargetForce { shape: TargetShape::Mesh(target), .. }) => {
            let posed =
                PosedMesh { file: &target.file, scale: target.scale, rotation: target.rotation };
            let mesh = posed_mesh(loader, &format!("force.{index}.shape.file"), posed)?;
            distances(loader, &mesh, target.resolution)
        }
        _ => Ok(Arc::new(Samples::None)),
    }
}

/// What the kernels need of a collider's file.
fn load_collider(loader: &AssetLoader, index: usize, collider: &Collider) -> Result<Arc<Samples>> {
    match collider {
        Collider::HeightField(field) => loader.cached(("heights", &field.file), || {
            let read = |source: &AssetSource, path: &FilePath| {
                files::read_heights(source, path).map(widened).map(Samples::Heights)
            };
            loader.read(&format!("collider.{index}.file"), &field.file, &[], read)
        }),
        Collider::Mesh(solid) => {
            distances(loader, &collider_mesh(loader, index, solid)?, solid.resolution)
        }
        Collider::Plane(_)
        | Collider::Sphere(_)
        | Collider::Box(_)
        | Collider::Capsule(_)
        | Collider::Depth(_) => Ok(Arc::new(Samples::None)),
    }
}

/// A collider's surface in world space. It is made anew only when its shape or its place changes.
fn surface(
    loader: &AssetLoader,
    index: usize,
    collider: &Collider,
    samples: &Arc<Samples>,
) -> Result<Arc<Mesh>> {
    match (collider, &**samples) {
        (Collider::Plane(it), _) => {
            loader.cached(("plane", it.point, it.normal), || Ok(solids::plane(it)))
        }
        (Collider::Sphere(it), _) => {
            loader.cached(("sphere", it.center, it.radius, it.inside), || Ok(solids::sphere(it)))
        }
        (Collider::Box(it), _) => {
            let inputs = ("box", it.center, it.size, it.rotation, it.inside);
            loader.cached(inputs, || Ok(solids::cuboid(it)))
        }
        (Collider::Capsule(it), _) => {
            loader.cached(("capsule", it.from, it.to, it.radius), || Ok(solids::capsule(it)))
        }
        (Collider::HeightField(it), Samples::Heights(heights)) => {
            let inputs = ("ground", Arc::as_ptr(samples), it.position, it.size);
            loader.cached(inputs, || Ok(solids::ground(it, heights)))
        }
        (Collider::Mesh(it), _) => {
            let mesh = collider_mesh(loader, index, it)?;
            let make = || Ok(solids::model(Mesh::clone(&mesh), it.position.into()));
            loader.cached(("model", Arc::as_ptr(&mesh), it.position), make)
        }
        (Collider::Depth(_) | Collider::HeightField(_), _) => {
            loader.cached("no surface", || Ok(Mesh::default()))
        }
    }
}

fn distances(loader: &AssetLoader, mesh: &Arc<Mesh>, resolution: u32) -> Result<Arc<Samples>> {
    let inputs = ("distances", Arc::as_ptr(mesh), resolution);
    loader.cached(inputs, || Ok(Samples::Distances(mesh.distance_field(resolution))))
}

fn collider_mesh(loader: &AssetLoader, index: usize, solid: &MeshCollider) -> Result<Arc<Mesh>> {
    let posed = PosedMesh { file: &solid.file, scale: solid.scale, rotation: solid.rotation };
    posed_mesh(loader, &format!("collider.{index}.file"), posed)
}

fn posed_mesh(loader: &AssetLoader, key: &str, posed: PosedMesh) -> Result<Arc<Mesh>> {
    let mesh = loader.mesh(key, posed.file)?;
    loader.cached((Arc::as_ptr(&mesh), posed), || pose(loader, key, Mesh::clone(&mesh), posed))
}

fn pose(loader: &AssetLoader, key: &str, mesh: Mesh, posed: PosedMesh) -> Result<Mesh> {
    let PosedMesh { file, scale, rotation } = posed;
    let mesh = solids::placed(mesh, Vec3::splat(scale), rotation_matrix(rotation), Vec3::ZERO);
    let offsets = mesh.positions.iter().map(|position| position - mesh.positions[0]);
    let size = offsets.map(|offset| offset.abs().max_element()).fold(0.0, f32::max);
    if !MESH_SIZES.contains(&size) {
        let place = loader.scene.place(&format!("system.{}.{key}", loader.index));
        let (file, least, most) = (file.display(), MESH_SIZES.start(), MESH_SIZES.end());
        let message =
            format!("{file} is {size:e} across; change `scale` to make it {least:e} to {most:e}");
        return Err(Error::input(place, message));
    }
    Ok(mesh)
}

/// An image of one row or column, with that repeated.
fn widened(mut heights: Grid<f32>) -> Grid<f32> {
    if heights.size[0] == 1 {
        heights.values = heights.values.iter().flat_map(|&height| [height; 2]).collect();
        heights.size[0] = 2;
    }
    if heights.size[1] == 1 {
        heights.values.extend_from_within(..);
        heights.size[1] = 2;
    }
    heights
}
