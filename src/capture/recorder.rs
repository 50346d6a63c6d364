//! Writes a range of frames as stills, a sprite sheet, an animation or a video.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::animation::AnimationWriter;
use super::destination::{FileFormat, FileNames, check_writable};
use super::flipbook::Flipbook;
use super::picture::{check_size, pixel_count};
use super::pool::Pool;
use super::selection::FrameSelection;
use super::still;
use super::video::{Codec, Video, VideoSettings};
use crate::platform::shutdown;
use crate::{Error, Place, Result, atomic_file};

/// What a [`Recorder`] records.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The frames, of which the last is excluded. By default, frame 0 alone.
    pub frames: Range<u64>,
    /// Keep one frame in this many; 1 by default. A GIF may keep fewer, and a flipbook ignores it.
    pub every: u64,
    /// The size of a frame; 1280×720 by default.
    pub size: [u32; 2],
    /// The seconds of playback from one frame to the next, kept or not; 1/60 by default.
    pub frame_time: f64,
    /// Keep the alpha channel.
    pub transparent: bool,
    /// Write one sprite sheet of this many columns and rows, with frames spread evenly over the range.
    #[doc(alias("sprite sheet", "atlas"))]
    pub flipbook: Option<[u32; 2]>,
    /// The program that encodes video; by default `ffmpeg`, found on the `PATH`.
    pub ffmpeg: PathBuf,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            frames: 0..1,
            every: 1,
            size: [1280, 720],
            frame_time: 1.0 / 60.0,
            transparent: false,
            flipbook: None,
            ffmpeg: "ffmpeg".into(),
        }
    }
}

impl Options {
    fn check(&self, format: FileFormat) -> Result<(), String> {
        check_size(self.size)?;
        let Range { start, end } = self.frames;
        Err(if start >= end {
            format!("{start}..{end} holds no frame; the end is excluded")
        } else if self.every == 0 {
            "`every` is 0, and must be 1 or more".into()
        } else if !(self.frame_time.is_finite() && self.frame_time > 0.0) {
            format!("a frame lasts {} seconds, and must last more than 0", self.frame_time)
        } else if self.transparent && !format.has_alpha() {
            "this format cannot hold a transparent background; use .png, .exr or .webm".into()
        } else if self.flipbook.is_some() && format.is_animated() {
            "a flipbook is one image; use .png or .exr".into()
        } else {
            return Ok(());
        })
    }
}

/// Encodes frames on other threads while the next ones are drawn, in memory that does not grow
/// with their number.
///
/// A file appears only when it is whole. Dropping a recorder before [`finish`](Self::finish) keeps
/// the stills that it was given, and abandons a sprite sheet, animation or video.
pub struct Recorder {
    path: PathBuf,
    format: FileFormat,
    options: Options,
    selection: FrameSelection,
    added: u64,
    sink: Sink,
}

enum Sink {
    Stills(FileNames, Pool<Result<()>>),
    Flipbook(Flipbook),
    Animation(AnimationWriter),
    Video(Video),
    /// A frame was lost, so nothing more may be written.
    Failed,
}

impl Recorder {
    /// Checks the options and that `path` can be written. Its extension gives the [`FileFormat`].
    /// In the name of a still, `%d` or `%04d` stands for the frame's number. Any other percent sign
    /// is text, as is that of `50%done.png`.
    pub fn create(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let error = |message: String| Error::input(Place::named(path), message);
        let failure = |cause| Error::file("write", path, cause);
        let format = FileFormat::of(path)?;
        options.check(format).map_err(error)?;

        let mut stride = options.every;
        if format == FileFormat::Gif {
            stride =
                stride.saturating_mul(AnimationWriter::stride(options.frame_time * stride as f64));
        }
        let mut selection = FrameSelection::every(stride, &options.frames);
        let shown_for = options.frame_time * stride as f64;

        let video = |codec| {
            check_writable(path)?;
            let Options { size, transparent, ref ffmpeg, .. } = *options;
            let settings =
                VideoSettings { ffmpeg, codec, size, frame_time: shown_for, transparent };
            Video::new(path, &settings).map(Sink::Video).map_err(failure)
        };
        let sink = match (format, options.flipbook) {
            (FileFormat::Png | FileFormat::Exr, Some(grid)) => {
                let flipbook = Flipbook::new(grid, options.size, format.pixel_bytes());
                let flipbook = flipbook.map_err(error)?;
                selection = FrameSelection::spread(pixel_count(grid) as u64, &options.frames);
                check_writable(path)?;
                Sink::Flipbook(flipbook)
            }
            (FileFormat::Png | FileFormat::Exr, None) => {
                let names = FileNames::new(path, selection.count)?;
                check_writable(names.of(options.frames.start))?;
                let frame_bytes = pixel_count(options.size) * format.pixel_bytes();
                Sink::Stills(names, Pool::for_frames(frame_bytes))
            }
            (FileFormat::Gif, _) => {
                check_writable(path)?;
                Sink::Animation(
                    AnimationWriter::new(path, options.size, shown_for).map_err(failure)?,
                )
            }
            (FileFormat::Mp4, _) => video(Codec::H264)?,
            (FileFormat::WebM, _) => video(Codec::Vp9)?,
        };
        Ok(Self { path: path.into(), format, options: options.clone(), selection, added: 0, sink })
    }

    /// The format that the path named.
    pub fn format(&self) -> FileFormat {
        self.format
    }

    /// How many frames it records in all.
    pub fn frame_count(&self) -> u64 {
        self.selection.count
    }

    /// The numbers of the frames that it still wants, in order.
    pub fn frames(&self) -> impl Iterator<Item = u64> + use<> {
        let selection = self.selection;
        (self.added..selection.count).map(move |index| selection.frame(index))
    }

    /// Takes the next of [`frames`](Self::frames) as RGBA, top row first: half floats for OpenEXR,
    /// and otherwise bytes. It waits only where every encoder is busy, and may report the failure
    /// of an earlier frame.
    pub fn add(&mut self, rgba: Vec<u8>) -> Result<()> {
        let error = |message| Error::misuse("Recorder::add", message);
        let needed = pixel_count(self.options.size) * self.format.pixel_bytes();
        if rgba.len() != needed {
            return Err(error(format!("a frame has {needed} bytes, not {}", rgba.len())));
        }
        let Some(frame) = self.frames().next() else {
            return Err(error(format!("all {} frames have been added", self.added)));
        };
        self.added += 1;
        self.encode(frame, rgba).inspect_err(|_| self.sink = Sink::Failed)
    }

    fn encode(&mut self, frame: u64, rgba: Vec<u8>) -> Result<()> {
        let (format, Options { size, transparent, .. }) = (self.format, &self.options);
        match &mut self.sink {
            Sink::Stills(names, pool) => {
                std::iter::from_fn(|| pool.pop_due()).collect::<Result<()>>()?;
                let (path, size, alpha) = (names.of(frame), *size, *transparent);
                // Taken here, in the frames' order, so that an interrupted sequence has no gap.
                let delay = shutdown::delay();
                pool.start(move || {
                    let _delay = delay;
                    write_still(&path, format, size, &rgba, alpha)
                })
            }
            Sink::Flipbook(flipbook) => {
                flipbook.add(&rgba);
                Ok(())
            }
            Sink::Animation(animation) => animation.add(rgba),
            Sink::Video(video) => video.add(rgba),
            Sink::Failed => Err(lost_frame()),
        }
        .map_err(|cause| Error::file("write", &self.path, cause))
    }

    /// As [`finish`](Self::finish), for a recording whose length was not known.
    #[cfg(feature = "panel")]
    pub(crate) fn finish_early(mut self) -> Result<()> {
        self.selection.count = self.added;
        self.finish()
    }

    /// Waits for the encoders, and puts the file in its place. Every frame must have been added.
    pub fn finish(self) -> Result<()> {
        let Self { path, format, options, selection, added, sink } = self;
        if added < selection.count {
            let message = format!("{added} of {} frames have been added", selection.count);
            return Err(Error::misuse("Recorder::finish", message));
        }
        match sink {
            Sink::Stills(_, mut pool) => {
                return std::iter::from_fn(|| pool.wait_oldest()).collect();
            }
            Sink::Flipbook(flipbook) => {
                let _delay = shutdown::delay();
                return write_still(
                    &path,
                    format,
                    flipbook.size,
                    &flipbook.pixels,
                    options.transparent,
                );
            }
            Sink::Animation(animation) => animation.finish(&path),
            Sink::Video(video) => video.finish(&path),
            Sink::Failed => Err(lost_frame()),
        }
        .map_err(|cause| Error::file("write", &path, cause))
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("path", &self.path).finish_non_exhaustive()
    }
}

fn lost_frame() -> std::io::Error {
    std::io::Error::other("an earlier frame failed")
}

fn write_still(
    path: &Path,
    format: FileFormat,
    size: [u32; 2],
    rgba: &[u8],
    alpha: bool,
) -> Result<()> {
    atomic_file::write(path, |out| {
        if format == FileFormat::Exr {
            still::write_exr(out, size, rgba)
        } else {
            still::write_png(out, size, rgba, alpha, png::Compression::Fast)
        }
    })
}
