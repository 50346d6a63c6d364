//! The parameters of animated systems at any time.
//!
//! The structure is that of the scene at its peaks. A pose runs the same code that compiled the
//! parameters, without the large tables, for those systems whose values have changed.

use std::sync::Arc;

use super::emitter_graph::EmitterGraph;
use super::structs::Settings;
use super::system::{self, CompiledSystem};
use super::tables::Tables;
use super::variant::Variant;
use crate::scene::{Assets, Shape, System, Track, Wrap};
use crate::{Result, Scene};

/// Where an effect's keyframes stand, in seconds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct AnimationTime {
    /// For tracks that play once.
    pub once: f64,
    /// For tracks that wrap.
    pub wrapping: f64,
}

impl AnimationTime {
    fn of(self, track: &Track) -> f64 {
        if track.wrap == Wrap::Hold { self.once } else { self.wrapping }
    }
}

pub(crate) struct Animation {
    /// As it was last posed, with no `animate` of its own.
    scene: Scene,
    assets: Vec<Assets>,
    step_length: f64,
    most_instances: Option<u32>,
    systems: Vec<AnimatedSystem>,
}

struct AnimatedSystem {
    index: usize,
    tracks: Vec<Track>,
    /// Of each track, in the last pose.
    values: Vec<glam::DVec4>,
    /// Its own, less any that births are spread over, which only fill large tables.
    assets: Assets,
    /// As they were compiled, or last posed.
    settings: Settings,
    tables: Tables,
}

/// A system's parameters at one time.
pub(crate) struct Pose<'a> {
    pub index: usize,
    /// Those of the pose before, and the new ones.
    pub before: &'a Settings,
    pub settings: &'a Settings,
    /// The floats of the tables that have changed: their offsets, and their values.
    pub table_changes: Vec<(usize, f32)>,
    tracks: &'a [Track],
    time: AnimationTime,
}

impl Pose<'_> {
    pub fn apply(&self, keys: &mut System) {
        self.tracks.iter().for_each(|track| track.apply_to_system(keys, self.time.of(track)));
    }
}

impl Animation {
    /// For `graph`, whose scene is at its peaks. Rates go into the schedules of `systems`, where
    /// each instance follows them by its own age.
    pub(super) fn new(
        graph: &EmitterGraph,
        assets: &[Assets],
        systems: &mut [CompiledSystem],
    ) -> Option<Self> {
        let (all_tracks, mut animated) = (graph.scene.tracks(), Vec::new());
        for (index, system) in systems.iter_mut().enumerate() {
            let own = all_tracks.iter().filter(|track| track.system() == Some(index));
            let parameters = &mut system.parameters;
            let mut tracks = Vec::new();
            for track in own.cloned() {
                if track.is_under(&["emit", "rate"]) {
                    parameters.schedule.animate_rate(track, parameters.wanted_scale);
                } else if track.is_under(&["emit", "per_distance"]) {
                    parameters.schedule.animate_per_distance(track, parameters.wanted_scale);
                } else {
                    tracks.push(track);
                }
            }
            if !tracks.is_empty() {
                let mut assets = assets[index].clone();
                if has_items(&system.keys) {
                    assets.emission = Arc::default();
                }
                let (settings, tables) = (parameters.settings, parameters.tables.short_parts());
                let values = Vec::new();
                animated.push(AnimatedSystem { index, tracks, values, assets, settings, tables });
            }
        }
        (!animated.is_empty()).then(|| {
            let mut scene = graph.scene.clone();
            scene.animate.clear();
            let (step_length, most_instances) = (graph.step, graph.most_instances);
            Self { scene, assets: assets.into(), step_length, most_instances, systems: animated }
        })
    }

    /// Hands `take` the pose at `time` of each system that has changed since the last call.
    pub fn pose(
        &mut self,
        time: AnimationTime,
        mut take: impl FnMut(Pose) -> Result<()>,
    ) -> Result<()> {
        let mut changed = Vec::new();
        for system in &mut self.systems {
            let values = || system.tracks.iter().map(|track| track.at(time.of(track)));
            if !values().eq(system.values.iter().copied()) {
                system.values = values().collect();
                let keys = &mut self.scene.system[system.index];
                system.tracks.iter().for_each(|track| track.apply_to_system(keys, time.of(track)));
                changed.push(system);
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        let graph =
            EmitterGraph::new(&self.scene, &self.assets, self.step_length, self.most_instances);
        for AnimatedSystem { index, tracks, assets, settings, tables, .. } in changed {
            let (index, mut new_tables) = (*index, tables.refill());
            let mut new = system::settings(
                &graph,
                index,
                assets,
                &mut Variant::discarded(),
                &mut new_tables,
            )?;
            new.capacity = settings.capacity;
            if has_items(&self.scene.system[index]) {
                let (old, new) = (&settings.emitter, &mut new.emitter);
                (new.item_count, new.shape) = (old.item_count, old.shape);
            }
            let table_changes = new_tables.changes_from(tables);
            take(Pose { index, before: settings, settings: &new, table_changes, tracks, time })?;
            (*settings, *tables) = (new, new_tables);
        }
        Ok(())
    }

    /// The scene as it was last posed and its assets, if it has a collider that is drawn and changes.
    pub fn with_changing_solids(&self) -> Option<(&Scene, &[Assets])> {
        let has_some = |system: &AnimatedSystem| {
            let mut tracks = system.tracks.iter();
            !system.assets.physics.solids.is_empty() && tracks.any(|it| it.is_under(&["collider"]))
        };
        self.systems.iter().any(has_some).then_some((&self.scene, &self.assets))
    }
}

/// Whether its births are spread over triangles or pixels.
fn has_items(system: &System) -> bool {
    matches!(system.emit.shape, Some(Shape::Mesh(_) | Shape::Image(_)))
}
