//! The files of a material.

use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{AssetLoader, Code, GENERATED_MESHES};
use crate::files::{
    self, AssetSource, GENERATED_SHEETS, Mesh, MeshFile, MeshParts, SpriteSheet, TexelEncoding,
};
use crate::scene::{Blend, Curve, Draw, Geometry, TextureLayer};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct MaterialAssets {
    pub texture: Option<Arc<SpriteSheet>>,
    /// The columns and rows of the texture's frames.
    pub grid: [u32; 2],
    /// The mask, the noise and the normal map.
    pub layers: [Option<Arc<SpriteSheet>>; 3],
    /// Centred, and with a longest side of 1; or generated geometry with a radius of 1.
    pub mesh: Option<Arc<Mesh>>,
    pub fragment: Option<Code>,
}

/// A mesh, and its file's own textures as one sheet.
#[derive(Clone)]
struct TexturedMesh(Arc<Mesh>, Option<Arc<SpriteSheet>>);

impl MaterialAssets {
    pub(super) fn load(loader: &AssetLoader) -> Result<Self> {
        let draw = &loader.system.draw;
        let encoding = match draw.blending() == Blend::Premultiplied {
            true => TexelEncoding::PremultipliedSrgb,
            false => TexelEncoding::Srgb,
        };
        let texture = |file| load_texture(loader, "draw.texture", file, encoding);
        let texture = draw.texture.as_deref().map(texture).transpose()?;
        let (mesh, own_texture) = match (&draw.mesh, &draw.geometry) {
            (Some(file), _) => load_mesh(loader, file).map(|it| (Some(it.0), it.1))?,
            (None, Some(geometry)) => (
                Some(loader.cached((geometry, draw.draws_back_first()), || {
                    Ok(sided(draw, generated(geometry)))
                })?),
                None,
            ),
            (None, None) => (None, None),
        };
        if texture.is_some() && own_texture.is_some() {
            let place = loader.scene.place(&format!("system.{}.draw.texture", loader.index));
            let message = "`mesh_colors` brings the mesh's own textures; remove it or `texture`";
            return Err(Error::input(place, message));
        }
        let texture = texture.or(own_texture);
        let normals = |file| load_texture(loader, "draw.normal_map", file, TexelEncoding::Linear);
        let mut layers = [None, None, draw.normal_map.as_deref().map(normals).transpose()?];
        for (slot, (key, layer)) in
            layers.iter_mut().zip(draw.material.iter().flat_map(|it| it.layers()))
        {
            *slot = layer.map(|layer| load_layer(loader, key, layer)).transpose()?;
        }
        let fragment = draw.fragment.as_deref().map(|file| loader.code("draw.fragment", file));
        Ok(Self {
            grid: texture.as_ref().map_or(Ok([1, 1]), |sheet| grid(loader, sheet))?,
            texture,
            layers,
            mesh,
            fragment: fragment.transpose()?,
        })
    }
}

fn load_texture(
    loader: &AssetLoader,
    key: &str,
    file: &Path,
    encoding: TexelEncoding,
) -> Result<Arc<SpriteSheet>> {
    let read =
        |source: &AssetSource, path: &Path| SpriteSheet::read(source, path, encoding).map(Arc::new);
    // The inner `Arc` is the one that generated sheets share among all scenes.
    let read = || loader.read(key, file, &GENERATED_SHEETS, read);
    loader.cached((file, encoding), read).map(Arc::unwrap_or_clone)
}

fn load_layer(loader: &AssetLoader, name: &str, layer: &TextureLayer) -> Result<Arc<SpriteSheet>> {
    let key = format!("draw.material.{name}.texture");
    let sheet = load_texture(loader, &key, &layer.texture, TexelEncoding::Linear)?;
    if sheet.grid != [1, 1] {
        let message = format!(
            "{} is a sprite sheet; use it as the `texture` in `draw`",
            sheet.name.display()
        );
        return Err(Error::input(
            loader.scene.place(&format!("system.{}.{key}", loader.index)),
            message,
        ));
    }
    Ok(sheet)
}

fn load_mesh(loader: &AssetLoader, file: &Path) -> Result<TexturedMesh> {
    let draw = &loader.system.draw;
    let parts = match (draw.mesh_colors, draw.has_material()) {
        (true, _) => MeshParts::Colored,
        (false, true) => MeshParts::Mapped,
        (false, false) => MeshParts::Shape,
    };
    let load = || {
        let mut sheet = None;
        let mesh = fitted(loader.read("draw.mesh", file, GENERATED_MESHES, |source, path| {
            let MeshFile { mesh, textures, warnings } =
                files::read_mesh_parts(source, path, parts)?;
            loader.warn_of_file(path, &warnings);
            sheet =
                (!textures.is_empty()).then(|| Arc::new(SpriteSheet::of_frames(path, &textures)));
            Ok(mesh)
        })?);
        Ok(TexturedMesh(
            Arc::new(if parts == MeshParts::Shape { mesh } else { sided(draw, mesh.mapped()) }),
            sheet,
        ))
    };
    loader.cached(("fitted", file, parts, draw.draws_back_first()), load).map(Arc::unwrap_or_clone)
}

fn sided(draw: &Draw, mesh: Mesh) -> Mesh {
    if draw.draws_back_first() { mesh.with_back_first() } else { mesh }
}

/// The mesh that [`Geometry::measures`] multiply.
fn generated(geometry: &Geometry) -> Mesh {
    let tube = |segments, arc: f32, profile: Option<&Curve>| {
        let radius = |v: f32| profile.map_or(1.0, |curve| value_at(curve, v));
        Mesh::revolved(segments, arc.to_radians(), false, |v| {
            let [low, high] =
                [-0.5, 0.5].map(|half| (v + half / segments[1] as f32).clamp(0.0, 1.0));
            [Vec2::new(radius(v), v), Vec2::new(high - low, radius(low) - radius(high)).normalize()]
        })
    };
    match geometry {
        Geometry::Ring(it) => {
            Mesh::revolved(it.segments, it.arc.to_radians(), true, |_| [Vec2::X, Vec2::Y])
        }
        Geometry::Cylinder(it) => tube(it.segments, it.arc, it.profile.as_ref()),
        Geometry::Cone(it) => tube(it.segments, it.arc, None),
        Geometry::Dome(it) => Mesh::revolved(it.segments, it.arc.to_radians(), false, |v| {
            [Vec2::from((it.angle.to_radians() * (1.0 - v)).sin_cos()); 2]
        }),
    }
}

fn value_at(Curve(keys): &Curve, at: f32) -> f32 {
    let rise = |&[(start, from), (end, to)]: &[(f32, f32); 2]| {
        (to - from) * ((at - start) / (end - start).max(1e-20)).clamp(0.0, 1.0)
    };
    keys[0].1 + keys.array_windows().map(rise).sum::<f32>()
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
