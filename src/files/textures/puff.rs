//! Smoke and fireballs: balls that well up from the middle, with smaller ones rolling over them.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::noise::{NOISE, NoiseField, random};
use super::{Texel, each_pixel, smoothstep};

const BILLOWS: usize = 22;
const KNOBS: usize = 9;
/// The larger, the sharper the creases between balls.
const CREASE: f32 = 22.0;

/// What a pixel sees of a puff.
struct PuffSample {
    opacity: f32,
    thickness: f32,
    /// From 0 in a crease to 1 on a crest.
    openness: f32,
    /// The light from above that arrives, from 0 to 1.
    sun: f32,
    /// Fine detail, within about -1 to 1.
    grain: f32,
}

pub(super) fn smoke(side: usize, time: f32) -> Vec<Texel> {
    puff(side, time, 100, 2.6, |sample| {
        let solid = 0.16 + 0.2 * sample.openness + 0.64 * sample.sun;
        // Light passes through the thin rim, which so has no shadows.
        let light = 0.62 + (solid - 0.62) * smoothstep(-0.1, 0.55, sample.thickness);
        [light; 3]
    })
}

/// Hottest deep inside and in the creases. It cools through yellow and red to soot.
pub(super) fn fireball(side: usize, time: f32) -> Vec<Texel> {
    puff(side, time, 200, 7.0, |sample| {
        let depth = smoothstep(-0.35, 1.7, sample.thickness);
        let heat =
            depth * (1.15 - 0.55 * sample.openness - 0.4 * sample.sun) + 0.09 * sample.grain + 0.14;
        let heat = heat.clamp(0.0, 1.0);
        [heat.powf(1.5), heat.powf(2.8), heat.powf(4.6)].map(|fire| fire.max(0.02 * sample.sun))
    })
}

/// The centres and radii of the balls. `time` loops from 0 to 1.
fn balls(time: f32, seed: u32) -> Vec<(Vec3, f32)> {
    let mut balls = vec![(Vec3::ZERO, 0.36)];
    for billow in 0..BILLOWS {
        let age = (time + (billow as f32 + random(billow, seed)) / BILLOWS as f32).fract();
        let golden_turn = 2.4 * billow as f32 + 0.5 * random(billow, seed + 1);
        let outwards = Vec3::new(golden_turn.cos(), golden_turn.sin(), 0.0);
        let axis = Vec3::Z.cross(outwards);
        let tilt = 0.15 + 0.75 * random(billow, seed + 2) + 0.9 * age;
        let centre = Quat::from_axis_angle(axis, tilt) * Vec3::Z * (0.22 + 0.42 * age.sqrt());
        let radius = (0.19 + 0.11 * random(billow, seed + 3)) * (PI * age).sin().max(0.0).sqrt();
        balls.push((centre, radius));
        for knob in billow * KNOBS..(billow + 1) * KNOBS {
            let (z, turn) = (2.0 * random(knob, seed + 4) - 1.0, TAU * random(knob, seed + 5));
            let direction = Vec3::new(turn.cos(), turn.sin(), 0.0) * (1.0 - z * z).sqrt();
            let rolled = Quat::from_axis_angle(axis, 2.0 * age) * direction.with_z(z);
            let share = 0.3 + 0.25 * random(knob, seed + 6);
            balls.push((centre + rolled * radius * 0.8, radius * share));
        }
    }
    balls
}

/// How far the balls reach towards the viewer, as a soft maximum, and how thick they are.
fn survey(side: usize, balls: &[(Vec3, f32)]) -> (NoiseField, NoiseField) {
    let mut sums = vec![(-0.15 * CREASE).exp(); side * side];
    let mut thickness = vec![0.0; side * side];
    let pixel = 2.0 / side as f32;
    for &(centre, radius) in balls {
        let reach = 1.2 * radius;
        let span = |middle: f32| {
            ((middle - reach + 1.0) / pixel) as usize
                ..(((middle + reach + 1.0) / pixel) as usize + 1).min(side)
        };
        let (columns, [x, y, z]) = (span(centre.x), centre.to_array());
        for row in span(y) {
            let dy = (row as f32 + 0.5) * pixel - 1.0 - y;
            for column in columns.clone() {
                let dx = (column as f32 + 0.5) * pixel - 1.0 - x;
                let inside = 1.0 - (dx * dx + dy * dy) / (reach * reach);
                if inside > 0.0 {
                    let weight = inside * inside;
                    sums[row * side + column] += weight * (CREASE * (z + radius * inside)).exp();
                    thickness[row * side + column] += weight * 2.0 * radius;
                }
            }
        }
    }
    let heights = sums.iter().map(|sum| sum.ln() / CREASE).collect();
    (NoiseField { side, values: heights }, NoiseField { side, values: thickness })
}

fn puff(
    side: usize,
    time: f32,
    seed: u32,
    density: f32,
    color: fn(&PuffSample) -> [f32; 3],
) -> Vec<Texel> {
    let (heights, thickness) = survey(side, &balls(time, seed));
    let noise = &*NOISE;
    // The layers of noise circle against each other, so that they churn and loop.
    let (sin, cos) = (TAU * time).sin_cos();
    let (a, b) = (0.035 * sin, 0.035 * cos);
    each_pixel(side, |x, y| {
        let (u, v) = (0.5 + 0.5 * x, 0.5 + 0.5 * y);
        if x * x + y * y > 0.97 {
            return [0.0; 4];
        }
        let (u, v) = (
            u + 0.02 * noise.at(0.5 * u + a, 0.5 * v + b),
            v + 0.02 * noise.at(0.5 * u + b + 0.4, 0.5 * v + a + 0.3),
        );
        let fine = noise.at(1.1 * u - a, 1.1 * v + b + 0.6);
        let finer = noise.at(2.3 * v + b, 2.3 * u + a + 0.03 * fine);
        let (u, v) = (u + 0.008 * fine + 0.003 * finer, v - 0.005 * fine + 0.005 * finer);
        let grain = 0.7 * fine + 0.4 * finer;
        let thickness = thickness.at(u, v) * (1.0 + 0.25 * grain);
        if thickness <= 0.0 {
            return [0.0; 4];
        }
        let height = heights.at(u, v);
        let rise = |du: f32, dv: f32| heights.at(u + du, v + dv) - height;
        let (near, middle, far) = (rise(-0.004, 0.01), rise(-0.015, 0.04), rise(-0.04, 0.12));
        let around = middle + rise(0.04, -0.01) + rise(-0.027, -0.033);
        let sample = PuffSample {
            opacity: (1.0 - (-density * thickness * thickness.sqrt()).exp())
                * smoothstep(0.97, 0.7, x * x + y * y),
            thickness,
            openness: smoothstep(0.12, -0.2, around),
            sun: smoothstep(1.2, -1.2, 13.0 * near + 4.0 * middle + 1.6 * far + 0.16 * finer),
            grain,
        };
        let [r, g, b] = color(&sample);
        [r * sample.opacity, g * sample.opacity, b * sample.opacity, sample.opacity]
    })
}
