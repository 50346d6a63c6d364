//! Gravity between the particles of all systems whose interaction is `nbody`.

mod direct;
#[cfg(test)]
mod tests;
mod tree;

use glam::Vec4;

use super::{Descriptor, Member, MemoryUse, Setup, Solver};
use crate::cl::{self, Buffer, DeviceKind, Kernel};
use crate::compile::Variant;
use crate::compute::ProgramCache;
use crate::scene::{Nbody, NbodyMethod};
use crate::sim::snapshot::State;
use crate::sim::storage::Storage;
use crate::{Error, Result};
use direct::Direct;
use tree::Tree;

/// The most bodies for which `auto` is `direct`. It is the same on every device, as results should be.
const MAX_FOR_DIRECT: usize = 8192;
/// Keeps the tree's 32-bit indices clear of overflow.
const MAX_BODIES: u64 = 1 << 29;
/// A body and its pull.
const BYTES_PER_BODY: u64 = 32;

pub(super) fn describe<'a>(keys: &'a Nbody, setup: Setup) -> Descriptor<'a> {
    Descriptor {
        add_kernels: |variant| variant.include("kernels/nbody/bodies.cl"),
        memory: memory(keys, setup.capacity),
        is_shared: true,
        build: Box::new(|members, programs| {
            Ok(Box::new(NbodySolver::new(keys, members, programs)?))
        }),
    }
}

fn memory(nbody: &Nbody, capacity: u64) -> MemoryUse {
    let (more, largest) = match nbody.method {
        NbodyMethod::Direct => (0, BYTES_PER_BODY / 2),
        NbodyMethod::Auto | NbodyMethod::Fast => (tree::BYTES_PER_BODY, tree::NODE_BYTES_PER_BODY),
    };
    MemoryUse {
        bytes: capacity.saturating_mul(BYTES_PER_BODY + more),
        largest_buffer: capacity.saturating_mul(largest),
    }
}

/// The variant of a method's file at `path`, and the size of its work-groups.
fn method_variant(context: &cl::Context, path: &str) -> (Variant, usize) {
    let info = context.device().info();
    let group_size =
        if info.kind == DeviceKind::Cpu { 1 } else { info.max_work_group_size.clamp(1, 128) };
    let mut variant = Variant::of(path);
    variant.define("GROUP_SIZE", group_size);
    (variant, group_size)
}

/// A system that takes part.
struct MemberKernels {
    /// What its count has been multiplied by.
    scale: f64,
    gather_bodies: Kernel,
    apply_accelerations: Kernel,
}

enum Method {
    Direct(Box<Direct>),
    Tree(Box<Tree>),
}

struct NbodySolver {
    keys: Nbody,
    kernels: Vec<MemberKernels>,
    /// Each system's window, one after the other: positions, and masses times G.
    bodies: Buffer<Vec4>,
    pulls: Buffer<Vec4>,
    method: Method,
}

impl NbodySolver {
    fn new(keys: &Nbody, members: &[Member], programs: &mut ProgramCache) -> Result<Self> {
        let member = |Member { setup, program }: &Member| {
            let (gather_bodies, apply_accelerations) =
                (program.kernel("gather_bodies")?, program.kernel("apply_accelerations")?);
            Ok(MemberKernels { scale: setup.scale, gather_bodies, apply_accelerations })
        };
        let capacity = members.iter().map(|member| member.setup.capacity as usize).sum();
        check_fit(keys, capacity as u64, programs.context().device().info())?;
        let is_direct = match keys.method {
            NbodyMethod::Auto => capacity <= MAX_FOR_DIRECT,
            method => method == NbodyMethod::Direct,
        };
        Ok(Self {
            keys: keys.clone(),
            kernels: members.iter().map(member).collect::<Result<_>>()?,
            bodies: Buffer::new(programs.context(), capacity)?,
            pulls: Buffer::new(programs.context(), capacity)?,
            method: match is_direct {
                true => Method::Direct(Direct::new(programs, capacity)?.into()),
                false => Method::Tree(Tree::new(programs, capacity)?.into()),
            },
        })
    }
}

impl Solver for NbodySolver {
    fn accepts(&self, setup: Setup) -> bool {
        setup.keys.nbody().is_some_and(|keys| keys.method == self.keys.method)
    }

    fn update(&mut self, setup: Setup) {
        if let Some(keys) = setup.keys.nbody() {
            self.keys = keys.clone();
        }
    }

    /// The pulls that carry to the next step are stored with the particles.
    fn visit_state(&mut self, _: &mut State) -> Result<()> {
        Ok(())
    }

    /// Ends the step that the systems have taken, and stores each particle's pull for the next.
    fn after_step(&mut self, members: &[&Storage]) -> Result<()> {
        // Everything that waits for the device comes first, so that it runs dry only once.
        let span =
            |storage: &&Storage| Ok(storage.context.queue().read(storage.ring(), ..)?[0].span);
        let spans: Vec<_> = members.iter().map(span).collect::<Result<_>>()?;
        if let Method::Tree(tree) = &mut self.method {
            tree.report_overfull_cells()?;
        }
        let (mut firsts, mut count) = (Vec::new(), 0);
        for ((member, storage), span) in self.kernels.iter().zip(members).zip(spans) {
            let strength = (f64::from(self.keys.g) / member.scale) as f32;
            storage.run(&member.gather_bodies, span, &[&strength, &count, &self.bodies])?;
            firsts.push(count);
            count += span;
        }
        match &mut self.method {
            _ if count == 0 => return Ok(()),
            Method::Direct(direct) => direct.solve(&self.keys, &self.bodies, count, &self.pulls)?,
            Method::Tree(tree) => tree.solve(&self.keys, &self.bodies, count, &self.pulls)?,
        }
        for ((member, storage), first) in self.kernels.iter().zip(members).zip(firsts) {
            storage.run(&member.apply_accelerations, storage.capacity, &[&first, &self.pulls])?;
        }
        Ok(())
    }
}

/// Each system has been checked alone, but they share buffers.
fn check_fit(nbody: &Nbody, capacity: u64, device: &cl::DeviceInfo) -> Result<()> {
    let needed = memory(nbody, capacity).largest_buffer;
    let available = device.max_allocation.min(memory(nbody, MAX_BODIES).largest_buffer);
    if needed <= available {
        return Ok(());
    }
    Err(Error::TooLarge {
        what: format!("one buffer of the {capacity} particles that pull each other"),
        needed,
        available,
        remedy: "lower the counts, or pass a smaller --scale",
    })
}
