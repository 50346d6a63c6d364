//! Reads the files that a scene names.

mod cache;
mod custom;
mod emission;
mod material;
mod physics;
mod scenery;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::fmt::Debug;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use cache::{AssetCache, CacheEntry};
pub(crate) use custom::CustomAssets;
pub(crate) use emission::{EmissionAssets, ModelSurface};
pub(crate) use material::MaterialAssets;
pub(crate) use physics::{PhysicsAssets, Samples, Solid};
pub(crate) use scenery::{Environment, Sky};

use super::{AnimatedModel, Scene, System, suggest};
use crate::files::{self, AssetSource, Mesh};
use crate::{Error, Result};

/// What a path starts with to name something that the engine generates.
const BUILT_IN: &str = "builtin:";
const MAX_CODE_BYTES: u64 = 4 << 20;

/// The contents of all the files that a scene names. It stands for those of its systems.
#[derive(Default)]
pub(crate) struct SceneAssets {
    systems: Vec<Assets>,
    pub models: Vec<AnimatedModel>,
    pub environment: Option<Environment>,
    cached: Vec<Arc<CacheEntry>>,
}

impl Deref for SceneAssets {
    type Target = [Assets];

    fn deref(&self) -> &[Assets] {
        &self.systems
    }
}

/// The contents of the files that one system names. A clone shares them.
#[derive(Clone)]
pub(crate) struct Assets {
    pub emission: Arc<EmissionAssets>,
    pub surface: Option<ModelSurface>,
    pub physics: PhysicsAssets,
    pub material: MaterialAssets,
    pub custom: CustomAssets,
    /// What a later load may reuse.
    cached: Vec<Arc<CacheEntry>>,
}

/// A user's kernel or shader.
#[derive(Clone)]
pub(crate) struct Code {
    /// The path, as errors show it.
    pub name: String,
    pub text: String,
    /// Where its includes are read from.
    pub includes: AssetSource,
}

/// The things of one kind that the engine generates, by name.
type Generated<'a, T> = &'a [(&'a str, fn() -> T)];

const GENERATED_MESHES: Generated<Mesh> =
    &[("cube", Mesh::cube), ("sphere", Mesh::sphere), ("rock", Mesh::rock), ("torus", Mesh::torus)];

/// Reads for a scene, and blames the scene's line for what goes wrong.
#[derive(Clone, Copy)]
struct FileLoader<'a> {
    scene: &'a Scene,
    cache: &'a AssetCache,
}

/// The same for one system.
struct AssetLoader<'a> {
    files: FileLoader<'a>,
    system: &'a System,
    index: usize,
}

impl<'a> Deref for AssetLoader<'a> {
    type Target = FileLoader<'a>;

    fn deref(&self) -> &FileLoader<'a> {
        &self.files
    }
}

impl Scene {
    /// Gives the scene the file `name` from memory, such as from `include_bytes!`, in place of the
    /// one on the disk. `name` is any path that the scene could give, such as `../assets/a.png`.
    /// A kernel's `#include`s and a glTF file's buffers may be given too.
    #[doc(alias("embed", "virtual file"))]
    pub fn add_file(&mut self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        let name = name.as_ref();
        if name.file_name().is_none() {
            let message = format!("{name:?} is not the name of a file");
            return Err(Error::misuse("Scene::add_file", message));
        }
        self.files.insert(&self.source.folder.join(name), bytes.as_ref());
        Ok(())
    }

    /// Checks the scene, reads each system's files, and warns of what will come out wrong.
    pub(crate) fn load_assets(&self) -> Result<SceneAssets> {
        self.reload_assets(&SceneAssets::default())
    }

    /// As [`load_assets`](Self::load_assets), but it shares with `earlier` whatever comes from the
    /// same unchanged files, and does not warn of those again.
    pub(crate) fn reload_assets(&self, earlier: &SceneAssets) -> Result<SceneAssets> {
        self.check_values()?;
        let cached = earlier.iter().flat_map(|assets| &assets.cached).chain(&earlier.cached);
        let cache = &AssetCache::new(&self.files, cached);
        let files = FileLoader { scene: self, cache };
        Ok(SceneAssets {
            models: (0..self.model.len()).map(|index| files.model(index)).collect::<Result<_>>()?,
            environment: files.environment()?,
            cached: cache.take_used(),
            systems: self.load_systems(cache, earlier)?,
        })
    }

    /// The same for its systems alone.
    pub(crate) fn reload_systems(&self, earlier: &[Assets]) -> Result<Vec<Assets>> {
        self.check_values()?;
        self.load_systems(
            &AssetCache::new(&self.files, earlier.iter().flat_map(|it| &it.cached)),
            earlier,
        )
    }

    fn load_systems(&self, cache: &AssetCache, earlier: &[Assets]) -> Result<Vec<Assets>> {
        let load = |(index, system)| {
            let loader = AssetLoader { files: FileLoader { scene: self, cache }, system, index };
            Ok(Assets {
                emission: EmissionAssets::load(&loader)?,
                surface: ModelSurface::load(&loader)?,
                physics: PhysicsAssets::load(&loader)?,
                material: MaterialAssets::load(&loader)?,
                custom: CustomAssets::load(&loader)?,
                cached: cache.take_used(),
            })
        };
        let assets: Vec<_> = self.system.iter().enumerate().map(load).collect::<Result<_>>()?;
        // The search for merged points sorts whole clouds, which is too slow for a slider.
        let is_new =
            |new: &Assets| !earlier.iter().any(|it| Arc::ptr_eq(&it.emission, &new.emission));
        if assets.iter().any(is_new) {
            self.report_lost_precision(&assets);
        }
        Ok(assets)
    }
}

impl FileLoader<'_> {
    /// The result of `make`, or an earlier one. `inputs` is all that it depends on but the contents
    /// of files. Another cached value is named there by its address, which its entry keeps unique.
    fn cached<T: Any + Send + Sync>(
        &self,
        inputs: impl Debug,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.cache.get_or_make(format!("{inputs:?} in {:?}", self.scene.source.folder), make)
    }

    /// Reads `file`, which the scene gives under `key`.
    fn read_at<T>(
        &self,
        key: &str,
        file: &Path,
        generated: Generated<T>,
        read: impl FnOnce(&AssetSource, &Path) -> Result<T>,
    ) -> Result<T> {
        let place = self.scene.place(key);
        if let Some(name) = file.to_str().and_then(|text| text.strip_prefix(BUILT_IN)) {
            let names: Vec<_> = generated.iter().map(|(name, _)| *name).collect();
            let message = || format!("`{name}` is not built in; {}", suggest(name, &names));
            let found = generated.iter().find(|(known, _)| *known == name);
            return found.map(|(_, make)| make()).ok_or_else(|| Error::input(place, message()));
        }
        read(&self.scene.files, &self.scene.source.folder.join(file)).map_err(|error| match error {
            Error::File { .. } => {
                Error::input(place, format!("{error}; paths are relative to the scene file"))
            }
            error => error,
        })
    }

    fn warn_of_file(&self, path: &Path, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.warn(&format!("{}: {warning}", path.display())));
    }

    fn warn(&self, warning: &str) {
        self.scene.warn_once(warning, format_args!("{warning}"));
    }
}

impl AssetLoader<'_> {
    /// Reads `file`, which the system gives under `key`.
    fn read<T>(
        &self,
        key: &str,
        file: &Path,
        generated: Generated<T>,
        read: impl FnOnce(&AssetSource, &Path) -> Result<T>,
    ) -> Result<T> {
        self.read_at(&format!("system.{}.{key}", self.index), file, generated, read)
    }

    fn mesh(&self, key: &str, file: &Path) -> Result<Arc<Mesh>> {
        self.cached(file, || self.read_mesh(key, file))
    }

    fn read_mesh(&self, key: &str, file: &Path) -> Result<Mesh> {
        self.read(key, file, GENERATED_MESHES, |source, path| {
            let (mesh, warnings) = files::read_mesh(source, path)?;
            self.warn_of_file(path, &warnings);
            Ok(mesh)
        })
    }

    fn code(&self, key: &str, file: &Path) -> Result<Code> {
        let read = |source: &AssetSource, path: &Path| {
            let text = source.read_text(path, MAX_CODE_BYTES)?;
            Ok(Code { name: path.display().to_string(), text, includes: source.clone() })
        };
        self.cached(file, || self.read(key, file, &[], read)).map(Arc::unwrap_or_clone)
    }
}
