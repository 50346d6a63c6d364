//! Formats that are not read, each named for what it is, with a way to convert it.

use std::io::Read;
use std::path::Path;

use super::AssetSource;
use super::input::{extension, file_error};
use crate::{Error, Result};

/// Enough for every signature, and to tell text from binary data.
const START_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Las,
    Laz,
    E57,
    Pcd,
    Spz,
    Splat,
    Ksplat,
    Sog,
    CompressedPly,
    Gzip,
    Zip,
    GitLfs,
}

impl Format {
    /// What the file is, and what to do about it.
    pub fn advice(self) -> String {
        // PDAL's ASCII PLY has six digits, which would round a survey to whole metres.
        let pdal = |what: &str, extension: &str| {
            format!(
                "this is {what}; convert it to PLY with PDAL: `pdal translate in.{extension} \
                 out.ply --writers.ply.storage_mode=\"little endian\"`"
            )
        };
        let splats = |what: &str, extension: &str| {
            format!(
                "these are compressed Gaussian splats ({what}); convert them to plain PLY: \
                 `npx @playcanvas/splat-transform in.{extension} out.ply`"
            )
        };
        match self {
            Self::Las => pdal("a LAS point cloud", "las"),
            Self::Laz => pdal("a LAZ point cloud (compressed LAS)", "laz"),
            Self::E57 => pdal("an E57 scan", "e57"),
            Self::Pcd => pdal("a PCD point cloud", "pcd"),
            Self::Spz => splats("SPZ", "spz"),
            Self::Splat => splats("the .splat format", "splat"),
            Self::Ksplat => splats("the .ksplat format", "ksplat"),
            Self::Sog => splats("SOG", "sog"),
            Self::CompressedPly => splats("SuperSplat's compressed PLY", "compressed.ply"),
            Self::Gzip => "this file is compressed with gzip; unpack it or, if it holds SPZ \
                           splats, name it .spz and convert it with splat-transform"
                .into(),
            Self::Zip => {
                "this is a ZIP archive or a spreadsheet; unpack it, or save the table as CSV".into()
            }
            Self::GitLfs => {
                "this is only a Git LFS pointer; get the file with `git lfs pull`".into()
            }
        }
    }
}

pub(super) fn of_extension(extension: &str) -> Option<Format> {
    Some(match extension {
        "las" => Format::Las,
        "laz" => Format::Laz,
        "e57" => Format::E57,
        "pcd" => Format::Pcd,
        "spz" => Format::Spz,
        "splat" => Format::Splat,
        "ksplat" => Format::Ksplat,
        "sog" => Format::Sog,
        _ => return None,
    })
}

/// Fails if the file at `path` has one of these formats.
pub(super) fn refuse(source: &AssetSource, path: &Path) -> Result<()> {
    let mut start = Vec::new();
    let read = source.open(path, u64::MAX)?.take(START_BYTES).read_to_end(&mut start);
    read.map_err(|cause| Error::file("read", path, cause))?;
    let format = identify(&start, of_extension(&extension(path)));
    format.map_or(Ok(()), |format| Err(file_error(path, format.advice())))
}

/// The format of a file that begins with `start`. Its name counts only where its bytes do not tell.
fn identify(start: &[u8], by_name: Option<Format>) -> Option<Format> {
    /// LAZ sets the top bit of this byte of the LAS header.
    const POINT_FORMAT: usize = 104;
    let text = String::from_utf8_lossy(start);
    let has_line = |word| text.lines().any(|line| line.starts_with(word));
    let is_binary = text.chars().any(|c| c.is_control() && !c.is_whitespace());
    let has_magic = |magic: &[u8]| is_binary && start.starts_with(magic);
    if text.starts_with("ply") {
        None
    } else if has_magic(b"LASF") {
        let is_compressed = start.get(POINT_FORMAT).is_some_and(|format| format & 0x80 != 0);
        Some(if is_compressed { Format::Laz } else { Format::Las })
    } else if has_magic(b"ASTM-E57") {
        Some(Format::E57)
    } else if has_magic(b"NGSP") {
        Some(Format::Spz)
    } else if has_magic(b"\x1f\x8b") {
        // Up to its version 3, SPZ is a gzip stream.
        Some(by_name.filter(|format| *format == Format::Spz).unwrap_or(Format::Gzip))
    } else if has_magic(b"PK\x03\x04") {
        let is_sog = by_name == Some(Format::Sog) || text.contains("means_l.webp");
        Some(if is_sog { Format::Sog } else { Format::Zip })
    } else if text.starts_with("# .PCD") && has_line("DATA")
        || has_line("FIELDS") && has_line("TYPE")
    {
        Some(Format::Pcd)
    } else if text.starts_with("version https://git-lfs") {
        Some(Format::GitLfs)
    } else {
        by_name.filter(|_| is_binary)
    }
}
