//! The last pass, from linear colour to the image.

use glam::{Vec2, Vec4};

use super::bloom::Bloomed;
use crate::Result;
use crate::gl::draw::{Blend, Surface, Uniform};
use crate::render::backend::{Backend, ScreenDraw, Shaders};
use crate::scene::{Picture, Tonemap};

/// What the image is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Opaque sRGB, bottom row first.
    Screen,
    /// sRGB with straight alpha, top row first.
    SrgbFile,
    /// Premultiplied linear colour with no tone mapping, top row first.
    LinearFile,
}

pub(in crate::render) fn tone_map(
    backend: &Backend,
    source: &Bloomed,
    picture: &Picture,
    surface: Surface,
    encoding: Encoding,
) -> Result<()> {
    let switches = switches(picture, encoding).to_vec();
    let own = [
        background(picture, encoding),
        tone_curve(picture),
        ("top_row_first", (encoding != Encoding::Screen).into()),
    ];
    let uniforms = [&source.uniforms[..], &own].concat();
    let draw =
        ScreenDraw { blend: Blend::Replace, textures: &source.textures, uniforms: &uniforms };
    backend.draw_screen(Shaders { switches, .."shaders/post/tone_map.frag".into() }, surface, draw)
}

/// The macros of `shaders/post/tone_map.frag`.
pub(super) fn switches(picture: &Picture, encoding: Encoding) -> [(&'static str, bool); 3] {
    [
        ("HAS_BLOOM", picture.bloom > 0.0),
        ("LINEAR", encoding == Encoding::LinearFile),
        ("FILMIC", picture.tonemap == Tonemap::Filmic),
    ]
}

pub(super) fn background(picture: &Picture, encoding: Encoding) -> (&'static str, Uniform) {
    let opacity = if picture.transparent && encoding != Encoding::Screen { 0.0 } else { 1.0 };
    ("background", Vec4::from(picture.background.0).with_w(opacity).into())
}

/// The filmic curve leaves 18% grey where it is, at any contrast.
pub(in crate::render) fn tone_curve(picture: &Picture) -> (&'static str, Uniform) {
    let power = 1.2 * picture.contrast;
    ("tone_curve", Vec2::new(power, 0.582 * 0.18f32.powf(power - 1.2)).into())
}
