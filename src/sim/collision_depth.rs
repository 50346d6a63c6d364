//! The buffer of `kernels/collide/depth.cl`: a depth image that particles collide with.

use std::sync::Arc;

use glam::{DMat4, DVec2};

use crate::Result;
use crate::cl::{self, Buffer, Image};

/// The floats before the distances: two matrices, the two terms of w, and the size.
const HEADER: usize = 36;

/// All systems that collide with it share it.
#[derive(Clone)]
pub(crate) struct CollisionDepth(pub(super) Arc<Buffer<f32>>);

impl CollisionDepth {
    pub(super) fn new(context: &cl::Context, pixels: usize) -> Result<Self> {
        Buffer::new(context, HEADER + pixels).map(|buffer| Self(Arc::new(buffer)))
    }

    /// In pixels.
    pub(super) fn room(&self) -> usize {
        self.0.len() - HEADER
    }

    /// Takes an image of `distances`. `to_image` leads from the world to (x w, y w, distance) in
    /// pixels, where w is `w_terms.x` times the distance plus `w_terms.y`.
    pub fn set(&self, to_image: DMat4, w_terms: DVec2, distances: &Image) -> Result<()> {
        let (queue, [width, height, _]) = (self.0.context().queue(), distances.size());
        let matrices = [to_image, to_image.inverse()].map(|matrix| matrix.to_cols_array());
        let rest = [w_terms.x, w_terms.y, width as f64, height as f64];
        let header = matrices.as_flattened().iter().chain(&rest).map(|&number| number as f32);
        queue.write(&self.0, 0, &Vec::from_iter(header))?;
        queue.copy_image_to_buffer(distances, distances.whole(), &self.0, HEADER).map(drop)
    }
}
