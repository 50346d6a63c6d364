//! Runs the passes of `frame.rs`.

mod canvas_passes;
mod contents;
mod kernel_passes;
mod lighting_passes;
mod output_passes;
mod programs;
mod reserve;
mod scene_passes;

use std::ops::Range;

pub(crate) use contents::PointMethod;
use glam::Vec4;

use super::backend::Backend;
use super::deferred::DeferredLighting;
use super::frame::{Contents, output_passes, scene_passes};
use super::modes::liquid::{LiquidBuffers, PhysicalLiquid};
use super::modes::particles::{Particles, Slots};
use super::modes::smoke::{LitSmoke, SmokeTextures};
use super::output::host::HostDepth;
use super::output::{Canvas, Host, Output};
use super::post::ToneTable;
use super::raster::{BatchLimits, Framebuffer, TileRasterizer};
use super::resources::{Resources, SystemResources};
use super::targets::Targets;
use super::textures::made;
use super::view::View;
use crate::Result;
use crate::compile::DrawPass;
use crate::compute::ScratchBuffer;
use crate::gl::Texture;
use crate::interop::{Interop, Rasterizer, SharedBuffer};
use crate::sim::smoke::SmokeSolver;
use crate::sim::{CollisionDepth, Simulation, System, Whitewater};

/// A little over 4K. Anything larger is a still, which can be supersampled.
const MOST_ANTIALIASED_PIXELS: u64 = 9 << 20;

/// What is drawn.
pub(crate) struct Subject<'a> {
    pub simulation: &'a mut Simulation,
    pub resources: &'a mut Resources,
}

/// What it is drawn among.
pub(crate) enum Surroundings<'a> {
    None,
    Host(&'a Host),
    Canvas(&'a mut dyn Canvas),
}

impl Surroundings<'_> {
    fn reborrow(&mut self) -> Surroundings<'_> {
        match self {
            Self::None => Surroundings::None,
            Self::Host(host) => Surroundings::Host(host),
            Self::Canvas(canvas) => Surroundings::Canvas(*canvas),
        }
    }
}

/// Draws views of any world at any size. What a scene does not use is never allocated.
pub(crate) struct ViewRenderer {
    pub rasterizer: Rasterizer,
    pub point_method: PointMethod,
    /// The targets of a size are freed once it has not been among this many draws.
    pub draws_kept: u64,
    draws: u64,
    /// Of any world that it has drawn.
    most_systems: usize,
    /// For one draw, whose only purpose is to compile.
    inverts_distortion: bool,
    /// Those of the last draw come last.
    targets: Vec<Targets>,
    /// Those of the view in a mirror.
    reflection_targets: Vec<Targets>,
    /// Of the last draw.
    contents: Contents,
    shared: SharedObjects,
    scratch: KernelScratch,
    tones: Option<ToneTable>,
    backend: Backend,
}

/// What OpenGL reads from kernels, whatever the view's size.
#[derive(Default)]
struct SharedObjects {
    /// By the index of the system.
    vertices: Vec<Option<SharedBuffer<Vec4>>>,
    smoke: Vec<SmokeTextures>,
}

/// What kernels keep to themselves.
struct KernelScratch {
    /// By the index of the system.
    sprites: Vec<ScratchBuffer<Vec4>>,
    slots: Vec<Slots>,
    smoke: Vec<LitSmoke>,
    liquid: LiquidBuffers,
    physical_liquid: PhysicalLiquid,
    tiles: TileRasterizer,
    lighting: DeferredLighting,
    limits: BatchLimits,
    /// What a game's particles collide with.
    collision_view: Option<Framebuffer>,
    collision_distances: ScratchBuffer<f32>,
}

#[derive(Clone, Copy)]
struct Views<'a> {
    drawn: &'a View,
    /// The same, unless that is its reflection in `mirror`.
    camera: &'a View,
    mirror: Option<Vec4>,
}

/// A system's span, on its way from the device.
type PendingSpan<'a> = Box<dyn FnOnce() -> Result<usize> + 'a>;

/// What the passes of one draw read, and leave for each other.
struct FrameState<'a> {
    systems: Vec<&'a System>,
    smoke: Vec<&'a SmokeSolver>,
    /// By the index of the system.
    whitewater: Vec<Option<&'a Whitewater>>,
    resources: &'a mut Resources,
    view: &'a View,
    /// The same, unless that is its reflection.
    camera_view: &'a View,
    /// The plane that reflects.
    mirror: Option<Vec4>,
    host: Option<&'a Host>,
    /// A game's, if its flat marks are drawn among the solids.
    canvas: Option<&'a mut dyn Canvas>,
    collision_depth: Option<CollisionDepth>,
    /// The slots from each system's oldest live particle to its newest, once they have come.
    spans: Vec<usize>,
    pending_spans: Vec<(usize, PendingSpan<'a>)>,
    /// Each a system and a range of its sprites, from the back.
    runs: Vec<(usize, Range<usize>)>,
}

impl FrameState<'_> {
    fn is_reflection(&self) -> bool {
        !std::ptr::eq(self.view, self.camera_view)
    }

    fn particles(&self, index: usize) -> Particles<'_> {
        Particles { system: self.systems[index], material: &self.resources.systems[index].material }
    }

    fn receive_spans(&mut self) -> Result<()> {
        for (index, span) in self.pending_spans.drain(..) {
            self.spans[index] = span()?;
        }
        Ok(())
    }
}

impl ViewRenderer {
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            rasterizer: interop.rasterizer(),
            point_method: PointMethod::Splatted,
            draws_kept: 1,
            draws: 0,
            most_systems: 0,
            inverts_distortion: false,
            targets: Vec::new(),
            reflection_targets: Vec::new(),
            contents: Contents::default(),
            shared: SharedObjects::default(),
            scratch: KernelScratch {
                sprites: Vec::new(),
                slots: Vec::new(),
                smoke: Vec::new(),
                liquid: LiquidBuffers::default(),
                physical_liquid: PhysicalLiquid::default(),
                tiles: TileRasterizer::default(),
                lighting: DeferredLighting::default(),
                limits: BatchLimits::on(interop.cl()),
                collision_view: None,
                collision_distances: ScratchBuffer::default(),
            },
            tones: None,
            backend: Backend::new(interop)?,
        })
    }

    pub fn interop(&self) -> &Interop {
        &self.backend.interop
    }

    /// Whether an image of `size` can be drawn at twice that.
    pub fn can_antialias(&self, [width, height]: [u32; 2]) -> bool {
        let fits =
            width.max(height) <= self.backend.gl().limits().max_texture_size.min(1 << 14) / 2;
        fits && u64::from(width) * u64::from(height) <= MOST_ANTIALIASED_PIXELS
    }

    /// The one that the last draw took.
    pub fn used_rasterizer(&self) -> Rasterizer {
        if self.contents.uses_tiles { Rasterizer::Tiles } else { Rasterizer::Gl }
    }

    #[cfg(test)]
    pub fn batch_limits(&mut self) -> &mut BatchLimits {
        &mut self.scratch.limits
    }

    /// Draws `subject` in linear colour.
    pub fn draw(
        &mut self,
        subject: Subject,
        view: &View,
        mut surroundings: Surroundings,
    ) -> Result<()> {
        let Subject { simulation, resources } = subject;
        self.draws += 1;
        let distorts = |it: &SystemResources| it.material.mode.pass == DrawPass::Distortion;
        let first_loaded = simulation.system_range(0).end.max(self.most_systems);
        self.most_systems = self.most_systems.max(resources.systems.len());
        // Distortion divides the transparent pass, so other kernels are needed as such an effect comes and goes.
        if resources.systems.iter().skip(first_loaded).any(distorts) {
            self.inverts_distortion = true;
            let drawn = self.draw_with_reflection(
                Subject { simulation, resources },
                view,
                surroundings.reborrow(),
            );
            self.inverts_distortion = false;
            drawn?;
        }
        self.draw_with_reflection(Subject { simulation, resources }, view, surroundings)
    }

    fn draw_with_reflection(
        &mut self,
        subject: Subject,
        view: &View,
        surroundings: Surroundings,
    ) -> Result<()> {
        let Subject { simulation, resources } = subject;
        let mirror = resources.mirror(view, simulation.systems());
        let views = Views { drawn: view, camera: view, mirror };
        match mirror {
            Some(plane) => {
                std::mem::swap(&mut self.targets, &mut self.reflection_targets);
                let reflected = Views { drawn: &view.reflected(plane), ..views };
                let drawn = self.draw_view(
                    Subject { simulation, resources },
                    reflected,
                    Surroundings::None,
                );
                std::mem::swap(&mut self.targets, &mut self.reflection_targets);
                drawn?;
            }
            None => self.reflection_targets.clear(),
        }
        self.draw_view(Subject { simulation, resources }, views, surroundings)
    }

    fn draw_view(
        &mut self,
        subject: Subject,
        views: Views,
        surroundings: Surroundings,
    ) -> Result<()> {
        let (Subject { simulation, resources }, view) = (subject, views.drawn);
        select_targets(
            &mut self.targets,
            (view.size(), view.spacing()),
            self.draws,
            self.draws_kept,
        );
        let is_embedded = matches!(surroundings, Surroundings::Host(_));
        let canvas_depth;
        let (host, canvas) = match surroundings {
            Surroundings::None => (None, None),
            Surroundings::Host(host) => (Some(host), None),
            Surroundings::Canvas(canvas) => {
                let is_among_solids = canvas.has_flat_marks() && resources.has_solids();
                canvas_depth = self.draw_under_scene(canvas, !is_among_solids)?;
                (canvas_depth.as_ref(), is_among_solids.then_some(canvas))
            }
        };
        let targets = made(self.targets.last_mut())?;
        if let Some(host) = host {
            HostDepth::copy(&mut targets.host_depth, self.backend.gl(), host)?;
        }
        let has_host_depth = host.is_some() && targets.host_depth.is_some();
        let [width, height] = view.size().map(|side| side as usize);
        let collision_depth = if is_embedded && has_host_depth {
            simulation.collision_depth(width * height)?
        } else {
            None
        };
        let systems: Vec<&System> = simulation.systems().collect();
        let mut frame = FrameState {
            spans: vec![0; systems.len()],
            systems,
            smoke: simulation.smoke().collect(),
            whitewater: simulation.whitewater().collect(),
            resources,
            view,
            camera_view: views.camera,
            mirror: views.mirror,
            host,
            canvas: canvas.map(|it| it as _),
            collision_depth,
            pending_spans: Vec::new(),
            runs: Vec::new(),
        };
        self.contents = self.contents_of(&frame, has_host_depth);
        let passes = scene_passes(&self.contents);
        if self.draws == 1 {
            self.build_programs(&frame, &passes)?;
        }
        self.reserve(&mut frame, &passes)?;
        for pass in &passes {
            self.run_scene_pass(pass, &mut frame)?;
        }
        frame.receive_spans()?;
        let mut splatted = self.contents.splatted.iter();
        splatted.try_for_each(|&(system, _)| frame.systems[system].report_overflow())
    }

    /// Finishes what was last drawn.
    pub fn present(&mut self, mut output: Output) -> Result<()> {
        let (passes, _) = output_passes(&self.contents, &output);
        passes.into_iter().try_for_each(|pass| self.run_output_pass(pass, &mut output))
    }

    /// The same for a destination that is a texture of its own, which it returns.
    pub fn present_to_texture(&mut self, output: Output) -> Result<&Texture> {
        let (_, image) = output_passes(&self.contents, &output);
        self.present(output)?;
        made(self.targets.last())?.images.get(image)
    }
}

/// Moves the targets of this size and spacing to the end of `all`, and frees those that have gone unused.
fn select_targets(
    all: &mut Vec<Targets>,
    (size, spacing): ([u32; 2], u32),
    draws: u64,
    draws_kept: u64,
) {
    let suits = |targets: &Targets| (targets.size, targets.spacing) == (size, spacing);
    let kept = all.iter().position(suits).map(|index| all.remove(index));
    all.retain(|targets| targets.last_draw + draws_kept > draws);
    all.push(Targets { size, spacing, last_draw: draws, ..kept.unwrap_or_default() });
}
