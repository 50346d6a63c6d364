//! 2D and 3D textures.

use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::format::GlFormat;
use super::{Buffer, Context, Format, InternalFormat, created, state};
use crate::cl::host_memory;
use crate::{Error, Result};

/// How a texture is sampled between its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    Nearest,
    /// Linear, and between mipmaps too where there are any.
    Linear,
}

/// A texture of fixed size that is always complete. It starts with undefined contents, one level,
/// [`Filter::Nearest`] and clamped edges. Its first row is the bottom one.
pub(crate) struct Texture {
    name: glow::Texture,
    target: u32,
    size: [u32; 3],
    format: InternalFormat,
    context: Context,
}

/// Refuses a size with a side of zero or past `limit`.
pub(crate) fn check_size(what: &str, size: &[u32], limit: u32) -> Result<()> {
    if size.iter().all(|side| (1..=limit).contains(side)) {
        return Ok(());
    }
    let size = size.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
    Err(Error::misuse(
        what,
        format!("the size is {size}, and on this device each side must be 1 to {limit}"),
    ))
}

impl Texture {
    pub fn new_2d(
        context: &Context,
        size: [u32; 2],
        format: impl Into<InternalFormat>,
    ) -> Result<Self> {
        check_size("2D texture", &size, context.limits().max_texture_size)?;
        Self::new(context, glow::TEXTURE_2D, [size[0], size[1], 1], format.into())
    }

    pub fn new_3d(
        context: &Context,
        size: [u32; 3],
        format: impl Into<InternalFormat>,
    ) -> Result<Self> {
        check_size("3D texture", &size, context.limits().max_3d_texture_size)?;
        Self::new(context, glow::TEXTURE_3D, size, format.into())
    }

    fn new(context: &Context, target: u32, size: [u32; 3], format: InternalFormat) -> Result<Self> {
        // SAFETY: the context is current.
        let name = created("glGenTextures", unsafe { context.current().create_texture() })?;
        let texture = Self { name, target, size, format, context: context.clone() };
        context.check_host_memory(texture.byte_size(), "a texture")?;
        let GlFormat { internal, channels, scalar } = format.to_gl();
        let [width, height, depth] = size.map(|side| side as i32);
        // SAFETY: the texture is bound, and no data is passed.
        texture.bound("glTexImage", |gl| unsafe {
            let _no_source = state::bind_buffer(gl, glow::PIXEL_UNPACK_BUFFER, None);
            let (internal, none) = (internal as i32, PixelUnpackData::Slice(None));
            if target == glow::TEXTURE_3D {
                gl.tex_image_3d(
                    target, 0, internal, width, height, depth, 0, channels, scalar, none,
                );
            } else {
                gl.tex_image_2d(target, 0, internal, width, height, 0, channels, scalar, none);
            }
            gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, 0);
        })?;
        texture.set_filter(Filter::Nearest)?;
        texture.set_repeat(false)?;
        Ok(texture)
    }

    pub fn name(&self) -> &glow::Texture {
        &self.name
    }

    /// `GL_TEXTURE_2D` or `GL_TEXTURE_3D`.
    pub fn target(&self) -> u32 {
        self.target
    }

    /// Width, height and depth, which is 1 in 2D.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    pub fn format(&self) -> InternalFormat {
        self.format
    }

    /// The bytes in the first level.
    pub fn byte_size(&self) -> usize {
        self.size
            .iter()
            .fold(self.format.pixel_bytes(), |bytes, &side| bytes.saturating_mul(side as usize))
    }

    pub fn set_filter(&self, filter: Filter) -> Result<()> {
        if filter == Filter::Linear && self.format == Format::Rgba32Ui.into() {
            return Err(Error::misuse("gl::Texture::set_filter", "integers cannot be filtered"));
        }
        // SAFETY: the texture is bound.
        self.bound("glTexParameteri", |gl| unsafe {
            let mipmapped = gl.get_tex_parameter_i32(self.target, glow::TEXTURE_MAX_LEVEL) > 0;
            let (shrink, enlarge) = match filter {
                Filter::Nearest => (glow::NEAREST, glow::NEAREST),
                Filter::Linear if mipmapped => (glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR),
                Filter::Linear => (glow::LINEAR, glow::LINEAR),
            };
            gl.tex_parameter_i32(self.target, glow::TEXTURE_MIN_FILTER, shrink as i32);
            gl.tex_parameter_i32(self.target, glow::TEXTURE_MAG_FILTER, enlarge as i32);
        })
    }

    /// Tiles the texture, or clamps at its edges.
    pub fn set_repeat(&self, repeat: bool) -> Result<()> {
        let wrap = if repeat { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
        self.bound("glTexParameteri", |gl| {
            for axis in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R] {
                // SAFETY: the texture is bound.
                unsafe { gl.tex_parameter_i32(self.target, axis, wrap as i32) };
            }
        })
    }

    /// Makes every smaller level from the first, and turns on [`Filter::Linear`]. This reallocates,
    /// so it is not for a shared texture.
    pub fn generate_mipmaps(&mut self) -> Result<()> {
        let last_level = self.size.iter().fold(0, |level, side| side.ilog2().max(level));
        // SAFETY: the texture is bound.
        self.bound("glGenerateMipmap", |gl| unsafe {
            gl.tex_parameter_i32(self.target, glow::TEXTURE_MAX_LEVEL, last_level as i32);
            gl.generate_mipmap(self.target);
        })?;
        self.set_filter(Filter::Linear)
    }

    /// Replaces the first level.
    pub fn write(&self, pixels: &[u8]) -> Result<()> {
        if pixels.len() != self.byte_size() {
            let message = format!(
                "{} bytes were given and the pixels take {}",
                pixels.len(),
                self.byte_size()
            );
            return Err(Error::misuse("write", message));
        }
        self.unpack(None, PixelUnpackData::Slice(Some(pixels)))
    }

    /// Sets every byte of the first level to zero.
    pub fn clear(&self) -> Result<()> {
        self.write(&host_memory::zeros(self.byte_size(), "clearing a texture")?)
    }

    /// Replaces the first level with the start of `buffer`, on the device.
    pub fn write_from(&self, buffer: &Buffer) -> Result<()> {
        self.unpack(Some(*buffer.name()), PixelUnpackData::BufferOffset(0))
    }

    /// The first level.
    pub fn read(&self) -> Result<Vec<u8>> {
        let mut pixels =
            host_memory::zeros(self.byte_size(), "the copy of a texture that is read")?;
        self.pack(None, PixelPackData::Slice(Some(&mut pixels)))?;
        Ok(pixels)
    }

    /// Copies the first level into `buffer` from `offset` on, on the device.
    pub fn read_into(&self, buffer: &Buffer, offset: u32) -> Result<()> {
        self.pack(Some(*buffer.name()), PixelPackData::BufferOffset(offset))
    }

    fn unpack(&self, buffer: Option<glow::Buffer>, pixels: PixelUnpackData) -> Result<()> {
        let GlFormat { channels, scalar, .. } = self.format.to_gl();
        let [width, height, depth] = self.size.map(|side| side as i32);
        // SAFETY: a slice holds the whole level with no gaps, and OpenGL checks a buffer's size.
        self.bound("glTexSubImage", |gl| unsafe {
            let _layout = state::unpack_tightly(gl, buffer);
            if self.target == glow::TEXTURE_3D {
                gl.tex_sub_image_3d(
                    self.target,
                    0,
                    0,
                    0,
                    0,
                    width,
                    height,
                    depth,
                    channels,
                    scalar,
                    pixels,
                );
            } else {
                gl.tex_sub_image_2d(self.target, 0, 0, 0, width, height, channels, scalar, pixels);
            }
        })
    }

    fn pack(&self, buffer: Option<glow::Buffer>, pixels: PixelPackData) -> Result<()> {
        let GlFormat { channels, scalar, .. } = self.format.to_gl();
        // SAFETY: a slice holds the whole level with no gaps, and OpenGL checks a buffer's size.
        self.bound("glGetTexImage", |gl| unsafe {
            let _layout = state::pack_tightly(gl, buffer);
            gl.get_tex_image(self.target, 0, channels, scalar, pixels);
        })
    }

    fn bound(&self, call: &'static str, calls: impl FnOnce(&glow::Context)) -> Result<()> {
        self.context.checked(call, |gl| {
            let _bound = state::bind_texture(gl, self.target, self.name);
            calls(gl);
        })
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the name is ours.
        unsafe { self.context.current().delete_texture(self.name) }
    }
}
