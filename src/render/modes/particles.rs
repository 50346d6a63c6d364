//! Particles through OpenGL's rasteriser: kernels sort them and fill a vertex buffer, and one call draws it.

use glam::{Mat4, UVec2, Vec4};

use super::PassContext;
use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel};
use crate::compile::{DrawMode, DrawOrder, Primitive, ViewConstants};
use crate::compute::Sorter;
use crate::gl::draw::{Blend, DepthUse, Draw, Elements, Geometry};
use crate::interop::{Access, Interop, SharedBuffer};
use crate::render::material::{Material, parameter_uniforms};
use crate::render::textures::get_or_make;
use crate::scene;
use crate::sim::{Storage, System};

/// There is room to sort this many of a system's particles from its first frame on.
const LEAST_SORT_ROOM: usize = 1 << 16;

/// Where systems are sorted, one after another. It holds nothing until one is.
#[derive(Default)]
pub(in crate::render) struct DepthSort {
    sorter: Option<Sorter>,
    keys_and_offsets: Option<[Buffer<u32>; 2]>,
}

impl DepthSort {
    /// The offsets of the `span` particles in `storage`, by the keys that `rank` gives them.
    fn sort(
        &mut self,
        storage: &Storage,
        rank: &Kernel,
        view: &ViewConstants,
        span: usize,
    ) -> Result<&Buffer<u32>> {
        let room =
            |wanted: usize| wanted.max(LEAST_SORT_ROOM).min(storage.capacity as usize).max(2);
        self.keys_and_offsets.take_if(|[keys, _]| keys.len() < room(span));
        let buffer = || Buffer::new(&storage.context, room(2 * span));
        let [keys, offsets] =
            &*get_or_make(&mut self.keys_and_offsets, || Ok([buffer()?, buffer()?]))?;
        let sorter = get_or_make(&mut self.sorter, || Sorter::new(&storage.context))?;
        sorter.reserve(keys.len())?;
        storage.run(rank, span as u32, &[view, keys, offsets])?;
        // With no particles it sorts two spare pairs, to have the kernel compiled.
        sorter.sort(keys, offsets, if span == 0 { 2 } else { span })?;
        Ok(offsets)
    }
}

/// A system's kernels that fill its vertices.
pub(in crate::render) struct VertexKernels {
    fill: Kernel,
    rank: Option<Kernel>,
}

impl VertexKernels {
    pub fn new(program: &cl::Program, mode: DrawMode) -> Result<Self> {
        let rank = (mode.order != DrawOrder::Any).then(|| program.kernel("rank"));
        Ok(Self { fill: program.kernel("fill_sprites")?, rank: rank.transpose()? })
    }

    /// Writes the sprites of the `span` particles of `system`, in the order of drawing.
    pub fn fill(
        &self,
        system: &System,
        span: usize,
        view: &ViewConstants,
        depth_sort: &mut DepthSort,
        sprites: &Buffer<Vec4>,
    ) -> Result<()> {
        let storage = system.storage();
        let offsets = self.rank.as_ref().map(|rank| depth_sort.sort(storage, rank, view, span));
        let (offsets, sprites) = (offsets.transpose()?, sprites.untyped());
        let mut args: Vec<&dyn Arg> = vec![&offsets, &sprites];
        if let Some(history) = system.history() {
            args.extend([&history.ring as &dyn Arg, &history.positions]);
        }
        storage.run(&self.fill, (span * sprites_per_particle(system)) as u32, &args)
    }

    /// Launches them for a `system` that is empty.
    pub fn dry_run(&self, system: &System, depth_sort: &mut DepthSort) -> Result<()> {
        let (to_clip, to_depth, size) = (Mat4::IDENTITY, Vec4::Z, UVec2::ONE);
        let view = ViewConstants { to_clip, to_depth, size, pixels_per_unit: 1.0 };
        self.fill(system, 0, &view, depth_sort, &Buffer::new(&system.storage().context, 1)?)
    }
}

fn sprites_per_particle(system: &System) -> usize {
    system.history().map_or(1, |history| history.ring.rows as usize + 1)
}

/// A system's sprites in one frame.
pub(in crate::render) struct VertexBuffer {
    pub buffer: SharedBuffer<Vec4>,
    /// The slots from the system's oldest live particle to its newest.
    pub span: usize,
}

impl VertexBuffer {
    /// Buffers follow the live particles and not the capacity. They grow in few, large steps.
    pub fn reserve(
        slot: &mut Option<Self>,
        interop: &Interop,
        system: &System,
        material: &Material,
        span: usize,
    ) -> Result<()> {
        let each = material.stride * sprites_per_particle(system) / size_of::<Vec4>();
        let (used, most) = (span * each, system.storage().capacity as usize * each);
        slot.take_if(|vertices| vertices.buffer.len() < used);
        let buffer = || interop.buffer((used * 4).max(1 << 18).min(most), Access::Write);
        let vertices = get_or_make(slot, || Ok(Self { buffer: buffer()?, span }))?;
        vertices.span = span;
        vertices.buffer.set_used_len(used);
        Ok(())
    }

    /// What OpenGL draws a primitive for each of.
    pub fn elements<'a>(&'a self, system: &System, material: &'a Material) -> Elements<'a> {
        let joints = usize::from(material.mode.primitive == Primitive::Strip);
        let count = (self.span * sprites_per_particle(system)).saturating_sub(joints);
        let Material { attributes, stride, .. } = material;
        Elements { buffer: self.buffer.gl(), attributes, stride: *stride, count }
    }
}

pub(in crate::render) fn draw(
    pass: PassContext,
    system: &System,
    material: &Material,
    elements: Elements,
) -> Result<()> {
    let geometry = match (material.mode.primitive, &material.model) {
        (Primitive::Point, _) => Geometry::Points(elements),
        (Primitive::Mesh, Some(model)) => Geometry::Model(model, Some(elements)),
        (Primitive::Quad | Primitive::Strip | Primitive::Mesh, _) => Geometry::Quads(elements),
    };
    let (blend, depth_use) = match material.blend {
        scene::Blend::Opaque => (Blend::Replace, DepthUse::Write),
        scene::Blend::Multiply => (Blend::Filter, DepthUse::Test),
        scene::Blend::Additive | scene::Blend::Alpha | scene::Blend::Premultiplied => {
            (Blend::Over, DepthUse::Test)
        }
    };
    let growth = system.storage().settings().appearance.growth;
    let parameters = parameter_uniforms(system.keys());
    let mut uniforms = pass.view.uniforms_and(&material.uniforms(system.keys(), growth));
    uniforms.extend(parameters.iter().map(|(name, value)| (name.as_str(), *value)));

    let depth = pass.target.depth();
    let sheet = material.texture.as_ref().map(|sheet| ("flipbook_sheet", &sheet.texture));
    let behind = depth.filter(|_| material.is_soft).map(|texture| ("scene_depth", texture));
    let textures = Vec::from_iter(sheet.into_iter().chain(behind));
    let draw = Draw {
        program: &material.program,
        geometry,
        blend,
        textures: &textures,
        uniforms: &uniforms,
    };
    if depth.is_some() && !material.is_soft {
        pass.backend.draw.draw_in_depth(pass.target.surface(), depth_use, &draw)
    } else {
        pass.backend.draw.draw(pass.target.color.surface(), &draw)
    }
}
