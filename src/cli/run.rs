//! `emberglow run`, and the demo.

use std::path::{Path, PathBuf};

use clap::Args;
use emberglow::{Result, Scene, app};

use super::options::{DeviceOptions, SceneOptions};
use super::{DEMO_SCENE, Status, values};

#[derive(Args, Default)]
pub struct Run {
    /// A scene file, or a built-in name
    scene: PathBuf,
    /// Exit after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// The size of the window
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    changes: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
    #[arg(skip)]
    panel: bool,
}

impl Run {
    pub fn demo() -> Self {
        Self { scene: DEMO_SCENE.into(), panel: true, ..Self::default() }
    }

    pub fn execute(self) -> Result<Status> {
        let mut options = app::Options::default();
        options.interop = self.device.interop();
        options.frames = self.frames;
        options.size = self.size;
        options.panel = self.panel;
        options.may_exit = true;
        options.adapt = may_adapt(&self.scene, &self.changes);
        self.changes.run(&self.scene, |scene| app::run(scene, &options))?;
        Ok(Status::DONE)
    }
}

/// A built-in scene suits itself to the device. Counts that the user chose are kept, however slow.
pub(super) fn may_adapt(scene: &Path, changes: &SceneOptions) -> bool {
    let mut names = Scene::built_ins().map(|(name, _)| name);
    let is_built_in =
        !scene.is_file() && names.any(|name| scene.as_os_str().eq_ignore_ascii_case(name));
    is_built_in && changes.scale.is_none()
}
