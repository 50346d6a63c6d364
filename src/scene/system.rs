//! `[[system]]`: one kind of particle.

mod fluid;
pub(super) mod nbody;

use std::path::PathBuf;

use super::check::{Checked, POSITIVE, at_most, has_direction, require};
use super::table::table;
use super::{
    Attractor, Collider, Draw, Emit, Force, Interaction, MAX_COLLIDERS, MAX_FORCES, Named, Report,
};

table! {
    /// One kind of particle: a source, forces, colliders and a look.
    pub struct System {
        /// Its name, which also seeds its random numbers. The default is `system` and its number from 0.
        name: Option<String> = None,
        /// The most particles at once; past it, births replace the oldest. The default is what the emission needs.
        capacity: Option<u64> = None => POSITIVE,
        /// Keeps its counts under `--scale`, as for a few rockets. Its sub-emitters are scaled in its place.
        keep_count: bool = false,
        /// When and how particles are born.
        emit: Emit = Emit::default(),
        /// What accelerates them.
        force: Vec<Force> = Vec::new(),
        /// How they act on each other.
        interaction: Option<Interaction> = None,
        /// What they bounce off.
        collider: Vec<Collider> = Vec::new(),
        /// Holds motion to the plane through the emitter that has this normal: [0, 0, 1] for a 2D game.
        plane: Option<[f32; 3]> = None,
        /// A .cl file that defines `void update(Particle *p, const Frame *frame)`, which runs after each step.
        update: Option<PathBuf> = None,
        /// Values by name, which your own kernels and shaders read.
        parameters: Named = Named::new(),
        /// Values by name that each particle has, and what they start as. `update` may change them.
        attributes: Named = Named::new(),
        /// What comes back to a game as events: "collision", "death" or both.
        report: Vec<Report> = Vec::new(),
        /// How they look.
        draw: Draw = Draw::default(),
    }
    rules system_rules
}

impl System {
    /// The name of the system at `index` in its scene.
    pub(crate) fn name_at(&self, index: usize) -> String {
        self.name.clone().unwrap_or_else(|| super::default_system_name(index))
    }

    /// What `emit.orbit` goes around.
    pub(crate) fn first_attractor(&self) -> Option<&Attractor> {
        self.force.iter().find_map(|force| match force {
            Force::Attractor(attractor) => Some(attractor),
            _ => None,
        })
    }
}

fn system_rules(system: &System) -> Checked {
    at_most(&system.force, MAX_FORCES, "force")?;
    at_most(&system.collider, MAX_COLLIDERS, "collider")?;
    system.plane.map_or(Ok(()), |normal| has_direction(normal, "plane"))?;
    let is_repeated = (1..system.report.len())
        .any(|index| system.report[..index].contains(&system.report[index]));
    require(!is_repeated, "report", "has a word twice; remove one")?;
    super::custom::rules(&system.parameters, &system.attributes, system.interaction.as_ref())?;
    fluid::rules(system)?;
    let has_centre = system.first_attractor().is_some_and(|attractor| attractor.strength > 0.0);
    let problem = "needs a force of type \"attractor\", with a strength above 0";
    require(system.emit.orbit.is_none() || has_centre, "emit.orbit", problem)
}
