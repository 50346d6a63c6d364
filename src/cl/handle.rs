//! Ownership of the driver's objects, and decoding of what it says about them.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

type ReleaseFn = unsafe fn(*mut c_void) -> Result<(), i32>;

/// One reference to an OpenCL object, released on drop.
#[derive(Debug)]
pub(super) struct Handle {
    raw: *mut c_void,
    release: ReleaseFn,
}

// SAFETY: every OpenCL call is thread-safe but clSetKernelArg, which `Kernel` makes under a lock.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// The caller gives up one reference to `raw`, and `release` is the function for its type.
    pub unsafe fn new(raw: *mut c_void, release: ReleaseFn) -> Self {
        Self { raw, release }
    }

    pub fn raw(&self) -> *mut c_void {
        self.raw
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: `new` was given this reference, and nothing else releases it.
        if let Err(code) = unsafe { (self.release)(self.raw) } {
            log::debug!("{}", super::error("releasing an OpenCL object", code));
        }
    }
}

/// Locks state that a panic elsewhere cannot leave half changed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The string that a query returned.
pub(super) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_matches(|c: char| c == '\0' || c.is_whitespace()).into()
}

/// The numbers that a query returned, padded with zeros to `N`.
pub(super) fn numbers<T: bytemuck::Pod, const N: usize>(bytes: Vec<u8>) -> [T; N] {
    let mut values = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned);
    std::array::from_fn(|_| values.next().unwrap_or_else(T::zeroed))
}

/// The number that a query returned.
pub(super) fn number<T: bytemuck::Pod>(bytes: Vec<u8>) -> T {
    numbers::<T, 1>(bytes)[0]
}
