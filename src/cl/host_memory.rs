//! The computer's own memory, which CPU drivers allocate from.
//!
//! PoCL and Rust both abort when an allocation fails, as it does past `ulimit -v`. So each large
//! allocation is tried first, in a way that can fail.

use std::fs;
use std::path::Path;

use crate::{Error, Result};

/// Allocations under this size are left to the headroom.
const LARGE: usize = 1 << 20;
/// Kept free for compilers, which CPU drivers run as late as a first launch or draw.
const HEADROOM: usize = 128 << 20;

/// Refuses `bytes` if this process may not allocate that many more.
pub(crate) fn check(bytes: usize, what: impl FnOnce() -> String) -> Result<()> {
    if bytes < LARGE || fits(bytes) {
        return Ok(());
    }
    let (mut fitting, mut too_many) = (0, bytes);
    while too_many - fitting > LARGE {
        let middle = fitting.midpoint(too_many);
        if fits(middle) { fitting = middle } else { too_many = middle }
    }
    Err(Error::TooLarge {
        what: what(),
        needed: bytes as u64,
        available: fitting as u64,
        remedy: "that is the memory that this process has left, so ask for less or raise its limit \
            (`ulimit -v`, `ulimit -d`)",
    })
}

/// `len` zeros, if there is room for them.
pub(crate) fn zeros(len: usize, what: &str) -> Result<Vec<u8>> {
    check(len, || what.into())?;
    Ok(vec![0; len])
}

/// No page is touched, so this takes microseconds at any size.
fn fits(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let fits = trial.try_reserve_exact(bytes.saturating_add(HEADROOM)).is_ok();
    // The optimiser may assume that an unused allocation succeeds.
    std::hint::black_box(&trial);
    fits
}

/// The memory limit of the Linux container that this runs in. Allocations past it succeed, and the
/// process is killed when it uses them.
pub(super) fn container_limit() -> Option<u64> {
    cfg!(target_os = "linux").then(|| cgroup_limit("/sys/fs/cgroup".as_ref()))?
}

fn cgroup_limit(root: &Path) -> Option<u64> {
    let read = |file| fs::read_to_string(root.join(file)).ok()?.trim().parse().ok();
    read("memory.max").or_else(|| read("memory/memory.limit_in_bytes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_of_cgroups_give_their_limit() {
        for (file, text, limit) in [
            ("memory.max", "2147483648\n", Some(1 << 31)),
            ("memory.max", "max\n", None),
            ("memory/memory.limit_in_bytes", "1048576\n", Some(1 << 20)),
        ] {
            let root = tempfile::tempdir().unwrap();
            fs::create_dir(root.path().join("memory")).unwrap();
            fs::write(root.path().join(file), text).unwrap();
            assert_eq!(cgroup_limit(root.path()), limit);
        }
    }
}
