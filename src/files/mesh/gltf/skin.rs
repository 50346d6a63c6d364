//! Linear blend skinning: a vertex follows the weighted mean of its joints' matrices.

use std::iter::zip;

use glam::Mat4;

use super::accessors::Accessors;
use super::document::{Attributes, Integer, Skin, damaged, item};
use super::hierarchy::NodeHierarchy;

/// For each joint, the matrix from the mesh's space to the world's.
pub(super) fn joint_matrices(
    accessors: &mut Accessors,
    skin: &Skin,
    hierarchy: &NodeHierarchy,
) -> Result<Vec<Mat4>, String> {
    let matrix = |(&joint, inverse_bind): (_, Mat4)| Ok(hierarchy.transform(joint)? * inverse_bind);
    skin.joints.iter().zip(inverse_binds(accessors, skin)?).map(matrix).collect()
}

/// For each joint at least, the matrix from the mesh's space to its own.
pub(super) fn inverse_binds(accessors: &mut Accessors, skin: &Skin) -> Result<Vec<Mat4>, String> {
    let matrices = match skin.inverse_bind_matrices {
        Some(index) => accessors.floats(index)?.iter().map(Mat4::from_cols_array).collect(),
        None => vec![Mat4::IDENTITY; skin.joints.len()],
    };
    if matrices.len() < skin.joints.len() {
        return Err(damaged("a skin has more joints than inverse bind matrices"));
    }
    Ok(matrices)
}

/// The accessors of the joints and of the weights, for each set of four influences on a vertex.
pub(super) fn influence_sets(attributes: &Attributes) -> impl Iterator<Item = [Integer; 2]> {
    (0..).map_while(|set| {
        let accessor = |name| attributes.get(&format!("{name}_{set}")).copied();
        Some([accessor("JOINTS")?, accessor("WEIGHTS")?])
    })
}

/// The joints that move each vertex of a primitive, and by how much.
pub(super) struct Influences(Vec<InfluenceSet>);

struct InfluenceSet {
    joints: Vec<[u32; 4]>,
    weights: Vec<[f32; 4]>,
}

impl Influences {
    /// `None` for a primitive that has no joints.
    pub fn read(
        accessors: &mut Accessors,
        attributes: &Attributes,
        vertex_count: usize,
    ) -> Result<Option<Self>, String> {
        let mut sets = Vec::new();
        for [joints, weights] in influence_sets(attributes) {
            let (joints, weights) = (accessors.integers(joints)?, accessors.floats(weights)?);
            if [joints.len(), weights.len()] != [vertex_count; 2] {
                return Err(damaged("the counts of positions, joints and weights differ"));
            }
            sets.push(InfluenceSet { joints, weights });
        }
        Ok((!sets.is_empty()).then_some(Self(sets)))
    }

    /// A vertex's joints, each with its weight.
    pub fn of(&self, vertex: usize) -> impl Iterator<Item = (u32, f32)> {
        self.0.iter().flat_map(move |set| zip(set.joints[vertex], set.weights[vertex]))
    }

    /// The matrix that takes a vertex to the world.
    pub fn blend(&self, vertex: usize, joint_matrices: &[Mat4]) -> Result<Mat4, String> {
        let matrix = |joint: u32| item(joint_matrices, Integer(joint as usize), "joint").copied();
        let (mut sum, mut total) = (Mat4::ZERO, 0.0);
        for (joint, weight) in self.of(vertex).filter(|(_, weight)| *weight != 0.0) {
            sum += matrix(joint)? * weight;
            total += weight;
        }
        // Rounded weights miss a sum of 1, and a vertex that nobody painted has none.
        if total == 0.0 { matrix(self.0[0].joints[vertex][0]) } else { Ok(sum * total.recip()) }
    }
}
