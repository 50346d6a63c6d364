//! Self-shadowing and empty-space skipping for a grid of smoke; see `kernels/render/smoke_lighting.cl`.

use glam::Vec3;
use half::f16;

use crate::Result;
use crate::cl::Buffer;
use crate::compute::kernels;
use crate::render::backend::Backend;
use crate::sim::smoke::{GridLaunch, SmokeParameters, SmokeSolver};

/// How far smoke shades the sky, and how far from an open side it thins out, as shares of the box.
const SKY_REACH: f32 = 0.12;
const FADE_WIDTH: f32 = 0.06;
/// Glow that would add less light than this across the whole box is skipped.
pub(super) const FAINTEST_GLOW: f32 = 1e-3;

crate::structure! {
    /// Lengths are in cells.
    pub(super) struct Shading {
        pub towards_light: Vec3,
        pub extinction: f32,
        pub least_heat: f32,
        /// In cells of the halved grid.
        pub sky_reach: f32,
        pub fade_width: f32,
    }
}

impl Shading {
    pub fn of(smoke: &SmokeSolver, towards_light: Vec3) -> Self {
        let (air, keys) = (smoke.parameters(), smoke.keys());
        let longest = air.grid.size.max_element() as f32;
        let brightest = keys.glow.0.iter().flat_map(|key| &key.1.0[..3]).fold(0.0, |a, b| b.max(a));
        let full_glow = brightest * keys.intensity * longest * air.cell;
        Self {
            towards_light,
            extinction: keys.opacity * air.cell,
            least_heat: (FAINTEST_GLOW / full_glow).powf(0.25),
            sky_reach: SKY_REACH * longest / 2.0,
            fade_width: (FADE_WIDTH * air.grid.size.min_element() as f32).max(0.5),
        }
    }
}

kernels!(Kernels: downsample, measure_gaps, cast_shadows, fill_texels);

pub(super) struct GridLighting {
    pub optical_depths: Buffer<f32>,
    transmittances: Buffer<f32>,
    occupied: Buffer<u8>,
    pub gaps: Buffer<u8>,
    /// The grid as RGBA16F.
    pub texels: Buffer<f16>,
    kernels: Kernels,
    launch: GridLaunch,
}

impl GridLighting {
    pub fn new(backend: &Backend, smoke: &SmokeSolver) -> Result<Self> {
        let (context, grid) = (backend.interop.cl(), smoke.parameters().grid);
        let (launch, halved) = (GridLaunch::on(context), grid.halved());
        let mut variant = launch.variant("kernels/render/smoke_lighting.cl");
        variant.declare([Shading::layout(), SmokeParameters::layout()]);
        Ok(Self {
            optical_depths: Buffer::new(context, halved.planes(1))?,
            transmittances: Buffer::new(context, halved.planes(2))?,
            occupied: Buffer::new(context, halved.halved().planes(1))?,
            gaps: Buffer::new(context, halved.halved().planes(1))?,
            texels: Buffer::new(context, 4 * grid.cells())?,
            kernels: Kernels::of(&backend.kernels("the smoke's lighting", variant)?)?,
            launch,
        })
    }

    /// Fills the optical depths and the gaps.
    pub fn find_gaps(&self, smoke: &SmokeSolver, shading: Shading) -> Result<()> {
        let Self { optical_depths, occupied, gaps, kernels, launch, .. } = self;
        let air = smoke.parameters();
        let (halved, blocks) = (air.grid.halved(), air.grid.halved().halved());
        let args = (air, halved, blocks, shading, smoke.fields(), optical_depths, occupied);
        launch.run(&kernels.downsample, blocks.size, args)?;
        launch.run(&kernels.measure_gaps, blocks.size, (blocks, occupied, gaps))
    }

    /// Fills the texels.
    pub fn light(&self, smoke: &SmokeSolver, towards_light: Vec3) -> Result<()> {
        let Self { optical_depths, transmittances, gaps, texels, kernels, launch, .. } = self;
        let (air, fields, shading) =
            (smoke.parameters(), smoke.fields(), Shading::of(smoke, towards_light));
        let (halved, blocks) = (air.grid.halved(), air.grid.halved().halved());
        self.find_gaps(smoke, shading)?;
        let args = (halved, blocks, shading, optical_depths, gaps, transmittances);
        launch.run(&kernels.cast_shadows, halved.size, args)?;
        let args = (air, halved, blocks, shading, fields, gaps, transmittances, texels);
        launch.run(&kernels.fill_texels, air.grid.size, args)
    }
}
