//! The two formats of single images: PNG and OpenEXR.

use std::io::{self, Seek, Write};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};
use png::ColorType;

/// Writes 8-bit RGBA, leaving the fourth channel out unless `alpha` is set.
pub(super) fn write_png(
    out: impl Write,
    size: [u32; 2],
    rgba: &[u8],
    alpha: bool,
    compression: png::Compression,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, size[0], size[1]);
    encoder.set_color(if alpha { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(compression);
    let mut writer = encoder.write_header()?;
    if alpha {
        writer.write_image_data(rgba)?;
    } else {
        let rgb: Vec<_> = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        writer.write_image_data(rgb.as_flattened())?;
    }
    Ok(writer.finish()?)
}

/// Writes half-float RGBA without loss. OpenEXR's alpha is premultiplied, as the renderer's is.
pub(super) fn write_exr(out: impl Write + Seek, size: [u32; 2], rgba: &[u8]) -> io::Result<()> {
    let [width, height] = size.map(|side| side as usize);
    let halves: &[[u8; 2]] = rgba.as_chunks().0;
    let channels = SpecificChannels::rgba(|Vec2(x, y)| {
        let channel = |index| f16::from_ne_bytes(halves[(y * width + x) * 4 + index]);
        (channel(0), channel(1), channel(2), channel(3))
    });
    // Scan lines with ZIP are what compositing programs read best.
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    image.write().non_parallel().to_buffered(out).map_err(|error| match error {
        exr::error::Error::Io(cause) => cause,
        other => io::Error::other(other),
    })
}
