//! The bytes of a glTF file's buffers: in a GLB chunk, in a data URI or in a file beside it.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;

use super::document::{Buffer, BufferView, Integer, damaged, item};
use crate::files::AssetSource;
use crate::files::mesh::MAX_FILE_BYTES;

/// The buffers, each loaded when it is first needed.
pub(super) struct Buffers<'a> {
    buffers: &'a [Buffer],
    source: &'a AssetSource,
    folder: &'a Path,
    loaded: Vec<Option<Cow<'a, [u8]>>>,
    bytes_left: u64,
}

impl<'a> Buffers<'a> {
    /// `binary` is the binary chunk of the file at `path`, if that is GLB.
    pub fn new(
        buffers: &'a [Buffer],
        source: &'a AssetSource,
        path: &'a Path,
        binary: Option<&'a [u8]>,
    ) -> Self {
        let mut loaded = vec![None; buffers.len()];
        if let Some(embedded) = buffers.iter().position(|buffer| buffer.uri.is_none()) {
            loaded[embedded] = binary.map(Cow::from);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        Self { buffers, source, folder, loaded, bytes_left: MAX_FILE_BYTES }
    }

    pub fn view(&mut self, view: &BufferView) -> Result<&[u8], String> {
        let from_start = self.buffer(view.buffer)?.get(view.byte_offset.unwrap_or_default().0..);
        let bytes = from_start.and_then(|bytes| bytes.get(..view.byte_length.0));
        bytes.ok_or_else(|| damaged(&format!("buffer {} is truncated", view.buffer.0)))
    }

    fn buffer(&mut self, index: Integer) -> Result<&[u8], String> {
        let buffer = item(self.buffers, index, "buffer")?;
        let bytes = match (self.loaded[index.0].take(), &buffer.uri) {
            (Some(bytes), _) => bytes,
            (None, Some(uri)) => self.fetch(uri, "buffer")?.into(),
            (None, None) => return Err(damaged(&format!("buffer {} has no data", index.0))),
        };
        Ok(self.loaded[index.0].insert(bytes))
    }

    /// Errors call it `what`.
    pub fn fetch(&mut self, uri: &str, what: &str) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            let encoded = data.split_once(";base64,").map(|(_, encoded)| encoded);
            let decoded =
                encoded.and_then(|text| base64::prelude::BASE64_STANDARD.decode(text).ok());
            return decoded.ok_or_else(|| damaged(&format!("a {what} is not base64")));
        }
        if uri.contains("://") {
            return Err(format!(
                "a {what} is a web address; put its file beside this one, or use .glb"
            ));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let bytes = self.source.read_bytes(&self.folder.join(&*name), self.bytes_left);
        let bytes = bytes.map_err(|error| format!("its {what} is needed too: {error}"))?;
        self.bytes_left -= bytes.len() as u64;
        Ok(bytes)
    }
}
