//! All that kernels are told of the instances in one step.
//!
//! A transfer costs the host far more than its bytes do, so every effect's rows and births travel in one.

use std::sync::Arc;

use crate::Result;
use crate::cl::{self, Buffer};
use crate::layout::{self, Data, Rules};

/// What a list starts at a multiple of, in bytes.
pub(super) const ALIGNMENT: usize = 16;

#[derive(Default)]
pub(super) struct Roster {
    staged: Vec<u8>,
    reserved: usize,
    buffer: Option<Arc<Buffer<u8>>>,
}

/// An effect's `Placement`s on the device.
#[derive(Default)]
pub(super) struct Placements {
    pub roster: Option<Arc<Buffer<u8>>>,
    /// In bytes.
    pub start: u64,
}

impl Roster {
    /// Makes room for `bytes` more, so that steps allocate nothing.
    pub fn reserve(&mut self, context: &cl::Context, bytes: usize) -> Result<()> {
        self.buffer = Some(Arc::new(Buffer::new(context, self.reserved + bytes)?));
        self.reserved += bytes;
        Ok(())
    }

    /// Adds `values`, and returns the byte at which they start.
    pub fn add<T: Data>(&mut self, values: impl IntoIterator<Item = T>) -> u64 {
        let start = self.staged.len().next_multiple_of(ALIGNMENT);
        self.staged.resize(start, 0);
        for value in values {
            layout::encode_onto(&[value], Rules::OpenCl, &mut self.staged);
        }
        start as u64
    }

    /// Sends off what has been added, and starts again.
    pub fn send(&mut self, context: &cl::Context) -> Result<()> {
        // Only many bursts within one step outgrow what was reserved.
        if self.staged.len() > self.reserved {
            self.reserve(context, self.staged.len())?;
        }
        let send = |buffer: &Arc<_>| context.queue().write(buffer, 0, &self.staged);
        let sent = self.buffer.iter().try_for_each(send);
        self.staged.clear();
        sent
    }

    pub fn buffer(&self) -> Option<Arc<Buffer<u8>>> {
        self.buffer.clone()
    }
}
