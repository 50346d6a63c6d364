//! The uses of a loaded effect. They share its systems' storage, and each particle knows its own.

use glam::{Quat, Vec3, Vec4};

use super::instance_buffer::{ALIGNMENT, InstanceBuffer};
use crate::compile::{InstanceBatch, InstanceData, Schedule};
use crate::layout::{Data, Rules};
use crate::scene::Path;

/// Where a path puts an emitter within its instance: at the start, the middle and the end of a step.
type PathOffsets = [Vec3; 3];

/// One system's births in a step.
#[derive(Default)]
pub(super) struct BirthList {
    pub batches: Vec<InstanceBatch>,
    /// One for each batch, where the emitter has a path.
    pub paths: Vec<PathOffsets>,
}

/// Tells an instance from the others that have had its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InstanceKey {
    row: u32,
    serial: u64,
}

/// What a program can change about an instance.
#[derive(Clone)]
pub(crate) struct InstanceTransform {
    pub position: Vec3,
    pub rotation: Quat,
    pub tint: Vec4,
}

#[derive(Clone)]
struct Row {
    transform: InstanceTransform,
    /// Where it was at the end of the last step, and how far it moved in that step.
    was_at: Vec3,
    moved: Vec3,
    serial: u64,
    /// The step at whose end its own time is 0.
    first_step: i64,
    /// The last steps in which it gives births, and in which it may have particles.
    last_birth_step: i64,
    last_step: i64,
    is_removed: bool,
}

/// How long things take, in steps. Each may be `i64::MAX`.
#[derive(Clone, Copy)]
pub(super) struct Durations {
    /// From an instance's start to its last own birth.
    pub emission: i64,
    /// From a birth to the death of its last descendant.
    pub lineage: i64,
    /// For which a finished instance keeps its row, until nothing on its way can name it.
    pub reuse_delay: i64,
}

#[derive(Clone)]
pub(crate) struct Instances {
    most: usize,
    most_rows: usize,
    durations: Durations,
    rows: Vec<Row>,
    /// The rows that are in use, oldest first, and those that can be used again.
    used: Vec<u32>,
    free: Vec<u32>,
    running: usize,
    spawned: u64,
    /// The last step that has been started.
    step: i64,
}

impl Instances {
    /// `spare_rounds` is how often all instances can be replaced within the delay of reuse.
    pub(super) fn new(most: u32, spare_rounds: usize, durations: Durations, step: i64) -> Self {
        let rows = most as usize * (1 + spare_rounds);
        Self {
            most: most as usize,
            most_rows: rows,
            durations,
            rows: Vec::with_capacity(rows),
            used: Vec::with_capacity(rows),
            free: Vec::with_capacity(rows),
            running: 0,
            spawned: 0,
            step,
        }
    }

    pub fn most(&self) -> usize {
        self.most
    }

    pub(super) fn most_rows(&self) -> usize {
        self.most_rows
    }

    /// The room in the instance buffer for an effect of so many `systems`.
    pub(super) fn buffer_bytes(&self, systems: usize) -> usize {
        let each =
            InstanceBatch::device_size(Rules::OpenCl) + PathOffsets::device_size(Rules::OpenCl);
        // A step seldom has more than a flow and a burst for each instance.
        self.most_rows * InstanceData::device_size(Rules::OpenCl)
            + systems * (2 * self.most * each + ALIGNMENT)
    }

    /// Starts an instance at the end of the next step, unless the most are running.
    pub fn spawn(&mut self, position: Vec3) -> Option<InstanceKey> {
        let fresh = (self.rows.len() < self.most_rows).then_some(self.rows.len() as u32);
        let index = (self.running < self.most).then(|| self.free.pop().or(fresh))??;
        self.spawned += 1;
        self.running += 1;
        let first_step = self.step + 1;
        let last_birth_step = first_step.saturating_add(self.durations.emission);
        let row = Row {
            transform: InstanceTransform { position, rotation: Quat::IDENTITY, tint: Vec4::ONE },
            was_at: position,
            moved: Vec3::ZERO,
            serial: self.spawned,
            first_step,
            last_birth_step,
            last_step: last_birth_step.saturating_add(self.durations.lineage),
            is_removed: false,
        };
        match self.rows.get_mut(index as usize) {
            Some(old) => *old = row,
            None => self.rows.push(row),
        }
        self.used.push(index);
        Some(self.key(index))
    }

    pub(super) fn key(&self, row: u32) -> InstanceKey {
        InstanceKey { row, serial: self.rows.get(row as usize).map_or(0, |row| row.serial) }
    }

    pub fn is_running(&self, key: InstanceKey) -> bool {
        self.rows
            .get(key.row as usize)
            .is_some_and(|row| row.serial == key.serial && !row.is_removed)
    }

    fn running_row(&mut self, key: InstanceKey) -> Option<&mut Row> {
        self.is_running(key).then(|| &mut self.rows[key.row as usize])
    }

    pub fn transform(&mut self, key: InstanceKey) -> Option<&mut InstanceTransform> {
        self.running_row(key).map(|row| &mut row.transform)
    }

    /// Ends the births. The particles live on.
    pub fn stop(&mut self, key: InstanceKey) {
        let (step, lineage) = (self.step, self.durations.lineage);
        if let Some(row) = self.running_row(key) {
            row.last_birth_step = row.last_birth_step.min(step);
            row.last_step = row.last_birth_step.saturating_add(lineage);
        }
    }

    pub fn remove(&mut self, key: InstanceKey) {
        let step = self.step;
        let Some(row) = self.running_row(key) else { return };
        (row.is_removed, row.last_birth_step, row.last_step) = (true, step, step);
        // No kernel has seen it, so its row is free at once.
        if row.first_step > step
            && let Some(place) = self.used.iter().rposition(|&index| index == key.row)
        {
            self.free.push(self.used.remove(place));
        }
        self.running -= 1;
    }

    /// Retires what has finished, and adds where the rest are at the end of `step` to the buffer.
    /// Returns the byte at which they start.
    pub(super) fn start_step(&mut self, step: i64, buffer: &mut InstanceBuffer) -> u64 {
        self.step = step;
        let Self { rows, free, running, durations, .. } = self;
        self.used.retain(|&index| {
            let row = &mut rows[index as usize];
            if step > row.last_step && !std::mem::replace(&mut row.is_removed, true) {
                *running -= 1;
            }
            let is_free = step > row.last_step.saturating_add(durations.reuse_delay);
            free.extend(is_free.then_some(index));
            !is_free
        });
        buffer.add(self.rows.iter_mut().map(|row| {
            let was_at = std::mem::replace(&mut row.was_at, row.transform.position);
            row.moved =
                if row.first_step < step { row.transform.position - was_at } else { Vec3::ZERO };
            InstanceData {
                position: row.transform.position,
                moved: row.moved,
                rotation: row.transform.rotation.into(),
                tint: row.transform.tint,
                is_removed: row.is_removed.into(),
            }
        }))
    }

    /// Whether any particle of the effect may exist.
    pub(super) fn is_idle(&self) -> bool {
        self.used.is_empty()
    }

    /// Lists one system's births in this step. `travelled` is that system's, a number for each row.
    pub(super) fn batches(
        &self,
        schedule: &Schedule,
        path: Option<&Path>,
        travelled: &mut [f64],
        BirthList { batches, paths }: &mut BirthList,
    ) {
        batches.clear();
        paths.clear();
        let (mut end, mut timed) = (0u32, Vec::new());
        let first_step = |instance: u32| self.rows[instance as usize].first_step;
        // Instances of one age have the same timed births, and the same way along the path.
        for peers in self.used.chunk_by(|&a, &b| first_step(a) == first_step(b)) {
            let own_step = self.step - first_step(peers[0]);
            timed.clear();
            schedule.timed_batches(own_step, |batch| timed.push(batch));
            let way = path.map(|path| schedule.instants_of(own_step).map(|time| path.offset(time)));
            for &instance in peers {
                let row = &self.rows[instance as usize];
                if self.step > row.last_birth_step {
                    continue;
                }
                let travelled = &mut travelled[instance as usize];
                if own_step == 0 {
                    *travelled = 0.0;
                }
                let way = way.map(|way| way.map(|offset| row.transform.rotation * offset));
                let travel = || {
                    let (straight, way) = (
                        [1.0, 0.5, 0.0].map(|back| row.was_at - row.moved * back),
                        way.unwrap_or_default(),
                    );
                    std::array::from_fn(|index| straight[index] + way[index])
                };
                let by_distance = schedule.distance_batch(own_step, travel, travelled);
                for &batch in timed.iter().chain(&by_distance) {
                    end = end.saturating_add(batch.count);
                    batches.push(InstanceBatch { batch, end, instance });
                    paths.extend(way);
                }
            }
        }
    }
}
