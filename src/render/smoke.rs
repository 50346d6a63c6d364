//! Draws a grid of smoke from a shared 3D texture.

use glam::{UVec2, Vec3, Vec4};
use half::f16;

use super::{Layer, Shot, Stage, screen_program, shader_file};
use crate::gl::draw::{Blend, Draw, Geometry, Painter, Program};
use crate::gl::{self, Filter, Format, Texture};
use crate::interop::{Access, Interop, SharedTexture};
use crate::scene::{self, Gradient};
use crate::sim::{Smoke, SmokeBox};
use crate::{Camera, Result};

/// The heats at which the glow is tabulated.
const GLOW_STEPS: u32 = 256;
/// Where cells look larger than this many rays, fewer rays than pixels are marched.
const RAYS_PER_CELL: f32 = 3.0;
const MOST_PIXELS_PER_RAY: f32 = 8.0;

pub(crate) struct SmokeLook {
    pub texture: SharedTexture,
    keys: scene::Smoke,
    glow: Texture,
    /// For fewer rays than pixels.
    rays: Option<Layer>,
    march: Program,
    enlarge: Program,
    context: gl::Context,
}

impl SmokeLook {
    pub fn new(interop: &Interop, smoke: &Smoke) -> Result<Self> {
        let (context, keys, place) = (interop.gl(), smoke.keys(), smoke.place());
        let glow = Texture::new_2d(context, [GLOW_STEPS, 1], Format::Rgba16F)?;
        let texels = (0..GLOW_STEPS).flat_map(|step| {
            let heat = step as f32 / (GLOW_STEPS - 1) as f32;
            let light = color_at(&keys.glow, heat) * heat.powi(4) * keys.intensity * place.cell;
            light.min(Vec4::splat(f16::MAX.into())).to_array().map(f16::from_f32)
        });
        glow.write(bytemuck::cast_slice(&texels.collect::<Vec<_>>()))?;
        glow.set_filter(Filter::Linear)?;
        let march =
            [shader_file!("view.glsl"), shader_file!("lighting.glsl"), shader_file!("smoke.frag")];
        Ok(Self {
            texture: interop.texture_3d(place.cells, Format::Rgba16F, Access::Write)?,
            keys: keys.clone(),
            glow,
            rays: None,
            march: screen_program(context, &march)?,
            enlarge: screen_program(context, &[shader_file!("enlarge.frag")])?,
            context: context.clone(),
        })
    }

    /// Whether this was made for smoke like `smoke`.
    pub fn suits(&self, smoke: &Smoke) -> bool {
        self.keys == *smoke.keys() && self.texture.size() == smoke.place().cells
    }

    /// Lays the smoke over the stage's light, as far back as its depth.
    pub fn draw(
        &mut self,
        painter: &Painter,
        (stage, shot): (&Stage, &Shot),
        camera: &Camera,
        place: &SmokeBox,
    ) -> Result<()> {
        // The outlines of solids need every pixel.
        let spacing = stage.depth().map_or_else(|| pixels_per_ray(shot, place), |_| 1);
        let size = shot.view.size.to_array().map(|side| side.div_ceil(spacing));
        self.rays.take_if(|rays| rays.surface().size != size);
        if spacing > 1 && self.rays.is_none() {
            self.rays = Some(Layer::new(&self.context, size, Format::Rgba32F)?);
        }
        self.texture.gl().set_filter(Filter::Linear)?;
        let mut uniforms = shot.uniforms.clone();
        uniforms.extend([
            ("has_depth", stage.depth().is_some().into()),
            ("surface_size", UVec2::from(size).as_vec2().into()),
            ("eye", ((camera.position - place.low_corner) / place.cell).into()),
            ("cell", place.cell.into()),
            ("extinction", (self.keys.opacity * place.cell).into()),
            ("albedo", Vec4::from(self.keys.color.0).truncate().into()),
            ("hearth", hearth(&self.keys, place).into()),
        ]);
        let march = Draw {
            program: &self.march,
            geometry: Geometry::Screen,
            blend: Blend::Over,
            textures: &[
                ("smoke", self.texture.gl()),
                ("glow", &self.glow),
                ("scene_depth", stage.depth().unwrap_or(&self.glow)),
            ],
            uniforms: &uniforms,
        };
        let Some(rays) = &self.rays else { return painter.draw(stage.light.surface(), &march) };
        painter.draw(rays.surface(), &Draw { blend: Blend::Replace, ..march })?;
        let textures = &[("source", &rays.texture)];
        let enlarge = Draw { program: &self.enlarge, textures, uniforms: &[], ..march };
        painter.draw(stage.light.surface(), &enlarge)
    }
}

/// The middle and the radius, in cells, of the source that glows most.
fn hearth(keys: &scene::Smoke, place: &SmokeBox) -> Vec4 {
    let glows = keys.source.iter().map(|source| (source.radius * source.heat.powi(2), source));
    glows.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec4::W, |(_, source)| {
        let middle = (Vec3::from(source.position) - place.low_corner) / place.cell;
        middle.extend((source.radius / place.cell).max(1.0))
    })
}

/// Judged at the box's farthest corner, where cells look smallest.
fn pixels_per_ray(Shot { view, .. }: &Shot, place: &SmokeBox) -> u32 {
    let half = Vec3::from(place.cells.map(|count| count as f32)) * place.cell / 2.0;
    let to_w = view.to_clip.row(3);
    let farthest =
        to_w.dot((place.low_corner + half).extend(1.0)) + to_w.truncate().abs().dot(half);
    let pixels = place.cell * view.pixels_per_unit / farthest;
    ((pixels / RAYS_PER_CELL).min(MOST_PIXELS_PER_RAY) as u32).max(1)
}

fn color_at(Gradient(keys): &Gradient, at: f32) -> Vec4 {
    let first = keys.first().map_or(Vec4::ZERO, |key| key.1.0.into());
    keys.array_windows().fold(first, |color, [(start, from), (end, to)]| {
        let share = ((at - start) / (end - start).max(1e-20)).clamp(0.0, 1.0);
        color + (Vec4::from(to.0) - Vec4::from(from.0)) * share
    })
}
