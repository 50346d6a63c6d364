//! Reading users' files line by line, and wording their errors.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::source::{AssetSource, FileReader};
use crate::{Error, Place, Result};

/// No line of a table or a header comes near this; a file with no line breaks does at once.
pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

/// An error in the file as a whole.
pub(super) fn file_error(path: &Path, message: impl Into<String>) -> Error {
    Error::input(Place::named(path), message)
}

/// The extension in lower case, or nothing.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A user's text, made short and printable for a message.
pub(super) fn quoted(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let printable = |c: char| if c.is_control() { '?' } else { c };
    let shown: String = text.chars().take(MAX_CHARS).map(printable).collect();
    let more = if text.chars().nth(MAX_CHARS).is_some() { "..." } else { "" };
    format!("`{shown}{more}`")
}

/// A file that is read line by line, whatever ends its lines. Binary data may follow them.
pub(super) struct LineReader<'a> {
    pub path: &'a Path,
    /// The file's size in bytes.
    pub size: u64,
    /// The number of the line last read, counted from 1.
    pub line: usize,
    /// What follows the line last read.
    pub reader: BufReader<DecodeReaderBytes<FileReader, Vec<u8>>>,
    bytes: Vec<u8>,
}

impl<'a> LineReader<'a> {
    pub fn open(source: &AssetSource, path: &'a Path, limit_bytes: u64) -> Result<Self> {
        let file = source.open(path, limit_bytes)?;
        let size = file.limit();
        if size == 0 {
            return Err(file_error(path, "the file is empty; save or copy it again"));
        }
        // A file with no byte-order mark passes through untouched.
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
        let reader = BufReader::with_capacity(1 << 16, decoded);
        Ok(Self { path, size, line: 0, reader, bytes: Vec::new() })
    }

    /// Puts the next line into `text`, without its ending. False at the end of the file.
    pub fn next_line(&mut self, text: &mut String) -> Result<bool> {
        let found = self.fill_line().map_err(|cause| Error::file("read", self.path, cause))?;
        self.line += usize::from(found);
        if self.bytes.len() > MAX_LINE_BYTES {
            return Err(self.error(format!(
                "this line is over {MAX_LINE_BYTES} bytes; check that the file is text, with a \
                 line for each row"
            )));
        }
        text.clear();
        text.push_str(&String::from_utf8_lossy(&self.bytes));
        Ok(found)
    }

    fn fill_line(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        while self.bytes.len() <= MAX_LINE_BYTES {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let ending = end.map(|end| buffer[end]);
            let len = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..len]);
            self.reader.consume(len + usize::from(ending.is_some()));
            if ending == Some(b'\r') && self.reader.fill_buf()?.first() == Some(&b'\n') {
                self.reader.consume(1);
            }
            if ending.is_some() {
                break;
            }
        }
        Ok(true)
    }

    /// An error on the line last read.
    pub fn error(&self, message: impl Into<String>) -> Error {
        self.error_at(self.line, message)
    }

    pub fn error_at(&self, line: usize, message: impl Into<String>) -> Error {
        Error::input(Place::line(self.path, line), message)
    }
}
