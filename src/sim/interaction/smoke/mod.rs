//! Smoke: air on a grid, which carries its system's particles and flows around its colliders.

mod flow;
mod grid;
mod light;
mod pressure;
#[cfg(test)]
mod tests;

use flow::{Air, Flow};
use glam::Vec3;
use grid::{Grid, Tiles};
use light::Lighting;

use super::{Needs, Solver, kernels};
use crate::scene::{Interaction, MAX_COLLIDERS};
use crate::sim::colliders::Collider;
use crate::sim::plan::Plan;
use crate::sim::program::{Programs, Recipe, kernel_files};
use crate::sim::store::Store;
use crate::{Result, cl, scene};

kernels!(SystemKernels: take_air, mark_obstacles, move_obstacles);

pub(crate) struct Smoke {
    keys: scene::Smoke,
    flow: Flow,
    lighting: Lighting,
    kernels: SystemKernels,
    /// The colliders as the grid's solid cells have them.
    marked: [Collider; MAX_COLLIDERS],
}

/// Where a grid of smoke is in the world.
pub(crate) struct SmokeBox {
    pub low_corner: Vec3,
    pub cells: [u32; 3],
    /// The side of a cell.
    pub cell: f32,
}

/// `scale` multiplies the number of cells.
pub(super) fn needs(keys: &scene::Smoke, scale: f64, recipe: &mut Recipe) -> Needs {
    let (grid, _) = Grid::of(keys, scale);
    recipe.structs([Air::layout()]);
    Needs {
        has_pull: true,
        has_drag: true,
        files: kernel_files!["smoke/grid.cl", "smoke/system.cl"].into(),
        bytes: (Flow::bytes(grid) + Lighting::bytes(grid)) as u64,
        largest_buffer: 4 * grid.planes(flow::FIELDS) as u64,
        ..Needs::default()
    }
}

/// Whether the two have one grid, and room for as many sources.
pub(super) fn can_become(old: &scene::Smoke, new: &scene::Smoke) -> bool {
    let frame = |it: &scene::Smoke| (it.center, it.size, it.resolution, it.walls, it.source.len());
    frame(old) == frame(new)
}

fn air(keys: &scene::Smoke, plan: &Plan) -> Air {
    let seed = plan.settings.key.x ^ plan.settings.key.y;
    Air::new(keys, plan.wanted_scale, plan.step_length as f32, seed)
}

/// The kernels that work on the grid alone. They are the same for every scene.
fn grid_program(programs: &mut Programs) -> Result<(Tiles, &cl::Program)> {
    let (tiles, mut recipe) = (Tiles::on(programs.context()), Recipe::default());
    for (name, side) in ["TILE_X", "TILE_Y", "TILE_Z"].into_iter().zip(tiles.tile) {
        recipe.define(name, side);
    }
    recipe.define("PASSES", pressure::PASSES);
    recipe.structs([Air::layout(), flow::Source::layout(), light::Shading::layout()]);
    recipe.files(kernel_files!["random.cl", "noise.cl", "smoke/grid.cl", "smoke/cells.cl"]);
    recipe.files(kernel_files!["smoke/flow.cl", "smoke/pressure.cl", "smoke/light.cl"]);
    Ok((tiles, programs.build("the smoke solver", recipe)?))
}

impl Smoke {
    /// `program` is the system's own.
    pub(super) fn new(
        keys: &scene::Smoke,
        plan: &Plan,
        program: &cl::Program,
        programs: &mut Programs,
    ) -> Result<Self> {
        let air = air(keys, plan);
        let (tiles, grid_program) = grid_program(programs)?;
        Ok(Self {
            keys: keys.clone(),
            flow: Flow::new(&tiles, grid_program, air)?,
            lighting: Lighting::new(&tiles, grid_program, air.grid)?,
            kernels: SystemKernels::of(program)?,
            marked: [Collider::default(); MAX_COLLIDERS],
        })
    }

    pub fn keys(&self) -> &scene::Smoke {
        &self.keys
    }

    pub fn place(&self) -> SmokeBox {
        let Air { grid, first_middle, cell, .. } = self.flow.air;
        SmokeBox { low_corner: first_middle - cell / 2.0, cells: grid.size.as_uvec3().into(), cell }
    }

    /// Fills an RGBA16F image of the grid's size, as `kernels/smoke/light.cl` describes.
    pub fn paint(&self, towards_light: Vec3, image: &cl::Image) -> Result<()> {
        self.lighting.paint((&self.flow, &self.keys), towards_light, image)
    }
}

impl Solver for Smoke {
    fn update(&mut self, system: &scene::System, plan: &Plan) {
        if let Some(Interaction::Smoke(keys)) = &system.interaction {
            (self.keys, self.flow.air) = (keys.clone(), air(keys, plan));
        }
    }

    fn before_advance(&mut self, store: &Store) -> Result<()> {
        let Self { keys, flow, kernels, .. } = self;
        let (air, cells) = (flow.air, flow.air.grid.cells() as u32);
        let colliders = store.settings().colliders;
        if std::mem::replace(&mut self.marked, colliders) != colliders {
            store.run(&kernels.mark_obstacles, cells, &[&air, &cells, &flow.pressure.kinds])?;
            flow.pressure.adopt_kinds()?;
        }
        flow.advect(&keys.source, store.frame.time, store.frame.dt)?;
        if colliders.iter().any(|collider| collider.velocity != Vec3::ZERO) {
            let kinds = &flow.pressure.kinds;
            store.run(&kernels.move_obstacles, cells, &[&air, &cells, kinds, &flow.fields])?;
        }
        flow.project(keys.cycles)?;
        store.run(&kernels.take_air, store.capacity, &[&air, &flow.fields, &keys.coupling])
    }

    fn smoke(&self) -> Option<&Smoke> {
        Some(self)
    }
}
