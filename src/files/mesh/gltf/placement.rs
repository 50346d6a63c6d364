//! The meshes that a file shows, each with what its node does to it.

use glam::Mat4;

use super::document::{Attributes, Document, Integer, Mesh, Skin, item};
use super::hierarchy::NodeHierarchy;

static NOT_INSTANCED: Attributes = Attributes::new();

/// One use of a mesh.
pub(super) struct Placement<'a> {
    pub mesh: &'a Mesh,
    pub node: Option<Integer>,
    /// The node's. It does not apply to a skinned primitive, which its joints place.
    pub transform: Mat4,
    pub morph_weights: &'a [f32],
    pub skin: Option<&'a Skin>,
    pub instances: &'a Attributes,
}

impl<'a> Placement<'a> {
    /// A file with no scene is a library, and gives each of its meshes once.
    pub fn all(document: &'a Document, hierarchy: &NodeHierarchy) -> Result<Vec<Self>, String> {
        if document.scenes.is_empty() {
            return Ok(document.meshes.iter().map(Self::alone).collect());
        }
        let mut placements = Vec::new();
        for &index in &hierarchy.shown {
            let node = item(&document.nodes, index, "node")?;
            let Some(mesh) = node.mesh else { continue };
            let alone = Self::alone(item(&document.meshes, mesh, "mesh")?);
            let instancing = node.extensions.as_ref().and_then(|it| it.instancing.as_ref());
            placements.push(Self {
                mesh: alone.mesh,
                node: Some(index),
                transform: hierarchy.transform(index)?,
                morph_weights: node.weights.as_deref().unwrap_or(alone.morph_weights),
                skin: node.skin.map(|skin| item(&document.skins, skin, "skin")).transpose()?,
                instances: instancing.map_or(alone.instances, |it| &it.attributes),
            });
        }
        Ok(placements)
    }

    fn alone(mesh: &'a Mesh) -> Self {
        let morph_weights = mesh.weights.as_deref().unwrap_or_default();
        Self {
            mesh,
            node: None,
            transform: Mat4::IDENTITY,
            morph_weights,
            skin: None,
            instances: &NOT_INSTANCED,
        }
    }
}
