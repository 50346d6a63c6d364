//! What an output's name asks for: a format, and perhaps a number for each frame.

use std::io;
use std::path::{Path, PathBuf};

use super::draft;
use crate::{Error, Place, Result};

/// A kind of file that a [`Recorder`](super::Recorder) writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileFormat {
    /// 8-bit sRGB, tone mapped, with straight alpha.
    Png,
    /// OpenEXR: linear half floats, not tone mapped, with premultiplied alpha.
    Exr,
    /// A looping animation of 256 colours a frame.
    Gif,
    /// H.264, through ffmpeg.
    Mp4,
    /// VP9, through ffmpeg.
    WebM,
}

impl FileFormat {
    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("exr") => Ok(Self::Exr),
            Some("gif") => Ok(Self::Gif),
            Some("mp4") => Ok(Self::Mp4),
            Some("webm") => Ok(Self::WebM),
            _ => Err(Error::input(
                Place::named(path),
                "frames are saved as .png, .exr, .gif, .mp4 or .webm; end the name with one",
            )),
        }
    }

    /// Whether one file holds many frames.
    pub fn is_animated(self) -> bool {
        matches!(self, Self::Gif | Self::Mp4 | Self::WebM)
    }

    /// Whether it can hold a transparent background.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Exr | Self::WebM)
    }

    pub(super) fn pixel_bytes(self) -> usize {
        if self == Self::Exr { 8 } else { 4 }
    }
}

/// Fails now if `path` could not be written after a long computation. Makes missing folders, and
/// leaves an existing file as it is.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let attempt = || match std::fs::metadata(path) {
        _ if names_folder => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Err(io::Error::other("it is not a plain file")),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => draft::beside(path).map(drop),
    };
    attempt().map_err(|cause| Error::file("write", path, cause))
}

/// The name of each still: a path whose last part may hold `%d` or `%04d`.
#[derive(Debug)]
pub(super) struct FileNames {
    path: PathBuf,
    pattern: Option<Pattern>,
}

/// A file name, split around the frame's number.
#[derive(Debug)]
struct Pattern {
    before: String,
    /// What stands between the `%` and the `d`: the least number of digits.
    width: String,
    after: String,
}

impl Pattern {
    /// The pattern whose percent sign is at byte `start` of `name`.
    fn at(name: &str, start: usize) -> Option<Self> {
        let (width, after) = name[start + 1..].split_once('d')?;
        let is_width = width.len() <= 2 && width.bytes().all(|byte| byte.is_ascii_digit());
        let before = &name[..start];
        is_width.then(|| Self { before: before.into(), width: width.into(), after: after.into() })
    }

    /// Whether its `d` may be the start of a word, as in `half%done` and `my%20dog`.
    fn may_be_text(&self) -> bool {
        self.after.starts_with(char::is_lowercase) && !self.width.starts_with('0')
    }

    /// Whether its percent sign follows a number, as in `50%done`.
    fn is_percentage(&self) -> bool {
        self.before.ends_with(|letter: char| letter.is_ascii_digit())
    }
}

impl FileNames {
    /// Names for `count` stills.
    pub fn new(path: &Path, count: u64) -> Result<Self> {
        let error = |message: String| Error::input(Place::named(path), message);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let found = name.match_indices('%').filter_map(|(start, _)| Pattern::at(&name, start));
        let (mut doubtful, mut patterns): (Vec<_>, Vec<_>) = found.partition(Pattern::may_be_text);
        // A sequence needs a number, so in `f%dx.png` that is what was meant.
        if count > 1 && patterns.is_empty() {
            doubtful.retain(|pattern| !pattern.is_percentage());
            patterns = doubtful;
        }
        if patterns.len() > 1 {
            return Err(error("give the frame's number only once".into()));
        }
        if count > 1 && patterns.is_empty() {
            return Err(error(format!(
                "{count} frames cannot share one name; number them with %04d, as in out/%04d.png"
            )));
        }
        Ok(Self { path: path.into(), pattern: patterns.pop() })
    }

    pub fn of(&self, frame: u64) -> PathBuf {
        let Some(Pattern { before, width, after }) = &self.pattern else {
            return self.path.clone();
        };
        let width = width.parse().unwrap_or(0);
        self.path.with_file_name(format!("{before}{frame:0width$}{after}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(pattern: &str, count: u64) -> Option<String> {
        FileNames::new(Path::new(pattern), count)
            .ok()
            .map(|names| names.of(42).display().to_string())
    }

    #[test]
    fn a_pattern_in_the_file_name_is_replaced_for_one_frame_and_for_many() {
        for (pattern, expected) in [
            ("%04d.png", "0042.png"),
            ("f%d.png", "f42.png"),
            ("%4d.png", "0042.png"),
            ("%01d.png", "42.png"),
            ("take2%d_left.png", "take242_left.png"),
            ("2%04dleft.png", "20042left.png"),
            ("100% red-%03d.exr", "100% red-042.exr"),
            ("50%done-%d.png", "50%done-42.png"),
            ("%d-half%done.png", "42-half%done.png"),
        ] {
            assert_eq!([1, 2].map(|count| name(pattern, count).unwrap()), [expected; 2]);
        }
        assert_eq!(name("f%dx.png", 2).unwrap(), "f42x.png");
        assert_eq!(name("%d-%d.png", 1), None);
    }

    #[test]
    fn any_other_percent_sign_is_text() {
        for text in ["50%done.png", "half%done.png", "my%20dog.png", "%d/100%.png", "5%%déjà.png"]
        {
            assert_eq!(name(text, 1).unwrap(), text);
        }
        assert_eq!([name("50%done.png", 2), name("%d/a.png", 2)], [None, None]);
    }
}
