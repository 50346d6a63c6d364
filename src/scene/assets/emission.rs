//! The files that particles are born from.

use std::path::Path;

use super::Loader;
use crate::files::{self, Bitmap, Mesh, PointCloud};
use crate::scene::Shape;
use crate::{Error, Place, Result};

pub(crate) struct EmissionAssets {
    pub cloud: Option<PointCloud>,
    pub mesh: Option<Mesh>,
    pub image: Option<Bitmap>,
}

impl EmissionAssets {
    pub(super) fn load(loader: &Loader) -> Result<Self> {
        let emit = &loader.system.emit;
        let read = |path: &Path| files::read_particles(path, emit.columns.as_deref());
        let cloud = |file| loader.load("emit.file", file, &[("tree", files::tree)], read);
        let (mut mesh, mut image) = (None, None);
        match &emit.shape {
            Some(Shape::Mesh(shape)) => mesh = Some(loader.mesh("emit.shape.file", &shape.file)?),
            Some(Shape::Image(shape)) => {
                image = Some(loader.load("emit.shape.file", &shape.file, &[], read_visible)?)
            }
            _ => {}
        }
        let cloud = emit.file.as_deref().map(cloud).transpose()?;
        for warning in cloud.iter().flat_map(|cloud| &cloud.warnings) {
            loader.scene.warn_once(warning, format_args!("{warning}"));
        }
        Ok(Self { cloud, mesh, image })
    }
}

fn read_visible(path: &Path) -> Result<Bitmap> {
    let image = files::read_image(path)?;
    if image.pixels.iter().all(|pixel| pixel[3] == 0) {
        return Err(Error::input(
            Place::named(path),
            "every pixel is transparent, so there is nowhere to be born",
        ));
    }
    Ok(image)
}
