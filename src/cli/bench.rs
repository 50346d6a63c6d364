//! `emberglow bench`

use std::path::PathBuf;

use clap::{Args, value_parser};
use emberglow::{Result, Scene, bench};

use super::options::{DeviceOptions, SceneOptions};
use super::{Status, console, values};

#[derive(Args)]
#[command(mut_arg("seed", |it| it.requires("scene")), mut_arg("set", |it| it.requires("scene")))]
pub struct Bench {
    /// A scene file, or a built-in name; with none, a suite that is sized to the device
    scene: Option<PathBuf>,
    /// How many frames to time
    #[arg(
        long,
        value_name = "N",
        default_value_t = bench::Options::default().frames,
        value_parser = value_parser!(u32).range(1..=1_000_000)
    )]
    frames: u32,
    /// The size of a frame
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Time the engine alone, with nothing to compare it with
    #[arg(long)]
    no_baselines: bool,
    /// Time the radix sort on this many key/value pairs, in place of a scene
    #[arg(
        long,
        value_name = "PAIRS",
        conflicts_with_all = ["scene", "frames", "size", "no_baselines", "SceneOptions"]
    )]
    sort: Option<u32>,
    /// Time this many moving instances of five effects of the library, in place of a scene
    #[arg(long, value_name = "N", conflicts_with_all = ["scene", "sort", "no_baselines", "SceneOptions"])]
    instances: Option<u32>,
    /// Time a step with and without this many animated keys, in place of a scene
    #[arg(
        long,
        value_name = "N",
        value_parser = value_parser!(u8).range(1..=250),
        conflicts_with_all = ["scene", "sort", "instances", "size", "no_baselines", "SceneOptions"]
    )]
    keyframes: Option<u8>,
    /// Play this much of the scene, or of each built-in one, and time the editor's seeks within it
    #[arg(
        long,
        value_name = "SECONDS",
        value_parser = values::positive,
        conflicts_with_all = ["sort", "instances", "keyframes"]
    )]
    seek: Option<f64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Bench {
    pub fn execute(self) -> Result<Status> {
        if let Some(pairs) = self.sort {
            console::print_as(self.json, &bench::sort(&self.device.interop(), pairs)?)?;
            return Ok(Status::DONE);
        }
        let mut options = bench::Options::default();
        options.interop = self.device.interop();
        options.frames = self.frames;
        options.size = self.size.unwrap_or(options.size);
        options.baselines = !self.no_baselines;
        match (self.instances, &self.scene) {
            (Some(count), _) => console::print_as(self.json, &bench::instances(count, &options)?)?,
            (None, _) if let Some(keys) = self.keyframes => {
                console::print_as(self.json, &bench::keyframes(keys.into(), &options)?)?;
            }
            (None, _) if let Some(seconds) = self.seek => {
                console::print_as(self.json, &bench::seek(&self.scenes()?, seconds, &options)?)?;
            }
            (None, Some(scene)) => {
                let report = self.changes.run(scene, |scene| bench::run(&scene, &options))?;
                console::print_as(self.json, &report)?;
            }
            (None, None) => {
                let scale = self.changes.scale.unwrap_or(1.0);
                console::print_as(self.json, &bench::suite(scale, &options)?)?;
            }
        }
        Ok(Status::DONE)
    }

    /// The one that is named, or else all that are built in.
    fn scenes(&self) -> Result<Vec<Scene>> {
        match &self.scene {
            Some(scene) => Ok(vec![self.changes.open(scene)?]),
            None => Scene::built_ins().map(|(name, _)| self.changes.open(name.as_ref())).collect(),
        }
    }
}
