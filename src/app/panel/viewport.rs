//! The scene's image in the part of the window that the panel leaves free.
//!
//! It is kept, so that the panel can be drawn again without the scene, and so that there is
//! something to show while the world is not ready.

use std::time::{Duration, Instant};

use crate::app::session::Session;
use crate::gl::{self, Attachment, Format, Framebuffer, Texture};
use crate::{Camera, Renderer, Result};

/// A part of the window, in pixels from its top left. It is never empty.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Region {
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

impl Region {
    pub fn whole(window: [u32; 2]) -> Self {
        Self { corner: [0; 2], size: window }
    }

    /// The pixels of `rect`, with so many for each point.
    pub fn of(rect: egui::Rect, scale: f32, window: [u32; 2]) -> Self {
        let [low, high] =
            [rect.min, rect.max].map(|at| [0, 1].map(|axis| (at[axis] * scale).round() as u32));
        let corner = [0, 1].map(|axis| low[axis].min(window[axis] - 1));
        let size =
            [0, 1].map(|axis| high[axis].clamp(corner[axis] + 1, window[axis]) - corner[axis]);
        Self { corner, size }
    }
}

/// All that an image depends on.
#[derive(Clone, Copy, PartialEq)]
struct Contents {
    revision: u64,
    frame: u64,
    step_share: f32,
    camera: Camera,
    size: [u32; 2],
}

#[derive(Default)]
pub(super) struct Viewport {
    target: Option<(Framebuffer, Texture)>,
    contents: Option<Contents>,
    /// What drawing the image took.
    pub draw_time: Duration,
}

impl Viewport {
    pub fn has_image(&self) -> bool {
        self.contents.is_some()
    }

    /// Draws the world at `size`, unless that is what the image shows.
    pub fn update(
        &mut self,
        gl: &gl::Context,
        renderer: &mut Renderer,
        session: &mut Session,
        size: [u32; 2],
    ) -> Result<()> {
        let world = &mut session.world;
        let contents = Contents {
            revision: session.revision,
            frame: world.frame(),
            step_share: world.step_share(),
            camera: world.camera(size[0] as f32 / size[1] as f32),
            size,
        };
        if self.contents.replace(contents) == Some(contents) {
            return Ok(());
        }
        self.target.take_if(|(framebuffer, _)| framebuffer.size() != size);
        let (framebuffer, _) = match &self.target {
            Some(target) => target,
            None => {
                let texture = Texture::new_2d(gl, size, Format::Rgba8)?;
                self.target
                    .insert((Framebuffer::new(gl, &[Attachment::Texture(&texture)])?, texture))
            }
        };
        let start = Instant::now();
        renderer.draw_to(world, framebuffer.into())?;
        gl.finish();
        self.draw_time = start.elapsed();
        Ok(())
    }

    pub fn show(&self, region: Region, window: [u32; 2]) -> Result<()> {
        let Some((framebuffer, _)) = &self.target else { return Ok(()) };
        let Region { corner: [left, top], size } = region;
        framebuffer.copy_color_into(None, [left, window[1] - top - size[1]], size)
    }
}
