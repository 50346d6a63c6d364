//! `type = "smoke"`: air on a grid, with smoke and heat in it.

use glam::Vec3;

use crate::scene::check::{Checked, Limits, NOT_NEGATIVE, SHARE, at_most, require};
use crate::scene::table::{table, words};
use crate::scene::{Color, Gradient};

/// The most sources in a grid.
pub(crate) const MAX_SMOKE_SOURCES: usize = 64;
/// The fewest and the most cells along a grid's longest side.
pub(crate) const SMOKE_RESOLUTION: [u32; 2] = [8, 512];

/// The optical depth, the glow and the fuel at which an instance of smoke ends.
const FAINTEST: f32 = 0.01;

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
        /// The acceleration of air that has smoke or heat in it, by random eddies.
        turbulence: f32 = 0.0 => UNSIGNED,
        /// The size of those eddies.
        turbulence_size: f32 = 0.5 => LENGTH,
        /// A steady acceleration of the same air, which makes a plume lean.
        wind: [f32; 3] = [0.0; 3] => SIGNED,
        /// How the sources' `fuel` burns.
        combustion: Option<Combustion> = None,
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
        /// The light from a unit of length with a heat of 1. It falls with the fourth power of heat, or by Planck's law with `temperature`.
        intensity: f32 = 10.0 => UNSIGNED,
        /// Makes air glow as a black body, in place of `glow`: the kelvins of a heat of 1. A heat of 0 is 800, where glowing starts.
        temperature: Option<f32> = None => Limits(1000.0, 40000.0),
        /// Draws it at twice the resolution, with this much noise that the air carries along. 0 is off.
        detail: f32 = 0.0 => Limits(0.0, 2.0),
        /// Multiplies the light that its glow casts on the scene and on its own smoke. The default is 1, under physical lighting.
        light: Option<f32> = None => UNSIGNED,
    }
    rules smoke_rules

    /// How fuel burns into heat and soot.
    #[doc(alias("fire", "explosion", "pyro"))]
    pub struct Combustion {
        /// How fast hot fuel burns: d(fuel)/dt = -rate * fuel.
        rate: f32 = 4.0 => UNSIGNED,
        /// The heat from which fuel burns.
        ignition: f32 = 0.1 => SHARE,
        /// The heat from a unit of fuel. Heat goes no higher than 1.5.
        heat: f32 = 1.5 => Limits(0.0, 1000.0),
        /// The density of smoke from a unit of fuel.
        soot: f32 = 1.0 => Limits(0.0, 1000.0),
        /// How much air swells as it burns: a unit of fuel multiplies its volume by e to this power.
        expansion: f32 = 0.0 => Limits(0.0, 100.0),
        /// How fast flames cool by glowing: d(heat)/dt = -radiation * heat^4.
        radiation: f32 = 2.0 => UNSIGNED,
    }

    /// A ball that is kept full of smoke, heat and fuel.
    pub struct SmokeSource {
        /// Its middle.
        position: [f32; 3] = [0.0, 0.3, 0.0],
        /// The radius. It counts as at least one cell.
        radius: f32 = 0.25 => LENGTH,
        /// The density of its smoke.
        density: f32 = 1.0 => Limits(0.0, 1000.0),
        /// Its heat, from 0 to 1.
        heat: f32 = 1.0 => SHARE,
        /// Its fuel, for `combustion`.
        fuel: f32 = 0.0 => Limits(0.0, 1000.0),
        /// Blows air at this velocity. The default is to leave the air to itself.
        velocity: Option<[f32; 3]> = None => SIGNED,
        /// How uneven its smoke, heat and velocity are, from 0 to 1.
        flicker: f32 = 0.5 => SHARE,
        /// The seconds after frame 0 at which it starts. The default is from the first step, with `prewarm` too.
        start: Option<f32> = None => NOT_NEGATIVE,
        /// The seconds after frame 0 at which it stops. The default is never.
        stop: Option<f32> = None => NOT_NEGATIVE,
        /// Does the same again every so many seconds.
        repeat: Option<f32> = None => Limits(1e-3, 1e9),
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

impl SmokeSource {
    /// Whether it gives anything in the step of `dt` that ends at `time`.
    pub(crate) fn is_on(&self, time: f32, dt: f32) -> bool {
        let is_on_at = |time: f32| {
            self.start.is_none_or(|start| time > start)
                && self.stop.is_none_or(|stop| time - dt < stop)
        };
        let Some(period) = self.repeat else { return is_on_at(time) };
        let earlier_runs = ((time - self.start.unwrap_or(0.0)) / period).ceil() - 1.0;
        is_on_at(time - period * earlier_runs.max(0.0))
    }
}

impl Smoke {
    /// Whether it has any key that only the physical lighting model honours.
    pub(crate) fn is_physical(&self) -> bool {
        self.combustion.is_some()
            || self.temperature.is_some()
            || self.detail > 0.0
            || self.light.is_some()
    }

    /// The seconds until its last source stops, and from then until it can no longer be seen. Either may be infinite.
    pub(crate) fn seconds(&self) -> (f64, f64) {
        let most = |of: fn(&SmokeSource) -> f32| self.source.iter().map(of).fold(0.0, f32::max);
        let last_stop = most(|it| it.stop.filter(|_| it.repeat.is_none()).unwrap_or(f32::INFINITY));
        let time_to_fade = |amount: f32, rate: f32| {
            if amount > FAINTEST { (amount / FAINTEST).ln() / rate } else { 0.0 }
        };
        let (fuel, burning) = (most(|it| it.fuel), self.combustion.clone().unwrap_or_default());
        let depth =
            (most(|it| it.density) + fuel * burning.soot) * self.opacity * most(|it| it.radius);
        let glow =
            most(|it| it.heat).max(fuel.min(1.0)).powi(4) * self.intensity * most(|it| it.radius);
        let fading = time_to_fade(depth, self.fading).max(time_to_fade(glow, 4.0 * self.cooling));
        (last_stop.into(), (time_to_fade(fuel, burning.rate) + fading).into())
    }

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
    let expands = smoke.combustion.as_ref().is_some_and(|it| it.expansion > 0.0);
    let problem = "needs an open side for the air to leave by; change `walls`";
    require(!expands || smoke.walls != Walls::All, "combustion.expansion", problem)?;
    let problem = "takes the place of `glow`; remove one";
    require(smoke.temperature.is_none() || smoke.glow == fire(), "temperature", problem)?;
    let [low, high] = smoke.corners();
    smoke.source.iter().enumerate().try_for_each(|(index, source)| {
        let problem = "needs `combustion`, which may be an empty table";
        require(
            source.fuel == 0.0 || smoke.combustion.is_some(),
            format!("source.{index}.fuel"),
            problem,
        )?;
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
    require(is_ordered, "stop", "must be later than `start`")?;
    require(source.repeat.is_none() || source.stop.is_some(), "repeat", "needs a `stop`")
}
