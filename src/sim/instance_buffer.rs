//! All that kernels are told of the instances in one step.
//!
//! A transfer costs the host far more than its bytes do, so every effect's rows and births travel in one.

use std::sync::Arc;

use super::snapshot::State;
use crate::Result;
use crate::cl::{self, Buffer};
use crate::layout::{self, Data, Rules};

/// What a list starts at a multiple of, in bytes.
pub(super) const ALIGNMENT: usize = 16;

#[derive(Default)]
pub(super) struct InstanceBuffer {
    staged: Vec<u8>,
    /// The last upload, which drawing reads until the next.
    uploaded: Vec<u8>,
    buffer: Option<Arc<Buffer<u8>>>,
}

/// An effect's `InstanceData` on the device.
#[derive(Default)]
pub(super) struct InstanceRows {
    pub buffer: Option<Arc<Buffer<u8>>>,
    /// In bytes.
    pub start: u64,
}

impl InstanceBuffer {
    /// Makes room for `bytes` more, so that steps allocate nothing.
    pub fn reserve(&mut self, context: &cl::Context, bytes: usize) -> Result<()> {
        self.buffer = Some(Arc::new(Buffer::new(context, self.capacity() + bytes)?));
        self.write()
    }

    /// Stages `values`, and returns the byte at which they start.
    pub fn add<T: Data>(&mut self, values: &[T]) -> u64 {
        let start = self.staged.len().next_multiple_of(ALIGNMENT);
        self.staged.resize(start, 0);
        layout::encode_onto(values, Rules::OpenCl, &mut self.staged);
        start as u64
    }

    /// Stages room for `count` values, which [`set`](Self::set) fills. Returns the byte at which they start.
    pub fn add_room<T: Data>(&mut self, count: usize) -> u64 {
        let start = self.staged.len().next_multiple_of(ALIGNMENT);
        self.staged.resize(start + count * T::device_size(Rules::OpenCl), 0);
        start as u64
    }

    #[inline]
    pub fn set<T: Data>(&mut self, start: u64, index: usize, value: &T) {
        let size = T::device_size(Rules::OpenCl);
        value.store(Rules::OpenCl, &mut self.staged[start as usize + index * size..][..size]);
    }

    /// Sends off what has been staged, and starts again.
    pub fn upload(&mut self, context: &cl::Context) -> Result<()> {
        std::mem::swap(&mut self.staged, &mut self.uploaded);
        self.staged.clear();
        // Only many bursts within one step outgrow what was reserved.
        if self.uploaded.len() > self.capacity() {
            return self.reserve(context, self.uploaded.len());
        }
        self.write()
    }

    pub fn buffer(&self) -> &Option<Arc<Buffer<u8>>> {
        &self.buffer
    }

    pub fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.uploaded)?;
        self.write()
    }

    fn capacity(&self) -> usize {
        self.buffer.as_ref().map_or(0, |buffer| buffer.len())
    }

    fn write(&self) -> Result<()> {
        let Some(buffer) = &self.buffer else { return Ok(()) };
        buffer.context().queue().write(buffer, 0, &self.uploaded)
    }
}
