//! Tells what kind of particle file there is, and hands it to its reader.

use std::path::Path;

use super::cloud::PointCloud;
use super::input::{LineReader, extension, file_error};
use super::{AssetSource, ply, table, unsupported};
use crate::Result;

pub(super) const MAX_FILE_BYTES: u64 = 32 << 30;

const EXTENSIONS: [&str; 10] =
    ["ply", "csv", "tsv", "txt", "xyz", "xyzrgb", "pts", "dat", "tab", "asc"];

/// Whether the name is that of a particle file, even one that has to be converted first.
pub(crate) fn has_particle_extension(path: &Path) -> bool {
    let extension = extension(path);
    EXTENSIONS.contains(&&*extension) || unsupported::of_extension(&extension).is_some()
}

/// Reads a PLY file or a table, of at most 32 GiB and 2^28 particles.
///
/// `columns` names a table's columns, in place of any header. Unknown names are ignored.
pub(crate) fn read_particles(
    source: &AssetSource,
    path: &Path,
    columns: Option<&[String]>,
) -> Result<PointCloud> {
    unsupported::refuse(source, path)?;
    let mut first_line = String::new();
    LineReader::open(source, path, MAX_FILE_BYTES)?.next_line(&mut first_line)?;
    let is_ply = first_line.trim() == "ply" || extension(path) == "ply";
    let input = LineReader::open(source, path, MAX_FILE_BYTES)?;
    match columns {
        Some(_) if is_ply => {
            Err(file_error(path, "a PLY file names its columns; remove `columns`"))
        }
        None if is_ply => ply::read(input),
        _ => table::read(input, columns),
    }
}
