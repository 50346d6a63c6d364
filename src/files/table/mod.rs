//! Particles from CSV and whitespace tables, as people save or type them.

mod cells;
mod decimals;
mod shape;

use self::cells::{Separator, comment, is_blank, is_summary_label};
use self::decimals::{DecimalMarks, normalize};
use self::shape::{Line, Shape};
use super::cloud::{Builder, PointCloud, Role};
use super::input::{Input, MAX_LINE_BYTES, quoted};
use super::number::parse_precise;
use crate::Result;

/// The header or the first row must come within this many lines and bytes.
const HEAD_LINES: usize = 2000;
const HEAD_BYTES: usize = 1 << 20;

pub(super) fn read(mut input: Input, columns: Option<&[String]>) -> Result<PointCloud> {
    let head = read_head(&mut input)?;
    let shape = Shape::find(&input, &head, columns)?;
    let mut rows = Rows {
        builder: Builder::new(&shape.roles),
        marks: DecimalMarks::new(shape.separator == Separator::Mark(';')),
        unfinished: None,
        shape: &shape,
    };
    let mut add = |input: &Input, number, text: &str| {
        rows.add_line(number, text).map_err(|(line, why)| input.mistake_at(line, why))
    };
    for line in &head[shape.start..] {
        add(&input, line.number, &line.text)?;
    }
    let mut text = String::new();
    while input.next_line(&mut text)? {
        add(&input, input.line, &text)?;
    }
    let open_quote = rows.unfinished.map(|row| (row.number, OPEN_QUOTE.into()));
    match open_quote.or(rows.marks.doubt()) {
        Some((line, why)) => Err(input.mistake_at(line, why)),
        None => Ok(rows.builder.finish([None; 4])),
    }
}

const OPEN_QUOTE: &str = "a quote opens here and never closes; close it or remove it";

fn read_head(input: &mut Input) -> Result<Vec<Line>> {
    let (mut head, mut bytes, mut text) = (Vec::new(), 0, String::new());
    while head.len() < HEAD_LINES && bytes < HEAD_BYTES && input.next_line(&mut text)? {
        if text.contains('\0') {
            return Err(input.mistake("this is not UTF-8 text; save the table as CSV in UTF-8"));
        }
        if !is_blank(&text) {
            bytes += text.len();
            head.push(Line { number: input.line, text: text.clone() });
        }
    }
    Ok(head)
}

struct Rows<'a> {
    shape: &'a Shape,
    builder: Builder,
    marks: DecimalMarks,
    /// A row with a line break inside a quoted cell.
    unfinished: Option<Line>,
}

impl Rows<'_> {
    /// The error has the line on which its row starts.
    fn add_line(&mut self, number: usize, text: &str) -> Result<(), (usize, String)> {
        let Some(mut row) = self.unfinished.take() else {
            return self.add_row(number, text).map_err(|why| (number, why));
        };
        row.text.extend([" ", text]);
        if row.text.len() > MAX_LINE_BYTES {
            return Err((row.number, OPEN_QUOTE.into()));
        }
        if text.matches('"').count().is_multiple_of(2) {
            self.unfinished = Some(row);
            return Ok(());
        }
        self.add_row(row.number, &row.text).map_err(|why| (row.number, why))
    }

    fn add_row(&mut self, number: usize, text: &str) -> Result<(), String> {
        let Shape { separator, roles, named_by, header, .. } = self.shape;
        let is_header = header.as_deref() == Some(text.trim_start_matches('\u{feff}'));
        if is_blank(text) || comment(text).is_some() || is_header {
            return Ok(());
        }
        let Some(mut cells) = separator.split(text) else {
            self.unfinished = Some(Line { number, text: text.into() });
            return Ok(());
        };
        let width = roles.len();
        while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if cells.len() != width && *separator == Separator::Mark('\t') {
            // Typed tables line their columns up with any mix of tabs and spaces.
            cells = Separator::Blanks.split(text).filter(|c| c.len() == width).unwrap_or(cells);
        }
        if cells.len() != width {
            let remedy = if cells.len() < width {
                "complete the row, or start it with # to skip it"
            } else {
                "name every column (`_` ignores one), and quote a cell that holds the separator"
            };
            let count = cells.len();
            return Err(format!("{named_by} {width} columns and this row has {count}; {remedy}"));
        }
        if let Some(label) = cells.first().filter(|cell| is_summary_label(cell)) {
            let label = quoted(label);
            return Err(format!(
                "a row called {label} is not a particle; start it with # to skip it"
            ));
        }
        for (cell, role) in cells.into_iter().zip(roles) {
            if let Some(role) = *role {
                let set = self.set(role, cell, number);
                set.map_err(|why| format!("column `{}`: {why}", role.name()))?;
            }
        }
        self.builder.end_row()
    }

    fn set(&mut self, role: Role, cell: &str, line: usize) -> Result<(), String> {
        let (plain, mark) = normalize(cell);
        self.builder.set(role, parse_precise(&plain)?);
        mark.map_or(Ok(()), |mark| self.marks.note(mark, cell, line))
    }
}
