//! Moves a session's world on in time, as the keys, the pointer and the panel say.

use std::time::Instant;

use super::controls::{Controls, Tool};
use super::pace;
use super::playhead::Playhead;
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
    /// In the editor, it keeps the time.
    pub playhead: Option<Playhead>,
    pub is_paused: bool,
    /// Whether it was paused for having nothing to play.
    awaits_system: bool,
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
        Self {
            session,
            controls: Controls::default(),
            playhead: None,
            is_paused: false,
            awaits_system: false,
            speed: 1.0,
            has_vsync: true,
            steps_due: 0,
            step_cost: 0.0,
        }
    }

    /// Goes into the editor, or leaves it.
    pub fn set_editing(&mut self, is_editing: bool) {
        let session = &mut self.session;
        // The pointer may have stirred the particles.
        session.is_exact &= session.world.frame() == 0;
        (session.wants_exact, self.steps_due, self.controls.tool) = (false, 0, Tool::Orbit);
        session.world.set_pointer(None);
        session.set_preview(Default::default());
        self.playhead = is_editing.then(|| Playhead::new(session));
    }

    /// In the editor, a scene that opens empty stands still until it has a system.
    pub fn follow_draft(&mut self) {
        let Some(playhead) = &mut self.playhead else { return };
        let is_empty = self.session.draft.system.is_empty();
        if playhead.follow(&self.session) && is_empty {
            (self.is_paused, self.awaits_system) = (true, true);
        } else if !is_empty && std::mem::take(&mut self.awaits_system) {
            self.is_paused = false;
        }
    }

    /// Pauses, and moves on by one frame.
    pub fn step_once(&mut self) {
        let steps = u64::from(std::mem::replace(&mut self.is_paused, true));
        match &mut self.playhead {
            Some(playhead) => playhead.go_to(playhead.frame() + steps),
            None => self.steps_due += steps,
        }
    }

    pub fn restart(&mut self) {
        self.steps_due = 0;
        match &mut self.playhead {
            Some(playhead) => playhead.go_to(playhead.frames(self.session.draft.dt)[0]),
            None => self.session.restart(),
        }
    }

    pub fn toggle_pause(&mut self) {
        self.is_paused ^= true;
        let dt = self.session.draft.dt;
        let has_ended = |playhead: &Playhead| playhead.frame() >= playhead.frames(dt)[1];
        if !self.is_paused && self.playhead.as_ref().is_some_and(has_ended) {
            self.restart();
        }
    }

    /// Whether the world is on its way to the playhead, and so not worth showing.
    pub fn is_seeking(&self) -> bool {
        self.playhead.as_ref().is_some_and(Playhead::is_seeking)
    }

    /// Whether the next frame will differ from the last.
    pub fn is_moving(&self) -> bool {
        let is_moving = match self.is_seeking() {
            true => self.session.is_exact || !self.session.wants_exact,
            false => !self.is_paused || self.steps_due > 0,
        };
        is_moving && !self.session.is_suspended()
    }

    pub fn advance(&mut self, window: &Window, time_step: TimeStep) -> Result<()> {
        let replaced_at = self.session.replaced_at.take();
        if let Some(playhead) = &mut self.playhead {
            let seconds = match time_step {
                TimeStep::Fixed => self.session.draft.dt,
                TimeStep::Elapsed(seconds) | TimeStep::Exactly(seconds) => seconds * self.speed,
            };
            let elapsed = (!self.is_paused).then_some(seconds);
            self.is_paused |= !playhead.advance(&mut self.session, elapsed)?;
            return Ok(());
        }
        if let Some(frame) = replaced_at {
            self.steps_due = (self.steps_due + frame).min(LONGEST_REPLAY);
        }
        self.steps_due *= u64::from(self.is_paused);
        let world = &mut self.session.world;
        let (dt, first, start) = (world.scene().dt, world.frame(), Instant::now());

        let target = self.controls.tool_target(world);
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
