//! Textures that are drawn to.

use crate::gl::draw::Surface;
use crate::gl::{self, Attachment, Filter, Format, Framebuffer, InternalFormat, Texture};
use crate::interop::{Access, Interop, SharedTexture};
use crate::{Error, Result};

/// A texture that can be drawn to, and sampled smoothly.
pub(crate) struct RenderTexture {
    framebuffer: Framebuffer,
    pub texture: Texture,
}

impl RenderTexture {
    pub fn new(context: &gl::Context, size: [u32; 2], format: Format) -> Result<Self> {
        let texture = Texture::new_2d(context, size, format)?;
        texture.set_filter(Filter::Linear)?;
        Ok(Self {
            framebuffer: Framebuffer::new(context, &[Attachment::Texture(&texture)])?,
            texture,
        })
    }

    pub fn surface(&self) -> Surface {
        (&self.framebuffer).into()
    }
}

/// Linear, premultiplied colour, with a depth buffer where something is opaque.
pub(super) struct HdrTarget {
    depth: Option<(Framebuffer, Texture)>,
    /// Its own surface has no depth, so what is drawn there may read that.
    pub color: RenderTexture,
}

impl HdrTarget {
    pub fn new(
        context: &gl::Context,
        size: [u32; 2],
        format: Format,
        has_depth: bool,
    ) -> Result<Self> {
        let color = RenderTexture::new(context, size, format)?;
        let mut depth = None;
        if has_depth {
            let texture = Texture::new_2d(context, size, InternalFormat::Depth32F)?;
            let both = [&color.texture, &texture].map(Attachment::Texture);
            depth = Some((Framebuffer::new(context, &both)?, texture));
        }
        Ok(Self { depth, color })
    }

    /// The colour, and the depth if there is any.
    pub fn surface(&self) -> Surface {
        self.depth.as_ref().map_or(self.color.surface(), |(framebuffer, _)| framebuffer.into())
    }

    pub fn depth(&self) -> Option<&Texture> {
        self.depth.as_ref().map(|(_, texture)| texture)
    }
}

/// A depth or a distance for each pixel. OpenCL cannot share a depth buffer, but it can this.
pub(super) struct SharedDepth {
    framebuffer: Framebuffer,
    pub texture: SharedTexture,
}

impl SharedDepth {
    pub fn new(interop: &Interop, size: [u32; 2]) -> Result<Self> {
        let texture = interop.texture_2d(size, Format::R32F, Access::Read)?;
        let framebuffer = Framebuffer::new(interop.gl(), &[Attachment::Texture(texture.gl())])?;
        Ok(Self { framebuffer, texture })
    }

    pub fn surface(&self) -> Surface {
        (&self.framebuffer).into()
    }
}

/// What `slot` holds, which is made if it is empty.
pub(super) fn get_or_make<T>(
    slot: &mut Option<T>,
    make: impl FnOnce() -> Result<T>,
) -> Result<&mut T> {
    Ok(match slot {
        Some(made) => made,
        None => slot.insert(make()?),
    })
}

/// What an earlier pass has made.
pub(super) fn made<T>(target: Option<T>) -> Result<T> {
    target.ok_or_else(|| Error::misuse("read_later", "nothing has been drawn yet"))
}
