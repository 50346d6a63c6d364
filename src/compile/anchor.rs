//! The host's side of `kernels/particle/anchor.cl`: what a system keeps of the frames that its
//! particles come from, and what it tells its children.

use glam::{Vec3, Vec4};

use super::emitter_graph::EmitterGraph;
use super::variant::Variant;
use crate::scene::{Facing, Space};

crate::structure! {
    /// The frame of the emitter that a particle came from.
    pub(crate) struct EmitterAnchor {
        pub position: Vec3,
        /// A quaternion.
        pub rotation: Vec4,
        pub scale: f32,
        /// How fast it has carried an attached particle in the last step.
        pub velocity: Vec3,
        /// Away from the shape at the place of birth, in this frame.
        pub outward: Vec3,
    }

    /// A particle at the end of a step, as its children see it.
    pub(crate) struct ParentPose {
        pub position: Vec3,
        /// A quaternion.
        pub rotation: Vec4,
        pub scale: f32,
        pub id: u32,
        pub is_alive: u32,
    }
}

/// A system's place in the hierarchy.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Hierarchy {
    pub stores_anchor: bool,
    /// Whether it writes a `ParentPose` for each particle.
    pub exports_poses: bool,
    /// Whether its particles are attached to those of another system.
    pub follows_parents: bool,
    is_attached: bool,
    /// Whether its particles are carried along with their instance, by themselves or by their parents.
    pub(super) follows_instance: bool,
}

impl Hierarchy {
    pub(super) fn of(graph: &EmitterGraph, index: usize) -> Self {
        let (systems, system) = (&graph.scene.system, &graph.scene.system[index]);
        let is_attached = system.emit.space == Space::Attached;
        let exports_poses = graph.children(index).any(|child| child.emit.reads_parent_poses());
        let follows_parents = is_attached && system.emit.from.is_some();
        let mut spaces = graph.parents.line(index).into_iter().map(|it| systems[it].emit.space);
        Self {
            stores_anchor: exports_poses || system.needs_anchor(),
            exports_poses,
            follows_parents,
            is_attached,
            follows_instance: spaces.find(|&space| space != Space::Attached) != Some(Space::World),
        }
    }

    /// The floats of `Particle.anchor` that are stored.
    pub(super) fn stored_floats(self) -> Vec<String> {
        let mut fields = Vec::new();
        let parts = |field: &'static str, axes: &'static str| {
            axes.chars().map(move |axis| format!("anchor.{field}.{axis}"))
        };
        if self.stores_anchor {
            fields.extend(parts("position", "xyz").chain(parts("rotation", "xyzw")));
            fields.push("anchor.scale".into());
        }
        if self.is_attached {
            fields.extend(parts("velocity", "xyz"));
        }
        fields
    }

    pub(super) fn describe(self, graph: &EmitterGraph, index: usize, variant: &mut Variant) {
        let system = &graph.scene.system[index];
        variant.define("STORES_ANCHOR", self.stores_anchor);
        variant.define("IS_ATTACHED", self.is_attached);
        variant.define("HAS_PARENT", system.emit.from.is_some());
        variant.define("DIES_WITH_PARENT", system.emit.dies_with_parent());
        variant.define("FOLLOWS_INSTANCE", self.follows_instance);
        variant.define("INHERITS_ROTATION", system.emit.inherits_rotation());
        variant.define("INHERITS_SCALE", system.emit.inherits_scale());
        variant.define("ALIGNS_TO_VELOCITY", system.draw.facing == Facing::Velocity);
        variant.declare([EmitterAnchor::layout(), ParentPose::layout()]);
    }
}
