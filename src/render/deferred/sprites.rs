//! Light, fog and blur on particles that are not in the G-buffer; see `kernels/render/lighting/sprites.cl`.

use super::shadows::Translucent;
use super::{DeferredLighting, LitView, lit_variant};
use crate::Result;
use crate::compile::{DrawPass, Primitive};
use crate::render::backend::KernelSource;
use crate::render::modes::particles::Particles;
use crate::render::sprites::Sprites;
use crate::scene::Blend;

pub(in crate::render) const SPRITES: KernelSource = KernelSource {
    what: "the lighting of sprites",
    variant: || lit_variant("kernels/render/lighting/sprites.cl"),
};
/// See `sprite_layout`.
const LIGHT_DIRECTION_FIELD: u32 = 5;
/// About the share of its square that a puff of smoke covers.
const TEXTURE_COVERAGE: f32 = 0.35;
/// The liquid in a particle, over the cube of its size, and the share of what it absorbs that its shadow shows.
const LIQUID_VOLUME: f32 = 0.2;
const LIQUID_SHADOW: f32 = 0.4;

crate::structure! {
    pub(super) struct SpriteLighting {
        pub count: u32,
        pub stride: u32,
        pub is_lit: u32,
        /// The field that gets the direction of the light, or 0.
        pub direction_field: u32,
        /// Whether it is an untextured disc or strip, which can be blurred by making it wider.
        pub is_round: u32,
        pub is_strip: u32,
        pub takes_fog: u32,
        pub covers: u32,
        pub is_premultiplied: u32,
    }
}

impl DeferredLighting {
    pub fn light_sprites(
        &self,
        lit: LitView,
        particles: Particles,
        sprites: Sprites,
    ) -> Result<()> {
        let (material, draw) = (particles.material, &particles.system.keys().draw);
        let (primitive, is_opaque) = (material.mode.primitive, material.blend == Blend::Opaque);
        let can_blur = !is_opaque && draw.texture.is_none() && !draw.has_transform();
        let keys = SpriteLighting {
            count: sprites.count as u32,
            stride: sprites.stride,
            is_lit: draw.is_lit_as_sprite().into(),
            direction_field: if draw.has_light_direction() { LIGHT_DIRECTION_FIELD } else { 0 },
            is_round: (can_blur && primitive == Primitive::Capsule).into(),
            is_strip: (can_blur && primitive == Primitive::Strip).into(),
            takes_fog: (!is_opaque).into(),
            covers: matches!(material.blend, Blend::Alpha | Blend::Premultiplied).into(),
            is_premultiplied: (material.blend == Blend::Premultiplied).into(),
        };
        let kernel = lit.backend.kernel(SPRITES, "light_sprites")?;
        self.with_arguments(lit, &[&keys, sprites.buffer], |args| {
            lit.backend.for_each(&kernel, sprites.count, args)
        })
    }
}

impl<'a> Translucent<'a> {
    /// Whether a system's particles dim the sun without stopping it.
    pub fn suits(particles: Particles) -> bool {
        let (material, draw) = (particles.material, &particles.system.keys().draw);
        let covers =
            matches!(material.blend, Blend::Alpha | Blend::Premultiplied | Blend::Multiply);
        let is_compact = matches!(
            material.mode.primitive,
            Primitive::Capsule | Primitive::Billboard | Primitive::Sphere
        );
        draw.casts_shadows
            && (material.mode.pass == DrawPass::Liquid
                || material.mode.pass == DrawPass::Particles && covers && is_compact)
    }

    pub fn new(particles: Particles, sprites: Sprites<'a>) -> Self {
        let draw = &particles.system.keys().draw;
        if particles.material.mode.pass == DrawPass::Liquid {
            return Self {
                sprites,
                coverage: 0.0,
                per_volume: LIQUID_SHADOW * LIQUID_VOLUME / draw.clarity,
            };
        }
        let coverage = if draw.texture.is_some() { TEXTURE_COVERAGE } else { draw.coverage() };
        Self { sprites, coverage: coverage * draw.aspect, per_volume: 0.0 }
    }
}
