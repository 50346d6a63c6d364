//! Framebuffers: what is drawn to, off screen.

use glow::HasContext;

use super::{Context, InternalFormat, Renderbuffer, Texture, created, state};
use crate::{Error, Result};

/// A 2D texture's first level, or a renderbuffer. Its format says whether it is colour or depth.
#[derive(Clone, Copy)]
pub(crate) enum Attachment<'a> {
    Texture(&'a Texture),
    Renderbuffer(&'a Renderbuffer),
}

impl Attachment<'_> {
    fn format(self) -> InternalFormat {
        match self {
            Self::Texture(texture) => texture.format(),
            Self::Renderbuffer(renderbuffer) => renderbuffer.format(),
        }
    }

    fn size(self) -> [u32; 2] {
        match self {
            Self::Texture(texture) => [texture.size()[0], texture.size()[1]],
            Self::Renderbuffer(renderbuffer) => renderbuffer.size(),
        }
    }
}

/// A complete framebuffer. OpenGL keeps the attachments' memory for as long as it lives.
pub(crate) struct Framebuffer {
    name: glow::Framebuffer,
    size: [u32; 2],
    context: Context,
}

impl Framebuffer {
    /// Colour attachments are numbered in the order given, and all are drawn to.
    pub fn new(context: &Context, attachments: &[Attachment]) -> Result<Self> {
        let size = attachments.first().map(|first| first.size());
        let Some(size) = size.filter(|&size| attachments.iter().all(|other| other.size() == size))
        else {
            return Err(Error::misuse(
                "gl::Framebuffer::new",
                "it needs attachments, all of one size",
            ));
        };
        // SAFETY: the context is current.
        let name = created("glGenFramebuffers", unsafe { context.current().create_framebuffer() })?;
        let framebuffer = Self { name, size, context: context.clone() };
        // SAFETY: the framebuffer is bound, and the attachments are alive.
        let status = context.checked("glFramebufferTexture2D", |gl| unsafe {
            let _bound = state::bind_framebuffers(gl, Some(name), Some(name));
            let mut colors = Vec::new();
            for attachment in attachments {
                let mut point = attachment.format().attachment_point();
                if point == glow::COLOR_ATTACHMENT0 {
                    point += colors.len() as u32;
                    colors.push(point);
                }
                match attachment {
                    Attachment::Texture(texture) => {
                        let name = Some(*texture.name());
                        gl.framebuffer_texture_2d(
                            glow::FRAMEBUFFER,
                            point,
                            texture.target(),
                            name,
                            0,
                        );
                    }
                    Attachment::Renderbuffer(renderbuffer) => {
                        let name = Some(*renderbuffer.name());
                        gl.framebuffer_renderbuffer(
                            glow::FRAMEBUFFER,
                            point,
                            glow::RENDERBUFFER,
                            name,
                        );
                    }
                }
            }
            if colors.is_empty() {
                colors.push(glow::NONE);
            }
            gl.draw_buffers(&colors);
            gl.read_buffer(colors[0]);
            gl.check_framebuffer_status(glow::FRAMEBUFFER)
        })?;
        if status != glow::FRAMEBUFFER_COMPLETE {
            let formats: Vec<_> =
                attachments.iter().map(|attachment| attachment.format()).collect();
            return Err(Error::Driver {
                call: "glCheckFramebufferStatus",
                code: status as i32,
                message: format!(
                    "{} cannot draw to {formats:?} ({status:#06x})",
                    context.renderer()
                ),
            });
        }
        Ok(framebuffer)
    }

    pub fn name(&self) -> &glow::Framebuffer {
        &self.name
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Copies the first colour attachment, unchanged, to a framebuffer of the same size.
    pub fn copy_color_to(&self, target: &Self) -> Result<()> {
        self.copy_color_into(Some(*target.name()), [0, 0], self.size)
    }

    /// Stretches the first colour attachment over `size` pixels of `target`, from their lower left
    /// `corner`. `None` is the window.
    pub fn copy_color_into(
        &self,
        target: Option<glow::Framebuffer>,
        corner: [u32; 2],
        size: [u32; 2],
    ) -> Result<()> {
        let [width, height] = self.size.map(|side| side as i32);
        let [x, y] = corner.map(|place| place as i32);
        let (right, top) = (x + size[0] as i32, y + size[1] as i32);
        self.context.checked("glBlitFramebuffer", |gl| {
            let _bound = state::bind_framebuffers(gl, Some(*self.name()), target);
            let _plain = [glow::SCISSOR_TEST, glow::RASTERIZER_DISCARD, glow::FRAMEBUFFER_SRGB]
                .map(|capability| state::enable(gl, capability, false));
            let (color, filter) = (glow::COLOR_BUFFER_BIT, glow::NEAREST);
            // SAFETY: both framebuffers are bound and complete.
            unsafe { gl.blit_framebuffer(0, 0, width, height, x, y, right, top, color, filter) }
        })
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the name is ours.
        unsafe { self.context.current().delete_framebuffer(self.name) }
    }
}
