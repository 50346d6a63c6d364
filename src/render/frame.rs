//! A frame is a list of passes. This file builds the list, and `frame/run.rs` maps each pass to its code.
//!
//! [`ViewRenderer::draw`] takes the scene to linear colour, by [`scene_passes`]. Then
//! [`ViewRenderer::present`] takes that to an output, by [`output_passes`]. The window, offscreen
//! capture, embedding and games all make these two calls.

mod run;

use super::backend::Backend;
use super::modes::particles::VertexBuffer;
use super::modes::smoke::SmokeRenderer;
use super::output::host::HostDepth;
use super::output::{Destination, Encoding, Host, Output};
use super::post::ToneTable;
use super::resources::Resources;
use super::targets::{Image, Targets, made};
use super::view::View;
use crate::Result;
use crate::compile::DrawPass;
use crate::gl::Texture;
use crate::interop::Interop;
use crate::scene::Blend;
use crate::sim::{CollisionDepth, Simulation, System};

/// A pass from the scene to linear colour. A number is the index of a system, or of a grid of smoke.
#[derive(Clone, PartialEq, Debug)]
enum ScenePass {
    /// The host's depth as distances, for colliders.
    LinearizeHostDepth,
    Clear,
    CopyHostDepth,
    Solids,
    /// The depth so far as distances, for kernels.
    LinearizeDepth,
    /// Kernels that touch nothing shared. They run while the hand-over is arranged.
    Kernels(Vec<KernelPass>),
    /// The view's one acquire, these kernels, and its release.
    Acquire(Vec<KernelPass>),
    Particles(usize),
    Liquid(usize),
    Smoke(usize),
    CompositePoints,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum KernelPass {
    ClearPoints,
    Splat(usize),
    /// The step that the system has deferred, and its splat, in one kernel.
    AdvanceAndSplat(usize),
    SplatAmongSolids(usize),
    ResolvePoints,
    FillVertices(usize),
    LightSmoke(usize),
    CopyCollisionDepth,
}

/// A pass from linear colour to the output. An image is the one that it reads.
#[derive(Clone, Copy, PartialEq, Debug)]
enum OutputPass {
    /// Bloom and tone mapping of the points' sums, and the view's one acquire.
    PostProcessInKernels,
    /// The points' sums as linear colour, and the view's one acquire.
    ResolvePoints,
    Downsample(Image),
    /// A game's canvas, the image over it, and its overlay.
    Canvas(Image),
    Bloom(Image),
    /// To the destination: a surface, a texture, or a host's framebuffer.
    ToneMap(Image),
    Blit(Image),
    UpdateHostDepth,
}

/// What a frame has in it, as far as that decides its passes.
#[derive(Default)]
struct Contents {
    /// The systems whose points kernels add up, and whether each has a step to take on the way.
    splatted: Vec<(usize, bool)>,
    /// The others, with their pass and their blend.
    rasterized: Vec<(usize, DrawPass, Blend)>,
    smoke_grids: usize,
    has_solids: bool,
    has_host_depth: bool,
    has_depth_colliders: bool,
    writes_depth: bool,
}

impl Contents {
    /// Such a frame needs none of OpenGL's passes, and its acquire waits until the output is known.
    fn is_points_alone(&self) -> bool {
        let has_others = !self.rasterized.is_empty() || self.smoke_grids > 0;
        !(self.splatted.is_empty() || has_others || self.has_solids || self.has_host_depth)
    }

    fn has_points_among_solids(&self) -> bool {
        !self.splatted.is_empty() && (self.has_solids || self.has_host_depth)
    }
}

fn scene_passes(contents: &Contents) -> Vec<ScenePass> {
    let Contents { splatted, rasterized, .. } = contents;
    let (mut passes, mut unshared, mut shared) = (Vec::new(), Vec::new(), Vec::new());
    if contents.has_depth_colliders {
        passes.push(ScenePass::LinearizeHostDepth);
        shared.push(KernelPass::CopyCollisionDepth);
    }
    shared.extend((0..contents.smoke_grids).map(KernelPass::LightSmoke));
    shared.extend(rasterized.iter().map(|&(system, ..)| KernelPass::FillVertices(system)));

    let mut opaque_geometry = vec![ScenePass::Clear];
    opaque_geometry.extend(contents.has_host_depth.then_some(ScenePass::CopyHostDepth));
    opaque_geometry.extend(contents.has_solids.then_some(ScenePass::Solids));
    if !splatted.is_empty() {
        unshared.push(KernelPass::ClearPoints);
        // The acquire waits for all that OpenGL has been given, so it is given only what kernels need.
        if contents.has_points_among_solids() {
            passes.append(&mut opaque_geometry);
            passes.push(ScenePass::LinearizeDepth);
            shared.extend(splatted.iter().map(|&(system, _)| KernelPass::SplatAmongSolids(system)));
        } else {
            unshared.extend(splatted.iter().map(|&(system, has_step)| match has_step {
                true => KernelPass::AdvanceAndSplat(system),
                false => KernelPass::Splat(system),
            }));
        }
        passes.push(ScenePass::Kernels(unshared));
        shared.push(KernelPass::ResolvePoints);
    }
    if contents.is_points_alone() {
        return passes;
    }
    passes.push(ScenePass::Acquire(shared));
    passes.append(&mut opaque_geometry);

    let with_pass = |wanted| rasterized.iter().filter(move |(_, pass, _)| *pass == wanted);
    let (opaque, transparent): (Vec<_>, Vec<_>) = rasterized
        .iter()
        .filter(|(_, pass, _)| *pass != DrawPass::Liquid)
        .partition(|(.., blend)| *blend == Blend::Opaque);
    passes.extend(opaque.iter().map(|&&(system, ..)| ScenePass::Particles(system)));
    passes.extend(with_pass(DrawPass::Liquid).map(|&(system, ..)| ScenePass::Liquid(system)));
    passes.extend((0..contents.smoke_grids).map(ScenePass::Smoke));

    // The rest are in the scene's order. All points go where the first system of them is.
    let mut rest = Vec::from_iter(transparent.iter().map(|it| (it.0, ScenePass::Particles(it.0))));
    rest.extend(splatted.first().map(|&(system, _)| (system, ScenePass::CompositePoints)));
    rest.sort_by_key(|(system, _)| *system);
    passes.extend(rest.into_iter().map(|(_, pass)| pass));
    passes
}

/// The passes, and the image that they end with.
fn output_passes(contents: &Contents, output: &Output) -> (Vec<OutputPass>, Image) {
    let is_opaque_srgb = match output.destination {
        Destination::Surface(_, encoding) | Destination::Texture(encoding) => match encoding {
            Encoding::Screen => true,
            Encoding::SrgbFile => !output.picture.transparent,
            Encoding::LinearFile => false,
        },
        Destination::Host(_) | Destination::Hdr => false,
    };
    let is_plain = output.samples == 1 && output.canvas.is_none() && output.allows_kernels;
    let (mut passes, mut image) = (Vec::new(), Image::Hdr);
    if contents.is_points_alone() && is_opaque_srgb && is_plain {
        passes.push(OutputPass::PostProcessInKernels);
        if let Destination::Surface(..) = output.destination {
            passes.push(OutputPass::Blit(Image::KernelOutput));
        }
        return (passes, Image::KernelOutput);
    }
    if contents.is_points_alone() {
        passes.push(OutputPass::ResolvePoints);
        image = Image::Points;
    }
    if let Destination::Hdr = output.destination {
        return (passes, image);
    }
    if output.samples > 1 {
        passes.push(OutputPass::Downsample(image));
        image = Image::Downsampled;
    }
    if output.canvas.is_some() {
        passes.push(OutputPass::Canvas(image));
        image = Image::Canvas;
    }
    passes.extend((output.picture.bloom > 0.0).then_some(OutputPass::Bloom(image)));
    passes.push(OutputPass::ToneMap(image));
    passes.extend(
        (contents.has_host_depth && contents.writes_depth).then_some(OutputPass::UpdateHostDepth),
    );
    (passes, Image::Output)
}

/// How systems of points reach the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PointMethod {
    /// Kernels add them up.
    Splatted,
    /// As `GL_POINTS`, which the benchmark compares with.
    Rasterized,
}

/// What is drawn.
pub(crate) struct Subject<'a> {
    pub simulation: &'a mut Simulation,
    pub resources: &'a mut Resources,
}

/// Draws views of any world at any size. What a scene does not use is never allocated.
pub(crate) struct ViewRenderer {
    pub point_method: PointMethod,
    /// The targets of a size are freed once it has not been among this many draws.
    pub draws_kept: u64,
    draws: u64,
    /// Those of the last draw come last.
    targets: Vec<Targets>,
    /// Of the last draw.
    contents: Contents,
    /// By the index of the system.
    vertices: Vec<Option<VertexBuffer>>,
    smoke: Vec<SmokeRenderer>,
    tones: Option<ToneTable>,
    backend: Backend,
}

impl ViewRenderer {
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            point_method: PointMethod::Splatted,
            draws_kept: 1,
            draws: 0,
            targets: Vec::new(),
            contents: Contents::default(),
            vertices: Vec::new(),
            smoke: Vec::new(),
            tones: None,
            backend: Backend::new(interop)?,
        })
    }

    pub fn interop(&self) -> &Interop {
        &self.backend.interop
    }

    /// Draws `subject` in linear colour, among what a `host` has drawn.
    pub fn draw(&mut self, subject: Subject, view: &View, host: Option<&Host>) -> Result<()> {
        let Subject { simulation, resources } = subject;
        let targets =
            select_targets(&mut self.targets, view.size(), &mut self.draws, self.draws_kept)?;
        let mut collision_depth: Option<CollisionDepth> = None;
        if let Some(host) = host {
            HostDepth::copy(&mut targets.host_depth, self.backend.gl(), host)?;
        }
        let has_host_depth = host.is_some() && targets.host_depth.is_some();
        if has_host_depth {
            let [width, height] = view.size().map(|side| side as usize);
            collision_depth = simulation.collision_depth(width * height)?;
        }
        let systems: Vec<&System> = simulation.systems().collect();
        let smoke: Vec<_> = simulation.smoke().collect();
        self.contents = Contents {
            smoke_grids: smoke.len(),
            has_solids: resources.has_solids(),
            has_host_depth,
            has_depth_colliders: collision_depth.is_some(),
            writes_depth: resources.writes_depth(),
            ..Contents::default()
        };
        for (index, (system, own)) in systems.iter().zip(&resources.systems).enumerate() {
            let (pass, blend) = (own.material.mode.pass, own.material.blend);
            if pass == DrawPass::Points && self.point_method == PointMethod::Splatted {
                self.contents.splatted.push((index, system.storage().has_deferred_step()));
            } else {
                self.contents.rasterized.push((index, pass, blend));
            }
        }
        let mut scene = run::Scene { systems, smoke, resources, view, host, collision_depth };
        self.reserve(&scene)?;
        for pass in scene_passes(&self.contents) {
            self.run_scene_pass(&pass, &mut scene)?;
        }
        let mut splatted = self.contents.splatted.iter();
        splatted.try_for_each(|&(system, _)| scene.systems[system].report_overflow())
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

/// Moves the targets of `size` to the end of `all`, and frees those that have gone unused.
fn select_targets<'a>(
    all: &'a mut Vec<Targets>,
    size: [u32; 2],
    draws: &mut u64,
    draws_kept: u64,
) -> Result<&'a mut Targets> {
    *draws += 1;
    let kept = all.iter().position(|targets| targets.size == size).map(|index| all.remove(index));
    all.retain(|targets| targets.last_draw + draws_kept > *draws);
    all.push(Targets { size, last_draw: *draws, ..kept.unwrap_or_default() });
    made(all.last_mut())
}

#[cfg(test)]
mod tests {
    use KernelPass::*;
    use ScenePass::*;

    use super::*;

    #[test]
    fn points_alone_take_their_step_and_leave_the_acquire_to_the_output() {
        let contents = Contents { splatted: vec![(0, true), (1, false)], ..Contents::default() };
        assert_eq!(
            scene_passes(&contents),
            [Kernels(vec![ClearPoints, AdvanceAndSplat(0), Splat(1)])]
        );
    }

    #[test]
    fn opaque_things_come_first_and_a_view_has_one_acquire() {
        let contents = Contents {
            splatted: vec![(1, true)],
            rasterized: vec![
                (0, DrawPass::Particles, Blend::Alpha),
                (2, DrawPass::Liquid, Blend::Opaque),
                (3, DrawPass::Particles, Blend::Additive),
                (4, DrawPass::Particles, Blend::Opaque),
            ],
            smoke_grids: 1,
            has_solids: true,
            ..Contents::default()
        };
        let mut shared = vec![LightSmoke(0)];
        shared.extend([0, 2, 3, 4].map(FillVertices));
        shared.extend([SplatAmongSolids(1), ResolvePoints]);
        let before = [Clear, Solids, LinearizeDepth, Kernels(vec![ClearPoints]), Acquire(shared)];
        let after =
            [Particles(4), Liquid(2), Smoke(0), Particles(0), CompositePoints, Particles(3)];
        assert_eq!(scene_passes(&contents), [&before[..], &after].concat());
    }
}
