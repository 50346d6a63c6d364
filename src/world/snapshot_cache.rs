//! Takes a world to any frame quickly, from snapshots that fit a budget.
//!
//! Timing chooses which frames are kept. It has no say in what a frame holds.

use std::time::{Duration, Instant};

use super::{Snapshot, World};
use crate::Result;
use crate::cl::{DeviceInfo, DeviceKind};

/// The stepping that lies between two snapshots, while they fit.
const SPACING: Duration = Duration::from_millis(25);
const MOST_SNAPSHOTS: usize = 512;
/// The budget is a quarter of the device's memory, and at most this.
const GPU_BYTES: u64 = 16 << 30;
const CPU_BYTES: u64 = 1 << 30;

/// How far a seek has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seek {
    Arrived,
    /// Time ran out. Seek again to go on.
    Underway,
    /// The frame is behind the world and every snapshot.
    NeedsNewWorld,
}

/// Snapshots of one run of one world, which nothing but stepping moves.
pub(crate) struct SnapshotCache {
    /// In the order of their frames.
    snapshots: Vec<Snapshot>,
    /// In bytes.
    budget: u64,
    spacing: Duration,
    /// The stepping since the last snapshot, and the frame up to which that has been counted.
    unsaved: Duration,
    farthest: u64,
}

impl SnapshotCache {
    pub fn on(device: &DeviceInfo) -> Self {
        let most = if device.kind == DeviceKind::Cpu { CPU_BYTES } else { GPU_BYTES };
        Self::new(most.min(device.global_memory / 4), SPACING)
    }

    pub(super) fn new(budget: u64, spacing: Duration) -> Self {
        Self { snapshots: Vec::new(), budget, spacing, unsaved: spacing, farthest: 0 }
    }

    pub fn frames(&self) -> impl Iterator<Item = u64> {
        self.snapshots.iter().map(Snapshot::frame)
    }

    pub fn bytes(&self) -> u64 {
        self.snapshots.iter().map(Snapshot::size_in_bytes).sum()
    }

    /// Moves `world` towards `frame`, and starts no second step after `patience` has passed.
    pub fn seek(&mut self, world: &mut World, frame: u64, patience: Duration) -> Result<Seek> {
        let start = Instant::now();
        let nearest = self.snapshots.iter().rfind(|snapshot| snapshot.frame() <= frame);
        match nearest {
            Some(snapshot) if frame < world.frame() || snapshot.frame() > world.frame() => {
                world.restore_motion(snapshot)?;
            }
            None if frame < world.frame() => return Ok(Seek::NeedsNewWorld),
            _ => {}
        }
        self.keep_if_due(world);
        while world.frame() < frame {
            let step_start = Instant::now();
            world.step()?;
            world.interop.cl().queue().finish()?;
            if world.frame() > self.farthest {
                self.farthest = world.frame();
                self.unsaved += step_start.elapsed();
                self.keep_if_due(world);
            }
            if world.frame() < frame && start.elapsed() >= patience {
                return Ok(Seek::Underway);
            }
        }
        Ok(Seek::Arrived)
    }

    fn keep_if_due(&mut self, world: &mut World) {
        let is_new = self.snapshots.last().is_none_or(|last| last.frame() < world.frame());
        // Until one has been taken, all that the simulation has bounds its size.
        let size = self.snapshots.last().map_or(world.particle_bytes(), Snapshot::size_in_bytes);
        if self.unsaved < self.spacing || !is_new {
            return;
        }
        let is_full = |cache: &Self| {
            cache.bytes() + size > cache.budget || cache.snapshots.len() >= MOST_SNAPSHOTS
        };
        if is_full(self) && self.snapshots.len() > 1 {
            self.thin_out();
        }
        if is_full(self) {
            return;
        }
        match world.snapshot() {
            Ok(snapshot) if self.bytes() + snapshot.size_in_bytes() <= self.budget => {
                self.snapshots.push(snapshot);
                self.unsaved = Duration::ZERO;
            }
            // There is less room than was hoped, so seeks take longer.
            outcome => {
                log::debug!("no room for a snapshot: {outcome:?}");
                self.budget = self.bytes();
            }
        }
    }

    /// Drops every other one, though never the first.
    fn thin_out(&mut self) {
        self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
        self.spacing *= 2;
    }
}
