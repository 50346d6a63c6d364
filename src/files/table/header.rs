//! Lines that name a table's columns.

use super::cells::{Line, Separator, comment, filled_cells};
use super::decimals::is_number;
use crate::files::columns::{AXES, Role};

/// A line that names x and y.
pub(super) struct Header<'a> {
    pub separator: Separator,
    pub names: Vec<&'a str>,
}

impl<'a> Header<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Separator::ALL.into_iter().find_map(|separator| {
            let names = headings(text, separator);
            let has = |role| names.iter().any(|name| Role::of(name).is_some_and(|n| n.0 == role));
            (has(Role::X) && has(Role::Y)).then_some(Self { separator, names })
        })
    }

    /// The names in a comment, as NumPy and CloudCompare write them, if it has `width` of them.
    pub fn in_comment(line: &'a str, width: usize) -> Option<Self> {
        Self::parse(comment(line)?).filter(|header| header.names.len() == width)
    }

    /// The header among the opening lines, and its index. A title may mention x and y too, so the
    /// last one before the rows counts.
    pub fn find(head: &'a [Line]) -> Option<(usize, Self)> {
        let mut found = None;
        let mut rows_above = Vec::new();
        let lines = head.iter().enumerate().filter(|(_, line)| comment(&line.text).is_none());
        for (index, line) in lines {
            if let Some(header) = Self::parse(&line.text) {
                // Rows above a header are data, not a title, and must not be dropped in silence.
                if rows_above.iter().any(|row: &&Line| header.fits(&row.text)) {
                    break;
                }
                found = Some((index, header));
            } else if is_row(&line.text) {
                rows_above.push(line);
                if found.is_some() {
                    break;
                }
            }
        }
        found
    }

    /// Whether `line` has a cell for each name, and numbers for the positions.
    fn fits(&self, line: &str) -> bool {
        let cells = self.separator.split(line).unwrap_or_default();
        let is_axis = |name| Role::of(name).is_some_and(|(role, _)| AXES.contains(&role));
        cells.len() >= self.names.len()
            && self.names.iter().zip(cells).all(|(name, cell)| !is_axis(name) || is_number(cell))
    }
}

/// The names on a line. Where blanks part them, a unit in brackets is none: `x (m) vx [km / s]`.
pub(super) fn headings(text: &str, separator: Separator) -> Vec<&str> {
    let mut names = filled_cells(text, separator);
    if separator != Separator::Blanks {
        return names;
    }
    // A label, as in `columns: x y z`, would push each name onto the next column.
    if names.iter().rposition(|name| name.ends_with(':')) == Some(0) && Role::of(names[0]).is_none()
    {
        names.remove(0);
    }
    let (mut is_first, mut depth) = (true, 0);
    names.retain(|word| {
        let is_unit = !is_first && (depth > 0 || word.starts_with(['(', '[']));
        depth = (depth + word.matches(['(', '[']).count())
            .saturating_sub(word.matches([')', ']']).count());
        is_first = false;
        !is_unit
    });
    names
}

/// Whether a line is data and not a title. In doubt it is data, so that a typo is reported.
pub(super) fn is_row(text: &str) -> bool {
    comment(text).is_none()
        && Separator::ALL.into_iter().any(|separator| {
            let cells = filled_cells(text, separator);
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            let starts_with_number = cells.first().is_some_and(|cell| is_number(cell));
            match separator {
                Separator::Blanks => numbers * 2 > cells.len(),
                Separator::Mark(_) => numbers >= 2 || starts_with_number,
            }
        })
}

/// The first of `lines` to mention an axis, if together they mention several, and not as x, y, z.
pub(super) fn mention_of_other_order(lines: &[Line]) -> Option<&Line> {
    let (mut first, mut order) = (None, Vec::new());
    for line in lines {
        let words = line.text.split(|c: char| !c.is_alphabetic());
        for (role, _) in words.filter_map(Role::of) {
            if AXES.contains(&role) && !order.contains(&role) {
                order.push(role);
                first.get_or_insert(line);
            }
        }
    }
    first.filter(|_| order.len() > 1 && order != AXES)
}
