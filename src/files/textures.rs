//! Sprites' textures: read from files, or generated.

mod mipmaps;
mod noise;
mod patterns;
mod puff;
mod shapes;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{AssetSource, Bitmap, read_image, srgb_to_linear};
use crate::Result;

/// A texture, which may be a grid of frames in reading order.
pub(crate) struct SpriteSheet {
    /// What errors call it.
    pub name: PathBuf,
    pub size: [u32; 2],
    /// Columns and rows.
    pub grid: [u32; 2],
    /// Premultiplied linear RGBA, top row first.
    pub pixels: Vec<f16>,
}

/// What an image's bytes stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TexelEncoding {
    Srgb,
    PremultipliedSrgb,
    /// Numbers from 0 to 1, as for a mask.
    Linear,
}

/// The most texels along a side of each of a mesh's textures, where it has several.
const MAX_FRAME_SIDE: u32 = 1024;

/// Premultiplied linear RGBA.
type Texel = [f32; 4];

macro_rules! generated {
    ($($name:literal: $grid:expr, $side:expr, $frame:expr;)+) => {
        [$(($name, || {
            static MADE: LazyLock<Arc<SpriteSheet>> =
                LazyLock::new(|| Arc::new(SpriteSheet::generate($name, $grid, $side, $frame)));
            MADE.clone()
        })),+]
    };
}

type SheetGenerator = fn() -> Arc<SpriteSheet>;

/// The generated textures. Each is made once, and each flipbook loops.
pub(crate) const GENERATED_SHEETS: [(&str, SheetGenerator); 15] = generated! {
    "smoke": [6, 4], 192, puff::smoke;
    "flame": [6, 4], 192, |side, time| paint(side, |x, y| shapes::flame(x, y, time));
    "fireball": [6, 4], 192, puff::fireball;
    "glow": [1, 1], 256, |side, _| paint(side, shapes::glow);
    "star": [1, 1], 256, |side, _| paint(side, shapes::star);
    "ring": [1, 1], 512, |side, _| paint(side, shapes::ring);
    "snowflake": [1, 1], 128, |side, _| paint(side, shapes::snowflake);
    "flash": [1, 1], 256, |side, _| paint(side, shapes::flash);
    "puff": [1, 1], 256, |side, _| each_pixel(side, shapes::puff);
    "cross": [1, 1], 64, |side, _| paint(side, shapes::cross);
    "rune": [1, 1], 512, |side, _| paint(side, shapes::rune);
    "scorch": [1, 1], 256, |side, _| paint(side, shapes::scorch);
    "noise": [1, 1], 256, |side, _| each_pixel(side, patterns::noise);
    "cells": [1, 1], 256, |side, _| paint(side, patterns::cells);
    "hexagons": [1, 1], 128, |side, _| paint(side, patterns::hexagons);
};

impl SpriteSheet {
    pub fn read(source: &AssetSource, path: &Path, encoding: TexelEncoding) -> Result<Self> {
        Ok(Self::of_bitmap(path, &read_image(source, path)?, encoding))
    }

    /// A mesh's `textures` as frames of one size. `None` is white.
    pub fn of_frames(name: &Path, textures: &[Option<Bitmap>]) -> Self {
        if let [Some(only)] = textures {
            return Self::of_bitmap(name, only, TexelEncoding::Srgb);
        }
        let longest = textures.iter().flatten().flat_map(|it| it.size).max().unwrap_or(1);
        let side = longest.next_power_of_two().min(MAX_FRAME_SIDE);
        let columns = (textures.len() as f32).sqrt().ceil() as u32;
        let grid = [columns, (textures.len() as u32).div_ceil(columns)];
        let mut sheet =
            image::RgbaImage::from_pixel(grid[0] * side, grid[1] * side, [255; 4].into());
        for (index, Bitmap { size, pixels }) in
            (0..).zip(textures).filter_map(|(at, it)| Some((at, it.as_ref()?)))
        {
            let source = image::RgbaImage::from_fn(size[0], size[1], |x, y| {
                pixels[(y * size[0] + x) as usize].into()
            });
            let frame = image::imageops::resize(&source, side, side, image::imageops::Triangle);
            let [x, y] = [index % columns, index / columns].map(|it| i64::from(it * side));
            image::imageops::replace(&mut sheet, &frame, x, y);
        }
        let bitmap =
            Bitmap { size: sheet.dimensions().into(), pixels: sheet.as_chunks().0.to_vec() };
        Self { grid, ..Self::of_bitmap(name, &bitmap, TexelEncoding::Srgb) }
    }

    fn of_bitmap(name: &Path, bitmap: &Bitmap, encoding: TexelEncoding) -> Self {
        let linear: [f32; 256] = std::array::from_fn(|byte| match encoding {
            TexelEncoding::Srgb | TexelEncoding::PremultipliedSrgb => srgb_to_linear(byte as u8),
            TexelEncoding::Linear => byte as f32 / 255.0,
        });
        let texel = |&[r, g, b, a]: &[u8; 4]| {
            let alpha = f32::from(a) / 255.0;
            let weight = if encoding == TexelEncoding::PremultipliedSrgb { 1.0 } else { alpha };
            let light = |byte: u8| linear[usize::from(byte)] * weight;
            [light(r), light(g), light(b), alpha]
        };
        let width = bitmap.size[0] as usize;
        let mut pixels = vec![f16::ZERO; bitmap.pixels.len() * 4];
        for (from, to) in bitmap.pixels.chunks(width).zip(pixels.chunks_mut(width * 4)) {
            to.convert_from_f32_slice(from.iter().map(texel).collect::<Vec<_>>().as_flattened());
        }
        Self { name: name.into(), size: bitmap.size, grid: [1, 1], pixels }
    }

    /// `frame` paints a square of `side` pixels at a time from 0 to 1. Each row of frames has a thread.
    fn generate(
        name: &str,
        grid: [usize; 2],
        side: usize,
        frame: fn(usize, f32) -> Vec<Texel>,
    ) -> Self {
        let [columns, rows] = grid;
        let mut pixels = vec![f16::ZERO; columns * rows * side * side * 4];
        let paint_row = |row: usize, band: &mut [f16]| {
            for column in 0..columns {
                let texels = frame(side, (row * columns + column) as f32 / (columns * rows) as f32);
                let places = band.chunks_mut(side * 4).skip(column).step_by(columns);
                for (line, place) in texels.chunks(side).zip(places) {
                    place.convert_from_f32_slice(line.as_flattened());
                }
            }
        };
        std::thread::scope(|scope| {
            for (row, band) in pixels.chunks_mut(columns * side * side * 4).enumerate() {
                scope.spawn(move || paint_row(row, band));
            }
        });
        Self {
            name: format!("builtin:{name}").into(),
            size: grid.map(|count| (count * side) as u32),
            grid: grid.map(|count| count as u32),
            pixels,
        }
    }
}

/// A value for each pixel of a square, top row first. `x` and `y` run from -1 to 1, and +y is up.
fn each_pixel<T>(side: usize, value: impl Fn(f32, f32) -> T) -> Vec<T> {
    let place = |index: usize| (2 * index + 1) as f32 / side as f32 - 1.0;
    (0..side * side).map(|index| value(place(index % side), -place(index / side))).collect()
}

/// White, with the opacity that `shape` gives.
fn paint(side: usize, shape: impl Fn(f32, f32) -> f32) -> Vec<Texel> {
    each_pixel(side, |x, y| [shape(x, y).clamp(0.0, 1.0); 4])
}

/// From 0 at `from` to 1 at `to`, which may be the smaller.
fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_frames_are_premultiplied_clear_at_their_borders_and_loop() {
        let is_pattern = |name| ["noise", "cells", "hexagons"].contains(&name);
        for (name, make) in GENERATED_SHEETS.into_iter().filter(|(name, _)| !is_pattern(*name)) {
            let sheet = make();
            let [columns, rows] = sheet.grid.map(|count| count as usize);
            let side = sheet.size[0] as usize / columns;
            let values = sheet.pixels.to_f32_vec();
            let mut frames = vec![Vec::new(); columns * rows];
            for (index, &[r, g, b, a]) in values.as_chunks().0.iter().enumerate() {
                let (x, y) = (index % (columns * side), index / (columns * side));
                assert!(a <= 1.0 && [r, g, b].iter().all(|v| (0.0..=a).contains(v)), "{name}");
                let is_border = [x, y].iter().any(|at| (at + 1) % side < 2);
                assert!(!is_border || a < 0.004, "{name} is cut off at {x}, {y}");
                frames[y / side * columns + x / side].push(r);
            }
            let change = |index: usize| -> f32 {
                let next = &frames[(index + 1) % frames.len()];
                frames[index].iter().zip(next).map(|(a, b)| (a - b).abs()).sum()
            };
            for (index, frame) in frames.iter().enumerate() {
                assert!(frame.iter().any(|&red| red > 0.4), "{name} is dark in frame {index}");
            }
            if let last @ 1.. = frames.len() - 1 {
                let most = (0..last).map(change).fold(0.0, f32::max);
                assert!(most > 0.0 && change(last) < 1.25 * most, "{name} jumps as it loops");
            }
        }
    }
}
