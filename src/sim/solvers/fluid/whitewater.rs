//! The host's side of `kernels/fluid/whitewater.cl`.

use glam::{Vec2, Vec3, Vec4};

use super::Substep;
use crate::cl::{self, Arg, Buffer};
use crate::compute::kernels;
use crate::sim::solvers::neighbours::grid::{Cells, Grid, Points, in_short_blocks};
use crate::sim::storage::Storage;
use crate::{Result, scene};

crate::structure! {
    #[derive(Default)]
    pub(super) struct WhitewaterStep {
        gravity: Vec3,
        speeds: Vec2,
        lifetime: Vec2,
        trapped_air: f32,
        crests: f32,
        count: u32,
        step: u32,
    }
}

kernels!(Kernels: find_normals, find_birth_rates, move_whitewater);

/// The spray, foam and bubbles of a fluid.
pub(crate) struct Whitewater {
    /// For each, its place and the seconds that it has left, and then its velocity.
    pub particles: Buffer<Vec4>,
    /// Their mean diameter.
    pub size: f32,
    keys: WhitewaterStep,
    kernels: Kernels,
}

/// How many particles there is room for at this `scale`.
pub(super) fn capacity(keys: &scene::Whitewater, scale: f64) -> u32 {
    (f64::from(keys.count) * scale).ceil().clamp(1.0, 1e9) as u32
}

impl Whitewater {
    pub(super) fn new(program: &cl::Program, count: u32) -> Result<Self> {
        Ok(Self {
            particles: Buffer::new(program.context(), 2 * count as usize)?,
            size: 0.0,
            keys: WhitewaterStep { count, ..WhitewaterStep::default() },
            kernels: Kernels::of(program)?,
        })
    }

    pub fn count(&self) -> u32 {
        self.keys.count
    }

    pub(super) fn update(&mut self, keys: &scene::Whitewater, spacing: f32, gravity: Vec3) {
        let &scene::Whitewater { trapped_air, crests, speed_range, lifetime, size, .. } = keys;
        let (speeds, lifetime) = (speed_range.into(), Vec2::new(lifetime.min, lifetime.max));
        self.keys = WhitewaterStep { gravity, speeds, lifetime, trapped_air, crests, ..self.keys };
        self.size = size * spacing;
    }

    /// Takes a step, at whose end the liquid is sorted in `grid`.
    pub(super) fn step(
        &self,
        storage: &Storage,
        grid: &Grid,
        cells: Cells,
        substep: Substep,
    ) -> Result<()> {
        let (dt, keys) =
            (storage.clock.dt, WhitewaterStep { step: storage.clock.step, ..self.keys });
        let Points { positions: normals, velocities: rates, .. } = &grid.spare;
        let sorted: [&dyn Arg; _] =
            [&cells, &grid.starts, &grid.points.positions, &grid.points.velocities];
        let run = |kernel, count, first: &[&dyn Arg], last: &[&dyn Arg]| {
            storage.run(kernel, in_short_blocks(count), &[first, &sorted, last].concat())
        };
        let (at_end, whole) = (
            Substep { time_left: 0.0, ..substep },
            Substep { length: dt, time_left: dt, ..substep },
        );
        run(&self.kernels.find_normals, cells.count, &[&at_end], &[normals])?;
        run(
            &self.kernels.find_birth_rates,
            cells.count,
            &[&at_end, &keys],
            &[&grid.points.offsets, normals, rates],
        )?;
        run(&self.kernels.move_whitewater, keys.count, &[&whole, &keys], &[rates, &self.particles])
    }
}
