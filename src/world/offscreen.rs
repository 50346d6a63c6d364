//! Draws a world with no window, and reads the pixels back.

use std::rc::Rc;

use super::World;
use super::light::{Light, PointMethod};
use super::readback::{Readback, Reader};
use crate::gl::draw::{Blend, HostState, Painter};
use crate::gl::{self, Format, Texture};
use crate::interop::Interop;
use crate::render::{Developer, Encoding, Gather, Layer};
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
pub struct Offscreen {
    size: [u32; 2],
    light: Light,
    /// The light at the picture's size, where it is drawn larger.
    averaged: Option<(Gather, Layer)>,
    has_drawn: bool,
    picture: Picture,
    developer: Developer,
    output: Option<(PixelFormat, Layer)>,
    reader: Rc<Reader>,
    painter: Painter,
    gl: gl::Context,
}

impl Offscreen {
    /// A picture of `size` pixels, each the mean of `samples` by `samples`.
    pub fn new(interop: &Interop, size: [u32; 2], samples: u32) -> Result<Self> {
        Self::with_point_method(interop, size, samples, PointMethod::Accumulated)
    }

    pub(crate) fn with_point_method(
        interop: &Interop,
        size: [u32; 2],
        samples: u32,
        method: PointMethod,
    ) -> Result<Self> {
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
        let averaged =
            || Ok::<_, Error>((Gather::new(gl)?, Layer::new(gl, size, Format::Rgba32F)?));
        Ok(Self {
            size,
            light: Light::new(interop, drawn, method),
            averaged: (samples > 1).then(averaged).transpose()?,
            has_drawn: false,
            picture: Picture::default(),
            developer: Developer::new(gl),
            output: None,
            reader: Reader::new(gl)?,
            painter: Painter::new(gl)?,
            gl: gl.clone(),
        })
    }

    /// Draws `world` as it is now. It must have been made with the same `Interop`.
    pub fn draw(&mut self, world: &mut World) -> Result<()> {
        let _host = HostState::set_aside(&self.gl);
        self.picture = world.scene.picture.clone();
        self.light.draw(&self.painter, world)?;
        self.has_drawn = true;
        match &self.averaged {
            Some((gather, layer)) => {
                gather.draw(&self.painter, self.light.texture()?, layer.surface(), Blend::Replace)
            }
            None => Ok(()),
        }
    }

    /// Starts to read what was last drawn. Draw the next frame before waiting, and the two overlap.
    pub fn read_later(&mut self, format: PixelFormat) -> Result<Readback> {
        self.reader.clone().start(self.develop(format)?)
    }

    /// The linear light of what was last drawn, before it is averaged.
    pub(crate) fn light(&mut self) -> Result<&Texture> {
        self.light.texture()
    }

    /// Applies bloom and tone mapping to what was last drawn.
    pub(crate) fn develop(&mut self, format: PixelFormat) -> Result<&Texture> {
        let _host = HostState::set_aside(&self.gl);
        let (storage, encoding) = match format {
            PixelFormat::Srgb8 => (Format::Rgba8, Encoding::SrgbFile),
            PixelFormat::LinearF16 => (Format::Rgba16F, Encoding::LinearFile),
        };
        let light = match &self.averaged {
            Some((_, layer)) if self.has_drawn => &layer.texture,
            _ if self.light.can_print(&self.picture, encoding) => {
                return self.light.print(&self.painter, &self.picture, encoding);
            }
            _ => self.light.texture()?,
        };
        self.output.take_if(|(before, _)| *before != format);
        let (_, output) = match &mut self.output {
            Some(output) => output,
            none => none.insert((format, Layer::new(&self.gl, self.size, storage)?)),
        };
        self.developer.draw(&self.painter, light, &self.picture, output.surface(), encoding)?;
        Ok(&output.texture)
    }
}

impl std::fmt::Debug for Offscreen {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Offscreen").field("size", &self.size).finish_non_exhaustive()
    }
}
