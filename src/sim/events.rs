//! Lists a system's events on the device, and turns them into a sub-emitter's births.

use std::sync::Arc;

use super::storage::Storage;
use crate::Result;
use crate::cl::{self, Buffer, Kernel};
use crate::compile::{EventChannel, ParentLink, ParentPose, SpawnPoint};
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

/// Where a system's particles are at the end of its step, for the systems that inherit from them.
pub(super) struct PoseExport {
    pub poses: Arc<Buffer<ParentPose>>,
    export: Kernel,
}

impl PoseExport {
    pub fn new(program: &cl::Program, capacity: u32) -> Result<Self> {
        let poses = Arc::new(Buffer::new(program.context(), capacity as usize)?);
        Ok(Self { poses, export: program.kernel("export_poses")? })
    }

    pub fn write(&self, storage: &Storage) -> Result<()> {
        storage.run(&self.export, storage.capacity, &[&*self.poses])
    }
}

/// What a parent gives one of its sub-emitters.
pub(super) struct ParentOutput {
    pub events: EventList,
    pub poses: Option<Arc<Buffer<ParentPose>>>,
}

/// The events between a parent and a system that is born from them.
pub(super) struct SubEmitter {
    /// That system's index in the scene.
    pub child: usize,
    pub link: ParentLink,
    pub events: EventList,
    parent_poses: Option<Arc<Buffer<ParentPose>>>,
    emit: Kernel,
    /// For attached particles.
    follow: Option<Kernel>,
}

impl SubEmitter {
    /// `program` is the child's. It has a kernel that follows the parents if it `is_attached`.
    pub fn new(
        child: usize,
        link: ParentLink,
        parent: ParentOutput,
        program: &cl::Program,
        is_attached: bool,
    ) -> Result<Self> {
        let ParentOutput { events, poses: parent_poses } = parent;
        let follow = is_attached.then(|| program.kernel("follow_parents")).transpose()?;
        let emit = program.kernel("emit_from_events")?;
        Ok(Self { child, link, events, parent_poses, emit, follow })
    }

    /// Carries the attached particles of `child` to where their parents now are.
    pub fn follow_parents(&self, child: &Storage) -> Result<()> {
        let Some(follow) = &self.follow else { return Ok(()) };
        child.run(follow, child.capacity, &[&self.parent_poses.as_deref()])
    }

    /// Gives `child` the births of the events that were last listed.
    pub fn spawn(&self, child: &mut Storage) -> Result<()> {
        let EventList { channel, total, points, .. } = &self.events;
        let most = channel.most_events.saturating_mul(channel.count);
        child.run_births(&self.emit, most, &[channel, total, points, &self.parent_poses.as_deref()])
    }
}
