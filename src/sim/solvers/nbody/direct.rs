//! The host's side of `kernels/nbody/direct.cl`.

use std::ops::Range;

use glam::Vec4;

use crate::Result;
use crate::cl::{self, Buffer, DeviceKind, Kernel, LaunchBudget, Work};
use crate::compute::ProgramCache;
use crate::scene::Nbody;

/// Sources are summed in blocks of about this many pairs. That decides the rounding, so it is the
/// same on every device, and launches are fitted to a device by their targets.
const PAIRS_IN_A_BLOCK: u64 = 1 << 33;
/// An H100 takes 18.
const CYCLES_PER_PAIR: u64 = 20;

pub(super) struct Direct {
    context: cl::Context,
    sum_all_pairs: Kernel,
    pub group: usize,
    /// The bodies that one work-item pulls.
    pub lanes: usize,
    pub pairs_in_a_block: u64,
    pub budget: LaunchBudget,
}

impl Direct {
    pub fn new(programs: &mut ProgramCache, capacity: usize) -> Result<Self> {
        let context = programs.context().clone();
        let info = context.device().info();
        let lanes = match info.kind {
            DeviceKind::Cpu => 8,
            _ if capacity >= info.compute_units as usize * 2048 => 4,
            _ => 1,
        };
        let (mut variant, group) = super::method_variant(&context, "kernels/nbody/direct.cl");
        variant.define("LANES", lanes);
        let sum_all_pairs = programs.build("direct gravity", variant)?.kernel("sum_all_pairs")?;
        let budget = LaunchBudget::of(info);
        Ok(Self {
            context,
            sum_all_pairs,
            group,
            lanes,
            pairs_in_a_block: PAIRS_IN_A_BLOCK,
            budget,
        })
    }

    /// Starts to find the acceleration of each of the first `count` bodies.
    pub fn solve(
        &self,
        keys: &Nbody,
        bodies: &Buffer<Vec4>,
        count: u32,
        pulls: &Buffer<Vec4>,
    ) -> Result<()> {
        let (queue, per_group) = (self.context.queue(), self.group * self.lanes);
        for (Range { start, end }, targets) in self.launches(count) {
            let work = Work::groups(targets.len().div_ceil(per_group), self.group);
            let args = (bodies, count, targets.start as u32, start, end, keys.softening, pulls);
            queue.run(&self.sum_all_pairs, work, args)?;
            queue.flush()?;
        }
        Ok(())
    }

    /// The sources and the targets of each launch.
    pub fn launches(&self, count: u32) -> impl Iterator<Item = (Range<u32>, Range<usize>)> {
        let block = (self.pairs_in_a_block / u64::from(count)).clamp(128, 1 << 20) as u32;
        (0..count).step_by(block as usize).flat_map(move |first| {
            let sources = first..count.min(first + block);
            let cycles = sources.len() as u64 * CYCLES_PER_PAIR;
            let targets = self.budget.split(count as usize, self.group * self.lanes, cycles);
            targets.map(move |targets| (sources.clone(), targets))
        })
    }
}
