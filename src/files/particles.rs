//! Tells what kind of particle file there is, and hands it to its reader.

use std::path::Path;

use super::cloud::PointCloud;
use super::input::{LineReader, extension, file_error};
use super::{AssetSource, ply, table, unsupported};
use crate::Result;

pub(super) const MAX_FILE_BYTES: u64 = 32 << 30;

pub(crate) const PARTICLE_EXTENSIONS: [&str; 10] =
    ["ply", "csv", "tsv", "txt", "xyz", "xyzrgb", "pts", "dat", "tab", "asc"];

/// Whether the name is that of a particle file, even one that has to be converted first.
pub(crate) fn has_particle_extension(path: &Path) -> bool {
    let extension = extension(path);
    PARTICLE_EXTENSIONS.contains(&&*extension) || unsupported::of_extension(&extension).is_some()
}

/// Reads a PLY file or a table, of at most 32 GiB and 2^28 particles.
///
/// `columns` names a table's columns, in place of any header. Unknown names are ignored.
pub(crate) fn read_particles(
    source: &AssetSource,
    path: &Path,
    columns: Option<&[String]>,
) -> Result<PointCloud> {
    let (input, is_ply) = open(source, path)?;
    match columns {
        Some(_) if is_ply => {
            Err(file_error(path, "a PLY file names its columns; remove `columns`"))
        }
        None if is_ply => ply::read(input, false),
        _ => table::read(input, columns),
    }
}

/// The same for a PLY file of Gaussian splats, with their shapes.
pub(crate) fn read_gaussians(source: &AssetSource, path: &Path) -> Result<PointCloud> {
    match open(source, path)? {
        (input, true) => ply::read(input, true),
        (_, false) => Err(file_error(
            path,
            "Gaussian splats come in PLY files; draw a table with another `mode`",
        )),
    }
}

/// Whether the file's header is that of Gaussian splats.
pub(crate) fn has_gaussians(path: &Path) -> bool {
    open(&AssetSource::default(), path)
        .is_ok_and(|(input, is_ply)| is_ply && ply::has_gaussians(input))
}

/// The file from its start, and whether it is a PLY file.
fn open<'a>(source: &AssetSource, path: &'a Path) -> Result<(LineReader<'a>, bool)> {
    unsupported::refuse(source, path)?;
    let mut first_line = String::new();
    LineReader::open(source, path, MAX_FILE_BYTES)?.next_line(&mut first_line)?;
    let is_ply = first_line.trim() == "ply" || extension(path) == "ply";
    Ok((LineReader::open(source, path, MAX_FILE_BYTES)?, is_ply))
}
