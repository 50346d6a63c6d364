//! Runs compiled effects on an OpenCL device. It knows nothing of views.

mod animator;
mod collision_depth;
mod effect;
mod events;
mod history;
mod instance_buffer;
mod instances;
mod memory;
mod model_emitter;
mod reorder;
mod reports;
mod settings_patcher;
mod snapshot;
mod solvers;
mod spawner;
mod storage;
mod system;
mod warnings;

use std::ops::Range;
use std::time::Duration;

pub(crate) use collision_depth::CollisionDepth;
pub(crate) use effect::ReportedEvent;
use effect::{Effect, EffectSetup, EventQueue};
use glam::Vec3;
use instance_buffer::InstanceBuffer;
pub(crate) use instances::{InstanceControls, InstanceKey, Instances};
pub(crate) use snapshot::Snapshot;
use snapshot::State;
pub(crate) use solvers::neighbours::grid as neighbour_grid;
pub(crate) use solvers::{Whitewater, smoke};
pub(crate) use system::System;
pub(crate) use warnings::Quiet;

use crate::compile::{CompiledEffect, EffectOptions};
use crate::compute::ProgramCache;
use crate::scene::Assets;
use crate::{Result, Scene, cl};

/// The host waits for the device after this many steps, so that the queue stays short.
const STEPS_IN_FLIGHT: i64 = 32;

/// A scene, then each effect that was loaded.
pub(crate) struct Simulation {
    context: cl::Context,
    programs: ProgramCache,
    effects: Vec<Effect>,
    instance_buffer: InstanceBuffer,
    /// In seconds.
    step_length: f64,
    /// The steps in a frame.
    substeps: u32,
    /// The number of the last step. Step 0 ends at frame 0.
    step: i64,
    /// The end of an earlier batch of steps.
    checkpoint: Option<cl::Event>,
    event_queue: EventQueue,
    /// What emission thins with the distance from.
    viewer: Vec3,
}

/// An effect that has nothing on the device yet.
pub(crate) struct PendingEffect<'a> {
    scene: &'a Scene,
    compiled: CompiledEffect,
    options: EffectOptions,
}

impl Simulation {
    /// The scene at frame 0. It is effect 0.
    pub fn new(context: &cl::Context, scene: &Scene, assets: &[Assets]) -> Result<Self> {
        let mut simulation = Self {
            context: context.clone(),
            programs: ProgramCache::new(context),
            effects: Vec::new(),
            instance_buffer: InstanceBuffer::default(),
            step_length: scene.dt / f64::from(scene.substeps),
            substeps: scene.substeps,
            step: 0,
            checkpoint: None,
            event_queue: EventQueue::default(),
            viewer: Vec3::ZERO,
        };
        simulation.put_effect(0, simulation.compile(scene, assets, None)?)?;
        simulation.step = simulation.systems().map(System::first_step).fold(0, i64::min) - 1;
        while simulation.step < 0 {
            simulation.event_queue.events.clear();
            simulation.step()?;
        }
        Ok(simulation)
    }

    /// Readies `scene`'s systems for `most_instances` at once, and refuses those that cannot fit.
    pub fn compile<'a>(
        &self,
        scene: &'a Scene,
        assets: &[Assets],
        most_instances: Option<u32>,
    ) -> Result<PendingEffect<'a>> {
        let options = EffectOptions { step_length: self.step_length, most_instances };
        let effect = PendingEffect {
            scene,
            compiled: CompiledEffect::new(scene, assets, options)?,
            options,
        };
        self.check_fit(&effect)?;
        Ok(effect)
    }

    /// Builds the programs of several effects side by side.
    pub fn build_programs(&mut self, effects: &[PendingEffect]) -> Result<()> {
        let programs = |it: &PendingEffect| {
            effect::system_programs(&it.compiled, self.step_length, &self.context)
        };
        self.programs.build_all(effects.iter().flat_map(programs).collect())
    }

    /// Returns the bytes that `effect` adds to those of the effects so far.
    fn check_fit(&self, effect: &PendingEffect) -> Result<u64> {
        let device = self.context.device().info();
        memory::check_fit(effect.scene, &effect.compiled, self.step_length, self.bytes(), device)
    }

    /// Builds and allocates `effect`'s systems. They follow the last effect, or take the place and the
    /// running instances of the one at `index`.
    pub fn put_effect(&mut self, index: usize, effect: PendingEffect) -> Result<()> {
        let bytes = self.check_fit(&effect)?;
        let PendingEffect { compiled, options, .. } = effect;
        let setup =
            EffectSetup { index, options, substeps: self.substeps, last_step: self.step, bytes };
        let mut effect = Effect::new(&mut self.programs, compiled, setup)?;
        if let Some(instances) = &effect.instances {
            let bytes = instances.buffer_bytes(effect.systems.len());
            self.instance_buffer.reserve(&self.context, bytes)?;
            effect.dry_run(self.step)?;
        }
        match self.effects.get_mut(index) {
            Some(old) => {
                if let Some((new, old)) = effect.instances.as_mut().zip(old.instances.take()) {
                    new.restart(old);
                }
                *old = effect;
            }
            None => self.effects.push(effect),
        }
        self.share_instance_buffer();
        Ok(())
    }

    /// Where the systems of an effect are among all, or where a new one's would be.
    pub fn system_range(&self, effect: usize) -> Range<usize> {
        let count = |effects| self.effects.iter().take(effects).map(|it| it.systems.len()).sum();
        count(effect)..count(effect + 1)
    }

    /// Gives the running scene the parameters of `scene`, unless its structure differs.
    pub fn update(&mut self, scene: &Scene, assets: &[Assets]) -> Result<bool> {
        let options = EffectOptions { step_length: self.step_length, most_instances: None };
        self.effects[0].update(CompiledEffect::new(scene, assets, options)?, self.step)
    }

    /// Starts one step, without waiting for it.
    pub fn step(&mut self) -> Result<()> {
        self.step += 1;
        for effect in &mut self.effects {
            effect.stage_instances(self.step, self.viewer, &mut self.instance_buffer);
        }
        self.instance_buffer.upload(&self.context)?;
        self.share_instance_buffer();
        for effect in &mut self.effects {
            effect.step(self.step, &mut self.event_queue)?;
        }
        let queue = self.context.queue();
        if self.step % STEPS_IN_FLIGHT == 0
            && let Some(earlier) = self.checkpoint.replace(queue.marker()?)
        {
            earlier.wait()?;
        }
        queue.flush()
    }

    /// Makes steps wait for each of the scene's systems and time it, until the times are taken.
    pub fn start_timing(&mut self) {
        let scene = &mut self.effects[0];
        scene.step_times = Some(vec![Duration::ZERO; scene.systems.len()]);
    }

    pub fn take_times(&mut self) -> Vec<Duration> {
        self.effects[0].step_times.take().unwrap_or_default()
    }

    /// Keeps the kernels of loaded effects on the instance buffer, which may have been replaced.
    fn share_instance_buffer(&mut self) {
        let buffer = self.instance_buffer.buffer();
        for effect in self.effects.iter_mut().filter(|effect| effect.instances.is_some()) {
            for system in &mut effect.systems {
                system.storage.instances.buffer.clone_from(buffer);
            }
        }
    }

    /// Starts the parts of the last step that were deferred.
    pub fn run_deferred(&self) -> Result<()> {
        self.systems().try_for_each(|system| system.storage.run_deferred())
    }

    /// Sets the point that emission thins with the distance from, for the next steps.
    pub fn set_viewer(&mut self, position: Vec3) {
        self.viewer = position;
    }

    /// Makes what is drawn lag this many seconds behind the last step.
    pub fn set_lag(&mut self, seconds: f32) {
        self.systems_mut().for_each(|system| system.storage.clock.lag = seconds);
    }

    /// Those of each effect in turn.
    pub fn systems(&self) -> impl Iterator<Item = &System> {
        self.effects.iter().flat_map(|effect| &effect.systems)
    }

    pub fn systems_mut(&mut self) -> impl Iterator<Item = &mut System> {
        self.effects.iter_mut().flat_map(|effect| &mut effect.systems)
    }

    pub fn systems_of(&mut self, effect: usize) -> &mut [System] {
        &mut self.effects[effect].systems
    }

    /// The scene counts as one.
    pub fn effect_count(&self) -> usize {
        self.effects.len()
    }

    /// For each effect whose drawn colliders have changed since the last call: the index of its first
    /// system, its scene as it is now, and its assets.
    pub fn take_changed_solids(&mut self) -> impl Iterator<Item = (usize, &Scene, &[Assets])> {
        let mut systems_before = 0;
        self.effects.iter_mut().filter_map(move |effect| {
            let first_system = systems_before;
            systems_before += effect.systems.len();
            let animator = effect.animator.as_mut()?;
            let is_undrawn = std::mem::take(&mut animator.is_undrawn);
            let (scene, assets) = animator.animation.with_changing_solids()?;
            is_undrawn.then_some((first_system, scene, assets))
        })
    }

    /// The grids of smoke, in the order of their systems.
    pub fn smoke(&self) -> impl Iterator<Item = &smoke::SmokeSolver> {
        self.effects.iter().flat_map(Effect::smoke)
    }

    /// The whitewater of each system.
    pub fn whitewater(&self) -> impl Iterator<Item = Option<&Whitewater>> {
        self.effects.iter().flat_map(Effect::whitewater)
    }

    /// The instances of a loaded effect.
    pub fn instances(&self, effect: usize) -> Option<&Instances> {
        self.effects[effect].instances.as_ref()
    }

    pub fn instances_mut(&mut self, effect: usize) -> Option<&mut Instances> {
        self.effects[effect].instances.as_mut()
    }

    /// The collisions and deaths that have come back since the last call.
    pub fn take_events(&mut self) -> impl Iterator<Item = ReportedEvent> {
        self.event_queue.events.drain(..)
    }

    /// How many events there was no room to report.
    pub fn lost_events(&self) -> u64 {
        self.event_queue.lost
    }

    /// The buffer that colliders of type `depth` read, with room for `pixels`, if there are any.
    pub fn collision_depth(&mut self, pixels: usize) -> Result<Option<CollisionDepth>> {
        let (context, mut shared) = (self.context.clone(), None::<CollisionDepth>);
        for system in self.systems_mut().filter(|system| system.collides_with_depth()) {
            system.storage.run_deferred()?;
            let kept = system.storage.collision_depth.take().filter(|it| it.room() >= pixels);
            let new = || CollisionDepth::new(&context, pixels);
            shared = Some(shared.or(kept).map_or_else(new, Ok)?);
            system.storage.collision_depth = shared.clone();
        }
        Ok(shared)
    }

    /// The device memory that the particles, their files and their solvers take.
    pub fn bytes(&self) -> u64 {
        self.effects.iter().map(Effect::bytes).sum()
    }

    /// Copies all that carries from step to step.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        self.visit_state(&mut State::saving(&mut snapshot))?;
        Ok(snapshot)
    }

    /// Goes back to a `snapshot` of this simulation, to which no effect has been added since.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.visit_state(&mut State::restoring(snapshot))
    }

    fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.step)?;
        state.value(&mut self.event_queue)?;
        self.instance_buffer.visit_state(state)?;
        self.effects.iter_mut().try_for_each(|effect| effect.visit_state(state))?;
        self.visit_collision_depth(state)
    }

    /// The last view's depth is what the next step collides with.
    fn visit_collision_depth(&mut self, state: &mut State) -> Result<()> {
        let mut depth = self.systems().find_map(|system| system.storage.collision_depth.clone());
        let room = depth.as_ref().map(CollisionDepth::room);
        let mut saved_room = room;
        state.value(&mut saved_room)?;
        if saved_room != room {
            depth = saved_room.map(|room| CollisionDepth::new(&self.context, room)).transpose()?;
            for system in self.systems_mut().filter(|system| system.collides_with_depth()) {
                system.storage.collision_depth.clone_from(&depth);
            }
        }
        depth.map_or(Ok(()), |depth| state.buffer(&depth.0))
    }
}
