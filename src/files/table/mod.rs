//! Particles from CSV and whitespace tables, as people save or type them.
//!
//! A line that may be a particle is read, or else named in a warning or an error.

mod cells;
mod decimals;
mod dialect;
mod header;
mod rows;
mod unnamed;

use self::cells::{Line, is_blank};
use self::dialect::Dialect;
use self::rows::Rows;
use super::cloud::PointCloud;
use super::input::LineReader;
use super::warnings::Warnings;
use crate::Result;

/// The header or the first row must come within this many lines and bytes.
const HEAD_LINES: usize = 2000;
const HEAD_BYTES: usize = 1 << 20;

pub(super) fn read(mut input: LineReader, columns: Option<&[String]>) -> Result<PointCloud> {
    let head = read_head(&mut input)?;
    let mut warnings = Warnings::default();
    let dialect = Dialect::find(&input, &head, columns, &mut warnings)?;
    let mut rows = Rows::new(input.path, &dialect, warnings);
    for line in &head[dialect.start..] {
        rows.add_line(line.number, &line.text)?;
    }
    let mut text = String::new();
    while input.next_line(&mut text)? {
        rows.add_line(input.line, &text)?;
    }
    rows.finish()
}

fn read_head(input: &mut LineReader) -> Result<Vec<Line>> {
    let (mut head, mut bytes, mut text) = (Vec::new(), 0, String::new());
    while head.len() < HEAD_LINES && bytes < HEAD_BYTES && input.next_line(&mut text)? {
        if text.contains('\0') {
            return Err(input.error(
                "this is neither a PLY file nor UTF-8 text; export the points as PLY, or save the \
                 table as CSV in UTF-8",
            ));
        }
        if !is_blank(&text) {
            bytes += text.len();
            head.push(Line { number: input.line, text: text.clone() });
        }
    }
    Ok(head)
}
