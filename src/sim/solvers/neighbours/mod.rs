//! A system's particles on the neighbour grid: the host's side of `kernels/neighbours/gather.cl`.

pub(crate) mod grid;

use glam::Vec3;
use grid::{Cells, Grid, Points};

use super::Member;
use crate::Result;
use crate::cl::{Buffer, Kernel};
use crate::compute::ProgramCache;
use crate::layout::Struct;
use crate::sim::storage::Storage;
use crate::sim::warnings::warn;

crate::structure! {
    /// What `gather_points` finds.
    struct PointBounds {
        /// The least x, y and z, and the least of their negatives, each as its `ordered_bits`.
        extremes: [u32; 6],
        count: u32,
        span: u32,
    }
}

pub(super) fn layouts() -> [Struct; 2] {
    [Cells::layout(), PointBounds::layout()]
}

pub(super) struct NeighbourSearch {
    pub grid: Grid,
    /// Kernels set it to 1 when they pass neighbours over.
    pub is_truncated: Buffer<u32>,
    name: String,
    has_warned: bool,
    bounds: Buffer<PointBounds>,
    gather: Kernel,
}

impl NeighbourSearch {
    pub fn new(Member { setup, program }: &Member, programs: &mut ProgramCache) -> Result<Self> {
        Ok(Self {
            grid: Grid::new(programs, setup.capacity as usize)?,
            is_truncated: Buffer::from_slice(programs.context(), &[0])?,
            name: setup.name.into(),
            has_warned: false,
            bounds: Buffer::new(programs.context(), 1)?,
            gather: program.kernel("gather_points")?,
        })
    }

    /// Sorts the live particles, if there are any, and gives the size of the box around them.
    /// This waits for the device.
    pub fn gather(&mut self, storage: &Storage, radius: f32) -> Result<Option<(Cells, Vec3)>> {
        let queue = storage.context.queue();
        queue.write(
            &self.bounds,
            0,
            &[PointBounds { extremes: [u32::MAX; 6], count: 0, span: 0 }],
        )?;
        let Points { positions, velocities, offsets } = &self.grid.points;
        storage.run(
            &self.gather,
            storage.capacity,
            &[positions, velocities, offsets, &self.bounds],
        )?;
        let is_truncated = queue.read_later(&self.is_truncated, ..)?;
        let PointBounds { extremes, count, span } = queue.read(&self.bounds, ..)?[0];
        if is_truncated.wait()? == [1] && !std::mem::replace(&mut self.has_warned, true) {
            warn(format_args!(
                "some particles of `{}` have too many neighbours, and feel only a sample of them; spread the births out, or lower the interaction's `spacing` or `radius`",
                self.name
            ));
        }
        if count == 0 {
            return Ok(None);
        }
        let extremes = extremes
            .map(|rank| f32::from_bits(if rank >> 31 == 1 { rank << 1 >> 1 } else { !rank }));
        let size = -Vec3::from_slice(&extremes[3..]) - Vec3::from_slice(&extremes);
        let cells = Cells::new(radius, size, count);
        self.grid.sort(cells, span)?;
        Ok(Some((cells, size)))
    }
}
