//! The columns of a table that names none: x y z, and what scanners write after them.

use super::decimals::is_number;
use crate::files::columns::{AXES, CHANNELS, Role};

/// Files of these names come from scanners, and so hold colours where others might hold velocities.
const SCANS: [&str; 4] = ["xyz", "xyzrgb", "pts", "asc"];
/// A wider table's names would not fit a message.
const MAX_SUGGESTED: usize = 32;

/// The roles in `rows`, which are the table's first, of `width` cells each. The error tells how to
/// name them.
pub(super) fn roles(
    rows: &[Vec<&str>],
    width: usize,
    extension: &str,
) -> Result<Vec<Option<Role>>, String> {
    let cells = |column: usize| rows.iter().filter_map(move |row| row.get(column).copied());
    // A spreadsheet keeps the empty columns before and between those that were filled in.
    let is_filled = |column| cells(column).any(|cell| !cell.is_empty());
    if (0..width).filter(|&column| is_filled(column)).count() == 3 {
        let mut axes = AXES.into_iter();
        return Ok((0..width).map(|column| is_filled(column).then(|| axes.next())?).collect());
    }

    let is_bytes = |column| cells(column).all(is_byte);
    let is_color = |first: usize| (first..first + 3).all(is_bytes);
    let [red, green, blue, alpha] = CHANNELS.map(Some);
    // Leica's PTS has an intensity after the position.
    let is_pts = extension == "pts";
    let rest = match width {
        _ if !SCANS.contains(&extension) => None,
        4 if is_pts => Some(vec![None]),
        6 if is_color(3) => Some(vec![red, green, blue]),
        7 if is_color(4) && (is_pts || !is_bytes(3)) => Some(vec![None, red, green, blue]),
        7 if is_color(3) && cells(6).all(|cell| cell == "255") => {
            Some(vec![red, green, blue, alpha])
        }
        _ => None,
    };
    match rest {
        Some(rest) if (0..3).all(|column| cells(column).next().is_some_and(is_number)) => {
            Ok(AXES.map(Some).into_iter().chain(rest).collect())
        }
        _ => Err(advice(rows.first().map_or(&[], Vec::as_slice))),
    }
}

pub(super) fn is_byte(cell: &str) -> bool {
    cell.parse::<u8>().is_ok()
}

/// Its example has a name for each cell of `row`, so that it can be copied as it is.
fn advice(row: &[&str]) -> String {
    let width = row.len();
    if row.iter().filter(|cell| is_number(cell)).count() < 2 {
        return "a row needs numbers for x and y at least; part them with commas or spaces".into();
    }
    let problem = format!("no header says what the {width} columns of this row are; add one");
    if width > MAX_SUGGESTED {
        return format!(
            "{problem}, or give each a name in `columns`, with `_` for those to ignore"
        );
    }
    let mut axes = AXES.into_iter().map(Role::name);
    let mut name = |cell: &&str| is_number(cell).then(|| axes.next()).flatten().unwrap_or("_");
    let names: Vec<_> = row.iter().map(&mut name).collect();
    format!(
        "{problem}, or name them in their order: if the position comes first, `columns = {names:?}`, \
         where `_` ignores a column, and `vx`, `mass` or `red` would use it"
    )
}
