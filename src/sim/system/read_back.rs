//! What the host asks the device about a system. Each answer waits for the device.

use std::ops::Range;

use super::System;
use crate::cl::Buffer;
use crate::compile::{Record, Ring};
use crate::sim::warnings::warn;
use crate::{Particle, Result};

/// The particles that are read back at a time.
const CHUNK: usize = 1 << 18;

impl System {
    /// The slots from the oldest live particle to the newest.
    pub fn span(&self) -> Result<usize> {
        self.span_later()?()
    }

    /// Asks for the [`span`](Self::span), so that one wait can serve several systems.
    pub fn span_later(&self) -> Result<impl FnOnce() -> Result<usize>> {
        let ring = self.storage.context.queue().read_later(self.storage.ring(), ..)?;
        Ok(move || Ok(self.span_of(ring.wait()?[0])))
    }

    fn span_of(&self, ring: Ring) -> usize {
        if ring.replaced > 0 && !self.has_reported_overflow.replace(true) {
            warn(format_args!(
                "`{}` is full at {} particles, so births replace the oldest; raise its `capacity` or shorten its `lifetime`",
                self.name, self.storage.capacity
            ));
        }
        ring.span as usize
    }

    /// Warns once if births have had to replace live particles. It waits for the device only
    /// where that can happen.
    pub fn report_overflow(&self) -> Result<()> {
        if self.can_overflow && !self.has_reported_overflow.get() {
            self.span()?;
        }
        Ok(())
    }

    pub fn live_count(&self) -> Result<u64> {
        let (storage, kernel) = (&self.storage, self.program.kernel("count_live")?);
        let total = Buffer::<u32>::new(&storage.context, 1)?;
        storage.run(&kernel, storage.capacity, &[&total])?;
        Ok(storage.context.queue().read(&total, ..)?[0].into())
    }

    /// The live particles, oldest first.
    pub fn particles(&self) -> Result<Vec<Particle>> {
        self.particles_at(0..self.span()?)
    }

    /// Those of them at some `offsets` within the [`span`](Self::span).
    pub fn particles_at(&self, offsets: Range<usize>) -> Result<Vec<Particle>> {
        let (storage, kernel) = (&self.storage, self.program.kernel("inspect")?);
        let records = Buffer::<Record>::new(&storage.context, offsets.len().min(CHUNK))?;
        let mut particles = Vec::new();
        for first in offsets.clone().step_by(CHUNK) {
            let count = CHUNK.min(offsets.end - first) as u32;
            storage.run(&kernel, count, &[&(first as u32), &count, &records])?;
            for record in storage.context.queue().read(&records, 0..count as usize)? {
                let Record { id, position, velocity, mass, age, color, is_alive } = record;
                if is_alive != 0 {
                    particles.push(Particle { id, position, velocity, mass, age, color });
                }
            }
        }
        Ok(particles)
    }
}
