//! The options that commands share.

use std::path::Path;

use clap::Args;
use emberglow::interop::Rasterizer;
use emberglow::{Error, Result, Scene, interop};

use super::values::{self, RouteChoice};

/// Where a scene runs.
#[derive(Args, Default)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// How memory is shared: auto, gl-sharing, external-memory, host-pointer or copy
    #[arg(long, default_value = "auto", value_parser = values::route)]
    route: RouteChoice,
    /// An OpenCL device: its number in `emberglow doctor`, or a part of its name
    #[arg(long)]
    device: Option<String>,
    /// What draws the particles: auto, gl (OpenGL) or tiles (OpenCL kernels)
    #[arg(long, default_value = "auto", value_parser = values::rasterizer)]
    rasterizer: Rasterizer,
}

impl DeviceOptions {
    pub fn interop(&self) -> interop::Options {
        let mut options = interop::Options::default();
        options.route = self.route.0;
        options.device.clone_from(&self.device);
        options.rasterizer = self.rasterizer;
        options
    }

    /// The arguments that give these options again.
    pub fn arguments(&self) -> impl Iterator<Item = [String; 2]> {
        let route = self.route.0.map(|route| argument("--route", route));
        let device = self.device.as_ref().map(|device| argument("--device", device));
        let is_chosen = self.rasterizer != Rasterizer::Auto;
        [route, device, is_chosen.then(|| argument("--rasterizer", self.rasterizer))]
            .into_iter()
            .flatten()
    }
}

/// Changes to a scene.
#[derive(Args, Default)]
#[command(next_help_heading = "Scene")]
pub struct SceneOptions {
    /// Replace the scene's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Multiply the counts of particles
    #[arg(long, value_name = "F", value_parser = values::positive, allow_negative_numbers = true)]
    pub scale: Option<f64>,
    /// Replace a value of the scene, as in picture.bloom=0; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl SceneOptions {
    /// Reads a file or a built-in scene with these changes, and checks the files that it names.
    pub fn open(&self, name: &Path) -> Result<Scene> {
        let scene = self.read(name)?;
        scene.check()?;
        Ok(scene)
    }

    /// Gives the scene to `work`, which reads the files that it names. They may be huge, so they are
    /// checked here only where a missing driver would hide an error in them.
    pub fn run<T>(&self, name: &Path, work: impl FnOnce(Scene) -> Result<T>) -> Result<T> {
        let scene = self.read(name)?;
        work(scene.clone()).or_else(|error| match error {
            Error::Unavailable { .. } => scene.check().and(Err(error)),
            _ => Err(error),
        })
    }

    /// As [`open`](Self::open), with no look at the files that the scene names.
    pub fn read(&self, name: &Path) -> Result<Scene> {
        let seed = self.seed.map(|seed| format!("seed={seed}"));
        let overrides: Vec<_> = self.set.iter().cloned().chain(seed).collect();
        let mut scene = Scene::open(name, &overrides)?;
        if let Some(scale) = self.scale {
            scene.scale_counts(scale)?;
        }
        Ok(scene)
    }

    /// The arguments that give these options again.
    pub fn arguments(&self) -> impl Iterator<Item = [String; 2]> {
        (self.seed.map(|seed| argument("--seed", seed)).into_iter())
            .chain(self.scale.map(|scale| argument("--scale", scale)))
            .chain(self.set.iter().map(|change| argument("--set", change)))
    }
}

fn argument(name: &str, value: impl ToString) -> [String; 2] {
    [name.into(), value.to_string()]
}
