//! An image in memory, as a screen shows it.

use std::fmt;
use std::path::Path;

use super::{MAX_SIDE, still};
use crate::files::{self, Bitmap};
use crate::platform::shutdown;
use crate::{Error, Result, atomic_file};

/// 8-bit sRGB pixels with straight alpha, top row first.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias("image", "frame", "screenshot"))]
pub struct Picture {
    pub(super) size: [u32; 2],
    pub(super) rgba: Vec<u8>,
}

impl Picture {
    /// Takes four bytes for each pixel. A side is 1 to [`MAX_SIDE`] pixels.
    pub fn new(size: [u32; 2], rgba: Vec<u8>) -> Result<Self> {
        let error = |message| Error::misuse("Picture::new", message);
        check_size(size).map_err(error)?;
        let needed = pixel_count(size) * 4;
        if rgba.len() != needed {
            let ([width, height], given) = (size, rgba.len());
            return Err(error(format!("{width}x{height} needs {needed} bytes, not {given}")));
        }
        Ok(Self { size, rgba })
    }

    /// Reads a PNG or JPEG file of any colour type and depth.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        files::read_image(&files::AssetSource::default(), path.as_ref()).map(Self::of_bitmap)
    }

    pub(crate) fn of_bitmap(Bitmap { size, pixels }: Bitmap) -> Self {
        Self { size, rgba: pixels.into_flattened() }
    }

    /// Writes a PNG file, as small as it can. On any failure an earlier file stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let alpha = self.pixels().iter().any(|pixel| pixel[3] != 255);
        let _delay = shutdown::delay();
        atomic_file::write(path.as_ref(), |out| {
            still::write_png(out, self.size, &self.rgba, alpha, png::Compression::High)
        })
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Red, green, blue and alpha of each pixel, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }
}

/// The size alone: the pixels would flood a failed assertion.
impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}

pub(super) fn pixel_count([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize
}

pub(super) fn check_size<T: Into<u64>>(size: [T; 2]) -> Result<(), String> {
    let [width, height] = size.map(Into::into);
    if [width, height].iter().all(|side| (1..=MAX_SIDE.into()).contains(side)) {
        return Ok(());
    }
    Err(format!("the size is {width}x{height}, and each side must be 1 to {MAX_SIDE} pixels"))
}
