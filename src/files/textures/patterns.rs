//! Textures that repeat with no seam, at a point from -1 to 1.

use glam::Vec2;

use super::noise::{NOISE, random};
use super::{Texel, smoothstep};

/// Three unrelated channels of fractal noise, each spread from 0 to 1 about a half.
pub(super) fn noise(x: f32, y: f32) -> Texel {
    let channel = |stream: u32| {
        let octave = |(cells, weight): (usize, f32)| weight * gradient_noise(x, y, cells, stream);
        let sum: f32 = [(4, 1.0), (8, 0.5), (16, 0.22), (32, 0.08)].map(octave).iter().sum();
        0.5 + 0.5 * (2.2 * sum).tanh()
    };
    [channel(10), channel(11), channel(12), 1.0]
}

/// Perlin's noise, with so many `cells` along each side of the square.
fn gradient_noise(x: f32, y: f32, cells: usize, stream: u32) -> f32 {
    let at = (Vec2::new(x, y) + 1.0) * (0.5 * cells as f32) + Vec2::new(0.37, 0.71) * stream as f32;
    let corner = |step: Vec2| {
        let cell = at.floor() + step;
        let index = (cell.y as usize % cells * cells + cell.x as usize % cells) * 64 + cells;
        let (offset, gradient) =
            (at - cell, Vec2::from_angle(std::f32::consts::TAU * random(index, stream)));
        offset.dot(gradient) * offset.map(|it| smoothstep(1.0, 0.0, it.abs())).element_product()
    };
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner).iter().sum()
}

/// The bright borders of Voronoi cells, as in caustics or cracks.
pub(super) fn cells(x: f32, y: f32) -> f32 {
    const CELLS: i32 = 5;
    let wobble = Vec2::new(NOISE.at(0.5 * x, 0.5 * y), NOISE.at(0.5 * x + 0.3, 0.5 * y + 0.6));
    let at = (Vec2::new(x, y) + 1.0) * (0.5 * CELLS as f32) + 0.06 * wobble;
    let mut distances: [f32; 9] = std::array::from_fn(|near| {
        let cell = at.floor() + Vec2::new((near % 3) as f32, (near / 3) as f32) - 1.0;
        let [column, row] = cell.to_array().map(|it| (it as i32).rem_euclid(CELLS));
        let place =
            [20, 21].map(|stream| 0.1 + 0.8 * random((row * CELLS + column) as usize, stream));
        at.distance(cell + Vec2::from(place))
    });
    distances.sort_by(f32::total_cmp);
    (-5.0 * (distances[1] - distances[0])).exp()
}

/// The borders of two by two hexagons, which are regular where a repeat is 1.155 times as wide as it is high.
pub(super) fn hexagons(x: f32, y: f32) -> f32 {
    let period = Vec2::new(1.0, 3f32.sqrt());
    let at = Vec2::new(x, 0.5 * period.y * y);
    let from_centre = |shift: f32| {
        let offset = ((at / period + shift).fract_gl() - 0.5).abs() * period;
        offset.x.max(0.5 * offset.dot(period))
    };
    let inside = 0.5 - from_centre(0.0).min(from_centre(0.5));
    smoothstep(0.045, 0.02, inside).max(0.4 * (-9.0 * inside).exp())
}

#[cfg(test)]
mod tests {
    #[test]
    fn patterns_repeat_and_span_their_range() {
        for pattern in [|x, y| super::noise(x, y)[1], super::cells, super::hexagons] {
            let places = || (0..64).map(|at| at as f32 / 32.0 - 1.0);
            for at in places() {
                assert!((pattern(-1.0, at) - pattern(1.0, at)).abs() < 0.01, "{at}");
                assert!((pattern(at, -1.0) - pattern(at, 1.0)).abs() < 0.01, "{at}");
            }
            let values =
                Vec::from_iter(places().flat_map(|x| places().map(move |y| pattern(x, y))));
            assert!(values.iter().any(|&it| it < 0.1) && values.iter().any(|&it| it > 0.9));
        }
    }
}
