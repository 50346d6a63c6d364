//! Exports a video, a GIF or a sprite sheet on another thread, as `emberglow render` would.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::JoinHandle;

use egui::{Button, DragValue, Ui};

use super::theme::row;
use crate::capture::{self, Recorder};
use crate::platform::Headless;
use crate::{Camera, Error, Offscreen, Result, Scene, World, interop};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Mp4,
    WebM,
    Gif,
    SpriteSheet,
}

const FORMATS: [(Format, &str, [u32; 2]); 4] = [
    (Format::Mp4, "MP4", [1280, 720]),
    (Format::WebM, "WebM", [1280, 720]),
    (Format::Gif, "GIF", [480, 270]),
    (Format::SpriteSheet, "Sprite sheet", [256, 256]),
];

#[derive(Clone)]
pub(super) struct Settings {
    format: Format,
    size: [u32; 2],
    /// In seconds.
    pub range: [f64; 2],
    /// A sprite sheet's columns and rows.
    grid: [u32; 2],
    is_transparent: bool,
    /// Whether the user's camera stands in for the scene's.
    pub uses_view: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (format, _, size) = FORMATS[0];
        Self {
            format,
            size,
            range: [0.0, 1.0],
            grid: [8, 8],
            is_transparent: false,
            uses_view: true,
        }
    }
}

impl Settings {
    pub fn extension(&self) -> &'static str {
        match self.format {
            Format::Mp4 => "mp4",
            Format::WebM => "webm",
            Format::Gif => "gif",
            Format::SpriteSheet => "png",
        }
    }

    fn has_alpha(&self) -> bool {
        matches!(self.format, Format::WebM | Format::SpriteSheet)
    }

    pub fn show(&mut self, ui: &mut Ui, has_own_view: bool) {
        ui.horizontal(|ui| {
            let width = (ui.available_width() - 12.0) / 4.0;
            for (format, name, size) in FORMATS {
                let button = Button::new(name).selected(format == self.format);
                if ui.add_sized([width, 24.0], button).clicked() {
                    (self.format, self.size) = (format, size);
                }
            }
        });
        let pair = |ui: &mut Ui, numbers: &mut [u32; 2], most: u32| {
            for number in numbers {
                ui.add_sized([74.0, 20.0], DragValue::new(number).range(1..=most));
            }
        };
        row(ui, "Width and height of a frame", |ui| pair(ui, &mut self.size, capture::MAX_SIDE));
        row(ui, "From and to", |ui| {
            let [start, end] = self.range;
            for (time, range) in self.range.iter_mut().zip([0.0..=end, start..=3600.0]) {
                let field =
                    DragValue::new(time).range(range).speed(0.02).max_decimals(2).suffix(" s");
                ui.add_sized([74.0, 20.0], field);
            }
        });
        if self.format == Format::SpriteSheet {
            row(ui, "Columns and rows", |ui| pair(ui, &mut self.grid, 64));
        }
        if self.has_alpha() {
            row(ui, "Transparent background", |ui| drop(ui.checkbox(&mut self.is_transparent, "")));
        }
        if has_own_view {
            row(ui, "The view, not the scene's camera", |ui| {
                drop(ui.checkbox(&mut self.uses_view, ""))
            });
        }
    }

    fn options(&self, dt: f64) -> capture::Options {
        let [start, end] = self.range.map(|time| (time / dt).round() as u64);
        capture::Options {
            frames: start..end.max(start + 1),
            size: self.size,
            frame_time: dt,
            transparent: self.is_transparent && self.has_alpha(),
            flipbook: (self.format == Format::SpriteSheet).then_some(self.grid),
            ..capture::Options::default()
        }
    }
}

pub(super) struct Job {
    pub scene: Scene,
    pub camera: Option<Camera>,
    pub settings: Settings,
    pub path: PathBuf,
    pub interop: interop::Options,
}

#[derive(Default)]
struct Progress {
    frame: AtomicU64,
    is_cancelled: AtomicBool,
}

/// A job at work. Dropping it cancels it, and leaves no file.
pub(super) struct Export {
    pub path: PathBuf,
    last_frame: u64,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<Result<ControlFlow<()>>>>,
}

impl Export {
    pub fn start(job: Job) -> Result<Self> {
        let (options, progress) = (job.settings.options(job.scene.dt), Arc::<Progress>::default());
        let (path, last_frame, shared) = (job.path.clone(), options.frames.end, progress.clone());
        let work = move || {
            let Job { mut scene, camera, path, interop, .. } = job;
            scene.picture.transparent = options.transparent;
            let recorder = Recorder::create(path, &options)?;
            let gpu = Headless::new(&interop)?;
            let mut offscreen = Offscreen::new(gpu.interop(), options.size, 1)?;
            let mut world = World::new(gpu.interop(), &scene)?;
            world.set_camera(camera);
            recorder.record(&mut world, &mut offscreen, |frame| {
                shared.frame.store(frame, Ordering::Relaxed);
                match shared.is_cancelled.load(Ordering::Relaxed) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            })
        };
        // Compilers recurse deeply, and expect a main thread's stack.
        let thread = std::thread::Builder::new().name("export".into()).stack_size(16 << 20);
        let thread = thread
            .spawn(work)
            .map_err(|cause| Error::unavailable(format!("cannot start a thread: {cause}")))?;
        Ok(Self { path, last_frame, progress, thread: Some(thread) })
    }

    /// From 0 to 1.
    pub fn share_done(&self) -> f32 {
        self.progress.frame.load(Ordering::Relaxed) as f32 / self.last_frame as f32
    }

    pub fn cancel(&self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Once it has ended: whether it wrote its file, or why it failed.
    pub fn take_outcome(&mut self) -> Option<Result<bool>> {
        let thread = self.thread.take_if(|thread| thread.is_finished())?;
        let outcome =
            thread.join().unwrap_or_else(|_| Err(Error::unavailable("the export has stopped")));
        Some(outcome.map(|flow| flow.is_continue()))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        self.cancel();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::{Picture, Runner};

    #[test]
    fn a_sprite_sheet_has_the_frames_of_its_range_and_a_cancelled_export_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let text = "version = 1\ncamera.position = [0, 0, 3]\n[[system]]
            emit = { rate = 100, duration = 1, lifetime = 2, speed = 1 }";
        let scene = Scene::parse(text).unwrap();
        let export = |format, range, name, is_cancelled| {
            let settings =
                Settings { format, size: [24, 24], range, grid: [1, 1], ..Settings::default() };
            let (scene, path, interop) =
                (scene.clone(), folder.path().join(name), Default::default());
            let mut export =
                Export::start(Job { scene, camera: None, settings, path, interop }).unwrap();
            loop {
                match export.take_outcome() {
                    Some(outcome) => return outcome.unwrap(),
                    None if is_cancelled && export.share_done() > 0.0 => export.cancel(),
                    None => std::thread::sleep(std::time::Duration::from_millis(2)),
                }
            }
        };
        assert!(!export(Format::Gif, [0.0, 3600.0], "a.gif", true));
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        assert!(export(Format::SpriteSheet, [0.5, 1.0], "a.png", false));
        let wanted =
            Runner::new(&Default::default()).unwrap().picture(&scene, 30, [24, 24]).unwrap();
        assert!(Picture::load(folder.path().join("a.png")).unwrap().pixels() == wanted.pixels());
    }
}
