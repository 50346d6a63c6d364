//! Displaces an image by the offsets that systems have drawn; see `shaders/particle/distort.frag`.

use glam::{IVec2, UVec2, Vec2, Vec4};

use crate::Result;
use crate::cl::{self, Buffer};
use crate::compile::Variant;
use crate::gl::Texture;
use crate::gl::draw::{Blend, Draw, HostChange, HostTarget};
use crate::render::backend::{Backend, KernelSource, ScreenDraw};
use crate::render::raster::Framebuffer;
use crate::render::textures::RenderTexture;
use crate::render::uniforms::UniformTables;

const KERNELS: KernelSource =
    KernelSource { what: "distortion", variant: || Variant::of("kernels/render/distort.cl") };

/// For the tile rasteriser. Each takes turns as the framebuffer's colours.
pub(in crate::render) struct DistortionBuffers {
    pub offsets: Buffer<Vec4>,
    spare: Buffer<Vec4>,
}

impl DistortionBuffers {
    pub fn new(context: &cl::Context, [width, height]: [u32; 2]) -> Result<Self> {
        let buffer = || Buffer::new(context, width as usize * height as usize);
        Ok(Self { offsets: buffer()?, spare: buffer()? })
    }

    /// Displaces the colours of `framebuffer`, which has this `size`.
    pub fn apply(
        &mut self,
        backend: &Backend,
        size: [u32; 2],
        framebuffer: &mut Framebuffer,
    ) -> Result<()> {
        let (kernel, pixels) = (backend.kernel(KERNELS, "distort")?, UVec2::from(size).as_ivec2());
        let Framebuffer { colors, depths, .. } = framebuffer;
        backend.with_uniforms(&UniformTables::of(&[("tests_depth", true.into())]), |uniforms| {
            backend.for_each_pixel(
                &kernel,
                size,
                &[uniforms, &pixels, &self.offsets, &*colors, &*depths, &self.spare],
            )
        })?;
        std::mem::swap(colors, &mut self.spare);
        Ok(())
    }
}

/// The same through OpenGL.
#[derive(Clone, Copy)]
pub(in crate::render) struct Distortion<'a> {
    pub backend: &'a Backend,
    pub offsets: &'a Texture,
    /// Of what is opaque, where that is at the image's size.
    pub depth: Option<&'a Texture>,
    /// Room for the image as it was.
    pub copy: &'a RenderTexture,
}

impl Distortion<'_> {
    pub fn apply(self, image: &RenderTexture) -> Result<()> {
        self.backend.blit(&image.texture, self.copy.surface(), Blend::Replace)?;
        self.draw(Vec2::ZERO, |draw| self.backend.draw.draw(image.surface(), draw))
    }

    /// A host's values go back as they were read, with no sRGB curve either way.
    pub fn apply_to_host(self, host: &HostTarget) -> Result<()> {
        host.copy_color_to(self.backend.gl(), self.copy.surface())?;
        let target = HostTarget { encodes: false, ..*host };
        self.draw(IVec2::from(host.corner).as_vec2(), |draw| {
            self.backend.draw.draw_on_host(&target, HostChange::Blend, draw)
        })
    }

    fn draw(self, corner: Vec2, submit: impl FnOnce(&Draw) -> Result<()>) -> Result<()> {
        let samples = (self.offsets.size()[0] / self.copy.texture.size()[0]) as i32;
        let draw = ScreenDraw {
            blend: Blend::Replace,
            textures: &[
                ("undistorted", &self.copy.texture),
                ("offsets", self.offsets),
                ("scene_depth", self.depth.unwrap_or(self.offsets)),
            ],
            uniforms: &[
                ("tests_depth", self.depth.is_some().into()),
                ("samples", samples.into()),
                ("corner", corner.into()),
            ],
        };
        submit(&draw.with(&*self.backend.program("shaders/particle/distort.frag")?))
    }
}
