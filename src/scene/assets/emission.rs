//! The files that particles are born from.

use std::path::Path;
use std::sync::Arc;

use super::AssetLoader;
use crate::files::{self, AssetSource, Bitmap, Mesh, PointCloud, SurfacePoint};
use crate::scene::{AnimatedModel, Mode, Shape};
use crate::{Error, Place, Result};

#[derive(Default)]
pub(crate) struct EmissionAssets {
    pub cloud: Option<PointCloud>,
    pub mesh: Option<Mesh>,
    pub image: Option<Bitmap>,
}

/// So many places on a model are chosen for births.
const SURFACE_POINTS: usize = 1 << 17;

/// A model that particles are born on.
#[derive(Clone)]
pub(crate) struct ModelSurface {
    pub model: AnimatedModel,
    pub points: Arc<Vec<SurfacePoint>>,
}

impl ModelSurface {
    pub(super) fn load(loader: &AssetLoader) -> Result<Option<Self>> {
        let Some(Shape::Model(shape)) = &loader.system.emit.shape else { return Ok(None) };
        let Some(index) = loader.scene.model_named(&shape.name) else { return Ok(None) };
        let model = loader.model(index)?;
        let points = loader
            .cached(Arc::as_ptr(&model.file), || Ok(model.file.surface_points(SURFACE_POINTS)))?;
        Ok(Some(Self { model, points }))
    }
}

impl EmissionAssets {
    pub(super) fn load(loader: &AssetLoader) -> Result<Arc<Self>> {
        let emit = &loader.system.emit;
        let (mesh_file, image_file) = match &emit.shape {
            Some(Shape::Mesh(shape)) => (Some(&*shape.file), None),
            Some(Shape::Image(shape)) => (None, Some(&*shape.file)),
            _ => (None, None),
        };
        let has_gaussians = loader.system.draw.mode == Mode::Gaussians;
        let read_cloud = |source: &AssetSource, path: &Path| {
            let cloud = match has_gaussians {
                true => files::read_gaussians(source, path)?,
                false => files::read_particles(source, path, emit.columns.as_deref())?,
            };
            cloud.warnings.iter().for_each(|warning| loader.warn(warning));
            Ok(cloud)
        };
        let mesh = |file| loader.read_mesh("emit.shape.file", file);
        let image = |file| loader.read("emit.shape.file", file, &[], read_visible);
        let cloud = |file| loader.read("emit.file", file, &[("tree", files::tree)], read_cloud);
        loader.cached((mesh_file, image_file, &emit.file, &emit.columns, has_gaussians), || {
            Ok(Self {
                mesh: mesh_file.map(mesh).transpose()?,
                image: image_file.map(image).transpose()?,
                cloud: emit.file.as_deref().map(cloud).transpose()?,
            })
        })
    }
}

fn read_visible(source: &AssetSource, path: &Path) -> Result<Bitmap> {
    let image = files::read_image(source, path)?;
    if image.pixels.iter().all(|pixel| pixel[3] == 0) {
        return Err(Error::input(
            Place::named(path),
            "every pixel is transparent, so there is nowhere to be born",
        ));
    }
    Ok(image)
}
