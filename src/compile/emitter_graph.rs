//! How many particles each system has, and in which order parents and sub-emitters run.

use super::schedule::{Schedule, scaled};
use crate::Scene;
use crate::scene::{Assets, Emit, Interaction, Parents, System, Trigger};

/// The default capacity of a system that is its own ancestor, and the most for any sub-emitter.
const CYCLE_CAPACITY: f64 = 1e5;
const MOST_SUB_EMITTED: f64 = 16e6;
/// The collisions of one particle that the default capacity allows for.
const IMPACTS: f64 = 8.0;

/// One system's counts at the scene's scale.
pub(super) struct EmitterNode {
    pub schedule: Schedule,
    /// The rows of its file that are used.
    pub rows: usize,
    /// What its count has really been multiplied by, after rounding.
    pub scale: f64,
    /// For a sub-emitter, the births for each event, and the events a second of a travelling parent.
    pub count: u32,
    pub rate: f64,
}

pub(super) struct EmitterGraph<'a> {
    pub scene: &'a Scene,
    /// The length of a step, in seconds.
    pub step: f64,
    /// For a loaded effect, how many may run at once.
    pub most_instances: Option<u32>,
    pub parents: Parents,
    pub nodes: Vec<EmitterNode>,
    /// Parents come before their children, except where a cycle closes.
    pub order: Vec<usize>,
}

impl<'a> EmitterGraph<'a> {
    /// `step` is the length of a step.
    pub fn new(
        scene: &'a Scene,
        assets: &[Assets],
        step: f64,
        most_instances: Option<u32>,
    ) -> Self {
        let node = |(system, assets): (&System, &Assets)| {
            let emit = &Emit { burst: system.first_burst(), ..system.emit.clone() };
            let wanted = if system.keep_count { 1.0 } else { scene.scale };
            let file_rows =
                assets.emission.cloud.as_ref().map_or(0, |cloud| cloud.positions.len()) as f64;
            let rows = scaled(file_rows, wanted.min(1.0));
            let at_start = file_rows + emit.burst as f64;
            let is_all = emit.rate == 0.0
                && emit.per_distance == 0.0
                && emit.bursts.is_empty()
                && at_start > 0.0;
            let scale =
                if is_all { (rows + scaled(emit.burst as f64, wanted)) / at_start } else { wanted };
            let schedule = Schedule::new(emit, rows as usize, wanted, step);
            EmitterNode { schedule, rows: rows as usize, scale, count: 0, rate: 0.0 }
        };
        let nodes = scene.system.iter().zip(assets).map(node).collect();
        let mut graph = Self {
            scene,
            step,
            most_instances,
            parents: scene.parents(),
            nodes,
            order: (0..assets.len()).collect(),
        };
        let generations: Vec<_> =
            (0..assets.len()).map(|index| graph.parents.line(index).len()).collect();
        graph.order.sort_by_key(|&index| generations[index]);
        for index in graph.order.clone() {
            graph.scale_sub_emitter(index);
        }
        graph
    }

    /// A sub-emitter makes up the part of the scale that its parent has not.
    fn scale_sub_emitter(&mut self, index: usize) {
        let system = &self.scene.system[index];
        let (Some(from), Some(parent)) = (&system.emit.from, self.parents.0[index]) else { return };
        let inherited = self.nodes[parent].scale;
        let is_fixed = system.keep_count || self.is_in_cycle(index);
        let wanted = if is_fixed { 1.0 } else { self.scene.scale / inherited };
        let (for_count, for_rate) =
            if from.on == Trigger::Travel { (1.0, wanted) } else { (wanted, 1.0) };
        let count = scaled(from.count.into(), for_count).min(1e9);
        let node = &mut self.nodes[index];
        (node.count, node.rate) = (count as u32, f64::from(from.rate) * for_rate);
        node.scale = inherited * for_rate * count / f64::from(from.count);
    }

    /// Whether a system runs before its parent, and so gets its births once all have run.
    pub fn closes_cycle(&self, index: usize) -> bool {
        let place = |index| self.order.iter().position(|&other| other == index);
        self.parents.0[index].is_some_and(|parent| place(parent) >= place(index))
    }

    fn is_in_cycle(&self, index: usize) -> bool {
        self.parents.is_in_cycle(index)
    }

    /// The longest time for which a particle holds its slot.
    fn longest_life(&self, index: usize) -> f64 {
        let emit = &self.scene.system[index].emit;
        let held = emit.release.as_ref().map_or(0.0, |release| release.time.max);
        let own = f64::from(emit.lifetime.map_or(f32::INFINITY, |lifetime| lifetime.max) + held);
        let life = match self.parents.0[index].filter(|_| emit.dies_with_parent()) {
            Some(parent) => own.min(self.longest_life(parent) + self.step),
            None => own,
        };
        let trail = &self.scene.system[index].draw.trail;
        life + if trail.outlive { f64::from(trail.seconds) + self.step } else { 0.0 }
    }

    /// The sub-emitters of a system.
    pub fn children(&self, index: usize) -> impl Iterator<Item = &'a System> {
        let systems = self.scene.system.iter().zip(&self.parents.0);
        systems.filter(move |(_, parent)| **parent == Some(index)).map(|(child, _)| child)
    }

    /// What a system has to record, for its sub-emitters and for the program.
    pub fn reported_events(&self, index: usize) -> Vec<Trigger> {
        let to_host = self.scene.system[index].report.iter().map(|&kind| kind.into());
        let to_children =
            self.children(index).filter_map(|child| Some(child.emit.from.as_ref()?.on));
        to_children.chain(to_host).collect()
    }

    /// The seconds from an instance's start to its last own birth, and from a birth to the death
    /// of its last descendant. Either may be infinite.
    pub fn seconds_of_an_instance(&self) -> (f64, f64) {
        let lineage = |index| -> f64 {
            let life = |index: usize| match self.is_in_cycle(index) {
                true => f64::INFINITY,
                false => self.longest_life(index) + self.step,
            };
            self.parents.line(index).into_iter().map(life).sum()
        };
        let emission = self.nodes.iter().map(|node| node.schedule.end()).fold(0.0, f64::max);
        let seconds = |(index, system): (usize, &System)| {
            let Some(Interaction::Smoke(smoke)) = &system.interaction else {
                return (0.0, lineage(index));
            };
            let (emission, fading) = smoke.seconds();
            let has_particles = system.emit.has_own_births() || system.emit.from.is_some();
            (emission, if has_particles { fading.max(lineage(index)) } else { fading })
        };
        let each = self.scene.system.iter().enumerate().map(seconds);
        each.fold((emission, 0.0), |most, own| (most.0.max(own.0), most.1.max(own.1)))
    }

    /// A system's capacity, and whether its births may need more.
    pub fn capacity(&self, index: usize) -> (u64, bool) {
        let (system, node) = (&self.scene.system[index], &self.nodes[index]);
        let life = self.longest_life(index);
        let from_events = match self.is_in_cycle(index) {
            true => CYCLE_CAPACITY,
            false => self
                .sub_emitted_within(index, life + self.step)
                .min(MOST_SUB_EMITTED.max(node.count.into())),
        };
        let capacity = match system.capacity {
            Some(capacity) => capacity as f64 * node.scale,
            None => node.schedule.capacity(life) + from_events,
        };
        let can_overflow = self.parents.0[index].is_some()
            || capacity < node.schedule.most_within(life + self.step);
        let instances = self.most_instances.map_or(1.0, f64::from);
        (
            ((capacity * instances).ceil() as u64).max(1),
            can_overflow || self.most_instances.is_some(),
        )
    }

    /// A bound on a sub-emitter's births within any span of `seconds`.
    fn sub_emitted_within(&self, index: usize, seconds: f64) -> f64 {
        let (Some(from), Some(parent)) =
            (&self.scene.system[index].emit.from, self.parents.0[index])
        else {
            return 0.0;
        };
        let born_within = |seconds| match self.is_in_cycle(parent) {
            true => CYCLE_CAPACITY * IMPACTS,
            false => {
                self.nodes[parent].schedule.most_within(seconds)
                    + self.sub_emitted_within(parent, seconds)
            }
        };
        let (node, life) = (&self.nodes[index], self.longest_life(parent));
        let parents = born_within(if from.on == Trigger::Birth { seconds } else { seconds + life });
        let each = match from.on {
            Trigger::Birth | Trigger::Death => 1.0,
            Trigger::Collision => IMPACTS,
            Trigger::Travel => (node.rate * seconds.min(life)).ceil() + 1.0,
        };
        if parents == 0.0 { 0.0 } else { parents * each * f64::from(node.count) }
    }
}
