//! Finding a table's separator, columns and first row among its opening lines.

use super::cells::{Line, Separator, comment, filled_cells, point_count};
use super::decimals::is_number;
use super::header::{Header, headings, is_row, mention_of_other_order};
use super::unnamed;
use crate::Result;
use crate::files::columns::{AXES, Role, overlooked_axis, roles_of};
use crate::files::input::{LineReader, extension, file_error, quoted};
use crate::files::warnings::Warnings;

/// The rows that show what the separator is, and which columns hold numbers.
const SAMPLE_ROWS: usize = 20;

const NO_ROWS: &str = "there is no header with x and y, and no row of numbers; give a PLY file, or \
                       a table that starts like `x,y,z`";
const NUMBERED_HEADER: &str = "this row is read as a particle, and may be the header that pandas \
                               writes; replace it with names such as x, y and z, or put them above it";
const OTHER_ORDER: &str = "the columns are read as x y z, though the text here mentions the axes \
                           otherwise; put a header such as `z y x` above the rows";
const NUMBERED_TITLE: &str = "this line starts with a number, and is skipped as a title; complete \
                              it if it is a row, or else delete it";
pub(super) const SKIPPED_COMMENT: &str = "this line looks like a row, and is skipped because it \
    starts as a comment does; put a name such as \"#1\" in quotes, replace an error value with a \
    number, or delete the line";

/// What says which column is which.
#[derive(PartialEq)]
pub(super) enum Naming {
    /// The scene's `columns`.
    Columns,
    Header,
    Comment,
    /// Nothing does.
    Convention,
}

pub(super) struct Dialect {
    pub separator: Separator,
    /// One for each column.
    pub roles: Vec<Option<Role>>,
    pub naming: Naming,
    /// The header's text, which comes again where files were joined.
    pub header: Option<String>,
    /// The index among the opening lines at which rows start.
    pub start: usize,
    /// A line before them that gives their number, as in PTS files: its own number, and theirs.
    pub count: Option<(usize, u64)>,
}

/// The opening lines, split at the first row.
struct Head<'a> {
    input: &'a LineReader<'a>,
    above: &'a [Line],
    rows: &'a [Line],
    separator: Separator,
}

impl Dialect {
    pub fn find(
        input: &LineReader,
        head: &[Line],
        columns: Option<&[String]>,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let header = Header::find(head);
        let after_header = header.as_ref().map(|(index, _)| index + 1);
        let count = find_count(head, after_header.unwrap_or(0));
        let earliest = count.map(|(index, _)| index + 1).or(after_header).unwrap_or(0);
        let first_row = match head[earliest..].iter().position(|line| is_row(&line.text)) {
            _ if header.is_some() => earliest,
            Some(offset) => earliest + offset,
            None => return Err(input.error_at(1, NO_ROWS)),
        };
        let (above, rows) = head.split_at(first_row);
        let separator = header.as_ref().map_or_else(|| best_separator(rows), |(_, h)| h.separator);
        let split_head = Head { input, above, rows, separator };

        let header = header.map(|(index, header)| (&head[index], header.names));
        let header_text = header.as_ref().map(|(line, _)| line.text.clone());
        let (roles, naming) = match (columns, header) {
            (Some(columns), _) => (split_head.roles_in_scene(columns, warnings)?, Naming::Columns),
            (None, Some((line, mut names))) => {
                if split_head.has_row_names(&names) {
                    names.insert(0, "_");
                }
                (split_head.roles_in_file(line, &names, warnings)?, Naming::Header)
            }
            (None, None) => split_head.roles_without_header(warnings)?,
        };
        let count = count.map(|(index, count)| (head[index].number, count));
        let mut dialect =
            Self { separator, roles, naming, header: header_text, start: first_row, count };
        if dialect.header.is_none() {
            dialect.include_ambiguous_rows(head, earliest, warnings);
        }
        Ok(dialect)
    }

    /// With no header, nothing marks where titles end. Now that the columns are known, a line that
    /// fits them is a row, though it has few numbers or looks like a comment.
    fn include_ambiguous_rows(&mut self, head: &[Line], earliest: usize, warnings: &mut Warnings) {
        let first_row = &head[self.start];
        let cells = filled_cells(&first_row.text, self.separator);
        let is_numbered = |(column, cell): (usize, &&str)| *cell == column.to_string();
        let numbers = cells.iter().skip_while(|cell| cell.is_empty());
        if self.naming != Naming::Comment && numbers.enumerate().all(is_numbered) {
            warnings.at_line(first_row.number, NUMBERED_HEADER);
        }
        for (index, line) in head.iter().enumerate().take(self.start).skip(earliest) {
            let is_comment = comment(&line.text).is_some();
            if !is_comment && self.may_be_row(&line.text) {
                self.start = index;
                return;
            } else if is_comment && self.comment_may_be_row(&line.text) {
                warnings.at_line(line.number, SKIPPED_COMMENT);
            } else if line.text.split_whitespace().next().is_some_and(is_number) {
                warnings.at_line(line.number, NUMBERED_TITLE);
            }
        }
    }

    /// The cells of `cells` that hold the position.
    pub fn axes<'a>(&self, cells: &[&'a str]) -> impl Iterator<Item = &'a str> {
        let is_axis = |role: &Option<Role>| role.is_some_and(|role| AXES.contains(&role));
        cells.iter().zip(&self.roles).filter(move |(_, role)| is_axis(role)).map(|(cell, _)| *cell)
    }

    /// The cells of `text`, if it has one for each column.
    fn full_row<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let cells = self.separator.split_all(text);
        let surplus = cells.get(self.roles.len()..)?;
        surplus.iter().all(|cell| cell.is_empty()).then_some(cells)
    }

    /// Whether `text` has a cell for each column, and a number for some axis.
    pub fn may_be_row(&self, text: &str) -> bool {
        self.full_row(text).is_some_and(|cells| self.axes(&cells).any(is_number))
    }

    /// Whether a line that starts like a comment may be a row whose first cell does: a name such
    /// as `#12`, or a spreadsheet's error value in any language, such as `#WERT!` or `####`.
    pub fn comment_may_be_row(&self, text: &str) -> bool {
        let Some(cells) = self.full_row(text) else { return false };
        let is_value = |cell: &str| is_number(cell) || cell.starts_with('#');
        let first = comment(cells[0]).unwrap_or(cells[0]).trim();
        let is_only_a_mark = first.is_empty() && cells[0].len() <= 2;
        // A mark before a value is no part of it: someone has turned the row off.
        if self.roles[0].is_some() && (is_number(first) || is_only_a_mark) {
            return false;
        }
        let mut axes = self.axes(&cells).skip(usize::from(self.roles[0].is_some()));
        match self.separator {
            Separator::Blanks => axes.all(is_value),
            Separator::Mark(_) => axes.any(is_value),
        }
    }
}

impl Head<'_> {
    fn rows(&self) -> impl Iterator<Item = &Line> {
        self.rows.iter().filter(|line| comment(&line.text).is_none())
    }

    fn first_cells(&self) -> Vec<&str> {
        self.rows().next().map(|row| filled_cells(&row.text, self.separator)).unwrap_or_default()
    }

    /// R's `write.table` starts each row with its name in quotes, which has no heading.
    fn has_row_names(&self, names: &[&str]) -> bool {
        let cells = self.first_cells();
        let Some(row) = self.rows().next().filter(|_| cells.len() == names.len() + 1) else {
            return false;
        };
        let has_bare_cells = row.text.matches('"').count() < 2 * cells.len();
        // Otherwise the quoted cell may belong under the first heading, and another be extra.
        let is_a_name = cells[0] == "1" || Role::of(names[0]).is_some();
        row.text.starts_with('"') && has_bare_cells && is_a_name
    }

    fn overlooked_axis(&self, names: &[impl AsRef<str>], roles: &[Option<Role>]) -> Option<String> {
        let rows = self.rows().take(SAMPLE_ROWS);
        let rows: Vec<_> = rows.map(|row| filled_cells(&row.text, self.separator)).collect();
        let has_number = |column: usize| {
            rows.iter().filter_map(|row| row.get(column)).any(|cell| is_number(cell))
        };
        overlooked_axis(names, roles, has_number)
    }

    fn roles_in_scene(
        &self,
        names: &[String],
        warnings: &mut Warnings,
    ) -> Result<Vec<Option<Role>>> {
        let in_columns = |why| format!("in `columns`, {why}");
        let roles = roles_of(names).map_err(|why| file_error(self.input.path, in_columns(why)))?;
        if let Some((row, why)) = self.rows().next().zip(self.overlooked_axis(names, &roles)) {
            warnings.at_line(row.number, &in_columns(why));
        }
        Ok(roles)
    }

    fn roles_in_file(
        &self,
        line: &Line,
        names: &[&str],
        warnings: &mut Warnings,
    ) -> Result<Vec<Option<Role>>> {
        let roles = roles_of(names).map_err(|why| self.input.error_at(line.number, why))?;
        if let Some(why) = self.overlooked_axis(names, &roles) {
            warnings.at_line(line.number, &why);
        }
        Ok(roles)
    }

    fn roles_without_header(&self, warnings: &mut Warnings) -> Result<(Vec<Option<Role>>, Naming)> {
        let width = self.first_cells().len();
        for line in self.above.iter().rev() {
            if let Some(header) = Header::in_comment(&line.text, width) {
                return Ok((self.roles_in_file(line, &header.names, warnings)?, Naming::Comment));
            }
        }
        if let Some(line) = self.above.iter().rfind(|line| comment(&line.text).is_none())
            && let names = headings(&line.text, self.separator)
            && names.len() == width
            && !names.iter().any(|name| is_number(name))
        {
            let message = format!(
                "the header {} has no `x` and `y`; rename its columns, name them with `columns`, or \
                 start a title with #",
                quoted(&line.text)
            );
            return Err(self.input.error_at(line.number, message));
        }
        let rows = self.rows().map(|row| filled_cells(&row.text, self.separator));
        let rows: Vec<_> = rows.collect();
        let roles = unnamed::roles(&rows, width, &extension(self.input.path))
            .map_err(|why| self.input.error_at(self.rows[0].number, why))?;
        if let Some(line) = mention_of_other_order(self.above) {
            warnings.at_line(line.number, OTHER_ORDER);
        }
        Ok((roles, Naming::Convention))
    }
}

/// The index and the value of a line from `earliest` on that has only a count, before wider rows.
fn find_count(head: &[Line], earliest: usize) -> Option<(usize, u64)> {
    let mut rows = head.iter().enumerate().skip(earliest).filter(|(_, line)| is_row(&line.text));
    let ((index, first), (_, second)) = (rows.next()?, rows.next()?);
    // Titles come before a header, so after one the count has to be next.
    let is_first = earliest == 0 || index == earliest;
    let count = point_count(&first.text)?;
    (is_first && point_count(&second.text).is_none()).then_some((index, count))
}

/// The separator that gives the most numbers and the least else.
fn best_separator(rows: &[Line]) -> Separator {
    let score = |separator: &Separator| -> i64 {
        let rows = rows.iter().filter(|line| comment(&line.text).is_none()).take(SAMPLE_ROWS);
        let cells = rows.map(|line| filled_cells(&line.text, *separator));
        let cells = cells.filter(|cells| cells.len() > 1).flatten().filter(|cell| !cell.is_empty());
        cells.map(|cell| if is_number(cell) { 16 } else { -1 }).sum()
    };
    // The last of equal scores is the maximum.
    Separator::ALL.into_iter().rev().max_by_key(score).unwrap_or(Separator::Blanks)
}
