//! How many work-items a launch has, and how they are grouped.

use super::{DeviceInfo, DeviceKind};

/// The work-items of a launch.
///
/// A count, `[x, y]` or `[x, y, z]` runs exactly that many, so the kernel needs no bounds check.
/// Where that does not make whole work-groups, the edges run as launches of their own. A program
/// that would notice, since it mentions `get_global_size`, `get_group_id` or the like, runs as one
/// launch in groups of the driver's choice, which on a GPU is slow for a count with no small factors.
///
/// Kernels that use local memory or barriers should have [`Work::groups`].
#[doc(alias("NDRange", "global work size", "grid"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    dimensions: usize,
    items: [usize; 3],
    group: Option<[usize; 3]>,
}

/// How a kernel can be grouped on its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkGroupInfo {
    /// The most work-items in one group.
    pub max_size: usize,
    /// Groups run best when their size is a multiple of this.
    pub preferred_multiple: usize,
    /// The size that `reqd_work_group_size` fixes.
    pub required_size: Option<[usize; 3]>,
    /// The bytes of local memory that it uses, apart from its arguments.
    pub local_memory: u64,
    /// The bytes of private memory that each work-item uses.
    pub private_memory: u64,
}

/// One launch, as the driver sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct NdRange {
    pub offset: [usize; 3],
    pub items: [usize; 3],
    pub group: Option<[usize; 3]>,
}

/// The functions that tell a kernel that its launch was split.
pub(super) const RANGE_QUERIES: [&str; 5] = [
    "get_global_size",
    "get_global_offset",
    "get_global_linear_id",
    "get_group_id",
    "get_num_groups",
];

impl Work {
    /// `counts` work-groups of `size` work-items each. Both are a number, `[x, y]` or `[x, y, z]`.
    #[doc(alias("local work size", "workgroup", "block"))]
    pub fn groups(counts: impl Into<Self>, size: impl Into<Self>) -> Self {
        let (counts, size) = (counts.into(), size.into());
        Self {
            dimensions: counts.dimensions.max(size.dimensions),
            items: std::array::from_fn(|axis| counts.items[axis].saturating_mul(size.items[axis])),
            group: Some(size.items),
        }
    }

    fn exactly(sides: &[usize]) -> Self {
        let items = std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1));
        Self { dimensions: sides.len(), items, group: None }
    }

    pub(super) fn dimensions(&self) -> u32 {
        self.dimensions as u32
    }

    /// The launches that together run each work-item once, or why there are none.
    pub(super) fn nd_ranges(
        &self,
        device: &DeviceInfo,
        kernel: &WorkGroupInfo,
        may_split: bool,
    ) -> Result<Vec<NdRange>, String> {
        let group = self.group.or(kernel.required_size);
        if let Some(group) = group {
            self.check_group(group, device, kernel)?;
        }
        if self.items.contains(&0) {
            return Ok(Vec::new());
        }
        if self.items.into_iter().fold(1, usize::saturating_mul) > isize::MAX as usize {
            return Err(format!("{:?} work-items are too many to count", self.items));
        }
        if group.is_some() || !may_split {
            return Ok(vec![NdRange { offset: [0; 3], items: self.items, group }]);
        }
        let is_cpu = device.kind == DeviceKind::Cpu;
        let wanted = match (is_cpu, self.dimensions) {
            (_, 1) => [256, 1, 1],
            (true, _) => [64, 1, 1],
            (false, _) => [32, 8, 1],
        };
        let mut room = kernel.max_size.max(1);
        let tile = std::array::from_fn(|axis| {
            let side = wanted[axis].min(room).min(device.max_work_item_sizes[axis]).max(1);
            room /= side;
            side
        });
        // A CPU driver compiles the kernel anew for each size of group, so its edges use only one.
        Ok(split(self.items, tile, is_cpu))
    }

    fn check_group(
        &self,
        group: [usize; 3],
        device: &DeviceInfo,
        kernel: &WorkGroupInfo,
    ) -> Result<(), String> {
        // The kernel's own limit is left to the driver, which may run more than it reports.
        let (most, sides) = (device.max_work_group_size, device.max_work_item_sizes);
        if let Some(required) = kernel.required_size.filter(|required| *required != group) {
            Err(format!("it requires work-groups of {required:?}, and was given {group:?}"))
        } else if (0..3).any(|axis| !(1..=sides[axis]).contains(&group[axis]))
            || group.iter().product::<usize>() > most
        {
            Err(format!(
                "its work-groups may have 1 to {most} work-items and sides up to {sides:?}, and it was given {group:?}"
            ))
        } else if (0..3).any(|axis| !self.items[axis].is_multiple_of(group[axis])) {
            Err(format!("{:?} work-items do not make whole work-groups of {group:?}", self.items))
        } else {
            Ok(())
        }
    }
}

/// Cuts each axis into whole tiles and an edge, which is one group wide or made of single items.
fn split(items: [usize; 3], tile: [usize; 3], single_items: bool) -> Vec<NdRange> {
    (0..8)
        .map(|edges| {
            let (mut offset, mut count, mut group) = ([0; 3], [0; 3], tile);
            for axis in 0..3 {
                let edge = items[axis] % tile[axis];
                count[axis] = items[axis] - edge;
                if edges >> axis & 1 == 1 {
                    (offset[axis], count[axis]) = (count[axis], edge);
                    group[axis] = if single_items { 1 } else { edge };
                }
            }
            NdRange { offset, items: count, group: Some(group) }
        })
        .filter(|part| !part.items.contains(&0))
        .collect()
}

impl From<usize> for Work {
    fn from(count: usize) -> Self {
        Self::exactly(&[count])
    }
}

impl From<u32> for Work {
    fn from(count: u32) -> Self {
        Self::exactly(&[count as usize])
    }
}

/// The type of a plain literal. A negative count is refused at the launch.
impl From<i32> for Work {
    fn from(count: i32) -> Self {
        Self::exactly(&[usize::try_from(count).unwrap_or(usize::MAX)])
    }
}

macro_rules! arrays {
    ($($len:literal)*) => {$(
        impl<T: Into<Work>> From<[T; $len]> for Work {
            fn from(sides: [T; $len]) -> Self {
                Self::exactly(&sides.map(|side| side.into().items[0]))
            }
        }
    )*};
}
arrays!(1 2 3);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_cover_each_item_once_in_whole_groups() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let items = [(); 3].map(|()| random.usize(1..12));
            let tile = [(); 3].map(|()| random.usize(1..6));
            let mut runs = vec![0; items.iter().product()];
            for NdRange { offset, items: size, group } in split(items, tile, random.bool()) {
                let group = group.unwrap();
                assert!((0..3).all(|a| size[a] % group[a] == 0 && group[a] <= tile[a]));
                let span = |axis: usize| offset[axis]..offset[axis] + size[axis];
                for (y, z) in span(1).flat_map(|y| span(2).map(move |z| (y, z))) {
                    span(0).for_each(|x| runs[(z * items[1] + y) * items[0] + x] += 1);
                }
            }
            assert!(runs.iter().all(|&count| count == 1), "{items:?} in {tile:?}");
        }
    }
}
