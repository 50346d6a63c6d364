//! Launches a system's own births: those of its schedule, of its instances, and of the pointer.

use glam::Vec3;

use super::instance_buffer::InstanceBuffer;
use super::instances::{BirthList, Instances};
use super::snapshot::State;
use super::storage::Storage;
use crate::Result;
use crate::cl::{self, Kernel};
use crate::compile::{Batch, EmitterState, Schedule, StepSpan};
use crate::scene::Emit;

/// How much smaller the shape is for births at the pointer.
const POINTER_REACH: f32 = 0.03;

pub(super) struct Spawner {
    pub schedule: Schedule,
    /// One for each row of the instances, or else one.
    emitters: Vec<EmitterState>,
    emit: Kernel,
    /// For a loaded effect.
    staged: Option<StagedBirths>,
}

/// This step's births of all instances.
#[derive(Default)]
struct StagedBirths {
    list: BirthList,
    /// The bytes of the instance buffer at which the list's two parts start.
    batches_start: u64,
    paths_start: u64,
}

impl Spawner {
    pub fn new(
        schedule: Schedule,
        program: &cl::Program,
        instances: Option<&Instances>,
    ) -> Result<Self> {
        Ok(Self {
            schedule,
            emitters: vec![EmitterState::default(); instances.map_or(1, Instances::most_rows)],
            emit: program.kernel(if instances.is_some() { "emit_instances" } else { "emit" })?,
            staged: instances.map(|_| StagedBirths::default()),
        })
    }

    pub fn is_instanced(&self) -> bool {
        self.staged.is_some()
    }

    /// Adds the births of `instances` in the step that they have started to `buffer`.
    pub fn stage(&mut self, emit: &Emit, instances: &Instances, buffer: &mut InstanceBuffer) {
        let Some(staged) = &mut self.staged else { return };
        instances.list_births(&self.schedule, emit, &mut self.emitters, &mut staged.list);
        staged.batches_start = buffer.add(&staged.list.batches);
        staged.paths_start = buffer.add(&staged.list.paths);
    }

    /// The births of `step`, in which the emitter of a scene's own system goes the way `travel`.
    pub fn spawn(&mut self, storage: &mut Storage, step: i64, travel: [Vec3; 3]) -> Result<()> {
        if let Some(staged) = &self.staged {
            return if staged.list.batches.is_empty() {
                Ok(())
            } else {
                self.spawn_staged(storage)
            };
        }
        let (mut batches, span, emitter) = (Vec::new(), StepSpan::of(step), &mut self.emitters[0]);
        emitter.start_step(self.schedule.flowing_loop(span));
        self.schedule.timed_batches(span, |batch| batches.push(batch));
        batches.extend(self.schedule.distance_batch(span, || travel, emitter));
        let batches: Vec<_> = batches.into_iter().filter_map(|it| emitter.emit(it, 1.0)).collect();
        batches.into_iter().try_for_each(|batch| self.launch(storage, batch, Vec3::ZERO, 1.0))
    }

    /// Launches the staged births, even if there are none.
    pub fn spawn_staged(&self, storage: &mut Storage) -> Result<()> {
        let Some(StagedBirths { list, batches_start, paths_start }) = &self.staged else {
            return Ok(());
        };
        let (births, count) =
            (list.batches.last().map_or(0, |it| it.end), list.batches.len() as u32);
        storage.run_births(&self.emit, births, &[batches_start, paths_start, &count, &births])
    }

    /// `count` births close to the point that is `shift` from the emitter.
    pub fn spawn_at(&self, storage: &mut Storage, shift: Vec3, count: u32) -> Result<()> {
        let batch = Batch::new(count, 0.0, storage.clock.dt / count as f32);
        self.launch(storage, batch, shift, POINTER_REACH)
    }

    fn launch(&self, storage: &mut Storage, batch: Batch, shift: Vec3, reach: f32) -> Result<()> {
        storage.run_births(&self.emit, batch.count, &[&batch, &shift, &reach])
    }

    pub fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.emitters)
    }
}
