//! Allocates what a frame's passes need, and calls the code of each.

use glam::Vec4;

use super::{KernelPass, OutputPass, ScenePass, ViewRenderer};
use crate::Result;
use crate::cl::{self, Buffer};
use crate::gl::draw::Blend;
use crate::gl::{Filter, Format};
use crate::interop::{Access, Interop, SharedTexture};
use crate::render::backend::ScreenDraw;
use crate::render::modes::PassContext;
use crate::render::modes::liquid::LiquidTargets;
use crate::render::modes::particles::{self, VertexBuffer};
use crate::render::modes::points::Accumulator;
use crate::render::modes::smoke::{SmokeKernels, SmokeRenderer};
use crate::render::output::{Destination, Encoding, Host, Output, host};
use crate::render::post::{BloomChain, Bloomed, KernelPost, ToneTable, tone_map};
use crate::render::resources::Resources;
use crate::render::targets::{Image, Targets, made};
use crate::render::textures::{HdrTarget, LinearDepth, RenderTexture, get_or_make};
use crate::render::view::View;
use crate::sim::smoke::SmokeSolver;
use crate::sim::{CollisionDepth, System};

/// What the scene's passes read.
pub(super) struct Scene<'a> {
    pub systems: Vec<&'a System>,
    pub smoke: Vec<&'a SmokeSolver>,
    pub resources: &'a mut Resources,
    pub view: &'a View,
    pub host: Option<&'a Host>,
    pub collision_depth: Option<CollisionDepth>,
}

/// What kernels work on. The shared objects are there only within the acquire.
#[derive(Default)]
struct KernelTargets<'a> {
    accumulator: Option<&'a Accumulator>,
    /// By the index of the system, each with its span.
    vertices: Vec<Option<(&'a Buffer<Vec4>, usize)>>,
    smoke: Vec<(&'a SmokeKernels, Vec<&'a cl::Image>)>,
    points: Option<&'a cl::Image>,
    linear_depth: Option<&'a cl::Image>,
    host_linear_depth: Option<&'a cl::Image>,
}

impl ViewRenderer {
    /// Allocates what the scene's passes need and is not there yet. It reads back the particles' counts.
    pub(super) fn reserve(&mut self, scene: &Scene) -> Result<()> {
        let Self { backend, contents, vertices, smoke, .. } = self;
        let (targets, interop) = (made(self.targets.last_mut())?, &backend.interop);
        let size = targets.size;

        let mut spans = Vec::new();
        for &(index, ..) in &contents.rasterized {
            let system = scene.systems[index];
            spans.push((index, (!system.is_idle()).then(|| system.span_later()).transpose()?));
        }
        vertices.resize_with(scene.systems.len(), || None);
        for &(index, _) in &contents.splatted {
            vertices[index] = None;
        }
        for (index, span) in spans {
            let (span, material) =
                (span.map_or(Ok(0), |span| span())?, &scene.resources.systems[index].material);
            VertexBuffer::reserve(
                &mut vertices[index],
                interop,
                scene.systems[index],
                material,
                span,
            )?;
        }

        let kept = smoke.iter().zip(&scene.smoke).take_while(|(it, grid)| it.suits(grid)).count();
        smoke.truncate(kept);
        for grid in &scene.smoke[kept..] {
            smoke.push(SmokeRenderer::new(backend, grid)?);
        }

        let linear_depths = [
            (&mut targets.linear_depth, contents.has_points_among_solids()),
            (&mut targets.host_linear_depth, contents.has_depth_colliders),
        ];
        for (slot, is_needed) in linear_depths {
            slot.take_if(|_| !is_needed);
            if is_needed {
                get_or_make(slot, || LinearDepth::new(interop, size))?;
            }
        }
        if !contents.splatted.is_empty() {
            get_or_make(&mut targets.accumulator, || Accumulator::new(backend, size))?;
        }
        if contents.is_points_alone() {
            return Ok(());
        }
        targets.images.points.take_if(|_| contents.splatted.is_empty());
        if !contents.splatted.is_empty() {
            points_texture(&mut targets.images.points, interop, size)?;
        }
        let has_depth = contents.has_host_depth || scene.resources.uses_depth();
        targets.images.hdr.take_if(|target| target.depth().is_some() != has_depth);
        // With 16 bits, thousands of faint sprites would stop adding up.
        let target = || HdrTarget::new(interop.gl(), size, Format::Rgba32F, has_depth);
        get_or_make(&mut targets.images.hdr, target).map(drop)
    }

    pub(super) fn run_scene_pass(&mut self, pass: &ScenePass, scene: &mut Scene) -> Result<()> {
        let Self { backend, vertices, smoke, .. } = self;
        let (targets, view) = (made(self.targets.last_mut())?, scene.view);
        let context =
            made(targets.images.hdr.as_ref()).map(|target| PassContext { backend, view, target });
        match *pass {
            ScenePass::LinearizeHostDepth => {
                let surface = made(targets.host_linear_depth.as_ref())?.surface();
                made(targets.host_depth.as_ref())?.linearize(backend, made(scene.host)?, surface)
            }
            ScenePass::Clear => backend.draw.clear(context?.target.surface()),
            ScenePass::CopyHostDepth => {
                let surface = context?.target.surface();
                made(targets.host_depth.as_ref())?.write_to(backend, made(scene.host)?, surface)
            }
            ScenePass::Solids => {
                let context = context?;
                for (system, resources) in scene.systems.iter().zip(&scene.resources.systems) {
                    resources.solids.iter().try_for_each(|solid| solid.draw(context, system))?;
                }
                Ok(())
            }
            ScenePass::LinearizeDepth => {
                let textures = &[("scene_depth", made(context?.target.depth())?)];
                let draw = ScreenDraw { blend: Blend::Replace, textures, uniforms: &view.uniforms };
                let surface = made(targets.linear_depth.as_ref())?.surface();
                backend.draw_screen("shaders/common/linear_depth.frag", surface, draw)
            }
            ScenePass::Kernels(ref passes) => {
                let accumulator = targets.accumulator.as_ref();
                let targets = KernelTargets { accumulator, ..KernelTargets::default() };
                passes.iter().try_for_each(|&pass| run_kernels(pass, scene, &targets))?;
                backend.interop.cl().queue().flush()
            }
            ScenePass::Acquire(ref passes) => {
                acquire(&backend.interop, targets, vertices, smoke, |targets| {
                    passes.iter().try_for_each(|&pass| run_kernels(pass, scene, targets))
                })
            }
            ScenePass::Particles(index) | ScenePass::Liquid(index) => {
                let (system, material) =
                    (scene.systems[index], &scene.resources.systems[index].material);
                let elements = made(vertices[index].as_ref())?.elements(system, material);
                if elements.count == 0 {
                    Ok(())
                } else if *pass == ScenePass::Liquid(index) {
                    let liquid = || LiquidTargets::new(backend.gl(), view.size());
                    get_or_make(&mut targets.liquid, liquid)?
                        .draw(context?, system, material, elements)
                } else {
                    particles::draw(context?, system, material, elements)
                }
            }
            ScenePass::Smoke(index) => smoke[index].draw(context?, scene.smoke[index]),
            ScenePass::CompositePoints => {
                let surface = context?.target.color.surface();
                backend.blit(targets.images.get(Image::Points)?, surface, Blend::Over)
            }
        }
    }

    pub(super) fn run_output_pass(&mut self, pass: OutputPass, output: &mut Output) -> Result<()> {
        let Self { backend, tones, .. } = self;
        let Targets { size, images, accumulator, bloom, kernel_post, host_depth, .. } =
            made(self.targets.last_mut())?;
        let (interop, gl, picture) = (&backend.interop, backend.gl(), output.picture);
        let output_size = size.map(|side| side / output.samples);
        match pass {
            OutputPass::PostProcessInKernels => {
                let post = get_or_make(kernel_post, || KernelPost::new(backend, *size))?;
                let tones = get_or_make(tones, || ToneTable::new(backend))?;
                let (sums, encoding) = (made(accumulator.as_ref())?, made(encoding_of(output))?);
                post.run(backend, sums, tones, picture, encoding)?;
                // The device works on all that while the hand-over is arranged.
                interop.cl().queue().flush()?;
                let texture = || interop.texture_2d(*size, Format::Rgba8, Access::Write);
                let texture = get_or_make(&mut images.kernel_output, texture)?;
                interop.acquire(texture, |_, image| post.copy_to(image))
            }
            OutputPass::ResolvePoints => {
                let texture = points_texture(&mut images.points, interop, *size)?;
                interop.acquire(&mut *texture, |_, image| {
                    made(accumulator.as_ref())?.resolve(image)
                })?;
                texture.gl().set_filter(Filter::Linear)
            }
            OutputPass::Downsample(source) => {
                let target = || RenderTexture::new(gl, output_size, Format::Rgba32F);
                let surface = get_or_make(&mut images.downsampled, target)?.surface();
                backend.blit(images.get(source)?, surface, Blend::Replace)
            }
            OutputPass::Canvas(source) => {
                let target = || HdrTarget::new(gl, output_size, Format::Rgba16F, true);
                let surface = get_or_make(&mut images.canvas, target)?.surface();
                let canvas = made(output.canvas.as_mut())?;
                backend.draw.clear(surface)?;
                canvas.draw_behind_particles(&backend.draw, surface)?;
                backend.blit(images.get(source)?, surface, Blend::Over)?;
                canvas.draw_overlay(&backend.draw, surface)
            }
            OutputPass::Bloom(source) => get_or_make(bloom, || BloomChain::new(gl, output_size))?
                .blur(backend, images.get(source)?),
            OutputPass::ToneMap(source) => {
                if let Destination::Texture(encoding) = output.destination {
                    let is_linear = encoding == Encoding::LinearFile;
                    let format = if is_linear { Format::Rgba16F } else { Format::Rgba8 };
                    images.output.take_if(|target| target.texture.format() != format.into());
                    get_or_make(&mut images.output, || {
                        RenderTexture::new(gl, output_size, format)
                    })?;
                }
                let sharp = images.get(source)?;
                let glow =
                    bloom.as_ref().filter(|_| picture.bloom > 0.0).map_or(sharp, BloomChain::glow);
                let source = Bloomed::new(sharp, glow, picture);
                match output.destination {
                    Destination::Host(host) => host::composite(backend, &source, picture, host),
                    Destination::Surface(surface, encoding) => {
                        tone_map(backend, &source, picture, surface, encoding)
                    }
                    Destination::Texture(encoding) => {
                        let surface = made(images.output.as_ref())?.surface();
                        tone_map(backend, &source, picture, surface, encoding)
                    }
                    Destination::Hdr => Ok(()),
                }
            }
            OutputPass::Blit(source) => {
                let Destination::Surface(surface, _) = output.destination else { return Ok(()) };
                backend.blit(images.get(source)?, surface, Blend::Replace)
            }
            OutputPass::UpdateHostDepth => {
                let Destination::Host(host) = output.destination else { return Ok(()) };
                let drawn = made(images.hdr.as_ref().and_then(HdrTarget::depth))?;
                made(host_depth.as_ref())?.update_host(backend, host, drawn)
            }
        }
    }
}

fn run_kernels(pass: KernelPass, scene: &mut Scene, targets: &KernelTargets) -> Result<()> {
    let Scene { systems, resources, view, .. } = scene;
    let (constants, accumulator) = (&view.constants, made(targets.accumulator));
    let splat = |index: usize| made(resources.systems[index].splat.as_ref());
    match pass {
        KernelPass::ClearPoints => accumulator?.clear(),
        KernelPass::Splat(index) => {
            splat(index)?.splat(systems[index].storage(), constants, accumulator?, None)
        }
        KernelPass::AdvanceAndSplat(index) => {
            splat(index)?.advance_and_splat(systems[index].storage(), constants, accumulator?)
        }
        KernelPass::SplatAmongSolids(index) => splat(index)?.splat(
            systems[index].storage(),
            constants,
            accumulator?,
            targets.linear_depth,
        ),
        KernelPass::ResolvePoints => accumulator?.resolve(made(targets.points)?),
        KernelPass::FillVertices(index) if systems[index].is_idle() => Ok(()),
        KernelPass::FillVertices(index) => {
            let ((buffer, span), kernels) =
                (made(targets.vertices[index])?, &resources.systems[index].vertices);
            kernels.fill(systems[index], span, constants, &mut resources.depth_sort, buffer)
        }
        KernelPass::LightSmoke(index) => {
            let (kernels, images) = &targets.smoke[index];
            kernels.fill(scene.smoke[index], view, images)
        }
        KernelPass::CopyCollisionDepth => {
            let (to_image, w_terms) = view.to_image();
            made(scene.collision_depth.as_ref())?.set(
                to_image,
                w_terms,
                made(targets.host_linear_depth)?,
            )
        }
    }
}

/// Lends all of a view's shared objects to `work`.
fn acquire(
    interop: &Interop,
    targets: &mut Targets,
    vertices: &mut [Option<VertexBuffer>],
    smoke: &mut [SmokeRenderer],
    work: impl FnOnce(&KernelTargets) -> Result<()>,
) -> Result<()> {
    let spans = Vec::from_iter(vertices.iter().map(|it| it.as_ref().map_or(0, |it| it.span)));
    let buffers =
        Vec::from_iter(vertices.iter_mut().map(|it| it.as_mut().map(|it| &mut it.buffer)));
    let (smoke_kernels, smoke_textures): (Vec<_>, Vec<_>) =
        smoke.iter_mut().map(|it| (&it.kernels, Vec::from_iter(&mut it.textures))).unzip();
    let depth = targets.linear_depth.as_mut().map(|depth| &mut depth.texture);
    let host_depth = targets.host_linear_depth.as_mut().map(|depth| &mut depth.texture);
    let shared = (buffers, smoke_textures, targets.images.points.as_mut(), depth, host_depth);
    interop.acquire(
        shared,
        |_, (buffers, smoke_images, points, linear_depth, host_linear_depth)| {
            work(&KernelTargets {
                accumulator: targets.accumulator.as_ref(),
                vertices: buffers
                    .into_iter()
                    .zip(spans)
                    .map(|(it, span)| Some((it?, span)))
                    .collect(),
                smoke: smoke_kernels.into_iter().zip(smoke_images).collect(),
                points,
                linear_depth,
                host_linear_depth,
            })
        },
    )
}

fn points_texture<'a>(
    slot: &'a mut Option<SharedTexture>,
    interop: &Interop,
    size: [u32; 2],
) -> Result<&'a mut SharedTexture> {
    get_or_make(slot, || interop.texture_2d(size, Format::Rgba16F, Access::Write))
}

fn encoding_of(output: &Output) -> Option<Encoding> {
    match output.destination {
        Destination::Surface(_, encoding) | Destination::Texture(encoding) => Some(encoding),
        Destination::Host(_) | Destination::Hdr => None,
    }
}
