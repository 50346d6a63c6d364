//! Lists a system's events on the device, and turns them into a sub-emitter's births.

use super::storage::Storage;
use crate::Result;
use crate::cl::{self, Buffer, Kernel};
use crate::compile::{EventChannel, ParentLink, SpawnPoint};
use crate::compute::{BLOCK, Launch, kernels};

kernels!(Kernels: count_events, scan_blocks, list_events);

/// One step's events on one channel; see `kernels/particle/list_events.cl`.
pub(super) struct EventList {
    channel: EventChannel,
    block_counts: Buffer<u32>,
    /// How many there were, and as many of them as there is room for.
    pub total: Buffer<u32>,
    pub points: Buffer<SpawnPoint>,
    kernels: Kernels,
}

impl EventList {
    /// `program` and `capacity` are those of the system that has the events.
    pub fn new(channel: EventChannel, program: &cl::Program, capacity: u32) -> Result<Self> {
        let context = program.context();
        Ok(Self {
            channel,
            block_counts: Buffer::new(context, (capacity as usize).div_ceil(BLOCK) + 1)?,
            total: Buffer::new(context, 1)?,
            points: Buffer::new(context, channel.most_events as usize)?,
            kernels: Kernels::of(program)?,
        })
    }

    /// Lists the events of the step that the system has just taken.
    pub fn collect(&self, storage: &Storage) -> Result<()> {
        let Self { channel, block_counts, total, points, kernels } = self;
        storage.run(&kernels.count_events, storage.capacity, &[channel, block_counts])?;
        let (queue, one_group) = (storage.context.queue(), Launch::on(&storage.context).over(1));
        queue.run(&kernels.scan_blocks, one_group, (storage.ring(), block_counts, total))?;
        storage.run(&kernels.list_events, storage.capacity, &[channel, block_counts, points])
    }
}

/// The events between a parent and a system that is born from them.
pub(super) struct SubEmitter {
    /// That system's index in the scene.
    pub child: usize,
    pub link: ParentLink,
    pub events: EventList,
    emit: Kernel,
}

impl SubEmitter {
    /// `program` is the child's.
    pub fn new(
        child: usize,
        link: ParentLink,
        events: EventList,
        program: &cl::Program,
    ) -> Result<Self> {
        Ok(Self { child, link, events, emit: program.kernel("emit_from_events")? })
    }

    /// Gives `child` the births of the events that were last listed.
    pub fn spawn(&self, child: &mut Storage) -> Result<()> {
        let EventList { channel, total, points, .. } = &self.events;
        let most = channel.most_events.saturating_mul(channel.count);
        child.run_births(&self.emit, most, &[channel, total, points])
    }
}
