//! Draws particles from the buffers that kernels have filled.

use std::rc::Rc;

use glam::{UVec2, Vec3, Vec4};

use super::programs::parameter_name;
use super::{Shot, Stage};
use crate::Result;
use crate::gl::draw::{Blend, DepthUse, Draw, Elements, Geometry, Model, Painter, Program};
use crate::gl::{Buffer, Texture};
use crate::layout::Attribute;
use crate::scene::{self, Mode};

/// What draws one system.
pub(crate) struct Look {
    pub(super) program: Rc<Program>,
    pub(super) attributes: Vec<Attribute>,
    /// The bytes in a sprite.
    pub stride: usize,
    pub(super) texture: Option<Rc<Texture>>,
    pub(super) grid: [u32; 2],
    pub(super) last_aligned_level: i32,
    pub(super) model: Option<Model>,
    /// Whether it reads the depth, in place of being tested against it.
    pub(super) is_soft: bool,
    pub(super) is_opaque: bool,
}

impl Look {
    /// Draws the first `count` sprites of `buffer`. `--scale` has multiplied their size by `growth`.
    pub fn draw(
        &self,
        painter: &Painter,
        (stage, shot): (&Stage, &Shot),
        (system, growth): (&scene::System, f32),
        (buffer, count): (&Buffer, usize),
    ) -> Result<()> {
        let look = &system.draw;
        let count = count.saturating_sub(look.is_strip().into());
        if count == 0 {
            return Ok(());
        }
        let elements =
            Elements { buffer, attributes: &self.attributes, stride: self.stride, count };
        let geometry = match &self.model {
            Some(model) => Geometry::Model(model, Some(elements)),
            None if look.mode == Mode::Points => Geometry::Points(elements),
            None => Geometry::Quads(elements),
        };
        let (blend, depth) = match look.blending() {
            scene::Blend::Opaque => (Blend::Replace, DepthUse::Write),
            scene::Blend::Multiply => (Blend::Filter, DepthUse::Test),
            _ => (Blend::Over, DepthUse::Test),
        };

        let parameters = system.parameters.values().filter(|_| look.fragment.is_some());
        let parameters: Vec<_> = parameters
            .enumerate()
            .map(|(index, value)| {
                let padded = std::array::from_fn(|at| value.0.get(at).copied().unwrap_or(0.0));
                (parameter_name(index), Vec4::from_array(padded))
            })
            .collect();
        let mut uniforms = vec![
            ("softness", look.softness.into()),
            ("coverage", look.coverage().into()),
            ("axis", Vec3::from(look.axis).normalize().into()),
            ("aspect", look.aspect.into()),
            ("growth", growth.into()),
            ("surface_gloss", look.gloss.into()),
            ("soft_distance", look.soft.into()),
            ("flipbook_aligned_level", (self.last_aligned_level as f32).into()),
            ("flipbook_grid", UVec2::from(self.grid).as_vec2().into()),
        ];
        uniforms.extend(&shot.uniforms);
        uniforms.extend(parameters.iter().map(|(name, value)| (name.as_str(), (*value).into())));
        let sheet = self.texture.as_deref().map(|texture| ("flipbook_sheet", texture));
        let behind = stage.depth().filter(|_| self.is_soft).map(|texture| ("scene_depth", texture));
        let textures: Vec<_> = sheet.into_iter().chain(behind).collect();

        let (program, textures, uniforms) = (&*self.program, &textures[..], &uniforms[..]);
        let draw = Draw { program, geometry, blend, textures, uniforms };
        match stage.depth() {
            Some(_) if !self.is_soft => painter.draw_in_depth(stage.surface(), depth, &draw),
            _ => painter.draw(stage.light.surface(), &draw),
        }
    }
}
