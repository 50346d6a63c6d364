//! Mip levels that the engine makes itself.

use glow::{HasContext, PixelUnpackData};
use half::f16;

use crate::gl::{Context, Texture, state};
use crate::{Error, Result};

/// Replaces the first `size` texels of one level of a 2D RGBA `texture` that has mipmaps.
pub(crate) fn write_mip_level(
    context: &Context,
    texture: &Texture,
    level: i32,
    size: [u32; 2],
    pixels: &[f16],
) -> Result<()> {
    if pixels.len() != 4 * size[0] as usize * size[1] as usize {
        return Err(Error::misuse("write_mip_level", "the pixels do not fill the size"));
    }
    let [width, height] = size.map(|side| side as i32);
    let pixels = PixelUnpackData::Slice(Some(bytemuck::cast_slice(pixels)));
    let (target, channels, scalar) = (glow::TEXTURE_2D, glow::RGBA, glow::HALF_FLOAT);
    // SAFETY: the context is current, and the slice holds the region with no gaps.
    context.checked("glTexSubImage2D", |gl| unsafe {
        let _bound = state::bind_texture(gl, target, *texture.name());
        let _layout = state::unpack_tightly(gl, None);
        gl.tex_sub_image_2d(target, level, 0, 0, width, height, channels, scalar, pixels);
    })
}
