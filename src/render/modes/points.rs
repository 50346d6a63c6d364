//! Points: kernels add each to one pixel of an integer image; see `kernels/render/points.cl`.

use glam::{UVec2, Vec4};

use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel};
use crate::compile::{Overflow, Variant, ViewConstants};
use crate::compute::{Launch, kernels};
use crate::render::backend::Backend;
use crate::render::textures::made;
use crate::sim::{Storage, System};

kernels!(Kernels: clear, resolve, add_to_colors, resolve_dust);

/// The image that points are added to; see `kernels/render/accumulate.cl`.
pub(in crate::render) struct Accumulator {
    size: UVec2,
    sums: Buffer<u64>,
    has_overflow: Buffer<u8>,
    overflow: Buffer<Overflow>,
    /// Where any points absorb light.
    pub dust: Option<Box<Dust>>,
    kernels: Kernels,
}

/// What points that absorb light leave in each pixel; see `kernels/render/dust.cl`.
pub(in crate::render) struct Dust {
    optical_depths: Accumulator,
    /// The ends of its range of distances, and once it is resolved its optical depth too.
    layers: Buffer<u32>,
}

impl Dust {
    pub fn new(backend: &Backend, size: [u32; 2]) -> Result<Self> {
        let optical_depths = Accumulator::new(backend, size)?;
        Ok(Self {
            layers: Buffer::new(backend.cl(), 4 * optical_depths.sums.len())?,
            optical_depths,
        })
    }

    pub fn clear(&self) -> Result<()> {
        self.layers.clear()?;
        self.optical_depths.clear()
    }

    pub fn resolve(&self) -> Result<()> {
        let image = &self.optical_depths;
        image.over_pixels(&image.kernels.resolve_dust, &[&(image.sums.len() as u32), &self.layers])
    }
}

impl Accumulator {
    pub fn new(backend: &Backend, size: [u32; 2]) -> Result<Self> {
        let mut variant = Variant::of("kernels/render/resolve.cl");
        variant.declare([Overflow::layout()]);
        let (context, pixels) = (backend.interop.cl(), size[0] as usize * size[1] as usize);
        Ok(Self {
            size: size.into(),
            sums: Buffer::new(context, pixels)?,
            has_overflow: Buffer::new(context, pixels)?,
            overflow: Buffer::new(context, pixels)?,
            dust: None,
            kernels: Kernels::of(&backend.kernels("the accumulator", variant)?)?,
        })
    }

    /// `ACCUMULATOR_PARAMETERS`, and then `rest`.
    pub fn arguments<'a>(&'a self, rest: &[&'a dyn Arg]) -> Vec<&'a dyn Arg> {
        [&[&self.sums as &dyn Arg, &self.has_overflow, &self.overflow], rest].concat()
    }

    pub fn clear(&self) -> Result<()> {
        self.over_pixels(&self.kernels.clear, &[&(self.sums.len() as u32)])
    }

    pub fn dust(&self) -> Result<&Dust> {
        made(self.dust.as_deref())
    }

    /// Writes the sums to `image`, as linear colour.
    pub fn resolve(&self, image: &cl::Image) -> Result<()> {
        self.over_pixels(&self.kernels.resolve, &[&self.size, image])
    }

    /// Adds the sums to linear `colors` of its size.
    pub fn add_to(&self, colors: &Buffer<Vec4>) -> Result<()> {
        self.over_pixels(&self.kernels.add_to_colors, &[&(self.sums.len() as u32), colors])
    }

    fn over_pixels(&self, kernel: &Kernel, rest: &[&dyn Arg]) -> Result<()> {
        let context = self.sums.context();
        let work = Launch::on(context).over(self.sums.len());
        context.queue().run(kernel, work, &self.arguments(rest)[..])
    }
}

/// A system's kernels that add it to an [`Accumulator`].
pub(in crate::render) struct SplatKernels {
    alone: Kernel,
    among_solids: Kernel,
    as_dust: Kernel,
    through_dust: Kernel,
    with_advance: Option<Kernel>,
}

impl SplatKernels {
    pub fn new(system: &System) -> Result<Self> {
        let program = system.program();
        let with_advance = system.defers_advance().then(|| program.kernel("advance_and_splat"));
        Ok(Self {
            alone: program.kernel("splat")?,
            among_solids: program.kernel("splat_among_solids")?,
            as_dust: program.kernel("splat_dust")?,
            through_dust: program.kernel("splat_through_dust")?,
            with_advance: with_advance.transpose()?,
        })
    }

    /// Adds the points, but for those behind the solids' `depths`.
    pub fn splat(
        &self,
        storage: &Storage,
        view: &ViewConstants,
        accumulator: &Accumulator,
        depths: Option<&Buffer<f32>>,
    ) -> Result<()> {
        let (kernel, args) = match depths {
            Some(depths) => (&self.among_solids, accumulator.arguments(&[view, depths])),
            None => (&self.alone, accumulator.arguments(&[view])),
        };
        storage.run(kernel, storage.capacity, &args)
    }

    pub fn splat_dust(&self, storage: &Storage, view: &ViewConstants, dust: &Dust) -> Result<()> {
        storage.run(
            &self.as_dust,
            storage.capacity,
            &dust.optical_depths.arguments(&[view, &dust.layers]),
        )
    }

    /// As [`Self::splat`], dimmed by the accumulator's dust.
    pub fn splat_through_dust(
        &self,
        storage: &Storage,
        view: &ViewConstants,
        accumulator: &Accumulator,
        depths: Option<&Buffer<f32>>,
    ) -> Result<()> {
        let layers = &accumulator.dust()?.layers;
        storage.run(
            &self.through_dust,
            storage.capacity,
            &accumulator.arguments(&[view, layers, &depths]),
        )
    }

    /// Takes the step that the system has deferred on the way, so that each particle is read once.
    pub fn advance_and_splat(
        &self,
        storage: &Storage,
        view: &ViewConstants,
        accumulator: &Accumulator,
    ) -> Result<()> {
        if let Some(kernel) = &self.with_advance
            && let Some(clock) = storage.take_deferred_step()
        {
            return storage.run(kernel, storage.capacity, &accumulator.arguments(&[view, &clock]));
        }
        self.splat(storage, view, accumulator, None)
    }
}
