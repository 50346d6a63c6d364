//! The shapes in which the sort's kernels are built, and which of them suit a device.

use crate::cl::{DeviceInfo, DeviceKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Method {
    /// The work-items of a group: 1, or a multiple of 32 and at least one for each digit.
    pub group: usize,
    /// The pairs that a group takes, a multiple of `group`.
    pub block: usize,
    /// The bits of a key that one pass orders: 4 or 8.
    pub digit_bits: usize,
    /// Whether the kernels use NVIDIA's warp instructions.
    pub has_warps: bool,
}

impl Method {
    /// For CPUs, and the last resort elsewhere.
    pub const SERIAL: Self = Self { group: 1, block: 16_384, digit_bits: 8, has_warps: false };
    pub const WARPS: Self = Self { group: 256, block: 6144, digit_bits: 8, has_warps: true };
    pub const PORTABLE: Self = Self { group: 256, block: 4096, digit_bits: 8, has_warps: false };
    /// For GPUs with small groups or little local memory.
    pub const NARROW: Self = Self { group: 64, block: 512, digit_bits: 4, has_warps: false };

    /// The methods with more than one work-item in a group that are worth trying, fastest first.
    pub fn parallel(device: &DeviceInfo) -> impl Iterator<Item = Self> {
        let has_warps = device.has_extension("cl_nv_device_attribute_query");
        let largest_group = device.max_work_group_size.min(device.max_work_item_sizes[0]);
        [Self::WARPS, Self::PORTABLE, Self::NARROW].into_iter().filter(move |method| {
            device.kind != DeviceKind::Cpu
                && method.group <= largest_group
                && (has_warps || !method.has_warps)
        })
    }

    pub fn digits(self) -> usize {
        1 << self.digit_bits
    }
}
