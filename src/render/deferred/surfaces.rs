//! The passes over the G-buffer; see `kernels/render/lighting/shade.cl` and `lens.cl`.

use glam::{IVec2, UVec2, Vec2, Vec4};

use super::{DeferredLighting, LitView, lit_variant};
use crate::Result;
use crate::cl::{Arg, Buffer};
use crate::compute::ScratchBuffer;
use crate::render::backend::{Backend, KernelSource};
use crate::render::raster::Framebuffer;
use crate::render::textures::made;

pub(super) const REFLECTION_LEVELS: i32 = 7;
pub(in crate::render) const SHADE: KernelSource = KernelSource {
    what: "the lighting of surfaces",
    variant: || lit_variant("kernels/render/lighting/shade.cl"),
};
pub(in crate::render) const LENS: KernelSource =
    KernelSource { what: "the lens", variant: || lit_variant("kernels/render/lighting/lens.cl") };

#[derive(Default)]
pub(super) struct SurfaceBuffers {
    /// As it is found, and blurred.
    occlusion: [ScratchBuffer<Vec2>; 2],
    /// An image and its mip levels.
    reflection: ScratchBuffer<Vec4>,
    pub reflection_size: IVec2,
}

impl DeferredLighting {
    /// Turns the G-buffer in `framebuffer` into light.
    pub fn shade(&mut self, lit: LitView, framebuffer: &Framebuffer) -> Result<()> {
        let (backend, constants) = (lit.backend, made(self.constants.as_ref())?);
        let (Framebuffer { colors, depths, .. }, surfaces) =
            (framebuffer, made(framebuffer.surfaces.as_ref())?);
        let count = self.values.occlusion_size.as_uvec2();
        if count != UVec2::ZERO {
            let (len, [found, blurred]) =
                (count.element_product() as usize, &mut self.buffers.occlusion);
            let (found, blurred) =
                (found.reserve(backend.cl(), len, len)?, blurred.reserve(backend.cl(), len, len)?);
            backend.for_each_pixel(
                &*backend.kernel(SHADE, "find_occlusion")?,
                count.into(),
                &[constants, colors, depths, surfaces, found],
            )?;
            backend.for_each_pixel(
                &*backend.kernel(SHADE, "blur_occlusion")?,
                count.into(),
                &[constants, found, blurred],
            )?;
        }
        let own: [&dyn Arg; _] = [
            surfaces,
            depths,
            &self.buffers.occlusion[1].get(),
            &self.buffers.reflection.get(),
            colors,
        ];
        let (kernel, size) =
            (backend.kernel(SHADE, "shade_surfaces")?, self.values.size.as_uvec2());
        self.with_arguments(lit, &own, |args| backend.for_each_pixel(&kernel, size.into(), args))
    }

    /// Gives what has been shaded its motion blur and its depth of field.
    pub fn blur(&self, backend: &Backend, framebuffer: &mut Framebuffer) -> Result<()> {
        let passes =
            [("blur_by_motion", self.values.shutter), ("blur_by_depth", self.values.aperture)];
        for (name, _) in passes.into_iter().filter(|(_, amount)| *amount > 0.0) {
            framebuffer.reserve_kept()?;
            let Framebuffer { colors, depths, surfaces, kept } = framebuffer;
            let [blurred, _] = made(kept.as_mut())?;
            let args: [&dyn Arg; _] =
                [self.constants()?, colors, depths, made(surfaces.as_ref())?, blurred];
            backend.for_each_pixel(
                &*backend.kernel(LENS, name)?,
                self.values.size.as_uvec2().into(),
                &args,
            )?;
            std::mem::swap(colors, blurred);
        }
        Ok(())
    }

    /// Keeps the `colors` of the view that has just been drawn, as what the mirror shows.
    pub fn keep_reflection(&mut self, backend: &Backend, colors: &Buffer<Vec4>) -> Result<()> {
        let (queue, constants) = (backend.cl().queue(), made(self.constants.as_ref())?);
        self.buffers.reflection_size = self.values.size;
        queue.write(
            constants,
            0,
            &[super::Lighting { reflection_size: self.values.size, ..self.values }],
        )?;
        let sizes =
            std::iter::successors(Some(self.values.size.as_uvec2()), |size| Some((size + 1) / 2));
        let sizes = Vec::from_iter(sizes.take(REFLECTION_LEVELS as usize));
        let len = sizes.iter().map(|size| size.element_product() as usize).sum();
        let levels = self.buffers.reflection.reserve(backend.cl(), len, len)?;
        queue.copy(colors, .., levels, 0)?;
        for (level, size) in (0i32..).zip(sizes).skip(1) {
            backend.for_each_pixel(
                &*backend.kernel(SHADE, "halve_reflection")?,
                size.into(),
                &[constants, &level, levels],
            )?;
        }
        Ok(())
    }
}
