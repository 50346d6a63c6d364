//! A liquid under physical lighting; see `kernels/render/liquid`.

use glam::{IVec2, UVec2, Vec3, Vec4};

use super::drop_size;
use crate::Result;
use crate::cl::{Arg, Buffer};
use crate::compute::{ProgramCache, ScratchBuffer};
use crate::layout::Data;
use crate::render::backend::{Backend, KernelSource};
use crate::render::deferred::{DeferredLighting, LitView, lit_variant};
use crate::render::lighting::rgb;
use crate::render::raster::Framebuffer;
use crate::render::sprites::Sprites;
use crate::render::textures::{get_or_make, made};
use crate::render::view::View;
use crate::sim::neighbour_grid::{Cells, Grid, Points, in_short_blocks};
use crate::sim::{System, Whitewater};

const DEFAULT_ANISOTROPY: f32 = 4.0;
/// How far a particle's neighbours are, and how far each round of the filter reaches, in diameters.
const SEARCH_RADIUS: f32 = 1.53;
const FILTER_REACHES: [f32; 4] = [1.7, 1.1, 0.55, 0.25];
/// The work-items that share an ellipsoid on a GPU, and how many of them are side by side.
const LANES: [u32; 2] = [16, 4];
pub(in crate::render) const KERNELS: KernelSource = KernelSource {
    what: "the liquid's physical lighting",
    variant: || {
        let mut variant = lit_variant("kernels/render/liquid/whitewater.cl");
        variant.declare([LiquidLook::layout(), Cells::layout()]);
        variant.define("LANES", LANES[0]);
        variant.define("LANES_ACROSS", LANES[1]);
        variant
    },
};

crate::structure! {
    struct LiquidLook {
        /// The optical depth of a `clarity` of the system's first colour.
        absorbance: Vec3,
        backdrop: Vec3,
        /// The size that is shown, and half of it.
        shown: IVec2,
        halved: IVec2,
        drop_size: f32,
        clarity: f32,
        roughness: f32,
        anisotropy: f32,
    }
}

/// What is drawn.
#[derive(Clone, Copy)]
pub(in crate::render) struct Liquid<'a> {
    pub system: &'a System,
    pub sprites: Sprites<'a>,
    pub whitewater: Option<&'a Whitewater>,
}

/// What all liquids are drawn with, one after another.
#[derive(Default)]
pub(in crate::render) struct PhysicalLiquid {
    grid: Option<Grid>,
    ellipsoids: ScratchBuffer<Vec4>,
    outline: ScratchBuffer<u32>,
    /// The thickness, then the photons, and then the whitewater.
    sums: ScratchBuffer<u32>,
    bodies: ScratchBuffer<Vec4>,
    surfaces: [ScratchBuffer<f32>; 2],
    shaded: ScratchBuffer<Vec4>,
}

impl LiquidLook {
    fn of(system: &System, view: &View, shown: [u32; 2]) -> Self {
        let (draw, shown) = (&system.keys().draw, UVec2::from(shown).as_ivec2());
        let color = draw.color.0.first().map_or(Vec3::ONE, |key| rgb(key.1)) * draw.intensity;
        Self {
            absorbance: -color.clamp(Vec3::splat(1e-4), Vec3::ONE).map(f32::ln),
            backdrop: view.backdrop,
            shown,
            halved: (shown + 1) / 2,
            drop_size: drop_size(system).max(1e-12),
            clarity: draw.clarity,
            roughness: 0.5 - 0.4 * draw.gloss.sqrt(),
            anisotropy: draw.anisotropy.unwrap_or(DEFAULT_ANISOTROPY),
        }
    }
}

fn image<'a, T: Data>(
    backend: &Backend,
    scratch: &'a mut ScratchBuffer<T>,
    size: [u32; 2],
    planes: usize,
) -> Result<&'a Buffer<T>> {
    let len = planes * size[0] as usize * size[1] as usize;
    scratch.reserve(backend.cl(), len, len)
}

impl PhysicalLiquid {
    /// Draws `liquid` over what is opaque in `framebuffer`.
    pub fn draw(
        &mut self,
        lighting: &DeferredLighting,
        lit: LitView,
        view: &View,
        liquid: Liquid,
        framebuffer: &Framebuffer,
    ) -> Result<()> {
        let (backend, (size, shown)) = (lit.backend, lighting.sizes());
        if liquid.system.is_idle() && backend.has_used((KERNELS, "composite_liquid")) {
            return Ok(());
        }
        let (look, halved) =
            (LiquidLook::of(liquid.system, view, shown), shown.map(|side| side.div_ceil(2)));
        self.fit_ellipsoids(backend, look, liquid)?;
        let (constants, Framebuffer { colors, depths, .. }) = (lighting.constants()?, framebuffer);
        let (Sprites { buffer: sprites, stride, .. }, count) =
            (liquid.sprites, liquid.sprites.count as u32);
        let each = |name, count: u32, args: &[&dyn Arg]| {
            backend.for_each(&*backend.kernel(KERNELS, name)?, count as usize, args)
        };
        let each_pixel = |name, size, args: &[&dyn Arg]| {
            backend.for_each_pixel(&*backend.kernel(KERNELS, name)?, size, args)
        };

        let outline = image(backend, &mut self.outline, size, 1)?;
        outline.clear()?;
        each(
            "draw_ellipsoids",
            count.saturating_mul(LANES[0]),
            &[constants, &count, &made(self.ellipsoids.get())?.untyped(), outline],
        )?;

        let (sums, bodies) = (
            image(backend, &mut self.sums, shown, 4)?,
            image(backend, &mut self.bodies, halved, 1)?,
        );
        sums.clear()?;
        each(
            "add_thickness",
            count,
            &[constants, &look, &count, &stride, sprites, depths, &sums.untyped()],
        )?;
        each_pixel("blur_thickness", halved, &[&look, &sums.untyped(), bodies])?;

        let [surface, spare] = self.surfaces.each_mut().map(|it| image(backend, it, shown, 1));
        let (mut surface, mut spare) = (surface?, spare?);
        each_pixel("find_surface", shown, &[constants, &look, depths, outline, surface])?;
        for reach in FILTER_REACHES {
            each_pixel(
                "filter_surface",
                shown,
                &[constants, &look, &reach, bodies, surface, spare],
            )?;
            (surface, spare) = (spare, surface);
        }

        let shaded = image(backend, &mut self.shaded, shown, 1)?;
        sums.clear()?;
        each_pixel("trace_caustics", shown, &[constants, &look, surface, bodies, sums])?;
        let own: [&dyn Arg; _] = [&look, surface, bodies, &sums.untyped(), depths, colors, shaded];
        lighting
            .with_arguments(lit, &own, |args| each_pixel("shade_liquid_surface", shown, args))?;

        if let Some(whitewater) = liquid.whitewater {
            sums.clear()?;
            let count = whitewater.count();
            let own: [&dyn Arg; _] = [
                &look,
                &count,
                &whitewater.size,
                &whitewater.particles,
                surface,
                bodies,
                depths,
                sums,
            ];
            lighting.with_arguments(lit, &own, |args| each("add_whitewater", count, args))?;
        }
        let has_whitewater = u32::from(liquid.whitewater.is_some());
        each_pixel(
            "composite_liquid",
            size,
            &[constants, &look, outline, shaded, &has_whitewater, &sums.untyped(), colors],
        )
    }

    fn fit_ellipsoids(
        &mut self,
        backend: &Backend,
        look: LiquidLook,
        Liquid { system, sprites, .. }: Liquid,
    ) -> Result<()> {
        let (count, capacity) = (sprites.count as u32, system.storage().capacity as usize);
        self.grid.take_if(|grid| grid.points.positions.len() < capacity);
        let grid = get_or_make(&mut self.grid, || {
            Grid::new(&mut ProgramCache::new(backend.cl()), capacity)
        })?;
        let ellipsoids =
            self.ellipsoids.reserve(backend.cl(), 4 * sprites.count.max(1), 4 * capacity)?;
        let radius = SEARCH_RADIUS * look.drop_size;
        // Space wraps onto the grid, so any box will do that has about as many cells as there is room for.
        let cells = Cells::new(radius, Vec3::splat(radius * (2.0 * count as f32).cbrt()), count);
        let Points { positions, velocities: streaks, offsets } = &grid.points;
        let args: [&dyn Arg; _] =
            [&count, &sprites.stride, &radius, sprites.buffer, positions, streaks, offsets];
        backend.for_each(&*backend.kernel(KERNELS, "list_drops")?, sprites.count, &args)?;
        grid.sort(cells, count)?;
        let Points { positions, velocities: streaks, .. } = &grid.points;
        let args: [&dyn Arg; _] =
            [&look, &cells, &grid.starts, positions, streaks, &ellipsoids.untyped()];
        backend.for_each(
            &*backend.kernel(KERNELS, "fit_ellipsoids")?,
            in_short_blocks(count) as usize,
            &args,
        )
    }
}
