//! White textures, as their opacity at a point from -1 to 1.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_3, FRAC_PI_6, TAU};

use glam::Vec2;

use super::noise::{NOISE, random};
use super::{Texel, smoothstep};

fn bell(offset: f32, width: f32) -> f32 {
    (-offset * offset / (width * width)).exp()
}

/// A hot core, and a halo that falls off as the inverse square.
pub(super) fn glow(x: f32, y: f32) -> f32 {
    let squared = x * x + y * y;
    let window = (1.0 - squared).max(0.0).powi(3);
    (0.6 * bell(squared.sqrt(), 0.16) + 0.4 / (1.0 + 22.0 * squared)) * window
}

/// Four long spikes and four short ones, in a streaked halo.
pub(super) fn star(x: f32, y: f32) -> f32 {
    let spike = |along: f32, across: f32, reach: f32| {
        let left = (1.0 - along.abs() / reach).max(0.0);
        left.powf(2.5) * bell(across, 0.007 + 0.03 * left.powi(4))
    };
    let (rising, falling) = ((x + y) * FRAC_1_SQRT_2, (x - y) * FRAC_1_SQRT_2);
    let long = spike(x, y, 1.0) + spike(y, x, 1.0);
    let short = spike(rising, falling, 0.55) + spike(falling, rising, 0.55);
    let streaks = 1.0 + 0.5 * NOISE.at(2.0 * y.atan2(x) / TAU, 0.3);
    let halo = 0.22 * glow(1.2 * x, 1.2 * y) * streaks;
    1.0 - (-1.6 * (long + 0.4 * short + halo) - 3.0 * bell(x.hypot(y), 0.075)).exp()
}

/// A sharp, slightly uneven front, with streaks that trail inwards.
pub(super) fn ring(x: f32, y: f32) -> f32 {
    let (radius, turn) = (x.hypot(y), y.atan2(x) / TAU);
    let behind = 0.9 + 0.004 * NOISE.at(turn, 0.7) - radius;
    let streaks = 0.6 * NOISE.at(2.0 * turn, 0.3 * radius)
        + 0.4 * NOISE.at(5.0 * turn, 0.6 * radius + 0.4)
        + 0.3 * NOISE.at(11.0 * turn, 1.3 * radius);
    let wake = (-behind.max(0.0) / (0.07 + 0.03 * streaks)).exp() * smoothstep(-0.02, 0.0, behind);
    let front = bell(behind, 0.012) * (0.55 + 0.15 * NOISE.at(turn, 0.2));
    let halo = 0.06 * bell(behind, 0.045);
    (front + 0.36 * wake * smoothstep(0.3, 0.75, radius) + halo) * smoothstep(0.99, 0.95, radius)
}

/// A six-armed dendrite about a hexagonal plate.
pub(super) fn snowflake(x: f32, y: f32) -> f32 {
    // Where each side branch leaves the arm, and its length.
    const BRANCHES: [(f32, f32); 4] = [(0.3, 0.17), (0.45, 0.29), (0.61, 0.21), (0.75, 0.11)];
    let radius = x.hypot(y);
    let angle = ((x.atan2(y) + FRAC_PI_6).rem_euclid(FRAC_PI_3) - FRAC_PI_6).abs();
    let (along, across) = (radius * angle.cos(), radius * angle.sin());
    let needle = |start: f32, direction: f32, length: f32, width: f32| {
        let (sin, cos) = direction.sin_cos();
        let reached = ((along - start) * cos + across * sin).clamp(0.0, length);
        let distance = (along - start - reached * cos).hypot(across - reached * sin);
        distance - width * (1.0 - 0.55 * reached / length)
    };
    let hexagon = radius * (angle - FRAC_PI_6).cos() - 0.17;
    let branches = BRANCHES.iter().map(|&(start, length)| needle(start, FRAC_PI_3, length, 0.032));
    let distance = branches.fold(needle(0.0, 0.0, 0.9, 0.042).min(hexagon.abs() - 0.018), f32::min);
    let ice = smoothstep(0.012, -0.012, distance).max(0.45 * smoothstep(0.01, -0.01, hexagon));
    let frost = 0.16 * (-distance.max(0.0) / 0.05).exp() * smoothstep(0.99, 0.85, radius);
    ice + (1.0 - ice) * frost
}

/// A drop that rising noise bends and tears into tongues. `time` loops from 0 to 1.
pub(super) fn flame(x: f32, y: f32, time: f32) -> f32 {
    let height = (y + 0.9) / 1.8;
    // Each layer fades into where it started, so that it loops.
    let rising = |scale: f32, shift: f32, u: f32| {
        let v = 0.55 * scale * y;
        let (now, before) = (v - 0.3 * time + shift, v - 0.3 * (time - 1.0) + shift);
        let (fading, growing) = ((1.0 - time).sqrt(), time.sqrt());
        NOISE.at(scale * u + shift, now) * fading + NOISE.at(scale * u + shift, before) * growing
    };
    let loose = height.clamp(0.0, 1.0);
    let x = x + 0.24 * loose * rising(0.12, 0.13, x);
    let eddies = rising(0.3, 0.57, x);
    let x = x + (0.03 + 0.13 * loose) * eddies + 0.03 * loose * rising(0.7, 0.21, x);
    let tongues = rising(0.15, 0.81, 2.2 * x) + 0.35 * rising(0.4, 0.35, 1.8 * x);
    let drop = 1.0 - (x / 0.62).powi(2) - 1.1 * loose - ((0.3 - height).max(0.0) / 0.3).powi(2);
    let fuel = drop + (0.2 + 0.55 * loose) * tongues - 0.5 * loose.powi(5);
    // Flames are thin sheets, which are brightest where they are seen edge on.
    let sheet = |level: f32| bell(fuel - level, 0.1);
    let sheets =
        (0.07 * sheet(0.12) + 0.16 * sheet(0.36 + 0.25 * eddies)) * smoothstep(0.0, 0.6, height);
    let core = 0.9 * smoothstep(-0.2, 1.05, fuel).powf(2.2);
    let window = smoothstep(0.98, 0.6, y) * smoothstep(0.98, 0.8, x.abs());
    (sheets + core) * window * smoothstep(-0.02, 0.35, height)
}

/// A burst of pointed rays of uneven length.
pub(super) fn flash(x: f32, y: f32) -> f32 {
    const RAYS: usize = 11;
    let point = Vec2::new(x, y);
    let ray = |index: usize| {
        let direction =
            Vec2::from_angle(TAU * (index as f32 + 0.6 * random(index, 30)) / RAYS as f32);
        let reach = if index.is_multiple_of(2) { 0.7 } else { 0.4 } + 0.27 * random(index, 31);
        let left = 1.0 - point.dot(direction) / reach;
        let inside = 0.13 * reach * left * left.abs().sqrt() - point.perp_dot(direction).abs();
        if left > 1.0 { 0.0 } else { smoothstep(0.0, 0.012, inside) * (0.3 + 0.45 * left) }
    };
    let rays = (0..RAYS).map(ray).fold(0.0, f32::max);
    rays + (1.0 - rays) * bell(point.length(), 0.24)
}

/// A cartoon cloud of round lumps, lit from above. Its alpha is its thickness, so erosion shrinks the lumps.
pub(super) fn puff(x: f32, y: f32) -> Texel {
    let (mut height, mut light) = (0.0, 0.0);
    for index in 0..8 {
        let around = Vec2::from_angle(TAU * (index as f32 + 0.4 * random(index, 40)) / 7.0);
        let (centre, radius) = match index {
            7 => (Vec2::new(0.0, 0.04), 0.6),
            _ => (around * 0.5, 0.33 + 0.13 * random(index, 41)),
        };
        let offset = Vec2::new(x, y) - centre;
        let own = (radius * radius - offset.length_squared()).max(0.0).sqrt();
        if own > height {
            let facing = (0.75 * offset.y - 0.35 * offset.x + 0.55 * own) / radius + 0.45 * y;
            (height, light) = (own, 0.42 + 0.58 * smoothstep(0.22, 0.3, facing));
        }
    }
    let alpha = (height / 0.6).powi(2).min(1.0);
    [light * alpha, light * alpha, light * alpha, alpha]
}

/// A plus sign with round corners.
pub(super) fn cross(x: f32, y: f32) -> f32 {
    let (long, short) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
    let distance = (long - 0.7).max(0.0).hypot((short - 0.14).max(0.0)) - 0.12;
    smoothstep(0.04, -0.04, distance)
}

/// A magic circle: rings, a band of glyphs, and three squares.
pub(super) fn rune(x: f32, y: f32) -> f32 {
    const GLYPHS: usize = 24;
    let (radius, angle) = (x.hypot(y), y.atan2(x).rem_euclid(TAU));
    let to_stroke = |point: Vec2, from: Vec2, to: Vec2| {
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
        point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
    };
    // A glyph is a stem, and three strokes from it to points of a small grid.
    let along = angle / TAU * GLYPHS as f32;
    let in_glyph = Vec2::new((along.fract() - 0.5) * TAU * 0.83 / GLYPHS as f32, radius - 0.83);
    let pick = |stream: u32, count: f32| (random(along as usize, stream) * count).floor();
    let stroke = |n: u32| {
        let from = Vec2::new(0.0, pick(50 + n, 3.0) - 1.0);
        let to = Vec2::new(2.0 * pick(60 + n, 2.0) - 1.0, pick(70 + n, 3.0) - 1.0);
        to_stroke(in_glyph, from * 0.05, to * 0.05)
    };
    let stem = to_stroke(in_glyph, Vec2::Y * -0.055, Vec2::Y * 0.055);
    let glyph = (0..3).map(stroke).fold(stem, f32::min) - 0.007;

    let square = |turn: f32| {
        let corner = Vec2::from_angle(turn * FRAC_PI_6).rotate(Vec2::new(x, y)).abs();
        (corner.max_element() - 0.68 * FRAC_1_SQRT_2).abs() - 0.004
    };
    let rings =
        [(0.95, 0.012), (0.725, 0.008), (0.685, 0.003), (0.36, 0.007), (0.3, 0.003), (0.1, 0.007)];
    let rings = rings.map(|(middle, half_width)| (radius - middle).abs() - half_width);
    let distance = rings.into_iter().chain([0.0, 1.0, 2.0].map(square)).fold(glyph, f32::min);
    let halo = 0.14 * (-distance.max(0.0) / 0.025).exp() * smoothstep(0.99, 0.96, radius);
    smoothstep(0.004, -0.004, distance).max(halo)
}

/// A burnt patch with streaks that run outwards.
pub(super) fn scorch(x: f32, y: f32) -> f32 {
    let (radius, turn) = (x.hypot(y), y.atan2(x) / TAU);
    let streaks = NOISE.at(turn, 0.05 * radius) + 0.6 * NOISE.at(3.0 * turn, 0.4 + 0.1 * radius);
    let grain = NOISE.at(0.7 * x, 0.7 * y);
    smoothstep(0.72 + 0.2 * streaks, 0.15, radius + 0.05 * grain) * smoothstep(0.98, 0.8, radius)
}
