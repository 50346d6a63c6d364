//! The host's side of `kernels/nbody/tree.cl` and `kernels/nbody/walk.cl`.

use glam::{Vec3, Vec4};

use crate::Result;
use crate::cl::{self, Buffer, LaunchBudget, Work};
use crate::compute::{Launch, ProgramCache, Sorter, kernels};
use crate::scene::Nbody;
use crate::sim::warnings::warn;

pub(super) const NODE_BYTES_PER_BODY: u64 = 64;
/// The nodes, their covariances, the sorted bodies, the moments, the keys, and the sort's pairs with their scratch.
pub(super) const BYTES_PER_BODY: u64 = NODE_BYTES_PER_BODY + 32 + 16 + 27 + 8 + 17;
/// The moments that one of the next level joins.
const FAN_IN: u32 = 4;
/// A node of up to this many bodies has no nodes inside.
const LEAF_BODIES: u32 = 8;
/// The most bodies in one of the finest cells that are taken one by one.
const MAX_CELL_BODIES: u32 = 256;
/// An upper estimate of what linking a body's nodes takes, with its waits for memory.
const LINK_CYCLES: u64 = 1 << 14;

/// What a body's walk takes. An H100's whole step takes about this for each body at an opening of
/// 0.6, and a smaller one opens more nodes.
pub(super) fn walk_cycles(opening: f32) -> u64 {
    (134_000.0 * (0.6 / opening).powi(2)) as u64
}

crate::structure! {
    /// The covariance of where the mass is.
    struct Covariance {
        /// xx, yy and zz.
        pub squares: Vec3,
        /// xy, yz and zx.
        pub products: Vec3,
    }

    struct Moments {
        /// The centre of mass, and the mass.
        pub centre: Vec4,
        pub low: Vec3,
        pub high: Vec3,
        pub covariance: Covariance,
    }

    struct TreeNode {
        pub centre: Vec4,
        /// The square of the distance within which it has to be opened.
        pub opening_distance_squared: f32,
        /// The node to go on with, once this one is done.
        pub after: u32,
        /// Its first body, or with a `count` of 0 its first node.
        pub inside: u32,
        pub count: u32,
    }
}

kernels!(Kernels: low_keys, high_keys, reorder_bodies, reduce_level, link_nodes, walk_tree);

pub(super) struct Tree {
    context: cl::Context,
    kernels: Kernels,
    sorter: Sorter,
    group_size: usize,
    pub budget: LaunchBudget,
    halves: Buffer<u32>,
    /// Where each sorted body came from.
    order: Buffer<u32>,
    keys: Buffer<u64>,
    sorted: Buffer<Vec4>,
    pyramid: Buffer<Moments>,
    nodes: Buffer<TreeNode>,
    /// Of the inner nodes.
    covariances: Buffer<Covariance>,
    fullest_cell: Buffer<u32>,
    has_warned: bool,
}

impl Tree {
    pub fn new(programs: &mut ProgramCache, capacity: usize) -> Result<Self> {
        let context = programs.context().clone();
        let (mut variant, group_size) = super::method_variant(&context, "kernels/nbody/tree.cl");
        variant.include("kernels/nbody/walk.cl");
        let defines = [
            ("FAN_IN", FAN_IN),
            ("LEAF_BODIES", LEAF_BODIES),
            ("MAX_CELL_BODIES", MAX_CELL_BODIES),
            ("NO_NODE", u32::MAX),
        ];
        defines.into_iter().for_each(|(name, value)| variant.define(name, value));
        variant.declare([Moments::layout(), TreeNode::layout()]);
        let program = programs.build("fast gravity", variant)?;
        Ok(Self {
            kernels: Kernels::of(&program)?,
            sorter: Sorter::new(&context)?,
            group_size,
            budget: LaunchBudget::of(context.device().info()),
            halves: Buffer::new(&context, capacity)?,
            order: Buffer::new(&context, capacity)?,
            keys: Buffer::new(&context, capacity)?,
            sorted: Buffer::new(&context, capacity)?,
            pyramid: Buffer::new(&context, capacity.div_ceil(FAN_IN as usize - 1))?,
            nodes: Buffer::new(&context, 2 * capacity)?,
            covariances: Buffer::new(&context, capacity)?,
            fullest_cell: Buffer::from_slice(&context, &[0])?,
            has_warned: false,
            context,
        })
    }

    /// Starts to find the acceleration of each of the first `count` bodies.
    pub fn solve(
        &mut self,
        nbody: &Nbody,
        bodies: &Buffer<Vec4>,
        count: u32,
        pulls: &Buffer<Vec4>,
    ) -> Result<()> {
        let Self {
            kernels, halves, order, keys, sorted, pyramid, nodes, covariances, sorter, ..
        } = self;
        let (queue, launch) = (self.context.queue(), Launch::on(&self.context));
        let all = launch.over(count as usize);
        for half in [&kernels.low_keys, &kernels.high_keys] {
            queue.run(half, all, (count, bodies, &*halves, &*order))?;
            sorter.sort(halves, order, count as usize)?;
        }
        queue.run(&kernels.reorder_bodies, all, (count, bodies, &*order, &*sorted, &*keys))?;

        let (mut level, mut start, mut next_start, mut size) = (0u32, 0u32, 0u32, count / FAN_IN);
        while size > 0 {
            let args = (size, &*sorted, &*pyramid, level, start, next_start);
            queue.run(&kernels.reduce_level, launch.over(size as usize), args)?;
            (level, start, next_start, size) =
                (level + 1, next_start, next_start + size, size / FAN_IN);
        }
        let (&Nbody { opening, softening, .. }, fullest) = (nbody, &self.fullest_cell);
        for part in self.budget.split(count as usize, launch.group(), LINK_CYCLES) {
            let args = (
                &*keys,
                &*sorted,
                &*pyramid,
                count as i32,
                part.start as u32,
                part.len() as u32,
                opening,
                softening,
                &*nodes,
                &*covariances,
                fullest,
            );
            queue.run(&kernels.link_nodes, launch.over(part.len()), args)?;
            queue.flush()?;
        }

        for part in self.budget.split(count as usize, self.group_size, walk_cycles(opening)) {
            let (first, groups) = (part.start as u32, part.len().div_ceil(self.group_size));
            let args = (&*nodes, &*covariances, &*sorted, &*order, count, first, softening, pulls);
            queue.run(&kernels.walk_tree, Work::groups(groups, self.group_size), args)?;
            queue.flush()?;
        }
        Ok(())
    }

    /// Warns once if bodies have been too close to tell apart. This waits for the device.
    pub fn report_overfull_cells(&mut self) -> Result<()> {
        if self.has_warned {
            return Ok(());
        }
        let fullest = self.context.queue().read(&self.fullest_cell, 0..1)?[0];
        if fullest > 0 {
            self.has_warned = true;
            warn(format_args!(
                "{fullest} particles are too close together for `fast` gravity, so they pull as one soft ball; raise `softening`, move them nearer to the origin, or use `direct`"
            ));
        }
        Ok(())
    }
}
