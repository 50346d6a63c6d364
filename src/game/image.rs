//! The images of sprites.

use std::path::Path;
use std::sync::Arc;

use half::f16;

use crate::capture::Picture;
use crate::gl::{self, Format, Texture};
use crate::{Result, files};

/// A texture for [`Canvas::sprite`](super::Canvas::sprite). Make it once: clones share its pixels
/// and its texture.
#[derive(Clone, Debug)]
#[doc(alias = "texture")]
pub struct Image(pub(super) Arc<Picture>);

impl Image {
    /// Reads a PNG or JPEG file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Picture::load(path).map(Self::from)
    }

    /// Decodes the bytes of a PNG or JPEG file, as `include_bytes!` gives them.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Ok(Picture::of_bitmap(files::decode_image("Image::decode".as_ref(), bytes)?).into())
    }

    /// Whether one is a clone of the other.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Linear and premultiplied, so that filtering takes no colour from transparent pixels.
    pub(super) fn texture(&self, context: &gl::Context) -> Result<Texture> {
        let mut texture = Texture::new_2d(context, self.0.size(), Format::Rgba16F)?;
        let levels: Vec<f32> = (0..=255).map(files::srgb_to_linear).collect();
        let light = self.0.pixels().iter().flat_map(|&[r, g, b, a]| {
            let [r, g, b] = [r, g, b].map(|level| levels[usize::from(level)]);
            [r, g, b, 1.0].map(|part| f16::from_f32(part * f32::from(a) / 255.0))
        });
        texture.write(bytemuck::cast_slice(&light.collect::<Vec<_>>()))?;
        texture.generate_mipmaps()?;
        Ok(texture)
    }
}

impl From<Picture> for Image {
    fn from(picture: Picture) -> Self {
        Self(Arc::new(picture))
    }
}
