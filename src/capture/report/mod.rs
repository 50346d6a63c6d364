//! The outcomes of a run of frame tests, for people and for CI.

mod html;
mod junit;

use std::fmt::{self, Write};
use std::path::Path;

use super::Outcome;
use crate::{Error, Result, atomic_file};

/// Collects outcomes, and writes them as one HTML page or as JUnit XML. `Display` counts them.
#[derive(Clone, Debug, Default)]
pub struct Report {
    cases: Vec<Case>,
}

#[derive(Clone, Debug)]
struct Case {
    scene: String,
    /// A frame's outcome, or why the scene did not run.
    result: Result<Outcome, String>,
}

impl Case {
    fn name(&self) -> String {
        let file = self.result.as_ref().ok().and_then(|outcome| outcome.reference.file_name());
        file.map_or_else(|| self.scene.clone(), |file| file.display().to_string())
    }

    fn passed(&self) -> bool {
        self.result.as_ref().is_ok_and(|outcome| outcome.verdict.passed())
    }
}

impl Report {
    /// Adds one frame of `scene`.
    pub fn add(&mut self, scene: impl Into<String>, outcome: Outcome) {
        self.cases.push(Case { scene: scene.into(), result: Ok(outcome) });
    }

    /// Adds a scene that could not be run.
    pub fn add_error(&mut self, scene: impl Into<String>, error: &Error) {
        self.cases.push(Case { scene: scene.into(), result: Err(error.to_string()) });
    }

    /// The number of frames that failed.
    pub fn failures(&self) -> usize {
        self.cases.iter().filter(|case| case.result.is_ok() && !case.passed()).count()
    }

    fn errors(&self) -> usize {
        self.cases.iter().filter(|case| case.result.is_err()).count()
    }

    /// Writes a page that needs no other file. It takes the images from the outcomes' paths.
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<()> {
        atomic_file::write(path.as_ref(), |out| html::write(out, self))
    }

    /// Writes JUnit XML, with a test case for each frame.
    pub fn save_junit(&self, path: impl AsRef<Path>) -> Result<()> {
        atomic_file::write(path.as_ref(), |out| junit::write(out, self))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let passed = self.cases.iter().filter(|case| case.passed()).count();
        write!(f, "{passed} passed, {} failed", self.failures())?;
        match self.errors() {
            0 => Ok(()),
            errors => write!(f, ", {errors} could not run"),
        }
    }
}

/// Text that stays text in the content and the attributes of HTML and XML.
fn escaped(text: impl fmt::Display) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.to_string().chars().try_for_each(|letter| match letter {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\t' => write!(f, "&#{};", u32::from(letter)),
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(letter),
        })
    })
}
