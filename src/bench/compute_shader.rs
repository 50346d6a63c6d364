//! The galaxy's step as an OpenGL compute shader, which needs no OpenCL and no sharing.

use glam::Vec3;

use super::checks::{Sample, step_fault};
use super::timing::median;
use super::wrong;
use crate::Result;
use crate::gl::Buffer;
use crate::gl::draw::Program;
use crate::interop::Interop;

/// As in `shaders/bench/advance.comp`, and the most groups that every driver takes.
const GROUP: usize = 256;
const MOST_GROUPS: usize = 65_535;
/// The particles at each end that are checked.
const CHECKED: usize = 256;

/// The median step of `count` particles, which repeat those of `sample`. `None` with no compute shaders.
pub(super) fn step_ms(
    interop: &Interop,
    (sample, dt): (&Sample, f64),
    count: usize,
    runs: u32,
) -> Result<Option<f64>> {
    let shader = ("advance.comp", include_str!("../../shaders/bench/advance.comp"));
    let Some(program) = Program::compute(interop.gl(), &[shader])? else {
        return Ok(None);
    };
    let array = |index: usize| {
        let particles = sample.particles.iter().cycle().take(count);
        let values: Vec<_> =
            particles.map(|it| [it.position, it.velocity][index / 3][index % 3]).collect();
        Buffer::from_bytes(interop.gl(), bytemuck::cast_slice(&values))
    };
    let arrays: Vec<_> = (0..6).map(array).collect::<Result<_>>()?;
    let uniforms = [
        ("count", (count as i32).into()),
        ("dt", (dt as f32).into()),
        ("strength", sample.attractor.strength.into()),
        ("softening", sample.attractor.softening.into()),
    ];
    let groups = count.div_ceil(GROUP).min(MOST_GROUPS) as u32;
    let mut step = || program.dispatch(groups, &arrays, &uniforms);
    let ms = median(interop, runs, &mut step)?;

    let before = ends(&arrays, count)?;
    step()?;
    let mut pairs = before.into_iter().zip(ends(&arrays, count)?);
    match pairs.find_map(|(from, to)| step_fault(&sample.attractor, dt, 0.0, from, to)) {
        Some(fault) => Err(wrong(interop, "the compute shader", fault)),
        None => Ok(Some(ms)),
    }
}

/// The positions and velocities at both ends of the arrays.
fn ends(arrays: &[Buffer], count: usize) -> Result<Vec<[Vec3; 2]>> {
    let each = CHECKED.min(count);
    let mut states = vec![[Vec3::ZERO; 2]; 2 * each];
    for (index, array) in arrays.iter().enumerate() {
        let bytes = [array.read(0, 4 * each)?, array.read(4 * (count - each), 4 * each)?].concat();
        for (state, value) in states.iter_mut().zip(bytemuck::pod_collect_to_vec::<u8, f32>(&bytes))
        {
            state[index / 3][index % 3] = value;
        }
    }
    Ok(states)
}
