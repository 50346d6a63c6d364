//! The files that belong to no system: models, and the environment.

use std::path::Path;
use std::sync::Arc;

use super::{FileLoader, Generated};
use crate::files::{self, AssetSource, Mesh, Model, Panorama};
use crate::scene::{AnimatedModel, suggest};
use crate::{Error, Result};

/// The light from all around.
#[derive(Clone)]
pub(crate) enum Environment {
    Image(Arc<Panorama>),
    Sky(Sky),
}

/// A generated sky.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sky {
    Day,
    Sunset,
    Overcast,
    Night,
    Studio,
}

const SKIES: Generated<Environment> = &[
    ("day", || Environment::Sky(Sky::Day)),
    ("sunset", || Environment::Sky(Sky::Sunset)),
    ("overcast", || Environment::Sky(Sky::Overcast)),
    ("night", || Environment::Sky(Sky::Night)),
    ("studio", || Environment::Sky(Sky::Studio)),
];

const MODELS: Generated<Model> = &[
    ("cube", || Mesh::cube().to_model()),
    ("sphere", || Mesh::sphere().to_model()),
    ("rock", || Mesh::rock().to_model()),
    ("torus", || Mesh::torus().to_model()),
];

impl FileLoader<'_> {
    pub(super) fn environment(&self) -> Result<Option<Environment>> {
        let read = |source: &AssetSource, path: &Path| {
            Ok(Environment::Image(files::read_panorama(source, path)?.into()))
        };
        let load =
            |file| self.cached(file, || self.read_at("light.environment", file, SKIES, read));
        Ok(self.scene.light.environment.as_deref().map(load).transpose()?.map(Arc::unwrap_or_clone))
    }

    pub(super) fn model(&self, index: usize) -> Result<AnimatedModel> {
        let keys = &self.scene.model[index];
        let read = |source: &AssetSource, path: &Path| {
            let (model, warnings) = files::read_model(source, path)?;
            self.warn_of_file(path, &warnings);
            Ok(model)
        };
        let file = self.cached(&keys.file, || {
            self.read_at(&format!("model.{index}.file"), &keys.file, MODELS, read)
        })?;
        let names = Vec::from_iter(file.skeleton.clips.iter().map(|clip| clip.name.as_str()));
        if let Some(name) = keys.animation.as_deref().filter(|name| !names.contains(name)) {
            let remedy = if names.is_empty() {
                "it has none, so remove this".into()
            } else {
                suggest(name, &names)
            };
            let message = format!("{} has no animation {name:?}; {remedy}", keys.file.display());
            return Err(Error::input(
                self.scene.place(&format!("model.{index}.animation")),
                message,
            ));
        }
        Ok(AnimatedModel::new(self.scene, index, file))
    }
}
