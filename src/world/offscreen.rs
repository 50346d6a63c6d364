//! Draws a world with no window, and reads the pixels back.

use std::rc::Rc;

use super::World;
use crate::gl::Texture;
use crate::gl::draw::HostState;
use crate::interop::Interop;
use crate::render::{Destination, Encoding, Output, Reader, Transfer, ViewRenderer};
use crate::scene::Picture;
use crate::{Error, Place, Result};

/// The most samples in a picture, which is 16384 by 8192.
const MAX_SAMPLES: u64 = 1 << 27;

/// The pixels that are read back. They are RGBA, with the top row first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Four bytes: tone-mapped sRGB, and straight alpha.
    Srgb8,
    /// Four 16-bit floats: premultiplied linear light, with bloom and no tone mapping.
    LinearF16,
}

/// A picture with no window.
///
/// ```
/// use emberglow::platform::Headless;
/// use emberglow::{PixelFormat, Offscreen, Scene, World};
///
/// let gpu = Headless::new(&Default::default())?;
/// let mut world = World::new(gpu.interop(), &Scene::built_in("fountain")?)?;
/// let mut picture = Offscreen::new(gpu.interop(), [160, 90], 1)?;
/// picture.draw(&mut world)?;
/// let pixels = picture.read_later(PixelFormat::Srgb8)?.wait()?;
/// assert_eq!(pixels.len(), 160 * 90 * 4);
/// # Ok::<(), emberglow::Error>(())
/// ```
#[doc(alias("render target", "render texture"))]
pub struct Offscreen {
    size: [u32; 2],
    samples: u32,
    /// Of the world that was last drawn.
    picture: Picture,
    reader: Rc<Reader>,
    pub(crate) renderer: ViewRenderer,
}

/// Pixels on their way to the host.
#[must_use = "call `wait` to get the pixels"]
pub struct Readback(Transfer);

impl Readback {
    /// Waits for the pixels. It fails if the driver has stopped drawing, as after a reset.
    pub fn wait(self) -> Result<Vec<u8>> {
        self.0.wait()
    }
}

impl std::fmt::Debug for Readback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Readback").finish_non_exhaustive()
    }
}

impl Offscreen {
    /// A picture of `size` pixels, each the mean of `samples` by `samples`.
    pub fn new(interop: &Interop, size: [u32; 2], samples: u32) -> Result<Self> {
        let gl = interop.gl();
        let drawn = size.map(|side| side.saturating_mul(samples));
        let images = interop.cl().device().info().image_limits.as_ref();
        let longest =
            images.map_or(u32::MAX, |limits| limits.max_2d[0].min(limits.max_2d[1]) as u32);
        let longest = longest.min(gl.limits().max_texture_size);
        let [width, height] = drawn;
        if drawn.iter().any(|side| !(1..=longest).contains(side))
            || u64::from(width) * u64::from(height) > MAX_SAMPLES
        {
            let message = format!(
                "{width}x{height} samples cannot be drawn; on this device each side must be 1 to {longest}, \
                 and there may be {MAX_SAMPLES} in all"
            );
            return Err(Error::input(Place::named("the picture's size"), message));
        }
        let (reader, renderer) = (Reader::new(gl)?, ViewRenderer::new(interop)?);
        Ok(Self { size, samples, picture: Picture::default(), reader, renderer })
    }

    /// Draws `world` as it is now. It must have been made with the same `Interop`.
    pub fn draw(&mut self, world: &mut World) -> Result<()> {
        let _host = HostState::set_aside(self.renderer.interop().gl());
        self.picture = world.scene.picture.clone();
        world.draw(&mut self.renderer, self.size.map(|side| side * self.samples))
    }

    /// Starts to read what was last drawn. Draw the next frame before waiting, and the two overlap.
    pub fn read_later(&mut self, format: PixelFormat) -> Result<Readback> {
        self.reader.clone().start(self.post_process(format)?).map(Readback)
    }

    /// Applies bloom and tone mapping to what was last drawn.
    pub(crate) fn post_process(&mut self, format: PixelFormat) -> Result<&Texture> {
        let encoding = match format {
            PixelFormat::Srgb8 => Encoding::SrgbFile,
            PixelFormat::LinearF16 => Encoding::LinearFile,
        };
        let _host = HostState::set_aside(self.renderer.interop().gl());
        let output = Output::new(&self.picture, Destination::Texture(encoding));
        self.renderer.present_to_texture(Output { samples: self.samples, ..output })
    }
}

impl std::fmt::Debug for Offscreen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Offscreen").field("size", &self.size).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;
    use crate::interop::{Options, Rasterizer};
    use crate::platform::Headless;

    #[test]
    fn the_tile_rasterisers_batches_change_no_pixel() {
        let gpu = Headless::new(&Options::default().with_rasterizer(Rasterizer::Tiles)).unwrap();
        // Its liquid goes through the rasteriser, which one under physical lighting does not.
        let tap = "tests/released/0.1.0/assets/scenes/tap.toml";
        for (name, sort, scale) in
            [("campfire", "system", 1.0), ("campfire", "depth", 1.0), (tap, "system", 0.01)]
        {
            let mut scene = Scene::open(name, &[format!("picture.sort={sort}")]).unwrap();
            scene.scale_counts(scale).unwrap();
            let mut world = World::new(gpu.interop(), &scene).unwrap();
            let mut offscreen = Offscreen::new(gpu.interop(), [70, 40], 1).unwrap();
            let mut draw = |offscreen: &mut Offscreen| {
                offscreen.draw(&mut world).unwrap();
                offscreen.read_later(PixelFormat::LinearF16).unwrap().wait().unwrap()
            };
            let whole = draw(&mut offscreen);
            assert!(whole.iter().any(|&byte| byte > 0));
            let limits = offscreen.renderer.batch_limits();
            (limits.records, limits.pairs, limits.per_tile) = (3000, 97, 13);
            assert!(draw(&mut offscreen) == whole, "{name} by {sort}");
        }
    }
}
