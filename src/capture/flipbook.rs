//! Frames side by side on one sprite sheet, left to right and then down.

use super::picture::{check_size, pixel_count};

pub(super) struct Flipbook {
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
    cell: [usize; 2],
    pixel_bytes: usize,
    filled: usize,
}

impl Flipbook {
    /// An empty sprite sheet of `grid` columns and rows, or why there cannot be one.
    pub fn new(grid: [u32; 2], cell: [u32; 2], pixel_bytes: usize) -> Result<Self, String> {
        let size = [0, 1].map(|axis| u64::from(grid[axis]) * u64::from(cell[axis]));
        check_size(size).map_err(|limit| format!("for the whole flipbook sheet {limit}"))?;
        let size = size.map(|side| side as u32);
        let pixels = vec![0; pixel_count(size) * pixel_bytes];
        Ok(Self { size, pixels, cell: cell.map(|side| side as usize), pixel_bytes, filled: 0 })
    }

    /// Fills the next cell.
    pub fn add(&mut self, frame: &[u8]) {
        let ([width, height], atlas_width) = (self.cell, self.size[0] as usize);
        let columns = atlas_width / width;
        let (left, top) = (self.filled % columns * width, self.filled / columns * height);
        for (y, row) in frame.chunks(width * self.pixel_bytes).enumerate() {
            let start = ((top + y) * atlas_width + left) * self.pixel_bytes;
            self.pixels[start..start + row.len()].copy_from_slice(row);
        }
        self.filled += 1;
    }
}
