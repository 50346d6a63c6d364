//! The systems of one scene, compiled.

use super::animation::Animation;
use super::custom::named_value_count;
use super::emitter_graph::EmitterGraph;
use super::system::CompiledSystem;
use crate::scene::{Assets, Space, System};
use crate::{Error, Result, Scene};

/// How an effect will be run.
#[derive(Clone, Copy)]
pub(crate) struct EffectOptions {
    /// In seconds.
    pub step_length: f64,
    /// For a loaded effect, how many may run at once.
    pub most_instances: Option<u32>,
}

pub(crate) struct CompiledEffect {
    pub systems: Vec<CompiledSystem>,
    /// Parents come before their children, except where a cycle closes.
    pub order: Vec<usize>,
    /// The seconds from an instance's start to its last own birth. It may be infinite.
    pub emission_seconds: f64,
    /// The seconds from a birth to the death of its last descendant. It may be infinite.
    pub lineage_seconds: f64,
    /// The `systems` have their animated keys at their peaks, until this poses them.
    pub animation: Option<Animation>,
    /// The floats in the attributes and the parameters of all systems.
    pub named_values: usize,
}

impl CompiledEffect {
    pub fn new(scene: &Scene, assets: &[Assets], options: EffectOptions) -> Result<Self> {
        let scene = &*scene.at_peaks();
        let graph = EmitterGraph::new(scene, assets, options.step_length, options.most_instances);
        let system = |(index, assets)| CompiledSystem::new(&graph, index, assets);
        let mut systems: Vec<_> = assets.iter().enumerate().map(system).collect::<Result<_>>()?;
        let (emission_seconds, lineage_seconds) = graph.seconds_of_an_instance();
        let animation = Animation::new(&graph, assets, &mut systems);
        let named_values = scene.system.iter().map(named_value_count).sum();
        Ok(Self {
            systems,
            order: graph.order,
            emission_seconds,
            lineage_seconds,
            animation,
            named_values,
        })
    }

    /// Refuses a scene with a key that does not work in a loaded effect.
    pub fn check_instancing(scene: &Scene, most_instances: u32) -> Result<()> {
        for (index, system) in scene.system.iter().enumerate() {
            if let Some((key, message)) = obstacle_to_instancing(system, most_instances) {
                return Err(Error::input(scene.place(&format!("system.{index}.{key}")), message));
            }
        }
        Ok(())
    }
}

/// The key, and why.
fn obstacle_to_instancing(
    system: &System,
    most_instances: u32,
) -> Option<(&'static str, &'static str)> {
    if system.emit.path.is_some() && system.emit.space != Space::World {
        Some((
            "emit.space",
            "in a loaded effect, local and attached particles follow their instance and not a `path`; use `World::move_to`",
        ))
    } else if system.compact.is_some() {
        Some(("compact", "its box would not follow an instance; remove it from a loaded effect"))
    } else if system.target.path.is_some() {
        Some((
            "target.path",
            "in a loaded effect, each instance has its own target; use `World::aim_at`",
        ))
    } else if most_instances > 1 && system.interaction.is_some() {
        Some((
            "interaction",
            "the instances would act on each other; load an effect with an interaction for 1 instance",
        ))
    } else {
        None
    }
}
