//! The cells of one line.

/// A line that is not blank.
pub(super) struct Line {
    pub number: usize,
    pub text: String,
}

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Separator {
    Mark(char),
    /// Any run of spaces and tabs.
    Blanks,
}

impl Separator {
    /// Where two fit equally well, the earlier one is meant.
    pub const ALL: [Self; 5] =
        [Self::Mark(';'), Self::Mark('\t'), Self::Mark('|'), Self::Mark(','), Self::Blanks];

    fn matches(self, c: char) -> bool {
        match self {
            Self::Mark(mark) => c == mark,
            Self::Blanks => c.is_whitespace(),
        }
    }

    /// The cells of `line` even if it starts as a comment does, or leaves a quote open.
    pub fn split_all(self, line: &str) -> Vec<&str> {
        match self {
            Self::Mark(mark) => self.split(line).unwrap_or_else(|| line.split(mark).collect()),
            Self::Blanks => {
                let line = line.trim_start();
                let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
                let rest = self
                    .split(rest)
                    .filter(|cells| !cells.is_empty())
                    .unwrap_or_else(|| rest.split_whitespace().collect());
                [first].into_iter().chain(rest).collect()
            }
        }
    }

    /// The cells of `line` up to any comment, without their quotes and the blanks around them.
    /// Nothing if a quote is left open.
    pub fn split(self, line: &str) -> Option<Vec<&str>> {
        let is_padding = |c: char| c.is_whitespace() && self != Self::Mark(c);
        let mut cells = Vec::with_capacity(16);
        let mut rest = line;
        loop {
            rest = rest.trim_start_matches(is_padding);
            if self == Self::Blanks && (rest.is_empty() || is_remark(rest)) {
                return Some(cells);
            }
            let quoted_len = if rest.starts_with('"') { quoted_len(rest)? } else { 0 };
            let end = rest[quoted_len..].char_indices().find(|&(_, c)| self.matches(c));
            let (cell, after) = match end {
                Some((at, c)) => (&rest[..quoted_len + at], Some(quoted_len + at + c.len_utf8())),
                None => (rest, None),
            };
            let remark = cell[quoted_len..].find(" #").map(|at| quoted_len + at);
            let remark = remark.filter(|&at| is_number_like(&cell[..at]));
            cells.push(unquote(&cell[..remark.unwrap_or(cell.len())]));
            match after {
                Some(after) if remark.is_none() => rest = &rest[after..],
                _ => return Some(cells),
            }
        }
    }
}

/// The cells of a line, without the empty ones at its end.
pub(super) fn filled_cells(text: &str, separator: Separator) -> Vec<&str> {
    let mut cells = separator.split(text).unwrap_or_default();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The whole number that is all there is on a line.
pub(super) fn point_count(line: &str) -> Option<u64> {
    line.trim().parse().ok()
}

/// The length of the quoted text at the start of `text`, in which `""` is one quote.
fn quoted_len(text: &str) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += text[end + 1..].find('"')? + 2;
    }
    Some(end)
}

fn unquote(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = |quote| cell.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(cell, str::trim)
}

fn is_number_like(text: &str) -> bool {
    text.trim().replace(',', ".").parse::<f64>().is_ok()
}

/// Whether `text` starts with a `#` comment, and not with a colour or a spreadsheet's error value.
fn is_remark(text: &str) -> bool {
    const ERRORS: [&str; 6] = ["N/A", "VALUE!", "DIV/0!", "REF!", "NUM!", "NAME?"];
    text.strip_prefix('#').is_some_and(|rest| {
        let word = rest.split(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or("");
        let is_color = matches!(word.len(), 6 | 8) && word.chars().all(|c| c.is_ascii_hexdigit());
        !is_color && !ERRORS.iter().any(|error| rest.starts_with(error))
    })
}

/// The text of a line that is a comment.
pub(super) fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let is_comment = is_remark(line) || line.starts_with("//") || line.starts_with('%');
    is_comment.then(|| line.trim_start_matches(['#', '/', '%']))
}

/// Whether a line has nothing but separators, as a spreadsheet writes an empty row.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '|' | '"' | '\u{1a}'))
}

/// Whether a first cell marks a spreadsheet's row of totals, which would pass for a particle.
pub(super) fn is_summary_label(cell: &str) -> bool {
    const LABELS: &str = "total,totals,subtotal,grand total,sum,mean,average,summe,gesamt,\
        gesamtergebnis,mittelwert,somme,moyenne,suma,promedio,totale,totaal";
    cell.starts_with(char::is_alphabetic)
        && LABELS.split(',').any(|label| cell.trim_end_matches(':').eq_ignore_ascii_case(label))
}
