//! The host of `kernels/`: a scene's systems on an OpenCL device.

mod accumulator;
mod births;
mod colliders;
mod custom;
pub(crate) mod darkroom;
mod drawing;
mod effect;
mod emitter;
mod family;
mod forces;
mod instances;
mod interaction;
mod link;
mod look;
mod plan;
mod program;
mod reports;
mod roster;
mod schedule;
mod shapes;
mod shared;
mod sight;
mod sort;
mod steering;
mod store;
mod system;
mod tables;
mod trails;
mod volume;
mod warnings;

pub(crate) use accumulator::Accumulator;
pub(crate) use darkroom::{Darkroom, Exposure};
pub(crate) use drawing::{Order, View, sprite_layout};
use effect::Effect;
use emitter::Origin;
pub(crate) use instances::{Instances, Pose, Ticket};
pub(crate) use interaction::{Smoke, SmokeBox};
pub(crate) use program::{Launch, Programs, Recipe, kernel_files};
use roster::Roster;
pub(crate) use sight::Sight;
pub(crate) use sort::Sorter;
pub(crate) use system::System;
pub(crate) use warnings::Quiet;

use crate::scene::{Assets, Report};
use crate::{Result, Scene, cl};

/// The host waits for the device after this many steps, so that the queue stays short.
const STEPS_IN_FLIGHT: i64 = 32;

/// A collision or a death that has come back from the device.
pub(crate) struct Arrival {
    pub kind: Report,
    /// The effect's index, and the system's within it.
    pub effect: usize,
    pub system: usize,
    pub instance: Option<Ticket>,
    pub event: Origin,
}

/// A scene's systems, then those of each effect that was loaded.
pub(crate) struct Simulation {
    context: cl::Context,
    systems: Vec<System>,
    effects: Vec<Effect>,
    roster: Roster,
    /// The length of a step in seconds, and the steps in a frame.
    step_length: f64,
    substeps: u32,
    /// The number of the last step. Step 0 ends at frame 0.
    step: i64,
    /// The end of an earlier batch of steps.
    checkpoint: Option<cl::Event>,
    /// Since they were last taken.
    pub arrivals: Vec<Arrival>,
    /// The events that there was no room to report.
    pub lost_events: u64,
}

impl Simulation {
    /// The scene at frame 0. It is effect 0.
    pub fn new(context: &cl::Context, scene: &Scene, assets: &[Assets]) -> Result<Self> {
        let mut simulation = Self {
            context: context.clone(),
            systems: Vec::new(),
            effects: Vec::new(),
            roster: Roster::default(),
            step_length: scene.dt / f64::from(scene.substeps),
            substeps: scene.substeps,
            step: 0,
            checkpoint: None,
            arrivals: Vec::new(),
            lost_events: 0,
        };
        simulation.add_effect(scene, assets, None)?;
        simulation.step = simulation.systems.iter().map(System::first_step).fold(0, i64::min) - 1;
        while simulation.step < 0 {
            simulation.arrivals.clear();
            simulation.step()?;
        }
        Ok(simulation)
    }

    /// Starts one step, without waiting for it.
    pub fn step(&mut self) -> Result<()> {
        self.step += 1;
        self.call_roll()?;
        (0..self.effects.len()).try_for_each(|effect| self.step_effect(effect))?;
        let queue = self.context.queue();
        if self.step % STEPS_IN_FLIGHT == 0
            && let Some(earlier) = self.checkpoint.replace(queue.marker()?)
        {
            earlier.wait()?;
        }
        queue.flush()
    }

    /// Starts the part of the last step that was left for drawing to do.
    pub fn catch_up(&self) -> Result<()> {
        self.systems.iter().try_for_each(|system| system.store.catch_up())
    }

    /// Makes what is drawn lag this many seconds behind the last step.
    pub fn set_lag(&mut self, seconds: f32) {
        self.systems.iter_mut().for_each(|system| system.store.frame.lag = seconds);
    }

    pub fn systems(&self) -> &[System] {
        &self.systems
    }

    /// The systems of the effect with this index, if there is one.
    pub fn systems_of(&mut self, effect: usize) -> Option<&mut [System]> {
        Some(&mut self.systems[self.effects.get(effect)?.systems.clone()])
    }

    pub fn systems_mut(&mut self) -> &mut [System] {
        &mut self.systems
    }

    /// The instances of a loaded effect.
    pub fn instances(&self, effect: usize) -> Option<&Instances> {
        self.effects.get(effect)?.instances.as_ref()
    }

    pub fn instances_mut(&mut self, effect: usize) -> Option<&mut Instances> {
        self.effects.get_mut(effect)?.instances.as_mut()
    }

    /// The device memory that the particles and their files take.
    pub fn bytes(&self) -> u64 {
        self.effects.iter().map(|effect| effect.bytes).sum()
    }
}
