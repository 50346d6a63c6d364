//! The host's side of `kernels/flock.cl`.

use glam::Vec3;

use super::crowd::{self, Crowd};
use super::grid::{self, Points};
use super::{Needs, Solver};
use crate::Result;
use crate::cl::{self, Arg, Kernel};
use crate::scene::{Flock, Interaction, System};
use crate::sim::plan::Plan;
use crate::sim::program::{Programs, Recipe, kernel_files};
use crate::sim::store::Store;

crate::structure! {
    struct Steering {
        home: Vec3,
        per_home_radius: Vec3,
        predator: Vec3,
        separation: f32,
        alignment: f32,
        cohesion: f32,
        speed: f32,
        eagerness: f32,
        foresight: f32,
        homing: f32,
        alarm_radius: f32,
        fear: f32,
    }
}

pub(super) fn needs(capacity: u64, recipe: &mut Recipe) -> Needs {
    recipe.structs(crowd::layouts().into_iter().chain([Steering::layout()]));
    Needs {
        has_pull: true,
        has_drag: true,
        files: kernel_files!["neighbours.cl", "crowd.cl", "flock.cl"].into(),
        bytes: capacity.saturating_mul(grid::BYTES_PER_POINT),
        largest_buffer: capacity.saturating_mul(16),
        ..Needs::default()
    }
}

pub(super) struct FlockSolver {
    keys: Flock,
    /// What the scene's scale multiplies distances by.
    growth: f32,
    crowd: Crowd,
    watch_neighbours: Kernel,
    steer: Kernel,
}

impl FlockSolver {
    pub fn new(
        (system, keys): (&System, &Flock),
        plan: &Plan,
        program: &cl::Program,
        programs: &mut Programs,
    ) -> Result<Self> {
        Ok(Self {
            keys: keys.clone(),
            growth: system.distance_at_scale(plan.scale),
            crowd: Crowd::new(plan, program, programs)?,
            watch_neighbours: program.kernel("watch_neighbours")?,
            steer: program.kernel("steer")?,
        })
    }

    fn steering(&self, time: f64) -> Steering {
        let Flock { separation, alignment, cohesion, speed, eagerness, foresight, .. } = self.keys;
        let (home, predator) = (self.keys.home.as_ref(), self.keys.predator.as_ref());
        let path = predator.and_then(|predator| predator.path.as_ref());
        Steering {
            home: home.map_or(Vec3::ZERO, |home| home.center.into()),
            per_home_radius: home.map_or(Vec3::ZERO, |home| 2.0 / Vec3::from(home.size)),
            homing: home.map_or(0.0, |home| home.strength),
            predator: predator.map_or(Vec3::ZERO, |predator| predator.position.into())
                + path.map_or(Vec3::ZERO, |path| path.offset(time)),
            alarm_radius: predator.map_or(1.0, |predator| predator.radius),
            fear: predator.map_or(0.0, |predator| predator.strength),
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
    fn update(&mut self, system: &System, _: &Plan) {
        if let Some(Interaction::Flock(keys)) = &system.interaction {
            self.keys = keys.clone();
        }
    }

    fn before_advance(&mut self, store: &Store) -> Result<()> {
        let radius = self.keys.radius * self.growth;
        let Some((cells, _)) = self.crowd.gather(store, radius)? else { return Ok(()) };
        let steering = self.steering(store.frame.time.into());
        let Crowd { grid, is_crowded, .. } = &self.crowd;
        let (Points { positions, velocities, offsets }, pulls) =
            (&grid.points, &grid.spare.positions);
        let args: [&dyn Arg; _] =
            [&steering, &cells, &grid.starts, positions, velocities, offsets, pulls, is_crowded];
        store.run(&self.watch_neighbours, grid::in_short_blocks(cells.count), &args)?;
        store.run(&self.steer, store.capacity, &[&steering, pulls])
    }
}
