//! Draws a canvas and a world's particles into one frame.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use glam::UVec2;

use super::primitives::{DrawList, Primitive};
use super::{Canvas, Image, View};
use crate::capture::Picture;
use crate::gl::draw::{Blend, DepthUse, Draw, Elements, Geometry, Painter, Program, Surface};
use crate::gl::{Attachment, Buffer, Filter, Format, Framebuffer, InternalFormat, Texture};
use crate::interop::Interop;
use crate::layout::{self, Attribute, Rules};
use crate::render::{Developer, Encoding, Gather, shader_file};
use crate::world::{Light, PointMethod};
use crate::{Result, World};

pub(super) struct CanvasRenderer {
    targets: Option<RenderTargets>,
    primitive_renderer: PrimitiveRenderer,
    blit: Gather,
}

/// What depends on the frame's size.
struct RenderTargets {
    framebuffer: Framebuffer,
    color: Texture,
    _depth: Texture,
    particles: Light,
    tone_mapping: Developer,
}

/// Draws primitives.
struct PrimitiveRenderer {
    program: Program,
    attributes: Vec<Attribute>,
    buffer: Buffer,
    /// By the address of their pixels, which the weak pointer keeps from being used again.
    textures: HashMap<*const Picture, (Weak<Picture>, Texture)>,
    /// What is bound where no sprite is drawn.
    blank: Image,
    painter: Painter,
    interop: Interop,
}

impl CanvasRenderer {
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            targets: None,
            primitive_renderer: PrimitiveRenderer::new(interop)?,
            blit: Gather::new(interop.gl())?,
        })
    }

    pub fn draw(
        &mut self,
        world: &mut World,
        canvas: &Canvas,
        target: Surface,
        encoding: Encoding,
    ) -> Result<()> {
        let Self { targets, primitive_renderer, blit } = self;
        targets.take_if(|targets| targets.framebuffer.size() != target.size);
        let targets = match targets {
            Some(targets) => targets,
            none => none.insert(RenderTargets::new(&primitive_renderer.interop, target.size)?),
        };
        primitive_renderer.textures.retain(|_, (pixels, _)| pixels.strong_count() > 0);
        targets.particles.draw(&primitive_renderer.painter, world)?;

        let (surface, size) =
            (Surface::from(&targets.framebuffer), UVec2::from(target.size).as_vec2());
        let (camera, step_share) = (world.camera(size.x / size.y), world.step_share());
        let marks = canvas.marks_at(step_share);
        let layer = |is_pinned| {
            let chosen = marks.iter().filter(|mark| mark.anchor.is_some() == is_pinned);
            DrawList::of(chosen, &camera, size)
        };
        primitive_renderer.painter.clear(surface)?;
        primitive_renderer.draw_layer(surface, &layer(false))?;
        let world_to_clip = camera.world_to_clip(size.x / size.y);
        for draw in &canvas.custom {
            let view = View { world_to_clip, size: target.size, step_share };
            primitive_renderer.interop.gl().checked("Canvas::with_glow", |gl| draw(gl, &view))?;
        }
        blit.draw(&primitive_renderer.painter, targets.particles.texture()?, surface, Blend::Over)?;
        primitive_renderer.draw_layer(surface, &layer(true))?;
        targets.tone_mapping.draw(
            &primitive_renderer.painter,
            &targets.color,
            &world.scene().picture,
            target,
            encoding,
        )
    }
}

impl RenderTargets {
    fn new(interop: &Interop, size: [u32; 2]) -> Result<Self> {
        let gl = interop.gl();
        let color = Texture::new_2d(gl, size, Format::Rgba16F)?;
        color.set_filter(Filter::Linear)?;
        let depth = Texture::new_2d(gl, size, InternalFormat::Depth32F)?;
        Ok(Self {
            framebuffer: Framebuffer::new(gl, &[&color, &depth].map(Attachment::Texture))?,
            color,
            _depth: depth,
            particles: Light::new(interop, size, PointMethod::Accumulated),
            tone_mapping: Developer::new(gl),
        })
    }
}

impl PrimitiveRenderer {
    fn new(interop: &Interop) -> Result<Self> {
        let (gl, layout, kinds) = (interop.gl(), Primitive::layout(), shader_file!("canvas.glsl"));
        let inputs = layout.glsl_inputs()?;
        let vertex = [("inputs", inputs.as_str()), kinds, shader_file!("canvas.vert")];
        Ok(Self {
            program: Program::new(gl, &vertex, &[kinds, shader_file!("canvas.frag")])?,
            attributes: layout.attributes(Rules::OpenCl)?,
            buffer: Buffer::new(gl, 1 << 16)?,
            textures: HashMap::new(),
            blank: Picture::new([1, 1], vec![0; 4])?.into(),
            painter: Painter::new(gl)?,
            interop: interop.clone(),
        })
    }

    fn draw_layer(&mut self, surface: Surface, list: &DrawList) -> Result<()> {
        self.draw(surface, DepthUse::Write, None, &list.solid)?;
        self.draw(surface, DepthUse::Test, None, &list.fringes)?;
        for (image, batch) in &list.batches {
            self.draw(surface, DepthUse::Test, image.as_ref(), batch)?;
        }
        Ok(())
    }

    fn draw(
        &mut self,
        surface: Surface,
        depth: DepthUse,
        image: Option<&Image>,
        primitives: &[Primitive],
    ) -> Result<()> {
        if primitives.is_empty() {
            return Ok(());
        }
        let (gl, bytes) = (self.interop.gl(), layout::encode(primitives, Rules::OpenCl));
        if self.buffer.size() < bytes.len() {
            self.buffer = Buffer::new(gl, bytes.len().next_power_of_two())?;
        }
        self.buffer.write(0, &bytes)?;
        let image = image.unwrap_or(&self.blank);
        let address = Arc::as_ptr(&image.0);
        let (_, texture) = match self.textures.entry(address) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((Arc::downgrade(&image.0), image.texture(gl)?)),
        };
        let (count, attributes) = (primitives.len(), &self.attributes[..]);
        let elements =
            Elements { buffer: &self.buffer, attributes, stride: bytes.len() / count, count };
        let draw = Draw {
            program: &self.program,
            geometry: Geometry::Quads(elements),
            blend: Blend::Over,
            textures: &[("image", texture)],
            uniforms: &[("viewport_size", UVec2::from(surface.size).as_vec2().into())],
        };
        self.painter.draw_in_depth(surface, depth, &draw)
    }
}
