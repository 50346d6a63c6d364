//! The host's side of `kernels/smoke/flow.cl`.

mod combustion;

use combustion::Burner;
pub(super) use combustion::Burning;
use glam::{Vec2, Vec3, Vec4};

use super::grid::{Grid, GridLaunch};
use super::pressure::Pressure;
use crate::Result;
use crate::cl::{self, Buffer};
use crate::compute::kernels;
use crate::scene::{self, SmokeSource, Walls};
use crate::sim::snapshot::State;

/// The planes of a buffer of fields, without that of fuel.
const FIELDS: usize = 5;
/// How fast air in a source takes on its velocity, per second.
const SOURCE_RELAXATION_RATE: f32 = 30.0;
/// How many of its own eddies pass through a source in a second.
const FLICKER_RATE: f32 = 3.0;
/// More confinement than this in one step would feed on itself.
const MAX_CONFINEMENT: f32 = 0.5;
/// How many of its eddies rise past a place in a second.
const TURBULENCE_RATE: f32 = 1.5;

/// The planes of a buffer of fields.
pub(super) fn planes(keys: &scene::Smoke) -> usize {
    FIELDS + usize::from(keys.combustion.is_some())
}

/// The step of `dt` that ends at `time`.
#[derive(Clone, Copy)]
pub(super) struct Instant {
    pub time: f32,
    pub dt: f32,
    /// Whether sources may be on.
    pub is_emitting: bool,
}

crate::structure! {
    /// A grid's numbers, in cells and steps.
    pub(crate) struct SmokeParameters {
        pub grid: Grid,
        /// The middle of the first cell and the side of a cell, in the world's units.
        pub first_center: Vec3,
        pub cell: f32,
        /// The range of cells that are sampled. It takes in the margin where a side is open.
        pub lowest: Vec3,
        pub highest: Vec3,
        /// The shares of density and heat that a step leaves.
        pub kept: Vec2,
        pub buoyancy: f32,
        pub weight: f32,
        pub confinement: f32,
        pub sources: u32,
        pub seed: u32,
    }

    /// A source during one step, in cells and steps.
    pub(super) struct SourceParameters {
        pub position: Vec3,
        pub velocity: Vec3,
        /// How far its noise has moved.
        pub drift: Vec3,
        /// Density and heat.
        pub amounts: Vec2,
        pub fuel: f32,
        pub per_radius: f32,
        /// The share of the way to `velocity` that air goes.
        pub relaxation: f32,
        pub gusts: f32,
        pub flicker: f32,
    }
}

impl SmokeParameters {
    /// `dt` is the length of a step.
    pub fn new(keys: &scene::Smoke, scale: f64, dt: f32, seed: u32) -> Self {
        let (grid, cell) = Grid::of(keys, scale);
        let last = (grid.size - 1).as_vec3();
        let (open_below, open_above) = match keys.walls {
            Walls::None => (Vec3::ONE, Vec3::ONE),
            Walls::Floor => (Vec3::ONE.with_y(0.0), Vec3::ONE),
            Walls::All => (Vec3::ZERO, Vec3::ZERO),
        };
        // Rounding to whole cells leaves the floor where it is.
        let centered = Vec3::from(keys.center) - last * cell / 2.0;
        Self {
            grid,
            first_center: centered.with_y(keys.corners()[0].y + cell / 2.0),
            cell,
            lowest: -open_below,
            highest: last + open_above,
            kept: (-dt * Vec2::new(keys.fading, keys.cooling)).exp(),
            buoyancy: keys.buoyancy * dt * dt / cell,
            weight: keys.weight * dt * dt / cell,
            confinement: (keys.vorticity * dt).min(MAX_CONFINEMENT),
            sources: keys.source.len() as u32,
            seed,
        }
    }

    fn source(
        &self,
        keys: &SmokeSource,
        Instant { time, dt, is_emitting }: Instant,
    ) -> SourceParameters {
        let strength = f32::from(u8::from(is_emitting && keys.is_on(time, dt)));
        let velocity = Vec3::from(keys.velocity.unwrap_or_default()) * dt / self.cell;
        SourceParameters {
            position: (Vec3::from(keys.position) - self.first_center) / self.cell,
            velocity,
            drift: Vec3::Y * FLICKER_RATE * time + (Vec3::from(keys.position) / keys.radius) % 64.0,
            amounts: Vec2::new(keys.density, keys.heat) * strength,
            fuel: keys.fuel * strength,
            per_radius: (self.cell / keys.radius).min(1.0),
            relaxation: keys
                .velocity
                .map_or(0.0, |_| -(-SOURCE_RELAXATION_RATE * dt).exp_m1() * strength),
            gusts: keys.flicker * velocity.length(),
            flicker: keys.flicker,
        }
    }
}

kernels!(Kernels: mark_boundary, find_curl, find_forces, add_turbulence, kick, trace, predict, correct, project);

pub(super) struct Flow {
    pub parameters: SmokeParameters,
    pub fields: Buffer<f32>,
    pub pressure: Pressure,
    /// The forces, and later the prediction.
    pub between: Buffer<f32>,
    pub next: Buffer<f32>,
    /// The vorticity, and later the velocity of arrival.
    pub vectors: Buffer<Vec4>,
    recent_pressure: Buffer<f32>,
    pub sources: Buffer<SourceParameters>,
    burner: Option<Burner>,
    kernels: Kernels,
    pub launch: GridLaunch,
}

impl Flow {
    pub fn bytes(grid: Grid, planes: usize) -> usize {
        4 * grid.planes(3 * planes + 4 + 2) + Pressure::bytes(grid)
    }

    /// Clear, still air.
    pub fn new(
        launch: &GridLaunch,
        program: &cl::Program,
        keys: &scene::Smoke,
        parameters: SmokeParameters,
    ) -> Result<Self> {
        let (context, grid) = (&launch.context, parameters.grid);
        let flow = Self {
            parameters,
            fields: Buffer::new(context, grid.planes(planes(keys)))?,
            pressure: Pressure::new(launch, program, grid)?,
            between: Buffer::new(context, grid.planes(planes(keys)))?,
            next: Buffer::new(context, grid.planes(planes(keys)))?,
            vectors: Buffer::new(context, grid.planes(1))?,
            recent_pressure: Buffer::new(context, grid.planes(1))?,
            sources: Buffer::new(context, parameters.sources.max(1) as usize)?,
            burner: keys.combustion.as_ref().map(|_| Burner::new(program, grid)).transpose()?,
            kernels: Kernels::of(program)?,
            launch: launch.clone(),
        };
        launch.run(
            &flow.kernels.mark_boundary,
            grid.size + 2,
            (parameters, &flow.pressure.kinds),
        )?;
        flow.pressure.coarsen_kinds()?;
        Ok(flow)
    }

    pub fn clear(&self) -> Result<()> {
        [&self.fields, &self.recent_pressure, &self.pressure.values]
            .into_iter()
            .try_for_each(Buffer::clear)
    }

    /// A step, up to the projection.
    pub fn advect(&mut self, keys: &scene::Smoke, instant: Instant) -> Result<()> {
        let now = Vec::from_iter(keys.source.iter().map(|it| self.parameters.source(it, instant)));
        self.launch.context.queue().write(&self.sources, 0, &now)?;
        let Self { fields, between, next, vectors, sources, kernels, launch, .. } = &*self;
        let (parameters, kinds) = (self.parameters, &self.pressure.kinds);
        let (cells, faces) = (parameters.grid.size, parameters.grid.size + 1);
        if parameters.confinement > 0.0 {
            launch.run(&kernels.find_curl, cells, (parameters, fields, vectors))?;
        }
        launch.run(&kernels.find_forces, cells, (parameters, sources, fields, vectors, between))?;
        if keys.turbulence > 0.0 || keys.wind != [0.0; 3] {
            let to_cells = instant.dt * instant.dt / parameters.cell;
            let (wind, strength) = (Vec3::from(keys.wind) * to_cells, keys.turbulence * to_cells);
            let (frequency, drift) =
                (parameters.cell / keys.turbulence_size, TURBULENCE_RATE * instant.time);
            launch.run(
                &kernels.add_turbulence,
                cells,
                (parameters, wind, strength, frequency, drift, fields, between),
            )?;
        }
        launch.run(
            &kernels.kick,
            faces,
            (parameters, kinds, between, &self.recent_pressure, fields),
        )?;
        launch.run(&kernels.trace, cells, (parameters, fields, vectors))?;
        launch.run(&kernels.predict, faces, (parameters, kinds, vectors, fields, between))?;
        launch.run(
            &kernels.correct,
            faces,
            (parameters, sources, kinds, vectors, fields, between, next),
        )?;
        if let Some((burner, combustion)) = self.burner.as_ref().zip(keys.combustion.as_ref()) {
            burner.burn(self, combustion, instant.dt)?;
        }
        std::mem::swap(&mut self.fields, &mut self.next);
        Ok(())
    }

    pub fn visit_state(&self, state: &mut State) -> Result<()> {
        state.buffer(&self.fields)?;
        state.buffer(&self.recent_pressure)?;
        self.pressure.visit_state(state)
    }

    /// Takes the divergence out of the velocity, but for that of burning fuel.
    pub fn project(&self, cycles: u32) -> Result<()> {
        let Self { parameters, fields, pressure, recent_pressure, .. } = self;
        pressure.solve(fields, self.burner.as_ref().map(|it| &it.expansions), cycles)?;
        let args = (*parameters, &pressure.kinds, &pressure.values, recent_pressure, fields);
        self.launch.run(&self.kernels.project, parameters.grid.size + 1, args)
    }
}
