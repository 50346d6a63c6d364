//! Smoke under physical lighting; see `kernels/render/smoke`.

use glam::{IVec3, Mat4, UVec2, Vec3, Vec4};
use half::f16;

use super::glow;
use super::lighting::{FAINTEST_GLOW, GridLighting, Shading};
use crate::Result;
use crate::cl::{Arg, Buffer};
use crate::compute::{Launch, ScratchBuffer, kernels};
use crate::render::backend::Backend;
use crate::render::deferred::{DeferredLighting, LitView, OpacityVolume, lit_variant};
use crate::render::lighting::rgb;
use crate::render::raster::Framebuffer;
use crate::render::sprites::Sprites;
use crate::render::view::View;
use crate::sim::smoke::{Grid, GridLaunch, SmokeParameters, SmokeSolver};

/// As in `kernels/smoke/grid.cl`.
const MAX_HEAT: f32 = 1.5;
const GLOW_STEPS: u32 = 256;
/// A power of two.
const NOISE_SIDE: i32 = 64;
/// Each has four lights.
const FIRE_LAYERS: i32 = 6;

crate::structure! {
    #[derive(Default)]
    struct SmokeLook {
        albedo: Vec3,
        least_heat: f32,
        detail: f32,
        /// Of the first set of noise coordinates.
        first_weight: f32,
        /// Along each side.
        voxels_per_cell: i32,
    }
}

kernels!(Kernels: make_noise, fill_voxels, add_smoke_opacity, find_escaping_light, sum_glow_rows, sum_glow_slices,
    make_fire_lights, light_coarse_cells, light_cells, march_rays, composite_rays, hide_sprites);

pub(super) struct PhysicalSmoke {
    look: SmokeLook,
    noise: Option<Buffer<f16>>,
    voxels: Buffer<f16>,
    cell_depths: Buffer<f32>,
    glows: Buffer<Vec4>,
    /// The light that escapes from the halved grid, and later that which reaches it.
    coarse: Buffer<Vec4>,
    glow_sums: [Buffer<Vec4>; 2],
    fire_lights: Buffer<Vec4>,
    gives_light: bool,
    to_cells: Buffer<Vec4>,
    rays: ScratchBuffer<Vec4>,
    kernels: Kernels,
    launch: GridLaunch,
}

/// One of the four parts of the halved grid that `sum_glow_rows` takes.
fn quarter_of(halved: Grid) -> IVec3 {
    let parts = IVec3::new(2, FIRE_LAYERS, 2);
    (halved.size + parts - 1) / parts * IVec3::new(1, FIRE_LAYERS, 1)
}

impl PhysicalSmoke {
    pub fn new(backend: &Backend, smoke: &SmokeSolver) -> Result<Self> {
        let (context, grid) = (backend.cl(), smoke.parameters().grid);
        let launch = GridLaunch::on(context);
        let mut variant = launch.suited(lit_variant("kernels/render/smoke/voxels.cl"));
        for file in ["firelight", "light", "rays"] {
            variant.include(&format!("kernels/render/smoke/{file}.cl"));
        }
        variant.declare([Shading::layout(), SmokeParameters::layout(), SmokeLook::layout()]);
        variant.define("GLOW_STEPS", GLOW_STEPS as i32);
        variant.define("NOISE_SIDE", NOISE_SIDE);
        variant.define("FIRE_LAYERS", FIRE_LAYERS);
        backend.tiling.define(&mut variant);
        let kernels = Kernels::of(&backend.kernels("the smoke's physical lighting", variant)?)?;

        let has_detail = smoke.noise_coordinates().is_some();
        let noise =
            has_detail.then(|| Buffer::new(context, 4 * NOISE_SIDE.pow(3) as usize)).transpose()?;
        if let Some(noise) = &noise {
            launch.run(&kernels.make_noise, IVec3::splat(NOISE_SIDE), (noise,))?;
        }
        let (voxels_per_cell, quarter) = (1 + i32::from(has_detail), quarter_of(grid.halved()));
        let sums = |count: i32| Buffer::new(context, 2 * 4 * count as usize);
        Ok(Self {
            look: SmokeLook { voxels_per_cell, ..SmokeLook::default() },
            noise,
            voxels: Buffer::new(context, 2 * voxels_per_cell.pow(3) as usize * grid.cells())?,
            cell_depths: Buffer::new(context, grid.planes(1))?,
            glows: Buffer::new(context, GLOW_STEPS as usize)?,
            coarse: Buffer::new(context, grid.halved().planes(3))?,
            glow_sums: [sums(quarter.y * quarter.z)?, sums(quarter.y)?],
            fire_lights: sums(FIRE_LAYERS)?,
            gives_light: false,
            to_cells: Buffer::new(context, 4)?,
            rays: ScratchBuffer::default(),
            kernels,
            launch,
        })
    }

    pub fn suits(&self, smoke: &SmokeSolver) -> bool {
        self.noise.is_some() == smoke.noise_coordinates().is_some()
    }

    /// Fills the voxels and the fire's lights, which depend on no view and on no other light.
    pub fn prepare(
        &mut self,
        backend: &Backend,
        grids: &GridLighting,
        smoke: &SmokeSolver,
    ) -> Result<()> {
        let (air, keys, coordinates) =
            (smoke.parameters(), smoke.keys(), smoke.noise_coordinates());
        let glows = glow::table(keys, GLOW_STEPS, MAX_HEAT);
        let glows = Vec::from_iter(glows.into_iter().map(|glow| glow * keys.intensity * air.cell));
        backend.cl().queue().write(&self.glows, 0, &glows)?;
        let faintest = FAINTEST_GLOW / air.grid.size.max_element() as f32;
        let first_seen = glows.iter().position(|glow| glow.truncate().max_element() > faintest);
        let heat_at =
            |step: usize| step.saturating_sub(1) as f32 * MAX_HEAT / (GLOW_STEPS - 1) as f32;
        let least_heat = first_seen.map_or(f32::MAX, heat_at);
        self.look = SmokeLook {
            albedo: rgb(keys.color),
            least_heat,
            detail: keys.detail,
            first_weight: coordinates.map_or(1.0, |(_, weight)| weight),
            ..self.look
        };

        let shading = Shading { least_heat, ..Shading::of(smoke, Vec3::ZERO) };
        grids.find_gaps(smoke, shading)?;
        let (blocks, offsets) =
            (air.grid.halved().halved(), coordinates.map(|(offsets, _)| offsets));
        let args: [&dyn Arg; _] = [
            &air,
            &blocks,
            &shading,
            &self.look,
            smoke.fields(),
            &grids.gaps,
            &offsets,
            &self.noise.as_ref(),
            &self.voxels,
            &self.cell_depths,
        ];
        self.launch.run(&self.kernels.fill_voxels, air.grid.size, &args[..])?;

        self.gives_light = first_seen.is_some() && keys.light != Some(0.0);
        if self.gives_light { self.gather_glow(backend, grids, smoke, shading) } else { Ok(()) }
    }

    fn gather_glow(
        &self,
        backend: &Backend,
        grids: &GridLighting,
        smoke: &SmokeSolver,
        shading: Shading,
    ) -> Result<()> {
        let Self { coarse, glows, glow_sums: [rows, slices], fire_lights, kernels, launch, .. } =
            self;
        let (air, strength) = (smoke.parameters(), smoke.keys().light.unwrap_or(1.0));
        let (halved, quarter) = (air.grid.halved(), quarter_of(air.grid.halved()));
        let args: [&dyn Arg; _] = [
            &air,
            &halved,
            &halved.halved(),
            &shading,
            smoke.fields(),
            &grids.gaps,
            &grids.optical_depths,
            glows,
            coarse,
        ];
        launch.run(&kernels.find_escaping_light, halved.size, &args[..])?;
        let (rows, slices) = (rows.untyped(), slices.untyped());
        let args: [&dyn Arg; _] = [&halved, &quarter, coarse, &rows];
        launch.run(&kernels.sum_glow_rows, IVec3::new(quarter.z, quarter.y, 4), &args[..])?;
        let (count, slices_each) = (4 * quarter.y as u32, (quarter.y / FIRE_LAYERS) as u32);
        backend.for_each(
            &kernels.sum_glow_slices,
            count as usize,
            &[&count, &(quarter.z as u32), &rows, &slices],
        )?;
        backend.for_each(
            &kernels.make_fire_lights,
            fire_lights.len() / 2,
            &[&air, &strength, &slices_each, &slices, fire_lights],
        )
    }

    /// Each a place and a colour, as those of particles are.
    pub fn fire_lights(&self) -> Option<&Buffer<Vec4>> {
        self.gives_light.then_some(&self.fire_lights)
    }

    pub fn add_opacity(
        &self,
        backend: &Backend,
        grids: &GridLighting,
        smoke: &SmokeSolver,
        volume: OpacityVolume,
    ) -> Result<()> {
        let (air, OpacityVolume { size, to_world, units }) = (smoke.parameters(), volume);
        let to_cells = Mat4::from_scale(Vec3::splat(air.cell.recip()))
            * Mat4::from_translation(-air.first_center)
            * to_world;
        backend.cl().queue().write(
            &self.to_cells,
            0,
            &[0, 1, 2, 3].map(|column| to_cells.col(column)),
        )?;
        let args: [&dyn Arg; _] =
            [&size, &self.to_cells, &air.grid.halved(), &grids.optical_depths, units];
        backend.for_each_pixel(
            &self.kernels.add_smoke_opacity,
            [size.x as u32, (size.y * size.z) as u32],
            &args,
        )
    }

    /// Finds the light in each cell.
    pub fn light(
        &self,
        lighting: &DeferredLighting,
        lit: LitView,
        grids: &GridLighting,
        smoke: &SmokeSolver,
    ) -> Result<()> {
        let (Self { coarse, cell_depths, kernels, launch, .. }, air) = (self, smoke.parameters());
        let (halved, blocks) = (air.grid.halved(), air.grid.halved().halved());
        let own: [&dyn Arg; _] =
            [&air, &halved, &blocks, smoke.fields(), &grids.gaps, &grids.optical_depths, coarse];
        lighting.with_arguments(lit, &own, |args| {
            launch.run(&kernels.light_coarse_cells, halved.size, args)
        })?;
        let own: [&dyn Arg; _] =
            [&air, &halved, &blocks, &grids.gaps, cell_depths, coarse, &grids.texels];
        lighting
            .with_arguments(lit, &own, |args| launch.run(&kernels.light_cells, air.grid.size, args))
    }

    /// Lays the smoke over `framebuffer`, as far back as its depth.
    pub fn march(
        &mut self,
        lighting: &DeferredLighting,
        lit: LitView,
        grids: &GridLighting,
        smoke: &SmokeSolver,
        framebuffer: &Framebuffer,
    ) -> Result<()> {
        let (backend, air, Framebuffer { colors, depths, .. }) =
            (lit.backend, smoke.parameters(), framebuffer);
        let (size, shown) = lighting.sizes();
        let (count, blocks) = (UVec2::from(shown).as_ivec2(), air.grid.halved().halved());
        let len = 2 * count.element_product() as usize;
        let rays = self.rays.reserve(backend.cl(), len, len)?;
        let own: [&dyn Arg; _] = [
            &air,
            &blocks,
            &self.look,
            &grids.gaps,
            &self.voxels,
            &grids.texels,
            &self.glows,
            depths,
            &count,
            rays,
        ];
        lighting.with_arguments(lit, &own, |args| {
            backend.for_each_pixel(&self.kernels.march_rays, shown, args)
        })?;
        backend.for_each_pixel(
            &self.kernels.composite_rays,
            size,
            &[lighting.constants()?, &air.cell, &count, rays, depths, colors],
        )
    }

    /// Fades each of `sprites` by the smoke between it and the camera.
    pub fn dim(
        &self,
        backend: &Backend,
        view: &View,
        grids: &GridLighting,
        smoke: &SmokeSolver,
        sprites: Sprites,
        is_premultiplied: u32,
    ) -> Result<()> {
        let (air, count) = (smoke.parameters(), sprites.count as u32);
        let (blocks, eye) = (air.grid.halved().halved(), view.constants.camera_place);
        let args: [&dyn Arg; _] = [
            &air,
            &blocks,
            &self.look,
            &grids.gaps,
            &self.voxels,
            &eye,
            &is_premultiplied,
            &count,
            &sprites.stride,
            sprites.buffer,
        ];
        let work = Launch::on(backend.cl()).group_for_each(sprites.count);
        backend.cl().queue().run(&self.kernels.hide_sprites, work, &args[..])
    }
}
