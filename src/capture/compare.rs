//! How far an image is from its reference, in ways that drivers' rounding hardly moves.
//!
//! A mean error over a mostly dark image would hide lost particles, so the measures are
//! relative to what stands out from the background. Scenery stands out too, so [`Spots`] counts
//! the changes that are too small a share of that.

use std::fmt;

use super::Picture;
use super::levels::{Levels, distance, premultiplied};
use super::spots::Spots;

/// Levels of 255 by which any pixel may be off, since drivers round differently.
const ROUNDING: i32 = 1;
/// Levels beyond which a pixel counts as changed, or as lit beside the background.
const VISIBLE: i32 = 8;
/// The share of lit pixels that may change: points near a pixel's edge fall to either side.
const CHANGED_LIMIT: f64 = 0.02;
/// The pixels that may change however few are lit: one point that moves to its neighbour.
const CHANGED_FLOOR: f64 = 2.0;
/// The share by which the total light of a channel may change.
const LIGHT_LIMIT: f64 = 0.01;
/// The side of the squares that catch a small loss in a full image.
const PATCH_SIDE: usize = 8;
/// The levels by which the mean of such a square may change: two white points, and not three.
const PATCH_LIMIT: f64 = 10.0;

/// Measures of how two images of one size differ. `Display` gives them in words.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The pixels that are not the same bytes.
    pub unequal_pixels: usize,
    /// The pixels that differ by more than 8 levels of 255.
    pub changed_pixels: usize,
    /// The pixels that are more than 8 levels from the background, in either image.
    pub lit_pixels: usize,
    /// The greatest gain or loss of a channel's total, as a share of the light in the image.
    pub light: f64,
    /// The greatest change in the mean of an 8×8 square, in levels.
    pub patch: f64,
    spots: Spots,
}

impl Difference {
    /// Measures `actual` against `expected`, or gives `None` where their sizes differ.
    pub fn between(expected: &Picture, actual: &Picture) -> Option<Self> {
        if expected.size != actual.size {
            return None;
        }
        let (width, background) = (expected.size[0] as usize, background(expected));
        let columns = width.div_ceil(PATCH_SIDE);
        let mut patches = vec![[0; 4]; columns * (expected.size[1] as usize).div_ceil(PATCH_SIDE)];
        let mut light = [0u64; 4];
        let (mut unequal_pixels, mut changed_pixels, mut lit_pixels) = (0, 0, 0);
        for (place, (&old, &new)) in expected.pixels().iter().zip(actual.pixels()).enumerate() {
            unequal_pixels += usize::from(old != new);
            let (old, new) = (premultiplied(old), premultiplied(new));
            changed_pixels += usize::from(distance(old, new) > VISIBLE);
            lit_pixels +=
                usize::from(distance(old, background).max(distance(new, background)) > VISIBLE);
            let (x, y) = (place % width, place / width);
            let patch = &mut patches[y / PATCH_SIDE * columns + x / PATCH_SIDE];
            for channel in 0..4 {
                let (old, new, background) = (old[channel], new[channel], background[channel]);
                light[channel] += u64::from(old.abs_diff(background).max(new.abs_diff(background)));
                if (new - old).abs() > ROUNDING {
                    patch[channel] += new - old;
                }
            }
        }
        let gain = |channel: usize| patches.iter().map(|sum| f64::from(sum[channel])).sum::<f64>();
        let greatest_gain = (0..4).map(|channel| gain(channel).abs()).fold(0.0, f64::max);
        let worst_patch = patches.as_flattened().iter().fold(0, |worst, sum| sum.abs().max(worst));
        Some(Self {
            unequal_pixels,
            changed_pixels,
            lit_pixels,
            light: greatest_gain / light.into_iter().fold(1, u64::max) as f64,
            patch: f64::from(worst_patch) / (PATCH_SIDE * PATCH_SIDE) as f64,
            spots: Spots::between(expected, actual),
        })
    }

    /// The least tolerance that passes: each measure over its default limit, and the worst of them.
    /// Besides the fields, it counts the small spots that have appeared, vanished or changed colour.
    pub fn score(&self) -> f64 {
        let changed_limit = (self.lit_pixels as f64 * CHANGED_LIMIT).max(CHANGED_FLOOR);
        (self.changed_pixels as f64 / changed_limit)
            .max(self.light / LIGHT_LIMIT)
            .max(self.patch / PATCH_LIMIT)
            .max(self.spots.score())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { unequal_pixels, changed_pixels, lit_pixels, light, patch, spots } = *self;
        if unequal_pixels == 0 {
            return f.write_str("identical");
        }
        write!(
            f,
            "score {:.2}: {unequal_pixels} pixels differ, {changed_pixels} visibly ({:.1}% of \
             those lit), total light by {:.1}%, the worst patch by {patch:.1} levels, in {:.0} spots",
            self.score(),
            100.0 * changed_pixels as f64 / lit_pixels.max(1) as f64,
            100.0 * light,
            spots.count,
        )
    }
}

/// Whether the image is one colour, give or take rounding.
pub(super) fn is_blank(image: &Picture) -> bool {
    let background = background(image);
    image.pixels().iter().all(|&pixel| distance(premultiplied(pixel), background) <= 2 * ROUNDING)
}

/// The reference in dim grey, with orange where `actual` is darker and blue where it is lighter.
pub(super) fn diff_image(expected: &Picture, actual: &Picture) -> Picture {
    let mark = |(&old, &new): (&[u8; 4], &[u8; 4])| {
        let unequal = old != new;
        let (old, new) = (premultiplied(old), premultiplied(new));
        let grey = ((old[0] + old[1] + old[2]) / 12) as u8;
        if !unequal {
            return [grey, grey, grey, 255];
        }
        let strength = (64 + distance(old, new) * 8).min(255) as u8;
        let (half, darker) = (strength / 2, new.iter().sum::<i32>() < old.iter().sum());
        if darker { [strength, half, 0, 255] } else { [0, half, strength, 255] }
    };
    let rgba = expected.pixels().iter().zip(actual.pixels()).flat_map(mark).collect();
    Picture { size: expected.size, rgba }
}

/// The commonest level of each channel.
fn background(image: &Picture) -> Levels {
    let mut counts = [[0u32; 256]; 4];
    for &pixel in image.pixels() {
        for (counts, level) in counts.iter_mut().zip(premultiplied(pixel)) {
            counts[level as usize] += 1;
        }
    }
    counts.map(|counts| (0..256).max_by_key(|&level| counts[level as usize]).unwrap_or(0))
}
