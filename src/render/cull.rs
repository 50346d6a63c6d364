//! Lists the particles of a loaded effect that may be in view; see `kernels/render/cull.cl`.

use crate::Result;
use crate::cl::{Arg, Buffer, Kernel};
use crate::compile::ViewConstants;
use crate::compute::{BLOCK, Launch};
use crate::sim::System;

pub(super) struct Culler {
    find: Kernel,
    join: Kernel,
    /// For each block of slots, those that may show and their number.
    lists: Buffer<u32>,
    counts: Buffer<u32>,
    /// Their offsets in the window, as of the last [`cull`](Self::cull).
    pub visible: Buffer<u32>,
}

impl Culler {
    pub fn new(system: &System) -> Result<Self> {
        let (program, capacity) = (system.program(), system.storage().capacity as usize);
        Ok(Self {
            find: program.kernel("find_visible")?,
            join: program.kernel("join_visible")?,
            lists: Buffer::new(program.context(), capacity)?,
            counts: Buffer::new(program.context(), capacity.div_ceil(BLOCK))?,
            visible: Buffer::new(program.context(), capacity)?,
        })
    }

    /// Starts to fill `visible`. What it returns waits for their number.
    pub fn cull(
        &self,
        system: &System,
        view: &ViewConstants,
    ) -> Result<impl FnOnce() -> Result<usize> + use<>> {
        let (storage, blocks) = (system.storage(), self.counts.len() as u32);
        let mut args: Vec<&dyn Arg> = vec![&blocks, view, &self.lists, &self.counts];
        if let Some(history) = system.history() {
            args.extend([&history.ring as &dyn Arg, &history.positions]);
        }
        storage.run(&self.find, storage.capacity, &args)?;
        let (queue, work) =
            (storage.context.queue(), Launch::on(&storage.context).over(self.lists.len()));
        let counts = queue.read_later(&self.counts, ..)?;
        queue.run(&self.join, work, (blocks, &self.lists, &self.counts, &self.visible))?;
        Ok(move || Ok(counts.wait()?.iter().sum::<u32>() as usize))
    }
}
