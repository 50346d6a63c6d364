//! Compares an image with its reference file, and saves a failure and its diff beside that.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Picture;
use super::compare::{self, Difference};
use crate::{Error, Result};

/// The rules for comparing an image with its reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("golden image", "snapshot test"))]
pub struct Check {
    /// The highest [`Difference::score`] that passes; 1 by default.
    pub tolerance: f64,
    /// Pass only the same pixels, byte for byte.
    pub exact: bool,
    /// Let an image of one colour pass, and be accepted.
    pub allow_blank: bool,
    /// Make an image that fails the new reference. References that pass are left alone.
    pub update: bool,
}

impl Default for Check {
    fn default() -> Self {
        Self { tolerance: 1.0, exact: false, allow_blank: false, update: false }
    }
}

impl Check {
    /// Compares `actual` with the PNG file `reference`.
    ///
    /// A failure beside `NAME.png` leaves `NAME.actual.png` and, if the two could be compared,
    /// `NAME.diff.png`. Those of an earlier run are removed.
    pub fn picture(&self, actual: &Picture, reference: impl AsRef<Path>) -> Result<Outcome> {
        let reference = reference.as_ref();
        let expected = Picture::load(reference);
        let mut verdict = self.verdict_for(&expected, actual);
        if self.update && !verdict.passed() && verdict != Verdict::Blank {
            actual.save(reference)?;
            verdict = Verdict::Updated;
        }
        let compared = expected.ok().filter(|_| matches!(verdict, Verdict::Differs(_)));
        let diff = compared.map(|expected| compare::diff_image(&expected, actual));
        let failed = (!verdict.passed()).then_some(actual);
        Ok(Outcome {
            actual: save_or_remove(failed, reference.with_extension("actual.png"))?,
            diff: save_or_remove(diff.as_ref(), reference.with_extension("diff.png"))?,
            reference: reference.into(),
            verdict,
        })
    }

    fn verdict_for(&self, expected: &Result<Picture>, actual: &Picture) -> Verdict {
        if !self.allow_blank && compare::is_blank(actual) {
            return Verdict::Blank;
        }
        let expected = match expected {
            Ok(expected) => expected,
            Err(Error::File { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                return Verdict::Missing;
            }
            Err(error) => return Verdict::Unreadable(error.to_string()),
        };
        match Difference::between(expected, actual) {
            None => Verdict::WrongSize { expected: expected.size, actual: actual.size },
            Some(found) if self.exact && found.unequal_pixels > 0 => Verdict::Differs(found),
            Some(found) if found.score() <= self.tolerance => Verdict::Matches(found),
            Some(found) => Verdict::Differs(found),
        }
    }
}

/// Saves `image` at `path`, or with none removes what an earlier run left there.
fn save_or_remove(image: Option<&Picture>, path: PathBuf) -> Result<Option<PathBuf>> {
    match image {
        Some(image) => image.save(&path).map(|()| Some(path)),
        None if path.exists() => match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                Err(Error::file("remove", path, cause))
            }
            _ => Ok(None),
        },
        None => Ok(None),
    }
}

/// What a [`Check`] found. `Display` gives the reference, the verdict and the files saved.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "a check that nobody looks at cannot fail"]
pub struct Outcome {
    /// The reference file.
    pub reference: PathBuf,
    /// Whether it passed, and why.
    pub verdict: Verdict,
    /// Where an image that failed was saved.
    pub actual: Option<PathBuf>,
    /// Where the image of the differences was saved.
    pub diff: Option<PathBuf>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reference.display(), self.verdict)?;
        for (label, path) in [("actual:", &self.actual), ("diff:  ", &self.diff)] {
            if let Some(path) = path {
                write!(f, "\n  {label} {}", path.display())?;
            }
        }
        Ok(())
    }
}

/// Why an image passed or failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// It is within the tolerance.
    Matches(Difference),
    /// It has become the reference.
    Updated,
    /// It is beyond the tolerance.
    Differs(Difference),
    /// There is no reference.
    Missing,
    /// The reference cannot be read, for this reason.
    Unreadable(String),
    /// The reference has another size.
    #[non_exhaustive]
    WrongSize {
        /// The size of the reference.
        expected: [u32; 2],
        /// The size of the image.
        actual: [u32; 2],
    },
    /// The image is one colour, so it would pass with every particle lost.
    Blank,
}

impl Verdict {
    /// Whether the image matches or has become the reference.
    pub fn passed(&self) -> bool {
        matches!(self, Self::Matches(_) | Self::Updated)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Matches(difference) | Self::Differs(difference) => difference.fmt(f),
            Self::Updated => f.write_str("this is the new reference"),
            Self::Missing => f.write_str("the reference is missing"),
            Self::Unreadable(reason) => write!(f, "the reference cannot be read ({reason})"),
            Self::WrongSize { expected: [x, y], actual: [width, height] } => {
                write!(f, "the reference is {x}x{y} and the frame is {width}x{height}")
            }
            Self::Blank => f.write_str(
                "the frame is blank; test a frame that shows something, or set `allow_blank = true`",
            ),
        }
    }
}
