//! Draws particles as one smooth liquid, in screen space (van der Laan, Green and Sainz, 2009).

use glam::{UVec2, Vec2};

use super::particles::Look;
use super::{Gather, Layer, Shot, Stage, screen_program, shader_file};
use crate::Result;
use crate::gl::draw::{Blend, DepthUse, Draw, Elements, Geometry, Painter, Program, Surface};
use crate::gl::{self, Buffer, Format, Texture};
use crate::scene;

/// Thickness is added up in a picture this many times narrower.
const THICKNESS_SHRINK: u32 = 3;
/// How far each round of smoothing reaches, in diameters.
const REACHES: [f32; 3] = [2.0, 1.2, 0.5];

/// The layers and programs for pictures of one size.
pub(crate) struct Liquid {
    /// The nearest surface: its colour, and its distance in alpha.
    front: Stage,
    /// The other half of a round of smoothing, and then what lies behind the liquid.
    spare: Layer,
    thickness: Layer,
    smooth: Program,
    shade: Program,
    copy: Gather,
}

impl Liquid {
    pub fn new(context: &gl::Context, size: [u32; 2]) -> Result<Self> {
        let (view, lighting) = (shader_file!("view.glsl"), shader_file!("lighting.glsl"));
        let small = size.map(|side| side.div_ceil(THICKNESS_SHRINK));
        Ok(Self {
            front: Stage::new(context, size, true)?,
            spare: Layer::new(context, size, Format::Rgba32F)?,
            thickness: Layer::new(context, small, Format::R32F)?,
            smooth: screen_program(context, &[view, shader_file!("smooth.frag")])?,
            shade: screen_program(context, &[view, lighting, shader_file!("liquid.frag")])?,
            copy: Gather::new(context)?,
        })
    }

    /// Draws the first `count` sprites of `buffer`, whose diameter is about `size`, over what is opaque.
    pub fn draw(
        &self,
        painter: &Painter,
        (stage, shot): (&Stage, &Shot),
        (look, keys, size): (&Look, &scene::Draw, f32),
        (buffer, count): (&Buffer, usize),
    ) -> Result<()> {
        let Some(depth) = stage.depth().filter(|_| count > 0) else { return Ok(()) };
        let drops = Elements { buffer, attributes: &look.attributes, stride: look.stride, count };
        for (surface, adds_thickness, blend, depth_use) in [
            (self.front.surface(), false, Blend::Replace, DepthUse::Write),
            (self.thickness.surface(), true, Blend::Over, DepthUse::Ignore),
        ] {
            let own = [
                ("adds_thickness", adds_thickness.into()),
                ("surface_size", UVec2::from(surface.size).as_vec2().into()),
            ];
            let draw = Draw {
                program: &look.program,
                geometry: Geometry::Quads(drops),
                blend,
                textures: &[("scene_depth", depth)],
                uniforms: &[&shot.uniforms[..], &own].concat(),
            };
            painter.clear(surface)?;
            painter.draw_in_depth(surface, depth_use, &draw)?;
        }

        let (front, spare) = (&self.front.light, &self.spare);
        let fill = |surface: Surface, program, textures: &[(&str, &Texture)], own: &[_]| {
            let uniforms = &[&shot.uniforms[..], own].concat();
            let (geometry, blend) = (Geometry::Screen, Blend::Replace);
            painter.draw(surface, &Draw { program, geometry, blend, textures, uniforms })
        };
        for reach in REACHES {
            for (from, to, axis) in [(front, spare, Vec2::X), (spare, front, Vec2::Y)] {
                let own = [("drop_size", size.into()), ("reach", (axis * reach * size).into())];
                fill(to.surface(), &self.smooth, &[("source", &from.texture)], &own)?;
            }
        }
        self.copy.draw(painter, &stage.light.texture, spare.surface(), Blend::Replace)?;
        let textures = [
            ("front", &front.texture),
            ("thicknesses", &self.thickness.texture),
            ("behind", &spare.texture),
            ("scene_depth", depth),
        ];
        let own = [
            ("drop_size", size.into()),
            ("clarity", keys.clarity.into()),
            ("surface_gloss", keys.gloss.into()),
        ];
        fill(stage.light.surface(), &self.shade, &textures, &own)
    }
}
