//! All that can be known of a system before anything is allocated or compiled.

use glam::{UVec2, Vec3, Vec4};

use super::emitter::Origin;
use super::family::Family;
use super::instances::{InstanceBatch, Placement};
use super::interaction::{self, Lattice, Needs};
use super::link::{self, Link};
use super::program::{Recipe, kernel_files};
use super::schedule::{Batch, Schedule};
use super::shared::{Frame, Record, Ring, Settings};
use super::tables::Tables;
use super::{colliders, custom, drawing, emitter, forces, look};
use crate::cl::DeviceInfo;
use crate::scene::{Assets, System};
use crate::{Error, Result, Scene};

/// Slots are counted in 32 bits, with room to add two of them.
const MAX_CAPACITY: u64 = (1 << 31) - 1;
const REMEDY: &str = "lower the counts, `capacity` or `resolution`, or pass a smaller --scale";

pub(super) struct Plan {
    pub name: String,
    pub recipe: Recipe,
    pub settings: Settings,
    pub tables: Tables,
    pub schedule: Schedule,
    /// How many arrays of 32-bit numbers the particles take.
    pub arrays: usize,
    pub capacity: u64,
    pub can_die: bool,
    /// Whether the emission may need more than the capacity.
    pub can_overflow: bool,
    /// What its count has been multiplied by.
    pub scale: f64,
    /// The same before counts were rounded.
    pub wanted_scale: f64,
    /// In seconds.
    pub step_length: f64,
    interaction: Needs,
    /// Whether it has sub-emitters.
    pub reports_events: bool,
    /// For a sub-emitter.
    pub link: Option<Link>,
    /// What drawing takes when the system is full.
    drawing_bytes: u64,
}

impl Plan {
    /// For the system at `index`. `step` is the length of a step.
    pub fn new(
        scene: &Scene,
        family: &Family,
        index: usize,
        assets: &Assets,
        step: f64,
    ) -> Result<Self> {
        let (system, member) = (&scene.system[index], &family.members[index]);
        let (emit, name) = (&system.emit, system.name_at(index));
        let (schedule, rows, scale) = (member.schedule.clone(), member.rows, member.scale);
        let (capacity, can_overflow) = family.capacity(index);
        let events = family.reported_events(index);

        let (mut recipe, mut tables) = (Recipe::default(), Tables::default());
        custom::describe(system, assets, &mut recipe, &mut tables)?;
        let mut emitter = emitter::describe(scene, index, assets, rows, &mut recipe, &mut tables)?;
        interaction::stars::describe(scene, system, &mut emitter, &mut recipe, &mut tables)?;
        emitter.first_step = schedule.first_step() as u32;
        emitter.lattice = Lattice::of(system, scale);
        recipe.define("HAS_LATTICE", emitter.lattice.count > 0);
        let settings = Settings {
            key: key(scene.seed, &name),
            scene_seed: (scene.seed ^ scene.seed >> 32) as u32,
            capacity: capacity.min(MAX_CAPACITY) as u32,
            plane: system.plane.map_or(Vec3::ZERO, |normal| Vec3::from(normal).normalize()),
            pointer: Vec4::ZERO,
            pointer_pull: 0.0,
            emitter,
            look: look::describe(system, assets, scale, &mut recipe),
            forces: forces::describe(system, assets, &mut recipe, &mut tables)?,
            colliders: colliders::describe(system, assets, &mut recipe, &mut tables)?,
        };

        let is_instanced = family.most_instances.is_some();
        let can_be_killed = colliders::can_kill(system) || system.update.is_some() || is_instanced;
        let can_die = emit.lifetime.is_some() || can_be_killed;
        let file_has_ages =
            assets.emission.cloud.as_ref().is_some_and(|cloud| cloud.ages.is_some());
        let stores_age = !schedule.is_one_instant()
            || emit.release.is_some()
            || file_has_ages
            || can_be_killed
            || emit.from.is_some()
            || !events.is_empty();
        let mut arrays =
            ["x", "y", "z", "vx", "vy", "vz"].map(|name| ("float", name.to_owned())).to_vec();
        if stores_age {
            arrays.extend([("uint", "birth_step".into()), ("float", "first_age".into())]);
        }
        arrays.extend(is_instanced.then(|| ("uint", "instance".into())));
        recipe.define("IS_INSTANCED", is_instanced);
        arrays.extend(link::describe_parent(&events, &mut recipe));
        let inherits_color = emit.from.as_ref().is_some_and(|from| from.inherit_color);
        let wanted_scale = if system.keep_count { 1.0 } else { scene.scale };
        let interaction = interaction::describe(system, capacity, wanted_scale, &mut recipe);
        let mut extras =
            custom::extra_floats(system, inherits_color || assets.emission.image.is_some());
        extras.extend(interaction.extra_floats());
        let extra_arrays: Vec<_> = (0..extras.len()).map(|index| format!("extra{index}")).collect();
        arrays.extend(extra_arrays.iter().map(|name| ("float", name.clone())));
        recipe.list("EACH_EXTRA", extras.iter().zip(&extra_arrays));
        recipe.define("CAN_DIE", can_die);
        recipe.define("CLOSES_CYCLE", family.closes_cycle(index));
        recipe.define("STORES_AGE", stores_age);
        recipe.list("EACH_ARRAY", arrays.iter().cloned());
        add_sources(system, assets, !events.is_empty(), &interaction, &mut recipe)?;
        recipe.files(kernel_files!["instances.cl"].into_iter().filter(|_| is_instanced));

        let link = emit.from.as_ref().zip(family.parents.0[index]).map(|(from, parent)| {
            let capacities = [family.capacity(parent).0, capacity];
            let steps_listed = if family.closes_cycle(parent) { 2.0 } else { 1.0 };
            Link::new(from, member, settings.key.y, capacities, step, steps_listed)
        });

        let arrays = arrays.len();
        Ok(Self {
            name,
            recipe,
            settings,
            tables,
            schedule,
            arrays,
            capacity,
            can_die,
            can_overflow,
            scale,
            wanted_scale,
            step_length: step,
            interaction,
            reports_events: !events.is_empty(),
            link,
            drawing_bytes: capacity.saturating_mul(drawing::bytes_per_particle(system)),
        })
    }

    /// The bytes of device memory for the particles and their files.
    pub fn bytes(&self) -> u64 {
        let particles = self.capacity.saturating_mul(4 * self.arrays as u64);
        particles.saturating_add(self.tables.bytes()).saturating_add(self.interaction.bytes)
    }
}

/// Refuses what the device cannot hold, besides the `bytes_in_use`.
pub(super) fn check_fit(
    scene: &Scene,
    plans: &[Plan],
    bytes_in_use: u64,
    device: &DeviceInfo,
) -> Result<()> {
    let refuse = |index: usize, what: String, needed, available| {
        let what = format!("{}: {what}", scene.place(&format!("system.{index}.emit")));
        Err(Error::TooLarge { what, needed, available, remedy: REMEDY })
    };
    let bytes = |plan: &Plan| plan.bytes().saturating_add(plan.drawing_bytes);
    let total = plans.iter().map(bytes).fold(bytes_in_use, u64::saturating_add);
    if let Some((index, _)) = plans.iter().enumerate().max_by_key(|(_, plan)| bytes(plan))
        && total > device.global_memory
    {
        let count = plans.iter().map(|plan| plan.capacity).fold(0, u64::saturating_add);
        return refuse(index, format!("a scene of {count} particles"), total, device.global_memory);
    }
    for (index, plan) in plans.iter().enumerate() {
        let what = format!("one buffer of the {} particles of `{}`", plan.capacity, plan.name);
        let largest = (plan.capacity * 4).max(plan.tables.bytes()).max(plan.drawing_bytes);
        let largest = largest.max(plan.interaction.largest_buffer);
        if largest > device.max_allocation {
            return refuse(index, what, largest, device.max_allocation);
        }
        if plan.capacity > MAX_CAPACITY {
            return refuse(index, what, plan.capacity * 4, MAX_CAPACITY * 4);
        }
    }
    Ok(())
}

/// A system's random numbers follow its name (by FNV-1a), so that other systems can come and go.
fn key(seed: u64, name: &str) -> UVec2 {
    let hash = name
        .bytes()
        .fold(0x811C_9DC5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    UVec2::new(seed as u32, (seed >> 32) as u32 ^ hash)
}

fn add_sources(
    system: &System,
    assets: &Assets,
    is_parent: bool,
    interaction: &Needs,
    recipe: &mut Recipe,
) -> Result<()> {
    let particle = custom::particle_layout(system, interaction.has_pull)?;
    recipe.structs([
        Settings::layout(),
        Frame::layout(),
        Ring::layout(),
        Batch::layout(),
        Origin::layout(),
        Placement::layout(),
        InstanceBatch::layout(),
        Record::layout(),
        particle,
    ]);
    recipe.files(kernel_files!["random.cl", "geometry.cl", "noise.cl", "storage.cl", "look.cl"]);
    custom::add_sources(system, assets, recipe)?;
    forces::add_sources(recipe);
    colliders::add_sources(recipe);
    recipe.files(kernel_files!["shapes.cl", "stars.cl", "birth.cl", "step.cl", "inspect.cl"]);
    recipe.files(interaction.files.iter().copied());
    link::add_sources(is_parent, system.emit.from.is_some(), recipe);
    drawing::add_sources(system, recipe)
}
