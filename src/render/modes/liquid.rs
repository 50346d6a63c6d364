//! Draws particles as one smooth liquid, in screen space (van der Laan, Green and Sainz, 2009).

use glam::{UVec2, Vec2};

use super::PassContext;
use crate::Result;
use crate::gl::draw::{Blend, DepthUse, Draw, Elements, Geometry};
use crate::gl::{self, Format};
use crate::render::backend::ScreenDraw;
use crate::render::material::Material;
use crate::render::textures::{HdrTarget, RenderTexture};
use crate::sim::System;

/// Thickness is added up in an image this many times narrower.
const THICKNESS_SHRINK: u32 = 3;
/// How far each round of smoothing reaches, in diameters.
const REACHES: [f32; 3] = [2.0, 1.2, 0.5];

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
        let size = system.storage().settings().appearance.mean_size();
        for reach in REACHES {
            for (from, to, axis) in [(front, spare, Vec2::X), (spare, front, Vec2::Y)] {
                let own = [("drop_size", size.into()), ("reach", (axis * reach * size).into())];
                let smooth = ScreenDraw {
                    blend: Blend::Replace,
                    textures: &[("source", &from.texture)],
                    uniforms: &view.uniforms_and(&own),
                };
                backend.draw_screen("shaders/liquid/smooth.frag", to.surface(), smooth)?;
            }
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
            uniforms: &view.uniforms_and(&[
                ("drop_size", size.into()),
                ("clarity", system.keys().draw.clarity.into()),
                ("surface_gloss", system.keys().draw.gloss.into()),
            ]),
        };
        backend.draw_screen("shaders/liquid/shade.frag", target.color.surface(), shade)
    }
}
