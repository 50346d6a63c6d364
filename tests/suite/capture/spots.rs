//! Small changes in a full image: those of particles fail, and those of drivers pass.

use emberglow::capture::{Difference, Picture};
use fastrand::Rng;

use super::paint;

const SIZE: [u32; 2] = [320, 180];

fn score(expected: &Picture, actual: &Picture) -> f64 {
    Difference::between(expected, actual).unwrap().score()
}

fn at(image: &Picture, x: u32, y: u32) -> [u8; 4] {
    image.pixels()[(y.min(SIZE[1] - 1) * SIZE[0] + x.min(SIZE[0] - 1)) as usize]
}

/// Tiles of random colours, `side` pixels wide.
fn tiles(side: u32, seed: u64) -> Picture {
    paint(SIZE, |x, y| {
        let mut random = Rng::with_seed(seed << 32 | u64::from(y / side * SIZE[0] + x / side));
        [random.u8(20..200), random.u8(20..200), random.u8(20..200), 255]
    })
}

fn places(count: usize, random: &mut Rng) -> Vec<[u32; 2]> {
    (0..count).map(|_| SIZE.map(|side| random.u32(1..side - 1))).collect()
}

/// `scenery`, with `light` added to single pixels.
fn with_sparks(scenery: &Picture, places: &[[u32; 2]], light: [u8; 4]) -> Picture {
    let mut pixels = scenery.pixels().to_vec();
    for [x, y] in places {
        let pixel = &mut pixels[(y * SIZE[0] + x) as usize];
        *pixel = std::array::from_fn(|channel| pixel[channel].saturating_add(light[channel]));
    }
    Picture::new(SIZE, pixels.into_flattened()).unwrap()
}

#[test]
fn fifty_faint_pixels_cannot_go_halve_or_change_colour_in_front_of_any_texture() {
    const ORANGE: [u8; 4] = [12, 6, 2, 0];
    for (seed, side) in (0..).zip([1, 2, 7, 100]) {
        let (scenery, random) = (tiles(side, seed), &mut Rng::with_seed(seed));
        let sparks = places(50, random);
        let expected = with_sparks(&scenery, &sparks, ORANGE);
        for (change, places, light) in [
            ("none", &[][..], ORANGE),
            ("half", &sparks[..25], ORANGE),
            ("half as many, elsewhere", &places(25, random), ORANGE),
            ("yellow", &sparks, [12, 12, 2, 0]),
        ] {
            let score = score(&expected, &with_sparks(&scenery, places, light));
            assert!(score > 1.2, "{change}, on tiles of {side}: {score}");
        }
    }
}

#[test]
fn what_drivers_do_to_edges_points_and_gradients_passes() {
    let (scenery, random) = (tiles(20, 1), &mut Rng::with_seed(2));
    let sparks = places(60, random);
    let expected = with_sparks(&scenery, &sparks, [50, 30, 10, 0]);

    let hopped: Vec<_> = sparks.iter().map(|&[x, y]| [x + 1, y]).collect();
    let horizon = |row| {
        paint(SIZE, |x, y| match y {
            ..95 | 105.. => at(&expected, x, y),
            _ if y < row => [60, 80, 99, 255],
            _ => [60, 60, 60, 255],
        })
    };
    assert!(score(&horizon(100), &horizon(101)) < 1.0, "an edge has moved by a pixel");
    let strays = with_sparks(&expected, &places(10, random), [40, 40, 40, 0]);
    let tinted = paint(SIZE, |x, y| {
        let [r, g, b, a] = at(&expected, x, y);
        // Up to two levels over a smooth hill, and one more from rounding.
        let hill = 2u32.saturating_sub((x.abs_diff(160) + y.abs_diff(90)) / 30) as u8;
        [r + hill + random.u8(0..=1), g + hill, b - hill, a]
    });
    for (change, actual) in [
        ("hops", with_sparks(&scenery, &hopped, [50, 30, 10, 0])),
        ("strays", strays),
        ("a tint", tinted),
    ] {
        let score = score(&expected, &actual);
        assert!(score < 0.8, "{change}: {score}");
    }
}

#[test]
fn a_tolerance_of_two_allows_a_slight_change_to_many_particles() {
    let (scenery, sparks) = (tiles(20, 1), places(2000, &mut Rng::with_seed(3)));
    let [dim, bright] = [40, 45].map(|red| with_sparks(&scenery, &sparks, [red, 0, 0, 0]));
    assert_eq!(score(&dim, &bright), 2.0);
}
