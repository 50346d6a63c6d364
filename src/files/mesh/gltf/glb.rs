//! The GLB container: a header, and then chunks that each start with a length and a type.

use super::document::damaged;

const HEADER_BYTES: usize = 12;

/// The JSON, and the binary chunk if there is one. A file that is not GLB is all JSON.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let truncated = || "the file is truncated; copy or export it again".to_owned();
    let version = integer_at(bytes, 4).ok_or_else(truncated)?;
    if version != 2 {
        return Err(format!("this is version {version} of GLB; export it as glTF 2.0"));
    }
    let chunks = integer_at(bytes, 8).and_then(|length| bytes.get(HEADER_BYTES..length));
    let (kind, json, rest) = chunks.and_then(chunk).ok_or_else(truncated)?;
    if kind != b"JSON" {
        return Err(damaged("the first chunk is not JSON"));
    }
    if rest.is_empty() {
        return Ok((json, None));
    }
    // Chunks of other types belong to extensions, and come after these two.
    let (kind, binary, _) = chunk(rest).ok_or_else(truncated)?;
    Ok((json, (kind == b"BIN\0").then_some(binary)))
}

/// The first chunk's type, its contents, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (contents, rest) = bytes.get(8..)?.split_at_checked(integer_at(bytes, 0)?)?;
    Some((&bytes[4..8], contents, rest))
}

fn integer_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
