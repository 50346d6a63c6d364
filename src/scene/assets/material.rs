//! The files of a material.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::{AssetLoader, Code};
use crate::files::{AssetSource, GENERATED_SHEETS, Mesh, SpriteSheet};
use crate::scene::Blend;
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct MaterialAssets {
    pub texture: Option<Arc<SpriteSheet>>,
    /// The columns and rows of the texture's frames.
    pub grid: [u32; 2],
    /// Centred, and with a longest side of 1.
    pub mesh: Option<Arc<Mesh>>,
    pub fragment: Option<Code>,
}

impl MaterialAssets {
    pub(super) fn load(loader: &AssetLoader) -> Result<Self> {
        let draw = &loader.system.draw;
        let texture = draw.texture.as_deref().map(|file| load_texture(loader, file)).transpose()?;
        let mesh = |file| {
            loader.cached(("fitted", file), || loader.read_mesh("draw.mesh", file).map(fitted))
        };
        let mesh = draw.mesh.as_deref().map(mesh);
        let fragment = draw.fragment.as_deref().map(|file| loader.code("draw.fragment", file));
        Ok(Self {
            grid: texture.as_ref().map_or(Ok([1, 1]), |sheet| grid(loader, sheet))?,
            texture,
            mesh: mesh.transpose()?,
            fragment: fragment.transpose()?,
        })
    }
}

fn load_texture(loader: &AssetLoader, file: &Path) -> Result<Arc<SpriteSheet>> {
    let is_premultiplied = loader.system.draw.blending() == Blend::Premultiplied;
    let read = |source: &AssetSource, path: &Path| {
        SpriteSheet::read(source, path, is_premultiplied).map(Arc::new)
    };
    // The inner `Arc` is the one that generated sheets share among all scenes.
    let read = || loader.read("draw.texture", file, &GENERATED_SHEETS, read);
    loader.cached((file, is_premultiplied), read).map(Arc::unwrap_or_clone)
}

fn grid(loader: &AssetLoader, sheet: &SpriteSheet) -> Result<[u32; 2]> {
    let flipbook = &loader.system.draw.flipbook;
    let columns = flipbook.columns.unwrap_or(sheet.grid[0]);
    let rows = flipbook.rows.unwrap_or(sheet.grid[1]);
    let (name, [width, height]) = (sheet.name.display(), sheet.size);
    let message = if sheet.grid != [1, 1] && sheet.grid != [columns, rows] {
        format!("{name} brings its own `columns` and `rows`; remove them")
    } else if columns > width || rows > height {
        format!("{name} has {width}x{height} pixels, too few for {columns}x{rows} frames")
    } else {
        return Ok([columns, rows]);
    };
    let key = format!("system.{}.draw.flipbook", loader.index);
    Err(Error::input(loader.scene.place(&key), message))
}

fn fitted(mut mesh: Mesh) -> Mesh {
    let low = mesh.positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
    let high = mesh.positions.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
    for position in &mut mesh.positions {
        *position = (*position - low.midpoint(high)) / (high - low).max_element();
    }
    mesh
}
