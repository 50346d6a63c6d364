//! `emberglow render`

use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, value_parser};
use emberglow::capture::{self, FileFormat, Recorder};
use emberglow::platform::Headless;
use emberglow::{Offscreen, Result, Scene};

use super::options::{DeviceOptions, SceneOptions};
use super::{Status, console, values};

/// Most scenes are empty at first, so an image waits for this long.
const STILL_SECONDS: f64 = 2.0;
const CLIP_SECONDS: f64 = 4.0;
/// A scene with a tiny time step must not make a default take for ever.
const MOST_DEFAULT_FRAMES: f64 = 3600.0;
const FLIPBOOK_CELL: [u32; 2] = [256, 256];

#[derive(Args)]
pub struct Render {
    /// A scene file, or a built-in name
    scene: PathBuf,
    /// A .png, .exr, .gif, .mp4 or .webm file, or numbered images such as out/%04d.png
    #[arg(short, long, value_name = "OUT", allow_hyphen_values = true)]
    output: PathBuf,
    /// One frame [default for an image: 2 seconds in]
    #[arg(long, value_name = "N", conflicts_with = "frames")]
    frame: Option<u32>,
    /// Frames A to B, without B [default for animations and flipbooks: 4 seconds, or one turn]
    #[arg(long, value_name = "A..B", value_parser = values::frames)]
    frames: Option<Range<u64>>,
    /// Keep one frame in N
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    every: u32,
    /// The size of a frame [default: 1280x720, or 256x256 in a flipbook]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Draw N by N samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=8))]
    supersample: u32,
    /// Leave the background transparent
    #[arg(long)]
    transparent: bool,
    /// Write one sprite sheet of frames, spread evenly over the range
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = values::size, conflicts_with_all = ["frame", "every"])]
    flipbook: Option<[u32; 2]>,
    /// Circle the camera around its target, once in this time
    #[arg(long, value_name = "SECONDS", value_parser = values::positive)]
    turntable: Option<f64>,
    /// Play this many of the kept frames a second [default: true speed]
    #[arg(long, value_name = "RATE", value_parser = values::positive)]
    fps: Option<f64>,
    #[command(flatten)]
    changes: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Render {
    pub fn execute(self) -> Result<Status> {
        let format = FileFormat::of(&self.output)?;
        self.changes.run(&self.scene, |scene| self.render(&self.adjusted(scene, format), format))
    }

    fn render(&self, scene: &Scene, format: FileFormat) -> Result<Status> {
        let options = self.options(scene, format);
        let recorder = Recorder::create(&self.output, &options)?;

        let headless = Headless::new(&self.device.interop())?;
        log::info!("{}", headless.interop());
        let mut offscreen = Offscreen::new(headless.interop(), options.size, self.supersample)?;
        let mut world = console::start_world(headless.interop(), scene)?;

        let (count, start) = (recorder.frame_count(), Instant::now());
        let bar = console::progress(options.frames.end - 1);
        let _finished = recorder.record(&mut world, &mut offscreen, |frame| {
            bar.set_position(frame);
            if frame == options.frames.start {
                // The frames before this were only stepped, which says little about the rest.
                bar.reset_eta();
            }
            ControlFlow::Continue(())
        })?;
        drop(bar);

        let (output, seconds) = (self.output.display(), start.elapsed().as_secs_f64());
        if count == 1 {
            log::info!("wrote frame {} to {output}", options.frames.start);
        } else {
            let rate = count as f64 / seconds;
            log::info!("wrote {count} frames to {output} in {seconds:.1} s ({rate:.1} a second)");
        }
        Ok(Status::DONE)
    }

    fn adjusted(&self, mut scene: Scene, format: FileFormat) -> Scene {
        if let Some(seconds) = self.turntable {
            scene.camera.turntable = seconds as f32;
        }
        if self.transparent {
            scene.picture.transparent = true;
        } else if scene.picture.transparent && !format.has_alpha() {
            log::warn!("{} cannot be transparent, so it has a background", self.output.display());
            scene.picture.transparent = false;
        }
        scene
    }

    fn options(&self, scene: &Scene, format: FileFormat) -> capture::Options {
        let mut options = capture::Options::default();
        options.frames = self.frames(scene, format);
        options.every = self.every.into();
        options.size = self.size.or(self.flipbook.map(|_| FLIPBOOK_CELL)).unwrap_or(options.size);
        options.frame_time = self.fps.map_or(scene.dt, |fps| 1.0 / (fps * f64::from(self.every)));
        options.transparent = scene.picture.transparent;
        options.flipbook = self.flipbook;
        options
    }

    fn frames(&self, scene: &Scene, format: FileFormat) -> Range<u64> {
        let after = |seconds: f64| (seconds / scene.dt).round().clamp(1.0, MOST_DEFAULT_FRAMES);
        let only = |frame: u64| frame..frame + 1;
        let turn = f64::from(scene.camera.turntable.abs());
        match (&self.frames, self.frame) {
            (Some(frames), _) => frames.clone(),
            (_, Some(frame)) => only(frame.into()),
            _ if format.is_animated() || self.flipbook.is_some() => {
                0..after(if turn > 0.0 { turn } else { CLIP_SECONDS }) as u64
            }
            _ => only(after(STILL_SECONDS) as u64),
        }
    }
}
