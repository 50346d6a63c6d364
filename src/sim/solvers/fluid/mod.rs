//! The host's side of `kernels/fluid/fluid.cl`.

mod substeps;
mod whitewater;

use glam::{Vec3, Vec4};
use substeps::{MAX_SUBSTEPS, SubstepControl};
pub(crate) use whitewater::Whitewater;

use super::neighbours::grid::{self, Cells, Points};
use super::neighbours::{self, NeighbourSearch};
use super::{Descriptor, Member, MemoryUse, Setup, Solver};
use crate::cl::{Arg, Buffer};
use crate::compile::Variant;
use crate::compute::{ProgramCache, kernels};
use crate::scene::{Collider, Fluid, Force};
use crate::sim::instances::RunningInstance;
use crate::sim::snapshot::State;
use crate::sim::storage::Storage;
use crate::sim::warnings::warn;
use crate::{Error, Place, Result};

/// As in the kernels.
const MAX_NEIGHBOURS: u64 = 64;
/// In spacings: the kernel's reach of 2, and some for what comes nearer before the next search.
const SEARCH_RADIUS: f32 = 2.1;
/// Compression is summed in whole numbers, this many to 1.
const COMPRESSION_UNITS: f32 = 8192.0;
/// The share of the neighbours' velocity that a substep blends in: always, to still the
/// particles' own noise, and at most.
const MIN_BLEND: f32 = 0.02;
const MAX_BLEND: f32 = 0.4;
/// Half the kernel's second moment along an axis, in spacings squared: blend * this / dt is the viscosity.
const BLEND_TO_VISCOSITY: f32 = 0.15;
/// Particles born at random places move apart without pressure for this many substeps, and steps.
const SETTLING_SUBSTEPS: f32 = 30.0;
const SETTLING_STEPS: f32 = 2.5;

crate::structure! {
    #[derive(Default)]
    struct Substep {
        length: f32,
        /// From its start to the end of the step.
        time_left: f32,
        spacing: f32,
        blend: f32,
        cohesion: f32,
        /// The compression past which there is no more elastic response.
        max_elastic: f32,
        settling_time: f32,
        /// Ids below this were born with room enough.
        born_at_rest: u32,
        containers: u32,
    }

    /// What the kernels measure for the choice of substeps.
    #[derive(Default)]
    struct FluidStatistics {
        /// The bits of a float.
        top_speed_squared: u32,
        compression_low: u32,
        compression_high: u32,
    }
}

pub(super) fn describe<'a>(keys: &'a Fluid, setup: Setup) -> Descriptor<'a> {
    // The list, its length, the pull and the contact.
    let own_bytes = 4 * MAX_NEIGHBOURS + 4 + 16 + 16;
    let whitewater_bytes = keys
        .whitewater
        .as_ref()
        .map_or(0, |it| 32 * u64::from(whitewater::capacity(it, setup.scale)));
    Descriptor {
        add_kernels: if keys.whitewater.is_some() {
            add_kernels_with_whitewater
        } else {
            add_kernels
        },
        memory: MemoryUse {
            bytes: setup
                .capacity
                .saturating_mul(grid::BYTES_PER_POINT + own_bytes)
                .saturating_add(whitewater_bytes),
            largest_buffer: setup
                .capacity
                .saturating_add(31)
                .saturating_mul(4 * MAX_NEIGHBOURS)
                .max(whitewater_bytes),
        },
        is_shared: false,
        build: Box::new(|members, programs| {
            Ok(Box::new(FluidSolver::new(keys, &members[0], programs)?))
        }),
    }
}

fn add_kernels(variant: &mut Variant) {
    variant.declare(neighbours::layouts());
    variant.declare([Substep::layout(), FluidStatistics::layout()]);
    variant.define("COMPRESSION_UNITS", COMPRESSION_UNITS);
    variant.include("kernels/fluid/fluid.cl");
}

fn add_kernels_with_whitewater(variant: &mut Variant) {
    add_kernels(variant);
    variant.declare([whitewater::WhitewaterStep::layout()]);
    variant.include("kernels/fluid/whitewater.cl");
}

/// The spacing and the cohesion at the scene's scale, and the fewest substeps a second for them.
fn scaled(keys: &Fluid, setup: Setup) -> (f32, f32, f64) {
    let growth = setup.keys.distance_at_scale(setup.scale);
    // Surface tension goes as the cohesion times the spacing squared.
    let (spacing, cohesion) = (keys.spacing * growth, keys.cohesion / (growth * growth));
    let for_viscosity = keys.viscosity / (MAX_BLEND * BLEND_TO_VISCOSITY * spacing * spacing);
    let for_cohesion = (cohesion / (keys.compression * spacing)).sqrt();
    (spacing, cohesion, for_viscosity.max(for_cohesion).into())
}

kernels!(Kernels: list_neighbours, find_pressures, solve_constraints, invert_order, store_fluid,
    report_contacts);

struct FluidSolver {
    name: String,
    keys: Fluid,
    search: NeighbourSearch,
    kernels: Kernels,
    lists: Buffer<u32>,
    counts: Buffer<u32>,
    pulls: Buffer<Vec4>,
    contacts: Option<Buffer<Vec4>>,
    statistics: Buffer<FluidStatistics>,
    whitewater: Option<Whitewater>,
    substep: Substep,
    viscosity: f32,
    gravity: Vec3,
    control: SubstepControl,
    /// The particles in the last step, and its substeps.
    last: (u32, u32),
    has_warned: bool,
}

impl FluidSolver {
    fn new(keys: &Fluid, member: &Member, programs: &mut ProgramCache) -> Result<Self> {
        let (setup, system) = (member.setup, member.setup.keys);
        let (context, capacity) = (programs.context().clone(), setup.capacity as usize);
        let ((spacing, ..), lattice) = (scaled(keys, setup), setup.lattice);
        let room =
            Vec3::select(lattice.rows.cmpgt(glam::UVec3::ONE), lattice.pitch / spacing, Vec3::ONE);
        let is_container =
            |collider: &Collider| matches!(collider, Collider::Box(container) if container.inside);
        let contacts =
            setup.records_contacts.then(|| Buffer::new(&context, capacity)).transpose()?;
        let mut solver = Self {
            name: setup.name.into(),
            keys: keys.clone(),
            search: NeighbourSearch::new(member, programs)?,
            kernels: Kernels::of(&member.program)?,
            lists: Buffer::new(&context, capacity.next_multiple_of(32) * MAX_NEIGHBOURS as usize)?,
            counts: Buffer::new(&context, capacity)?,
            pulls: Buffer::new(&context, capacity)?,
            contacts,
            whitewater: keys
                .whitewater
                .as_ref()
                .map(|it| Whitewater::new(&member.program, whitewater::capacity(it, setup.scale)))
                .transpose()?,
            statistics: Buffer::from_slice(&context, &[FluidStatistics::default()])?,
            substep: Substep {
                spacing,
                born_at_rest: if room.element_product() > 0.98 { lattice.count } else { 0 },
                containers: system
                    .collider
                    .iter()
                    .rfold(0, |bits, c| bits << 1 | u32::from(is_container(c))),
                ..Substep::default()
            },
            viscosity: 0.0,
            gravity: Vec3::ZERO,
            control: SubstepControl { spacing: spacing.into(), ..SubstepControl::default() },
            last: (0, 0),
            has_warned: false,
        };
        solver.update(setup);
        Ok(solver)
    }

    fn list_neighbours(&self, storage: &Storage, cells: Cells) -> Result<()> {
        let NeighbourSearch { grid, is_truncated, .. } = &self.search;
        let Points { positions, velocities, offsets } = &grid.points;
        let args: [&dyn Arg; _] = [
            &self.substep,
            &cells,
            &grid.starts,
            positions,
            velocities,
            offsets,
            &self.lists,
            &self.counts,
            &self.pulls,
            is_truncated,
            &self.statistics,
        ];
        storage.run(&self.kernels.list_neighbours, grid::in_short_blocks(cells.count), &args)
    }

    fn run_substep(&self, storage: &Storage, count: u32) -> Result<()> {
        let Self { substep, lists, counts, pulls, statistics, .. } = self;
        let Points { positions, velocities, offsets } = &self.search.grid.points;
        let Points { positions: pressure_positions, velocities: pressure_velocities, .. } =
            &self.search.grid.spare;
        let (work, contacts) = (grid::in_short_blocks(count), &self.contacts.as_ref());
        let args: [&dyn Arg; _] = [
            substep,
            &count,
            positions,
            velocities,
            lists,
            counts,
            pressure_positions,
            pressure_velocities,
            statistics,
        ];
        storage.run(&self.kernels.find_pressures, work, &args)?;
        let args: [&dyn Arg; _] = [
            substep,
            &count,
            pressure_positions,
            pressure_velocities,
            lists,
            counts,
            pulls,
            offsets,
            positions,
            velocities,
            contacts,
        ];
        storage.run(&self.kernels.solve_constraints, work, &args)
    }

    fn move_whitewater(&mut self, storage: &Storage, cells: Cells) -> Result<()> {
        let Some(whitewater) = &self.whitewater else { return Ok(()) };
        if cells.count > 0 {
            self.search.grid.sort(cells, cells.count)?;
        }
        whitewater.step(storage, &self.search.grid, cells, self.substep)
    }

    /// The substeps for `count` particles in a box of `size`, and how many share a search.
    /// This waits for the device.
    fn choose_substeps(&mut self, storage: &Storage, count: u32, size: Vec3) -> Result<(u32, u32)> {
        let (queue, seconds) = (storage.context.queue(), f64::from(storage.clock.dt));
        let statistics = queue.read(&self.statistics, ..)?[0];
        let compression_sum =
            u64::from(statistics.compression_high) << 32 | u64::from(statistics.compression_low);
        let samples = f64::from(self.last.0) * f64::from(self.last.1);
        let compression = compression_sum as f64 / f64::from(COMPRESSION_UNITS) / samples.max(1.0);
        let top_speed = f64::from(f32::from_bits(statistics.top_speed_squared).sqrt());
        queue.write(&self.statistics, 0, &[FluidStatistics::default()])?;

        self.control.adapt(compression, seconds);
        if count / 2 >= self.last.0 {
            // One far particle does not make the fluid deep.
            let tallest =
                8.0 * (count as f32).cbrt() * self.substep.spacing * self.gravity.length();
            self.control.raise_for_depth(self.gravity.abs().dot(size).min(tallest).into());
        }
        let needed = self.control.substeps(top_speed, seconds);
        if needed > MAX_SUBSTEPS {
            let message = format!(
                "the fluid needs {needed} substeps in a step of {seconds:.4} s, and the limit is {MAX_SUBSTEPS}; lower `dt`, its `viscosity` or its speed, or raise `substeps` or `spacing`"
            );
            if self.last.0 == 0 {
                return Err(Error::input(Place::named(&self.name), message));
            } else if !std::mem::replace(&mut self.has_warned, true) {
                warn(format_args!("{}: {message}", self.name));
            }
        }
        let substeps = needed.min(MAX_SUBSTEPS);
        log::debug!(
            "{}: {substeps} substeps, mean compression {compression:.4}, top speed {top_speed:.2}",
            self.name
        );
        Ok((substeps as u32, self.control.between_searches(top_speed, seconds / substeps)))
    }
}

impl Solver for FluidSolver {
    /// A fluid that needs too many substeps is left to a fresh start, which refuses it with the reason.
    fn accepts(&self, setup: Setup) -> bool {
        setup.keys.fluid().is_some_and(|keys| {
            let (.., least_rate) = scaled(keys, setup);
            let shape =
                |it: &Fluid| (it.spacing, it.fill, it.whitewater.as_ref().map(|it| it.count));
            shape(&self.keys) == shape(keys) && least_rate * setup.step_length <= MAX_SUBSTEPS
        })
    }

    fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.substep.length)?;
        state.value(&mut self.control.rate)?;
        state.value(&mut self.last)?;
        self.whitewater.as_ref().map_or(Ok(()), |it| state.buffer(&it.particles))?;
        state.buffer(&self.statistics)
    }

    /// Whitewater ends with its instance.
    fn follow(&mut self, instance: Option<RunningInstance>) -> Result<()> {
        let is_stale = instance.is_none_or(|it| it.age <= 0.0);
        self.whitewater.as_ref().filter(|_| is_stale).map_or(Ok(()), |it| it.particles.clear())
    }

    fn whitewater(&self) -> Option<&Whitewater> {
        self.whitewater.as_ref()
    }

    fn update(&mut self, setup: Setup) {
        let Some(keys) = setup.keys.fluid() else { return };
        let gravities = setup.keys.force.iter().filter_map(|force| match force {
            Force::Gravity(gravity) => Some(Vec3::from(gravity.acceleration)),
            _ => None,
        });
        (self.gravity, self.viscosity) = (gravities.sum(), keys.viscosity);
        (_, self.substep.cohesion, self.control.least_rate) = scaled(keys, setup);
        self.substep.max_elastic = (5.0 * keys.compression).max(0.05);
        self.control.compression = keys.compression.into();
        if let Some((whitewater, keys)) = self.whitewater.as_mut().zip(keys.whitewater.as_ref()) {
            whitewater.update(keys, self.substep.spacing, self.gravity);
        }
    }

    fn before_advance(&mut self, storage: &Storage) -> Result<()> {
        let (spacing, dt) = (self.substep.spacing, storage.clock.dt);
        let Some((cells, size)) = self.search.gather(storage, SEARCH_RADIUS * spacing)? else {
            return self.move_whitewater(storage, Cells::new(spacing, Vec3::ZERO, 0));
        };
        self.substep.time_left = dt;
        self.substep.settling_time =
            (SETTLING_STEPS * dt).max(SETTLING_SUBSTEPS * self.substep.length);
        self.list_neighbours(storage, cells)?;
        let (substeps, between_searches) = self.choose_substeps(storage, cells.count, size)?;
        self.last = (cells.count, substeps);

        let length = dt / substeps as f32;
        let blend = self.viscosity * length / (BLEND_TO_VISCOSITY * spacing * spacing);
        self.substep.length = length;
        self.substep.blend = blend.clamp(MIN_BLEND, MAX_BLEND);
        for done in 0..substeps {
            self.substep.time_left = (substeps - done) as f32 * length;
            if done > 0 && done % between_searches == 0 {
                self.search.grid.sort(cells, cells.count)?;
                self.list_neighbours(storage, cells)?;
            }
            self.run_substep(storage, cells.count)?;
        }
        let Points { positions, velocities, offsets } = &self.search.grid.points;
        let places = &self.search.grid.spare.offsets;
        storage.run(&self.kernels.invert_order, cells.count, &[&cells.count, offsets, places])?;
        storage.run(
            &self.kernels.store_fluid,
            storage.capacity,
            &[places, positions, velocities],
        )?;
        self.move_whitewater(storage, cells)
    }

    fn after_advance(&mut self, storage: &Storage) -> Result<()> {
        let Some(contacts) = &self.contacts else { return Ok(()) };
        storage.run(&self.kernels.report_contacts, storage.capacity, &[contacts])
    }
}
