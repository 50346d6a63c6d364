//! `emberglow list`

use emberglow::{Result, Scene};

use super::{Status, console};

#[derive(clap::Args)]
pub struct List {
    /// Show the library of effects for games, in place of the scenes
    #[arg(long)]
    effects: bool,
}

impl List {
    pub fn execute(self) -> Result<Status> {
        let all: Vec<_> = match self.effects {
            true => Scene::built_in_effects().collect(),
            false => Scene::built_ins().collect(),
        };
        let width = all.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        for (name, description) in all {
            console::print(format_args!("{name:width$}  {description}"))?;
        }
        Ok(Status::DONE)
    }
}
