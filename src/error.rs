//! The one error type. Each message names the cause and, where there is one, the remedy.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, a data file or an option is wrong.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Input {
        /// Where the error is.
        place: Place,
        /// What is wrong, and how to mend it.
        message: String,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// What was tried, such as "read".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A kernel or shader does not compile.
    #[error("{what} does not compile:\n{log}")]
    #[non_exhaustive]
    Build {
        /// The program.
        what: String,
        /// The compiler's messages, with files and lines.
        log: String,
    },
    /// A function was called with arguments that cannot work.
    #[error("{call}: {message}")]
    #[non_exhaustive]
    Misuse {
        /// The function or kernel.
        call: String,
        /// The actual and the required value.
        message: String,
    },
    /// The device has too little memory. Nothing was allocated.
    #[error("{what} needs {needed} bytes and the device has {available}; {remedy}")]
    #[non_exhaustive]
    TooLarge {
        /// What was asked for.
        what: String,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes that there are.
        available: u64,
        /// How to ask for less.
        remedy: &'static str,
    },
    /// There is no usable driver, device, route or display.
    #[error("{message}")]
    #[non_exhaustive]
    Unavailable {
        /// What is missing, and how to get it.
        message: String,
    },
    /// A driver call failed.
    #[error("{call} failed: {message}")]
    #[non_exhaustive]
    Driver {
        /// The driver's function.
        call: &'static str,
        /// The driver's error code.
        code: i32,
        /// The code's name and meaning.
        message: String,
    },
}

impl Error {
    /// The exit status for a program that stops here: 2 for bad input, 3 for a missing driver or
    /// a device fault.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Input { .. }
            | Self::File { .. }
            | Self::Build { .. }
            | Self::Misuse { .. }
            | Self::TooLarge { .. } => 2,
            Self::Unavailable { .. } | Self::Driver { .. } => 3,
        }
    }

    /// An error in what the user gave.
    pub fn input(place: Place, message: impl Into<String>) -> Self {
        Self::Input { place, message: message.into() }
    }

    /// A failure to `action` ("read", "write") the file at `path`.
    pub fn file(action: &'static str, path: impl AsRef<Path>, cause: io::Error) -> Self {
        Self::File { action, path: path.as_ref().to_owned(), cause }
    }

    pub(crate) fn misuse(call: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Misuse { call: call.into(), message: message.into() }
    }

    pub(crate) fn unavailable(message: impl Into<String>) -> Self {
        Self::Unavailable { message: message.into() }
    }
}

/// The same as `Display`, so that `fn main() -> Result<()>` and `unwrap` print a sentence.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Where an error is: a file or an option, and the line if it has lines.
#[doc(alias("location", "span"))]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file's path, or the option as it was typed.
    pub name: String,
    /// The line, counted from 1.
    pub line: Option<usize>,
}

impl Place {
    /// A whole file, or an option.
    pub fn named(name: impl AsRef<Path>) -> Self {
        Self { name: name.as_ref().display().to_string(), line: None }
    }

    /// One line of a file, counted from 1.
    pub fn line(name: impl AsRef<Path>, line: usize) -> Self {
        Self { line: Some(line), ..Self::named(name) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
