//! What a reader says about the parts of a file that it leaves out or doubts.

use std::path::Path;

use crate::Place;

/// The rows that one warning lists by number.
const MAX_LISTED: usize = 5;

pub(super) const MISSING_POINT: &str = "a point whose position is not a finite number is left out";

/// One warning for each kind of finding, however many rows have it.
#[derive(Default)]
pub(super) struct Warnings(Vec<Warning>);

struct Warning {
    message: String,
    /// The line that the warning names first.
    line: usize,
    /// What `rows` count: lines, or vertices.
    unit: &'static str,
    rows: Vec<u64>,
    count: u64,
}

impl Warnings {
    pub fn at_line(&mut self, line: usize, message: &str) {
        self.add(line, "line", line as u64, message);
    }

    /// For a binary file, whose vertices are declared on `line` and counted from 1.
    pub fn at_vertex(&mut self, line: usize, vertex: u64, message: &str) {
        self.add(line, "vertex", vertex, message);
    }

    fn add(&mut self, line: usize, unit: &'static str, row: u64, message: &str) {
        let Some(warning) = self.0.iter_mut().find(|warning| warning.message == message) else {
            self.0.push(Warning { message: message.into(), line, unit, rows: vec![row], count: 1 });
            return;
        };
        warning.count += 1;
        if warning.rows.len() < MAX_LISTED {
            warning.rows.push(row);
        }
    }

    pub fn into_messages(self, path: &Path) -> Vec<String> {
        let text = |Warning { message, line, unit, rows, count }| {
            let place = Place::line(path, line);
            let rows: Vec<_> = rows.iter().map(|row| format!("{unit} {row}")).collect();
            let rows = rows.join(", ");
            match count.saturating_sub(MAX_LISTED as u64) {
                0 if count == 1 && unit == "line" => format!("{place}: {message}"),
                0 => format!("{place}: {message} ({rows})"),
                more => format!("{place}: {message} ({rows} and {more} more)"),
            }
        };
        self.0.into_iter().map(text).collect()
    }
}
