//! The tile rasteriser: kernels that do the work of OpenGL's draw calls; see `kernels/render/raster`.
//!
//! A pass sets up the primitives of all its draws, bins them into tiles, and takes each tile from front to
//! back. It does so in batches, which bound its memory and the length of a launch, and change no pixel.

mod atlas;
mod binning;
mod framebuffer;
mod programs;

pub(super) use atlas::Atlas;
use binning::{Binner, Bins, Records};
pub(super) use framebuffer::Framebuffer;
use glam::{UVec2, Vec4};
pub(super) use programs::BINNING;
use programs::{SCREEN_QUADS, SURFACES, Setup, ShapeKernels, TILES, TilePass, set_up_kernel};

use super::backend::{Backend, SpecializedKernel};
use super::depth_sort::{DepthSort, Member, checked_total};
use super::material::{DeviceMesh, SheetTexture};
use super::model_materials::ModelMaterials;
use super::sprites::Sprites;
use super::uniforms::UniformTables;
use super::view::View;
use crate::Result;
use crate::cl::{self, Arg, Buffer, DeviceKind, LaunchBudget};
use crate::compile::Primitive;
use crate::compute::ScratchBuffer;

/// A pixel is finished once less than this share of white can get through what it has.
const LEAST_VISIBLE: f32 = 1.0 / 1024.0;
/// What one primitive costs a pixel, at the most.
const CYCLES_PER_SAMPLE: u64 = 150;

/// What one draw call would draw.
pub(super) struct TileDraw<'a> {
    pub primitive: Primitive,
    pub switches: u32,
    pub uniforms: UniformTables,
    /// With none, the mesh is drawn once.
    pub sprites: Option<Sprites<'a>>,
    pub mesh: Option<&'a DeviceMesh>,
    /// In place of a mesh.
    pub model: Option<PosedModel<'a>>,
    /// Its corner and its size, if it is a part of the framebuffer.
    pub viewport: Option<[UVec2; 2]>,
    /// The texture, the mask, the noise and the normal map.
    pub textures: [Option<&'a SheetTexture>; 4],
}

/// What a draw's copies are made of. Each copy is a sprite, which says where its vertices start.
#[derive(Clone, Copy)]
pub(super) struct PosedModel<'a> {
    pub vertices: &'a Buffer<f32>,
    pub triangles: &'a Buffer<u32>,
    pub triangle_count: usize,
}

impl TileDraw<'_> {
    /// The primitives that each sprite becomes.
    pub fn per_sprite(primitive: Primitive, mesh: Option<&DeviceMesh>) -> usize {
        mesh.map_or(if primitive == Primitive::Strip { 2 } else { 1 }, DeviceMesh::triangle_count)
    }

    fn primitives_per_sprite(&self) -> usize {
        self.model.map_or(Self::per_sprite(self.primitive, self.mesh), |it| it.triangle_count)
    }

    fn primitives(&self) -> usize {
        self.primitives_per_sprite().saturating_mul(self.sprites.map_or(1, |it| it.drawn))
    }
}

/// How a pass combines its primitives with the framebuffer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Merge {
    /// The nearest wins, and writes its depth.
    Opaque,
    /// The same, for the G-buffer or for a framebuffer of depths alone.
    Surfaces,
    /// Each draw covers those before it.
    Transparent,
    /// The nearer covers the farther, whichever draws they are of.
    TransparentByDepth,
    /// The framebuffer's `kept` buffers get the nearest surface and the thickness.
    Liquid,
}

/// What a pass draws with, and to.
pub(super) struct RasterContext<'a> {
    pub backend: &'a Backend,
    pub view: &'a View,
    pub atlas: &'a Atlas,
    pub model_materials: Option<&'a ModelMaterials>,
    pub depth_sort: &'a mut DepthSort,
    pub framebuffer: &'a mut Framebuffer,
    /// About the most light that one particle gives.
    pub brightest: f32,
}

/// The most that one batch may have.
#[derive(Clone, Copy)]
pub(crate) struct BatchLimits {
    /// The `Vec4`s of its primitives.
    pub records: usize,
    pub pairs: usize,
    /// The primitives of one tile in one launch.
    pub per_tile: u32,
}

impl BatchLimits {
    pub fn on(context: &cl::Context) -> Self {
        let (device, budget) = (context.device().info(), LaunchBudget::of(context.device().info()));
        let bytes = if device.kind == DeviceKind::Cpu { 64 << 20 } else { 256 << 20 };
        let bytes = (device.global_memory / 32).min(device.max_allocation).min(bytes) as usize;
        let pairs = budget.cycles / (256 * CYCLES_PER_SAMPLE);
        Self {
            records: bytes / size_of::<Vec4>(),
            pairs: pairs.clamp(1 << 14, bytes.max(1 << 20) as u64 / 16) as usize,
            // One compute unit takes a whole tile. That is rare, so it may have some of the budget's margin.
            per_tile: (pairs / budget.compute_units as u64 * 4).clamp(1 << 14, 1 << 31) as u32,
        }
    }
}

#[derive(Default)]
pub(super) struct TileRasterizer {
    records: ScratchBuffer<Vec4>,
    tile_counts: ScratchBuffer<u32>,
    ranks: ScratchBuffer<u32>,
    is_unfinished: ScratchBuffer<u32>,
    binner: Binner,
}

impl TileRasterizer {
    pub fn draw(
        &mut self,
        context: &mut RasterContext,
        limits: BatchLimits,
        merge: Merge,
        draws: &[TileDraw],
    ) -> Result<()> {
        let (backend, view) = (context.backend, context.view);
        let total = checked_total(draws.iter().map(TileDraw::primitives))?;
        let set_ups = draws.iter().map(|draw| set_up_kernel(draw.primitive));
        let kernels = set_ups.chain([tile_kernel(context.atlas, merge, draws)]);
        if !kernels.clone().all(|kernel| backend.has_used(kernel)) {
            backend.build_ahead(kernels)?;
        } else if total == 0 && merge != Merge::Liquid {
            return Ok(());
        }
        if merge == Merge::TransparentByDepth {
            let members = draws.iter().filter_map(|draw| {
                Some(Member { sprites: draw.sprites?, per_sprite: draw.primitives_per_sprite() })
            });
            context.depth_sort.rank(backend, view, &Vec::from_iter(members), &mut self.ranks)?;
        }
        let mut tables = UniformTables::default();
        let table = |draw: &TileDraw| {
            let start = tables.add(&draw.uniforms);
            tables.set(&context.atlas.uniforms(draw.textures));
            start
        };
        let starts = Vec::from_iter(draws.iter().map(table));
        backend.with_uniforms(&tables, |uniforms| {
            let pass = Pass { merge, limits, draws, total, uniforms, table_starts: &starts };
            self.draw_in_batches(context, &pass)
        })
    }

    fn draw_in_batches(&mut self, context: &mut RasterContext, pass: &Pass) -> Result<()> {
        let (backend, size, limits) = (context.backend, context.view.size(), pass.limits);
        let (cl, queue) = (backend.cl(), backend.cl().queue());
        let stride = pass
            .draws
            .iter()
            .map(|it| ShapeKernels::of(it.primitive).record_len)
            .fold(1, usize::max)
            + usize::from(pass.keeps_velocity(context.view));
        let (most, mut resumes) = ((limits.records / stride).max(1), false);
        let ranks = self.ranks.get().filter(|_| pass.merge == Merge::TransparentByDepth);
        let is_unfinished = self.is_unfinished.reserve(cl, 1, 1)?;

        for batch_start in (0..pass.total.max(1)).step_by(most) {
            let count = most.min(pass.total - batch_start);
            let records = Records {
                buffer: self.records.reserve(cl, count * stride, limits.records)?,
                stride: stride as u32,
                count: count as u32,
                tile_counts: self.tile_counts.reserve(cl, count, limits.records / 4)?,
            };
            pass.set_up(context, records, batch_start, ranks)?;
            let pairs = self.binner.count_pairs(backend, records)?;
            for first in (0..pairs.max(1)).step_by(limits.pairs) {
                let end = pairs.min(first + limits.pairs as u64);
                let continues = end < pairs || batch_start + count < pass.total;
                let mut draw = |range: std::ops::Range<u64>, resumes, continues| {
                    let longest = (range.end - range.start).min(count as u64) as u32;
                    let sorter = context.depth_sort.sorter(cl)?;
                    let bins =
                        self.binner.bin(backend, sorter, records, range, limits.pairs, size)?;
                    pass.draw_tiles(
                        context,
                        &Batch { records, bins, longest, resumes, continues, is_unfinished },
                    )
                };
                let can_end_early = continues && pass.merge.is_transparent();
                if can_end_early {
                    queue.write(is_unfinished, 0, &[0])?;
                }
                draw(first..end, resumes, continues)?;
                resumes = true;
                if can_end_early && queue.read(is_unfinished, ..)? == [0] {
                    return draw(0..0, true, false);
                }
            }
        }
        Ok(())
    }
}

/// A pass has these alone, or none of them.
fn are_screen_quads(draws: &[TileDraw]) -> bool {
    draws.iter().any(|draw| draw.primitive == Primitive::ScreenQuad)
}

fn tile_kernel(atlas: &Atlas, merge: Merge, draws: &[TileDraw]) -> SpecializedKernel {
    let named = match merge {
        _ if are_screen_quads(draws) => (SCREEN_QUADS, "draw_screen_quads"),
        Merge::Surfaces => (SURFACES, "draw_surfaces"),
        Merge::Opaque => (TILES, "draw_opaque"),
        Merge::Transparent | Merge::TransparentByDepth => (TILES, "draw_transparent"),
        Merge::Liquid => (TILES, "draw_liquid"),
    };
    // A game's models come and go, and must not change the kernel as they do.
    let shapes = draws
        .iter()
        .map(|it| it.primitive)
        .chain((merge == Merge::Surfaces).then_some(Primitive::Model));
    let switches = draws.iter().fold(0, |all, draw| all | draw.switches);
    programs::tile_kernel(named, shapes, switches, atlas.is_image())
}

impl Merge {
    fn is_transparent(self) -> bool {
        matches!(self, Self::Transparent | Self::TransparentByDepth)
    }
}

/// The draws of a pass, with their uniforms on the device.
struct Pass<'a> {
    merge: Merge,
    limits: BatchLimits,
    draws: &'a [TileDraw<'a>],
    /// Of primitives.
    total: usize,
    uniforms: &'a Buffer<Vec4>,
    table_starts: &'a [u32],
}

/// Primitives that have been binned.
struct Batch<'a> {
    records: Records<'a>,
    bins: Bins<'a>,
    /// The most that one tile can have.
    longest: u32,
    resumes: bool,
    continues: bool,
    is_unfinished: &'a Buffer<u32>,
}

impl Pass<'_> {
    fn keeps_velocity(&self, view: &View) -> bool {
        self.merge == Merge::Surfaces && view.lens.shutter_seconds > 0.0
    }

    /// Writes the `records` of the primitives from `batch_start` on, counted from the front.
    fn set_up(
        &self,
        context: &RasterContext,
        records: Records,
        batch_start: usize,
        ranks: Option<&Buffer<u32>>,
    ) -> Result<()> {
        let (backend, view) = (context.backend, context.view);
        let numbers = match ranks {
            Some(_) => 0..self.total,
            None => self.total - batch_start - records.count as usize..self.total - batch_start,
        };
        let mut first_number = 0;
        for (draw, &uniforms) in self.draws.iter().zip(self.table_starts) {
            let own =
                |number: usize| number.saturating_sub(first_number).min(draw.primitives()) as u32;
            let [corner, size] = draw.viewport.unwrap_or([UVec2::ZERO, view.constants.size]);
            let setup = Setup {
                corner: corner.as_ivec2(),
                size: size.as_ivec2(),
                keeps_velocity: self.keeps_velocity(view).into(),
                is_mirrored: view.is_mirrored.into(),
                total: self.total as u32,
                first_number: first_number as u32,
                batch_start: batch_start as u32,
                batch_count: records.count,
                start: own(numbers.start),
                count: own(numbers.end) - own(numbers.start),
                per_sprite: draw.primitives_per_sprite() as u32,
                sprite_stride: draw.sprites.map_or(0, |sprites| sprites.stride),
                stride: records.stride,
                uniforms,
                switches: draw.switches,
                shape: draw.primitive as u32,
            };
            first_number += draw.primitives();
            let (kernel, mesh) = (
                set_up_kernel(draw.primitive),
                draw.mesh.map(|it| it.upload(backend.cl())).transpose()?,
            );
            if setup.count > 0 || !backend.has_used(kernel) {
                let of_model = draw.model.map(|it| (it.vertices, it.triangles));
                let (vertices, triangles) =
                    mesh.map(|it| (&it.vertices, &it.triangles)).or(of_model).unzip();
                let sprites = draw.sprites.map(|sprites| sprites.buffer);
                let args: [&dyn Arg; _] = [
                    &setup,
                    self.uniforms,
                    &sprites,
                    &vertices,
                    &triangles,
                    &ranks,
                    records.buffer,
                    records.tile_counts,
                ];
                backend.for_each(&*backend.specialized(kernel)?, setup.count as usize, &args)?;
            }
        }
        Ok(())
    }

    fn draw_tiles(&self, context: &mut RasterContext, batch: &Batch) -> Result<()> {
        let RasterContext { backend, view, atlas, framebuffer, model_materials, .. } = context;
        let most_taken = self.limits.per_tile;
        let is_carried_over =
            self.merge.is_transparent() && (batch.continues || batch.longest > most_taken);
        if is_carried_over || self.merge == Merge::Liquid {
            framebuffer.reserve_kept()?;
        }
        let (kernel, work) = (
            backend.specialized(tile_kernel(atlas, self.merge, self.draws))?,
            match are_screen_quads(self.draws) {
                true => backend.tiling.work_in_blocks(view.size()),
                false => backend.tiling.work(view.size()),
            },
        );
        let [kept_colors, kept_passed] =
            [0, 1].map(|half| framebuffer.kept.as_ref().map(|kept| &kept[half]));
        for skipped in (0..batch.longest.max(1)).step_by(most_taken as usize) {
            let pass = TilePass {
                backdrop: view.backdrop,
                size: view.constants.size.as_ivec2(),
                least_passed: LEAST_VISIBLE / context.brightest.max(1.0),
                stride: batch.records.stride,
                skipped,
                most_taken,
                resumes: batch.resumes.into(),
                continues: batch.continues.into(),
            };
            let args: [&dyn Arg; _] = [
                &pass,
                self.uniforms,
                atlas.texels(),
                &atlas.cells,
                batch.records.buffer,
                batch.bins.starts,
                batch.bins.owners,
                &framebuffer.colors_if_any(),
                &framebuffer.depths,
                &kept_colors,
                &kept_passed,
                batch.is_unfinished,
                &framebuffer.surfaces.as_ref().filter(|_| self.merge == Merge::Surfaces),
                &model_materials.map(|it| &it.rows),
                &model_materials.map(|it| &it.texels),
            ];
            backend.cl().queue().run(&kernel, work, &args[..])?;
            // A driver may otherwise submit several launches as one, which a watchdog times as one.
            backend.cl().queue().flush()?;
        }
        Ok(())
    }
}
