//! When particles are born. Times follow from the step's number alone, so they cannot drift.

use glam::Vec3;

use crate::scene::{Emit, Path, Track};

/// Emission that never ends, of particles that never die, gets room for this many seconds of it,
const ENDLESS_SECONDS: f64 = 60.0;
/// and for no more than this many particles besides its bursts.
const ENDLESS_PARTICLES: f64 = 16e6;
/// A longer life counts as for ever when the capacity is chosen.
const LONGEST_LIFE: f64 = 600.0;
/// The speed that the default capacity allows for, where a program moves the emitter.
const TYPICAL_SPEED: f64 = 20.0;
/// In steps: a birth this little after a step's end is one that rounding moved there.
const SLACK: f64 = 1e-6;

crate::structure! {
    /// Births at even intervals within one step.
    pub(crate) struct Batch {
        pub count: u32,
        /// The seconds from the last birth to the end of the step.
        pub last_age: f32,
        pub interval: f32,
        /// How many births its emitter has given before it.
        pub first_serial: u32,
        /// It rises wherever the emission breaks: at a pause, with each loop, and around a burst.
        pub run: u32,
    }
}

impl Batch {
    pub fn new(count: u32, last_age: f32, interval: f32) -> Self {
        Self { count, last_age, interval, first_serial: 0, run: 0 }
    }

    /// Whether it is of `rate` or `per_distance`, and not a burst.
    pub fn is_flow(&self) -> bool {
        self.interval > 0.0
    }
}

/// A step's start and end, in steps since an emitter's time 0. An instance's clock may run at any speed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct StepSpan {
    pub from: f64,
    pub to: f64,
}

impl StepSpan {
    /// The world's step with this number.
    pub fn of(step: i64) -> Self {
        Self { from: (step - 1) as f64, to: step as f64 }
    }
}

/// What one emitter carries from step to step.
#[derive(Clone, Copy, Default)]
pub(crate) struct EmitterState {
    /// The fraction of a birth that it has gained by moving.
    travelled: f64,
    /// The fraction of a birth that thinning has rounded away.
    rounded_away: f32,
    births: u32,
    breaks: u32,
    /// The loop that its flow was in at the last step, or none if it was paused.
    flowing_loop: Option<u32>,
}

impl EmitterState {
    /// Starts a step in which it flows in this loop of its schedule, or is paused.
    #[inline]
    pub fn start_step(&mut self, flowing_loop: Option<u32>) {
        let before = std::mem::replace(&mut self.flowing_loop, flowing_loop);
        // A pause may start within a step, whose births are then still of the run before.
        self.breaks =
            self.breaks.wrapping_add(u32::from(flowing_loop.is_some() && flowing_loop != before));
    }

    /// Numbers a `share` of the births of `batch`, unless that leaves none.
    #[inline]
    pub fn emit(&mut self, mut batch: Batch, share: f32) -> Option<Batch> {
        if share < 1.0 {
            let wanted = batch.count as f32 * share + self.rounded_away;
            let count = ((wanted + 0.5) as u32).min(batch.count);
            self.rounded_away = wanted - count as f32;
            if count == 0 {
                return None;
            }
            batch.interval *= batch.count as f32 / count as f32;
            batch.count = count;
        }
        batch.first_serial = self.births;
        let is_burst = u32::from(!batch.is_flow());
        batch.run = self.breaks.wrapping_add(is_burst);
        self.breaks = batch.run.wrapping_add(is_burst);
        self.births = self.births.wrapping_add(batch.count);
        Some(batch)
    }
}

#[derive(Clone)]
struct Burst {
    time: f64,
    count: f64,
    every: f64,
    times: f64,
}

#[derive(Clone)]
pub(crate) struct Schedule {
    /// The length of a step.
    step: f64,
    /// When the emitter starts, in seconds since frame 0.
    start: f64,
    rate: f64,
    per_distance: f64,
    /// These stand in for the two above where they are animated, each with what it is multiplied by.
    rate_track: Option<(Track, f64)>,
    per_distance_track: Option<(Track, f64)>,
    /// The highest spawn rate that the emitter's movement and an animated rate give.
    top_distance_rate: f64,
    duration: f64,
    repeat: f64,
    bursts: Vec<Burst>,
}

/// `count` times `scale`, but never none of something.
pub(super) fn scaled(count: f64, scale: f64) -> f64 {
    (count * scale).round().max(count.min(1.0))
}

impl Schedule {
    /// `rows` are born at the start, as they are. Other counts are multiplied by `scale`.
    pub fn new(emit: &Emit, rows: usize, scale: f64, step: f64) -> Self {
        let repeat = emit.repeat.unwrap_or(f64::INFINITY);
        let first = scaled(emit.burst as f64, scale) + rows as f64;
        let mut bursts = vec![Burst { time: 0.0, count: first, every: f64::INFINITY, times: 1.0 }];
        bursts.extend(emit.bursts.iter().map(|burst| {
            let every = burst.every.unwrap_or(f64::INFINITY);
            let before_repeat = ((repeat - burst.time) / every - SLACK).ceil().max(1.0);
            let times = burst.times.map_or(before_repeat, f64::from).min(before_repeat);
            // A burst after the loop's end never happens.
            let count = if burst.time < repeat { scaled(burst.count as f64, scale) } else { 0.0 };
            Burst { time: burst.time, count, every, times }
        }));
        bursts.retain(|burst| burst.count > 0.0);
        let duration = emit.duration.unwrap_or(repeat);
        Self {
            step,
            start: emit.delay - emit.prewarm,
            rate: emit.rate * scale,
            per_distance: emit.per_distance * scale,
            rate_track: None,
            per_distance_track: None,
            top_distance_rate: emit.per_distance
                * scale
                * emit.path.as_ref().map_or(TYPICAL_SPEED, Path::top_speed),
            duration,
            repeat,
            bursts,
        }
    }

    /// Makes the rate, which has been given at its peak, follow `track` times `scale`.
    pub(super) fn animate_rate(&mut self, track: Track, scale: f64) {
        self.top_distance_rate += std::mem::take(&mut self.rate);
        self.rate_track = Some((track, scale));
    }

    pub(super) fn animate_per_distance(&mut self, track: Track, scale: f64) {
        self.per_distance_track = Some((track, scale));
    }

    /// The mean of a track over a step, by Gauss's two-point rule, which is exact for cubics.
    fn mean_in(&self, StepSpan { from, to }: StepSpan, (track, scale): &(Track, f64)) -> f64 {
        let at = |offset: f64| {
            track.at((from.midpoint(to) + offset * (to - from)) * self.step).x.max(0.0)
        };
        let offset = 0.5 / 3f64.sqrt();
        // Rounding must not leave a whole count just short.
        (at(-offset) + at(offset)) / 2.0 * scale * (1.0 + 1e-9)
    }

    /// The step that ends when the emitter starts, or just after.
    pub fn first_step(&self) -> i64 {
        (self.start / self.step - SLACK).ceil() as i64
    }

    /// The start, the middle and the end of a step, in seconds since frame 0.
    pub fn instants_of(&self, StepSpan { from, to }: StepSpan) -> [f64; 3] {
        [from, from.midpoint(to), to].map(|steps| steps * self.step)
    }

    /// Whether it never gives a birth, as for most sub-emitters.
    pub fn is_empty(&self) -> bool {
        self.rate + self.per_distance == 0.0 && self.rate_track.is_none() && self.bursts.is_empty()
    }

    /// Whether all its births are [`timed_batches`](Self::timed_batches).
    pub fn is_timed(&self) -> bool {
        self.per_distance <= 0.0 && self.rate_track.is_none() && self.per_distance_track.is_none()
    }

    /// The steps from time 0 after which it neither flows nor gives a birth. They may be infinite.
    pub fn steps_until_over(&self) -> f64 {
        if self.is_timed() { self.end() / self.step + 1.0 } else { f64::INFINITY }
    }

    /// The seconds from time 0 to the last birth, which may be infinite.
    pub fn end(&self) -> f64 {
        let last_of = |burst: &Burst| {
            burst.time + if burst.times > 1.0 { (burst.times - 1.0) * burst.every } else { 0.0 }
        };
        let flow = (self.rate + self.per_distance > 0.0).then_some(self.duration);
        match self.bursts.iter().map(last_of).chain(flow).reduce(f64::max) {
            Some(_) if self.repeat.is_finite() => f64::INFINITY,
            last => last.map_or(0.0, |last| self.start + last),
        }
    }

    /// Whether all births happen at the very end of the first step, so that no age need be stored.
    pub fn is_one_instant(&self) -> bool {
        let on_step = (self.first_step() as f64 - self.start / self.step).abs() <= SLACK;
        let mut bursts = self.bursts.iter();
        on_step
            && self.top_rate() == 0.0
            && self.repeat.is_infinite()
            && bursts.all(|burst| burst.time == 0.0 && burst.times == 1.0)
    }

    /// The most births within the `life` of a particle, in seconds.
    pub fn capacity(&self, life: f64) -> f64 {
        let is_endless =
            |most: f64| most.is_infinite() || (life > LONGEST_LIFE && most > ENDLESS_PARTICLES);
        let needed = self.most_within(life + self.step);
        let at_once = self.most_within(0.0);
        let mut bursts = self.bursts.iter();
        let ends = self.repeat.is_infinite()
            && (self.top_rate() == 0.0 || self.duration.is_finite())
            && bursts.all(|burst| burst.times.is_finite());
        if !ends && is_endless(needed) {
            return self.most_within(ENDLESS_SECONDS).min(at_once + ENDLESS_PARTICLES);
        }
        needed
    }

    fn top_rate(&self) -> f64 {
        self.rate + self.top_distance_rate
    }

    /// The loop whose flow a step has a part of, or none if it is all in a pause.
    pub fn flowing_loop(&self, span: StepSpan) -> Option<u32> {
        let is_off = |track: &Option<_>, steady: f64| {
            track.as_ref().map_or(steady, |track| self.mean_in(span, track)) <= 0.0
        };
        if is_off(&self.rate_track, self.rate)
            && is_off(&self.per_distance_track, self.per_distance)
        {
            return None;
        }
        // A birth at the very end of a loop is of that loop.
        let [from, to] =
            [span.from + SLACK, span.to - SLACK].map(|steps| steps * self.step - self.start);
        let loops = (to / self.repeat).floor().max(0.0);
        let loop_start = if loops == 0.0 { 0.0 } else { loops * self.repeat };
        (to > 0.0 && from - loop_start < self.duration).then_some(loops as u32)
    }

    /// The births by an animated rate, and by distance in a step in which the emitter goes the way
    /// `travel`. They follow the timed ones.
    #[inline]
    pub fn distance_batch(
        &self,
        span: StepSpan,
        travel: impl FnOnce() -> [Vec3; 3],
        EmitterState { travelled, .. }: &mut EmitterState,
    ) -> Option<Batch> {
        if self.per_distance <= 0.0 && self.rate_track.is_none() {
            return None;
        }
        let travel = travel();
        let distance = f64::from(travel[0].distance(travel[1]) + travel[1].distance(travel[2]));
        let middle = span.from.midpoint(span.to) * self.step - self.start;
        let is_flowing = middle >= 0.0 && middle % self.repeat < self.duration;
        let mean = |track: &Option<_>| track.as_ref().map(|track| self.mean_in(span, track));
        let by_distance = distance * mean(&self.per_distance_track).unwrap_or(self.per_distance);
        let seconds = (span.to - span.from) * self.step;
        let by_time = seconds * mean(&self.rate_track).unwrap_or(0.0);
        let gain = if is_flowing { by_distance + by_time } else { 0.0 };
        let (count, left) = ((*travelled + gain).floor(), (*travelled + gain).fract());
        *travelled = left;
        let interval = seconds / gain;
        (count > 0.0).then_some(Batch::new(count as u32, (left * interval) as f32, interval as f32))
    }

    /// An upper bound on the births within any span of `seconds`.
    pub fn most_within(&self, seconds: f64) -> f64 {
        let occurrences =
            |period: f64| if period.is_finite() { (seconds / period).floor() + 1.0 } else { 1.0 };
        let loops = occurrences(self.repeat);
        let flowing = seconds.min(self.duration * loops);
        let flow =
            if self.top_rate() > 0.0 { (self.top_rate() * flowing).ceil() + 2.0 } else { 0.0 };
        // Each new start of the loop may bring a repeating burst early.
        let restarts = if self.repeat.is_finite() { loops } else { 0.0 };
        let burst = |burst: &Burst| {
            burst.count * (loops * burst.times).min(occurrences(burst.every) + restarts)
        };
        flow + self.bursts.iter().map(burst).sum::<f64>()
    }

    /// The births within a step, in order.
    pub fn timed_batches(&self, span: StepSpan, mut visit: impl FnMut(Batch)) {
        let end = span.to * self.step - self.start;
        let [from, to] = [span.from, span.to].map(|steps| (steps + SLACK) * self.step - self.start);
        let mut add = |count: f64, last_birth: f64, interval: f64| {
            let age = end - last_birth;
            let last_age = if age < SLACK * self.step { 0.0 } else { age as f32 };
            if count > 0.0 {
                visit(Batch::new(count as u32, last_age, interval as f32));
            }
        };
        if to < 0.0 {
            return;
        }
        for cycle in (from.max(0.0) / self.repeat) as u64..=(to / self.repeat) as u64 {
            let times = |length: f64| if cycle == 0 { 0.0 } else { cycle as f64 * length };
            let (cycle_start, flowed_before) = (times(self.repeat), times(self.duration));
            let born_by = |time: f64| {
                // The slack must not add births, even at millions a step.
                let time = (time - cycle_start - SLACK * self.step).clamp(0.0, self.duration);
                (self.rate * (flowed_before + time) * (1.0 + 1e-14) + 1e-6).floor()
            };
            let mut born = born_by(from);
            let bursts = self.bursts_within(cycle_start, from, to);
            for (time, count) in bursts.into_iter().chain([(to, 0.0)]) {
                let total = born_by(time).max(born);
                add(total - born, cycle_start + total / self.rate - flowed_before, 1.0 / self.rate);
                add(count, time, 0.0);
                born = total;
            }
        }
    }

    /// The times and counts of one cycle's bursts after `from` and up to `to`, in order.
    fn bursts_within(&self, cycle_start: f64, from: f64, to: f64) -> Vec<(f64, f64)> {
        let mut found = Vec::new();
        for burst in &self.bursts {
            let first = cycle_start + burst.time;
            let happened_by = |time: f64| match time - first {
                ..0.0 => 0,
                since => ((since / burst.every).floor() + 1.0).min(burst.times) as u64,
            };
            let time = |index| if index == 0 { first } else { first + index as f64 * burst.every };
            found.extend(
                (happened_by(from)..happened_by(to)).map(|index| (time(index), burst.count)),
            );
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene;

    fn batches(schedule: &Schedule, step: i64) -> Vec<Batch> {
        let mut batches = Vec::new();
        schedule.timed_batches(StepSpan::of(step), |batch| batches.push(batch));
        batches
    }

    fn birth_times(schedule: &Schedule, steps: i64) -> Vec<f64> {
        let times = |step: i64| {
            batches(schedule, step).into_iter().flat_map(move |batch| {
                let age =
                    move |later: u32| f64::from(batch.last_age + later as f32 * batch.interval);
                (0..batch.count).rev().map(move |later| step as f64 * schedule.step - age(later))
            })
        };
        (schedule.first_step()..=steps).flat_map(times).collect()
    }

    #[test]
    fn a_rate_gives_its_count_on_the_second() {
        for (rate, step) in [(100.0, 0.01), (20_000.0, 1.0 / 60.0), (7.0, 0.1), (3e8, 1.0 / 60.0)] {
            let schedule = Schedule::new(&Emit { rate, ..Emit::default() }, 0, 1.0, step);
            let batches =
                (0..=(3.0 / step).round() as i64).flat_map(|step| batches(&schedule, step));
            assert_eq!(batches.map(|batch| f64::from(batch.count)).sum::<f64>(), 3.0 * rate);
        }
    }

    #[test]
    fn loops_delays_and_bursts_fall_where_they_are_set() {
        let burst = scene::Burst { time: 0.25, count: 1, every: Some(0.5), times: None };
        let emit = Emit {
            rate: 10.0,
            duration: Some(0.2),
            repeat: Some(1.0),
            delay: 0.5,
            burst: 2,
            bursts: vec![burst],
            ..Emit::default()
        };
        let expected = [0.5, 0.5, 0.6, 0.7, 0.75, 1.25, 1.5, 1.5, 1.6, 1.7, 1.75];
        for step in [0.01, 0.07, 0.3, 1.0] {
            let times = birth_times(&Schedule::new(&emit, 0, 1.0, step), (2.1 / step) as i64);
            assert_eq!(times.len(), expected.len(), "{step}: {times:?}");
            assert!(times.iter().zip(expected).all(|(t, e)| (t - e).abs() < 1e-6), "{times:?}");
        }
    }

    #[test]
    fn the_default_capacity_holds_every_live_particle() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let repeat = random.bool().then(|| 0.3 + random.f64());
            let every = random.bool().then(|| 0.05 + random.f64());
            let emit = Emit {
                rate: (random.f64() * 300.0 - 100.0).max(0.0),
                burst: random.u64(0..20),
                duration: random.bool().then(|| 0.01 + 0.29 * random.f64()),
                bursts: vec![scene::Burst { time: random.f64(), count: 5, every, times: None }],
                repeat,
                ..Emit::default()
            };
            let (life, step) = (0.01 + 2.0 * random.f64(), 0.005 + 0.05 * random.f64());
            let schedule = Schedule::new(&emit, 0, 1.0, step);
            let times = birth_times(&schedule, (6.0 / step) as i64);
            assert!(times.is_sorted_by(|a, b| a <= &(b + 1e-6)), "{emit:?}");
            let alive_with =
                |(index, time): (usize, &f64)| times[index..].partition_point(|t| *t < time + life);
            let most = times.iter().enumerate().map(alive_with).max().unwrap_or(0);
            assert!(most as f64 <= schedule.capacity(life), "{most} alive in {emit:?}");
        }
    }
}
