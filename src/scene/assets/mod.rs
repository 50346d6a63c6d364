//! Reads the files that a scene names.

mod custom;
mod emission;
mod material;
mod physics;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub(crate) use custom::CustomAssets;
pub(crate) use emission::EmissionAssets;
pub(crate) use material::MaterialAssets;
pub(crate) use physics::{PhysicsAssets, Samples, Solid};

use super::{Scene, System, suggest};
use crate::files::{self, Mesh};
use crate::{Error, Result};

/// What a path starts with to name something that the engine generates.
const BUILT_IN: &str = "builtin:";
const MAX_CODE_BYTES: u64 = 4 << 20;

/// The contents of the files that one system names.
pub(crate) struct Assets {
    pub emission: EmissionAssets,
    pub physics: PhysicsAssets,
    pub material: MaterialAssets,
    pub custom: CustomAssets,
}

/// A user's kernel or shader.
#[derive(Clone)]
pub(crate) struct Code {
    /// The path, as errors show it.
    pub name: String,
    pub text: String,
}

/// The things of one kind that the engine generates, by name.
type Generated<'a, T> = &'a [(&'a str, fn() -> T)];

/// Reads for one system, and blames the scene's line for what goes wrong.
struct Loader<'a> {
    scene: &'a Scene,
    system: &'a System,
    index: usize,
}

impl Scene {
    /// Gives the scene the file `name` from memory, such as from `include_bytes!`, in place of the
    /// one beside the scene. The bytes are kept in a temporary folder while the scene lives.
    pub fn add_file(&mut self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        let name = name.as_ref();
        if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(Error::misuse(
                "Scene::add_file",
                format!("{} is not a name within the scene's folder", name.display()),
            ));
        }
        // A clone of the scene must not see the change, so a folder that it shares is left alone.
        if self.given_files.last().is_none_or(|folder| Arc::strong_count(folder) > 1) {
            let folder = tempfile::tempdir().map_err(|cause| Error::file("keep", name, cause))?;
            self.given_files.push(Arc::new(folder));
        }
        let path = self.given_files[self.given_files.len() - 1].path().join(name);
        crate::atomic_file::write(&path, |file| std::io::Write::write_all(file, bytes.as_ref()))
    }

    /// Where a file that the scene names is.
    fn locate(&self, file: &Path) -> PathBuf {
        let mut given = self.given_files.iter().rev().map(|folder| folder.path().join(file));
        given.find(|path| path.is_file()).unwrap_or_else(|| self.source.folder.join(file))
    }

    /// Checks the scene, reads each system's files, and warns of what will come out wrong.
    pub(crate) fn load_assets(&self) -> Result<Vec<Assets>> {
        self.check_values()?;
        let load = |(index, system)| {
            let loader = Loader { scene: self, system, index };
            Ok(Assets {
                emission: EmissionAssets::load(&loader)?,
                physics: PhysicsAssets::load(&loader)?,
                material: MaterialAssets::load(&loader)?,
                custom: CustomAssets::load(&loader)?,
            })
        };
        let assets: Vec<_> = self.system.iter().enumerate().map(load).collect::<Result<_>>()?;
        self.report_lost_precision(&assets);
        Ok(assets)
    }
}

impl Loader<'_> {
    /// Reads `file`, which the system gives under `key`.
    fn load<T>(
        &self,
        key: &str,
        file: &Path,
        generated: Generated<T>,
        read: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<T> {
        let place = self.scene.place(&format!("system.{}.{key}", self.index));
        if let Some(name) = file.to_str().and_then(|text| text.strip_prefix(BUILT_IN)) {
            let names: Vec<_> = generated.iter().map(|(name, _)| *name).collect();
            let message = || format!("`{name}` is not built in; {}", suggest(name, &names));
            let found = generated.iter().find(|(known, _)| *known == name);
            return found.map(|(_, make)| make()).ok_or_else(|| Error::input(place, message()));
        }
        read(&self.scene.locate(file)).map_err(|error| match error {
            Error::File { .. } => {
                Error::input(place, format!("{error}; paths are relative to the scene file"))
            }
            error => error,
        })
    }

    fn mesh(&self, key: &str, file: &Path) -> Result<Mesh> {
        let generated: Generated<Mesh> = &[
            ("cube", Mesh::cube),
            ("sphere", Mesh::sphere),
            ("rock", Mesh::rock),
            ("torus", Mesh::torus),
        ];
        self.load(key, file, generated, files::read_mesh)
    }

    fn code(&self, key: &str, file: &Path) -> Result<Code> {
        self.load(key, file, &[], |path| {
            Ok(Code {
                name: path.display().to_string(),
                text: files::read_text(path, MAX_CODE_BYTES)?,
            })
        })
    }
}
