//! Measures the radix sort that orders particles by depth.

use std::fmt;
use std::time::Instant;

use serde::Serialize;

use super::timing::quantile;
use super::wrong;
use crate::cl::Buffer;
use crate::compute::Sorter;
use crate::platform::Headless;
use crate::{Error, Place, Result, interop};

/// Sorts before the timed ones, in which scratch is allocated and clocks rise.
const WARM_UP_RUNS: u32 = 5;
const TIMED_RUNS: u32 = 21;
/// The check takes 12 bytes of host memory for each pair.
const MOST_PAIRS: u32 = 1 << 29;
/// One key in this many repeats an earlier one, so that an unstable sort shows at any count.
const REPEAT_EVERY: usize = 16;

/// How long a sort took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SortReport {
    /// The OpenCL device's name.
    pub device: String,
    /// The release of its driver.
    pub driver: String,
    /// How many pairs were sorted.
    pub pairs: u32,
    /// How many sorts were timed.
    pub runs: u32,
    /// The median wall time of a finished sort, in milliseconds.
    pub sort_ms: f64,
}

/// Times a stable sort of 2 to 2²⁹ `pairs` of random 32-bit keys and 32-bit values, on the device
/// that a scene would use. Each run starts from unsorted pairs.
///
/// It fails unless the last run leaves every pair in order, and equal keys in their first order.
pub fn sort(options: &interop::Options, pairs: u32) -> Result<SortReport> {
    if !(2..=MOST_PAIRS).contains(&pairs) {
        let message = format!("give 2 to {MOST_PAIRS} pairs, not {pairs}");
        return Err(Error::input(Place::named("sort"), message));
    }
    let gpu = Headless::new(options)?;
    let context = gpu.interop().cl();
    let (queue, count) = (context.queue(), pairs as usize);
    let mut sorter = Sorter::new(context)?;
    let (keys, values) = (Buffer::new(context, count)?, Buffer::new(context, count)?);
    let unsorted = random_keys(count);
    let fresh_keys = Buffer::from_slice(context, &unsorted)?;
    let fresh_values = Buffer::from_slice(context, &Vec::from_iter(0..pairs))?;

    let mut once = || {
        queue.copy(&fresh_keys, .., &keys, 0)?;
        queue.copy(&fresh_values, .., &values, 0)?;
        queue.finish()?;
        let start = Instant::now();
        sorter.sort(&keys, &values, count)?;
        queue.finish().map(|()| start.elapsed())
    };
    (0..WARM_UP_RUNS).try_for_each(|_| once().map(drop))?;
    let mut times: Vec<_> = (0..TIMED_RUNS).map(|_| once()).collect::<Result<_>>()?;
    times.sort();

    let info = context.device().info();
    if let Some(fault) = fault(&unsorted, &queue.read(&keys, ..)?, &queue.read(&values, ..)?) {
        return Err(wrong(gpu.interop(), "the sort", fault));
    }
    Ok(SortReport {
        device: info.name.clone(),
        driver: info.driver_version.clone(),
        pairs,
        runs: TIMED_RUNS,
        sort_ms: quantile(&times, 0.5),
    })
}

fn random_keys(count: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut keys: Vec<_> = (0..count).map(|_| random.u32(..)).collect();
    for index in (1..count).step_by(REPEAT_EVERY) {
        keys[index] = keys[random.usize(..index)];
    }
    keys
}

/// The first error in a sort of `unsorted` whose values were the keys' indices. Pairs that are
/// all genuine and strictly ascending are all different, so none can have been lost.
fn fault(unsorted: &[u32], keys: &[u32], values: &[u32]) -> Option<String> {
    (0..unsorted.len()).find_map(|i| {
        let problem = if unsorted.get(values[i] as usize) != Some(&keys[i]) {
            "has another pair's value"
        } else if i > 0 && keys[i - 1] > keys[i] {
            "is out of order"
        } else if i > 0 && keys[i - 1] == keys[i] && values[i - 1] >= values[i] {
            "is repeated, or has changed places with an equal key"
        } else {
            return None;
        };
        Some(format!("pair {i} {problem}"))
    })
}

impl fmt::Display for SortReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "device     {}, driver {}", self.device, self.driver)?;
        writeln!(f, "pairs      {}, checked for order and stability", self.pairs)?;
        let (ms, rate) = (self.sort_ms, f64::from(self.pairs) / self.sort_ms / 1e3);
        write!(f, "sort       {ms:.3} ms, {rate:.1} M pairs a second (median of {})", self.runs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_wrong_sort_is_caught() {
        let unsorted = [7, 3, 7];
        assert_eq!(fault(&unsorted, &[3, 7, 7], &[1, 0, 2]), None);
        for (keys, values, expected) in [
            ([7, 3, 7], [0, 1, 2], "pair 1 is out of order"),
            ([3, 7, 7], [0, 1, 2], "pair 0 has another"),
            ([3, 7, 7], [1, 0, 9], "pair 2 has another"),
            ([3, 7, 7], [1, 2, 0], "pair 2 is repeated, or has changed places"),
            ([3, 3, 7], [1, 1, 2], "pair 1 is repeated"),
        ] {
            let found = fault(&unsorted, &keys, &values).unwrap();
            assert!(found.starts_with(expected), "{found}");
        }
    }

    #[test]
    fn even_a_few_keys_have_repeats() {
        let different = std::collections::HashSet::<u32>::from_iter(random_keys(64));
        assert_eq!(different.len(), 60);
    }

    #[test]
    fn a_sort_is_reported_and_a_count_out_of_range_is_refused() {
        let options = interop::Options::default();
        let report = sort(&options, 1000).unwrap();
        assert_eq!(serde_json::to_value(&report).unwrap()["pairs"], 1000);
        assert!(report.to_string().contains("pairs      1000"), "{report}");
        for pairs in [0, 1, MOST_PAIRS + 1] {
            let message = sort(&options, pairs).unwrap_err().to_string();
            assert!(message.ends_with(&format!("pairs, not {pairs}")), "{message}");
        }
    }
}
