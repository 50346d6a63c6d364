//! The calls to the C library that `std` lacks, as they are on 64-bit Linux.

use std::ffi::{CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

/// `struct statvfs`.
#[repr(C)]
#[derive(Default)]
struct Statvfs {
    _block_size: u64,
    fragment_size: u64,
    blocks: u64,
    _free_blocks: u64,
    available_blocks: u64,
    _inodes: [u64; 3],
    _id: u64,
    flags: u64,
    _rest: [u64; 4],
}

unsafe extern "C" {
    static mut environ: *mut *mut c_char;
    fn statvfs(path: *const c_char, out: *mut Statvfs) -> c_int;
    fn access(path: *const c_char, mode: c_int) -> c_int;
}

/// The file system that a path is on.
pub(super) struct FileSystem {
    /// `None` where it does not tell.
    pub free_bytes: Option<u64>,
    pub is_noexec: bool,
}

impl FileSystem {
    pub fn of(path: &Path) -> Self {
        const ST_NOEXEC: u64 = 8;
        let mut stats = Statvfs::default();
        // SAFETY: the path ends in a zero, and `stats` has the layout that is written. A failure
        // leaves it zero.
        unsafe { statvfs(c_path(path).as_ptr(), &mut stats) };
        let free_bytes = stats.available_blocks.saturating_mul(stats.fragment_size);
        Self {
            free_bytes: (stats.blocks > 0).then_some(free_bytes),
            is_noexec: stats.flags & ST_NOEXEC != 0,
        }
    }
}

/// Whether this user may list, enter and write to `folder`.
pub(super) fn may_change(folder: &Path) -> bool {
    const READ_WRITE_EXECUTE: c_int = 7;
    // SAFETY: the path ends in a zero.
    unsafe { access(c_path(folder).as_ptr(), READ_WRITE_EXECUTE) == 0 }
}

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_bytes()).unwrap_or_default()
}

/// Sets an environment variable while other threads may be reading the environment.
///
/// `setenv` may free the list that they are walking. This publishes a new list and frees nothing.
pub(super) fn set_variable(name: &str, value: &OsStr) {
    let others = std::env::vars_os().filter(|(other, _)| other != name);
    let entries = others.chain([(name.into(), value.into())]).filter_map(|(name, value)| {
        CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()).ok()
    });
    let list = Vec::from_iter(entries.map(CString::into_raw).chain([null_mut()])).leak();
    // SAFETY: `environ` is an aligned pointer that a program may replace. A reader finds the old
    // list or the new, and both are complete and live as long as the process.
    unsafe { AtomicPtr::from_ptr(&raw mut environ) }.store(list.as_mut_ptr(), Ordering::Release);
}
