//! `[system.emit]`: when and how particles are born.

use std::path::PathBuf;

use super::check::{
    Checked, Limits, NOT_NEGATIVE, POSITIVE, SHARE, at_most, has_direction, require,
};
use super::table::{table, words};
use super::{Between, Parent, Path, Shape, Trigger};

/// Anything that repeats is at least this many seconds apart, which bounds the work in a step.
const PERIOD: Limits = Limits(0.001, 1e9);

table! {
    /// When and how particles are born.
    #[doc(alias("emitter", "spawner", "spawn rate"))]
    pub struct Emit {
        /// Where they are born, around `position`. The default is a point.
        shape: Option<Shape> = None,
        /// Spawns particles at this many even steps in turn, and not at random: around a ring, disc or cone, along a line, or over a sphere.
        steps: Option<u32> = None => Limits(1.0, 16e6),
        /// The emitter's place.
        position: [f32; 3] = [0.0; 3],
        /// Turns the shape or the file by these degrees about x, then y, then z.
        rotation: [f32; 3] = [0.0; 3] => Limits(-360.0, 360.0),
        /// Makes `rotation` turn `direction` too.
        rotate_direction: bool = false,
        /// Moves the emitter.
        path: Option<Path> = None,
        /// Spawns around the system's `target`, as for sparks where a beam ends.
        at_target: bool = false,
        /// Whether particles stay where they are born, or move along with the emitter.
        space: Space = Space::World,
        /// A PLY file or a table, whose rows are born at time 0 in place of `shape`, `rate` and `burst`.
        file: Option<PathBuf> = None,
        /// The names of the columns of a table with no header. Unknown names are ignored.
        columns: Option<Vec<String>> = None,
        /// Moves the middle of the `file`'s points to `position`, as survey coordinates need.
        center: bool = false,
        /// The spawn rate, in particles a second.
        rate: f64 = 0.0 => NOT_NEGATIVE,
        /// The particles that spawn at time 0.
        burst: u64 = 0,
        /// Bursts at other times.
        bursts: Vec<Burst> = Vec::new(),
        /// The spawn rate over distance: particles for each world unit that the emitter moves, along its `path` or with its instance.
        per_distance: f64 = 0.0 => NOT_NEGATIVE,
        /// In a loaded effect, spawning falls from all to none between these distances from the camera.
        thin_with_distance: Option<[f32; 2]> = None => NOT_NEGATIVE,
        /// Makes it a sub-emitter, which spawns from the particles of another system.
        from: Option<Parent> = None,
        /// The seconds before the emitter starts.
        delay: f64 = 0.0 => NOT_NEGATIVE,
        /// The seconds for which `rate` and `per_distance` last. The default is for ever.
        duration: Option<f64> = None => POSITIVE,
        /// Loops: the emitter starts again after this many seconds.
        repeat: Option<f64> = None => PERIOD,
        /// The seconds for which it has already run at frame 0.
        prewarm: f64 = 0.0 => Limits(0.0, 600.0),
        /// The seconds that a particle lives. The default is for ever.
        lifetime: Option<Between> = None => POSITIVE,
        /// Which way particles are thrown.
        direction: [f32; 3] = [0.0, 1.0, 0.0],
        /// Throws them away from the shape, in place of `direction`.
        outward: bool = false,
        /// The half-angle of the cone around `direction`, in degrees. 180 is every way.
        spread: f32 = 0.0 => Limits(0.0, 180.0),
        /// How fast they are thrown.
        speed: Between = 0.0.into(),
        /// The share of the emitter's or the parent's velocity that they start with.
        inherit_velocity: f32 = 0.0 => Limits(-100.0, 100.0),
        /// Their mass, where the file gives none. Forces are accelerations, and ignore it.
        mass: Between = 1.0.into() => NOT_NEGATIVE,
        /// Puts each particle into orbit around the system's first attractor.
        orbit: Option<Orbit> = None,
        /// Gathers the births into clumps.
        clumps: Option<Clumps> = None,
        /// Holds particles still until a front has passed them.
        release: Option<Release> = None,
    }
    rules emit_rules

    /// Particles that spawn all at once.
    pub struct Burst {
        /// Seconds after the emitter starts.
        time: f64 = 0.0 => NOT_NEGATIVE,
        /// How many.
        count: u64 = 1,
        /// Repeats the burst this many seconds apart.
        every: Option<f64> = None => PERIOD,
        /// How many times it happens, with `every`. The default is until the emitter starts again.
        times: Option<u32> = None => Limits(1.0, 1e9),
    }
    rules burst_rules

    /// Orbits that turn about +y. Ellipses whose axes turn with their size crowd into spiral arms that last.
    pub struct Orbit {
        /// 0 is a circle through the place of birth.
        eccentricity: Between = 0.0.into() => Limits(0.0, 0.8),
        /// The number of arms.
        arms: u32 = 2 => Limits(1.0, 64.0),
        /// The degrees by which the ellipses turn each time that their size doubles.
        twist: f32 = 0.0 => Limits(-3600.0, 3600.0),
        /// The standard deviation of an ellipse's direction, in degrees, which blurs the arms.
        scatter: f32 = 0.0 => Limits(0.0, 360.0),
        /// The standard deviation of an orbit's inclination, in degrees.
        tilt: f32 = 0.0 => Limits(0.0, 360.0),
    }

    /// Clumps of uneven size. The particles of one share a place, and an orbit's period.
    pub struct Clumps {
        /// How many clumps there are.
        count: u32 = 100 => Limits(1.0, 16e6),
        /// The standard deviation of a particle's distance from the middle of its clump.
        radius: Between = 0.1.into() => NOT_NEGATIVE,
    }

    /// A front that sets particles free. Until then a particle's age is negative.
    pub struct Release {
        /// Where the front starts.
        from: [f32; 3] = [-1.0, 0.0, 0.0],
        /// Where it ends.
        to: [f32; 3] = [1.0, 0.0, 0.0],
        /// The seconds after birth at which it starts and ends.
        time: Between = Between { min: 0.0, max: 1.0 } => NOT_NEGATIVE,
        /// How uneven it is, from 0 to 1.
        ragged: f32 = 0.1 => SHARE,
    }
    rules release_rules
}

words! {
    /// What particles belong to once they are born.
    pub enum Space {
        /// They stay behind when the emitter moves.
        World,
        /// They move along with the emitter.
        Local,
        /// They move, turn and grow with the emitter: with its instance, or with their parent particle.
        Attached,
    }
}

impl Emit {
    pub(crate) fn inherits_rotation(&self) -> bool {
        let by_default = self.space == Space::Attached;
        self.from.as_ref().is_some_and(|from| from.inherit_rotation.unwrap_or(by_default))
    }

    pub(crate) fn inherits_scale(&self) -> bool {
        self.from.as_ref().is_some_and(|from| from.inherit_scale)
    }

    pub(crate) fn dies_with_parent(&self) -> bool {
        self.space == Space::Attached && self.from.as_ref().is_some_and(|from| !from.outlive_parent)
    }

    /// Whether it needs more of its parents than their events tell.
    pub(crate) fn reads_parent_poses(&self) -> bool {
        let is_attached = self.from.is_some() && self.space == Space::Attached;
        is_attached || self.inherits_rotation() || self.inherits_scale()
    }

    /// Whether it has births that do not come from a parent.
    pub(crate) fn has_own_births(&self) -> bool {
        self.rate + self.per_distance > 0.0 || self.burst > 0 || !self.bursts.is_empty()
    }
}

fn steps_rules(emit: &Emit) -> Checked {
    use Shape::{Cone, Disc, Line, Point, Ring, Sphere};
    let has_steps = matches!(
        emit.shape,
        None | Some(Point(_) | Sphere(_) | Disc(_) | Ring(_) | Cone(_) | Line(_))
    );
    let problem = "needs a `shape` that is a ring, disc, cone, line, sphere or point";
    require(has_steps && emit.file.is_none(), "steps", problem)?;
    require(
        emit.clumps.is_none(),
        "steps",
        "cannot go with `clumps`, which are at random; remove one",
    )
}

fn parent_rules(emit: &Emit, from: &Parent) -> Checked {
    let is_attached = emit.space == Space::Attached;
    let problem = "is \"attached\", which needs a living parent; use `on = \"birth\"` or `on = \"travel\"` in `from`";
    require(!is_attached || matches!(from.on, Trigger::Birth | Trigger::Travel), "space", problem)?;
    let problem = "needs `space = \"attached\"`; other particles always outlive their parents";
    require(is_attached || !from.outlive_parent, "from.outlive_parent", problem)?;
    let problem =
        "cannot go with `on = \"collision\"`, where the surface turns the emitter; remove it";
    require(
        from.on != Trigger::Collision || !emit.inherits_rotation(),
        "from.inherit_rotation",
        problem,
    )?;
    let problem = "is \"attached\", and only what `from` spawns has a parent; move `rate` and the bursts to another system";
    require(!is_attached || !emit.has_own_births(), "space", problem)?;
    let problem =
        "would not move particles that are attached to a parent; give it to the parent's system";
    require(!is_attached || emit.path.is_none(), "path", problem)?;
    let problem = "does not thin what `from` spawns; give it to the parent's system";
    require(
        emit.thin_with_distance.is_none() || emit.has_own_births(),
        "thin_with_distance",
        problem,
    )
}

fn emit_rules(emit: &Emit) -> Checked {
    if emit.steps.is_some() {
        steps_rules(emit)?;
    }
    if let Some(from) = &emit.from {
        parent_rules(emit, from)?;
    }
    let is_free = emit.space == Space::World && emit.path.is_none() && emit.from.is_none();
    let problem = "places the emitter itself; remove `path`, `from` and `space`";
    require(is_free || !emit.at_target, "at_target", problem)?;
    let is_rising = emit.thin_with_distance.is_none_or(|[near, far]| near < far);
    require(is_rising, "thin_with_distance", "must be [near, far], and they must differ")?;
    let problem = "has no `direction` to turn, since `outward` replaces it; remove one";
    require(!(emit.rotate_direction && emit.outward), "rotate_direction", problem)?;
    has_direction(emit.direction, "direction")?;
    at_most(&emit.bursts, 256, "bursts")?;
    let has_file = emit.file.is_some();
    let replaced = [
        ("shape", emit.shape.is_some()),
        ("rate", emit.rate > 0.0),
        ("burst", emit.burst > 0),
        ("bursts", !emit.bursts.is_empty()),
        ("per_distance", emit.per_distance > 0.0),
        ("from", emit.from.is_some()),
        ("clumps", emit.clumps.is_some()),
    ];
    for (key, is_given) in replaced {
        require(
            !(has_file && is_given),
            key,
            "cannot go with `file`, which gives the particles; remove one",
        )?;
    }
    require(has_file || emit.columns.is_none(), "columns", "needs a `file`")?;
    require(has_file || !emit.center, "center", "needs a `file`; move a shape with `position`")?;
    let fits = emit.duration.zip(emit.repeat).is_none_or(|(duration, repeat)| duration <= repeat);
    require(fits, "duration", "must be at most `repeat`")
}

fn burst_rules(burst: &Burst) -> Checked {
    require(burst.times.is_none() || burst.every.is_some(), "times", "needs `every`")
}

fn release_rules(release: &Release) -> Checked {
    require(release.from != release.to, "to", "is the same as `from`; move one")
}
