//! Measures what keyframes add to a step.

use std::fmt;

use serde::Serialize;

use super::timing::{quantile, time};
use super::{Options, wrong};
use crate::platform::Headless;
use crate::{Result, Scene, World};

/// It has few particles, so that the cost of the keys is not lost in that of the kernels.
const SYSTEM: &str = "[[system]]
emit = { rate = 1000, lifetime = 0.5, speed = 1, spread = 20 }
force = [{ type = 'gravity' }, { type = 'drag' }, { type = 'vortex' }]
collider = [{ type = 'plane' }]
draw = { size = 0.02, color_over_life = ['#f40', '#04f'] }
";
/// Keys of that system, each with two values.
const KEYS: [(&str, &str, &str); 10] = [
    ("emit.position", "[0, 0, 0]", "[1, 1, 0]"),
    ("emit.rate", "1000", "900"),
    ("emit.speed", "1", "2"),
    ("emit.spread", "20", "60"),
    ("force.0.acceleration", "[0, -9, 0]", "[1, -2, 0]"),
    ("force.1.coefficient", "1", "2"),
    ("force.2.strength", "1", "3"),
    ("collider.0.point", "[0, 0, 0]", "[0, -1, 0]"),
    ("draw.intensity", "1", "4"),
    ("draw.color_over_life.0", "'#f40'", "'#4f0'"),
];
/// Until the systems are full.
const FILLING_FRAMES: u64 = 40;
/// The two worlds take so many turns, so that a change of clock rates affects both.
const TURNS: u32 = 4;

/// What [`keyframes`] measured. Times are medians of wall time, in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KeyframesReport {
    /// The OpenCL device's name.
    pub device: String,
    /// The keys that changed in every step.
    pub keys: usize,
    /// The systems that they are spread over.
    pub systems: usize,
    /// A step with no keyframes, until the device has finished.
    pub still_step_ms: f64,
    /// A step with them.
    pub animated_step_ms: f64,
    /// The difference.
    pub added_ms: f64,
}

/// Times a step with and without `keys` animated keys, ten to a system.
pub fn keyframes(keys: usize, options: &Options) -> Result<KeyframesReport> {
    let systems = keys.div_ceil(KEYS.len());
    let still = format!("version = 1\n{}", SYSTEM.repeat(systems));
    let track = |index: usize| {
        let (system, (key, from, to)) = (index / KEYS.len(), KEYS[index % KEYS.len()]);
        let keyframes = format!("keys = [[0, {from}], [1, {to}]]\nwrap = 'ping_pong'");
        format!("[[animate]]\nkey = 'system.{system}.{key}'\n{keyframes}\n")
    };
    let animated = still.clone() + &String::from_iter((0..keys).map(track));
    let gpu = Headless::new(&options.interop)?;
    let interop = gpu.interop();
    let filled = |text: &str| -> Result<_> {
        let mut world = World::new(interop, &Scene::parse(text)?)?;
        world.step_to(FILLING_FRAMES)?;
        Ok((world, Vec::new()))
    };
    let mut runs = [filled(&still)?, filled(&animated)?];
    for _ in 0..TURNS {
        for (world, times) in &mut runs {
            times.extend(time(interop, options.frames, &mut || world.step())?);
        }
    }
    if runs[0].0.particles(None)? == runs[1].0.particles(None)? {
        return Err(wrong(interop, "the animated step", "its keyframes changed no particle"));
    }
    let [still_step_ms, animated_step_ms] = runs.map(|(_, mut times)| {
        times.sort();
        quantile(&times, 0.5)
    });
    Ok(KeyframesReport {
        device: interop.cl().device().info().name.clone(),
        keys,
        systems,
        still_step_ms,
        animated_step_ms,
        added_ms: animated_step_ms - still_step_ms,
    })
}

impl fmt::Display for KeyframesReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "device     {}", self.device)?;
        writeln!(f, "keys       {}, of {} systems", self.keys, self.systems)?;
        writeln!(f, "step       {:.3} ms with no keyframes", self.still_step_ms)?;
        write!(f, "keyframes  add {:.3} ms", self.added_ms)
    }
}
