//! What a draw call's vertices are read from.

use glow::HasContext;

use crate::gl::{Buffer, Context};
use crate::layout::{Attribute, Scalar};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum Geometry<'a> {
    /// One triangle that covers the surface, from `gl_VertexID`.
    Screen,
    /// A strip of four vertices for each element.
    Quads(Elements<'a>),
    /// A pixel for each element.
    Points(Elements<'a>),
    /// A model, once or for each element.
    Model(&'a Model, Option<Elements<'a>>),
}

/// A part of an array of structs that kernels wrote.
#[derive(Clone, Copy)]
pub(crate) struct Elements<'a> {
    pub buffer: &'a Buffer,
    /// One with an offset past the stride reads the next element.
    pub attributes: &'a [Attribute],
    pub stride: usize,
    pub first: usize,
    pub count: usize,
}

/// Triangles. Shaders get the positions in slot 14 and the normals in 15, and any texture coordinates and
/// colours in 12 and 13.
pub(crate) struct Model {
    vertices: Buffer,
    /// The floats in each: 6, or 13 with texture coordinates and a colour.
    floats: usize,
    indices: Buffer,
}

impl Model {
    pub fn new(
        context: &Context,
        vertices: &[f32],
        floats: usize,
        triangles: &[[u32; 3]],
    ) -> Result<Self> {
        if triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len() / floats) {
            return Err(Error::misuse("Model::new", "a triangle names a vertex that is not there"));
        }
        Ok(Self {
            vertices: Buffer::from_bytes(context, bytemuck::cast_slice(vertices))?,
            floats,
            indices: Buffer::from_bytes(context, bytemuck::cast_slice(triangles))?,
        })
    }

    fn draw(&self, gl: &glow::Context, instances: i32) -> Result<()> {
        let slots = [(14, 0, 3), (15, 3, 3), (12, 6, 3), (13, 9, 4)].into_iter();
        let slots = slots.filter(|(_, first, components)| first + components <= self.floats);
        let attributes = &Vec::from_iter(slots.map(|(location, first, components)| Attribute {
            name: String::new(),
            location,
            scalar: Scalar::F32,
            components,
            offset: first * size_of::<f32>(),
        }));
        let stride = self.floats * size_of::<f32>();
        let count = self.vertices.size() / stride;
        let indices = (self.indices.size() / size_of::<u32>()) as i32;
        // SAFETY: the context is current, and `new` checked every index.
        feed(
            gl,
            Elements { buffer: &self.vertices, attributes, stride, first: 0, count },
            0,
            |_| unsafe {
                gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(*self.indices.name()));
                gl.draw_elements_instanced(
                    glow::TRIANGLES,
                    indices,
                    glow::UNSIGNED_INT,
                    0,
                    instances,
                );
                gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, None);
            },
        )
    }
}

impl Geometry<'_> {
    /// Draws with the program and the vertex array that are bound.
    pub(super) fn submit(self, gl: &glow::Context) -> Result<()> {
        // SAFETY: the context is current, and `feed` checks that the buffer holds what is read.
        unsafe {
            match self {
                Self::Screen => {
                    gl.draw_arrays(glow::TRIANGLES, 0, 3);
                    Ok(())
                }
                Self::Quads(elements) => feed(gl, elements, 1, |count| {
                    gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, count);
                }),
                Self::Points(elements) => {
                    feed(gl, elements, 0, |count| gl.draw_arrays(glow::POINTS, 0, count))
                }
                Self::Model(model, None) => model.draw(gl, 1),
                Self::Model(model, Some(elements)) => {
                    feed(gl, elements, 1, |count| model.draw(gl, count))?
                }
            }
        }
    }
}

/// Calls `draw` with the count while the attributes read `elements`: one for each vertex if
/// `divisor` is 0, or for each instance if it is 1. None is left enabled.
fn feed<R>(
    gl: &glow::Context,
    Elements { buffer, attributes, stride, first, count }: Elements,
    divisor: u32,
    draw: impl FnOnce(i32) -> R,
) -> Result<R> {
    let ahead = attributes.iter().map(|attribute| attribute.offset / stride).max().unwrap_or(0);
    let held = (buffer.size() / stride).saturating_sub(first + ahead);
    let too_many = || format!("{count} elements were asked of a buffer of {held}");
    let count = i32::try_from(count)
        .ok()
        .filter(|_| count <= held && (first + 2) * stride <= i32::MAX as usize);
    let count = count.ok_or_else(|| Error::misuse("DrawContext::draw", too_many()))?;
    // SAFETY: the context is current, and the buffer holds `count` elements.
    unsafe {
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(*buffer.name()));
        for attribute in attributes {
            let (slot, len) = (attribute.location, attribute.components as i32);
            let (stride, offset) = (stride as i32, (first * stride + attribute.offset) as i32);
            match attribute.scalar {
                Scalar::I32 => gl.vertex_attrib_pointer_i32(slot, len, glow::INT, stride, offset),
                Scalar::U32 => {
                    gl.vertex_attrib_pointer_i32(slot, len, glow::UNSIGNED_INT, stride, offset)
                }
                _ => gl.vertex_attrib_pointer_f32(slot, len, glow::FLOAT, false, stride, offset),
            }
            gl.vertex_attrib_divisor(slot, divisor);
            gl.enable_vertex_attrib_array(slot);
        }
        let result = draw(count);
        attributes.iter().for_each(|attribute| gl.disable_vertex_attrib_array(attribute.location));
        Ok(result)
    }
}
