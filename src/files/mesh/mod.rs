//! Triangle meshes: read from files, generated, and baked into distance fields.

mod distance;
mod gltf;
mod obj;
mod revolved;
mod shapes;

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3, Vec4};

pub(crate) use self::distance::DistanceField;
use super::input::{extension, file_error};
use super::model::Model;
use super::{AssetSource, Bitmap};
use crate::Result;

const MAX_FILE_BYTES: u64 = 2 << 30;
const MAX_TRIANGLES: usize = 1 << 24;
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// Squares of distances must fit a float.
const MAX_COORDINATE: f32 = 1e18;
/// A face that turns further than this from a vertex's mean normal meets it at an edge.
const COS_SMOOTH_ANGLE: f32 = 0.866;

/// At least one triangle. Each has an area, and is counter-clockwise seen from its front.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mesh {
    pub positions: Vec<Vec3>,
    /// Of unit length, one for each position.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// One for each position, or none.
    pub attributes: Vec<VertexAttributes>,
}

/// What a material reads of a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VertexAttributes {
    /// From the bottom left of the texture.
    pub uv: Vec2,
    /// Linear.
    pub color: Vec4,
    /// Which of its file's [`MeshFile::textures`] it has.
    pub texture: u32,
}

impl VertexAttributes {
    pub fn at(uv: Vec2) -> Self {
        Self { uv, color: Vec4::ONE, texture: 0 }
    }
}

/// How much of a file is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MeshParts {
    Shape,
    /// With texture coordinates.
    Mapped,
    /// With its colours and their textures too.
    Colored,
}

pub(crate) struct MeshFile {
    pub mesh: Mesh,
    /// `None` is white.
    pub textures: Vec<Option<Bitmap>>,
    /// What was left out that may change the result.
    pub warnings: Vec<String>,
}

impl Mesh {
    pub fn to_model(&self) -> Model {
        Model::plain(&self.positions, &self.normals, &self.triangles)
    }

    /// Gives a mesh with no texture coordinates those of a unit cube: each face is mapped from the nearest axis.
    pub fn mapped(self) -> Self {
        if self.attributes.iter().any(|it| it.uv != Vec2::ZERO) {
            return self;
        }
        let mut mesh = Self::default();
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|at| self.positions[at as usize]);
            let facing = (b - a).cross(c - a);
            let axis = facing.abs().max_position();
            let up = if axis == 1 { Vec3::NEG_Z } else { Vec3::Y };
            let right = up.cross(Vec3::AXES[axis] * facing[axis].signum());
            mesh.triangles.push(corners.map(|at| {
                let (position, own) =
                    (self.positions[at as usize], self.attributes.get(at as usize));
                let mapped =
                    VertexAttributes::at(Vec2::new(position.dot(right), position.dot(up)) + 0.5);
                mesh.positions.push(position);
                mesh.normals.push(self.normals[at as usize]);
                mesh.attributes.push(VertexAttributes { uv: mapped.uv, ..*own.unwrap_or(&mapped) });
                mesh.positions.len() as u32 - 1
            }));
        }
        mesh
    }

    /// Itself turned inside out, and then as it is. Drawn with one side, a convex mesh is then in depth order.
    pub fn with_back_first(self) -> Self {
        let mut back = self.clone();
        back.normals.iter_mut().for_each(|normal| *normal = -*normal);
        back.triangles.iter_mut().for_each(|corners| corners.reverse());
        back.joined(self)
    }

    /// The triangles of both.
    pub fn joined(mut self, other: Self) -> Self {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|at| first + at)));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self.attributes.extend(other.attributes);
        self
    }
}

/// Reads all the triangles of an OBJ, glTF or GLB file, of at most 2 GiB and 2^24 triangles.
/// The warnings say what was left out that may change the shape.
pub(crate) fn read_mesh(source: &AssetSource, path: &Path) -> Result<(Mesh, Vec<String>)> {
    read_mesh_parts(source, path, MeshParts::Shape).map(|file| (file.mesh, file.warnings))
}

/// The same with the `parts` that a material needs.
pub(crate) fn read_mesh_parts(
    source: &AssetSource,
    path: &Path,
    parts: MeshParts,
) -> Result<MeshFile> {
    let mut faces = match extension(path).as_str() {
        "obj" => obj::read(source, path, parts)?,
        "gltf" | "glb" => gltf::read(source, path, parts)?,
        _ => {
            return Err(file_error(
                path,
                "meshes are read from .obj, .gltf and .glb; export it as one",
            ));
        }
    };
    let warnings = std::mem::take(&mut faces.warnings);
    let textures = std::mem::take(&mut faces.textures);
    let mesh = faces.into_mesh();
    if mesh.triangles.is_empty() {
        return Err(file_error(
            path,
            "there is no triangle with an area; export a mesh with faces",
        ));
    }
    Ok(MeshFile { mesh, textures, warnings })
}

/// Reads a glTF or GLB file with its materials and animations, or the shape in an OBJ file. The warnings say what was left out.
pub(crate) fn read_model(source: &AssetSource, path: &Path) -> Result<(Model, Vec<String>)> {
    match extension(path).as_str() {
        "gltf" | "glb" => gltf::model::read(source, path)
            .map(|(model, warnings)| (model.with_dissolve_order(), warnings)),
        _ => read_mesh(source, path).map(|(mesh, warnings)| (mesh.to_model(), warnings)),
    }
}

/// A corner of a face.
#[derive(Clone, Copy)]
struct Corner {
    position: u32,
    /// Zero where it is to be computed.
    normal: Vec3,
    uv: Vec2,
}

/// A mesh as it is being gathered.
#[derive(Default)]
struct Faces {
    positions: Vec<Vec3>,
    triangles: Vec<[Corner; 3]>,
    /// One for each position, or none. The corners have the texture coordinates.
    attributes: Vec<VertexAttributes>,
    textures: Vec<Option<Bitmap>>,
    /// What the file has that may change the shape, and was not read.
    warnings: Vec<String>,
}

impl Faces {
    fn add_position(&mut self, position: Vec3) -> Result<(), String> {
        if !position.is_finite() || position.abs().max_element() > MAX_COORDINATE {
            return Err(format!("a vertex is at {position}; keep it within {MAX_COORDINATE:e}"));
        }
        if self.positions.len() == MAX_VERTICES {
            return Err(format!("there are over {MAX_VERTICES} vertices; simplify the mesh"));
        }
        self.positions.push(position);
        Ok(())
    }

    /// The corners' positions must have been added.
    fn add_triangle(&mut self, corners: [Corner; 3]) -> Result<(), String> {
        if self.triangles.len() == MAX_TRIANGLES {
            return Err(format!("there are over {MAX_TRIANGLES} triangles; simplify the mesh"));
        }
        self.triangles.push(corners);
        Ok(())
    }

    fn points(&self, corners: &[Corner; 3]) -> [DVec3; 3] {
        corners.map(|corner| self.positions[corner.position as usize].as_dvec3())
    }

    fn face_normal(&self, corners: &[Corner; 3]) -> Option<Vec3> {
        let [a, b, c] = self.points(corners);
        Some((b - a).cross(c - a).try_normalize()?.as_vec3())
    }

    /// The mean of the face normals at each position, weighted by the angle of each face there.
    fn smooth_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for corners in &self.triangles {
            let Some(normal) = self.face_normal(corners) else { continue };
            let points = self.points(corners);
            for (at, corner) in corners.iter().enumerate() {
                let [next, previous] = [1, 2].map(|step| points[(at + step) % 3] - points[at]);
                sums[corner.position as usize] += normal * next.angle_between(previous) as f32;
            }
        }
        sums.into_iter().map(Vec3::normalize_or_zero).collect()
    }

    /// Drops faces with no area, and fills in normals: smooth on curves, flat beside edges.
    fn into_mesh(self) -> Mesh {
        let smooth = self.smooth_normals();
        let mut mesh = Mesh::default();
        let mut indices = HashMap::new();
        for corners in &self.triangles {
            let Some(flat) = self.face_normal(corners) else { continue };
            mesh.triangles.push(corners.map(|Corner { position, normal, uv }| {
                let smooth = smooth[position as usize];
                let computed = if smooth.dot(flat) > COS_SMOOTH_ANGLE { smooth } else { flat };
                // Adding zero turns -0 into 0, so that equal normals have equal bits.
                let normal = normal.normalize_or(computed) + Vec3::ZERO;
                let key = (
                    position,
                    normal.to_array().map(f32::to_bits),
                    uv.to_array().map(f32::to_bits),
                );
                *indices.entry(key).or_insert_with(|| {
                    mesh.positions.push(self.positions[position as usize]);
                    mesh.normals.push(normal);
                    let own = self.attributes.get(position as usize);
                    mesh.attributes.extend(own.map(|own| VertexAttributes { uv, ..*own }));
                    mesh.positions.len() as u32 - 1
                })
            }));
        }
        mesh
    }
}
