//! Smoke: air on a grid, which carries its system's particles and flows around its colliders.

mod detail;
mod flow;
mod grid;
mod pressure;
#[cfg(test)]
mod tests;

use detail::NoiseCoordinates;
pub(crate) use flow::SmokeParameters;
use flow::{Flow, Instant};
use glam::Vec3;
pub(crate) use grid::{Grid, GridLaunch};

use super::{Descriptor, Member, MemoryUse, Setup, Solver};
use crate::compile::Collider;
use crate::compute::{ProgramCache, kernels};
use crate::scene::{Interaction, MAX_COLLIDERS};
use crate::sim::instances::{InstanceKey, RunningInstance};
use crate::sim::snapshot::State;
use crate::sim::storage::Storage;
use crate::{Result, cl, scene};

kernels!(SystemKernels: drag_particles, mark_obstacles, move_obstacles);

pub(crate) struct SmokeSolver {
    keys: scene::Smoke,
    flow: Flow,
    noise_coordinates: Option<NoiseCoordinates>,
    kernels: SystemKernels,
    /// The colliders and the box's offset, as the grid's solid cells have them.
    marked: ([Collider; MAX_COLLIDERS], Vec3),
    owner: Owner,
}

/// Whose box it is.
#[derive(Clone, Copy)]
enum Owner {
    Scene,
    /// A loaded effect, and its instance if it has one.
    Effect(Option<RunningInstance>),
}

impl Owner {
    fn instance(self) -> Option<RunningInstance> {
        match self {
            Self::Scene => None,
            Self::Effect(instance) => instance,
        }
    }

    fn key(self) -> Option<InstanceKey> {
        self.instance().map(|it| it.key)
    }

    fn offset(self) -> Vec3 {
        self.instance().map_or(Vec3::ZERO, |it| it.position)
    }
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
    // Detail takes eight pairs of halves a cell, and the coordinates of its noise.
    let fine = if keys.detail > 0.0 { 32 * grid.cells() } else { 0 };
    // Physical lighting takes a float a cell, and 16 at half the resolution.
    let lighting =
        if keys.is_physical() { 4 * grid.planes(1) + 4 * grid.halved().planes(16) } else { 0 };
    let planes = flow::planes(keys);
    Descriptor {
        add_kernels: |variant| {
            variant.declare([SmokeParameters::layout()]);
            variant.include("kernels/smoke/system.cl");
        },
        memory: MemoryUse {
            bytes: (Flow::bytes(grid, planes) + drawing + lighting + fine + fine / 4) as u64,
            largest_buffer: fine.max(4 * grid.planes(planes)) as u64,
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
    variant.include("kernels/smoke/combustion.cl");
    variant.include("kernels/smoke/detail.cl");
    variant.define("PASSES", pressure::PASSES);
    variant.declare([
        SmokeParameters::layout(),
        flow::SourceParameters::layout(),
        flow::Burning::layout(),
    ]);
    Ok((launch, programs.build("the smoke solver", variant)?))
}

impl SmokeSolver {
    fn new(keys: &scene::Smoke, member: &Member, programs: &mut ProgramCache) -> Result<Self> {
        let (launch, grid_program) = grid_program(programs)?;
        let parameters = parameters_of(keys, member.setup);
        let coordinates = || NoiseCoordinates::new(&launch, &grid_program, parameters.grid);
        Ok(Self {
            keys: keys.clone(),
            flow: Flow::new(&launch, &grid_program, keys, parameters)?,
            noise_coordinates: (keys.detail > 0.0).then(coordinates).transpose()?,
            kernels: SystemKernels::of(&member.program)?,
            marked: ([Collider::default(); MAX_COLLIDERS], Vec3::ZERO),
            owner: Owner::Scene,
        })
    }

    pub fn keys(&self) -> &scene::Smoke {
        &self.keys
    }

    /// With the box where it is in the world.
    pub fn parameters(&self) -> SmokeParameters {
        let first_center = self.flow.parameters.first_center + self.owner.offset();
        SmokeParameters { first_center, ..self.flow.parameters }
    }

    /// How far the box and its sources are from where its keys put them.
    pub fn offset(&self) -> Vec3 {
        self.owner.offset()
    }

    /// With `detail`, the two sets of `kernels/smoke/detail.cl`, and the weight of the first.
    pub fn noise_coordinates(&self) -> Option<(&cl::Buffer<glam::Vec4>, f32)> {
        self.noise_coordinates.as_ref().map(|it| (&it.offsets, it.first_weight()))
    }

    /// As `kernels/smoke/grid.cl` lays them out.
    pub fn fields(&self) -> &cl::Buffer<f32> {
        &self.flow.fields
    }

    pub fn bounds(&self) -> SmokeBox {
        let SmokeParameters { grid, first_center, cell, .. } = self.parameters();
        SmokeBox { low_corner: first_center - cell / 2.0, cells: grid.size.as_uvec3().into(), cell }
    }
}

impl Solver for SmokeSolver {
    /// It needs the same grid, and room for as many sources.
    fn accepts(&self, setup: Setup) -> bool {
        let shape = |it: &scene::Smoke| {
            let buffers = (it.source.len(), it.combustion.is_some(), it.detail > 0.0);
            (it.center, it.size, it.resolution, it.walls, buffers)
        };
        matches!(&setup.keys.interaction, Some(Interaction::Smoke(keys)) if shape(keys) == shape(&self.keys))
    }

    fn update(&mut self, setup: Setup) {
        if let Some(Interaction::Smoke(keys)) = &setup.keys.interaction {
            (self.keys, self.flow.parameters) = (keys.clone(), parameters_of(keys, setup));
        }
    }

    fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.marked)?;
        state.value(&mut self.owner)?;
        self.noise_coordinates.as_mut().map_or(Ok(()), |it| it.visit_state(state))?;
        self.flow.visit_state(state)
    }

    /// Each instance starts with clear, still air, and leaves none behind.
    fn follow(&mut self, instance: Option<RunningInstance>) -> Result<()> {
        let before = std::mem::replace(&mut self.owner, Owner::Effect(instance));
        if before.key() == self.owner.key() {
            return Ok(());
        }
        self.noise_coordinates.as_mut().map_or(Ok(()), NoiseCoordinates::clear)?;
        self.flow.clear()
    }

    fn before_advance(&mut self, storage: &Storage) -> Result<()> {
        let parameters = self.parameters();
        let Self { keys, flow, kernels, owner, .. } = self;
        let (cells, dt) = (parameters.grid.cells() as u32, storage.clock.dt);
        let colliders = storage.settings().colliders;
        let offset = if colliders == [Collider::default(); MAX_COLLIDERS] {
            Vec3::ZERO
        } else {
            owner.offset()
        };
        if std::mem::replace(&mut self.marked, (colliders, offset)) != (colliders, offset) {
            storage.run(
                &kernels.mark_obstacles,
                cells,
                &[&parameters, &cells, &flow.pressure.kinds],
            )?;
            flow.pressure.coarsen_kinds()?;
        }
        let (time, is_emitting) = match *owner {
            Owner::Scene => (storage.clock.time, true),
            Owner::Effect(instance) => instance.map_or((0.0, false), |it| (it.age, it.is_emitting)),
        };
        flow.advect(keys, Instant { time, dt, is_emitting })?;
        if colliders.iter().any(|collider| collider.velocity != Vec3::ZERO) {
            let kinds = &flow.pressure.kinds;
            storage.run(
                &kernels.move_obstacles,
                cells,
                &[&parameters, &cells, kinds, &flow.fields],
            )?;
        }
        flow.project(keys.cycles)?;
        if let Some(coordinates) = &mut self.noise_coordinates {
            coordinates.advect(flow, dt)?;
        }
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
