//! Reads the lines of a table from its first row on.

use std::path::Path;

use super::cells::{Line, Separator, comment, is_blank, is_summary_label, point_count};
use super::decimals::{DecimalMarks, normalize};
use super::dialect::{Dialect, Naming, SKIPPED_COMMENT};
use super::header::Header;
use super::unnamed::is_byte;
use crate::files::cloud::{Builder, PointCloud};
use crate::files::columns::{CHANNELS, Role, roles_of};
use crate::files::input::{MAX_LINE_BYTES, quoted};
use crate::files::number::{non_finite, parse_value};
use crate::files::warnings::{MISSING_POINT, Warnings};
use crate::{Error, Place, Result};

const OPEN_QUOTE: &str = "a quote opens here and never closes; close it or remove it";
const ROW_IN_QUOTES: &str = "this line looks like a row, and is text in a quoted cell of the row \
                             above; if it is a row, remove the quotes around it";
const OTHER_HEADER: &str = "this comment names the columns otherwise than the rows above are read; \
                            split the file here, or delete the comment";
const WRONG_COUNT: &str = "this is not the number of rows that follow; if none is missing, correct \
                           or delete it";

pub(super) struct Rows<'a> {
    path: &'a Path,
    dialect: &'a Dialect,
    builder: Builder,
    marks: DecimalMarks,
    warnings: Warnings,
    /// A row with a line break inside a quoted cell.
    unfinished: Option<Line>,
    /// The line that last gave a number of rows, and that number.
    count: Option<(usize, u64)>,
    /// The rows since then.
    rows: u64,
}

impl<'a> Rows<'a> {
    pub fn new(path: &'a Path, dialect: &'a Dialect, warnings: Warnings) -> Self {
        Self {
            path,
            dialect,
            builder: Builder::new(&dialect.roles),
            marks: DecimalMarks::new(dialect.separator == Separator::Mark(';')),
            warnings,
            unfinished: None,
            count: dialect.count,
            rows: 0,
        }
    }

    pub fn add_line(&mut self, number: usize, text: &str) -> Result<()> {
        let Some(mut row) = self.unfinished.take() else {
            return self.add_whole_line(number, text).map_err(|why| self.error(number, why));
        };
        let closes_quote = !text.matches('"').count().is_multiple_of(2);
        // After the closing quote come the row's own cells, unless it has had them already.
        if self.dialect.may_be_row(text) && (!closes_quote || self.dialect.may_be_row(&row.text)) {
            self.warnings.at_line(number, ROW_IN_QUOTES);
        }
        row.text.extend([" ", text]);
        if row.text.len() > MAX_LINE_BYTES {
            return Err(self.error(row.number, OPEN_QUOTE));
        }
        if !closes_quote {
            self.unfinished = Some(row);
            return Ok(());
        }
        self.add_whole_line(row.number, &row.text).map_err(|why| self.error(row.number, why))
    }

    pub fn finish(mut self) -> Result<PointCloud> {
        if let Some(row) = &self.unfinished {
            return Err(self.error(row.number, OPEN_QUOTE));
        }
        if let Some((line, why)) = self.marks.doubt() {
            return Err(self.error(line, why));
        }
        self.check_count();
        let bits = self.has_byte_colors().then_some(8);
        Ok(self.builder.finish([bits; 4], self.warnings.into_messages(self.path)))
    }

    fn error(&self, line: usize, why: impl Into<String>) -> Error {
        Error::input(Place::line(self.path, line), why)
    }

    /// Columns with no name are taken for colours only because they hold bytes.
    fn has_byte_colors(&self) -> bool {
        self.dialect.naming == Naming::Convention
    }

    fn check_count(&mut self) {
        if let Some((line, _)) = self.count.filter(|(_, count)| *count != self.rows) {
            self.warnings.at_line(line, WRONG_COUNT);
        }
    }

    fn add_whole_line(&mut self, number: usize, text: &str) -> Result<(), String> {
        // Where files were joined, each brought its byte-order mark and its header.
        let text = text.trim_start_matches('\u{feff}');
        if is_blank(text) || self.dialect.header.as_deref() == Some(text) {
            return Ok(());
        }
        if comment(text).is_some() {
            self.check_comment(number, text);
            return Ok(());
        }
        // Each scan in a PTS file starts with its own count.
        if let Some(count) = self.count.and_then(|_| point_count(text)) {
            self.check_count();
            (self.count, self.rows) = (Some((number, count)), 0);
            return Ok(());
        }
        match self.dialect.separator.split(text) {
            Some(cells) => self.add_row(number, &self.fitted(cells, text)?),
            None => {
                self.unfinished = Some(Line { number, text: text.into() });
                Ok(())
            }
        }
    }

    fn check_comment(&mut self, number: usize, text: &str) {
        let dialect = self.dialect;
        if dialect.comment_may_be_row(text) {
            self.warnings.at_line(number, SKIPPED_COMMENT);
        } else if dialect.naming != Naming::Columns
            && let Some(header) = Header::in_comment(text, dialect.roles.len())
            && roles_of(&header.names).is_ok_and(|roles| roles != dialect.roles)
        {
            self.warnings.at_line(number, OTHER_HEADER);
        }
    }

    /// `cells`, which are those of `text`, as one for each column.
    fn fitted<'t>(&self, mut cells: Vec<&'t str>, text: &'t str) -> Result<Vec<&'t str>, String> {
        let width = self.dialect.roles.len();
        while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if cells.len() != width && self.dialect.separator == Separator::Mark('\t') {
            // Typed tables line their columns up with any mix of tabs and spaces.
            cells = Separator::Blanks.split(text).filter(|c| c.len() == width).unwrap_or(cells);
        }
        let count = cells.len();
        if count == width {
            return Ok(cells);
        }
        let named_by = match self.dialect.naming {
            Naming::Columns => "`columns` names",
            Naming::Header | Naming::Comment => "the header names",
            Naming::Convention => "the table has",
        };
        let remedy = match (self.rows, count < width) {
            (0, true) if count == 1 => "use the same separator in the header and in the rows",
            (0, true) => "complete the row, or give as many names as it has cells",
            (0, false) => {
                "name every column (`_` ignores one), and quote a cell that holds the separator"
            }
            (_, true) => "complete the row, or delete it",
            (_, false) => "quote a cell that holds the separator, or remove the extra cells",
        };
        Err(format!("{named_by} {width} columns and this row has {count}; {remedy}"))
    }

    fn add_row(&mut self, number: usize, cells: &[&str]) -> Result<(), String> {
        if let Some(label) = cells.first().filter(|cell| is_summary_label(cell)) {
            let label = quoted(label);
            return Err(format!("a row called {label} sums up others; delete it, or rename it"));
        }
        self.rows += 1;
        // Depth cameras write such a row for a pixel in which they saw nothing.
        if self.dialect.axes(cells).all(|cell| non_finite(cell).is_some()) {
            self.warnings.at_line(number, MISSING_POINT);
            return Ok(());
        }
        for (cell, role) in cells.iter().zip(&self.dialect.roles) {
            if let Some(role) = *role {
                let set = self.set(role, cell, number);
                set.map_err(|why| format!("column `{}`: {why}", role.name()))?;
            }
        }
        self.builder.end_row()
    }

    fn set(&mut self, role: Role, cell: &str, line: usize) -> Result<(), String> {
        if self.has_byte_colors() && CHANNELS.contains(&role) && !is_byte(cell) {
            let cell = quoted(cell);
            return Err(format!("{cell} is no colour from 0 to 255; add a header with the names"));
        }
        let (plain, mark) = normalize(cell);
        self.builder.set(role, parse_value(&plain, role)?);
        mark.map_or(Ok(()), |mark| self.marks.note(mark, cell, line))
    }
}
