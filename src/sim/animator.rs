//! Keeps an effect's systems and solvers at the values of its keyframes.

use super::solvers::{Setup, Solvers};
use super::system::System;
use crate::Result;
use crate::compile::{Animation, AnimationTime, CompiledEffect, CompiledSystem};

pub(super) struct Animator {
    pub animation: Animation,
    /// What the solvers are told of each system.
    compiled: Vec<CompiledSystem>,
    step_length: f64,
    /// Of the last pose.
    pub time: AnimationTime,
    /// Whether a pose has changed since the drawn colliders were last made.
    pub is_undrawn: bool,
}

impl Animator {
    /// If a key of a system of `compiled` is animated.
    pub fn of(compiled: &mut CompiledEffect, step_length: f64) -> Option<Self> {
        let animation = compiled.animation.take()?;
        let compiled = compiled.systems.iter().map(CompiledSystem::without_tables).collect();
        Some(Self { animation, compiled, step_length, time: Default::default(), is_undrawn: true })
    }

    /// Goes to `time`: through the next step or, if it `jumps`, at once.
    pub fn pose(
        &mut self,
        time: AnimationTime,
        jumps: bool,
        systems: &mut [System],
        solvers: &mut Solvers,
    ) -> Result<()> {
        let Self { animation, compiled, is_undrawn, .. } = self;
        let mut moves_solvers = false;
        animation.pose(time, |pose| {
            let index = pose.index;
            if compiled[index].keys.interaction.is_some() {
                pose.apply(&mut compiled[index].keys);
                moves_solvers = true;
            }
            *is_undrawn = true;
            systems[index].pose(pose, jumps)
        })?;
        self.time = time;
        if moves_solvers {
            let setups = self.compiled.iter().map(|system| Setup::of(system, self.step_length));
            solvers.update(&Vec::from_iter(setups));
        }
        Ok(())
    }
}
