//! A system's sprites in one frame, as kernels have filled them.

use glam::Vec4;

use crate::cl::Buffer;

#[derive(Clone, Copy)]
pub(super) struct Sprites<'a> {
    pub buffer: &'a Buffer<Vec4>,
    /// The `Vec4`s in each.
    pub stride: u32,
    pub count: usize,
    /// How many of them are drawn. A strip's last joint only ends the piece before it.
    pub drawn: usize,
    /// More than one for trails.
    pub per_particle: usize,
}
