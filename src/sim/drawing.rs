//! The kernels that turn a system's particles into something to draw.

use std::cell::Cell;

use glam::{Mat4, UVec2, Vec4};

use super::accumulator::{Accumulator, Overflow};
use super::plan::Plan;
use super::program::{Recipe, kernel_files};
use super::store::Store;
use super::trails::{self, Clock, History};
use super::{Sorter, System};
use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel};
use crate::layout::{Data, Rules, Struct};
use crate::scene::{self, Blend, Mode, Trail};

crate::structure! {
    /// A camera and its picture.
    pub(crate) struct View {
        pub to_clip: Mat4,
        /// Its dot product with a point is how far in front of the camera that is.
        pub to_depth: Vec4,
        pub size: UVec2,
        /// The pixels that a world unit covers where the clip-space w is 1.
        pub pixels_per_unit: f32,
    }
}

/// What OpenGL draws one particle from. Its size is a whole number of `Vec4`s.
///
/// | Field | Holds |
/// |---|---|
/// | `place` | the position, and the diameter |
/// | `color` | linear colour, and alpha |
/// | `streak` | the way back in a second, and the seconds that it is stretched over |
/// | `pose` | the angle, the frame, and the axis of tumbling |
/// | `vitals` | for a custom fragment: age, share of life, and a random number |
/// | `attribute0`, ... | for a custom fragment: the system's attributes |
pub(crate) fn sprite_layout(system: &scene::System) -> Struct {
    let draw = &system.draw;
    let names = ["place", "color", "streak"].into_iter();
    let names = names.chain(draw.has_pose().then_some("pose"));
    let names = names.chain(draw.fragment.as_ref().map(|_| "vitals"));
    let attributes = passed_attributes(system).map(|(field, _, value)| (field, value.data_type()));
    let fields = names.map(|name| (name.to_owned(), Vec4::data_type())).chain(attributes);
    Struct::unchecked("Sprite", fields)
}

/// The attributes that a shader reads, as their field in `Sprite`, their name and their start.
fn passed_attributes(
    system: &scene::System,
) -> impl Iterator<Item = (String, &String, &scene::Numbers)> {
    let attributes = system.attributes.iter().filter(|_| system.draw.fragment.is_some());
    attributes.enumerate().map(|(index, (name, value))| (format!("attribute{index}"), name, value))
}

fn is_sorted(draw: &scene::Draw) -> bool {
    draw.mode == Mode::Ribbon
        || matches!(draw.blending(), Blend::Alpha | Blend::Premultiplied | Blend::Multiply)
}

/// These come last in the program.
pub(super) fn add_sources(system: &scene::System, recipe: &mut Recipe) -> Result<()> {
    let draw = &system.draw;
    recipe.define("HAS_POSE", draw.has_pose());
    recipe.define("HAS_FRAGMENT", draw.fragment.is_some());
    recipe.define("IS_SORTED", is_sorted(draw));
    recipe.define("IS_STRIP", draw.is_strip());
    recipe.define("IS_RIBBON", draw.mode == Mode::Ribbon);
    let attributes = passed_attributes(system).map(|(field, name, _)| (field, name));
    recipe.list("EACH_PASSED_ATTRIBUTE", attributes);
    recipe.structs([View::layout(), sprite_layout(system), Overflow::layout(), Clock::layout()]);
    recipe.files(kernel_files!["sprites.cl"]);
    match draw.mode {
        Mode::Points => recipe.files(kernel_files!["accumulate.cl", "brush.cl", "points.cl"]),
        Mode::Trails | Mode::Ribbon => recipe.files(kernel_files!["strips.cl"]),
        _ => {}
    }
    Ok(())
}

/// The most device memory that drawing takes for each particle.
pub(super) fn bytes_per_particle(system: &scene::System) -> u64 {
    let sprite = sprite_layout(system).size(Rules::OpenCl) as u64;
    let rows = u64::from(trails::most_rows(&system.draw.trail));
    // Keys and values, and the sorter's copy of both.
    let sorting = if is_sorted(&system.draw) { 16 } else { 0 };
    match system.draw.mode {
        Mode::Points => 0,
        Mode::Trails => sprite * (rows + 1) + 12 * rows + sorting,
        _ => sprite + sorting,
    }
}

/// There is room to sort this many of a system's particles from its first picture on.
const LEAST_SORT_ROOM: usize = 1 << 16;

/// Where systems are sorted, one after another. It holds nothing until one is.
#[derive(Default)]
pub(crate) struct Order {
    sorter: Option<Sorter>,
    keys_and_offsets: Option<[Buffer<u32>; 2]>,
}

impl Order {
    /// The offsets of the `span` particles in `store`, by the keys that `rank` gives them.
    fn sort(
        &mut self,
        store: &Store,
        rank: &Kernel,
        view: &View,
        span: usize,
    ) -> Result<&Buffer<u32>> {
        // With no particles it sorts two spare pairs, to have the kernel compiled.
        let pairs = if span == 0 { 2 } else { span };
        let room = |wanted: usize| wanted.max(LEAST_SORT_ROOM).min(store.capacity as usize).max(2);
        self.keys_and_offsets.take_if(|[keys, _]| keys.len() < room(span));
        let buffer = || Buffer::new(&store.context, room(2 * span));
        let [keys, offsets] = match &mut self.keys_and_offsets {
            Some(buffers) => &*buffers,
            none => &*none.insert([buffer()?, buffer()?]),
        };
        let sorter = match &mut self.sorter {
            Some(sorter) => sorter,
            none => none.insert(Sorter::new(&store.context)?),
        };
        sorter.reserve(keys.len())?;
        store.run(rank, span as u32, &[view, keys, offsets])?;
        sorter.sort(keys, offsets, pairs)?;
        Ok(offsets)
    }
}

pub(super) struct Drawing {
    fill_sprites: Kernel,
    /// For points: without solids, and with.
    splat: Option<[Kernel; 2]>,
    /// For points that never die, on a GPU.
    advance_and_splat: Option<Kernel>,
    rank: Option<Kernel>,
    record_history: Option<(Kernel, Trail)>,
    history: Option<History>,
    /// Until sprites have been filled, which the first picture does even with none.
    is_cold: Cell<bool>,
}

impl Drawing {
    pub fn new(program: &cl::Program, system: &scene::System, plan: &Plan) -> Result<Self> {
        let draw = &system.draw;
        let kernel_if = |is_used: bool, name| is_used.then(|| program.kernel(name)).transpose();
        let splat = |name| kernel_if(draw.mode == Mode::Points, name);
        // A CPU gains nothing: its two short loops each overlap more particles than one long one.
        let is_cpu = program.context().device().info().kind == cl::DeviceKind::Cpu;
        let is_fused = draw.mode == Mode::Points && !plan.can_die && !is_cpu;
        let record_history = kernel_if(draw.mode == Mode::Trails, "record_history")?;
        Ok(Self {
            fill_sprites: program.kernel("fill_sprites")?,
            splat: splat("splat")?.zip(splat("splat_among_solids")?).map(Into::into),
            advance_and_splat: kernel_if(is_fused, "advance_and_splat")?,
            rank: kernel_if(is_sorted(draw), "rank")?,
            record_history: record_history.map(|kernel| (kernel, draw.trail.clone())),
            history: None,
            is_cold: Cell::new(true),
        })
    }

    /// Whether it can take a step while it draws, which saves reading the particles again.
    pub fn can_advance(&self) -> bool {
        self.advance_and_splat.is_some()
    }

    /// Runs at the end of each step, after the births.
    pub fn after_step(&mut self, store: &Store) -> Result<()> {
        let Some((kernel, trail)) = &self.record_history else { return Ok(()) };
        match &mut self.history {
            Some(history) => history.record(kernel, store),
            none => none.insert(History::new(trail, store)?).record(kernel, store),
        }
    }
}

impl System {
    /// Adds a system of points to `accumulator`, but for those behind the solids' `depths`.
    pub fn splat(
        &self,
        view: &View,
        accumulator: &Accumulator,
        depths: Option<&cl::Image>,
    ) -> Result<()> {
        let Some([alone, among_solids]) = &self.drawing.splat else { return Ok(()) };
        let mut args = accumulator.arguments(&[view]);
        args.extend(depths.map(|image| image as &dyn Arg));
        let fused = self.drawing.advance_and_splat.as_ref().filter(|_| depths.is_none());
        let fused = fused.and_then(|kernel| Some((kernel, self.store.take_owed_step()?)));
        args.extend(fused.as_ref().map(|(_, step)| step as &dyn Arg));
        let kernel = match fused {
            Some((kernel, _)) => kernel,
            None if depths.is_some() => among_solids,
            None => alone,
        };
        self.store.run(kernel, self.store.capacity, &args)
    }

    /// How many sprites each particle is drawn from.
    pub fn sprites_per_particle(&self) -> usize {
        self.drawing.history.as_ref().map_or(1, |history| history.clock.rows as usize + 1)
    }

    /// What `--scale` has multiplied the particles' size by.
    pub fn growth(&self) -> f32 {
        self.settings.look.growth
    }

    /// The particles' mean diameter.
    pub fn mean_size(&self) -> f32 {
        self.settings.look.size.element_sum() / 2.0
    }

    /// Writes the sprites of the particles, whose [`span`](Self::span) this is, in the order of drawing.
    pub fn fill_sprites(
        &self,
        (view, order): (&View, &mut Order),
        span: usize,
        sprites: &Buffer<Vec4>,
    ) -> Result<()> {
        let Drawing { fill_sprites, rank, history, record_history, is_cold, .. } = &self.drawing;
        let has_no_trails_yet = record_history.is_some() && history.is_none();
        if has_no_trails_yet || (!is_cold.replace(false) && span == 0) {
            return Ok(());
        }
        let offsets = rank.as_ref().map(|rank| order.sort(&self.store, rank, view, span));
        let (offsets, sprites) = (offsets.transpose()?, sprites.untyped());
        let mut args: Vec<&dyn Arg> = vec![&offsets, &sprites];
        if let Some(History { clock, positions }) = history {
            args.extend([clock as &dyn Arg, positions]);
        }
        self.store.run(fill_sprites, (span * self.sprites_per_particle()) as u32, &args)
    }
}
