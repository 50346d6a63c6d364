//! glTF and GLB: the triangles of the default scene, as a viewer shows them before any animation.

mod accessors;
mod buffers;
mod document;
mod extensions;
mod glb;
mod hierarchy;
mod instancing;
mod limits;
mod materials;
pub(super) mod model;
mod placement;
mod primitive;
mod skin;

use std::path::Path;

use glam::{Mat4, Vec2};

use self::accessors::Accessors;
use self::buffers::Buffers;
use self::document::{Document, damaged};
use self::hierarchy::NodeHierarchy;
use self::instancing::InstanceTransforms;
use self::materials::Materials;
use self::placement::Placement;
use self::primitive::{PrimitiveData, Topology};
use self::skin::Influences;
use super::{Corner, Faces, MAX_FILE_BYTES, MeshParts, VertexAttributes};
use crate::files::AssetSource;
use crate::files::input::file_error;
use crate::{Error, Place, Result};

pub(super) fn read(source: &AssetSource, path: &Path, parts: MeshParts) -> Result<Faces> {
    open(source, path, |json, accessors| {
        let materials = Materials::new(json, parts).map_err(|why| damaged(&why.to_string()))?;
        read_scene(accessors, materials)
    })
}

/// Gives `read` the file's JSON and its arrays, and blames the file for what that finds wrong.
fn open<T>(
    source: &AssetSource,
    path: &Path,
    read: impl FnOnce(&str, &mut Accessors) -> Result<T, String>,
) -> Result<T> {
    let bytes = source.read_bytes(path, MAX_FILE_BYTES)?;
    let (json, binary) = glb::split(&bytes).map_err(|why| file_error(path, why))?;
    let json = encoding_rs::UTF_8.decode(json).0;
    let document: Document = serde_json::from_str(&json).map_err(|cause| {
        let why = format!("this is not glTF 2.0 ({cause}); export it again");
        Error::input(Place::line(path, cause.line().max(1)), why)
    })?;
    let buffers = Buffers::new(&document.buffers, source, path, binary);
    read(&json, &mut Accessors { document: &document, buffers })
        .map_err(|why| file_error(path, why))
}

fn read_scene(accessors: &mut Accessors, mut materials: Materials) -> Result<Faces, String> {
    let document = accessors.document;
    let mut faces = Faces { warnings: extensions::review(document)?, ..Faces::default() };
    let hierarchy = NodeHierarchy::new(document)?;
    let placements = Placement::all(document, &hierarchy)?;
    limits::check(document, &placements)?;
    if placements.iter().any(|it| it.skin.is_some() && !it.instances.is_empty()) {
        let warning = "glTF does not say where the instances of a skinned mesh go, so they may be \
                       misplaced; export without instancing";
        faces.warnings.push(warning.into());
    }
    for placement in &placements {
        add_placement(&mut faces, accessors, placement, &hierarchy, &mut materials)?;
    }
    faces.textures = materials.textures(accessors)?;
    Ok(faces)
}

/// In the specification's order: morph targets, then the skin or else the instance and the node.
fn add_placement(
    faces: &mut Faces,
    accessors: &mut Accessors,
    placement: &Placement,
    hierarchy: &NodeHierarchy,
    materials: &mut Materials,
) -> Result<(), String> {
    let instances = InstanceTransforms::read(accessors, placement.instances)?;
    let joints =
        placement.skin.map(|it| skin::joint_matrices(accessors, it, hierarchy)).transpose()?;
    for primitive in &placement.mesh.primitives {
        let Some(topology) = Topology::of(primitive) else { continue };
        let mut geometry =
            PrimitiveData::read(accessors, primitive, topology, placement.morph_weights)?;
        let mut transform = placement.transform;
        if let Some(joints) = &joints
            && let Some(influences) =
                Influences::read(accessors, &primitive.attributes, geometry.vertices.len())?
        {
            for (index, vertex) in geometry.vertices.iter_mut().enumerate() {
                *vertex = vertex.transformed(influences.blend(index, joints)?);
            }
            transform = Mat4::IDENTITY;
        }
        let attributes = materials.attributes(accessors, primitive, geometry.vertices.len())?;
        for instance in instances.transforms() {
            add_geometry(faces, &geometry, &attributes, transform * instance)?;
        }
    }
    Ok(())
}

fn add_geometry(
    faces: &mut Faces,
    geometry: &PrimitiveData,
    attributes: &[VertexAttributes],
    transform: Mat4,
) -> Result<(), String> {
    let first = faces.positions.len() as u32;
    let vertices = Vec::from_iter(geometry.vertices.iter().map(|it| it.transformed(transform)));
    for vertex in &vertices {
        faces.add_position(vertex.position)?;
    }
    faces.attributes.extend(attributes);
    let corner = |at: u32| Corner {
        position: first + at,
        normal: vertices[at as usize].normal,
        uv: attributes.get(at as usize).map_or(Vec2::ZERO, |it| it.uv),
    };
    for &[a, b, c] in &geometry.triangles {
        let facing_out = if vertices[a as usize].is_mirrored { [a, c, b] } else { [a, b, c] };
        faces.add_triangle(facing_out.map(corner))?;
    }
    Ok(())
}
