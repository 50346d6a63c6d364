//! Gravity between the particles of all systems whose interaction is `nbody`.

mod direct;
pub(in crate::sim) mod stars;
#[cfg(test)]
mod tests;
mod tree;

use glam::Vec4;

use super::Needs;
use crate::cl::{self, Buffer, DeviceKind, Kernel};
use crate::scene::{Nbody, NbodyMethod};
use crate::sim::System;
use crate::sim::program::{Programs, Recipe, kernel_files};
use crate::{Error, Result, Scene};
use direct::Direct;
use tree::Tree;

/// The most bodies for which `auto` is `direct`. It is the same on every device, as results should be.
const MOST_FOR_DIRECT: usize = 8192;
/// Keeps the tree's 32-bit indices clear of overflow.
const MOST_BODIES: u64 = 1 << 29;
/// A body and its pull.
const BYTES_PER_BODY: u64 = 32;

pub(super) fn needs(nbody: &Nbody, capacity: u64) -> Needs {
    let (more, largest) = match nbody.method {
        NbodyMethod::Direct => (0, BYTES_PER_BODY / 2),
        _ => (tree::BYTES_PER_BODY, tree::NODE_BYTES_PER_BODY),
    };
    Needs {
        has_pull: true,
        moves_particles: false,
        has_drag: false,
        files: kernel_files!["gravity_bodies.cl"].into(),
        bytes: capacity.saturating_mul(BYTES_PER_BODY + more),
        largest_buffer: capacity.saturating_mul(largest),
    }
}

/// The start of a method's program, and the size of its work-groups.
fn pair_recipe(context: &cl::Context) -> (Recipe, usize) {
    let info = context.device().info();
    let team = match info.kind {
        DeviceKind::Cpu => 1,
        _ => info.max_work_group_size.clamp(1, 128),
    };
    let mut recipe = Recipe::default();
    recipe.define("TEAM", team);
    recipe.define("HAS_PTX", info.has_extension("cl_nv_device_attribute_query"));
    recipe.files(kernel_files!["gravity_pair.cl"]);
    (recipe, team)
}

/// A system that takes part.
struct Member {
    index: usize,
    give_bodies: Kernel,
    take_pulls: Kernel,
}

enum Method {
    Direct(Box<Direct>),
    Tree(Box<Tree>),
}

pub(in crate::sim) struct Gravity {
    keys: Nbody,
    members: Vec<Member>,
    /// Each member's window, one after the other: positions, and masses times G.
    bodies: Buffer<Vec4>,
    pulls: Buffer<Vec4>,
    method: Method,
}

impl Gravity {
    /// `None` where no system has gravity.
    pub fn new(scene: &Scene, systems: &[System], programs: &mut Programs) -> Result<Option<Self>> {
        let Some(nbody) = scene.system.iter().find_map(|system| system.nbody()) else {
            return Ok(None);
        };
        let member = |index: usize| {
            let system = &systems[index];
            Ok(Member {
                index,
                give_bodies: system.program.kernel("give_bodies")?,
                take_pulls: system.program.kernel("take_pulls")?,
            })
        };
        let indices = (0..systems.len()).filter(|&index| scene.system[index].nbody().is_some());
        let members: Vec<_> = indices.map(member).collect::<Result<_>>()?;
        let capacity = members.iter().map(|member| systems[member.index].capacity()).sum();
        check_fit(nbody, capacity as u64, programs.context().device().info())?;
        let is_direct = match nbody.method {
            NbodyMethod::Auto => capacity <= MOST_FOR_DIRECT,
            method => method == NbodyMethod::Direct,
        };
        Ok(Some(Self {
            keys: nbody.clone(),
            members,
            bodies: Buffer::new(programs.context(), capacity)?,
            pulls: Buffer::new(programs.context(), capacity)?,
            method: match is_direct {
                true => Method::Direct(Direct::new(programs, capacity)?.into()),
                false => Method::Tree(Tree::new(programs, capacity)?.into()),
            },
        }))
    }

    /// Takes the numbers of a `scene` that has the same members and the same method.
    pub fn update(&mut self, scene: &Scene) {
        if let Some(keys) = scene.system.iter().find_map(|system| system.nbody()) {
            self.keys = keys.clone();
        }
    }

    /// Ends the step that the systems have taken, and stores each particle's pull for the next.
    pub fn pull(&mut self, systems: &[System]) -> Result<()> {
        // Everything that waits for the device comes first, so that it runs dry only once.
        let spans = self.members.iter().map(|member| Ok(systems[member.index].span()? as u32));
        let spans: Vec<_> = spans.collect::<Result<_>>()?;
        if let Method::Tree(tree) = &mut self.method {
            tree.report_crowds()?;
        }
        let (mut firsts, mut count) = (Vec::new(), 0);
        for (member, span) in self.members.iter().zip(spans) {
            let System { store, scale, .. } = &systems[member.index];
            let strength = (f64::from(self.keys.g) / scale) as f32;
            store.run(&member.give_bodies, span, &[&strength, &count, &self.bodies])?;
            firsts.push(count);
            count += span;
        }
        match &mut self.method {
            _ if count == 0 => return Ok(()),
            Method::Direct(direct) => direct.solve(&self.keys, &self.bodies, count, &self.pulls)?,
            Method::Tree(tree) => tree.solve(&self.keys, &self.bodies, count, &self.pulls)?,
        }
        self.members.iter().zip(firsts).try_for_each(|(member, first)| {
            let store = &systems[member.index].store;
            store.run(&member.take_pulls, store.capacity, &[&first, &self.pulls])
        })
    }
}

/// Each system has been checked alone, but they share buffers.
fn check_fit(nbody: &Nbody, capacity: u64, device: &cl::DeviceInfo) -> Result<()> {
    let needed = needs(nbody, capacity).largest_buffer;
    let available = device.max_allocation.min(needs(nbody, MOST_BODIES).largest_buffer);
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
