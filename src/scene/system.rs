//! `[[system]]`: one kind of particle.

pub(super) mod compact;
mod fluid;
pub(super) mod nbody;

use std::path::PathBuf;

pub use compact::Compact;

use super::check::{Checked, Limits, NOT_NEGATIVE, POSITIVE, at_most, has_direction, require};
use super::table::table;
use super::{
    Align, Attractor, Between, Collider, Curve, Draw, Emit, Force, Homing, Interaction,
    MAX_COLLIDERS, MAX_FORCES, Named, Report, Space, StripFacing, Target,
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
        /// Stores particles in two thirds of the memory, at a lower precision.
        compact: Option<Compact> = None,
        /// When and how particles are born.
        emit: Emit = Emit::default(),
        /// What accelerates them.
        force: Vec<Force> = Vec::new(),
        /// Multiplies how far the velocity moves a particle, from birth to death.
        speed_over_life: Option<Curve> = None => NOT_NEGATIVE,
        /// The most that throws and forces can bring a particle's speed to.
        max_speed: Option<f32> = None => NOT_NEGATIVE,
        /// Carries particles around `orbital_axis` through their emitter, in degrees a second anticlockwise.
        orbital_velocity: Option<Between> = None => Limits(-1e6, 1e6),
        /// The axis of `orbital_velocity`, which turns with the emitter.
        orbital_axis: [f32; 3] = [0.0, 1.0, 0.0],
        /// Carries particles away from their emitter at this speed. Less than 0 draws them in.
        radial_velocity: Option<Between> = None,
        /// Steers particles towards `target`.
        homing: Option<Homing> = None,
        /// The point that homing particles chase, and that beams end at.
        target: Target = Target::default(),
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

    pub(crate) fn has_orbital_motion(&self) -> bool {
        self.orbital_velocity.is_some() || self.radial_velocity.is_some()
    }

    /// Whether its own keys make each particle keep the frame of its emitter. Children may too.
    pub(crate) fn needs_anchor(&self) -> bool {
        self.emit.space == Space::Attached
            || self.emit.inherits_scale()
            || self.has_orbital_motion()
            || self.alignment() == Align::Emitter
    }

    /// `draw.align`, or its default.
    pub(crate) fn alignment(&self) -> Align {
        let is_carried = self.emit.space == Space::Attached && self.draw.can_align();
        let turns_with_emitter =
            self.draw.trail.facing == StripFacing::Swept || self.draw.mode == super::Mode::Decal;
        self.draw.align.unwrap_or(if is_carried || turns_with_emitter {
            Align::Emitter
        } else {
            Align::World
        })
    }

    /// Whether kernels scale and turn its sprites; see `kernels/render/transform.cl`.
    pub(crate) fn has_transform(&self) -> bool {
        self.draw.has_transform() || self.alignment() != Align::World
    }

    /// What `emit.orbit` goes around.
    pub(crate) fn first_attractor(&self) -> Option<&Attractor> {
        self.force.iter().find_map(|force| match force {
            Force::Attractor(attractor) => Some(attractor),
            _ => None,
        })
    }
}

fn motion_rules(system: &System) -> Checked {
    let homing_curve = system.homing.as_ref().is_some_and(|homing| homing.over_life.is_some());
    for (key, is_given) in
        [("speed_over_life", system.speed_over_life.is_some()), ("homing.over_life", homing_curve)]
    {
        require(!is_given || system.emit.lifetime.is_some(), key, "needs a `lifetime` in `emit`")?;
    }
    let authored = [
        ("speed_over_life", system.speed_over_life.is_some()),
        ("max_speed", system.max_speed.is_some()),
        ("orbital_velocity", system.orbital_velocity.is_some()),
        ("radial_velocity", system.radial_velocity.is_some()),
        ("homing", system.homing.is_some()),
    ];
    for (key, is_given) in authored {
        let problem = "cannot move a fluid, whose solver does that; use a force";
        require(!is_given || system.fluid().is_none(), key, problem)?;
    }
    has_direction(system.orbital_axis, "orbital_axis")?;
    let is_used = system.orbital_velocity.is_some() || system.orbital_axis == [0.0, 1.0, 0.0];
    require(is_used, "orbital_axis", "needs an `orbital_velocity`")?;
    let is_used =
        system.homing.is_some() || system.draw.mode == super::Mode::Beam || system.emit.at_target;
    let problem =
        "needs `homing`, a beam or `emit.at_target`; for a spring, use a force of type \"target\"";
    require(is_used || system.target == Target::default(), "target", problem)
}

fn system_rules(system: &System) -> Checked {
    motion_rules(system)?;
    let emit = &system.emit;
    let has_splats =
        emit.file.as_ref().is_some_and(|file| !file.to_string_lossy().starts_with("builtin:"))
            && emit.columns.is_none();
    let problem = "is \"gaussians\", which needs a splat PLY as `file` in `emit`, and no `columns`";
    require(system.draw.mode != super::Mode::Gaussians || has_splats, "draw.mode", problem)?;
    at_most(&system.force, MAX_FORCES, "force")?;
    at_most(&system.collider, MAX_COLLIDERS, "collider")?;
    system.plane.map_or(Ok(()), |normal| has_direction(normal, "plane"))?;
    let is_repeated = (1..system.report.len())
        .any(|index| system.report[..index].contains(&system.report[index]));
    require(!is_repeated, "report", "has a word twice; remove one")?;
    super::custom::rules(&system.parameters, &system.attributes, system.interaction.as_ref())?;
    // OpenGL promises 16 inputs to a vertex shader.
    let fits = system.attributes.len() <= 5 || system.draw.fragment.is_none();
    let problem =
        "may have at most 5 names where a `fragment` goes with a `material`, a scale or a 3D turn";
    require(fits || !system.has_transform(), "attributes", problem)?;
    fluid::rules(system)?;
    let has_centre = system.first_attractor().is_some_and(|attractor| attractor.strength > 0.0);
    let problem = "needs a force of type \"attractor\", with a strength above 0";
    require(system.emit.orbit.is_none() || has_centre, "emit.orbit", problem)
}
