//! Noise for generated textures. It is looked up in one table, which is far quicker than computing it.

use std::f32::consts::TAU;
use std::sync::LazyLock;

const SIDE: usize = 128;
/// The gradient noise's cells across the table.
const CELLS: usize = 16;

/// A number in [0, 1) that depends on every bit of both arguments.
pub(super) fn random(index: usize, stream: u32) -> f32 {
    let mut x = (index as u32).wrapping_mul(0x9E37_79B9) ^ stream.wrapping_mul(0x7F4A_7C15);
    x = (x ^ x >> 16).wrapping_mul(0x85EB_CA6B);
    x = (x ^ x >> 13).wrapping_mul(0xC2B2_AE35);
    ((x ^ x >> 16) >> 8) as f32 / (1 << 24) as f32
}

/// A square of numbers that tiles.
pub(super) struct NoiseField {
    pub side: usize,
    pub values: Vec<f32>,
}

impl NoiseField {
    /// Bilinear, where the square spans 0 to 1. Neither coordinate may be below -64.
    pub fn at(&self, u: f32, v: f32) -> f32 {
        let (side, values) = (self.side, self.values.as_slice());
        let (x, y) = ((u + 64.0) * side as f32 - 0.5, (v + 64.0) * side as f32 - 0.5);
        let (column, row) = (x as usize, y as usize);
        let (across, down) = (x - column as f32, y - row as f32);
        let (left, right) = (column % side, (column + 1) % side);
        let (top, bottom) = (row % side * side, (row + 1) % side * side);
        let upper = values[top + left] * (1.0 - across) + values[top + right] * across;
        let lower = values[bottom + left] * (1.0 - across) + values[bottom + right] * across;
        upper + (lower - upper) * down
    }
}

/// Gradient noise within about -1 to 1, whose features are a sixteenth of the square across.
pub(super) static NOISE: LazyLock<NoiseField> = LazyLock::new(|| {
    let value = |index: usize| {
        let [x, y] = [index % SIDE, index / SIDE].map(|at| (at * CELLS) as f32 / SIDE as f32);
        let corner = |(right, down): (usize, usize)| {
            let (column, row) = (x as usize + right, y as usize + down);
            let (sin, cos) = (TAU * random(row % CELLS * CELLS + column % CELLS, 1)).sin_cos();
            let (dx, dy) = (x - column as f32, y - row as f32);
            let weight = |d: f32| super::smoothstep(1.0, 0.0, d.abs());
            (dx * cos + dy * sin) * weight(dx) * weight(dy)
        };
        1.6 * [(0, 0), (1, 0), (0, 1), (1, 1)].map(corner).iter().sum::<f32>()
    };
    NoiseField { side: SIDE, values: (0..SIDE * SIDE).map(value).collect() }
});
