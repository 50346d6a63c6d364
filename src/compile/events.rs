//! What a system records of its events, and the channels that take them to sub-emitters and to the program.

use super::emitter_graph::EmitterGraph;
use super::instances::MAX_TIME_SCALE;
use super::variant::Variant;
use crate::scene::Trigger;

/// The most events that one travelling particle gives in a step.
const MOST_EACH: f64 = 4096.0;
/// The `TRAIT_` numbers of `kernels/common/random.cl` from here on decide the chances, one for each child.
const FIRST_CHANCE_TRAIT: u32 = 1 << 16;

crate::structure! {
    /// Which of a system's events go to one listener.
    #[derive(Default)]
    pub(crate) struct EventChannel {
        /// An `EVENT_` bit of `kernels/particle/step.cl`, or none for travel.
        pub events: u32,
        pub rate: f32,
        pub most_each: u32,
        pub chance: f32,
        pub r#trait: u32,
        /// The births for each event.
        pub count: u32,
        /// The room for one step's events.
        pub most_events: u32,
    }
}

fn event_bit(event: Trigger) -> u32 {
    match event {
        Trigger::Travel => 0,
        Trigger::Birth => 1,
        Trigger::Death => 2,
        Trigger::Collision => 4,
    }
}

impl EventChannel {
    /// For events that go to the program.
    pub fn to_host(event: Trigger, most_events: u32) -> Self {
        Self { events: event_bit(event), chance: 1.0, most_events, ..Self::default() }
    }

    /// For the system at `index`, if it is a sub-emitter. `key` is of its random numbers.
    pub(super) fn to_child(graph: &EmitterGraph, index: usize, key: u32) -> Option<Self> {
        let (from, parent) =
            (graph.scene.system[index].emit.from.as_ref()?, graph.parents.0[index]?);
        let child = &graph.nodes[index];
        // The events that a parent defers are listed with those of its next step.
        let steps_listed = if graph.closes_cycle(parent) { 2.0 } else { 1.0 };
        let fastest = graph.most_instances.map_or(1.0, |_| f64::from(MAX_TIME_SCALE));
        let ticks =
            ((child.rate * graph.step * fastest * steps_listed).ceil() + 1.0).min(MOST_EACH);
        let most_each = if from.on == Trigger::Travel { ticks } else { 1.0 };
        let [parents, children] = [parent, index].map(|index| graph.capacity(index).0);
        let most_events =
            parents.saturating_mul(most_each as u64).min(children.div_ceil(child.count.into()));
        Some(Self {
            events: event_bit(from.on),
            rate: child.rate as f32,
            most_each: most_each as u32,
            chance: from.chance,
            r#trait: FIRST_CHANCE_TRAIT | key,
            count: child.count,
            most_events: most_events.min(u32::MAX.into()) as u32,
        })
    }
}

/// Defines what a parent records of `events`, and returns the type and the name of each array for it.
pub(super) fn describe_parent(
    events: &[Trigger],
    variant: &mut Variant,
) -> Vec<(&'static str, String)> {
    let (mut floats, mut impact_fields) = (Vec::new(), Vec::new());
    if !events.is_empty() {
        floats.push("time_dead".to_owned());
    }
    if events.contains(&Trigger::Collision) {
        for vector in ["position", "velocity", "normal"] {
            impact_fields.extend(["x", "y", "z"].map(|axis| format!("{vector}.{axis}")));
        }
        impact_fields.extend(["time_left".into(), "collider".into()]);
    }
    let impact_array = |field: &String| format!("impact_{}", field.replace('.', "_"));
    floats.extend(impact_fields.iter().map(impact_array));
    if events.contains(&Trigger::Travel) {
        floats.extend(["last_first_age", "last_vx", "last_vy", "last_vz"].map(String::from));
    }
    variant.define("REPORTS_EVENTS", !events.is_empty());
    variant.define("REPORTS_IMPACTS", events.contains(&Trigger::Collision));
    variant.define("REPORTS_TRAVEL", events.contains(&Trigger::Travel));
    variant.list("EACH_IMPACT_FIELD", impact_fields.iter().map(|it| (it, impact_array(it))));
    let flags = (!events.is_empty()).then(|| ("uint", "events".to_owned()));
    flags.into_iter().chain(floats.into_iter().map(|name| ("float", name))).collect()
}
