//! Textures and height maps from PNG and JPEG files.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::input::file_error;
use super::{AssetSource, Grid};
use crate::Result;

const MAX_FILE_BYTES: u64 = 1 << 30;
/// The largest texture that most drivers take.
pub(crate) const MAX_SIDE: u32 = 16384;

/// An image, top row first, in sRGB with straight alpha. No side is zero.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bitmap {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

/// Reads a PNG or JPEG file of at most 1 GiB and 16,384 pixels a side, turned upright.
pub(crate) fn read_image(source: &AssetSource, path: &Path) -> Result<Bitmap> {
    decode_image(path, &source.read_bytes(path, MAX_FILE_BYTES)?)
}

/// As [`read_image`], for a file's `bytes`. Errors call it `name`.
pub(crate) fn decode_image(name: &Path, bytes: &[u8]) -> Result<Bitmap> {
    let picture = decode(name, bytes)?.into_rgba8();
    let pixels = picture.as_chunks().0.to_vec();
    Ok(Bitmap { size: picture.dimensions().into(), pixels })
}

/// Reads an image's grey levels as heights from 0 to 1, with the limits of [`read_image`]. The
/// size is `[width, height, 1]`, top row first.
pub(crate) fn read_heights(source: &AssetSource, path: &Path) -> Result<Grid<f32>> {
    let picture = decode(path, &source.read_bytes(path, MAX_FILE_BYTES)?)?.into_luma16();
    let values = picture.pixels().map(|pixel| f32::from(pixel.0[0]) / 65535.0).collect();
    Ok(Grid { size: [picture.width(), picture.height(), 1], values })
}

fn decode(path: &Path, bytes: &[u8]) -> Result<DynamicImage> {
    let broken = |cause: ImageError| {
        file_error(path, format!("the image is damaged ({cause}); copy or export it again"))
    };
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if !jpeg_is_whole(bytes) => {
            return Err(file_error(path, "the image is truncated; copy or export it again"));
        }
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
        _ => return Err(file_error(path, "this is not a PNG or JPEG image; export it as one")),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(Limits::default());
    let mut decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE || width.min(height) == 0 {
        let message =
            format!("the image is {width}x{height}; resize it to 1 to {MAX_SIDE} pixels a side");
        return Err(file_error(path, message));
    }
    let orientation = decoder.orientation().map_err(broken)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(broken)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether the pixels reach their end marker. The decoder fills a truncated file out with grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // Step over the segments before the pixels, where a thumbnail has an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let is_fill = marker == 0xff;
        let len = if is_fill { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(len..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}
