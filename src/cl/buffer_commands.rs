//! Writing, reading, copying and filling buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::ptr::null;

use cl3::command_queue as commands;
use cl3::ext::*;

use super::memory::Memory;
use super::staging::Block;
use super::{Buffer, Context, Event, Queue, host_memory};
use crate::layout::{self, Data, Rules};
use crate::{Error, Result};

/// Larger transfers go in chunks, so that the host never holds a second copy of a whole buffer.
const CHUNK_BYTES: usize = 16 << 20;
/// Larger fills go in chunks, which keeps each clear of drivers' 32-bit counters.
const FILL_CHUNK_BYTES: usize = 1 << 30;
/// The largest pattern that OpenCL fills with.
const PATTERN_BYTES: usize = 128;

impl Queue {
    /// Writes `values` from element `offset` on. They are copied at once, and the call does not
    /// wait for the device unless 256 MiB or 4,096 transfers are already on their way.
    #[doc(alias("upload"))]
    pub fn write<T: Data>(&self, buffer: &Buffer<T>, offset: usize, values: &[T]) -> Result<()> {
        let call = "Queue::write";
        let mut at = buffer.bytes_of(call, offset..offset.saturating_add(values.len()))?.start;
        let _guard = self.lock_for(call, &[&buffer.memory])?;
        for chunk in values.chunks(elements_per_chunk(buffer)) {
            let bytes = Buffer::encode(chunk);
            let mut block = self.staging().block(bytes.len())?;
            // SAFETY: the block is unused until the write, and is kept until that has ended.
            let write = unsafe {
                block.bytes().copy_from_slice(&bytes);
                let from = block.start().cast();
                let write = commands::enqueue_write_buffer(
                    self.raw(),
                    buffer.raw(),
                    CL_FALSE,
                    at,
                    bytes.len(),
                    from,
                    0,
                    null(),
                );
                self.enqueued("clEnqueueWriteBuffer", write)?
            };
            self.staging().keep(write, block);
            at += bytes.len();
        }
        Ok(())
    }

    /// Waits for the commands so far, and reads a range of elements.
    #[doc(alias("download"))]
    pub fn read<T: Data>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Vec<T>> {
        let call = "Queue::read";
        let bytes = buffer.bytes_of(call, range)?;
        let chunk = elements_per_chunk(buffer) * buffer.stride;
        if bytes.len() <= chunk {
            return self.start_read(call, buffer, bytes)?.wait();
        }
        host_memory::check(bytes.len(), || "the copy of a buffer that is read".into())?;
        let mut values = Vec::with_capacity(bytes.len() / buffer.stride);
        for start in bytes.clone().step_by(chunk) {
            let end = bytes.end.min(start + chunk);
            values.extend(self.start_read(call, buffer, start..end)?.wait()?);
        }
        Ok(values)
    }

    /// Reads a range of elements as they will be after the commands so far, without waiting.
    #[doc(alias("async read", "readback"))]
    pub fn read_later<T: Data>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<PendingRead<T>> {
        let call = "Queue::read_later";
        self.start_read(call, buffer, buffer.bytes_of(call, range)?)
    }

    fn start_read<T: Data>(
        &self,
        call: &str,
        buffer: &Buffer<T>,
        bytes: Range<usize>,
    ) -> Result<PendingRead<T>> {
        let _guard = self.lock_for(call, &[&buffer.memory])?;
        let mut transfer = None;
        if !bytes.is_empty() {
            let block = self.staging().block(bytes.len())?;
            // SAFETY: the block has room, and `PendingRead` keeps it until the read has ended.
            let read = unsafe {
                let into = block.start().cast();
                let read = commands::enqueue_read_buffer(
                    self.raw(),
                    buffer.raw(),
                    CL_FALSE,
                    bytes.start,
                    bytes.len(),
                    into,
                    0,
                    null(),
                );
                self.enqueued("clEnqueueReadBuffer", read)?
            };
            transfer = Some((read, block));
        }
        Ok(PendingRead { transfer, context: self.context(), element: PhantomData })
    }

    /// Copies a range of `source` into `target`, from element `offset` on. They may be the same
    /// buffer if the two ranges do not overlap.
    pub fn copy<T: Data>(
        &self,
        source: &Buffer<T>,
        range: impl RangeBounds<usize>,
        target: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        let call = "Queue::copy";
        let from = source.bytes_of(call, range)?;
        let count = from.len() / source.stride.max(1);
        let to = target.bytes_of(call, offset..offset.saturating_add(count))?;
        if source.raw() == target.raw() && from.start < to.end && to.start < from.end {
            return Err(Error::misuse(call, "the source and the target overlap"));
        }
        let _guard = self.lock_for(call, &[&source.memory, &target.memory])?;
        self.copy_bytes(&source.memory, from, &target.memory, to.start)
    }

    fn copy_bytes(
        &self,
        source: &Memory,
        from: Range<usize>,
        target: &Memory,
        to: usize,
    ) -> Result<Event> {
        if from.is_empty() {
            return self.marker();
        }
        // SAFETY: no host memory is involved, and the driver checks the ranges.
        unsafe {
            let copy = commands::enqueue_copy_buffer(
                self.raw(),
                source.raw(),
                target.raw(),
                from.start,
                to,
                from.len(),
                0,
                null(),
            );
            self.enqueued("clEnqueueCopyBuffer", copy)
        }
    }

    /// Sets a range of elements to `value`.
    pub fn fill<T: Data>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        value: T,
    ) -> Result<Event> {
        let call = "Queue::fill";
        let (memory, bytes) = (&buffer.memory, buffer.bytes_of(call, range)?);
        let value = [value];
        let pattern = Buffer::encode(&value);
        if bytes.is_empty() || (pattern.len().is_power_of_two() && pattern.len() <= PATTERN_BYTES) {
            let _guard = self.lock_for(call, &[memory])?;
            return self.fill_bytes(memory, bytes, &pattern);
        }
        // OpenCL has no fill for this size: write one element, then double the filled part.
        let mut event = self.marker()?;
        self.write(buffer, bytes.start / buffer.stride, &value)?;
        let _guard = self.lock_for(call, &[memory])?;
        let mut filled = pattern.len();
        while filled < bytes.len() {
            let from = bytes.start..bytes.start + filled.min(bytes.len() - filled);
            event =
                self.copy_bytes(memory, from, memory, bytes.start + filled)?.following(Some(event));
            filled *= 2;
        }
        Ok(self.marker()?.following(Some(event)))
    }

    pub(super) fn fill_bytes(
        &self,
        memory: &Memory,
        bytes: Range<usize>,
        pattern: &[u8],
    ) -> Result<Event> {
        let mut event = None;
        for start in bytes.clone().step_by(FILL_CHUNK_BYTES) {
            let len = FILL_CHUNK_BYTES.min(bytes.end - start);
            // SAFETY: the driver copies the pattern before it returns, and checks the range.
            let chunk = unsafe {
                let fill = commands::enqueue_fill_buffer(
                    self.raw(),
                    memory.raw(),
                    pattern.as_ptr().cast(),
                    pattern.len(),
                    start,
                    len,
                    0,
                    null(),
                );
                self.enqueued("clEnqueueFillBuffer", fill)?
            };
            event = Some(chunk.following(event));
        }
        event.map_or_else(|| self.marker(), Ok)
    }
}

fn elements_per_chunk<T: Data>(buffer: &Buffer<T>) -> usize {
    CHUNK_BYTES.div_ceil(buffer.stride.max(1))
}

/// Elements on their way from the device. Dropping it does not wait.
#[must_use = "call `wait` to get the values"]
pub struct PendingRead<T: Data> {
    /// `None` for an empty range.
    transfer: Option<(Event, Block)>,
    context: Context,
    element: PhantomData<fn() -> T>,
}

impl<T: Data> PendingRead<T> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> Result<bool> {
        self.context.queue().flush()?;
        self.transfer.as_ref().map_or(Ok(true), |(read, _)| read.is_done())
    }

    /// Waits for the values.
    pub fn wait(mut self) -> Result<Vec<T>> {
        let Some((read, block)) = &mut self.transfer else { return Ok(Vec::new()) };
        self.context.queue().wait_for_read(read)?;
        // SAFETY: the read has ended.
        let bytes = unsafe { block.bytes() };
        host_memory::check(bytes.len(), || "the copy of a buffer that is read".into())?;
        let values = layout::decode(bytes, Rules::OpenCl);
        self.transfer = None;
        self.context.queue().staging().collect()?;
        Ok(values)
    }
}

impl<T: Data> Drop for PendingRead<T> {
    fn drop(&mut self) {
        if let Some((read, block)) = self.transfer.take() {
            self.context.queue().staging().keep(read, block);
        }
    }
}

impl<T: Data> fmt::Debug for PendingRead<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingRead").finish_non_exhaustive()
    }
}
