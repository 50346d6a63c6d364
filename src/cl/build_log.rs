//! Leads a compiler's messages back to the user's files, where the compiler ignores `#line`.

use super::preprocess::directive;

/// What drivers call the text that they are given.
const WHOLE_TEXT: [&str; 6] =
    ["<kernel>", "<source>", "<program source>", "<stdin>", "input.cl", "1"];

/// A `#line` directive: the text's line after `at` is `line` of `file`.
struct LineDirective {
    at: usize,
    line: usize,
    file: String,
}

/// `log` with each place in `code` replaced by the place that the `#line` directives give it.
pub(super) fn with_original_places(log: &str, code: &str) -> String {
    let directives: Vec<_> =
        code.lines().zip(1..).filter_map(|(line, at)| line_directive(line, at)).collect();
    let relocate = |message: &str| {
        let (name, rest) = message.split_once(':').filter(|(name, _)| WHOLE_TEXT.contains(name))?;
        let (number, rest) = rest.split_once(':')?;
        let number: usize = number.parse().ok()?;
        let is_users_name = directives.iter().any(|found| found.file == name);
        let found =
            directives.iter().rfind(|found| found.at < number).filter(|_| !is_users_name)?;
        Some(format!("{}:{}:{rest}", found.file, found.line.saturating_add(number - found.at - 1)))
    };
    let messages = log.lines().map(|message| relocate(message).unwrap_or_else(|| message.into()));
    messages.collect::<Vec<_>>().join("\n")
}

fn line_directive(line: &str, at: usize) -> Option<LineDirective> {
    let (_, place) = directive(line).filter(|(name, _)| *name == "line")?;
    let (number, literal) = place.split_once(" \"")?;
    let mut chars = literal.strip_suffix('"')?.chars();
    let unescaped = std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next(),
        c => Some(c),
    });
    Some(LineDirective { at, line: number.parse().ok()?, file: unescaped.collect() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cl::{Source, preprocess};

    #[test]
    fn only_places_in_the_whole_text_are_replaced() {
        let source =
            Source::new("p").define("A", 1).file("a.cl", "\n\n").file(r#"b\"?.cl"#, "\noops");
        let code = preprocess::expand(&source).unwrap();
        let at = 1 + code.lines().position(|line| line == "oops").unwrap();
        let log = format!("<kernel>:{at}:1: error: no\nopencl-c.h:{at}:1: note: here");
        let expected = format!("b\\\"?.cl:2:1: error: no\nopencl-c.h:{at}:1: note: here");
        assert_eq!(with_original_places(&log, &code), expected);
    }
}
