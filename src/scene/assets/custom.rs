//! A system's own kernels.

use super::{AssetLoader, Code};
use crate::Result;
use crate::scene::Force;

#[derive(Clone)]
pub(crate) struct CustomAssets {
    /// With each one's index among the system's forces.
    pub forces: Vec<(usize, Code)>,
    pub update: Option<Code>,
}

impl CustomAssets {
    pub(super) fn load(loader: &AssetLoader) -> Result<Self> {
        let mut forces = Vec::new();
        for (index, force) in loader.system.force.iter().enumerate() {
            if let Force::Custom(custom) = force {
                forces.push((index, loader.code(&format!("force.{index}.file"), &custom.file)?));
            }
        }
        let update = loader.system.update.as_deref().map(|file| loader.code("update", file));
        Ok(Self { forces, update: update.transpose()? })
    }
}
