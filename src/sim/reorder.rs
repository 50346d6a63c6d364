//! Keeps a compact system roughly in spatial order; see `kernels/particle/reorder.cl`.

use super::storage::Storage;
use crate::Result;
use crate::cl::{self, Buffer};
use crate::compile::REORDERED_PARTS;
use crate::compute::{BLOCK, Sorter, kernels};

kernels!(Kernels: list_morton_keys, copy_to_rows, gather_rows);

/// All of it is scratch: the step's number says which part is next.
pub(super) struct Reorderer {
    kernels: Kernels,
    sorter: Sorter,
    keys: Buffer<u32>,
    offsets: Buffer<u32>,
    rows: Buffer<u32>,
}

impl Reorderer {
    pub fn new(program: &cl::Program, capacity: u32, arrays: usize) -> Result<Self> {
        let context = program.context();
        let part = (capacity.div_ceil(REORDERED_PARTS) as usize).next_multiple_of(BLOCK);
        Ok(Self {
            kernels: Kernels::of(program)?,
            sorter: Sorter::new(context)?,
            keys: Buffer::new(context, part)?,
            offsets: Buffer::new(context, part)?,
            rows: Buffer::new(context, part * arrays)?,
        })
    }

    /// Sorts every part when the particles are one step old, and then one part in each step.
    pub fn before_advance(&mut self, storage: &Storage, steps_since_birth: i64) -> Result<()> {
        if steps_since_birth == 1 {
            return (0..REORDERED_PARTS).try_for_each(|part| self.sort(storage, part));
        }
        self.sort(storage, steps_since_birth.rem_euclid(REORDERED_PARTS.into()) as u32)
    }

    fn sort(&mut self, storage: &Storage, part: u32) -> Result<()> {
        let Self { kernels, sorter, keys, offsets, rows } = self;
        let first = part * keys.len() as u32;
        let count = storage.capacity.saturating_sub(first).min(keys.len() as u32);
        if count == 0 {
            return Ok(());
        }
        storage.run(&kernels.list_morton_keys, count, &[&first, &count, keys, offsets])?;
        storage.run(&kernels.copy_to_rows, count, &[&first, &count, rows])?;
        sorter.sort(keys, offsets, count as usize)?;
        storage.run(&kernels.gather_rows, count, &[&first, &count, rows, offsets])
    }
}
