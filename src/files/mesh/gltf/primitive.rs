//! The vertices and triangles of one primitive, with its morph targets applied.

use glam::{Mat3, Mat4, Vec3};

use super::accessors::Accessors;
use super::document::{Attributes, Integer, Primitive, damaged};

/// How a list of vertices makes triangles.
#[derive(Clone, Copy)]
pub(super) enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    /// `None` for points and lines, and where there are no positions.
    pub fn of(primitive: &Primitive) -> Option<Self> {
        primitive.attributes.get("POSITION")?;
        match primitive.mode {
            None | Some(Integer(4)) => Some(Self::List),
            Some(Integer(5)) => Some(Self::Strip),
            Some(Integer(6)) => Some(Self::Fan),
            Some(_) => None,
        }
    }

    pub fn triangle_count(self, index_count: usize) -> usize {
        match self {
            Self::List => index_count / 3,
            Self::Strip | Self::Fan => index_count.saturating_sub(2),
        }
    }

    /// Where the corners of triangle `n` are among the indices.
    fn corners(self, n: usize) -> [usize; 3] {
        match self {
            Self::List => [3 * n, 3 * n + 1, 3 * n + 2],
            Self::Strip => [n, n + 1 + n % 2, n + 2 - n % 2],
            Self::Fan => [0, n + 1, n + 2],
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// Of any length, and zero where the file gives none.
    pub normal: Vec3,
    /// Whether its transforms have reversed the winding of its triangles.
    pub is_mirrored: bool,
}

impl Vertex {
    pub fn transformed(self, transform: Mat4) -> Self {
        let linear = Mat3::from_mat4(transform);
        let handedness = linear.determinant().signum();
        // The inverse transpose, scaled by the determinant so that it always exists.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
        let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Self {
            position: linear * self.position + transform.w_axis.truncate(),
            normal: cofactors * self.normal * handedness,
            is_mirrored: self.is_mirrored != (handedness < 0.0),
        }
    }
}

pub(super) struct PrimitiveData {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

impl PrimitiveData {
    pub fn read(
        accessors: &mut Accessors,
        primitive: &Primitive,
        topology: Topology,
        morph_weights: &[f32],
    ) -> Result<Self, String> {
        let positions =
            morphed(accessors, primitive, morph_weights, "POSITION")?.unwrap_or_default();
        let normals = morphed(accessors, primitive, morph_weights, "NORMAL")?;
        let normals = normals.unwrap_or_else(|| vec![Vec3::ZERO; positions.len()]);
        let indices = match primitive.indices {
            Some(index) => accessors.integers::<1>(index)?.into_flattened(),
            None => (0..positions.len() as u32).collect(),
        };
        if indices.iter().any(|&index| index as usize >= positions.len()) {
            return Err(damaged("a triangle uses a vertex that is not there"));
        }
        if normals.len() != positions.len() {
            return Err(damaged("the counts of positions and normals differ"));
        }
        let vertex = |(position, normal)| Vertex { position, normal, is_mirrored: false };
        let triangle = |n| topology.corners(n).map(|at| indices[at]);
        Ok(Self {
            vertices: positions.into_iter().zip(normals).map(vertex).collect(),
            triangles: (0..topology.triangle_count(indices.len())).map(triangle).collect(),
        })
    }
}

/// The morph targets that have a weight, each with that weight.
pub(super) fn weighted_targets<'a>(
    primitive: &'a Primitive,
    weights: &'a [f32],
) -> impl Iterator<Item = (&'a Attributes, f32)> {
    let targets = primitive.targets.iter().flatten().zip(weights.iter().copied());
    targets.filter(|(_, weight)| *weight != 0.0)
}

/// The attribute `name`, plus each target's weighted displacement of it.
fn morphed(
    accessors: &mut Accessors,
    primitive: &Primitive,
    weights: &[f32],
    name: &str,
) -> Result<Option<Vec<Vec3>>, String> {
    let Some(base) = accessors.attribute(&primitive.attributes, name)? else { return Ok(None) };
    let mut vectors = Vec::from_iter(base.into_iter().map(Vec3::from_array));
    for (target, weight) in weighted_targets(primitive, weights) {
        let Some(displacements) = accessors.attribute(target, name)? else { continue };
        if displacements.len() != vectors.len() {
            return Err(damaged("a morph target and its mesh have different counts of vertices"));
        }
        for (vector, displacement) in vectors.iter_mut().zip(displacements) {
            *vector += weight * Vec3::from_array(displacement);
        }
    }
    Ok(Some(vectors))
}
