//! `EXT_mesh_gpu_instancing`: copies of a node's mesh, placed in that node's space.

use glam::Mat4;

use super::accessors::Accessors;
use super::document::{Attributes, Document, damaged, item};
use super::hierarchy::compose;

pub(super) struct InstanceTransforms {
    count: usize,
    translations: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    scales: Vec<[f32; 3]>,
}

impl InstanceTransforms {
    /// With no attributes there is one, which stays where it is.
    pub fn count(document: &Document, attributes: &Attributes) -> Result<usize, String> {
        let mut common = None;
        for &index in attributes.values() {
            let count = item(&document.accessors, index, "accessor")?.count.0;
            if *common.get_or_insert(count) != count {
                return Err(damaged("the counts of the instances' attributes differ"));
            }
        }
        Ok(common.unwrap_or(1))
    }

    pub fn read(accessors: &mut Accessors, attributes: &Attributes) -> Result<Self, String> {
        Ok(Self {
            count: Self::count(accessors.document, attributes)?,
            translations: accessors.attribute(attributes, "TRANSLATION")?.unwrap_or_default(),
            rotations: accessors.attribute(attributes, "ROTATION")?.unwrap_or_default(),
            scales: accessors.attribute(attributes, "SCALE")?.unwrap_or_default(),
        })
    }

    pub fn transforms(&self) -> impl Iterator<Item = Mat4> {
        (0..self.count).map(|at| {
            let (translation, scale) = (self.translations.get(at), self.scales.get(at));
            compose(translation.copied(), self.rotations.get(at).copied(), scale.copied())
        })
    }
}
