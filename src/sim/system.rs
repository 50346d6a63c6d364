//! One system's particles on the device, and the kernels that work on them.

use std::cell::Cell;
use std::ops::Range;

use glam::Vec3;

use super::births::Births;
use super::colliders;
use super::drawing::Drawing;
use super::forces::Force;
use super::instances::Instances;
use super::interaction::{self, Solver};
use super::link::Channel;
use super::plan::Plan;
use super::program::{Programs, Recipe};
use super::reports::Reporter;
use super::shared::{Frame, Record, Ring, Settings};
use super::steering::Shift;
use super::store::Store;
use super::warnings::warn;
use crate::cl::{self, Buffer, Kernel};
use crate::scene::{self, MAX_FORCES};
use crate::{Particle, Result};

/// The particles that are read back at a time.
const CHUNK: usize = 1 << 18;

struct Kernels {
    advance: Kernel,
    count_live: Kernel,
    inspect: Kernel,
}

pub(crate) struct System {
    name: String,
    pub(super) description: scene::System,
    pub(super) recipe: Recipe,
    /// As the next step will have them.
    pub(super) settings: Settings,
    /// Before a program has moved any.
    pub(super) planned_forces: [Force; MAX_FORCES],
    /// One for each collider.
    pub(super) shifts: Vec<Shift>,
    /// The place and the number of the pointer's births in the next step.
    pub(super) extra_births: Option<(Vec3, u32)>,
    pub(super) reporters: Vec<Reporter>,
    pub(super) store: Store,
    pub(super) drawing: Drawing,
    pub(super) program: cl::Program,
    /// What its count has been multiplied by.
    pub(super) scale: f64,
    solver: Option<Box<dyn Solver>>,
    kernels: Kernels,
    pub(super) births: Births,
    can_die: bool,
    can_overflow: bool,
    has_reported_overflow: Cell<bool>,
}

impl System {
    pub(super) fn new(
        description: &scene::System,
        plan: Plan,
        programs: &mut Programs,
        instances: Option<&Instances>,
    ) -> Result<Self> {
        let context = programs.context().clone();
        let program =
            &programs.build(&format!("the system `{}`", plan.name), plan.recipe.clone())?.clone();
        let reporter = |&kind| Reporter::new(kind, program, plan.settings.capacity);
        Ok(Self {
            shifts: vec![Shift::default(); description.collider.len()],
            extra_births: None,
            reporters: description.report.iter().map(reporter).collect::<Result<_>>()?,
            description: description.clone(),
            settings: plan.settings,
            planned_forces: plan.settings.forces,
            store: Store::new(&context, &plan)?,
            drawing: Drawing::new(program, description, &plan)?,
            scale: plan.scale,
            solver: interaction::solver(description, &plan, program, programs)?,
            kernels: Kernels {
                advance: program.kernel("advance")?,
                count_live: program.kernel("count_live")?,
                inspect: program.kernel("inspect")?,
            },
            program: program.clone(),
            name: plan.name,
            births: Births::new(plan.schedule, program, instances)?,
            recipe: plan.recipe,
            can_die: plan.can_die,
            can_overflow: plan.can_overflow,
            has_reported_overflow: Cell::new(false),
        })
    }

    /// Takes the numbers of `keys`, which it [`can_become`](Self::can_become). The pointer stays.
    pub(super) fn update(&mut self, keys: &scene::System, plan: Plan) -> Result<()> {
        self.store.write_tables(0, plan.tables.values())?;
        self.solver.iter_mut().for_each(|solver| solver.update(keys, &plan));
        let Settings { capacity, pointer, pointer_pull, .. } = self.settings;
        self.settings = Settings { capacity, pointer, pointer_pull, ..plan.settings };
        self.planned_forces = plan.settings.forces;
        self.description = keys.clone();
        self.births.schedule = plan.schedule;
        self.can_overflow |= plan.can_overflow;
        self.store.set_settings(&self.settings)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn first_step(&self) -> i64 {
        self.births.schedule.first_step()
    }

    /// The keys that the system runs with.
    pub fn description(&self) -> &scene::System {
        &self.description
    }

    /// Moves the emitter and the colliders for the step with the number `step`, which ends at `frame`.
    pub(super) fn start_step(&mut self, step: i64, frame: Frame) -> Result<()> {
        self.store.frame = frame;
        let instants = self.births.schedule.instants_of(step);
        if let Some(path) = &self.description.emit.path {
            self.settings.emitter.travel = instants.map(|time| path.offset(time));
        }
        colliders::follow_paths(
            &self.description,
            instants[0]..instants[2],
            &self.shifts,
            &mut self.settings.colliders,
        );
        self.shifts.iter_mut().for_each(|shift| shift.from = shift.to);
        self.store.set_settings(&self.settings)
    }

    /// Runs the step that has been started, with the system's own births.
    pub(super) fn step(&mut self, step: i64, is_instanced: bool) -> Result<()> {
        let (store, births, emit) = (&self.store, &mut self.births, &self.description.emit);
        births.follows_advance =
            step > births.schedule.first_step() || emit.from.is_some() || is_instanced;
        if births.follows_advance {
            self.solver.iter_mut().try_for_each(|solver| solver.before_advance(store))?;
            match self.drawing.can_advance() {
                true => store.put_off(&self.kernels.advance)?,
                false => store.run(&self.kernels.advance, store.capacity, &[])?,
            }
            self.solver.iter_mut().try_for_each(|solver| solver.after_advance(store))?;
        }
        match is_instanced {
            true => births.of_instances(store)?,
            false => births.of_schedule(store, step, &self.settings.emitter.travel)?,
        }
        if let Some((position, count)) = self.extra_births.take() {
            births.at(store, emit, position - self.settings.emitter.travel[2], count)?;
        }
        Ok(())
    }

    /// Ends the step. A sub-emitter gets the births of its parent's `events`.
    pub(super) fn end_step(&mut self, events: Option<&Channel>) -> Result<()> {
        let (store, births) = (&self.store, &self.births);
        match events {
            Some(events) => events.deliver(store, births.follows_advance)?,
            None if births.follows_advance && self.can_die => births.drop_dead(store)?,
            None => {}
        }
        self.drawing.after_step(store)
    }

    /// How far a program has moved the collider with this index, at the instant that is drawn.
    pub fn collider_shift(&self, index: usize) -> Vec3 {
        self.shifts[index].from
    }

    /// The places from the oldest live particle to the newest. This waits for the device.
    pub fn span(&self) -> Result<usize> {
        self.span_later()?()
    }

    /// Asks for the [`span`](Self::span), so that one wait can serve several systems.
    pub fn span_later(&self) -> Result<impl FnOnce() -> Result<usize>> {
        let ring = self.store.context.queue().read_later(self.store.ring(), 0..1)?;
        Ok(move || Ok(self.span_of(ring.wait()?[0])))
    }

    fn span_of(&self, ring: Ring) -> usize {
        if ring.replaced > 0 && !self.has_reported_overflow.replace(true) {
            warn(format_args!(
                "`{}` is full at {} particles, so births replace the oldest; raise its `capacity` or shorten its `lifetime`",
                self.name, self.store.capacity
            ));
        }
        ring.span as usize
    }

    /// Warns once if births have had to replace live particles. It waits for the device only
    /// where that can happen.
    pub fn report_overflow(&self) -> Result<()> {
        if self.can_overflow && !self.has_reported_overflow.get() {
            self.span().map(drop)
        } else {
            Ok(())
        }
    }

    /// Stops the warning about capacity.
    pub(super) fn expect_overflow(&self) {
        self.has_reported_overflow.set(true);
    }

    pub fn smoke(&self) -> Option<&interaction::Smoke> {
        self.solver.as_ref()?.smoke()
    }

    pub fn capacity(&self) -> usize {
        self.store.capacity as usize
    }

    pub fn live_count(&self) -> Result<u64> {
        let total = Buffer::<u32>::new(&self.store.context, 1)?;
        self.store.run(&self.kernels.count_live, self.store.capacity, &[&total])?;
        Ok(self.store.context.queue().read(&total, 0..1)?[0].into())
    }

    /// The live particles, oldest first.
    pub fn particles(&self) -> Result<Vec<Particle>> {
        self.particles_at(0..self.span()?)
    }

    /// Those of them at some `places` within the [`span`](Self::span).
    pub fn particles_at(&self, places: Range<usize>) -> Result<Vec<Particle>> {
        let records = Buffer::<Record>::new(&self.store.context, places.len().min(CHUNK))?;
        let mut particles = Vec::new();
        for first in places.clone().step_by(CHUNK) {
            let count = CHUNK.min(places.end - first) as u32;
            self.store.run(&self.kernels.inspect, count, &[&(first as u32), &count, &records])?;
            let records = self.store.context.queue().read(&records, 0..count as usize)?;
            particles.extend(records.into_iter().filter(|record| record.is_alive != 0).map(
                |Record { id, position, velocity, mass, age, color, .. }| Particle {
                    id,
                    position,
                    velocity,
                    mass,
                    age,
                    color,
                },
            ));
        }
        Ok(particles)
    }
}
