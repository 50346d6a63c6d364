//! How launches are shaped on a device; see `kernels/common/launch.cl`.

use crate::cl::{self, DeviceKind, Work};

/// The items that a work-group takes at a time.
pub(crate) const BLOCK: usize = 1024;
/// With more, a loop's 32-bit stride of one block for each group could wrap.
const MOST_GROUPS: usize = (1 << 31) / BLOCK;

#[derive(Clone, Copy)]
pub(crate) struct Launch {
    group: usize,
    most_groups: usize,
}

impl Launch {
    pub fn on(context: &cl::Context) -> Self {
        let info = context.device().info();
        let group = match info.kind {
            DeviceKind::Cpu => 1,
            _ => 1 << info.max_work_group_size.clamp(1, 256).ilog2(),
        };
        // Several waves of groups, so that the last to finish holds up little.
        Self { group, most_groups: info.compute_units.max(1) as usize * 64 }
    }

    /// Allows a group for every block of `count` items. That is quickest, unless many find no work.
    pub fn widened_for(self, count: usize) -> Self {
        Self { most_groups: count.div_ceil(BLOCK).clamp(self.most_groups, MOST_GROUPS), ..self }
    }

    /// The work-items of a group.
    pub fn group(self) -> usize {
        self.group
    }

    /// Enough groups for a `FOR_EACH` over at most `count` items.
    pub fn over(self, count: usize) -> Work {
        self.group_for_each(count.div_ceil(BLOCK))
    }

    /// For a kernel whose groups each take whole items, in a loop over `count` of them.
    pub fn group_for_each(self, count: usize) -> Work {
        Work::groups(count.clamp(1, self.most_groups), self.group)
    }
}
