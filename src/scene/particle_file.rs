//! The scene that shows a particle file which is opened by itself.

use std::path::Path;

use super::{MAX_FILE_BYTES, Scene};
use crate::{Error, Result, files};

/// Above this size, a particle file is drawn as points.
const SPRITE_FILE_BYTES: u64 = 16 << 20;

impl Scene {
    /// Whether `path` is a particle file, and not a scene that was saved under such a name.
    pub(crate) fn is_particle_file(path: &Path) -> bool {
        let is_version =
            |line: &str| line.split_once('=').is_some_and(|(key, _)| key.trim() == "version");
        files::has_particle_extension(path)
            && !files::read_text(path, MAX_FILE_BYTES)
                .is_ok_and(|text| text.lines().any(is_version))
    }

    /// It has no camera position, so the view frames the file.
    pub(crate) fn around_particles(path: &Path, overrides: &[String]) -> Result<Self> {
        let unreadable = |cause| Error::file("read", path, cause);
        let is_large = path.metadata().map_err(unreadable)?.len() > SPRITE_FILE_BYTES;
        // Splats hold a photograph's colours, and its axes, in which y points down.
        let (picture, emit, draw) = match (files::has_gaussians(path), is_large) {
            (true, _) => (
                "[picture]\ntonemap = \"none\"\nbloom = 0\n\n",
                "rotation = [0, 0, 180]\n",
                "mode = \"gaussians\"",
            ),
            (false, true) => ("", "", "mode = \"points\""),
            (false, false) => ("", "", "blend = \"alpha\""),
        };
        let file = std::path::absolute(path).map_err(unreadable)?;
        let file = toml::Value::from(&*file.to_string_lossy());
        let text = format!(
            "version = 1\n\n[camera]\nturntable = 40\n\n{picture}[[system]]\n\n[system.emit]\nfile = {file}\n\
             center = true\n{emit}\n[system.draw]\n{draw}\n"
        );
        let mut scene = Self::read(&path.display().to_string(), &text, None, overrides)?;
        // The lines of this text are not those of the file that it is named after.
        if let Some(source) = std::sync::Arc::get_mut(&mut scene.source) {
            source.places.values_mut().for_each(|place| place.line = None);
        }
        Ok(scene)
    }
}
