//! Named ways to go from one key to the next.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::table::words;

words! {
    /// How a value goes from one key to the next. `in` starts slowly, and `out` ends slowly.
    pub enum Easing {
        /// At an even speed.
        Linear,
        /// It stays, and jumps at the next key.
        Step,
        /// Smoothstep: slow at both ends.
        Smooth,
        /// A quarter of a sine wave, which is the gentlest.
        InSine,
        /// `in_sine` backwards.
        OutSine,
        /// `in_sine`, then `out_sine`.
        InOutSine,
        /// t^2.
        InQuad,
        /// `in_quad` backwards.
        OutQuad,
        /// `in_quad`, then `out_quad`.
        InOutQuad,
        /// t^3.
        InCubic,
        /// `in_cubic` backwards.
        OutCubic,
        /// `in_cubic`, then `out_cubic`.
        InOutCubic,
        /// t^4.
        InQuart,
        /// `in_quart` backwards.
        OutQuart,
        /// `in_quart`, then `out_quart`.
        InOutQuart,
        /// t^5.
        InQuint,
        /// `in_quint` backwards.
        OutQuint,
        /// `in_quint`, then `out_quint`.
        InOutQuint,
        /// Its speed doubles ten times.
        InExpo,
        /// `in_expo` backwards.
        OutExpo,
        /// `in_expo`, then `out_expo`.
        InOutExpo,
        /// A quarter of a circle.
        InCirc,
        /// `in_circ` backwards.
        OutCirc,
        /// `in_circ`, then `out_circ`.
        InOutCirc,
        /// It first backs away by a tenth.
        InBack,
        /// It overshoots by a tenth, and comes back.
        OutBack,
        /// `in_back`, then `out_back`.
        InOutBack,
        /// `out_elastic` backwards.
        InElastic,
        /// It swings about the end, as a spring does.
        OutElastic,
        /// `in_elastic`, then `out_elastic`.
        InOutElastic,
        /// `out_bounce` backwards.
        InBounce,
        /// It falls onto the end, and bounces three times.
        OutBounce,
        /// `in_bounce`, then `out_bounce`.
        InOutBounce,
    }
}

/// How far straight pieces may be from an easing, as a share of the way between its two keys.
const TOLERANCE: f32 = 1e-3;
/// The places that are tried as the ends of those pieces. The bounces fall on them.
const SAMPLES: usize = 22 * 48;

impl Easing {
    /// The share of the way that is covered at the share `time` of the time. It is 0 up to 0, and 1 from 1 on.
    ///
    /// ```
    /// use emberglow::scene::Easing;
    ///
    /// assert_eq!(Easing::InQuad.at(0.5), 0.25);
    /// assert_eq!(Easing::OutQuad.at(0.5), 0.75);
    /// ```
    pub fn at(self, time: f32) -> f32 {
        if time <= 0.0 || time >= 1.0 {
            return time.clamp(0.0, 1.0);
        }
        let ease_out = |ease_in: fn(f32) -> f32| 1.0 - ease_in(1.0 - time);
        let ease_both = |ease_in: fn(f32) -> f32| match time < 0.5 {
            true => 0.5 * ease_in(2.0 * time),
            false => 1.0 - 0.5 * ease_in(2.0 - 2.0 * time),
        };
        match self {
            Self::Linear => time,
            Self::Step => 0.0,
            Self::Smooth => time * time * (3.0 - 2.0 * time),
            Self::InSine => sine(time),
            Self::OutSine => ease_out(sine),
            Self::InOutSine => ease_both(sine),
            Self::InQuad => power::<2>(time),
            Self::OutQuad => ease_out(power::<2>),
            Self::InOutQuad => ease_both(power::<2>),
            Self::InCubic => power::<3>(time),
            Self::OutCubic => ease_out(power::<3>),
            Self::InOutCubic => ease_both(power::<3>),
            Self::InQuart => power::<4>(time),
            Self::OutQuart => ease_out(power::<4>),
            Self::InOutQuart => ease_both(power::<4>),
            Self::InQuint => power::<5>(time),
            Self::OutQuint => ease_out(power::<5>),
            Self::InOutQuint => ease_both(power::<5>),
            Self::InExpo => exponential(time),
            Self::OutExpo => ease_out(exponential),
            Self::InOutExpo => ease_both(exponential),
            Self::InCirc => circle(time),
            Self::OutCirc => ease_out(circle),
            Self::InOutCirc => ease_both(circle),
            Self::InBack => back(time),
            Self::OutBack => ease_out(back),
            Self::InOutBack => ease_both(back),
            Self::InElastic => elastic(time),
            Self::OutElastic => ease_out(elastic),
            Self::InOutElastic => ease_both(elastic),
            Self::InBounce => bounce(time),
            Self::OutBounce => ease_out(bounce),
            Self::InOutBounce => ease_both(bounce),
        }
    }

    /// All of them, as a file spells them.
    pub(super) fn names() -> Vec<String> {
        let schema = schemars::schema_for!(Self).to_value();
        let words = schema["oneOf"].as_array().into_iter().flatten();
        words.filter_map(|word| Some(word["const"].as_str()?.to_owned())).collect()
    }

    /// The corners of a line of straight pieces that follows the easing, as times and shares of
    /// the way. Its ends, (0, 0) and (1, 1), are left out.
    pub(super) fn corners(self) -> Vec<(f32, f32)> {
        if self == Self::Step {
            return vec![(1.0, 0.0)];
        }
        let times = (0..=SAMPLES).map(|index| index as f32 / SAMPLES as f32);
        let samples: Vec<_> = times.map(|time| (time, self.at(time))).collect();
        let mut corners = Vec::new();
        add_corners(&samples, &mut corners);
        corners
    }
}

/// Simplifies a line (Douglas and Peucker), by the distance in value.
fn add_corners(line: &[(f32, f32)], corners: &mut Vec<(f32, f32)>) {
    let [(start, from), .., (end, to)] = *line else { return };
    let error = |index: usize| {
        let (time, value) = line[index];
        (value - from - (to - from) * (time - start) / (end - start)).abs()
    };
    let worst = (1..line.len() - 1).max_by(|&a, &b| error(a).total_cmp(&error(b)));
    if let Some(worst) = worst.filter(|&index| error(index) > TOLERANCE) {
        add_corners(&line[..=worst], corners);
        corners.push(line[worst]);
        add_corners(&line[worst..], corners);
    }
}

fn sine(time: f32) -> f32 {
    1.0 - (time * FRAC_PI_2).cos()
}

fn power<const EXPONENT: i32>(time: f32) -> f32 {
    time.powi(EXPONENT)
}

fn exponential(time: f32) -> f32 {
    ((10.0 * time).exp2() - 1.0) / 1023.0
}

fn circle(time: f32) -> f32 {
    1.0 - (1.0 - time * time).sqrt()
}

fn back(time: f32) -> f32 {
    // The cubic whose least value is -0.1.
    const OVERSHOOT: f32 = 1.70158;
    time * time * ((OVERSHOOT + 1.0) * time - OVERSHOOT)
}

fn elastic(time: f32) -> f32 {
    const PERIOD: f32 = 0.3;
    exponential(time) * (TAU * (1.0 - time) / PERIOD).cos()
}

/// Parabolas that each last twice as long as the one before, and end at the top of the fourth.
fn bounce(time: f32) -> f32 {
    let elevenths = 11.0 * time;
    let hop = |(middle, half): (f32, f32)| (half * half - (elevenths - middle).powi(2)) / 16.0;
    [(0.5, 0.5), (2.0, 1.0), (5.0, 2.0), (11.0, 4.0)].map(hop).into_iter().fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all() -> Vec<Easing> {
        Easing::names()
            .into_iter()
            .map(|name| serde_json::from_value(name.into()).unwrap())
            .collect()
    }

    #[test]
    fn easings_have_their_known_values() {
        let known = [
            (Easing::Step, 0.99, 0.0),
            (Easing::Smooth, 0.25, 0.15625),
            (Easing::OutSine, 1.0 / 3.0, 0.5),
            (Easing::InOutCubic, 0.75, 0.9375),
            (Easing::OutQuint, 0.5, 0.96875),
            (Easing::InExpo, 0.5, 31.0 / 1023.0),
            (Easing::InCirc, 0.6, 0.2),
            (Easing::OutBack, 0.58, 1.1),
            (Easing::OutElastic, 0.075, 1.0),
            (Easing::OutBounce, 4.0 / 11.0, 1.0),
            (Easing::OutBounce, 6.0 / 11.0, 0.75),
        ];
        for (easing, time, share) in known {
            assert!((easing.at(time) - share).abs() < 1e-4, "{easing:?}: {}", easing.at(time));
        }
    }

    #[test]
    fn straight_pieces_follow_each_easing_from_0_to_1() {
        for easing in all().into_iter().filter(|&easing| easing != Easing::Step) {
            assert!(easing.at(1e-6).abs() < 2e-3 && (easing.at(1.0 - 1e-6) - 1.0).abs() < 2e-3);
            let line = [vec![(0.0, 0.0)], easing.corners(), vec![(1.0, 1.0)]].concat();
            assert!(line.len() < 128, "{easing:?} takes {} keys", line.len());
            // A circle is vertical at one end, where no piece is short enough.
            let pieces = line.array_windows().filter(|[a, b]| (b.0 - a.0) * SAMPLES as f32 > 1.5);
            for [(start, from), (end, to)] in pieces {
                let error = easing.at(start.midpoint(*end)) - from.midpoint(*to);
                assert!(error.abs() < 1.5 * TOLERANCE, "{easing:?} is off by {error} at {start}");
            }
        }
    }
}
