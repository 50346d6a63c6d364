//! The host's side of `kernels/flock/flock.cl`.

use glam::Vec3;

use super::neighbours::grid::{self, Points};
use super::neighbours::{self, NeighbourSearch};
use super::{Descriptor, Member, MemoryUse, Setup, Solver};
use crate::Result;
use crate::cl::{Arg, Kernel};
use crate::compute::ProgramCache;
use crate::scene::{Flock, Interaction};
use crate::sim::snapshot::State;
use crate::sim::storage::Storage;

crate::structure! {
    struct FlockParameters {
        home: Vec3,
        per_home_radius: Vec3,
        predator: Vec3,
        separation: f32,
        alignment: f32,
        cohesion: f32,
        speed: f32,
        eagerness: f32,
        foresight: f32,
        home_strength: f32,
        flee_radius: f32,
        flee_strength: f32,
    }
}

pub(super) fn describe<'a>(keys: &'a Flock, setup: Setup) -> Descriptor<'a> {
    Descriptor {
        add_kernels: |variant| {
            variant.declare(neighbours::layouts().into_iter().chain([FlockParameters::layout()]));
            variant.include("kernels/flock/flock.cl");
        },
        memory: MemoryUse {
            bytes: setup.capacity.saturating_mul(grid::BYTES_PER_POINT),
            largest_buffer: setup.capacity.saturating_mul(16),
        },
        is_shared: false,
        build: Box::new(|members, programs| {
            Ok(Box::new(FlockSolver::new(keys, &members[0], programs)?))
        }),
    }
}

struct FlockSolver {
    keys: Flock,
    /// What the scene's scale multiplies distances by.
    growth: f32,
    search: NeighbourSearch,
    apply_neighbour_rules: Kernel,
    steer: Kernel,
}

impl FlockSolver {
    fn new(keys: &Flock, member: &Member, programs: &mut ProgramCache) -> Result<Self> {
        let Member { setup, program } = member;
        Ok(Self {
            keys: keys.clone(),
            growth: setup.keys.distance_at_scale(setup.scale),
            search: NeighbourSearch::new(member, programs)?,
            apply_neighbour_rules: program.kernel("apply_neighbour_rules")?,
            steer: program.kernel("steer")?,
        })
    }

    fn parameters(&self, time: f64) -> FlockParameters {
        let Flock { separation, alignment, cohesion, speed, eagerness, foresight, .. } = self.keys;
        let (home, predator) = (self.keys.home.as_ref(), self.keys.predator.as_ref());
        let path = predator.and_then(|predator| predator.path.as_ref());
        FlockParameters {
            home: home.map_or(Vec3::ZERO, |home| home.center.into()),
            per_home_radius: home.map_or(Vec3::ZERO, |home| 2.0 / Vec3::from(home.size)),
            home_strength: home.map_or(0.0, |home| home.strength),
            predator: predator.map_or(Vec3::ZERO, |predator| predator.position.into())
                + path.map_or(Vec3::ZERO, |path| path.offset(time)),
            flee_radius: predator.map_or(1.0, |predator| predator.radius),
            flee_strength: predator.map_or(0.0, |predator| predator.strength),
            separation,
            alignment,
            cohesion,
            speed,
            eagerness,
            foresight,
        }
    }
}

impl Solver for FlockSolver {
    fn accepts(&self, setup: Setup) -> bool {
        matches!(setup.keys.interaction, Some(Interaction::Flock(_)))
    }

    fn update(&mut self, setup: Setup) {
        if let Some(Interaction::Flock(keys)) = &setup.keys.interaction {
            self.keys = keys.clone();
        }
    }

    fn visit_state(&mut self, _: &mut State) -> Result<()> {
        Ok(())
    }

    fn before_advance(&mut self, storage: &Storage) -> Result<()> {
        let radius = self.keys.radius * self.growth;
        let Some((cells, _)) = self.search.gather(storage, radius)? else { return Ok(()) };
        let flock = self.parameters(storage.clock.time.into());
        let NeighbourSearch { grid, is_truncated, .. } = &self.search;
        let (Points { positions, velocities, offsets }, pulls) =
            (&grid.points, &grid.spare.positions);
        let args: [&dyn Arg; _] =
            [&flock, &cells, &grid.starts, positions, velocities, offsets, pulls, is_truncated];
        storage.run(&self.apply_neighbour_rules, grid::in_short_blocks(cells.count), &args)?;
        storage.run(&self.steer, storage.capacity, &[&flock, pulls])
    }
}
