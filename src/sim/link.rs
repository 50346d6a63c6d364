//! The host's side of `kernels/parent.cl` and `kernels/child.cl`: events on their way to a sub-emitter.

use super::emitter::Origin;
use super::family::Member;
use super::program::{BLOCK, Launch, Recipe, kernel_files};
use super::store::Store;
use crate::Result;
use crate::cl::{self, Buffer, Kernel};
use crate::scene::{Parent, Trigger};

/// The most events that one travelling particle gives in a step.
const MOST_EACH: f64 = 4096.0;
/// The `TRAIT_` numbers of `kernels/random.cl` from here on decide the chances, one for each child.
const FIRST_CHANCE_TRAIT: u32 = 1 << 16;

crate::structure! {
    #[derive(Default)]
    pub(super) struct Link {
        /// An `EVENT_` bit of `kernels/step.cl`, or none for travel.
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

impl Link {
    /// For events that go to the program.
    pub fn to_host(event: Trigger, most_events: u32) -> Self {
        Self { events: event_bit(event), chance: 1.0, most_events, ..Self::default() }
    }

    /// `key` is the child's, and `capacities` are the parent's and the child's. One listing covers
    /// up to `steps_listed` of a parent's life.
    pub fn new(
        from: &Parent,
        child: &Member,
        key: u32,
        capacities: [u64; 2],
        step: f64,
        steps_listed: f64,
    ) -> Self {
        let ticks = ((child.rate * step * steps_listed).ceil() + 1.0).min(MOST_EACH);
        let most_each = if from.on == Trigger::Travel { ticks } else { 1.0 };
        let [parents, children] = capacities;
        let most_events =
            parents.saturating_mul(most_each as u64).min(children.div_ceil(child.count.into()));
        Self {
            events: event_bit(from.on),
            rate: child.rate as f32,
            most_each: most_each as u32,
            chance: from.chance,
            r#trait: FIRST_CHANCE_TRAIT | key,
            count: child.count,
            most_events: most_events.min(u32::MAX.into()) as u32,
        }
    }
}

/// Defines what a parent records of `events`, and returns the arrays for it.
pub(super) fn describe_parent(
    events: &[Trigger],
    recipe: &mut Recipe,
) -> Vec<(&'static str, String)> {
    let mut impact_fields = Vec::new();
    if events.contains(&Trigger::Collision) {
        let vectors = ["position", "velocity", "normal"].into_iter();
        impact_fields
            .extend(vectors.flat_map(|name| ["x", "y", "z"].map(|axis| format!("{name}.{axis}"))));
        impact_fields.extend(["time_left".into(), "collider".into()]);
    }
    let impact_arrays: Vec<_> =
        impact_fields.iter().map(|field| format!("impact_{}", field.replace('.', "_"))).collect();
    let reports_travel = events.contains(&Trigger::Travel);
    let last_stretch = ["last_first_age", "last_vx", "last_vy", "last_vz"].map(String::from);
    let last_stretch = last_stretch.into_iter().filter(|_| reports_travel);
    recipe.define("REPORTS_TRAVEL", reports_travel);
    recipe.define("REPORTS_EVENTS", !events.is_empty());
    recipe.define("REPORTS_IMPACTS", !impact_fields.is_empty());
    recipe.list("EACH_IMPACT_FIELD", impact_fields.iter().zip(&impact_arrays));
    let always = [("uint", "events".into()), ("float", "time_dead".into())]
        .into_iter()
        .filter(|_| !events.is_empty());
    always
        .chain(impact_arrays.into_iter().chain(last_stretch).map(|name| ("float", name)))
        .collect()
}

pub(super) fn add_sources(is_parent: bool, is_child: bool, recipe: &mut Recipe) {
    recipe.structs([Link::layout()]);
    let files = kernel_files!["parent.cl", "child.cl"].into_iter().zip([is_parent, is_child]);
    recipe.files(files.filter_map(|(file, is_used)| is_used.then_some(file)));
}

/// Lists one kind of a system's events in each step.
pub(super) struct Listing {
    link: Link,
    block_counts: Buffer<u32>,
    /// How many there were, and as many of them as there is room for.
    pub total: Buffer<u32>,
    pub origins: Buffer<Origin>,
    count_events: Kernel,
    scan_blocks: Kernel,
    list_events: Kernel,
}

impl Listing {
    /// `program` and `capacity` are those of the system.
    pub fn new(link: Link, program: &cl::Program, capacity: usize) -> Result<Self> {
        let context = program.context();
        Ok(Self {
            link,
            block_counts: Buffer::new(context, capacity.div_ceil(BLOCK) + 1)?,
            total: Buffer::new(context, 1)?,
            origins: Buffer::new(context, link.most_events as usize)?,
            count_events: program.kernel("count_events")?,
            scan_blocks: program.kernel("scan_blocks")?,
            list_events: program.kernel("list_events")?,
        })
    }

    /// Lists the events of the step that the system has just taken.
    pub fn collect(&self, store: &Store) -> Result<()> {
        store.run(&self.count_events, store.capacity, &[&self.link, &self.block_counts])?;
        let one_group = Launch::on(&store.context).over(1);
        store.context.queue().run(
            &self.scan_blocks,
            one_group,
            (store.ring(), &self.block_counts, &self.total),
        )?;
        store.run(
            &self.list_events,
            store.capacity,
            &[&self.link, &self.block_counts, &self.origins],
        )
    }
}

/// The events of one step, between a parent and a sub-emitter.
pub(super) struct Channel {
    pub listing: Listing,
    emit: Kernel,
}

impl Channel {
    pub fn new(
        link: Link,
        parent: &cl::Program,
        parent_capacity: usize,
        child: &cl::Program,
    ) -> Result<Self> {
        Ok(Self {
            listing: Listing::new(link, parent, parent_capacity)?,
            emit: child.kernel("emit_from_events")?,
        })
    }

    pub fn link(&self) -> Link {
        self.listing.link
    }

    /// Gives `child` the births of the events that were last listed.
    pub fn deliver(&self, child: &Store, follows_advance: bool) -> Result<()> {
        let Listing { link, total, origins, .. } = &self.listing;
        let most = link.most_events.saturating_mul(link.count);
        child.run_births(&self.emit, most, follows_advance, &[link, total, origins])
    }
}
