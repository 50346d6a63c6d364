//! Mipmaps of a sprite sheet, made a frame at a time so that no frame bleeds into another.

use glam::{UVec2, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::SpriteSheet;

/// One mip level. Its frames are packed from the top left, each with a whole number of texels.
pub(crate) struct MipLevel {
    pub size: [u32; 2],
    /// As a sheet's.
    pub pixels: Vec<f16>,
}

impl SpriteSheet {
    /// The last level of ordinary mipmaps in which the frames of `grid` end between texels.
    /// It is -1 where they do not even in the sheet itself.
    pub fn last_aligned_level(&self, grid: [u32; 2]) -> i32 {
        let along = |(side, frames): (u32, u32)| match frames {
            1 => i32::MAX,
            _ if side % frames != 0 => -1,
            _ => (side / frames).trailing_zeros() as i32,
        };
        along((self.size[0], grid[0])).min(along((self.size[1], grid[1])))
    }

    /// Whether any level that is sampled comes after that one.
    pub fn has_packed_levels(&self, grid: [u32; 2]) -> bool {
        let smallest_frame = (self.size[0] / grid[0]).min(self.size[1] / grid[1]);
        self.last_aligned_level(grid) < smallest_frame.ilog2() as i32
    }

    /// The levels from 1 on, until a frame of `grid` is one texel wide or high.
    pub fn mip_levels(&self, grid: [u32; 2]) -> Vec<MipLevel> {
        let grid = UVec2::from(grid);
        let frame = UVec2::from(self.size) / grid;
        let mut levels: Vec<MipLevel> = Vec::new();
        for level in 1..=frame.min_element().ilog2() {
            let (size, pixels) = levels
                .last()
                .map_or((self.size, &self.pixels), |larger| (larger.size, &larger.pixels));
            levels.push(shrink_frames(size.into(), pixels, grid, frame >> level));
        }
        levels
    }
}

/// For each texel along one axis, the source texels under it and their weights in a box filter.
fn box_filter(side: u32, frames: u32, frame_side: u32) -> Vec<Vec<(usize, f32)>> {
    let start = |frame: u32| (f64::from(frame * side) / f64::from(frames)).round();
    let taps = |texel: u32| {
        let (frame, within) = (texel / frame_side, f64::from(texel % frame_side));
        let length = start(frame + 1) - start(frame);
        let edge = |texels: f64| start(frame) + texels * length / f64::from(frame_side);
        let (low, high) = (edge(within), edge(within + 1.0));
        let overlap = move |source: f64| (high.min(source + 1.0) - low.max(source)) / (high - low);
        (low as usize..high.ceil() as usize).map(|at| (at, overlap(at as f64) as f32)).collect()
    };
    (0..frames * frame_side).map(taps).collect()
}

fn shrink_frames(size: UVec2, pixels: &[f16], grid: UVec2, frame: UVec2) -> MipLevel {
    let (columns, rows) =
        (box_filter(size.x, grid.x, frame.x), box_filter(size.y, grid.y, frame.y));
    let mut source_row = vec![Vec4::ZERO; size.x as usize];
    let mut shrunk = vec![f16::ZERO; 4 * columns.len() * rows.len()];
    for (row_taps, target) in rows.iter().zip(shrunk.chunks_mut(4 * columns.len())) {
        let mut sums = vec![Vec4::ZERO; columns.len()];
        for &(y, row_weight) in row_taps {
            let halves = &pixels[4 * y * source_row.len()..][..4 * source_row.len()];
            halves.convert_to_f32_slice(bytemuck::cast_slice_mut(&mut source_row));
            for (sum, taps) in sums.iter_mut().zip(&columns) {
                for &(x, weight) in taps {
                    *sum += source_row[x] * (weight * row_weight);
                }
            }
        }
        target.convert_from_f32_slice(bytemuck::cast_slice(&sums));
    }
    MipLevel { size: (grid * frame).into(), pixels: shrunk }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_frame_keeps_its_own_colour_at_every_level() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..40 {
            let grid = UVec2::new(random.u32(1..7), random.u32(1..7));
            let size = grid * 2 + UVec2::new(random.u32(0..60), random.u32(0..60));
            // A texel belongs to the frame that its middle is in.
            let frames_of = |size: UVec2| {
                let texel = move |index| UVec2::new(index % size.x, index / size.x);
                let frame = move |index| ((2 * texel(index) + 1) * grid - 1) / (2 * size);
                let color = move |index| frame(index).as_vec2().extend(0.0).extend(1.0).to_array();
                Vec::from_iter((0..size.element_product()).flat_map(color).map(f16::from_f32))
            };
            let (name, pixels) = (Default::default(), frames_of(size));
            let sheet = SpriteSheet { name, size: size.into(), grid: [1, 1], pixels };
            let levels = sheet.mip_levels(grid.into());
            assert_eq!((UVec2::from(levels.last().unwrap().size) / grid).min_element(), 1);
            for level in levels {
                assert_eq!(level.pixels, frames_of(level.size.into()), "{size} in {grid}");
            }
        }
    }
}
