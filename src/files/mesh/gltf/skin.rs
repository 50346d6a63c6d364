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
    let inverse_binds = match skin.inverse_bind_matrices {
        Some(index) => accessors.floats(index)?,
        None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
    };
    if inverse_binds.len() < skin.joints.len() {
        return Err(damaged("a skin has more joints than inverse bind matrices"));
    }
    let matrix = |(&joint, inverse_bind)| {
        Ok(hierarchy.transform(joint)? * Mat4::from_cols_array(inverse_bind))
    };
    skin.joints.iter().zip(&inverse_binds).map(matrix).collect()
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

    /// The matrix that takes a vertex to the world.
    pub fn blend(&self, vertex: usize, joint_matrices: &[Mat4]) -> Result<Mat4, String> {
        let matrix = |joint: u32| item(joint_matrices, Integer(joint as usize), "joint").copied();
        let influences = self.0.iter().flat_map(|set| zip(set.joints[vertex], set.weights[vertex]));
        let (mut sum, mut total) = (Mat4::ZERO, 0.0);
        for (joint, weight) in influences.filter(|(_, weight)| *weight != 0.0) {
            sum += matrix(joint)? * weight;
            total += weight;
        }
        // Rounded weights miss a sum of 1, and a vertex that nobody painted has none.
        if total == 0.0 { matrix(self.0[0].joints[vertex][0]) } else { Ok(sum * total.recip()) }
    }
}
