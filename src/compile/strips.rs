//! The host's side of `kernels/render/{strips,ribbon,beams}.cl`.

use super::anchor::Hierarchy;
use super::curves::Ramp;
use super::draw_mode::{DrawMode, DrawOrder, beam_joints};
use super::emitter_graph::EmitterGraph;
use super::tables::Tables;
use super::variant::Variant;
use crate::Result;
use crate::scene::{Draw, StripFacing};

crate::structure! {
    pub(crate) struct BeamShape {
        /// The joints of the beam itself, of each branch, and of all together.
        pub trunk_joints: u32,
        pub branch_joints: u32,
        pub joints: u32,
        pub jitter: f32,
        pub frequency: f32,
        pub branch_length: f32,
        pub scatter: f32,
        pub reach: Ramp,
    }
}

pub(super) fn describe(
    draw: &Draw,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<BeamShape> {
    variant.define("IS_SWEPT", draw.trail.facing == StripFacing::Swept);
    variant.define("HAS_FIXED_SIDE", draw.has_fixed_side());
    let ([trunk_joints, branch_joints, joints], beam) = (beam_joints(draw), &draw.beam);
    Ok(BeamShape {
        trunk_joints,
        branch_joints,
        joints,
        jitter: beam.jitter,
        frequency: beam.frequency,
        branch_length: beam.branch_length,
        scatter: beam.scatter,
        reach: Ramp::of_curve(beam.reach.as_ref(), tables)?,
    })
}

/// Defines what the system at `index` keeps for its strips, and returns the type and the name of each array for it.
pub(super) fn describe_storage(
    graph: &EmitterGraph,
    index: usize,
    variant: &mut Variant,
) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let draw = &graph.scene.system[index].draw;
    let is_split = DrawMode::of(draw).order == DrawOrder::NewestFirst
        && (draw.trail.split || graph.most_instances.is_some_and(|most| most > 1));
    // A teleport takes the emitter away from the ribbon, unless it takes both or neither.
    let is_carried = |index| Hierarchy::of(graph, index).follows_instance;
    let breaks = !is_carried(index) && graph.parents.0[index].is_none_or(is_carried);
    variant.define("SPLITS_RIBBON", is_split);
    variant.define("BREAKS_ON_TELEPORT", breaks && graph.most_instances.is_some());
    variant.define("TRAIL_OUTLIVES", draw.trail.outlive);
    let arrays = [
        ("uint", "ribbon_owner", is_split),
        ("uint", "ribbon_run", is_split),
        ("float", "death_time", draw.trail.outlive),
    ];
    arrays.into_iter().filter(|(.., is_used)| *is_used).map(|(kind, name, _)| (kind, name.into()))
}
