//! Equirectangular images of the light from all around, from Radiance and OpenEXR files.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{ReadChannels, ReadLayers};
use glam::{Vec3, Vec4};
use image::{DynamicImage, ImageDecoder};

use super::AssetSource;
use super::input::{extension, file_error};
use crate::Result;

const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_SIZE: [usize; 2] = [8192, 4096];
/// Just within a 16-bit float.
const BRIGHTEST: f32 = 6e4;

/// Linear light, top row first. Its middle is towards -z, and its top is towards +y.
pub(crate) struct Panorama {
    pub size: [u32; 2],
    pub pixels: Vec<Vec4>,
}

pub(crate) fn read_panorama(source: &AssetSource, path: &Path) -> Result<Panorama> {
    let decode = match extension(path).as_str() {
        "hdr" => decode_radiance,
        "exr" => decode_exr,
        _ => {
            return Err(file_error(
                path,
                "an environment is read from .hdr and .exr; export it as one",
            ));
        }
    };
    decode(&source.read_bytes(path, MAX_FILE_BYTES)?).map_err(|why| file_error(path, why))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the image cannot be read ({cause}); copy or export it again")
}

fn check_size(width: usize, height: usize) -> Result<(), String> {
    let [widest, highest] = MAX_SIZE;
    match (1..=widest).contains(&width) && (1..=highest).contains(&height) {
        true => Ok(()),
        false => {
            Err(format!("the image is {width}x{height}; resize it to at most {widest}x{highest}"))
        }
    }
}

/// What is not a number counts as black.
fn light(rgb: [f32; 3]) -> Vec4 {
    Vec3::from(rgb.map(|level| if level > 0.0 { level.min(BRIGHTEST) } else { 0.0 })).extend(1.0)
}

fn decode_radiance(bytes: &[u8]) -> Result<Panorama, String> {
    let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(bytes).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let image = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgb32f();
    Ok(Panorama {
        size: [width, height],
        pixels: image.pixels().map(|pixel| light(pixel.0)).collect(),
    })
}

fn decode_exr(bytes: &[u8]) -> Result<Panorama, String> {
    for header in exr::meta::MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().rgb_channels(
        |size, _| Panorama {
            size: [size.width() as u32, size.height() as u32],
            pixels: vec![Vec4::ZERO; size.area()],
        },
        |image: &mut Panorama, at, (red, green, blue): (f32, f32, f32)| {
            image.pixels[at.y() * image.size[0] as usize + at.x()] = light([red, green, blue]);
        },
    );
    let image = channels
        .first_valid_layer()
        .all_attributes()
        .non_parallel()
        .from_buffered(Cursor::new(bytes));
    Ok(image.map_err(damaged)?.layer_data.channel_data.pixels)
}
