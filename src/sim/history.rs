//! The past positions that trails are drawn along; see `kernels/particle/history.cl`.

use super::snapshot::State;
use super::storage::Storage;
use crate::Result;
use crate::cl::{self, Buffer, Kernel};
use crate::compile::HistoryRing;

pub(crate) struct History {
    pub ring: HistoryRing,
    pub positions: Buffer<f32>,
    record: Kernel,
}

impl History {
    pub(super) fn new(ring: HistoryRing, program: &cl::Program, capacity: u32) -> Result<Self> {
        let positions = Buffer::new(program.context(), 3 * ring.rows as usize * capacity as usize)?;
        Ok(Self { ring, positions, record: program.kernel("record_history")? })
    }

    /// Notes the step that has just ended.
    pub(super) fn record(&mut self, storage: &Storage) -> Result<()> {
        let ring = &mut self.ring;
        // By the step's number, which is negative while pre-warming, so that other systems have no say.
        ring.steps_since = (storage.clock.step as i32).rem_euclid(ring.steps_apart as i32) as u32;
        let rows_so_far = (storage.clock.step as i32).div_euclid(ring.steps_apart as i32);
        ring.newest_row = rows_so_far.rem_euclid(ring.rows as i32) as u32;
        storage.run(&self.record, storage.capacity, &[&self.ring, &self.positions])
    }

    pub(super) fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.ring)?;
        state.buffer(&self.positions)
    }
}
