//! The host's side of `kernels/collide/volumes.cl`.

use glam::{IVec3, UVec3, Vec3};

use super::tables::Tables;
use crate::Result;
use crate::scene::Samples;

crate::structure! {
    /// A grid of values in the tables, which fills a box around the origin.
    #[derive(Default)]
    pub(crate) struct Volume {
        /// Half the box's size. A height field's y is its whole height.
        pub extent: Vec3,
        /// The cells in a world unit.
        pub per_cell: Vec3,
        /// The number of values along each axis.
        pub size: IVec3,
        pub offset: u32,
    }
}

impl Volume {
    /// Adds `samples` to the tables, as a box of `size`. A distance field has a size and a place of
    /// its own, so this also returns where the box's middle is.
    pub fn add(samples: &Samples, size: Vec3, tables: &mut Tables) -> Result<(Self, Vec3)> {
        let volume = |counts: [u32; 3], cells: Vec3, size: Vec3, offset| Self {
            extent: size / 2.0,
            per_cell: cells / size,
            size: UVec3::from(counts).as_ivec3(),
            offset,
        };
        let floats = |counts: [u32; 3]| UVec3::from(counts).as_vec3();
        Ok(match samples {
            Samples::None => (Self { extent: size / 2.0, ..Self::default() }, Vec3::ZERO),
            Samples::Vectors(grid) => {
                let offset = tables.add(grid.values.iter().flat_map(Vec3::to_array))?;
                (volume(grid.size, floats(grid.size), size, offset), Vec3::ZERO)
            }
            Samples::Heights(grid) => {
                let offset = tables.add(grid.values.iter().map(|height| height * size.y))?;
                let counts = [grid.size[0], 1, grid.size[1]];
                (
                    volume(counts, floats(counts) - 1.0, size.with_y(2.0 * size.y), offset),
                    Vec3::ZERO,
                )
            }
            Samples::Distances(field) => {
                let offset = tables.add(field.grid.values.iter().copied())?;
                let cells = floats(field.grid.size) - 1.0;
                let volume = volume(field.grid.size, cells, cells * field.cell, offset);
                (volume, field.min + volume.extent)
            }
        })
    }
}
