//! Particles that act on each other. Each kind is a [`Solver`], and has an arm in [`describe`].

mod flock;
mod fluid;
mod nbody;
pub(crate) mod neighbours;
pub(crate) mod smoke;

pub(crate) use fluid::Whitewater;

use super::instances::RunningInstance;
use super::snapshot::State;
use super::storage::Storage;
use crate::compile::{CompiledSystem, Lattice, Variant};
use crate::compute::ProgramCache;
use crate::scene::{self, Interaction};
use crate::{Result, cl};

/// The descriptor of a system's solver, if it has one.
pub(super) fn describe(setup: Setup<'_>) -> Option<Descriptor<'_>> {
    Some(match setup.keys.interaction.as_ref()? {
        Interaction::Nbody(keys) => nbody::describe(keys, setup),
        Interaction::Fluid(keys) => fluid::describe(keys, setup),
        Interaction::Flock(keys) => flock::describe(keys, setup),
        Interaction::Smoke(keys) => smoke::describe(keys, setup),
    })
}

/// Works on its systems in each step, while a storage's clock is at the step's end.
pub(super) trait Solver: Send {
    /// Whether it can go on with the numbers of `setup`.
    fn accepts(&self, setup: Setup) -> bool;

    /// Takes the numbers of a `setup` that it accepts.
    fn update(&mut self, setup: Setup);

    /// Lists what it carries from one step to the next.
    fn visit_state(&mut self, state: &mut State) -> Result<()>;

    /// In a loaded effect, comes before each step. An effect with a solver has at most one instance.
    fn follow(&mut self, _instance: Option<RunningInstance>) -> Result<()> {
        Ok(())
    }

    /// The place to store each particle's `pull`, or to move the particles.
    fn before_advance(&mut self, _storage: &Storage) -> Result<()> {
        Ok(())
    }

    /// The place to add to what `advance` has recorded. The step's births come after it.
    fn after_advance(&mut self, _storage: &Storage) -> Result<()> {
        Ok(())
    }

    /// Runs once all systems have moved and have their births.
    fn after_step(&mut self, _members: &[&Storage]) -> Result<()> {
        Ok(())
    }

    /// Itself, if it has a grid to be drawn.
    fn smoke(&self) -> Option<&smoke::SmokeSolver> {
        None
    }

    fn whitewater(&self) -> Option<&Whitewater> {
        None
    }
}

/// What a solver is told of one of its systems.
#[derive(Clone, Copy)]
pub(super) struct Setup<'a> {
    pub name: &'a str,
    pub keys: &'a scene::System,
    pub capacity: u64,
    /// What the count has been multiplied by, and the same before counts were rounded.
    pub scale: f64,
    pub wanted_scale: f64,
    /// In seconds.
    pub step_length: f64,
    pub seed: u32,
    /// How the first burst is laid out.
    pub lattice: Lattice,
    pub records_contacts: bool,
}

impl<'a> Setup<'a> {
    pub fn of(system: &'a CompiledSystem, step_length: f64) -> Self {
        let CompiledSystem { name, keys, structure, parameters, .. } = system;
        Self {
            name,
            keys,
            capacity: parameters.capacity,
            scale: parameters.scale,
            wanted_scale: parameters.wanted_scale,
            step_length,
            seed: structure.key.x ^ structure.key.y,
            lattice: parameters.settings.emitter.lattice,
            records_contacts: structure.records_contacts,
        }
    }
}

/// A system, with its program built.
#[derive(Clone)]
pub(super) struct Member<'a> {
    pub setup: Setup<'a>,
    pub program: cl::Program,
}

/// What has to be known of a solver before it is built.
pub(super) struct Descriptor<'a> {
    /// Adds the kernels that touch particles to the system's program.
    pub add_kernels: fn(&mut Variant),
    pub memory: MemoryUse,
    /// Whether one solver serves all the systems of a scene that have this kind.
    pub is_shared: bool,
    /// Builds it for one member or, if it is shared, for them all.
    pub build: Build<'a>,
}

type Build<'a> = Box<dyn FnOnce(&[Member], &mut ProgramCache) -> Result<Box<dyn Solver>> + 'a>;

/// A solver's device memory, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct MemoryUse {
    pub bytes: u64,
    pub largest_buffer: u64,
}

/// The solvers of an effect, each with the indices of its systems.
pub(super) struct Solvers(Vec<(Vec<usize>, Box<dyn Solver>)>);

impl Solvers {
    /// `systems` are all those of the effect.
    pub fn new(systems: &[Member], programs: &mut ProgramCache) -> Result<Self> {
        let kind = |index: usize| {
            systems[index].setup.keys.interaction.as_ref().map(std::mem::discriminant)
        };
        let mut solvers = Self(Vec::new());
        for (index, system) in systems.iter().enumerate() {
            let Some(descriptor) = describe(system.setup) else { continue };
            if solvers.of_system(index).is_none() {
                let joins = |&other: &usize| {
                    other == index || (descriptor.is_shared && kind(other) == kind(index))
                };
                let indices: Vec<_> = (0..systems.len()).filter(joins).collect();
                let members: Vec<_> = indices.iter().map(|&index| systems[index].clone()).collect();
                solvers.0.push((indices, (descriptor.build)(&members, programs)?));
            }
        }
        Ok(solvers)
    }

    pub fn of_system(&mut self, index: usize) -> Option<&mut dyn Solver> {
        let (_, solver) = self.0.iter_mut().find(|(members, _)| members.contains(&index))?;
        Some(&mut **solver)
    }

    /// Whether each can go on with the `setups` of all the effect's systems.
    pub fn accept(&self, setups: &[Setup]) -> bool {
        self.0.iter().all(|(members, solver)| members.iter().all(|&it| solver.accepts(setups[it])))
    }

    pub fn update(&mut self, setups: &[Setup]) {
        self.0.iter_mut().for_each(|(members, solver)| solver.update(setups[members[0]]));
    }

    pub fn follow(&mut self, instance: Option<RunningInstance>) -> Result<()> {
        self.0.iter_mut().try_for_each(|(_, solver)| solver.follow(instance))
    }

    pub fn after_step<'a>(&mut self, storage: impl Fn(usize) -> &'a Storage) -> Result<()> {
        for (members, solver) in &mut self.0 {
            solver.after_step(&Vec::from_iter(members.iter().map(|&index| storage(index))))?;
        }
        Ok(())
    }

    pub fn smoke(&self) -> impl Iterator<Item = &smoke::SmokeSolver> {
        self.0.iter().filter_map(|(_, solver)| solver.smoke())
    }

    pub fn whitewater(&self, system: usize) -> Option<&Whitewater> {
        self.0.iter().find(|(members, _)| members.contains(&system))?.1.whitewater()
    }

    pub fn visit_state(&mut self, state: &mut State) -> Result<()> {
        self.0.iter_mut().try_for_each(|(_, solver)| solver.visit_state(state))
    }
}
