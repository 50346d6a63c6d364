//! `type = "smoke"`: air on a grid, with smoke and heat in it.

use glam::Vec3;

use crate::scene::check::{Checked, Limits, NOT_NEGATIVE, SHARE, at_most, require};
use crate::scene::table::{table, words};
use crate::scene::{Color, Gradient};

/// The most sources in a grid.
pub(crate) const MAX_SMOKE_SOURCES: usize = 64;
/// The fewest and the most cells along a grid's longest side.
pub(crate) const SMOKE_RESOLUTION: [u32; 2] = [8, 512];

const LENGTH: Limits = Limits(1e-4, 1e6);
const SIGNED: Limits = Limits(-1e6, 1e6);
const UNSIGNED: Limits = Limits(0.0, 1e6);

table! {
    /// Volumetric smoke and fire: a box of moving air, with smoke and heat in it. It carries the system's particles, and flows around its colliders.
    #[doc(alias("volumetric", "gas"))]
    pub struct Smoke {
        /// The middle of the box.
        center: [f32; 3] = [0.0, 2.0, 0.0],
        /// The lengths of its sides, which are rounded to whole cells.
        size: [f32; 3] = [3.0, 4.0, 3.0] => LENGTH,
        /// The cells along its longest side. `--scale` multiplies the number of cells.
        resolution: u32 = 64 => Limits(SMOKE_RESOLUTION[0] as f64, SMOKE_RESOLUTION[1] as f64),
        /// Which of its sides air cannot cross.
        walls: Walls = Walls::Floor,
        /// Where smoke and heat come from.
        source: Vec<SmokeSource> = Vec::new(),
        /// The upward acceleration of air with a heat of 1.
        buoyancy: f32 = 4.0 => SIGNED,
        /// The downward acceleration of air with a density of 1.
        weight: f32 = 0.0 => SIGNED,
        /// How strongly small eddies in smoke or heat are kept spinning, per second.
        vorticity: f32 = 2.0 => Limits(0.0, 100.0),
        /// How fast heat is lost: d(heat)/dt = -cooling * heat.
        cooling: f32 = 1.0 => UNSIGNED,
        /// How fast smoke is lost, in the same way.
        fading: f32 = 0.1 => UNSIGNED,
        /// How fast particles in the box take on the air's velocity, as the coefficient of a drag.
        coupling: f32 = 10.0 => UNSIGNED,
        /// The multigrid cycles of a step. More of them leave less divergence.
        cycles: u32 = 2 => Limits(1.0, 16.0),
        /// The share of the scene's light that smoke scatters.
        color: Color = Color([0.6, 0.6, 0.6, 1.0]),
        /// The optical depth of a unit of length with a density of 1.
        opacity: f32 = 10.0 => UNSIGNED,
        /// The colour of glowing air, from a heat of 0 to 1.
        glow: Gradient = fire(),
        /// The light from a unit of length with a heat of 1. It falls with the fourth power of heat.
        intensity: f32 = 10.0 => UNSIGNED,
    }
    rules smoke_rules

    /// A ball that is kept full of smoke and heat.
    pub struct SmokeSource {
        /// Its middle.
        position: [f32; 3] = [0.0, 0.3, 0.0],
        /// The radius. It counts as at least one cell.
        radius: f32 = 0.25 => LENGTH,
        /// The density of its smoke.
        density: f32 = 1.0 => Limits(0.0, 1000.0),
        /// Its heat, from 0 to 1.
        heat: f32 = 1.0 => SHARE,
        /// Blows air at this velocity. The default is to leave the air to itself.
        velocity: Option<[f32; 3]> = None => SIGNED,
        /// How uneven its smoke, heat and velocity are, from 0 to 1.
        flicker: f32 = 0.5 => SHARE,
        /// The seconds after frame 0 at which it starts. The default is from the first step, with `prewarm` too.
        start: Option<f32> = None => NOT_NEGATIVE,
        /// The seconds after frame 0 at which it stops. The default is never.
        stop: Option<f32> = None => NOT_NEGATIVE,
    }
    rules source_rules
}

words! {
    /// The sides of a box of smoke that air cannot cross.
    pub enum Walls {
        /// All sides are open.
        None,
        /// The bottom.
        Floor,
        /// All six.
        All,
    }
}

impl Smoke {
    /// The box's lowest and highest corner.
    pub(crate) fn corners(&self) -> [Vec3; 2] {
        [-0.5, 0.5].map(|side| Vec3::from(self.center) + side * Vec3::from(self.size))
    }
}

fn fire() -> Gradient {
    let keys = [(0.0, [1.0, 0.04, 0.0]), (0.5, [1.0, 0.17, 0.015]), (1.0, [1.0, 0.5, 0.14])];
    Gradient(keys.map(|(at, [r, g, b])| (at, Color([r, g, b, 1.0]))).into())
}

fn smoke_rules(smoke: &Smoke) -> Checked {
    at_most(&smoke.source, MAX_SMOKE_SOURCES, "source")?;
    let [low, high] = smoke.corners();
    smoke.source.iter().enumerate().try_for_each(|(index, source)| {
        let position = Vec3::from(source.position);
        require(
            position.distance(position.clamp(low, high)) < source.radius,
            format!("source.{index}.position"),
            format!("puts a source at {position}, outside the smoke's box from {low} to {high}"),
        )
    })
}

fn source_rules(source: &SmokeSource) -> Checked {
    let is_ordered = source.start.zip(source.stop).is_none_or(|(start, stop)| start < stop);
    require(is_ordered, "stop", "must be later than `start`")
}
