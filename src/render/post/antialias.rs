//! Halves a view that was drawn at twice its size; see `shaders/post/antialias.frag`.

use glam::{UVec2, Vec4};

use crate::Result;
use crate::cl::Buffer;
use crate::compile::Variant;
use crate::compute::ScratchBuffer;
use crate::gl::Texture;
use crate::gl::draw::{Blend, Surface};
use crate::render::backend::{Backend, KernelSource, ScreenDraw};

pub(in crate::render) const KERNELS: KernelSource =
    KernelSource { what: "anti-aliasing", variant: || Variant::of("kernels/render/antialias.cl") };

/// `size` is that of the result, which goes into `scratch`.
pub(in crate::render) fn in_kernels<'a>(
    backend: &Backend,
    samples: &Buffer<Vec4>,
    size: [u32; 2],
    scratch: &'a mut ScratchBuffer<Vec4>,
) -> Result<&'a Buffer<Vec4>> {
    let colors = scratch.reserve(backend.cl(), samples.len() / 4, 0)?;
    backend.for_each_pixel(
        &*backend.kernel(KERNELS, "antialias")?,
        size,
        &[samples, &UVec2::from(size).as_ivec2(), colors],
    )?;
    Ok(colors)
}

pub(in crate::render) fn in_shaders(
    backend: &Backend,
    samples: &Texture,
    surface: Surface,
) -> Result<()> {
    let draw =
        ScreenDraw { blend: Blend::Replace, textures: &[("source", samples)], uniforms: &[] };
    backend.draw_screen("shaders/post/antialias.frag", surface, draw)
}
