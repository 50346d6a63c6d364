//! The editor's clock, which can go to any frame and shows there what `render` would.

use std::time::{Duration, Instant};

use super::session::Session;
use crate::world::{Seek, SnapshotCache};
use crate::{Result, Scene};

/// The stepping that a frame of the window waits for.
const PATIENCE: Duration = Duration::from_millis(50);
/// The most real seconds that one frame makes up for.
const LONGEST_GAP: f64 = 0.1;
const TIME_EVERY: Duration = Duration::from_millis(500);
/// The timeline's length for a scene that does not end sooner, in seconds.
const USUAL_LENGTH: f64 = 10.0;

pub(super) struct Playhead {
    frame: u64,
    /// The seconds by which the instant that is shown lies before `frame`.
    lag: f64,
    /// The timeline's end, and the part of it that plays, in seconds.
    pub length: f64,
    pub range: [f64; 2],
    pub is_looping: bool,
    /// Whether the world has yet to reach `frame`.
    is_seeking: bool,
    pub snapshots: SnapshotCache,
    /// The session's counts when they were last looked at.
    run: u64,
    opened: Option<u64>,
    /// How many systems the length was fitted to, unless the user has chosen it.
    fitted_to: Option<usize>,
    /// What a frame's steps took for each system lately.
    pub step_times: Vec<Duration>,
    last_timed: Instant,
}

impl Playhead {
    pub fn new(session: &Session) -> Self {
        Self {
            frame: 0,
            lag: 0.0,
            length: USUAL_LENGTH,
            range: [0.0, USUAL_LENGTH],
            is_looping: true,
            is_seeking: true,
            snapshots: SnapshotCache::on(session.device()),
            run: session.run,
            opened: None,
            fitted_to: None,
            step_times: Vec::new(),
            last_timed: Instant::now(),
        }
    }

    pub fn frame(&self) -> u64 {
        self.frame
    }

    pub fn is_seeking(&self) -> bool {
        self.is_seeking
    }

    pub fn go_to(&mut self, frame: u64) {
        (self.frame, self.lag, self.is_seeking) = (frame, 0.0, true);
    }

    /// The frames that play, with the last.
    pub fn frames(&self, dt: f64) -> [u64; 2] {
        self.range.map(|time| (time / dt).round() as u64)
    }

    /// A range that reached the end still does.
    pub fn set_length(&mut self, length: f64) {
        self.fitted_to = None;
        let [start, end] = self.range;
        let end = if end >= self.length { length } else { end.min(length) };
        (self.length, self.range) = (length, [if start < end { start } else { 0.0 }, end]);
    }

    /// Starts again with each scene that is opened, and fits its length to systems that come and go.
    /// Returns whether it has started again.
    pub fn follow(&mut self, session: &Session) -> bool {
        let count = session.draft.system.len();
        let is_opened = self.opened.replace(session.opened) != Some(session.opened);
        if is_opened {
            self.range = [0.0, self.length];
            self.go_to(0);
        }
        if is_opened || self.fitted_to.is_some_and(|before| before != count) {
            self.set_length(fitting_length(&session.draft));
            self.fitted_to = Some(count);
            if self.frame as f64 * session.draft.dt > self.length {
                self.go_to(0);
            }
        }
        is_opened
    }

    /// Plays `elapsed` seconds or, with `None`, stands still. Returns false once it has played out.
    pub fn advance(&mut self, session: &mut Session, elapsed: Option<f64>) -> Result<bool> {
        let dt = session.world.scene().dt;
        let [first, last] = self.frames(dt);
        if std::mem::replace(&mut self.run, session.run) != session.run {
            self.snapshots = SnapshotCache::on(session.device());
            // A new world may take long to catch up, and nobody waits for a frame that is passing.
            if session.is_exact && !self.is_seeking {
                self.go_to(if elapsed.is_some() { first } else { self.frame });
            }
        }
        let mut plays_on = true;
        match elapsed.filter(|_| !self.is_seeking) {
            Some(_) if self.frame >= last && self.is_looping => self.go_to(first),
            Some(_) if self.frame >= last => plays_on = false,
            Some(seconds) => {
                let steps = ((seconds.min(LONGEST_GAP) - self.lag) / dt - 1e-6).ceil().max(0.0);
                self.lag = (self.lag - seconds.min(LONGEST_GAP) + steps * dt).max(0.0);
                self.frame = self.frame.saturating_add(steps as u64).min(last);
            }
            None => {
                self.lag = 0.0;
                self.is_seeking |= !session.is_exact;
            }
        }
        session.wants_exact = self.is_seeking;
        if self.is_seeking && !session.is_exact {
            return Ok(plays_on);
        }
        match self.seek(session)? {
            Seek::Arrived => self.is_seeking = false,
            // Where the device cannot keep up, the scene slows down.
            Seek::Underway if !self.is_seeking => self.frame = session.world.frame(),
            Seek::Underway => {}
            Seek::NeedsNewWorld => {
                (self.is_seeking, session.is_exact, session.wants_exact) = (true, false, true);
            }
        }
        session.world.set_lag(self.lag);
        Ok(plays_on)
    }

    fn seek(&mut self, session: &mut Session) -> Result<Seek> {
        let (world, frame) = (&mut session.world, self.frame);
        // The step that is timed is a seek's last, so that the cost is that of the frame in view.
        if self.is_seeking && frame != world.frame() {
            match self.snapshots.seek(world, frame.saturating_sub(1), PATIENCE)? {
                Seek::Arrived => {}
                unfinished @ (Seek::Underway | Seek::NeedsNewWorld) => return Ok(unfinished),
            }
        }
        if (self.is_seeking || self.last_timed.elapsed() >= TIME_EVERY) && world.frame() < frame {
            (self.step_times, self.last_timed) = (world.timed_step()?, Instant::now());
        }
        self.snapshots.seek(world, frame, PATIENCE)
    }
}

/// The whole seconds after which nothing is left of a short effect.
fn fitting_length(scene: &Scene) -> f64 {
    let life =
        |index: usize| scene.system[index].emit.lifetime.map_or(f64::INFINITY, |it| it.max.into());
    let parents = scene.parents();
    let with_ancestors = |index| parents.line(index).into_iter().map(life).sum();
    let longest_life = (0..scene.system.len()).map(with_ancestors).reduce(f64::max);
    let last_births = scene.system.iter().map(|system| {
        let emit = &system.emit;
        let flows = emit.rate > 0.0 || emit.per_distance > 0.0;
        let flow = if flows { emit.duration.unwrap_or(f64::INFINITY) } else { 0.0 };
        let bursts = emit.bursts.iter().map(|it| {
            let repeats = it.times.map_or(f64::INFINITY, |times| f64::from(times) - 1.0);
            it.time + it.every.map_or(0.0, |every| every * repeats)
        });
        emit.delay + emit.repeat.map_or(bursts.fold(flow, f64::max), |_| f64::INFINITY)
    });
    let last_birth = last_births.fold(0.0, f64::max);
    longest_life.map_or(USUAL_LENGTH, |life| (last_birth + life).ceil().clamp(1.0, USUAL_LENGTH))
}

#[cfg(test)]
mod tests;
