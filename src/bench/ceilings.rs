//! What the device can do at best, by the kernels of `kernels/bench/ceilings.cl`.

use glam::UVec4;
use serde::Serialize;

use super::timing::median;
use super::{Options, wrong};
use crate::Result;
use crate::cl::{Buffer, Program};
use crate::compile::Variant;
use crate::compute::{Launch, ProgramCache};
use crate::gl::Format;
use crate::interop::{Access, Interop};

/// The bytes that are copied and the adds that are made, for each point of the frame that they are for.
const BYTES_EACH: usize = 128;
const ADDS_EACH: usize = 8;

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Ceilings {
    /// Bytes read plus bytes written, by the faster of a kernel and the driver's own copy.
    pub copy_gb_per_s: f64,
    /// Atomic adds, in billions, spread evenly over the image.
    pub adds_g_per_s: f64,
    /// Acquiring and releasing the image, with no work between.
    pub handover_ms: f64,
}

impl Ceilings {
    pub fn measure(interop: &Interop, points: u64, options: &Options) -> Result<Self> {
        let variant = Variant::of("kernels/bench/ceilings.cl");
        let program = ProgramCache::new(interop.cl()).build("the ceilings", variant)?;
        let mut texture = interop.texture_2d(options.size, Format::Rgba8, Access::Write)?;
        let (points, runs) = (points as usize, options.side_frames());
        Ok(Self {
            copy_gb_per_s: copy_rate(interop, &program, points * BYTES_EACH, runs)?,
            adds_g_per_s: add_rate(interop, &program, points * ADDS_EACH, options)?,
            handover_ms: median(interop, runs, &mut || {
                interop.acquire(&mut texture, |_, _| Ok(()))
            })?,
        })
    }
}

fn copy_rate(interop: &Interop, program: &Program, bytes: usize, runs: u32) -> Result<f64> {
    let (context, queue) = (interop.cl(), interop.cl().queue());
    let info = context.device().info();
    let bytes = bytes.min(info.max_allocation.min(info.global_memory / 8) as usize);
    let count = bytes / size_of::<UVec4>();
    let (source, target) = (Buffer::<UVec4>::new(context, count)?, Buffer::new(context, count)?);
    let (work, copy) = (Launch::on(context).over(count), program.kernel("copy")?);
    queue.run(&program.kernel("number")?, work, (&source, count as u32))?;
    let timed = |copy: &mut dyn FnMut() -> Result<()>| {
        queue.fill(&target, .., UVec4::MAX)?;
        let ms = median(interop, runs, copy)?;
        for index in [0, count / 2, count - 1] {
            if queue.read(&target, index..=index)? != [UVec4::splat(index as u32)] {
                return Err(wrong(interop, "a copy", format!("element {index} differs")));
            }
        }
        Ok(ms)
    };
    let by_kernel = timed(&mut || queue.run(&copy, work, (&source, &target, count as u32)))?;
    let by_driver = timed(&mut || queue.copy(&source, .., &target, 0).map(drop))?;
    Ok(2.0 * bytes as f64 / by_kernel.min(by_driver) / 1e6)
}

fn add_rate(interop: &Interop, program: &Program, adds: usize, options: &Options) -> Result<f64> {
    let (context, queue) = (interop.cl(), interop.cl().queue());
    let pixels = options.size[0] * options.size[1];
    let (sums, scatter) =
        (Buffer::<u64>::new(context, pixels as usize)?, program.kernel("scatter")?);
    let mut made = 0;
    let ms = median(interop, options.side_frames(), &mut || {
        made += adds as u64;
        queue.run(&scatter, Launch::on(context).over(adds), (&sums, pixels, adds as u32))
    })?;
    let found: u64 = queue.read(&sums, ..)?.into_iter().sum();
    if found != made {
        return Err(wrong(interop, "atomic adding", format!("{made} adds came to {found}")));
    }
    Ok(adds as f64 / ms / 1e6)
}
