//! The host's side of `kernels/smoke/grid.cl` and `kernels/smoke/cells.cl`.

use glam::{IVec3, Vec3};

use crate::Result;
use crate::cl::{self, Args, Kernel, Work};
use crate::compile::Variant;
use crate::compute::Launch;
use crate::scene::{self, SMOKE_RESOLUTION};

/// Rows start on a multiple of this many cells, so that a GPU reads whole sectors.
const ALIGNMENT: i32 = 8;
/// The cells of a row that lie outside the grid: one before it and two after.
const MARGIN: i32 = 3;

crate::structure! {
    /// Where a box of cells lies in a buffer.
    pub(crate) struct Grid {
        pub size: IVec3,
        /// The strides along y and z.
        pub row: i32,
        pub slab: i32,
        /// The index of the first cell.
        pub origin: i32,
        /// The elements that it takes, with its margin.
        pub len: i32,
        /// How often it has been halved.
        pub level: i32,
    }
}

impl Grid {
    fn new(size: IVec3, level: i32) -> Self {
        let row = (size.x + MARGIN + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        let slab = row * (size.y + MARGIN);
        let origin = ALIGNMENT + row + slab;
        Self { size, row, slab, origin, len: origin + slab * (size.z + MARGIN), level }
    }

    /// The grid with `scale` times the cells that `keys` ask for, and the side of a cell.
    pub fn of(keys: &scene::Smoke, scale: f64) -> (Self, f32) {
        let [least, most] = SMOKE_RESOLUTION.map(f64::from);
        let resolution = (f64::from(keys.resolution) * scale.cbrt()).round().clamp(least, most);
        let size = Vec3::from(keys.size);
        let cell = size.max_element() / resolution as f32;
        (Self::new((size / cell).round().as_ivec3().max(IVec3::splat(2)), 0), cell)
    }

    pub fn halved(&self) -> Self {
        Self::new((self.size + 1) / 2, self.level + 1)
    }

    pub fn cells(&self) -> usize {
        self.size.element_product() as usize
    }

    /// The elements of a buffer with this many planes.
    pub fn planes(&self, count: usize) -> usize {
        count * self.len as usize
    }
}

/// Launches kernels over cells.
#[derive(Clone)]
pub(crate) struct GridLaunch {
    pub context: cl::Context,
    /// The work-items of a group along each axis.
    pub tile: [usize; 3],
}

impl GridLaunch {
    pub fn on(context: &cl::Context) -> Self {
        let group = Launch::on(context).group();
        let (x, z) = (group.min(32), (group / 128).max(1));
        Self { context: context.clone(), tile: [x, group / (x * z), z] }
    }

    /// The variant of the file at `path` that suits these launches.
    pub fn variant(&self, path: &str) -> Variant {
        self.suited(Variant::of(path))
    }

    /// The same for any `variant`.
    pub fn suited(&self, mut variant: Variant) -> Variant {
        for (name, side) in ["TILE_X", "TILE_Y", "TILE_Z"].into_iter().zip(self.tile) {
            variant.define(name, side);
        }
        variant
    }

    fn groups(&self, size: IVec3) -> [usize; 3] {
        std::array::from_fn(|axis| (size[axis] as usize).div_ceil(self.tile[axis]))
    }

    /// How many groups `run_rows` launches.
    pub fn rows(&self, size: IVec3) -> usize {
        self.groups(size)[1..].iter().product()
    }

    /// Launches a kernel whose `FOR_CELLS` is over `size`.
    pub fn run(&self, kernel: &Kernel, size: IVec3, args: impl Args) -> Result<()> {
        if self.tile == [1; 3] {
            return self.run_rows(kernel, size, args);
        }
        self.launch(kernel, Work::groups(self.groups(size), self.tile), args)
    }

    /// The same, with one group along x.
    pub fn run_rows(&self, kernel: &Kernel, size: IVec3, args: impl Args) -> Result<()> {
        let [_, y, z] = self.groups(size);
        self.launch(kernel, Work::groups([1, y, z], self.tile), args)
    }

    pub fn run_one_group(&self, kernel: &Kernel, args: impl Args) -> Result<()> {
        self.launch(kernel, Work::groups(1, self.tile.iter().product::<usize>()), args)
    }

    fn launch(&self, kernel: &Kernel, work: Work, args: impl Args) -> Result<()> {
        self.context.queue().run(kernel, work, args)
    }
}
