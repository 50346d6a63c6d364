//! Triangle meshes: read from files, generated, and baked into distance fields.

mod distance;
mod gltf;
mod obj;
mod shapes;

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec3, Vec3};

pub(crate) use self::distance::DistanceField;
use super::AssetSource;
use super::input::{extension, file_error};
use crate::Result;

const MAX_FILE_BYTES: u64 = 2 << 30;
const MAX_TRIANGLES: usize = 1 << 24;
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// Squares of distances must fit a float.
const MAX_COORDINATE: f32 = 1e18;
/// A face that turns further than this from a vertex's mean normal meets it at an edge.
const COS_SMOOTH_ANGLE: f32 = 0.866;

/// At least one triangle. Each has an area, and is counter-clockwise seen from its front.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mesh {
    pub positions: Vec<Vec3>,
    /// Of unit length, one for each position.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The triangles of both.
    pub fn joined(mut self, other: Self) -> Self {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|at| first + at)));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self
    }
}

/// Reads all the triangles of an OBJ, glTF or GLB file, of at most 2 GiB and 2^24 triangles.
/// The warnings say what was left out that may change the shape.
pub(crate) fn read_mesh(source: &AssetSource, path: &Path) -> Result<(Mesh, Vec<String>)> {
    let mut faces = match extension(path).as_str() {
        "obj" => obj::read(source, path)?,
        "gltf" | "glb" => gltf::read(source, path)?,
        _ => {
            return Err(file_error(
                path,
                "meshes are read from .obj, .gltf and .glb; export it as one",
            ));
        }
    };
    let warnings = std::mem::take(&mut faces.warnings);
    let mesh = faces.into_mesh();
    if mesh.triangles.is_empty() {
        return Err(file_error(
            path,
            "there is no triangle with an area; export a mesh with faces",
        ));
    }
    Ok((mesh, warnings))
}

/// A corner of a face.
#[derive(Clone, Copy)]
struct Corner {
    position: u32,
    /// Zero where it is to be computed.
    normal: Vec3,
}

/// A mesh as it is being gathered.
#[derive(Default)]
struct Faces {
    positions: Vec<Vec3>,
    triangles: Vec<[Corner; 3]>,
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
        let mut mesh = Mesh { positions: Vec::new(), normals: Vec::new(), triangles: Vec::new() };
        let mut indices = HashMap::new();
        for corners in &self.triangles {
            let Some(flat) = self.face_normal(corners) else { continue };
            mesh.triangles.push(corners.map(|Corner { position, normal }| {
                let smooth = smooth[position as usize];
                let computed = if smooth.dot(flat) > COS_SMOOTH_ANGLE { smooth } else { flat };
                // Adding zero turns -0 into 0, so that equal normals have equal bits.
                let normal = normal.normalize_or(computed) + Vec3::ZERO;
                let key = (position, normal.to_array().map(f32::to_bits));
                *indices.entry(key).or_insert_with(|| {
                    mesh.positions.push(self.positions[position as usize]);
                    mesh.normals.push(normal);
                    mesh.positions.len() as u32 - 1
                })
            }));
        }
        mesh
    }
}
