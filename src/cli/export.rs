//! `emberglow export`

use std::path::{Path, PathBuf};

use clap::Args;
use emberglow::platform::Headless;
use emberglow::{Error, Particle, Place, Result, Scene, capture};

use super::draft;
use super::options::{DeviceOptions, SceneOptions};
use super::{Status, console};

#[derive(Args)]
pub struct Export {
    /// A scene file, or a built-in name
    scene: PathBuf,
    /// The .csv or .ply file to write
    #[arg(short, long, value_name = "OUT", allow_hyphen_values = true)]
    output: PathBuf,
    /// The state after this many steps
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u32,
    /// Only this system's particles
    #[arg(long, value_name = "NAME")]
    system: Option<String>,
    #[command(flatten)]
    changes: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

impl Export {
    pub fn execute(self) -> Result<Status> {
        self.changes.run(&self.scene, |scene| self.export(&scene))
    }

    fn export(&self, scene: &Scene) -> Result<Status> {
        self.check_system(scene)?;
        self.check_output()?;

        let headless = Headless::new(&self.device.interop())?;
        log::info!("{}", headless.interop());
        let mut world = console::start_world(headless.interop(), scene)?;
        let bar = console::progress(self.frame.into());
        while world.frame() < self.frame.into() {
            world.step()?;
            bar.inc(1);
        }
        let particles = world.particles(self.system.as_deref())?;
        drop(bar);

        save(&self.output, &particles)?;
        log::info!("wrote {} particles to {}", particles.len(), self.output.display());
        Ok(Status::DONE)
    }

    fn check_system(&self, scene: &Scene) -> Result<()> {
        let names = scene.system_names();
        match self.system.as_deref() {
            Some(wanted) if !names.iter().any(|name| name == wanted) => Err(Error::input(
                Place::named("--system"),
                format!("the scene has no system `{wanted}`; it has: {}", names.join(", ")),
            )),
            _ => Ok(()),
        }
    }

    fn check_output(&self) -> Result<()> {
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "csv" && extension != "ply" {
            let message = "particles are saved as .csv or .ply; end the name with one";
            return Err(Error::input(Place::named(&self.output), message));
        }
        capture::check_writable(&self.output)
    }
}

/// Millions of rows take seconds, so they go into a folder that an interruption removes.
fn save(path: &Path, particles: &[Particle]) -> Result<()> {
    draft::replace(path, |draft| match emberglow::save_particles(draft, particles) {
        Err(Error::File { cause, .. }) => Err(cause),
        saved => saved.map_err(std::io::Error::other),
    })
}
