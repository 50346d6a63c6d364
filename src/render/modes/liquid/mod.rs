//! Draws particles as one smooth liquid, in screen space (van der Laan, Green and Sainz, 2009).

mod physical;

use glam::{UVec2, Vec2, Vec4};
pub(in crate::render) use physical::{KERNELS as PHYSICAL, Liquid, PhysicalLiquid};

use super::PassContext;
use crate::Result;
use crate::compile::Variant;
use crate::compute::ScratchBuffer;
use crate::gl::draw::{Blend, DepthUse, Draw, Elements, Geometry, Uniform};
use crate::gl::{self, Format};
use crate::render::backend::{Backend, KernelSource, ScreenDraw};
use crate::render::material::Material;
use crate::render::raster::Framebuffer;
use crate::render::textures::{HdrTarget, RenderTexture, made};
use crate::render::uniforms::UniformTables;
use crate::render::view::View;
use crate::sim::System;

/// Thickness is added up in an image this many times narrower.
const THICKNESS_SHRINK: u32 = 3;
/// How far each round of smoothing reaches, in diameters.
const REACHES: [f32; 3] = [2.0, 1.2, 0.5];
pub(in crate::render) const SMOOTH: KernelSource = KernelSource {
    what: "the liquid's filter",
    variant: || Variant::of("kernels/render/liquid_smooth.cl"),
};
pub(in crate::render) const SHADE: KernelSource = KernelSource {
    what: "the liquid's shading",
    variant: || Variant::of("kernels/render/liquid_shade.cl"),
};

/// What OpenGL draws a liquid with.
pub(in crate::render) struct LiquidTargets {
    /// The nearest surface: its colour, and its distance in alpha.
    front: HdrTarget,
    /// The other half of a round of smoothing, and then what lies behind the liquid.
    spare: RenderTexture,
    thickness: RenderTexture,
}

impl LiquidTargets {
    pub fn new(context: &gl::Context, size: [u32; 2]) -> Result<Self> {
        let small = size.map(|side| side.div_ceil(THICKNESS_SHRINK));
        Ok(Self {
            front: HdrTarget::new(context, size, Format::Rgba32F, true)?,
            spare: RenderTexture::new(context, size, Format::Rgba32F)?,
            thickness: RenderTexture::new(context, small, Format::R32F)?,
        })
    }

    /// Draws the liquid over what is opaque.
    pub fn draw(
        &self,
        pass: PassContext,
        system: &System,
        material: &Material,
        elements: Elements,
    ) -> Result<()> {
        let PassContext { backend, view, target } = pass;
        let Some(depth) = target.depth() else { return Ok(()) };
        for (surface, adds_thickness, blend, depth_use) in [
            (self.front.surface(), false, Blend::Replace, DepthUse::Write),
            (self.thickness.surface(), true, Blend::Over, DepthUse::Ignore),
        ] {
            let draw = Draw {
                program: &material.program,
                geometry: Geometry::Quads(elements),
                blend,
                textures: &[("scene_depth", depth)],
                uniforms: &view.uniforms_and(&[
                    ("adds_thickness", adds_thickness.into()),
                    ("surface_size", UVec2::from(surface.size).as_vec2().into()),
                ]),
            };
            backend.draw.clear(surface)?;
            backend.draw.draw_in_depth(surface, depth_use, &draw)?;
        }

        let (front, spare) = (&self.front.color, &self.spare);
        let directions = [(front, spare), (spare, front)].into_iter().cycle();
        for (uniforms, (from, to)) in smoothing_passes(view, system).zip(directions) {
            let smooth = ScreenDraw {
                blend: Blend::Replace,
                textures: &[("source", &from.texture)],
                uniforms: &uniforms,
            };
            backend.draw_screen("shaders/liquid/smooth.frag", to.surface(), smooth)?;
        }
        backend.blit(&target.color.texture, spare.surface(), Blend::Replace)?;
        let shade = ScreenDraw {
            blend: Blend::Replace,
            textures: &[
                ("front", &front.texture),
                ("thicknesses", &self.thickness.texture),
                ("behind", &spare.texture),
                ("scene_depth", depth),
            ],
            uniforms: &shading_uniforms(view, system),
        };
        backend.draw_screen("shaders/liquid/shade.frag", target.color.surface(), shade)
    }
}

/// What kernels draw a liquid with.
#[derive(Default)]
pub(in crate::render) struct LiquidBuffers {
    thickness: ScratchBuffer<Vec4>,
}

impl LiquidBuffers {
    /// Smooths and shades the liquid that the tile rasteriser has just gathered in `framebuffer`.
    pub fn shade(
        &mut self,
        backend: &Backend,
        view: &View,
        system: &System,
        framebuffer: &Framebuffer,
    ) -> Result<()> {
        let [front, spare] = made(framebuffer.kept.as_ref())?;
        let (size, small) = (view.size(), view.size().map(|side| side.div_ceil(THICKNESS_SHRINK)));
        let [extent, small_extent] = [size, small].map(|size| UVec2::from(size).as_ivec2());
        let small_pixels = small_extent.element_product() as usize;
        let thickness = self.thickness.reserve(backend.cl(), small_pixels, small_pixels)?;
        let shrink = backend.kernel(SMOOTH, "shrink_thickness")?;
        backend.for_each_pixel(&shrink, small, &[&extent, spare, &small_extent, thickness])?;

        let smooth = backend.kernel(SMOOTH, "smooth_liquid")?;
        let directions = [(front, spare), (spare, front)].into_iter().cycle();
        for (uniforms, (from, to)) in smoothing_passes(view, system).zip(directions) {
            backend.with_uniforms(&UniformTables::of(&uniforms), |uniforms| {
                backend.for_each_pixel(&smooth, size, &[uniforms, &extent, from, to])
            })?;
        }
        let (Framebuffer { colors, depths, .. }, shade) =
            (framebuffer, backend.kernel(SHADE, "shade_liquid")?);
        backend.cl().queue().copy(colors, .., spare, 0)?;
        backend.with_uniforms(&UniformTables::of(&shading_uniforms(view, system)), |uniforms| {
            backend.for_each_pixel(
                &shade,
                size,
                &[uniforms, &extent, front, &small_extent, thickness, spare, depths, colors],
            )
        })
    }
}

type Uniforms = Vec<(&'static str, Uniform)>;

fn drop_size(system: &System) -> f32 {
    system.storage().settings().appearance.mean_size()
}

/// Across and then down, for each round.
fn smoothing_passes(view: &View, system: &System) -> impl Iterator<Item = Uniforms> {
    let size = drop_size(system);
    let reaches = REACHES.into_iter().flat_map(|reach| [Vec2::X * reach, Vec2::Y * reach]);
    reaches.map(move |reach| {
        view.uniforms_and(&[("drop_size", size.into()), ("reach", (reach * size).into())])
    })
}

fn shading_uniforms(view: &View, system: &System) -> Uniforms {
    let draw = &system.keys().draw;
    view.uniforms_and(&[
        ("drop_size", drop_size(system).into()),
        ("clarity", draw.clarity.into()),
        ("surface_gloss", draw.gloss.into()),
    ])
}
