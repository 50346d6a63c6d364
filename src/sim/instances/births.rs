//! Lists the births of all of an effect's instances.

use glam::Vec3;

use super::{Instances, Peers};
use crate::compile::{EmitterState, InstanceBatch, Schedule};
use crate::scene::{Emit, Path};

/// Where a path puts an emitter within its instance: at the start, the middle and the end of a step.
pub(super) type PathOffsets = [Vec3; 3];

/// One system's births in a step.
#[derive(Default)]
pub(in crate::sim) struct BirthList {
    pub batches: Vec<InstanceBatch>,
    /// One for each batch, where the emitter has a path.
    pub paths: Vec<PathOffsets>,
}

impl Instances {
    /// Lists one system's births in this step. `emitters` are that system's, one for each row.
    pub(in crate::sim) fn list_births(
        &self,
        schedule: &Schedule,
        emit: &Emit,
        emitters: &mut [EmitterState],
        BirthList { batches, paths }: &mut BirthList,
    ) {
        batches.clear();
        paths.clear();
        if schedule.is_empty() {
            return;
        }
        let (mut end, mut timed) = (0u32, Vec::new());
        let (is_timed, steps_until_over) = (schedule.is_timed(), schedule.steps_until_over());
        for &Peers { span, ref places } in &self.peers {
            if span.from == span.to || span.from > steps_until_over.max(0.0) {
                continue;
            }
            timed.clear();
            schedule.timed_batches(span, |batch| timed.push(batch));
            let flowing_loop = schedule.flowing_loop(span);
            // A timed flow never comes back within a loop, so emitters need not hear of its pause.
            let may_be_starting = span.to == 0.0;
            if is_timed && timed.is_empty() && flowing_loop.is_none() && !may_be_starting {
                continue;
            }
            let on_path =
                |path: &_| schedule.instants_of(span).map(|time| Path::offset(path, time));
            let way = emit.path.as_ref().map(on_path);
            for &instance in &self.used[places.clone()] {
                let (row, emitter) =
                    (&self.rows[instance as usize], &mut emitters[instance as usize]);
                if span.from >= row.births_end {
                    continue;
                }
                if row.first_step == self.step {
                    *emitter = EmitterState::default();
                }
                let detail = row.has_detail.then(|| &self.details[instance as usize]);
                let (scale, flow_share) = detail.map_or((1.0, 1.0), |it| (it.scale, it.emission));
                let way = way.map(|way| way.map(|offset| row.rotation * offset * scale));
                // In the effect's own lengths, so that a scaled instance keeps its look.
                let travel = || {
                    let straight = [1.0, 0.5, 0.0].map(|back| row.was_at - row.moved * back);
                    std::array::from_fn(|index| {
                        (straight[index] + way.unwrap_or_default()[index]) / scale
                    })
                };
                let by_distance = schedule.distance_batch(span, travel, emitter);
                let share = emit.thin_with_distance.map_or(1.0, |[near, far]| {
                    ((far - row.position.distance(self.viewer) / scale) / (far - near))
                        .clamp(0.0, 1.0)
                });
                emitter.start_step(flowing_loop.filter(|_| share * flow_share > 0.0));
                for batch in timed.iter().chain(&by_distance) {
                    let share = if batch.is_flow() { share * flow_share } else { share };
                    let Some(batch) = emitter.emit(*batch, share) else { continue };
                    end = end.saturating_add(batch.count);
                    batches.push(InstanceBatch { batch, end, instance });
                    paths.extend(way);
                }
            }
        }
    }
}
