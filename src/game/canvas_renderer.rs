//! Draws a canvas and a world's particles into one frame.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use glam::UVec2;

use super::primitives::{DrawList, Primitive};
use super::{Canvas, Image, View};
use crate::capture::Picture;
use crate::compile::Variant;
use crate::gl::draw::{Blend, DepthUse, Draw, DrawContext, Elements, Geometry, Program, Surface};
use crate::gl::{Buffer, Texture};
use crate::interop::Interop;
use crate::layout::{self, Attribute, Rules};
use crate::render::{self, Destination, Encoding, Output, ViewRenderer, link_shaders};
use crate::{Camera, Result, World};

pub(super) struct CanvasRenderer {
    primitive_renderer: PrimitiveRenderer,
    view_renderer: ViewRenderer,
}

/// A canvas in one frame.
struct Layers<'a> {
    renderer: &'a mut PrimitiveRenderer,
    canvas: &'a Canvas,
    /// Those in the world, and those that are pinned to the screen.
    lists: [DrawList; 2],
    camera: Camera,
    step_share: f32,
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
    interop: Interop,
}

impl CanvasRenderer {
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            primitive_renderer: PrimitiveRenderer::new(interop)?,
            view_renderer: ViewRenderer::new(interop)?,
        })
    }

    pub fn draw(
        &mut self,
        world: &mut World,
        canvas: &Canvas,
        target: Surface,
        encoding: Encoding,
    ) -> Result<()> {
        let Self { primitive_renderer: renderer, view_renderer } = self;
        renderer.textures.retain(|_, (pixels, _)| pixels.strong_count() > 0);
        world.draw(view_renderer, target.size)?;

        let size = UVec2::from(target.size).as_vec2();
        let (camera, step_share) = (world.camera(size.x / size.y), world.step_share());
        let marks = canvas.marks_at(step_share);
        let lists = [false, true].map(|is_pinned| {
            let chosen = marks.iter().filter(|mark| mark.anchor.is_some() == is_pinned);
            DrawList::of(chosen, &camera, size)
        });
        let mut layers = Layers { renderer, canvas, lists, camera, step_share };
        let output = Output::new(&world.scene().picture, Destination::Surface(target, encoding));
        view_renderer.present(Output { canvas: Some(&mut layers), ..output })
    }
}

impl render::Canvas for Layers<'_> {
    fn draw_behind_particles(&mut self, context: &DrawContext, surface: Surface) -> Result<()> {
        self.renderer.draw_layer(context, surface, &self.lists[0])?;
        let [width, height] = surface.size.map(|side| side as f32);
        let world_to_clip = self.camera.world_to_clip(width / height);
        let view = View { world_to_clip, size: surface.size, step_share: self.step_share };
        for draw in &self.canvas.custom {
            self.renderer.interop.gl().checked("Canvas::with_glow", |gl| draw(gl, &view))?;
        }
        Ok(())
    }

    fn draw_overlay(&mut self, context: &DrawContext, surface: Surface) -> Result<()> {
        self.renderer.draw_layer(context, surface, &self.lists[1])
    }
}

impl PrimitiveRenderer {
    fn new(interop: &Interop) -> Result<Self> {
        let (gl, layout) = (interop.gl(), Primitive::layout());
        let mut vertex = Variant::of("shaders/canvas/primitive.vert");
        vertex.generate("inputs", layout.glsl_inputs()?);
        Ok(Self {
            program: link_shaders(gl, &vertex, &Variant::of("shaders/canvas/primitive.frag"))?,
            attributes: layout.attributes(Rules::OpenCl)?,
            buffer: Buffer::new(gl, 1 << 16)?,
            textures: HashMap::new(),
            blank: Picture::new([1, 1], vec![0; 4])?.into(),
            interop: interop.clone(),
        })
    }

    fn draw_layer(
        &mut self,
        context: &DrawContext,
        surface: Surface,
        list: &DrawList,
    ) -> Result<()> {
        self.draw(context, surface, DepthUse::Write, None, &list.solid)?;
        self.draw(context, surface, DepthUse::Test, None, &list.fringes)?;
        for (image, batch) in &list.batches {
            self.draw(context, surface, DepthUse::Test, image.as_ref(), batch)?;
        }
        Ok(())
    }

    fn draw(
        &mut self,
        context: &DrawContext,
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
        let elements = Elements {
            buffer: &self.buffer,
            attributes,
            stride: bytes.len() / count,
            first: 0,
            count,
        };
        let draw = Draw {
            program: &self.program,
            geometry: Geometry::Quads(elements),
            blend: Blend::Over,
            textures: &[("image", texture)],
            uniforms: &[("viewport_size", UVec2::from(surface.size).as_vec2().into())],
        };
        context.draw_in_depth(surface, depth, &draw)
    }
}
