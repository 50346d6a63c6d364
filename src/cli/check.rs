//! `emberglow check`

use std::path::PathBuf;

use clap::Args;
use emberglow::Result;

use super::options::SceneOptions;
use super::{Status, console};

#[derive(Args)]
pub struct Check {
    /// Scene files, or built-in names
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    changes: SceneOptions,
}

impl Check {
    /// One bad scene does not hide the errors of the next.
    pub fn execute(self) -> Result<Status> {
        let mut status = Status::DONE;
        for name in &self.scenes {
            match self.changes.open(name) {
                Ok(_) => console::print(format_args!("{}: ok", name.display()))?,
                Err(error) => status = status.max(Status::report(&error)),
            }
        }
        Ok(status)
    }
}
