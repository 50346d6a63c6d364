//! What buffers and images have in common.

use std::sync::MutexGuard;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use cl3::ext::cl_mem;

use super::handle::Handle;
use super::{Context, DeviceKind, Queue, host_memory};
use crate::{Error, Result};

/// A memory object, released before its context.
#[derive(Debug)]
pub struct Memory {
    handle: Handle,
    /// Tells it from every other, as a handle may be used again. It is never 0.
    pub(super) serial: u64,
    pub(super) context: Context,
    /// While the host holds a slice of the memory, no command may touch it.
    pub(super) mapped: AtomicBool,
}

impl Memory {
    /// # Safety
    /// The caller gives up one reference to `raw`, a memory object of `context`.
    pub(super) unsafe fn new(context: &Context, raw: cl_mem) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller gives up this reference.
        let handle = unsafe { Handle::new(raw, cl3::memory::release_mem_object) };
        Self { handle, serial, context: context.clone(), mapped: AtomicBool::new(false) }
    }

    pub(super) fn raw(&self) -> cl_mem {
        self.handle.raw()
    }

    pub(super) fn check_usable(&self, queue: &Queue) -> Result<(), &'static str> {
        if !queue.belongs_to(&self.context) {
            Err("belongs to another context")
        } else if self.mapped.load(Ordering::Acquire) {
            Err("is mapped; use it after the map's closure has returned")
        } else {
            Ok(())
        }
    }
}

impl Queue {
    /// Checks that a command may use `objects`. No thread can map them until the guard is dropped.
    pub(super) fn lock_for(&self, call: &str, objects: &[&Memory]) -> Result<MutexGuard<'_, ()>> {
        let guard = self.lock();
        for object in objects {
            object
                .check_usable(self)
                .map_err(|problem| Error::misuse(call, format!("the buffer or image {problem}")))?;
        }
        Ok(guard)
    }
}

/// The bytes of `count` items of `item_bytes` each, if one allocation can hold them.
pub(crate) fn allocation_size(
    context: &Context,
    count: usize,
    item_bytes: usize,
    what: impl FnOnce() -> String,
) -> Result<usize> {
    let needed = (count as u64).saturating_mul(item_bytes as u64);
    let available = context.device().info().max_allocation.min(isize::MAX as u64);
    if needed > available {
        let remedy = "that is its limit for one allocation, so make it smaller or split it";
        return Err(Error::TooLarge { what: what(), needed, available, remedy });
    }
    Ok(needed as usize)
}

/// Refuses `bytes` that the device would take from this process, if it may not have them. PoCL takes
/// them at an object's first command, so give it one before the next check.
pub(crate) fn check_host_memory(
    context: &Context,
    bytes: usize,
    what: impl FnOnce() -> String,
) -> Result<()> {
    let info = context.device().info();
    if info.kind == DeviceKind::Cpu || info.unified_memory {
        host_memory::check(bytes, what)?;
    }
    Ok(())
}
