//! Joins a program's files, macros and includes into the one text that the driver gets.
//!
//! Drivers disagree on how to quote a path or a value in an option, so neither goes in one. It
//! also means that the text alone says whether a cached program is still good. Conditions are left
//! to the compiler: an include that cannot be found becomes an `#error`, in case it is reached.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use super::Source;
use crate::{Error, Place, Result};

const MOST_BYTES: usize = 32 << 20;
const DEEPEST_INCLUDE: usize = 100;

/// The whole text of `source`, with `#line` directives that lead back to its files.
pub(super) fn expand(source: &Source) -> Result<String> {
    let mut preprocessor =
        Preprocessor { source, text: String::new(), open: Vec::new(), guards: HashMap::new() };
    preprocessor.mark_line(1, "<defines>");
    for (name, value) in &source.defines {
        let word = name.split('(').next().unwrap_or_default();
        let is_name = word.chars().all(is_word) && word.starts_with(|c: char| !c.is_ascii_digit());
        if !is_name || name.contains(['\n', '\r']) {
            return Err(Error::misuse("Source::define", format!("{name:?} is not a macro's name")));
        }
        let value = value.lines().collect::<Vec<_>>().join(" \\\n");
        preprocessor.text += &format!("#define {name} {value}\n\n");
    }
    for (name, text) in &source.files {
        preprocessor.add(name, text, None)?;
    }
    Ok(preprocessor.text)
}

/// Of that text. An error in an include is left for the build to report.
pub(crate) fn text_hash(source: &Source) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(expand(source).ok())
}

struct Preprocessor<'a> {
    source: &'a Source,
    text: String,
    /// The chain of files that are being included.
    open: Vec<PathBuf>,
    /// A number for each file that has `#pragma once`.
    guards: HashMap<PathBuf, usize>,
}

impl Preprocessor<'_> {
    fn add(&mut self, name: &str, text: &str, path: Option<&Path>) -> Result<()> {
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\0', " ");
        let code = without_comments(&text);
        let is_once = |line| directive(line) == Some(("pragma", "once"));
        let guard = self.open.last().filter(|_| code.lines().any(is_once)).map(|file| {
            let next = self.guards.len();
            *self.guards.entry(file.clone()).or_insert(next)
        });
        if let Some(guard) = guard {
            let _ = writeln!(
                self.text,
                "#ifndef EMBERGLOW_ONCE_{guard}\n#define EMBERGLOW_ONCE_{guard}"
            );
        }
        self.mark_line(1, name);
        // Comments are left out, so that none can swallow a directive that is added here.
        let mut continued = false;
        for (line, number) in code.lines().zip(1..) {
            let next_continues = line.ends_with('\\');
            match directive(line).filter(|_| !continued) {
                Some(("include", target)) => {
                    self.include(target, path, Place::line(name, number))?;
                    self.mark_line(number + 1, name);
                }
                Some(("pragma", "once")) => self.text.push('\n'),
                // The compiler skips the `#line` directives in a branch that is not taken.
                Some(("else" | "elif" | "endif", _)) if !next_continues => {
                    let _ = writeln!(self.text, "{line}");
                    self.mark_line(number + 1, name);
                }
                _ => self.text.extend([line, "\n"]),
            }
            continued = next_continues;
        }
        self.text += if guard.is_some() { "\n#endif\n" } else { "\n" };
        Ok(())
    }

    fn include(&mut self, target: &str, from: Option<&Path>, place: Place) -> Result<()> {
        let defined = self.source.defines.iter().find(|(name, _)| name == target);
        let target = defined.map_or(target, |(_, value)| value);
        let Some((path, identity)) = self.find(target, from) else {
            let folders = &self.source.include_dirs;
            let message =
                format!("cannot find the file {target} in the include folders {folders:?}");
            let _ = writeln!(self.text, "#error {}", quoted(&message.replace('"', "'")));
            return Ok(());
        };
        if self.open.contains(&identity) {
            // Headers that include each other have guards, which would leave nothing of it.
            return Ok(());
        }
        let size = self.source.assets.open(&path, u64::MAX)?.limit();
        if size + self.text.len() as u64 > MOST_BYTES as u64 || self.open.len() == DEEPEST_INCLUDE {
            let most = MOST_BYTES >> 20;
            let message =
                format!("includes may add up to {most} MiB, and go {DEEPEST_INCLUDE} deep");
            return Err(Error::input(place, message));
        }
        let bytes = self.source.assets.read_bytes(&path, MOST_BYTES as u64)?;
        self.open.push(identity);
        self.add(&path.display().to_string(), &String::from_utf8_lossy(&bytes), Some(&path))?;
        self.open.pop();
        Ok(())
    }

    /// The path of the file, and its identity.
    fn find(&self, target: &str, from: Option<&Path>) -> Option<(PathBuf, PathBuf)> {
        let name = Path::new(target.strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?);
        let beside = from.and_then(Path::parent).filter(|_| target.starts_with('"'));
        let folders =
            beside.into_iter().chain(self.source.include_dirs.iter().map(PathBuf::as_path));
        let absolute = name.is_absolute().then(|| name.to_owned());
        let mut candidates = folders.map(|folder| folder.join(name)).chain(absolute);
        candidates.find_map(|path| self.source.assets.identity(&path).map(|found| (path, found)))
    }

    fn mark_line(&mut self, number: usize, name: &str) {
        let _ = writeln!(self.text, "#line {number} {}", quoted(name));
    }
}

pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The name of a line's directive, and the rest of the line.
pub(super) fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let (name, rest) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
    Some((name, rest.trim()))
}

/// `text` as a C string literal.
fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            // Two question marks would start a trigraph.
            '"' | '\\' | '?' => literal.extend(['\\', c]),
            c if c.is_control() => literal.push(' '),
            c => literal.push(c),
        }
    }
    literal + "\""
}

/// `text` with blanks for its comments. Every token keeps its line and column.
fn without_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['/', '"', '\'']) {
        code += &rest[..start];
        rest = &rest[start..];
        let block = rest.strip_prefix("/*").and_then(|inside| inside.find("*/"));
        let len = match block {
            Some(inside) => inside + 4,
            // An unclosed comment stays, for the compiler to report.
            None if rest.starts_with("/*") => break,
            None if rest.starts_with("//") => token_length(rest, '\n'),
            None if rest.starts_with('/') => 1,
            None => token_length(rest, char::from(rest.as_bytes()[0])),
        };
        let (token, after) = rest.split_at(len);
        if block.is_some() || token.starts_with("//") {
            // A comment over several lines does not end the directive that it is in.
            let joined = token.contains('\n') && ends_in_directive(&code);
            for c in token.chars() {
                match c {
                    '\n' if joined => code += "\\\n",
                    '\n' => code.push('\n'),
                    _ => code.push(' '),
                }
            }
        } else {
            code += token;
        }
        rest = after;
    }
    code + rest
}

/// Whether the last line of `code` is part of a directive that has more to say.
fn ends_in_directive(code: &str) -> bool {
    let mut lines = code.rsplit('\n');
    let last = lines.next().unwrap_or_default();
    let first = lines.take_while(|line| line.ends_with('\\')).last().unwrap_or(last);
    matches!(directive(first), Some(("define" | "if" | "elif", _)))
}

/// The length of the token that `text` starts with: through `closer`, or up to the line's end.
fn token_length(text: &str, closer: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        match c {
            '\n' => return at,
            '\\' => drop(chars.next()),
            c if c == closer => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_become_blanks_and_strings_stay() {
        for (text, code) in [
            ("a /* é */ b // c\nd / e", "a         b     \nd / e"),
            ("\"// \\\" /*\" '\"' // x", "\"// \\\" /*\" '\"'     "),
            ("// a \\\nb\nc", "      \n \nc"),
            ("#define A 1 /*\n*/ + 2", "#define A 1   \\\n   + 2"),
            ("a /*/ b", "a /*/ b"),
        ] {
            assert_eq!(without_comments(text), code);
        }
    }

    #[test]
    fn any_text_expands_without_a_panic_and_keeps_its_lines() {
        let parts =
            ["/*", "*/", "//", "\"", "'", "\\", "\n", "é", "#include ", "#define ", "#", "<"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..20).map(|_| parts[random.usize(..parts.len())]).collect();
            assert_eq!(without_comments(&text).matches('\n').count(), text.matches('\n').count());
            expand(&Source::new("random").file("a.cl", text)).unwrap();
        }
    }

    #[test]
    fn a_macro_name_cannot_carry_code() {
        for name in ["", "1A", "A B", "A(\nkernel"] {
            assert!(expand(&Source::new("a").define(name, 1)).is_err(), "{name:?}");
        }
    }
}
