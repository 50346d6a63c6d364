//! Splits long work into launches that end well before a display driver's watchdog resets the GPU,
//! which Windows does after two seconds.

use std::ops::Range;

use super::{DeviceInfo, DeviceKind};

/// The time that a launch should take. The rest of the two seconds is for throttling, slow memory
/// and estimates that are too low.
const LAUNCH_MICROSECONDS: u64 = 100_000;

/// How much work one launch may do on a device. It follows from what the device reports, and never
/// from a timing.
///
/// Work is counted in cycles of one SIMD lane, which is about one for each instruction of a work-item.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaunchBudget {
    pub cycles: u64,
    /// Fewer work-groups than this would end no sooner.
    pub compute_units: usize,
}

impl LaunchBudget {
    pub fn of(device: &DeviceInfo) -> Self {
        Self::for_hardware(device.kind, &device.vendor, device.compute_units, device.clock_mhz)
    }

    pub fn for_hardware(kind: DeviceKind, vendor: &str, compute_units: u32, mhz: u32) -> Self {
        let compute_units = u64::from(compute_units.max(1));
        // Some drivers report a clock of 0 or 1.
        let mhz = u64::from(mhz.clamp(300, 3000));
        let cycles = match kind {
            // A CPU has no watchdog.
            DeviceKind::Cpu => u64::MAX,
            DeviceKind::Gpu | DeviceKind::Accelerator | DeviceKind::Other => {
                (lanes_per_unit(vendor) * mhz * LAUNCH_MICROSECONDS).saturating_mul(compute_units)
            }
        };
        Self { cycles, compute_units: compute_units as usize }
    }

    /// Cuts `0..items` into the fewest ranges that each fit in a launch, of nearly equal lengths.
    /// Each starts at a multiple of `items_per_group`, so work-groups are those of a single launch.
    ///
    /// Flush the queue after each, or the driver may submit several as one.
    pub fn split(
        self,
        items: usize,
        items_per_group: usize,
        cycles_per_item: u64,
    ) -> impl Iterator<Item = Range<usize>> {
        let groups = items.div_ceil(items_per_group).max(1);
        let affordable = self.cycles / cycles_per_item.max(1) / items_per_group as u64;
        let most_groups = usize::try_from(affordable).unwrap_or(usize::MAX).max(self.compute_units);
        let length = groups.div_ceil(groups.div_ceil(most_groups)) * items_per_group;
        (0..items).step_by(length).map(move |first| first..items.min(first + length))
    }
}

/// The fewest lanes in a compute unit of this vendor's GPUs, which OpenCL does not report. Intel
/// counts each execution unit, of 8 lanes, and an unknown vendor is taken to be as narrow.
fn lanes_per_unit(vendor: &str) -> u64 {
    let vendor = vendor.to_lowercase();
    let is_wide = ["nvidia", "amd", "advanced micro", "apple"].iter().any(|it| vendor.contains(it));
    if is_wide { 64 } else { 8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_is_a_tenth_of_a_second_on_a_gpu_and_endless_on_a_cpu() {
        let cycles =
            |kind, vendor, units, mhz| LaunchBudget::for_hardware(kind, vendor, units, mhz).cycles;
        assert_eq!(cycles(DeviceKind::Gpu, "Intel(R) Corporation", 24, 1000), 19_200_000_000);
        assert_eq!(cycles(DeviceKind::Gpu, "NVIDIA Corporation", 2, 1000), 12_800_000_000);
        assert_eq!(cycles(DeviceKind::Other, "", 0, 0), 240_000_000);
        assert_eq!(cycles(DeviceKind::Cpu, "AuthenticAMD", 2, 1000), u64::MAX);
    }

    #[test]
    fn ranges_cover_each_item_once_in_the_fewest_launches_that_fit() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let (items, group, cost) = (random.usize(..900), random.usize(1..40), random.u64(1..9));
            let budget =
                LaunchBudget { cycles: random.u64(..3000), compute_units: random.usize(1..4) };
            let ranges = Vec::from_iter(budget.split(items, group, cost));
            assert!(ranges.iter().cloned().flatten().eq(0..items));
            let fits = (budget.cycles / cost) as usize / group * group;
            let longest = fits.max(budget.compute_units * group);
            assert!(ranges.iter().all(|range| range.start % group == 0 && range.len() <= longest));
            assert_eq!(ranges.len(), items.div_ceil(longest));
        }
    }
}
