//! Displaces an image by the offsets that systems have drawn; see `shaders/particle/distort.frag`.

use std::mem::swap;

use glam::{IVec2, UVec2, Vec2, Vec4};

use crate::Result;
use crate::cl::{self, Arg, Buffer};
use crate::compile::Variant;
use crate::gl::Texture;
use crate::gl::draw::{Blend, DepthUse, Draw, HostChange, HostTarget};
use crate::render::backend::{Backend, KernelSource, ScreenDraw, Shaders};
use crate::render::raster::Framebuffer;
use crate::render::textures::{HdrTarget, RenderTexture, get_or_make};
use crate::render::uniforms::UniformTables;

pub(in crate::render) const KERNELS: KernelSource =
    KernelSource { what: "distortion", variant: || Variant::of("kernels/render/distort.cl") };

/// For the tile rasteriser. Each takes turns as the framebuffer's colours or depths.
pub(in crate::render) struct DistortionBuffers {
    pub offsets: Buffer<Vec4>,
    spare: Buffer<Vec4>,
    foreground: Option<(Buffer<Vec4>, Buffer<f32>)>,
}

impl DistortionBuffers {
    pub fn new(context: &cl::Context, [width, height]: [u32; 2]) -> Result<Self> {
        let buffer = || Buffer::new(context, width as usize * height as usize);
        Ok(Self { offsets: buffer()?, spare: buffer()?, foreground: None })
    }

    /// Readies the foreground to be drawn: it is empty, and hides what is behind the offsets.
    pub fn clear_foreground(&mut self, backend: &Backend) -> Result<()> {
        let (context, pixels) = (backend.cl(), self.offsets.len());
        let buffers = || Ok((Buffer::new(context, pixels)?, Buffer::new(context, pixels)?));
        let (colors, depths) = &*get_or_make(&mut self.foreground, buffers)?;
        let kernel = backend.kernel(KERNELS, "clear_foreground")?;
        backend.for_each(&kernel, pixels, &[&(pixels as u32), &self.offsets, colors, depths])
    }

    pub fn swap_offsets(&mut self, framebuffer: &mut Framebuffer) {
        swap(&mut framebuffer.colors, &mut self.offsets);
    }

    pub fn swap_foreground(&mut self, framebuffer: &mut Framebuffer) {
        if let Some((colors, depths)) = &mut self.foreground {
            swap(&mut framebuffer.colors, colors);
            swap(&mut framebuffer.depths, depths);
        }
    }

    /// Displaces the colours of `framebuffer`, which has this `size`.
    pub fn apply(
        &mut self,
        backend: &Backend,
        size: [u32; 2],
        has_foreground: bool,
        framebuffer: &mut Framebuffer,
    ) -> Result<()> {
        let (kernel, pixels) = (backend.kernel(KERNELS, "distort")?, UVec2::from(size).as_ivec2());
        let (Framebuffer { colors, depths, .. }, front) =
            (framebuffer, self.foreground.as_ref().map(|it| &it.0));
        let tables = UniformTables::of(&[
            ("tests_depth", true.into()),
            ("has_foreground", has_foreground.into()),
        ]);
        backend.with_uniforms(&tables, |uniforms| {
            let args: [&dyn Arg; _] =
                [uniforms, &pixels, &self.offsets, &*colors, &*depths, &front, &self.spare];
            backend.for_each_pixel(&kernel, size, &args)
        })?;
        swap(colors, &mut self.spare);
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
    /// The transparent particles that are in front of the offsets.
    pub foreground: Option<&'a HdrTarget>,
    /// Room for the image as it was.
    pub copy: &'a RenderTexture,
}

impl Distortion<'_> {
    /// Readies the foreground to be drawn: it is empty, and hides what is behind the offsets.
    pub fn clear_foreground(self, target: &HdrTarget) -> Result<()> {
        self.backend.draw.clear(target.surface())?;
        let uniforms = &[("samples", 1.into()), ("corner", Vec2::ZERO.into())];
        let draw =
            ScreenDraw { blend: Blend::Replace, textures: &[("offsets", self.offsets)], uniforms };
        let program = self.backend.program(shaders(true))?;
        self.backend.draw.draw_in_depth(target.surface(), DepthUse::Write, &draw.with(&program))
    }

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
                ("foreground", self.foreground.map_or(self.offsets, |it| &it.color.texture)),
            ],
            uniforms: &[
                ("tests_depth", self.depth.is_some().into()),
                ("has_foreground", self.foreground.is_some().into()),
                ("samples", samples.into()),
                ("corner", corner.into()),
            ],
        };
        submit(&draw.with(&*self.backend.program(shaders(false))?))
    }
}

fn shaders(writes_depth: bool) -> Shaders {
    Shaders {
        switches: vec![("WRITES_DEPTH", writes_depth)],
        .."shaders/particle/distort.frag".into()
    }
}
