//! Host memory for transfers that do not wait, kept until the device has done with it.
//!
//! A GPU driver may wait for the device when it is given ordinary memory. So small transfers use
//! one area that the driver has pinned, and only those that do not fit there use the heap.

use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};

use cl3::command_queue as commands;
use cl3::ext::*;

use super::handle::{Handle, lock};
use super::status::Called;
use super::{Event, host_memory};
use crate::Result;

/// Together they hold two steps of 20,000 instances.
const SLOT_BYTES: usize = 4096;
const SLOTS: usize = 1024;
/// Past either of these the host waits, so that it cannot run ahead of the device without bound.
const MOST_TRANSFERS: usize = 4096;
const MOST_BYTES: usize = 256 << 20;

type Slots = Arc<Mutex<[bool; SLOTS]>>;

pub(super) struct StagingArea {
    queue: cl_command_queue,
    pinned: Handle,
    base: *mut u8,
    taken: Slots,
    in_flight: Mutex<InFlight>,
}

#[derive(Default)]
struct InFlight {
    transfers: VecDeque<(Event, Block)>,
    bytes: usize,
}

/// Memory for one transfer. It must be dropped before the `StagingArea` that gave it.
pub(super) struct Block {
    start: *mut u8,
    len: usize,
    backing: Backing,
}

enum Backing {
    Pinned(Slots, Range<usize>),
    Heap { _bytes: Vec<u8> },
}

// SAFETY: the queue is thread-safe, and slots are handed out under a lock.
unsafe impl Send for StagingArea {}
// SAFETY: as for `Send`.
unsafe impl Sync for StagingArea {}
// SAFETY: a block is the only owner of its bytes.
unsafe impl Send for Block {}

impl StagingArea {
    /// # Safety
    /// `queue` belongs to `context`, and outlives the result.
    pub unsafe fn new(context: cl_context, queue: cl_command_queue) -> Result<Self> {
        let bytes = SLOTS * SLOT_BYTES;
        let mut base = null_mut();
        // SAFETY: the buffer is new, and the map covers exactly its bytes.
        let pinned = unsafe {
            let raw = cl3::memory::create_buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, null_mut());
            let pinned =
                Handle::new(raw.called("clCreateBuffer")?, cl3::memory::release_mem_object);
            let access = CL_MAP_READ | CL_MAP_WRITE;
            let map = commands::enqueue_map_buffer(
                queue,
                pinned.raw(),
                CL_TRUE,
                access,
                0,
                bytes,
                &mut base,
                0,
                null(),
            );
            drop(Handle::new(map.called("clEnqueueMapBuffer")?, cl3::event::release_event));
            base.cast::<u8>().write_bytes(0, bytes);
            pinned
        };
        let taken = Arc::new(Mutex::new([false; SLOTS]));
        Ok(Self { queue, pinned, base: base.cast(), taken, in_flight: Mutex::default() })
    }

    /// Memory for a transfer of `len` bytes.
    pub fn block(&self, len: usize) -> Result<Block> {
        self.collect()?;
        let mut taken = lock(&self.taken);
        let Some(slots) = free_run(&*taken, len.div_ceil(SLOT_BYTES)) else {
            let mut bytes = host_memory::zeros(len, "a transfer")?;
            return Ok(Block {
                start: bytes.as_mut_ptr(),
                len,
                backing: Backing::Heap { _bytes: bytes },
            });
        };
        taken[slots.clone()].fill(true);
        let start = self.base.wrapping_add(slots.start * SLOT_BYTES);
        Ok(Block { start, len, backing: Backing::Pinned(Arc::clone(&self.taken), slots) })
    }

    /// Keeps `block` until `transfer` has ended.
    pub fn keep(&self, transfer: Event, block: Block) {
        let mut in_flight = lock(&self.in_flight);
        in_flight.bytes += block.len;
        in_flight.transfers.push_back((transfer, block));
    }

    /// Frees the memory of transfers that have ended, and reports the first that failed.
    pub fn collect(&self) -> Result<()> {
        let mut in_flight = lock(&self.in_flight);
        while let Some((oldest, block)) = in_flight.transfers.front() {
            if in_flight.transfers.len() > MOST_TRANSFERS || in_flight.bytes > MOST_BYTES {
                oldest.wait()?;
            }
            let status = oldest.status()?;
            if status > CL_COMPLETE {
                break;
            }
            let outcome = if status == CL_COMPLETE { Ok(true) } else { oldest.is_done() };
            in_flight.bytes -= block.len;
            in_flight.transfers.pop_front();
            outcome?;
        }
        Ok(())
    }
}

impl Drop for StagingArea {
    fn drop(&mut self) {
        // SAFETY: this ends the map made in `new`, after every transfer that uses it.
        let _ = unsafe {
            let unmap = commands::enqueue_unmap_mem_object(
                self.queue,
                self.pinned.raw(),
                self.base.cast(),
                0,
                null(),
            );
            unmap.map(|event| Handle::new(event, cl3::event::release_event))
        };
        if commands::finish(self.queue).is_err() {
            // A driver that has failed may still write to these.
            lock(&self.in_flight)
                .transfers
                .drain(..)
                .for_each(|(_, block)| std::mem::forget(block));
        }
    }
}

impl Block {
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    /// # Safety
    /// No transfer is using the block.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the block owns these initialised bytes, and the device is not using them.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Backing::Pinned(taken, slots) = &self.backing {
            lock(taken)[slots.clone()].fill(false);
        }
    }
}

/// The first `count` neighbouring slots that are free.
fn free_run(taken: &[bool], count: usize) -> Option<Range<usize>> {
    let mut start = 0;
    for (index, &is_taken) in taken.iter().enumerate() {
        if is_taken {
            start = index + 1;
        } else if index + 1 - start == count {
            return Some(start..index + 1);
        }
    }
    None
}
