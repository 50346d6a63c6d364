//! The host's side of `kernels/gravity_direct.cl`.

use glam::Vec4;

use crate::Result;
use crate::cl::{self, Buffer, DeviceKind, Kernel, Work};
use crate::scene::Nbody;
use crate::sim::program::{Programs, kernel_files};

/// Keeps a launch well below the time after which a display driver gives up on it.
const PAIRS_IN_A_LAUNCH: u64 = 1 << 33;

pub(super) struct Direct {
    context: cl::Context,
    pull_directly: Kernel,
    group: usize,
    /// The bodies that one work-item pulls.
    lanes: usize,
    pub pairs_in_a_launch: u64,
}

impl Direct {
    pub fn new(programs: &mut Programs, capacity: usize) -> Result<Self> {
        let context = programs.context().clone();
        let info = context.device().info();
        let lanes = match info.kind {
            DeviceKind::Cpu => 8,
            _ if capacity >= info.compute_units as usize * 2048 => 4,
            _ => 1,
        };
        let (mut recipe, group) = super::pair_recipe(&context);
        recipe.define("LANES", lanes);
        recipe.files(kernel_files!["gravity_direct.cl"]);
        let pull_directly = programs.build("direct gravity", recipe)?.kernel("pull_directly")?;
        Ok(Self { context, pull_directly, group, lanes, pairs_in_a_launch: PAIRS_IN_A_LAUNCH })
    }

    /// Starts to find the acceleration of each of the first `count` bodies.
    pub fn solve(
        &self,
        keys: &Nbody,
        bodies: &Buffer<Vec4>,
        count: u32,
        pulls: &Buffer<Vec4>,
    ) -> Result<()> {
        let work = Work::groups((count as usize).div_ceil(self.group * self.lanes), self.group);
        let sources = (self.pairs_in_a_launch / u64::from(count)).clamp(128, 1 << 20) as u32;
        for first in (0..count).step_by(sources as usize) {
            let args = (bodies, count, first, count.min(first + sources), keys.softening, pulls);
            self.context.queue().run(&self.pull_directly, work, args)?;
        }
        Ok(())
    }
}
