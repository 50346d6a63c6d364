//! Draws a world into the framebuffer of a program that has a renderer of its own.

use super::light::{Light, PointMethod, Scenery};
use super::{HostView, World};
use crate::Result;
use crate::gl::draw::{HostState, HostTarget, Painter};
use crate::gl::{self, Attachment, Format, Framebuffer, Texture};
use crate::interop::{Access, Interop, SharedTexture};
use crate::render::{Compositor, HostDepth, HostPrograms};

/// What a size of viewport needs is freed once it has not been among this many draws.
const DRAWS_KEPT: u64 = 8;

/// Draws worlds among a host's geometry, and leaves OpenGL's state as it was.
///
/// ```no_run
/// use emberglow::interop::Interop;
/// use emberglow::{Embedded, HostView, Scene, World, gl};
/// # use emberglow::{glam::Mat4, glow};
/// # fn host(glow: std::sync::Arc<glow::Context>, view: Mat4, projection: Mat4) -> emberglow::Result<()> {
///
/// // SAFETY: the context stays current, and outlives the engine.
/// let context = unsafe { gl::Context::from_glow(glow) }?;
/// let interop = Interop::new(&context, &Default::default())?;
/// let mut world = World::new(&interop, &Scene::built_in("fountain")?)?;
/// let mut embedded = Embedded::new(&interop)?;
///
/// // In each frame, after the host's opaque geometry:
/// world.step()?;
/// embedded.draw(&mut world, &HostView::new(view, projection, [1280, 720]))?;
/// # Ok(()) }
/// ```
pub struct Embedded {
    viewports: Vec<Viewport>,
    draws: u64,
    programs: HostPrograms,
    painter: Painter,
    interop: Interop,
}

/// What depends on a viewport's size.
struct Viewport {
    size: [u32; 2],
    last_draw: u64,
    light: Light,
    compositor: Compositor,
    depth: Option<(Framebuffer, Texture)>,
    /// For colliders.
    distances: Option<(Framebuffer, SharedTexture)>,
}

impl Embedded {
    /// For worlds that were made with the same `interop`.
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            viewports: Vec::new(),
            draws: 0,
            programs: HostPrograms::new(interop.gl())?,
            painter: Painter::new(interop.gl())?,
            interop: interop.clone(),
        })
    }

    /// Lays `world` over what the host has drawn, and adds what is opaque to the host's depth.
    /// Colliders of type `depth` use this view until the next. With a side of zero it does nothing.
    pub fn draw(&mut self, world: &mut World, host: &HostView) -> Result<()> {
        if host.size.contains(&0) {
            return Ok(());
        }
        host.check()?;
        world.require_interop(&self.interop)?;
        let Self { viewports, draws, programs, painter, interop } = self;
        let (gl, size, target) = (interop.gl(), host.size, host.target());
        gl::check_size("the viewport", &size, gl.limits().max_texture_size)?;
        let state = HostState::set_aside(gl);
        if host.is_mirrored() {
            state.mirror();
        }
        *draws += 1;
        viewports.retain(|kept| kept.size == size || kept.last_draw + DRAWS_KEPT > *draws);
        let index = viewports.iter().position(|kept| kept.size == size).unwrap_or_else(|| {
            viewports.push(Viewport::new(interop, size));
            viewports.len() - 1
        });
        let viewport = &mut viewports[index];
        viewport.last_draw = *draws;
        viewport.copy_depth(gl, &target)?;
        let Viewport { light, compositor, depth, distances, .. } = viewport;
        let depth = depth.as_ref().map(|(_, texture)| HostDepth {
            programs,
            texture,
            terms: host.depth_terms(),
            is_reversed: host.is_reversed(),
        });

        let shot = host.shot(&world.scene, world.drawn_time());
        let mut sight = None;
        if let Some(depth) = &depth
            && let Some(buffer) = world.simulation.look_through(&shot.view)?
        {
            let (framebuffer, texture) = match distances {
                Some(distances) => distances,
                none => {
                    let texture = interop.texture_2d(size, Format::R32F, Access::Read)?;
                    let attachment = Attachment::Texture(texture.gl());
                    none.insert((Framebuffer::new(gl, &[attachment])?, texture))
                }
            };
            depth.measure(painter, (&*framebuffer).into())?;
            sight = Some((texture, buffer));
        }
        let scenery = Scenery { depth: depth.as_ref(), sight };
        light.draw_among(painter, world, (host.camera(), shot), scenery)?;
        let picture = host.picture(&world.scene);
        compositor.draw((painter, programs), light.texture()?, &picture, &target)?;
        match depth.zip(light.depth()).filter(|_| world.looks.has_depth()) {
            Some((depth, drawn)) => depth.hand_back(painter, drawn, &target),
            None => Ok(()),
        }
    }
}

impl Viewport {
    fn new(interop: &Interop, size: [u32; 2]) -> Self {
        Self {
            size,
            last_draw: 0,
            light: Light::new(interop, size, PointMethod::Accumulated),
            compositor: Compositor::new(interop.gl()),
            depth: None,
            distances: None,
        }
    }

    fn copy_depth(&mut self, gl: &gl::Context, target: &HostTarget) -> Result<()> {
        let format = target.depth_format(gl)?;
        self.depth.take_if(|(_, texture)| Some(texture.format()) != format);
        if let Some(format) = format.filter(|_| self.depth.is_none()) {
            let texture = Texture::new_2d(gl, self.size, format)?;
            self.depth = Some((Framebuffer::new(gl, &[Attachment::Texture(&texture)])?, texture));
        }
        self.depth.iter().try_for_each(|(copy, _)| target.copy_depth_to(gl, copy))
    }
}

impl std::fmt::Debug for Embedded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Embedded").finish_non_exhaustive()
    }
}
