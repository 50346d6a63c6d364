//! Counts the small spots in which two images differ, such as particles that are gone, new or of
//! another colour. The limits are counts, so no amount of scenery dilutes them.
//!
//! Drivers leave spots too. Most are recognised and left out: an edge that crosses a pixel's centre,
//! and a particle that moves by a pixel. The rest are as often lighter as darker, whereas a change to
//! the particles pushes a channel one way.

use std::array;

use super::Picture;
use super::levels::{Levels, distance, magnitude, premultiplied};
use super::picture::pixel_count;

/// The levels by which rasterisers and blending precisions may disagree anywhere.
const NOISE: i32 = 2;
/// The levels from which a change amid detail counts in full. Filtering and shading differ there.
const CLEAR_CHANGE: i32 = 5;
/// How many pixels away a change is compared with that of its surroundings.
const SURROUNDINGS: isize = 4;
/// An edge has moved if a pixel takes a neighbour's colour, to within one part in this many.
const EDGE_MATCH: i32 = 8;
/// The net count that always passes, well below the 25 that are half of 50 sparks.
const NET_LIMIT: f64 = 16.0;
/// The standard deviations by which spots of random sign may lean one way.
const NET_DEVIATIONS: f64 = 2.5;
/// The count that passes in an image of 320×180, and in any that is smaller.
const COUNT_LIMIT: f64 = 48.0;
const COUNT_LIMIT_PIXELS: f64 = 320.0 * 180.0;
/// A count cannot tell a slight change to many particles from their loss. So the score stops here,
/// and leaves a scene with a higher tolerance to the measures that are shares.
const HIGHEST_SCORE: f64 = 2.0;

/// A spot counts as about its width in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spots {
    pub count: f64,
    /// Those that raise a channel less those that lower it, in the channel where that is greatest.
    net: f64,
    pixels: usize,
}

impl Spots {
    /// The images have one size.
    pub fn between(expected: &Picture, actual: &Picture) -> Self {
        let (mut count, mut net) = (0.0, [0.0; 4]);
        let width = expected.size[0] as usize;
        for (index, (&old, &new)) in expected.pixels().iter().zip(actual.pixels()).enumerate() {
            if old == new || distance(premultiplied(old), premultiplied(new)) <= NOISE {
                continue;
            }
            let pixel = ChangedPixel { expected, actual, x: index % width, y: index / width };
            let (weight, change) = (pixel.weight(), pixel.change([0, 0]));
            count += weight;
            for (net, level) in net.iter_mut().zip(change) {
                // A channel that has hardly changed beside the others has no sign to trust.
                if 2 * level.abs() >= magnitude(change) {
                    *net += weight * f64::from(level.signum());
                }
            }
        }
        let net = net.into_iter().map(f64::abs).fold(0.0, f64::max);
        Self { count, net, pixels: pixel_count(expected.size) }
    }

    /// The worse of the two counts, each over its limit.
    pub fn score(&self) -> f64 {
        let net_limit = NET_LIMIT.max(NET_DEVIATIONS * self.count.sqrt());
        // A larger image has more edges to go astray.
        let count_limit = COUNT_LIMIT * (self.pixels as f64 / COUNT_LIMIT_PIXELS).max(1.0);
        (self.net / net_limit).max(self.count / count_limit).min(HIGHEST_SCORE)
    }
}

/// From a pixel to another, right and down.
type Offset = [isize; 2];

/// The nine offsets of a 3×3 grid.
fn grid(spacing: isize) -> [Offset; 9] {
    array::from_fn(|index| [index % 3, index / 3].map(|step| (step as isize - 1) * spacing))
}

/// A pixel that differs by more than [`NOISE`].
struct ChangedPixel<'a> {
    expected: &'a Picture,
    actual: &'a Picture,
    x: usize,
    y: usize,
}

impl ChangedPixel<'_> {
    /// Its share of a spot, which is none where a driver explains it.
    fn weight(&self) -> f64 {
        if self.is_smooth_change() {
            return 0.0;
        }
        let [old, new] =
            [self.expected, self.actual].map(|image| grid(1).map(|at| self.levels(image, at)));
        let changes = grid(1).map(|offset| self.change(offset));
        let changes: Vec<_> = changes.into_iter().filter(|&it| magnitude(it) > NOISE).collect();
        if is_moved_edge(&old, &new) || is_moved_particle(&changes) {
            return 0.0;
        }
        let excess = distance(old[CENTRE], new[CENTRE]).min(CLEAR_CHANGE) - NOISE;
        let strength = if is_flat(&old) || is_flat(&new) {
            1.0
        } else {
            f64::from(excess) / f64::from(CLEAR_CHANGE - NOISE)
        };
        strength / (changes.len() as f64).sqrt()
    }

    /// Whether it has changed as the median of its surroundings has.
    fn is_smooth_change(&self) -> bool {
        let changes = grid(SURROUNDINGS).map(|offset| self.change(offset));
        let median = array::from_fn(|channel| {
            *changes.map(|change| change[channel]).select_nth_unstable(changes.len() / 2).1
        });
        distance(changes[CENTRE], median) <= NOISE
    }

    fn change(&self, offset: Offset) -> Levels {
        let (old, new) = (self.levels(self.expected, offset), self.levels(self.actual, offset));
        [new[0] - old[0], new[1] - old[1], new[2] - old[2], new[3] - old[3]]
    }

    /// Beyond the border, an image repeats its last pixel.
    fn levels(&self, image: &Picture, [right, down]: Offset) -> Levels {
        let (width, height) = (image.size[0] as usize, image.size[1] as usize);
        let x = self.x.saturating_add_signed(right).min(width - 1);
        let y = self.y.saturating_add_signed(down).min(height - 1);
        premultiplied(image.pixels()[y * width + x])
    }
}

/// A pixel and its eight neighbours, row by row.
type Neighbourhood = [Levels; 9];
const CENTRE: usize = 4;

/// Whether each image has the other's colour next to the pixel.
fn is_moved_edge(old: &Neighbourhood, new: &Neighbourhood) -> bool {
    let change = distance(old[CENTRE], new[CENTRE]);
    let has = |pixels: &Neighbourhood, color| {
        pixels.iter().any(|&pixel| EDGE_MATCH * distance(pixel, color) <= change)
    };
    has(old, new[CENTRE]) && has(new, old[CENTRE])
}

/// Whether the gains and the losses around a pixel mostly cancel.
fn is_moved_particle(changes: &[Levels]) -> bool {
    let sum = |part: fn(i32) -> i32| {
        magnitude(array::from_fn(|channel| changes.iter().map(|it| part(it[channel])).sum()))
    };
    2 * sum(|level| level) < sum(i32::abs)
}

fn is_flat(pixels: &Neighbourhood) -> bool {
    pixels.iter().all(|&pixel| distance(pixel, pixels[CENTRE]) < NOISE)
}
