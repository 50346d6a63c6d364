//! Smoke: air on a grid, which carries its system's particles and flows around its colliders.

mod flow;
mod grid;
mod pressure;
#[cfg(test)]
mod tests;

use flow::Flow;
pub(crate) use flow::SmokeParameters;
use glam::Vec3;
use grid::Grid;
pub(crate) use grid::GridLaunch;

use super::{Descriptor, Member, MemoryUse, Setup, Solver};
use crate::compile::Collider;
use crate::compute::{ProgramCache, kernels};
use crate::scene::{Interaction, MAX_COLLIDERS};
use crate::sim::snapshot::State;
use crate::sim::storage::Storage;
use crate::{Result, cl, scene};

kernels!(SystemKernels: drag_particles, mark_obstacles, move_obstacles);

pub(crate) struct SmokeSolver {
    keys: scene::Smoke,
    flow: Flow,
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

pub(super) fn describe<'a>(keys: &'a scene::Smoke, setup: Setup) -> Descriptor<'a> {
    let (grid, _) = Grid::of(keys, setup.wanted_scale);
    // Drawing takes two copies of an RGBA16F texture, and three floats a cell at half the resolution.
    let drawing = 2 * 8 * grid.cells() + 4 * grid.halved().planes(3);
    Descriptor {
        add_kernels: |variant| {
            variant.declare([SmokeParameters::layout()]);
            variant.include("kernels/smoke/system.cl");
        },
        memory: MemoryUse {
            bytes: (Flow::bytes(grid) + drawing) as u64,
            largest_buffer: 4 * grid.planes(flow::FIELDS) as u64,
        },
        is_shared: false,
        build: Box::new(|members, programs| {
            Ok(Box::new(SmokeSolver::new(keys, &members[0], programs)?))
        }),
    }
}

fn parameters_of(keys: &scene::Smoke, setup: Setup) -> SmokeParameters {
    SmokeParameters::new(keys, setup.wanted_scale, setup.step_length as f32, setup.seed)
}

/// The kernels that work on the grid alone. They are the same for every scene.
fn grid_program(programs: &mut ProgramCache) -> Result<(GridLaunch, cl::Program)> {
    let launch = GridLaunch::on(programs.context());
    let mut variant = launch.variant("kernels/smoke/flow.cl");
    variant.include("kernels/smoke/pressure.cl");
    variant.define("PASSES", pressure::PASSES);
    variant.declare([SmokeParameters::layout(), flow::SourceParameters::layout()]);
    Ok((launch, programs.build("the smoke solver", variant)?))
}

impl SmokeSolver {
    fn new(keys: &scene::Smoke, member: &Member, programs: &mut ProgramCache) -> Result<Self> {
        let (launch, grid_program) = grid_program(programs)?;
        Ok(Self {
            keys: keys.clone(),
            flow: Flow::new(&launch, &grid_program, parameters_of(keys, member.setup))?,
            kernels: SystemKernels::of(&member.program)?,
            marked: [Collider::default(); MAX_COLLIDERS],
        })
    }

    pub fn keys(&self) -> &scene::Smoke {
        &self.keys
    }

    pub fn parameters(&self) -> SmokeParameters {
        self.flow.parameters
    }

    /// As `kernels/smoke/grid.cl` lays them out.
    pub fn fields(&self) -> &cl::Buffer<f32> {
        &self.flow.fields
    }

    pub fn bounds(&self) -> SmokeBox {
        let SmokeParameters { grid, first_center, cell, .. } = self.flow.parameters;
        SmokeBox { low_corner: first_center - cell / 2.0, cells: grid.size.as_uvec3().into(), cell }
    }
}

impl Solver for SmokeSolver {
    /// It needs the same grid, and room for as many sources.
    fn accepts(&self, setup: Setup) -> bool {
        let shape =
            |it: &scene::Smoke| (it.center, it.size, it.resolution, it.walls, it.source.len());
        matches!(&setup.keys.interaction, Some(Interaction::Smoke(keys)) if shape(keys) == shape(&self.keys))
    }

    fn update(&mut self, setup: Setup) {
        if let Some(Interaction::Smoke(keys)) = &setup.keys.interaction {
            (self.keys, self.flow.parameters) = (keys.clone(), parameters_of(keys, setup));
        }
    }

    fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.marked)?;
        self.flow.visit_state(state)
    }

    fn before_advance(&mut self, storage: &Storage) -> Result<()> {
        let Self { keys, flow, kernels, .. } = self;
        let (parameters, cells) = (flow.parameters, flow.parameters.grid.cells() as u32);
        let colliders = storage.settings().colliders;
        if std::mem::replace(&mut self.marked, colliders) != colliders {
            storage.run(
                &kernels.mark_obstacles,
                cells,
                &[&parameters, &cells, &flow.pressure.kinds],
            )?;
            flow.pressure.coarsen_kinds()?;
        }
        flow.advect(&keys.source, storage.clock.time, storage.clock.dt)?;
        if colliders.iter().any(|collider| collider.velocity != Vec3::ZERO) {
            let kinds = &flow.pressure.kinds;
            storage.run(
                &kernels.move_obstacles,
                cells,
                &[&parameters, &cells, kinds, &flow.fields],
            )?;
        }
        flow.project(keys.cycles)?;
        storage.run(
            &kernels.drag_particles,
            storage.capacity,
            &[&parameters, &flow.fields, &keys.coupling],
        )
    }

    fn smoke(&self) -> Option<&SmokeSolver> {
        Some(self)
    }
}
