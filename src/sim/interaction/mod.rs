//! Particles that act on each other. Each kind has an arm in `describe`, `can_become` and `solver`.

mod crowd;
mod flock;
mod fluid;
mod gravity;
mod grid;
mod lattice;
mod pace;
mod smoke;

use flock::FlockSolver;
use fluid::FluidSolver;
pub(super) use gravity::{Gravity, stars};
pub(super) use lattice::Lattice;
pub(crate) use smoke::{Smoke, SmokeBox};

use super::plan::Plan;
use super::program::{Programs, Recipe};
use super::store::Store;
use crate::scene::{Interaction, System};
use crate::{Result, cl};

/// Declares a struct of kernels, each in the field of its name.
macro_rules! kernels {
    ($name:ident: $($kernel:ident),+ $(,)?) => {
        struct $name {$($kernel: $crate::cl::Kernel,)+}

        impl $name {
            fn of(program: &$crate::cl::Program) -> $crate::Result<Self> {
                Ok(Self {$($kernel: program.kernel(stringify!($kernel))?,)+})
            }
        }
    };
}
use kernels;

/// Works on one system around each `advance`, while `store.frame` is the end of the step.
pub(super) trait Solver: Send {
    /// Takes the numbers of a `system` that its own [`can_become`].
    fn update(&mut self, system: &System, plan: &Plan);

    /// The place to store each particle's `pull`.
    fn before_advance(&mut self, _store: &Store) -> Result<()> {
        Ok(())
    }

    /// The place to correct positions and velocities. The step's births come after it.
    fn after_advance(&mut self, _store: &Store) -> Result<()> {
        Ok(())
    }

    /// The grid that it has to be drawn, if it has one.
    fn smoke(&self) -> Option<&Smoke> {
        None
    }
}

/// What an interaction asks of its system and of the device.
#[derive(Clone, Default)]
pub(super) struct Needs {
    /// Whether `Particle` has a `float4 pull`, an acceleration and a drag that add to the forces.
    pub has_pull: bool,
    /// Whether that drag is ever other than 0.
    pub has_drag: bool,
    /// Whether the solver moves the particles, so that `advance` only ages them.
    pub moves_particles: bool,
    /// Kernels for the system's program, which follow `step.cl`.
    pub files: Vec<(&'static str, &'static str)>,
    /// The solver's device memory in all, and its largest buffer.
    pub bytes: u64,
    pub largest_buffer: u64,
}

impl Needs {
    /// The floats of `Particle` that have to be stored.
    pub fn extra_floats(&self) -> impl Iterator<Item = String> {
        let floats = ["pull.x", "pull.y", "pull.z", "pull.w"].map(String::from);
        floats.into_iter().filter(|_| self.has_pull)
    }
}

/// For a system of `capacity` particles, that is asked to be `scale` times its size.
pub(super) fn describe(system: &System, capacity: u64, scale: f64, recipe: &mut Recipe) -> Needs {
    let needs = match &system.interaction {
        None => Needs::default(),
        Some(Interaction::Nbody(nbody)) => gravity::needs(nbody, capacity),
        Some(Interaction::Fluid(_)) => fluid::needs(capacity, recipe),
        Some(Interaction::Flock(_)) => flock::needs(capacity, recipe),
        Some(Interaction::Smoke(keys)) => smoke::needs(keys, scale, recipe),
    };
    recipe.define("HAS_PULL", needs.has_pull);
    recipe.define("HAS_MUTUAL_GRAVITY", system.nbody().is_some());
    recipe.define("SOLVER_MOVES", needs.moves_particles);
    if needs.has_drag {
        recipe.define("HAS_DRAG", true);
    }
    needs
}

/// Whether the solver of `old` can go on as that of `new`, whose `plan` this is.
pub(super) fn can_become(old: &System, new: &System, plan: &Plan) -> bool {
    use Interaction::*;
    match (&old.interaction, &new.interaction) {
        (None, None) | (Some(Flock(_)), Some(Flock(_))) => true,
        (Some(Nbody(old)), Some(Nbody(keys))) => old.method == keys.method,
        (Some(Fluid(old)), Some(Fluid(keys))) => fluid::can_become(old, (new, keys), plan),
        (Some(Smoke(old)), Some(Smoke(keys))) => smoke::can_become(old, keys),
        _ => false,
    }
}

/// `program` is the system's own, and `programs` builds others.
pub(super) fn solver(
    system: &System,
    plan: &Plan,
    program: &cl::Program,
    programs: &mut Programs,
) -> Result<Option<Box<dyn Solver>>> {
    Ok(match &system.interaction {
        // Gravity spans systems, so the simulation runs it once they have all moved.
        None | Some(Interaction::Nbody(_)) => None,
        Some(Interaction::Fluid(keys)) => {
            Some(Box::new(FluidSolver::new((system, keys), plan, program, programs)?))
        }
        Some(Interaction::Flock(keys)) => {
            Some(Box::new(FlockSolver::new((system, keys), plan, program, programs)?))
        }
        Some(Interaction::Smoke(keys)) => {
            Some(Box::new(Smoke::new(keys, plan, program, programs)?))
        }
    })
}
