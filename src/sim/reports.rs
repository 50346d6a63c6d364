//! Collisions and deaths on their way back to the program.

use std::collections::VecDeque;

use super::events::EventList;
use super::snapshot::State;
use super::storage::Storage;
use crate::Result;
use crate::cl::{self, PendingRead};
use crate::compile::{EventChannel, SpawnPoint};
use crate::scene::Report;

/// The frames between an event and its arrival. By then the device has long finished, so nothing waits.
pub(super) const DELAY_FRAMES: u32 = 2;
/// The most events of one kind that one system reports in a step.
const MOST_EVENTS: u32 = 1024;

/// A step's events, and how many more found no room.
type StepEvents = (Vec<SpawnPoint>, u32);

/// Lists one kind of a system's events in each step, and hands them over a fixed number of steps later.
pub(super) struct Reporter {
    pub kind: Report,
    events: EventList,
    /// The steps that a snapshot has waited for, and then the later ones.
    arrived: VecDeque<StepEvents>,
    in_flight: VecDeque<(PendingRead<u32>, PendingRead<SpawnPoint>)>,
}

impl Reporter {
    pub fn new(kind: Report, program: &cl::Program, capacity: u32) -> Result<Self> {
        let channel = EventChannel::to_host(kind.into(), capacity.min(MOST_EVENTS));
        let events = EventList::new(channel, program, capacity)?;
        Ok(Self { kind, events, arrived: VecDeque::new(), in_flight: VecDeque::new() })
    }

    /// Sends off this step's events, and returns those of `delay` steps ago.
    pub fn exchange(&mut self, storage: &Storage, delay: usize) -> Result<StepEvents> {
        self.events.collect(storage)?;
        let (queue, EventList { total, points, .. }) = (storage.context.queue(), &self.events);
        self.in_flight.push_back((queue.read_later(total, ..)?, queue.read_later(points, ..)?));
        if self.arrived.len() + self.in_flight.len() <= delay {
            return Ok(StepEvents::default());
        }
        if self.arrived.is_empty() {
            self.receive_oldest()?;
        }
        Ok(self.arrived.pop_front().unwrap_or_default())
    }

    fn receive_oldest(&mut self) -> Result<()> {
        let Some((total, points)) = self.in_flight.pop_front() else { return Ok(()) };
        let total = total.wait()?[0];
        let mut points = if total > 0 { points.wait()? } else { Vec::new() };
        points.truncate(total as usize);
        let lost = total - points.len() as u32;
        self.arrived.push_back((points, lost));
        Ok(())
    }

    pub fn visit_state(&mut self, state: &mut State) -> Result<()> {
        while !self.in_flight.is_empty() {
            self.receive_oldest()?;
        }
        state.value(&mut self.arrived)
    }
}
