//! Moves a session's world on in time, as the keys, the pointer and the panel say.

use std::time::Instant;

use super::controls::{Controls, Tool};
use super::pace;
use super::session::Session;
use crate::platform::Window;
use crate::{Pointer, Result};

/// The most frames that a paused scene runs again after an edit, to show the same moment.
const LONGEST_REPLAY: u64 = 600;
/// The share of a system that the pointer emits in a second.
const EMISSION: f64 = 0.1;
/// The pointer's pull in heights of the frame a second squared, and its reach in heights.
const PULL: f32 = 2.5;
const REACH: f32 = 0.25;

pub(super) struct Player {
    pub session: Session,
    pub controls: Controls,
    pub is_paused: bool,
    /// Simulated seconds for each real one.
    pub speed: f64,
    pub has_vsync: bool,
    /// The steps that a paused world still has to take.
    steps_due: u64,
    /// The seconds that a step took lately.
    step_cost: f64,
}

/// The time that passes in a frame.
#[derive(Clone, Copy)]
pub(super) enum TimeStep {
    /// One step of the scene's.
    Fixed,
    /// So many real seconds, or less where the device cannot keep up.
    Elapsed(f64),
    /// So many real seconds, however long it takes.
    Exactly(f64),
}

impl Player {
    pub fn new(session: Session) -> Self {
        let controls = Controls::default();
        let (is_paused, has_vsync) = (false, true);
        Self { session, controls, is_paused, speed: 1.0, has_vsync, steps_due: 0, step_cost: 0.0 }
    }

    /// Pauses, and moves on by one frame.
    pub fn step_once(&mut self) {
        self.steps_due += u64::from(std::mem::replace(&mut self.is_paused, true));
    }

    pub fn restart(&mut self) {
        self.steps_due = 0;
        self.session.restart();
    }

    /// Whether the next frame will differ from the last.
    pub fn is_moving(&self) -> bool {
        (!self.is_paused || self.steps_due > 0) && !self.session.is_suspended()
    }

    pub fn advance(&mut self, window: &Window, time_step: TimeStep) -> Result<()> {
        if let Some(frame) = self.session.replaced_at.take() {
            self.steps_due = (self.steps_due + frame).min(LONGEST_REPLAY);
        }
        self.steps_due *= u64::from(self.is_paused);
        let [width, height] = window.winit().inner_size().into();
        let world = &mut self.session.world;
        let (dt, first, start) = (world.scene().dt, world.frame(), Instant::now());

        let target = self.controls.tool_target(world, glam::Vec2::new(width, height));
        let tool = target.map(|_| self.controls.tool);
        let (position, view) = target.unwrap_or_default();
        let pulling = |sign: f32| Pointer::new(position, sign * PULL * view, REACH * view);
        world.set_pointer(match tool {
            Some(Tool::Attract) => Some(pulling(1.0)),
            Some(Tool::Repel) => Some(pulling(-1.0)),
            Some(Tool::Orbit | Tool::Emit) | None => None,
        });
        let emit = |world: &mut crate::World| {
            if tool == Some(Tool::Emit) {
                world.emit_at(position, (EMISSION * dt).min(1.0) as f32);
            }
            Ok(())
        };

        let affordable = pace::affordable_steps(self.step_cost);
        if self.is_paused {
            let steps = self.steps_due.min(affordable);
            self.steps_due -= steps;
            world.step_to(first + steps)?;
        } else {
            match time_step {
                TimeStep::Fixed => emit(world).and_then(|()| world.step())?,
                TimeStep::Elapsed(seconds) => {
                    world.advance((seconds * self.speed).min(affordable as f64 * dt), emit)?;
                }
                TimeStep::Exactly(seconds) => world.advance(seconds * self.speed, emit)?,
            }
        }
        // One step overlaps with drawing. Several are timed, so that catching up stays affordable.
        let steps = world.frame() - first;
        if steps > 1 || (steps == 1 && self.step_cost > dt) {
            window.interop().cl().queue().finish()?;
            self.step_cost = start.elapsed().as_secs_f64() / steps as f64;
        }
        Ok(())
    }
}
