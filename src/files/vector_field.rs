//! Vector fields from FGA text and from Unity's binary .vf.

use std::path::Path;

use glam::Vec3;

use super::input::{extension, file_error};
use super::number::{narrow, parse_finite};
use super::{AssetSource, Grid};
use crate::{Error, Place, Result};

const MAX_FILE_BYTES: u64 = 1 << 30;
/// The largest 3D image that OpenCL promises.
const MAX_SIDE: u32 = 2048;
const MAX_VECTORS: usize = 1 << 26;

/// Reads an .fga or .vf file of at most 1 GiB, 2,048 vectors a side and 2^26 in all.
///
/// Axes are the file's own. The bounds that it states are not kept: a scene places the field.
pub(crate) fn read_vector_field(source: &AssetSource, path: &Path) -> Result<Grid<Vec3>> {
    match extension(path).as_str() {
        "fga" => parse_fga(path, &source.read_text(path, MAX_FILE_BYTES)?),
        "vf" => {
            parse_vf(&source.read_bytes(path, MAX_FILE_BYTES)?).map_err(|why| file_error(path, why))
        }
        _ => Err(file_error(path, "vector fields are read from .fga and .vf; export it as one")),
    }
}

fn vector_count(size: [u32; 3]) -> Result<usize, String> {
    let count = size.iter().fold(1usize, |count, &side| count.saturating_mul(side as usize));
    if count == 0 || count > MAX_VECTORS || size.iter().any(|&side| side > MAX_SIDE) {
        let [x, y, z] = size;
        return Err(format!(
            "the field is {x}x{y}x{z}; export it with 1 to {MAX_SIDE} vectors a side, and at most \
             {MAX_VECTORS} in all"
        ));
    }
    Ok(count)
}

fn wrong_count(found: usize, [x, y, z]: [u32; 3]) -> String {
    format!("the file is truncated: it has {found} of {x}x{y}x{z} vectors; copy or export it again")
}

/// Triples of numbers: the size, the lower bounds, the upper bounds, and then the vectors.
fn parse_fga(path: &Path, text: &str) -> Result<Grid<Vec3>> {
    let wrong = |line, why| Error::input(Place::line(path, line), why);
    let mut words = text.lines().zip(1..).flat_map(|(text, line)| {
        let words = text.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
        words.filter(|word| !word.is_empty()).map(move |word| (word, line))
    });
    let mut next_triple = || -> Result<Option<Vec3>> {
        let mut triple = Vec3::ZERO;
        for axis in 0..3 {
            let Some((word, line)) = words.next() else { return Ok(None) };
            triple[axis] = parse_finite(word).map_err(|why| wrong(line, why))?;
        }
        Ok(Some(triple))
    };
    let size = match [next_triple()?, next_triple()?, next_triple()?] {
        [Some(size), .., Some(_)] if size.as_uvec3().as_vec3() == size => size.as_uvec3().into(),
        _ => {
            let why = "an FGA file starts with three whole sizes and six bounds; export it again";
            return Err(wrong(1, why.into()));
        }
    };
    let count = vector_count(size).map_err(|why| wrong(1, why))?;
    let mut values = Vec::new();
    while values.len() < count {
        let truncated = || wrong(text.lines().count(), wrong_count(values.len(), size));
        values.push(next_triple()?.ok_or_else(truncated)?);
    }
    match words.next() {
        Some((_, line)) => Err(wrong(line, TOO_LONG.into())),
        None => Ok(Grid { size, values }),
    }
}

const TOO_LONG: &str = "there are more vectors than the size at the start promises; correct it";

/// Version 1 has a tag and the size. Version 2 has three more bytes between them, of which the
/// second is the number of components less one, and a matrix after them.
fn parse_vf(bytes: &[u8]) -> Result<Grid<Vec3>, String> {
    let (rest, components, matrix_bytes) = match bytes {
        [b'V', b'F', b'_', b'V', rest @ ..] => (rest, 3, 0),
        [b'V', b'F', b'2', b'X', _, kind @ (2 | 3), _, rest @ ..] => (rest, 1 + *kind as usize, 64),
        [b'V', b'F', b'_', b'F', ..] | [b'V', b'F', b'2', b'X', _, 0 | 1, ..] => {
            return Err("this holds numbers, as a distance field does; export vectors".into());
        }
        _ => return Err("a vector field starts with `VF_V` or `VF2X`; export it again".into()),
    };
    let data = rest.get(6 + matrix_bytes..);
    let data = data.ok_or("the file is truncated in its header; copy or export it again")?;
    let size = [0, 2, 4].map(|at| u16::from_le_bytes([rest[at], rest[at + 1]]).into());
    let count = vector_count(size)?;
    let vectors = data.as_chunks().0.chunks_exact(components);
    if vectors.len() != count {
        let is_short = vectors.len() < count;
        return Err(if is_short { wrong_count(vectors.len(), size) } else { TOO_LONG.into() });
    }
    let vector = |(numbers, place): (&[[u8; 4]], usize)| {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let number = f32::from_le_bytes(numbers[axis]);
            narrow(number.into()).map_err(|why| format!("vector {place}: {why}"))
        });
        Ok(Vec3::new(x?, y?, z?))
    };
    Ok(Grid { size, values: vectors.zip(1..).map(vector).collect::<Result<_, String>>()? })
}
