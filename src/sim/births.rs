//! Launches a system's own births: those of its schedule, of its instances, and of the pointer.

use std::mem::take;

use glam::Vec3;

use super::instances::{BirthList, Instances};
use super::roster::Roster;
use super::schedule::{Batch, Schedule};
use super::store::Store;
use crate::Result;
use crate::cl::{self, Kernel, Work};
use crate::scene::Emit;

/// How much smaller the shape is for births at the pointer.
const POINTER_REACH: f32 = 0.03;

pub(super) struct Births {
    pub schedule: Schedule,
    /// The fraction of a birth that each instance has gained by moving.
    travelled: Vec<f64>,
    drop_dead: Kernel,
    emit: Kernel,
    /// For a loaded effect, this step's births, and the bytes of the roster at which its two lists start.
    listed: (BirthList, [u64; 2]),
    /// Whether `advance` has run since the window last slid.
    pub follows_advance: bool,
    /// Until both kernels have been launched for instances.
    is_cold: bool,
}

impl Births {
    pub fn new(
        schedule: Schedule,
        program: &cl::Program,
        instances: Option<&Instances>,
    ) -> Result<Self> {
        Ok(Self {
            schedule,
            travelled: vec![0.0; instances.map_or(1, Instances::most_rows)],
            drop_dead: program.kernel("drop_dead")?,
            emit: program.kernel(if instances.is_some() { "emit_instances" } else { "emit" })?,
            listed: Default::default(),
            follows_advance: false,
            is_cold: true,
        })
    }

    /// The births of a scene's own system in `step`, in which its emitter goes the way `travel`.
    pub fn of_schedule(&mut self, store: &Store, step: i64, travel: &[Vec3; 3]) -> Result<()> {
        let mut batches = Vec::new();
        self.schedule.timed_batches(step, |batch| batches.push(batch));
        batches.extend(self.schedule.distance_batch(step, || *travel, &mut self.travelled[0]));
        batches.into_iter().try_for_each(|batch| self.launch(store, batch, Vec3::ZERO, 1.0))
    }

    /// `count` births close to `position`.
    pub fn at(&mut self, store: &Store, emit: &Emit, position: Vec3, count: u32) -> Result<()> {
        let batch = Batch { count, last_age: 0.0, interval: store.frame.dt / count as f32 };
        self.launch(store, batch, position - Vec3::from(emit.position), POINTER_REACH)
    }

    fn launch(&mut self, store: &Store, batch: Batch, shift: Vec3, reach: f32) -> Result<()> {
        let follows_advance = take(&mut self.follows_advance);
        store.run_births(&self.emit, batch.count, follows_advance, &[&batch, &shift, &reach])
    }

    /// Adds the births of `instances` in the step that they have started to the roster.
    pub fn list(&mut self, emit: &Emit, instances: &Instances, roster: &mut Roster) {
        let (list, starts) = &mut self.listed;
        instances.batches(&self.schedule, emit.path.as_ref(), &mut self.travelled, list);
        *starts = [roster.add(list.batches.iter().copied()), roster.add(list.ways.iter().copied())];
    }

    /// The births that have been listed.
    pub fn of_instances(&mut self, store: &Store) -> Result<()> {
        if take(&mut self.is_cold) {
            self.drop_dead(store)?;
            self.follows_advance = false;
        } else if self.listed.0.batches.is_empty() {
            return Ok(());
        }
        let (BirthList { batches, .. }, [start, ways_start]) = &self.listed;
        let births = batches.last().map_or(0, |batch| batch.end);
        let (follows_advance, count) = (take(&mut self.follows_advance), batches.len() as u32);
        store.run_births(&self.emit, births, follows_advance, &[start, ways_start, &count, &births])
    }

    /// Slides the window past the dead, in a step with no births.
    pub fn drop_dead(&self, store: &Store) -> Result<()> {
        let args = (store.ring(), store.capacity);
        store.context.queue().run(&self.drop_dead, Work::groups(1, 1), args)
    }
}
