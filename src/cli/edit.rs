//! `emberglow edit`

use std::path::PathBuf;

use clap::Args;
use emberglow::{Result, Scene, app};

use super::options::{DeviceOptions, SceneOptions};
use super::{Status, values};

#[derive(Args)]
#[command(mut_group("SceneOptions", |group| group.requires("scene")))]
pub struct Edit {
    /// A scene file, or a built-in name; with none, a new effect
    scene: Option<PathBuf>,
    /// The size of the window
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    changes: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Edit {
    pub fn execute(self) -> Result<Status> {
        let mut options = app::Options::default();
        options.interop = self.device.interop();
        options.size = self.size;
        options.editor = true;
        options.may_exit = true;
        match &self.scene {
            Some(name) => {
                options.adapt = super::run::may_adapt(name, &self.changes);
                self.changes.run(name, |scene| app::run(scene, &options))?;
            }
            None => app::run(Scene::default(), &options)?,
        }
        Ok(Status::DONE)
    }
}
