//! Renderbuffers: pixels that are drawn to and never sampled.

use glow::HasContext;

use super::texture::check_size;
use super::{Context, InternalFormat, created, state};
use crate::Result;

/// A renderbuffer of fixed size with one sample per pixel. It starts with undefined contents.
pub(crate) struct Renderbuffer {
    name: glow::Renderbuffer,
    size: [u32; 2],
    format: InternalFormat,
    context: Context,
}

impl Renderbuffer {
    pub fn new(
        context: &Context,
        size: [u32; 2],
        format: impl Into<InternalFormat>,
    ) -> Result<Self> {
        check_size("renderbuffer", &size, context.limits().max_renderbuffer_size)?;
        // SAFETY: the context is current.
        let name =
            created("glGenRenderbuffers", unsafe { context.current().create_renderbuffer() })?;
        let renderbuffer = Self { name, size, format: format.into(), context: context.clone() };
        let pixels = size[0] as usize * size[1] as usize;
        let bytes = pixels.saturating_mul(renderbuffer.format.pixel_bytes());
        context.check_host_memory(bytes, "a renderbuffer")?;
        let internal = renderbuffer.format.to_gl().internal;
        context.checked("glRenderbufferStorage", |gl| {
            let _bound = state::bind_renderbuffer(gl, name);
            // SAFETY: the renderbuffer is bound.
            unsafe {
                gl.renderbuffer_storage(
                    glow::RENDERBUFFER,
                    internal,
                    size[0] as i32,
                    size[1] as i32,
                )
            }
        })?;
        Ok(renderbuffer)
    }

    pub fn name(&self) -> &glow::Renderbuffer {
        &self.name
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn format(&self) -> InternalFormat {
        self.format
    }
}

impl Drop for Renderbuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the name is ours.
        unsafe { self.context.current().delete_renderbuffer(self.name) }
    }
}
