//! The node hierarchy: which nodes a file shows, and where each is.

use std::collections::HashSet;

use glam::{Mat4, Quat, Vec3};

use super::document::{Document, Integer, Node, damaged, item};

pub(super) struct NodeHierarchy {
    /// From each node's space to the world's. `None` for a node that no root leads to.
    transforms: Vec<Option<Mat4>>,
    /// The visible nodes of the scene, each before its children.
    pub shown: Vec<Integer>,
    /// Each node that a root leads to, after its parent and with it.
    pub parents: Vec<(Integer, Option<Integer>)>,
}

/// A node that waits for its turn, and what it inherits.
struct Visit {
    node: Integer,
    parent: Option<Integer>,
    is_shown: bool,
}

impl NodeHierarchy {
    /// The default scene, or where none is named the first that has nodes.
    pub fn new(document: &Document) -> Result<Self, String> {
        let scene = match document.scene {
            Some(index) => Some(item(&document.scenes, index, "scene")?),
            None => document.scenes.iter().find(|scene| !scene.nodes.is_empty()),
        };
        let nodes = &document.nodes;
        let mut hierarchy =
            Self { transforms: vec![None; nodes.len()], shown: Vec::new(), parents: Vec::new() };
        for &root in scene.iter().flat_map(|scene| &scene.nodes) {
            hierarchy.add_tree(nodes, root, true)?;
        }
        // Some exporters leave a skin's joints out of the scene.
        let children = nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children = HashSet::<usize>::from_iter(children.map(|child| child.0));
        for root in (0..nodes.len()).filter(|node| !children.contains(node)) {
            hierarchy.add_tree(nodes, Integer(root), false)?;
        }
        Ok(hierarchy)
    }

    pub fn transform(&self, node: Integer) -> Result<Mat4, String> {
        item(&self.transforms, node, "node")?.ok_or_else(|| not_a_tree(node))
    }

    /// Outside the scene, a node that is missing or already placed does no harm.
    fn add_tree(&mut self, nodes: &[Node], root: Integer, is_in_scene: bool) -> Result<(), String> {
        let mut pending = vec![Visit { node: root, parent: None, is_shown: is_in_scene }];
        while let Some(Visit { node: index, parent, is_shown }) = pending.pop() {
            if !is_in_scene && self.transforms.get(index.0) != Some(&None) {
                continue;
            }
            let node = item(nodes, index, "node")?;
            let transform = parent.and_then(|it| self.transforms[it.0]).unwrap_or_default()
                * local_transform(node);
            if self.transforms[index.0].replace(transform).is_some() {
                return Err(not_a_tree(index));
            }
            self.parents.push((index, parent));
            let is_shown = is_shown && is_visible(node);
            self.shown.extend(is_shown.then_some(index));
            let children = node.children.iter().flatten().rev();
            pending.extend(children.map(|&node| Visit { node, parent: Some(index), is_shown }));
        }
        Ok(())
    }
}

fn not_a_tree(node: Integer) -> String {
    damaged(&format!("node {} has two parents or is in a cycle", node.0))
}

fn is_visible(node: &Node) -> bool {
    node.extensions.as_ref().and_then(|it| it.visibility.as_ref()?.visible).unwrap_or(true)
}

fn local_transform(node: &Node) -> Mat4 {
    match node.matrix {
        Some(columns) => Mat4::from_cols_array(&columns),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

/// Scales, then rotates, then translates. What is missing changes nothing.
pub(super) fn compose(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation).normalize()),
        translation.map_or(Vec3::ZERO, Vec3::from),
    )
}
