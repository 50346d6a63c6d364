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
const FAINTEST_GLOW: f32 = 1e-3;

crate::structure! {
    /// Lengths are in cells.
    struct Shading {
        pub towards_light: Vec3,
        pub extinction: f32,
        pub least_heat: f32,
        /// In cells of the halved grid.
        pub sky_reach: f32,
        pub fade_width: f32,
    }
}

kernels!(Kernels: downsample, measure_gaps, cast_shadows, fill_texels);

pub(super) struct GridLighting {
    optical_depths: Buffer<f32>,
    transmittances: Buffer<f32>,
    occupied: Buffer<u8>,
    gaps: Buffer<u8>,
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

    /// Fills the texels.
    pub fn light(&self, smoke: &SmokeSolver, towards_light: Vec3) -> Result<()> {
        let Self { optical_depths, transmittances, occupied, gaps, texels, kernels, launch } = self;
        let (air, fields, keys) = (smoke.parameters(), smoke.fields(), smoke.keys());
        let (halved, longest) = (air.grid.halved(), air.grid.size.max_element() as f32);
        let blocks = halved.halved();
        let brightest = keys.glow.0.iter().flat_map(|key| &key.1.0[..3]).fold(0.0, |a, b| b.max(a));
        let full_glow = brightest * keys.intensity * longest * air.cell;
        let shading = Shading {
            towards_light,
            extinction: keys.opacity * air.cell,
            least_heat: (FAINTEST_GLOW / full_glow).powf(0.25),
            sky_reach: SKY_REACH * longest / 2.0,
            fade_width: (FADE_WIDTH * air.grid.size.min_element() as f32).max(0.5),
        };
        let args = (air, halved, blocks, shading, fields, optical_depths, occupied);
        launch.run(&kernels.downsample, blocks.size, args)?;
        launch.run(&kernels.measure_gaps, blocks.size, (blocks, occupied, gaps))?;
        let args = (halved, blocks, shading, optical_depths, gaps, transmittances);
        launch.run(&kernels.cast_shadows, halved.size, args)?;
        let args = (air, halved, blocks, shading, fields, gaps, transmittances, texels);
        launch.run(&kernels.fill_texels, air.grid.size, args)
    }
}
