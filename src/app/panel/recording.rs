//! Screenshots and recordings of the window's scene, written by other threads.

use std::collections::HashSet;
use std::path::PathBuf;
use std::thread::JoinHandle;

use crate::capture::{Options, Picture, Recorder};
use crate::{Error, Result};

/// The seconds that a frame of a recording lasts, however long it took to draw.
pub(super) const FRAME_TIME: f64 = 1.0 / 60.0;

#[derive(Default)]
pub(super) struct Captures {
    wants_screenshot: bool,
    wants_recording: bool,
    recording: Option<Recording>,
    writers: Vec<JoinHandle<Result<PathBuf>>>,
    failures: Vec<Error>,
    /// A file appears only when it is whole.
    reserved_paths: HashSet<PathBuf>,
}

struct Recording {
    recorder: Recorder,
    path: PathBuf,
    size: [u32; 2],
    frames: u64,
}

impl Captures {
    pub fn ask_for_screenshot(&mut self) {
        self.wants_screenshot = true;
    }

    pub fn toggle_recording(&mut self) {
        self.wants_recording ^= true;
        if let Some(Recording { recorder, path, .. }) = self.recording.take() {
            self.write(move || recorder.finish_early().map(|()| path));
        }
    }

    /// The length so far, while it records.
    pub fn recorded_seconds(&self) -> Option<f64> {
        let frames = self.recording.as_ref().map_or(0, |recording| recording.frames);
        self.wants_recording.then_some(frames as f64 * FRAME_TIME)
    }

    pub fn is_writing(&self) -> bool {
        !self.writers.is_empty()
    }

    pub fn is_working(&self) -> bool {
        self.wants_recording || self.is_writing()
    }

    pub fn wants_frame(&self, has_moved: bool) -> bool {
        self.wants_screenshot || (self.wants_recording && has_moved)
    }

    /// Takes a frame of the scene called `name`.
    pub fn take(&mut self, name: &str, size: [u32; 2], rgba: &[u8], has_moved: bool) {
        if std::mem::take(&mut self.wants_screenshot) {
            let (path, picture) = (self.new_path(name, "png"), Picture::new(size, rgba.into()));
            self.write(move || picture?.save(&path).map(|()| path));
        }
        // A video has one size.
        if self.recording.as_ref().is_some_and(|recording| recording.size != size) {
            self.toggle_recording();
        }
        if self.wants_recording
            && has_moved
            && let Err(error) = self.record(name, size, rgba)
        {
            (self.wants_recording, self.recording) = (false, None);
            self.failures.push(error);
        }
    }

    /// A file that has been written, or a failure.
    pub fn take_finished(&mut self) -> Option<Result<PathBuf>> {
        self.failures.pop().map(Err).or_else(|| {
            let index = self.writers.iter().position(JoinHandle::is_finished)?;
            Some(outcome_of(self.writers.remove(index)))
        })
    }

    /// Closing the window ends a recording, and loses nothing.
    pub fn finish(&mut self) {
        self.toggle_recording();
        for writer in self.writers.drain(..) {
            match outcome_of(writer) {
                Ok(path) => log::info!("saved {}", path.display()),
                Err(error) => log::error!("{error}"),
            }
        }
    }

    fn record(&mut self, name: &str, size: [u32; 2], rgba: &[u8]) -> Result<()> {
        if self.recording.is_none() {
            let frames = 0..u32::MAX.into();
            let options = Options { frames, size, frame_time: FRAME_TIME, ..Options::default() };
            let mut start = |extension| {
                let path = self.new_path(name, extension);
                Recorder::create(&path, &options).map(|recorder| Recording {
                    recorder,
                    path,
                    size,
                    frames: 0,
                })
            };
            let recording = start("mp4").or_else(|error| {
                log::debug!("{error}");
                log::info!("recording a GIF, since ffmpeg is missing or cannot write MP4");
                start("gif")
            });
            self.recording = Some(recording?);
        }
        let Some(Recording { recorder, frames, .. }) = &mut self.recording else { return Ok(()) };
        let is_wanted = recorder.frames().next() == Some(*frames);
        *frames += 1;
        if is_wanted { recorder.add(rgba.into()) } else { Ok(()) }
    }

    /// The first numbered name that is free in the current folder.
    fn new_path(&mut self, name: &str, extension: &str) -> PathBuf {
        let mut paths = (1..).map(|number| PathBuf::from(format!("{name}-{number}.{extension}")));
        let is_free = |path: &PathBuf| !path.exists() && self.reserved_paths.insert(path.clone());
        paths.find(is_free).unwrap_or_default()
    }

    fn write(&mut self, job: impl FnOnce() -> Result<PathBuf> + Send + 'static) {
        self.writers.push(std::thread::spawn(job));
    }
}

fn outcome_of(writer: JoinHandle<Result<PathBuf>>) -> Result<PathBuf> {
    writer.join().unwrap_or_else(|_| Err(Error::unavailable("an encoder has stopped")))
}
