//! The neighbour grid: the host's side of `kernels/neighbours/grid.cl` and `kernels/neighbours/search.cl`.

#[cfg(test)]
mod tests;

use glam::{Vec3, Vec4};

use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel};
use crate::compile::Variant;
use crate::compute::{BLOCK, Launch, ProgramCache, Sorter};

/// The points that a group takes at a time; see `FOR_EACH_POINT`.
const SHORT_BLOCK: usize = 256;
/// Cells are this much wider than the radius, so that rounding loses no neighbour.
const MARGIN: f32 = 1.001;
/// Two sets of points, the sort's pairs and their copies, and at most four places in the table.
pub(in crate::sim) const BYTES_PER_POINT: u64 = 2 * 36 + 16 + 16;

crate::structure! {
    /// How space is wrapped onto the table of cells.
    pub(crate) struct Cells {
        pub radius: f32,
        /// Cells for each world unit.
        pub per_unit: f32,
        /// The steps in the table to the next cell along y, and along z.
        pub row: u32,
        pub layer: u32,
        /// The table's length, a power of two, less one.
        pub mask: u32,
        /// The points that are present.
        pub count: u32,
    }
}

fn longest_table(points: usize) -> usize {
    (2 * points).clamp(256, 1 << 30).next_power_of_two()
}

impl Cells {
    /// For `count` points within a box of `size`. Where that has too many cells, its longest
    /// sides are folded.
    pub fn new(radius: f32, size: Vec3, count: u32) -> Self {
        let per_unit = 1.0 / (radius * MARGIN);
        let room = longest_table(count as usize) as f64;
        let mut sides = (size.as_dvec3() * f64::from(per_unit) + 3.0).ceil().max(glam::DVec3::ONE);
        while sides.element_product() > room {
            let longest = sides.max_position();
            sides[longest] = (0.8 * sides[longest]).floor();
        }
        let sides = sides.as_uvec3();
        let mask = sides.element_product().next_power_of_two() - 1;
        Self { radius, per_unit, row: sides.x, layer: sides.x * sides.y, mask, count }
    }
}

/// Points, each with its offset in its system's window.
pub(crate) struct Points {
    pub positions: Buffer<Vec4>,
    pub velocities: Buffer<Vec4>,
    pub offsets: Buffer<u32>,
}

impl Points {
    fn new(context: &cl::Context, capacity: usize) -> Result<Self> {
        Ok(Self {
            positions: Buffer::new(context, capacity)?,
            velocities: Buffer::new(context, capacity)?,
            offsets: Buffer::new(context, capacity)?,
        })
    }
}

pub(crate) struct Grid {
    pub points: Points,
    /// Free for any use between sorts.
    pub spare: Points,
    /// Each cell's first point.
    pub starts: Buffer<u32>,
    keys: Buffer<u32>,
    order: Buffer<u32>,
    sorter: Sorter,
    find_cells: Kernel,
    find_starts: Kernel,
    reorder: Kernel,
    context: cl::Context,
}

/// The count to launch for a `FOR_EACH_POINT` over `points`.
pub(crate) fn in_short_blocks(points: u32) -> u32 {
    points.saturating_mul((BLOCK / SHORT_BLOCK) as u32)
}

fn variant() -> Variant {
    let mut variant = Variant::of("kernels/neighbours/grid.cl");
    variant.declare([Cells::layout()]);
    variant
}

impl Grid {
    pub fn new(programs: &mut ProgramCache, capacity: usize) -> Result<Self> {
        let context = programs.context().clone();
        let program = programs.build("the neighbour grid", variant())?;
        Ok(Self {
            points: Points::new(&context, capacity)?,
            spare: Points::new(&context, capacity)?,
            starts: Buffer::new(&context, longest_table(capacity) + 3)?,
            keys: Buffer::new(&context, capacity)?,
            order: Buffer::new(&context, capacity)?,
            sorter: Sorter::new(&context)?,
            find_cells: program.kernel("find_cells")?,
            find_starts: program.kernel("find_starts")?,
            reorder: program.kernel("reorder")?,
            context,
        })
    }

    /// Sorts the first `span` points by cell, and drops those that are absent.
    pub fn sort(&mut self, cells: Cells, span: u32) -> Result<()> {
        let (from, to) = (&self.points, &self.spare);
        let args: [&dyn Arg; _] = [&cells, &span, &from.positions, &self.keys, &self.order];
        self.launch(&self.find_cells, span, &args)?;
        self.sorter.sort(&self.keys, &self.order, span as usize)?;
        self.launch(&self.find_starts, cells.mask + 4, &[&cells, &self.keys, &self.starts])?;
        let args: [&dyn Arg; _] = [
            &cells.count,
            &self.order,
            &from.positions,
            &from.velocities,
            &from.offsets,
            &to.positions,
            &to.velocities,
            &to.offsets,
        ];
        self.launch(&self.reorder, cells.count, &args)?;
        std::mem::swap(&mut self.points, &mut self.spare);
        Ok(())
    }

    fn launch(&self, kernel: &Kernel, count: u32, args: &[&dyn Arg]) -> Result<()> {
        let work = Launch::on(&self.context).over(in_short_blocks(count) as usize);
        self.context.queue().run(kernel, work, args)
    }
}
