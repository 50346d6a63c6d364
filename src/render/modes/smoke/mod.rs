//! Volumetric smoke: kernels light its grid into a shared 3D texture, and a shader marches through that.

mod lighting;

use glam::{UVec2, Vec3, Vec4};
use half::f16;
use lighting::GridLighting;

use super::PassContext;
use crate::Result;
use crate::cl::{self, Buffer};
use crate::gl::draw::Blend;
use crate::gl::{Filter, Format};
use crate::interop::{Access, SharedTexture};
use crate::render::backend::{Backend, ScreenDraw};
use crate::render::lighting::rgb;
use crate::render::textures::{RenderTexture, get_or_make};
use crate::render::view::View;
use crate::scene::{self, Gradient};
use crate::sim::smoke::{SmokeBox, SmokeSolver};

/// The heats at which the glow is tabulated.
const GLOW_STEPS: u32 = 256;
/// Where cells look larger than this many rays, fewer rays than pixels are marched.
const RAYS_PER_CELL: f32 = 3.0;
const MOST_PIXELS_PER_RAY: f32 = 8.0;
const MARCH: &str = "shaders/volume/smoke.frag";
const UPSAMPLE: &str = "shaders/common/upsample.frag";

/// What draws one grid of smoke.
pub(in crate::render) struct SmokeRenderer {
    /// The grid, and the table of the glow by heat.
    pub textures: [SharedTexture; 2],
    pub kernels: SmokeKernels,
    /// For fewer rays than pixels.
    rays: Option<RenderTexture>,
}

/// What fills the textures.
pub(in crate::render) struct SmokeKernels {
    lighting: GridLighting,
    glow: Buffer<f16>,
}

impl SmokeRenderer {
    pub fn new(backend: &Backend, smoke: &SmokeSolver) -> Result<Self> {
        let interop = &backend.interop;
        // Only some sizes of image need it, and a resize links nothing.
        backend.program(UPSAMPLE)?;
        Ok(Self {
            textures: [
                interop.texture_3d(smoke.bounds().cells, Format::Rgba16F, Access::Write)?,
                interop.texture_2d([GLOW_STEPS, 1], Format::Rgba16F, Access::Write)?,
            ],
            kernels: SmokeKernels {
                lighting: GridLighting::new(backend, smoke)?,
                glow: Buffer::new(interop.cl(), 4 * GLOW_STEPS as usize)?,
            },
            rays: None,
        })
    }

    /// Whether this was made for a grid of the size of that of `smoke`.
    pub fn suits(&self, smoke: &SmokeSolver) -> bool {
        self.textures[0].size() == smoke.bounds().cells
    }

    /// Lays the smoke over the target, as far back as its depth.
    pub fn draw(&mut self, pass: PassContext, smoke: &SmokeSolver) -> Result<()> {
        let PassContext { backend, view, target } = pass;
        let (keys, bounds) = (smoke.keys(), smoke.bounds());
        // The outlines of solids need every pixel.
        let spacing = if target.depth().is_some() { 1 } else { pixels_per_ray(view, &bounds) };
        let size = view.size().map(|side| side.div_ceil(spacing));
        let [grid, glow] = self.textures.each_ref().map(SharedTexture::gl);
        grid.set_filter(Filter::Linear)?;
        glow.set_filter(Filter::Linear)?;
        let march = ScreenDraw {
            blend: Blend::Over,
            textures: &[
                ("smoke", grid),
                ("glow", glow),
                ("scene_depth", target.depth().unwrap_or(glow)),
            ],
            uniforms: &view.uniforms_and(&[
                ("has_depth", target.depth().is_some().into()),
                ("surface_size", UVec2::from(size).as_vec2().into()),
                ("eye", ((view.eye - bounds.low_corner) / bounds.cell).into()),
                ("cell", bounds.cell.into()),
                ("extinction", (keys.opacity * bounds.cell).into()),
                ("albedo", rgb(keys.color).into()),
                ("fire", brightest_source(keys, &bounds).into()),
            ]),
        };
        self.rays.take_if(|rays| rays.surface().size != size);
        if spacing == 1 {
            return backend.draw_screen(MARCH, target.color.surface(), march);
        }
        let rays = get_or_make(&mut self.rays, || {
            RenderTexture::new(backend.gl(), size, Format::Rgba32F)
        })?;
        backend.draw_screen(
            MARCH,
            rays.surface(),
            ScreenDraw { blend: Blend::Replace, ..march },
        )?;
        let upsample =
            ScreenDraw { textures: &[("source", &rays.texture)], uniforms: &[], ..march };
        backend.draw_screen(UPSAMPLE, target.color.surface(), upsample)
    }
}

impl SmokeKernels {
    /// Fills the images of a [`SmokeRenderer`]'s textures.
    pub fn fill(&self, smoke: &SmokeSolver, view: &View, images: &[&cl::Image]) -> Result<()> {
        let (keys, queue) = (smoke.keys(), self.glow.context().queue());
        let glow_at = |step| {
            let heat = step as f32 / (GLOW_STEPS - 1) as f32;
            let glow =
                color_at(&keys.glow, heat) * heat.powi(4) * keys.intensity * smoke.bounds().cell;
            glow.min(Vec4::splat(f16::MAX.into())).to_array().map(f16::from_f32)
        };
        queue.write(&self.glow, 0, &Vec::from_iter((0..GLOW_STEPS).flat_map(glow_at)))?;
        let texels = [self.lighting.light(smoke, view.towards_light)?, &self.glow];
        for (texels, image) in texels.into_iter().zip(images) {
            queue.copy_buffer_to_image(texels, 0, image, image.whole())?;
        }
        Ok(())
    }
}

/// The middle and the radius, in cells, of the source that glows most.
fn brightest_source(keys: &scene::Smoke, bounds: &SmokeBox) -> Vec4 {
    let glows = keys.source.iter().map(|source| (source.radius * source.heat.powi(2), source));
    glows.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec4::W, |(_, source)| {
        let middle = (Vec3::from(source.position) - bounds.low_corner) / bounds.cell;
        middle.extend((source.radius / bounds.cell).max(1.0))
    })
}

/// Judged at the box's farthest corner, where cells look smallest.
fn pixels_per_ray(view: &View, bounds: &SmokeBox) -> u32 {
    let half = Vec3::from(bounds.cells.map(|count| count as f32)) * bounds.cell / 2.0;
    let to_w = view.constants.to_clip.row(3);
    let farthest =
        to_w.dot((bounds.low_corner + half).extend(1.0)) + to_w.truncate().abs().dot(half);
    let pixels = bounds.cell * view.constants.pixels_per_unit / farthest;
    ((pixels / RAYS_PER_CELL).min(MOST_PIXELS_PER_RAY) as u32).max(1)
}

fn color_at(Gradient(keys): &Gradient, at: f32) -> Vec4 {
    let first = keys.first().map_or(Vec4::ZERO, |key| key.1.0.into());
    keys.array_windows().fold(first, |color, [(start, from), (end, to)]| {
        let share = ((at - start) / (end - start).max(1e-20)).clamp(0.0, 1.0);
        color + (Vec4::from(to.0) - Vec4::from(from.0)) * share
    })
}
