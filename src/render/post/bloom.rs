//! Bloom: light is blurred down a chain of ever smaller levels and summed on the way back up.
//!
//! It moves light and adds none. A level's weight follows from its height alone, so the glow is
//! the same share of the picture at any resolution.

use glam::{UVec2, Vec2};

use crate::Result;
use crate::gl::draw::{Blend, Uniform};
use crate::gl::{self, Format, Texture};
use crate::render::backend::{Backend, ScreenDraw};
use crate::render::textures::RenderTexture;
use crate::scene::Picture;

/// The heights of the levels that give the widest and the tightest glow.
const COARSEST: f32 = 6.0;
const FINEST: f32 = 400.0;

/// The share of the scattered light that goes to levels of at most this height.
fn share_up_to(height: u32) -> f32 {
    ((height as f32 / COARSEST).log2() / (FINEST / COARSEST).log2()).clamp(0.0, 1.0).powf(1.25)
}

/// From half the picture's size downwards. There is always one.
pub(super) fn level_sizes(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    let half = |size: &[u32; 2]| size.map(|side| side.div_ceil(2));
    let smaller = move |size: &[u32; 2]| (size[1] as f32 > 2.0 * COARSEST).then(|| half(size));
    std::iter::successors(Some(half(&size)), smaller)
}

/// Blurs one level into another.
pub(super) struct Pass {
    /// `None` is the light itself.
    pub source: Option<usize>,
    pub target: usize,
    /// How far each of four taps is off the middle, in texels of the source.
    pub reach: f32,
    /// The share of the target that is replaced.
    pub weight: f32,
}

/// Down the chain and up again, after which the first level holds the glow.
pub(super) fn passes(size: [u32; 2]) -> Vec<Pass> {
    let shares: Vec<_> = level_sizes(size).map(|[_, height]| share_up_to(height)).collect();
    let down =
        |target: usize| Pass { source: target.checked_sub(1), target, reach: 0.75, weight: 1.0 };
    // Each level becomes the weighted mean of itself and all the coarser ones.
    let up = |target: usize| {
        let weight = shares[target + 1] / shares[target];
        Pass { source: Some(target + 1), target, reach: 0.6, weight }
    };
    (0..shares.len()).map(down).chain((0..shares.len() - 1).rev().map(up)).collect()
}

/// What the light and its glow are multiplied by. Light that spreads less than a pixel stays where it is.
pub(super) fn weights(picture: &Picture, size: [u32; 2]) -> [f32; 2] {
    let scattered = share_up_to(size[1].div_ceil(2)) * picture.bloom / (1.0 + picture.bloom);
    [1.0 - scattered, scattered].map(|share| picture.exposure * share)
}

/// The levels for images of one size.
pub(in crate::render) struct BloomChain {
    size: [u32; 2],
    levels: Vec<RenderTexture>,
}

impl BloomChain {
    pub fn new(context: &gl::Context, size: [u32; 2]) -> Result<Self> {
        let level = |size| RenderTexture::new(context, size, Format::Rgba16F);
        Ok(Self { size, levels: level_sizes(size).map(level).collect::<Result<_>>()? })
    }

    /// Makes the [`glow`](Self::glow) of `sharp`.
    pub fn blur(&self, backend: &Backend, sharp: &Texture) -> Result<()> {
        for Pass { source, target, reach, weight } in passes(self.size) {
            let source = source.map_or(sharp, |level| &self.levels[level].texture);
            let reach = Vec2::splat(reach) / UVec2::from_slice(&source.size()).as_vec2();
            let draw = ScreenDraw {
                blend: if weight < 1.0 { Blend::AddToScaled(1.0 - weight) } else { Blend::Replace },
                textures: &[("source", source)],
                uniforms: &[("reach", reach.into()), ("weight", weight.into())],
            };
            backend.draw_screen("shaders/post/blur.frag", self.levels[target].surface(), draw)?;
        }
        Ok(())
    }

    pub fn glow(&self) -> &Texture {
        &self.levels[0].texture
    }
}

/// An image and its glow, as the shaders that combine them take them.
pub(in crate::render) struct Bloomed<'a> {
    pub textures: [(&'static str, &'a Texture); 2],
    pub uniforms: [(&'static str, Uniform); 2],
}

impl<'a> Bloomed<'a> {
    pub fn new(sharp: &'a Texture, glow: &'a Texture, picture: &Picture) -> Self {
        let [width, height, _] = sharp.size();
        let [light_weight, glow_weight] = weights(picture, [width, height]);
        Self {
            textures: [("light", sharp), ("glow", glow)],
            uniforms: [("light_weight", light_weight.into()), ("glow_weight", glow_weight.into())],
        }
    }
}
