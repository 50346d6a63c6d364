//! Draws a world in a window.

use super::World;
use super::light::{Light, PointMethod};
use crate::Result;
use crate::gl::draw::{Blend, HostState, Painter, Surface};
use crate::interop::Interop;
use crate::render::{Developer, Encoding, Gather};

/// Draws worlds to the window of an [`Interop`]'s context, with bloom and tone mapping.
pub struct Renderer {
    /// What depends on the window's size.
    sized: Option<([u32; 2], Light, Developer)>,
    gather: Gather,
    painter: Painter,
    interop: Interop,
}

impl Renderer {
    /// A renderer for worlds that were made with the same `interop`.
    pub fn new(interop: &Interop) -> Result<Self> {
        let (gather, painter) = (Gather::new(interop.gl())?, Painter::new(interop.gl())?);
        Ok(Self { sized: None, gather, painter, interop: interop.clone() })
    }

    /// Fills the window, which is `size` pixels. With a side of zero it does nothing.
    pub fn draw(&mut self, world: &mut World, size: [u32; 2]) -> Result<()> {
        if size.contains(&0) {
            return Ok(());
        }
        let _host = HostState::set_aside(self.interop.gl());
        self.sized.take_if(|(before, ..)| *before != size);
        let (_, light, developer) = self.sized.get_or_insert_with(|| {
            (
                size,
                Light::new(&self.interop, size, PointMethod::Accumulated),
                Developer::new(self.interop.gl()),
            )
        });
        light.draw(&self.painter, world)?;
        let window = Surface { framebuffer: None, size };
        let (picture, encoding) = (&world.scene.picture, Encoding::Screen);
        if light.can_print(picture, encoding) {
            let print = light.print(&self.painter, picture, encoding)?;
            return self.gather.draw(&self.painter, print, window, Blend::Replace);
        }
        developer.draw(&self.painter, light.texture()?, picture, window, encoding)
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").finish_non_exhaustive()
    }
}
