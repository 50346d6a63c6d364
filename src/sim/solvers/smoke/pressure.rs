//! The host's side of `kernels/smoke/pressure.cl`.

use std::ops::Range;

use glam::{IVec3, Vec2, Vec4};

use super::grid::{Grid, GridLaunch};
use crate::Result;
use crate::cl::{self, Arg, Buffer};
use crate::compute::kernels;
use crate::sim::snapshot::State;

/// The passes over a level on the way down, and again on the way up. Each relaxes half of its cells.
pub(super) const PASSES: i32 = 4;
/// One group takes all the levels of up to this many cells.
const SMALL_LEVEL: usize = 1000;

kernels!(Kernels: coarsen_faces, relax, restrict_residuals, prolong_corrections, cycle_small_levels, find_residual,
    line_search_sums, line_search_scale, apply_correction);

pub(super) struct Pressure {
    /// What each cell is. Call `coarsen_kinds` after a change.
    pub kinds: Buffer<u8>,
    /// The last solution, from which the next starts.
    pub values: Buffer<f32>,
    levels: Vec<Grid>,
    grids: Buffer<Grid>,
    conductances: Buffer<Vec4>,
    corrections: Buffer<f32>,
    residuals: Buffer<f32>,
    parts: Buffer<Vec2>,
    scale: Buffer<f32>,
    kernels: Kernels,
    launch: GridLaunch,
}

/// The grid and its halvings down to one cell, one after the other, and the elements of the halvings.
fn levels(finest: Grid) -> (Vec<Grid>, usize) {
    let (mut levels, mut level, mut end) = (vec![finest], finest, finest.len);
    while level.size != IVec3::ONE {
        level = level.halved();
        levels.push(Grid { origin: level.origin + end, ..level });
        end += level.len;
    }
    (levels, (end - finest.len) as usize)
}

impl Pressure {
    pub fn bytes(grid: Grid) -> usize {
        grid.planes(1 + 3 * 4) + levels(grid).1 * (16 + 2 * 4)
    }

    pub fn new(launch: &GridLaunch, program: &cl::Program, grid: Grid) -> Result<Self> {
        let (context, (levels, coarse_len)) = (&launch.context, levels(grid));
        Ok(Self {
            kinds: Buffer::new(context, grid.planes(1))?,
            values: Buffer::new(context, grid.planes(1))?,
            grids: Buffer::from_slice(context, &levels)?,
            levels,
            conductances: Buffer::new(context, coarse_len)?,
            corrections: Buffer::new(context, grid.planes(1) + coarse_len)?,
            residuals: Buffer::new(context, grid.planes(1) + coarse_len)?,
            parts: Buffer::new(context, launch.rows(grid.size))?,
            scale: Buffer::new(context, 1)?,
            kernels: Kernels::of(program)?,
            launch: launch.clone(),
        })
    }

    pub fn visit_state(&self, state: &mut State) -> Result<()> {
        state.buffer(&self.kinds)?;
        state.buffer(&self.conductances)?;
        state.buffer(&self.values)
    }

    /// Brings the coarser levels in line with `kinds`.
    pub fn coarsen_kinds(&self) -> Result<()> {
        self.levels.array_windows().try_for_each(|[fine, coarse]| {
            let args = self.with(&[&fine.level]);
            self.launch.run(&self.kernels.coarsen_faces, coarse.size + 1, &args[..])
        })
    }

    /// Improves `values` towards the pressure that leaves the velocity in `fields` with the divergence `expansions`, or none.
    pub fn solve(
        &self,
        fields: &Buffer<f32>,
        expansions: Option<&Buffer<f32>>,
        cycles: u32,
    ) -> Result<()> {
        let (Self { kernels, launch, parts, scale, values, .. }, size) =
            (self, self.levels[0].size);
        launch.run(&kernels.find_residual, size, &self.with(&[fields, &expansions, values])[..])?;
        for _ in 0..cycles {
            self.cycle(&self.levels)?;
            launch.run_rows(&kernels.line_search_sums, size, &self.with(&[parts])[..])?;
            launch.run_one_group(&kernels.line_search_scale, (parts, parts.len() as u32, scale))?;
            launch.run(&kernels.apply_correction, size, &self.with(&[scale, values])[..])?;
        }
        Ok(())
    }

    fn cycle(&self, levels: &[Grid]) -> Result<()> {
        let (Self { kernels, launch, .. }, grid) = (self, &levels[0]);
        if grid.cells() <= SMALL_LEVEL {
            let last = self.levels.len() as i32 - 1;
            let args = self.with(&[&grid.level, &last]);
            return launch.run_one_group(&kernels.cycle_small_levels, &args[..]);
        }
        self.relax(grid, 0..PASSES)?;
        launch.run(&kernels.restrict_residuals, levels[1].size, &self.with(&[&grid.level])[..])?;
        self.cycle(&levels[1..])?;
        launch.run(&kernels.prolong_corrections, grid.size, &self.with(&[&grid.level])[..])?;
        self.relax(grid, PASSES..2 * PASSES)
    }

    fn relax(&self, grid: &Grid, mut passes: Range<i32>) -> Result<()> {
        let pairs = grid.size.with_x((grid.size.x + 1) / 2);
        passes.try_for_each(|pass| {
            self.launch.run(&self.kernels.relax, pairs, &self.with(&[&grid.level, &pass])[..])
        })
    }

    /// `LEVELS_PARAMETERS`, and then `rest`.
    fn with<'a>(&'a self, rest: &[&'a dyn Arg]) -> Vec<&'a dyn Arg> {
        let Self { kinds, conductances, corrections, residuals, grids, .. } = self;
        [&[kinds as &dyn Arg, conductances, corrections, residuals, grids], rest].concat()
    }
}
