//! Physical lighting, for either rasteriser. What is opaque goes into a G-buffer, which kernels light; sprites take the
//! light at their places. See `kernels/render/lighting`.

mod constants;
mod environment;
mod lights;
mod shadows;
mod sprites;
mod surfaces;

use constants::{LightGroup, Lighting, SkyColors};
pub(super) use environment::{EnvironmentMap, PREFILTER};
use glam::Vec4;
use lights::LightList;
use shadows::Shadows;
pub(super) use shadows::{OpacityVolume, Translucent};
pub(super) use sprites::SPRITES;
use sprites::SpriteLighting;
use surfaces::SurfaceBuffers;
pub(super) use surfaces::{LENS, SHADE};

use super::backend::{Backend, KernelSource};
use super::textures::{get_or_make, made};
use super::view::View;
use crate::Result;
use crate::cl::{Arg, Buffer};
use crate::compile::Variant;
use crate::compute::ScratchBuffer;

/// A program that may include any file of `kernels/render/lighting`.
pub(super) fn lit_variant(file: &'static str) -> Variant {
    let mut variant = Variant::of(file);
    variant.has_fast_math = true;
    variant.define("CUBE_ZOOM", shadows::CUBE_ZOOM);
    variant.define("REFLECTION_LEVELS", surfaces::REFLECTION_LEVELS);
    variant.declare([
        SkyColors::layout(),
        Lighting::layout(),
        LightGroup::layout(),
        SpriteLighting::layout(),
    ]);
    variant
}

pub(in crate::render) const VOLUMES: KernelSource = KernelSource {
    what: "the volumes of shadow and fog",
    variant: || lit_variant("kernels/render/lighting/volumes.cl"),
};

/// What lighting keeps from pass to pass of one frame, through its reflection and its main view.
#[derive(Default)]
pub(super) struct DeferredLighting {
    pub lights: LightList,
    pub shadows: Shadows,
    buffers: SurfaceBuffers,
    /// Of the view that is being drawn.
    values: Lighting,
    constants: Option<Buffer<Lighting>>,
    fog_cells: ScratchBuffer<Vec4>,
    fog_sums: ScratchBuffer<Vec4>,
}

/// What a pass that lights something needs.
#[derive(Clone, Copy)]
pub(super) struct LitView<'a> {
    pub backend: &'a Backend,
    pub environment: Option<&'a EnvironmentMap>,
}

impl DeferredLighting {
    /// Tells the kernels of `view`, once the lights and the shadows are known. It shows the last reflection in a `mirror`.
    pub fn describe(
        &mut self,
        backend: &Backend,
        view: &View,
        environment: Option<&mut EnvironmentMap>,
        mirror: Option<Vec4>,
    ) -> Result<()> {
        let mut values = Lighting::of(view);
        values.group_count = self.lights.groups.len() as i32;
        self.shadows.describe(&mut values);
        if let Some(environment) = &environment {
            environment.describe(view, &mut values);
        }
        if let Some(mirror) = mirror {
            (values.mirror, values.reflection_size) = (mirror, self.buffers.reflection_size);
        }
        let constants = get_or_make(&mut self.constants, || Buffer::new(backend.cl(), 1))?;
        backend.cl().queue().write(constants, 0, &[values])?;
        self.values = values;
        environment.map_or(Ok(()), |environment| environment.prefilter(backend, constants, &values))
    }

    /// Calls `launch` with `LIGHTING_PARAMETERS` and then `own`.
    pub fn with_arguments(
        &self,
        lit: LitView,
        own: &[&dyn Arg],
        launch: impl FnOnce(&[&dyn Arg]) -> Result<()>,
    ) -> Result<()> {
        let scene: [&dyn Arg; _] = [
            self.constants()?,
            made(self.lights.group_buffer.get())?,
            &self.lights.of_particles.get(),
            &self.shadows.map.as_ref().map(|map| &map.depths),
            &self.shadows.opacity.get(),
            &lit.environment.map(|it| &it.levels),
            &self.fog_sums.get(),
        ];
        launch(&[&scene, own].concat())
    }

    /// The size of the view that is being drawn, and the size that it is shown at.
    pub fn sizes(&self) -> ([u32; 2], [u32; 2]) {
        let size = self.values.size.as_uvec2().to_array();
        (size, size.map(|side| side.div_ceil(self.values.spacing as u32)))
    }

    pub fn constants(&self) -> Result<&Buffer<Lighting>> {
        made(self.constants.as_ref())
    }

    /// Fills the opacity volume with `casters`, and with what `add_more` adds.
    pub fn cast_translucent(
        &mut self,
        backend: &Backend,
        casters: &[Translucent],
        add_more: impl FnOnce(OpacityVolume) -> Result<()>,
    ) -> Result<()> {
        self.shadows.cast_translucent(backend, made(self.constants.as_ref())?, casters, add_more)
    }

    pub fn light_fog(&mut self, lit: LitView) -> Result<()> {
        let (backend, size) = (lit.backend, self.values.fog_size.as_uvec3());
        let len = size.element_product() as usize;
        self.fog_cells.reserve(backend.cl(), len, len)?;
        self.fog_sums.reserve(backend.cl(), len, len)?;
        let (cells, sums) = (made(self.fog_cells.get())?, made(self.fog_sums.get())?);
        let kernel = backend.kernel(VOLUMES, "light_fog")?;
        self.with_arguments(lit, &[cells], |args| {
            backend.for_each_pixel(&kernel, [size.x, size.y * size.z], args)
        })?;
        backend.for_each_pixel(
            &*backend.kernel(VOLUMES, "sum_fog")?,
            [size.x, size.y],
            &[self.constants()?, cells, sums],
        )
    }
}
