//! One system's structure and parameters.

use glam::{UVec2, Vec3, Vec4};

use super::anchor::Hierarchy;
use super::draw_mode::DrawMode;
use super::emitter::{self, SpawnPoint};
use super::emitter_graph::EmitterGraph;
use super::events::{self, EventChannel};
use super::instances::{InstanceBatch, InstanceData, InstanceDetail};
use super::schedule::{Batch, Schedule};
use super::structs::{Clock, Record, Ring, Settings};
use super::tables::Tables;
use super::variant::Variant;
use super::vertices::{self, HistoryRing};
use super::{appearance, colliders, compact, custom, forces, motion, strips};
use crate::Result;
use crate::scene::{Animate, Assets, Coupling, Interaction, ModelSurface, System, Track};

/// All that can be known of a system before anything is allocated or built.
pub(crate) struct CompiledSystem {
    pub name: String,
    pub keys: System,
    pub structure: Structure,
    pub parameters: Parameters,
    /// What drawing takes when the system is full.
    pub drawing_bytes: u64,
}

/// What a running system cannot change.
#[derive(Clone, PartialEq)]
pub(crate) struct Structure {
    pub kernels: Variant,
    /// How many arrays of 32-bit numbers the particles take.
    pub arrays: usize,
    pub table_len: usize,
    /// The key of the system's random numbers.
    pub key: UVec2,
    /// The step in which its emitter starts.
    pub first_step: i64,
    pub can_die: bool,
    /// Whether its particles can be killed, or have events that something listens to.
    pub records_contacts: bool,
    /// Whether it has the kernels that leave out what is not in view.
    pub is_culled: bool,
    pub hierarchy: Hierarchy,
    /// For a sub-emitter.
    pub parent: Option<ParentLink>,
    /// For trails.
    pub history: Option<HistoryRing>,
}

/// Where a sub-emitter's events come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ParentLink {
    /// The parent's index in the scene.
    pub index: usize,
    pub channel: EventChannel,
    /// Whether the parent runs after it, so that it gets its births once all have run.
    pub closes_cycle: bool,
}

/// The numbers of a system.
pub(crate) struct Parameters {
    pub settings: Settings,
    pub tables: Tables,
    pub schedule: Schedule,
    /// The model that particles are born on.
    pub surface: Option<ModelSurface>,
    /// The most particles that it needs room for.
    pub capacity: u64,
    /// Whether the emission may need more.
    pub can_overflow: bool,
    /// What its count has been multiplied by.
    pub scale: f64,
    /// The same before counts were rounded.
    pub wanted_scale: f64,
}

impl CompiledSystem {
    /// Slots are counted in 32 bits, with room to add two of them.
    pub const MAX_CAPACITY: u64 = (1 << 31) - 1;

    pub(super) fn new(graph: &EmitterGraph, index: usize, assets: &Assets) -> Result<Self> {
        let (system, node) = (&graph.scene.system[index], &graph.nodes[index]);
        let (capacity, can_overflow) = graph.capacity(index);
        let (mut kernels, mut tables) = (Variant::default(), Tables::default());
        let mut settings = settings(graph, index, assets, &mut kernels, &mut tables)?;
        settings.capacity = capacity.min(Self::MAX_CAPACITY) as u32;
        kernels.define("HAS_LONG_CURVES", tables.has_curves());
        let hierarchy = Hierarchy::of(graph, index);
        hierarchy.describe(graph, index, &mut kernels);
        let StorageLayout { arrays, can_die } =
            describe_storage(graph, index, assets, hierarchy, &mut kernels);
        add_kernels(graph, index, hierarchy, &mut kernels);
        let is_culled = DrawMode::of(&system.draw).has_bounds
            && graph.most_instances.is_some_and(|most| most > 1);
        if is_culled {
            kernels.include("kernels/render/cull.cl");
        }

        let has_history = DrawMode::of(&system.draw).has_history;
        let history = has_history.then(|| HistoryRing::new(&system.draw.trail, graph.step as f32));
        let parent = EventChannel::to_child(graph, index, settings.key.y);
        let parent = graph.parents.0[index].zip(parent).map(|(parent, channel)| ParentLink {
            index: parent,
            channel,
            closes_cycle: graph.closes_cycle(index),
        });
        Ok(Self {
            name: system.name_at(index),
            keys: system.clone(),
            drawing_bytes: capacity.saturating_mul(vertices::bytes_per_particle(system, history)),
            structure: Structure {
                kernels,
                arrays,
                table_len: tables.values().len(),
                key: settings.key,
                first_step: node.schedule.first_step(),
                can_die,
                records_contacts: colliders::can_kill(system)
                    || !graph.reported_events(index).is_empty(),
                is_culled,
                hierarchy,
                parent,
                history,
            },
            parameters: Parameters {
                settings,
                tables,
                schedule: node.schedule.clone(),
                surface: assets.surface.clone(),
                capacity,
                can_overflow,
                scale: node.scale,
                wanted_scale: if system.keep_count { 1.0 } else { graph.scene.scale },
            },
        })
    }

    pub fn without_tables(&self) -> Self {
        let Self { name, keys, structure, parameters, drawing_bytes } = self;
        let (tables, schedule) = (Tables::default(), parameters.schedule.clone());
        Self {
            name: name.clone(),
            keys: keys.clone(),
            structure: structure.clone(),
            parameters: Parameters {
                tables,
                schedule,
                surface: parameters.surface.clone(),
                ..*parameters
            },
            drawing_bytes: *drawing_bytes,
        }
    }

    /// The bytes of device memory for the particles and their files.
    pub fn bytes(&self) -> u64 {
        let particles = self.parameters.capacity.saturating_mul(4 * self.structure.arrays as u64);
        // A part's copy, its keys and offsets, and the sorter's copy of those.
        let part = self.parameters.capacity / u64::from(compact::REORDERED_PARTS);
        let reordering =
            if self.keys.reorders() { part * 4 * (self.structure.arrays as u64 + 4) } else { 0 };
        particles.saturating_add(reordering).saturating_add(self.parameters.tables.bytes())
    }
}

/// The numbers that its kernels read, all but the capacity. It adds what they need to `kernels` and
/// `tables`. This runs in each step of an animated system, so it has to be quick.
pub(super) fn settings(
    graph: &EmitterGraph,
    index: usize,
    assets: &Assets,
    kernels: &mut Variant,
    tables: &mut Tables,
) -> Result<Settings> {
    let (system, node) = (&graph.scene.system[index], &graph.nodes[index]);
    // A user's code comes first, where it sees only what `user_code.cl` includes.
    custom::describe(system, assets, kernels, tables)?;
    let earlier_values = graph.scene.system[..index].iter().map(custom::named_value_count);
    Ok(Settings {
        first_instance_value: earlier_values.sum::<usize>() as u32,
        key: random_key(graph.scene.seed, &system.name_at(index)),
        scene_seed: (graph.scene.seed ^ graph.scene.seed >> 32) as u32,
        capacity: 0,
        plane: system.plane.map_or(Vec3::ZERO, |normal| Vec3::from(normal).normalize()),
        pointer: Vec4::ZERO,
        pointer_pull: 0.0,
        emitter: emitter::describe(graph, index, assets, kernels, tables)?,
        appearance: appearance::describe(system, assets, node.scale, kernels, tables)?,
        forces: forces::describe(system, assets, kernels, tables)?,
        colliders: colliders::describe(system, assets, kernels, tables)?,
        motion: motion::describe(system, kernels, tables)?,
    })
}

/// A system's random numbers follow its name (by FNV-1a), so that other systems can come and go.
fn random_key(seed: u64, name: &str) -> UVec2 {
    let hash = name
        .bytes()
        .fold(0x811C_9DC5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    UVec2::new(seed as u32, (seed >> 32) as u32 ^ hash)
}

fn coupling(system: &System) -> Option<Coupling> {
    system.interaction.as_ref().map(Interaction::coupling)
}

/// Whether `Particle` has the acceleration and the drag from a solver.
fn has_pull(system: &System) -> bool {
    coupling(system).is_some_and(|coupling| coupling != Coupling::Position)
}

struct StorageLayout {
    arrays: usize,
    can_die: bool,
}

/// Chooses the arrays: one for each number of a particle that changes.
fn describe_storage(
    graph: &EmitterGraph,
    index: usize,
    assets: &Assets,
    hierarchy: Hierarchy,
    variant: &mut Variant,
) -> StorageLayout {
    let (system, events) = (&graph.scene.system[index], graph.reported_events(index));
    let (emit, is_instanced) = (&system.emit, graph.most_instances.is_some());
    let can_be_killed = colliders::can_kill(system)
        || system.update.is_some()
        || system.homing.is_some()
        || emit.dies_with_parent()
        || is_instanced;
    let can_die = emit.lifetime.is_some() || can_be_killed;
    let stores_age = !graph.nodes[index].schedule.is_one_instant()
        || emit.release.is_some()
        || assets.emission.cloud.as_ref().is_some_and(|cloud| cloud.ages.is_some())
        || can_be_killed
        || emit.from.is_some()
        || system.draw.trail.outlive
        || !events.is_empty();
    let remembers_death = hierarchy.exports_poses || system.draw.trail.outlive;

    let mut arrays = compact::describe(system, variant);
    if stores_age {
        arrays.extend([("uint", "birth_step".into()), ("float", "first_age".into())]);
    }
    let optional = [
        ("uint", "instance", is_instanced),
        ("uint", "seeded_id", is_instanced),
        ("uint", "parent_slot", hierarchy.follows_parents),
        ("uint", "parent_id", hierarchy.follows_parents),
        ("float", "death_age", remembers_death),
    ];
    let used = optional.into_iter().filter(|(.., is_used)| *is_used);
    arrays.extend(used.map(|(kind, name, _)| (kind, name.to_owned())));
    arrays.extend(events::describe_parent(&events, variant));
    arrays.extend(strips::describe_storage(graph, index, variant));

    let inherits_color = emit.from.as_ref().is_some_and(|from| from.inherit_color);
    let mut extras = custom::extra_floats(
        system,
        inherits_color || assets.emission.image.is_some() || assets.surface.is_some(),
    );
    // These follow from a particle's id and the settings, so new settings would change the living.
    for key in ["lifetime", "mass"] {
        let names_it = |it: &Animate| it.key.contains(key);
        let is_its = |it: &Track| it.system() == Some(index) && it.is_under(&["emit", key]);
        let scene = graph.scene;
        let is_animated = scene.animate.iter().any(names_it) && scene.tracks().iter().any(is_its);
        if is_animated && !extras.iter().any(|extra| extra == key) {
            extras.push(key.into());
        }
    }
    if has_pull(system) {
        extras.extend(["pull.x", "pull.y", "pull.z", "pull.w"].map(String::from));
    }
    extras.extend(hierarchy.stored_floats());
    let extra_arrays: Vec<_> = (0..extras.len()).map(|index| format!("extra{index}")).collect();
    arrays.extend(extra_arrays.iter().map(|name| ("float", name.clone())));

    variant.list("EACH_EXTRA", extras.iter().zip(&extra_arrays));
    variant.list("EACH_ARRAY", arrays.iter().cloned());
    variant.define("IS_INSTANCED", is_instanced);
    variant.define("REMEMBERS_DEATH", remembers_death);
    variant.define("CAN_DIE", can_die);
    variant.define("STORES_AGE", stores_age);
    StorageLayout { arrays: arrays.len(), can_die }
}

fn add_kernels(graph: &EmitterGraph, index: usize, hierarchy: Hierarchy, variant: &mut Variant) {
    let system = &graph.scene.system[index];
    variant.define("CLOSES_CYCLE", graph.closes_cycle(index));
    variant.define("HAS_PULL", has_pull(system));
    variant.define("HAS_MUTUAL_GRAVITY", coupling(system) == Some(Coupling::Acceleration));
    variant.define("SOLVER_MOVES", coupling(system) == Some(Coupling::Position));
    if coupling(system) == Some(Coupling::Drag) {
        variant.define("HAS_DRAG", true);
    }
    variant.declare([
        Settings::layout(),
        Clock::layout(),
        Ring::layout(),
        Batch::layout(),
        SpawnPoint::layout(),
        InstanceData::layout(),
        InstanceDetail::layout(),
        InstanceBatch::layout(),
        Record::layout(),
        EventChannel::layout(),
        custom::particle_layout(system, has_pull(system), hierarchy.stores_anchor),
    ]);
    let files = [
        ("kernels/particle/step.cl", true),
        ("kernels/particle/inspect.cl", true),
        ("kernels/particle/list_events.cl", !graph.reported_events(index).is_empty()),
        ("kernels/particle/export_poses.cl", hierarchy.exports_poses),
        ("kernels/particle/reorder.cl", system.reorders()),
        ("kernels/particle/sub_emitter.cl", system.emit.from.is_some()),
        ("kernels/particle/instances.cl", graph.most_instances.is_some()),
    ];
    for (path, _) in files.into_iter().filter(|(_, is_used)| *is_used) {
        variant.include(path);
    }
    vertices::add_kernels(system, variant);
}
