//! Volumetric smoke: kernels light its grid, and a shader or a kernel marches rays through that.

mod glow;
mod lighting;
mod physical;

use glam::{UVec2, UVec3, Vec3, Vec4};
use half::f16;
use lighting::GridLighting;
use physical::PhysicalSmoke;

use super::PassContext;
use crate::Result;
use crate::cl::{self, Arg, Buffer};
use crate::compile::Variant;
use crate::compute::ScratchBuffer;
use crate::gl::draw::{Blend, Uniform};
use crate::gl::{Filter, Format};
use crate::interop::{Access, SharedTexture};
use crate::render::backend::{Backend, KernelSource, ScreenDraw};
use crate::render::deferred::{DeferredLighting, LitView, OpacityVolume};
use crate::render::lighting::rgb;
use crate::render::raster::Framebuffer;
use crate::render::sprites::Sprites;
use crate::render::textures::{RenderTexture, get_or_make, made};
use crate::render::uniforms::UniformTables;
use crate::render::view::View;
use crate::scene;
use crate::sim::smoke::{SmokeBox, SmokeSolver};

/// The heats at which the glow is tabulated.
const GLOW_STEPS: u32 = 256;
/// Where cells look larger than this many rays, fewer rays than pixels are marched.
const RAYS_PER_CELL: f32 = 3.0;
const MOST_PIXELS_PER_RAY: f32 = 8.0;
const MARCH: &str = "shaders/volume/smoke.frag";
const UPSAMPLE: &str = "shaders/common/upsample.frag";
pub(in crate::render) const KERNELS: KernelSource = KernelSource {
    what: "the smoke's rays",
    variant: || Variant::of("kernels/render/smoke_march.cl"),
};

/// A grid of smoke with its light, for kernels.
pub(in crate::render) struct LitSmoke {
    cells: [u32; 3],
    lighting: GridLighting,
    /// By heat.
    glow: Buffer<f16>,
    rays: ScratchBuffer<Vec4>,
    /// Under physical lighting, which takes the place of the rest.
    physical: Option<PhysicalSmoke>,
}

impl LitSmoke {
    pub fn new(backend: &Backend, smoke: &SmokeSolver, is_physical: bool) -> Result<Self> {
        Ok(Self {
            physical: is_physical.then(|| PhysicalSmoke::new(backend, smoke)).transpose()?,
            cells: smoke.bounds().cells,
            lighting: GridLighting::new(backend, smoke)?,
            glow: Buffer::new(backend.cl(), 4 * GLOW_STEPS as usize)?,
            rays: ScratchBuffer::default(),
        })
    }

    /// Whether this was made for a grid like that of `smoke`, and for the same lighting.
    pub fn suits(&self, smoke: &SmokeSolver, is_physical: bool) -> bool {
        self.cells == smoke.bounds().cells
            && self.physical.as_ref().map_or(!is_physical, |it| is_physical && it.suits(smoke))
    }

    /// Under physical lighting, this does what needs none of the scene's lights, and [`Self::take_lights`] the rest.
    pub fn light(&mut self, backend: &Backend, smoke: &SmokeSolver, view: &View) -> Result<()> {
        if let Some(physical) = &mut self.physical {
            return physical.prepare(backend, &self.lighting, smoke);
        }
        let (keys, cell) = (smoke.keys(), smoke.bounds().cell);
        let as_halves = |glow: Vec4| {
            (glow * keys.intensity * cell)
                .min(Vec4::splat(f16::MAX.into()))
                .to_array()
                .map(f16::from_f32)
        };
        let glows =
            Vec::from_iter(glow::table(keys, GLOW_STEPS, 1.0).into_iter().flat_map(as_halves));
        self.glow.context().queue().write(&self.glow, 0, &glows)?;
        self.lighting.light(smoke, view.towards_light)
    }

    /// Those of its fire, under physical lighting.
    pub fn lights(&self) -> Option<&Buffer<Vec4>> {
        self.physical.as_ref()?.fire_lights()
    }

    pub fn add_opacity(
        &self,
        backend: &Backend,
        smoke: &SmokeSolver,
        volume: OpacityVolume,
    ) -> Result<()> {
        made(self.physical.as_ref())?.add_opacity(backend, &self.lighting, smoke, volume)
    }

    pub fn take_lights(
        &self,
        lighting: &DeferredLighting,
        lit: LitView,
        smoke: &SmokeSolver,
    ) -> Result<()> {
        made(self.physical.as_ref())?.light(lighting, lit, &self.lighting, smoke)
    }

    /// As [`Self::march`], under physical lighting.
    pub fn march_lit(
        &mut self,
        lighting: &DeferredLighting,
        lit: LitView,
        smoke: &SmokeSolver,
        framebuffer: &Framebuffer,
    ) -> Result<()> {
        made(self.physical.as_mut())?.march(lighting, lit, &self.lighting, smoke, framebuffer)
    }

    /// Fills the images of [`SmokeTextures`].
    pub fn copy_to(&self, images: &[&cl::Image]) -> Result<()> {
        for (texels, image) in [&self.lighting.texels, &self.glow].into_iter().zip(images) {
            texels.context().queue().copy_buffer_to_image(texels, 0, image, image.whole())?;
        }
        Ok(())
    }

    /// Lays the smoke over `framebuffer`, as far back as its depth if it `has_depth`.
    pub fn march(
        &mut self,
        backend: &Backend,
        view: &View,
        smoke: &SmokeSolver,
        framebuffer: &Framebuffer,
        has_depth: bool,
    ) -> Result<()> {
        let Rays { count, uniforms } = Rays::new(view, smoke, has_depth);
        let [ray_count, size] = [count, view.size()].map(|size| UVec2::from(size).as_ivec2());
        let mut scratch = std::mem::take(&mut self.rays);
        let rays = scratch.reserve(
            backend.cl(),
            ray_count.element_product() as usize,
            framebuffer.colors.len(),
        )?;
        let march = backend.kernel(KERNELS, "march_smoke")?;
        self.launch(backend, &uniforms, &[&ray_count, &framebuffer.depths, rays], |args| {
            backend.for_each_pixel(&march, count, args)
        })?;
        let composite = backend.kernel(KERNELS, "composite_smoke")?;
        backend.for_each_pixel(
            &composite,
            view.size(),
            &[&ray_count, rays, &size, &framebuffer.colors],
        )?;
        self.rays = scratch;
        Ok(())
    }

    /// Fades each of `sprites` by the smoke between it and the camera.
    pub fn dim(
        &self,
        backend: &Backend,
        view: &View,
        smoke: &SmokeSolver,
        sprites: Sprites,
        blend: scene::Blend,
    ) -> Result<()> {
        let (is_premultiplied, count) =
            (u32::from(blend == scene::Blend::Premultiplied), sprites.count as u32);
        if let Some(physical) = &self.physical {
            return physical.dim(backend, view, &self.lighting, smoke, sprites, is_premultiplied);
        }
        let (kernel, Rays { uniforms, .. }) =
            (backend.kernel(KERNELS, "dim_sprites")?, Rays::new(view, smoke, false));
        let own: [&dyn Arg; _] = [
            &smoke.bounds().low_corner,
            &is_premultiplied,
            &count,
            &sprites.stride,
            sprites.buffer,
        ];
        self.launch(backend, &uniforms, &own, |args| backend.for_each(&kernel, sprites.count, args))
    }

    /// Calls `launch` with `SMOKE_PARAMETERS` and then `own`.
    fn launch(
        &self,
        backend: &Backend,
        uniforms: &[(&str, Uniform)],
        own: &[&dyn Arg],
        launch: impl FnOnce(&[&dyn Arg]) -> Result<()>,
    ) -> Result<()> {
        let (cells, glow_steps) = (UVec3::from(self.cells).as_ivec3(), GLOW_STEPS as i32);
        backend.with_uniforms(&UniformTables::of(uniforms), |uniforms| {
            launch(
                &[
                    &[uniforms as &dyn Arg, &cells, &self.lighting.texels, &glow_steps, &self.glow],
                    own,
                ]
                .concat(),
            )
        })
    }
}

/// A grid of smoke with its light, for OpenGL.
pub(in crate::render) struct SmokeTextures {
    /// The grid, and the table of the glow by heat.
    pub shared: [SharedTexture; 2],
    /// For fewer rays than pixels.
    rays: Option<RenderTexture>,
}

impl SmokeTextures {
    pub fn new(backend: &Backend, smoke: &SmokeSolver) -> Result<Self> {
        let interop = &backend.interop;
        // Only some sizes of image need it, and a resize links nothing.
        backend.program(UPSAMPLE)?;
        let shared = [
            interop.texture_3d(smoke.bounds().cells, Format::Rgba16F, Access::Write)?,
            interop.texture_2d([GLOW_STEPS, 1], Format::Rgba16F, Access::Write)?,
        ];
        Ok(Self { shared, rays: None })
    }

    /// Lays the smoke over the target, as far back as its depth.
    pub fn draw(&mut self, pass: PassContext, smoke: &SmokeSolver) -> Result<()> {
        let PassContext { backend, view, target } = pass;
        let Rays { count, uniforms } = Rays::new(view, smoke, target.depth().is_some());
        let [grid, glow] = self.shared.each_ref().map(SharedTexture::gl);
        grid.set_filter(Filter::Linear)?;
        glow.set_filter(Filter::Linear)?;
        let textures =
            &[("smoke", grid), ("glow", glow), ("scene_depth", target.depth().unwrap_or(glow))];
        let march = ScreenDraw { blend: Blend::Over, textures, uniforms: &uniforms };
        self.rays.take_if(|rays| rays.surface().size != count);
        if count == view.size() {
            return backend.draw_screen(MARCH, target.color.surface(), march);
        }
        let rays = get_or_make(&mut self.rays, || {
            RenderTexture::new(backend.gl(), count, Format::Rgba32F)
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

/// The rays of one view through one grid.
struct Rays {
    /// Across and down.
    count: [u32; 2],
    uniforms: Vec<(&'static str, Uniform)>,
}

impl Rays {
    fn new(view: &View, smoke: &SmokeSolver, has_depth: bool) -> Self {
        let (keys, bounds) = (smoke.keys(), smoke.bounds());
        // The outlines of solids need every pixel.
        let spacing = if has_depth { 1 } else { pixels_per_ray(view, &bounds) };
        let count = view.size().map(|side| side.div_ceil(spacing));
        let uniforms = view.uniforms_and(&[
            ("has_depth", has_depth.into()),
            ("surface_size", UVec2::from(count).as_vec2().into()),
            ("eye", ((view.eye - bounds.low_corner) / bounds.cell).into()),
            ("cell", bounds.cell.into()),
            ("extinction", (keys.opacity * bounds.cell).into()),
            ("albedo", rgb(keys.color).into()),
            ("fire", brightest_source(smoke).into()),
        ]);
        Self { count, uniforms }
    }
}

/// The middle and the radius, in cells, of the source that glows most.
fn brightest_source(smoke: &SmokeSolver) -> Vec4 {
    let (keys, bounds) = (smoke.keys(), smoke.bounds());
    let glows = keys.source.iter().map(|source| (source.radius * source.heat.powi(2), source));
    glows.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec4::W, |(_, source)| {
        let middle =
            (Vec3::from(source.position) + smoke.offset() - bounds.low_corner) / bounds.cell;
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
