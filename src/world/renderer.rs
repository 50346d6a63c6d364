//! Draws a world in a window.

use super::World;
use crate::Result;
use crate::gl::draw::{HostState, Surface};
use crate::interop::Interop;
use crate::render::{Destination, Encoding, Output, ViewRenderer};

/// Draws worlds to the window of an [`Interop`]'s context, with bloom and tone mapping.
pub struct Renderer(ViewRenderer);

impl Renderer {
    /// A renderer for worlds that were made with the same `interop`.
    pub fn new(interop: &Interop) -> Result<Self> {
        ViewRenderer::new(interop).map(Self)
    }

    /// Fills the window, which is `size` pixels. With a side of zero it does nothing.
    pub fn draw(&mut self, world: &mut World, size: [u32; 2]) -> Result<()> {
        self.draw_to(world, Surface { framebuffer: None, size })
    }

    /// Fills `surface` as it would a window.
    pub(crate) fn draw_to(&mut self, world: &mut World, surface: Surface) -> Result<()> {
        if surface.size.contains(&0) {
            return Ok(());
        }
        let _host = HostState::set_aside(self.0.interop().gl());
        world.draw(&mut self.0, surface.size)?;
        let destination = Destination::Surface(surface, Encoding::Screen);
        self.0.present(Output::new(&world.scene.picture, destination))
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
