//! How kernels divide an image into tiles; see `kernels/render/pixels.cl`.

use glam::UVec2;

use crate::cl::{self, Work};
use crate::compile::Variant;
use crate::compute::Launch;

/// A CPU's tile fits in its first cache.
const CPU_TILE: UVec2 = UVec2::new(32, 16);
const GPU_TILE_WIDTH: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub tile: UVec2,
    group: usize,
}

impl Tiling {
    /// On a GPU, a tile has a pixel for each work-item of a group.
    pub fn on(context: &cl::Context) -> Self {
        let group = Launch::on(context).group();
        let width = GPU_TILE_WIDTH.min(group as u32);
        Self {
            tile: if group == 1 { CPU_TILE } else { UVec2::new(width, group as u32 / width) },
            group,
        }
    }

    pub fn define(self, variant: &mut Variant) {
        variant.define("TILE_WIDTH", self.tile.x as i32);
        variant.define("TILE_HEIGHT", self.tile.y as i32);
    }

    /// The tiles across and down an image of `size`.
    pub fn counts(self, [width, height]: [u32; 2]) -> UVec2 {
        UVec2::new(width.div_ceil(self.tile.x), height.div_ceil(self.tile.y))
    }

    /// Whether a tile divides into blocks of 2 by 2 pixels.
    pub fn has_blocks(self) -> bool {
        self.tile % 2 == UVec2::ZERO
    }

    /// A group for each tile, with a work-item for each of its blocks.
    pub fn work_in_blocks(self, size: [u32; 2]) -> Work {
        Work::groups(self.counts(size).to_array(), self.group.div_ceil(4))
    }

    /// A group for each tile.
    pub fn work(self, size: [u32; 2]) -> Work {
        Work::groups(self.counts(size).to_array(), self.group)
    }
}
