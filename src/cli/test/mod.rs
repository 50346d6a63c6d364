//! `emberglow test`

mod references;
mod search;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clap::Args;
use emberglow::capture::{self, Check, Outcome, Report, Runner, Verdict};
use emberglow::platform::shutdown;
use emberglow::{Error, Place, Result, Scene};

use super::options::{DeviceOptions, SceneOptions};
use super::{Status, console, interrupt};

const DEFAULT_REPORT: &str = "emberglow-report.html";

#[derive(Args)]
pub struct Test {
    /// Scene files, or folders to search for scenes that have a `[test]` table
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Accept the frames that fail as the new references
    #[arg(long)]
    update: bool,
    /// Pass only the same pixels, byte for byte
    #[arg(long)]
    exact: bool,
    /// Write the HTML report here [default: emberglow-report.html, once a frame has failed]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write JUnit XML here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    changes: SceneOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

/// What has been found so far, and where it is reported.
struct Tally {
    report: Report,
    status: Status,
    html: Option<PathBuf>,
    junit: Option<PathBuf>,
}

impl Tally {
    fn add(&mut self, scene: &Path, outcome: Outcome) {
        if !outcome.verdict.passed() {
            self.status = self.status.max(Status::FRAMES_DIFFER);
        }
        self.report.add(scene.display().to_string(), outcome);
    }

    fn add_error(&mut self, scene: &Path, error: &Error) {
        self.status = self.status.max(Status::report(error));
        self.report.add_error(scene.display().to_string(), error);
    }

    /// Writes the reports, and prints the counts.
    fn publish(&self) -> Result<Status> {
        if let Some(path) = &self.junit {
            self.report.save_junit(path)?;
        }
        // The report of an earlier failure must not outlive it.
        let default = Path::new(DEFAULT_REPORT);
        let default = (self.report.failures() > 0 || default.is_file()).then_some(default);
        if let Some(path) = self.html.as_deref().or(default) {
            self.report.save_html(path)?;
            console::print(format_args!("report: {}", path.display()))?;
        }
        console::print(&self.report)?;
        Ok(self.status)
    }
}

fn lock(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Test {
    /// A scene that cannot run is reported, and the others still run.
    pub fn execute(self) -> Result<Status> {
        let found = search::find(&self.paths)?;
        references::warn_of_unclaimed(&found, &self.changes);
        let paths = found.into_scenes()?;
        self.report.iter().chain(&self.junit).try_for_each(capture::check_writable)?;
        let tally = Arc::new(Mutex::new(Tally {
            report: Report::default(),
            status: Status::DONE,
            html: self.report.clone(),
            junit: self.junit.clone(),
        }));
        let so_far = Arc::clone(&tally);
        let on_interrupt = shutdown::on_exit(move || {
            let mut tally = lock(&so_far);
            // A report of half a run must not look like a pass.
            let reason = Error::input(Place::named("emberglow test"), "it was interrupted");
            tally.report.add_error("the remaining scenes", &reason);
            if let Err(error) = tally.publish() {
                log::error!("{error}");
            }
        });
        let mut scenes = Vec::new();
        for path in paths {
            match self.open(&path) {
                Ok(scene) => scenes.push((path, scene)),
                Err(error) => lock(&tally).add_error(&path, &error),
            }
        }
        if !scenes.is_empty() {
            self.run(&scenes, &tally)?;
        }
        let _delay = shutdown::delay();
        drop(on_interrupt);
        lock(&tally).publish()
    }

    fn open(&self, path: &Path) -> Result<Scene> {
        let scene = self.changes.open(path)?;
        if scene.test.is_none() {
            let message = "there is no [test] table; add one, with `frames = [30, 120]`";
            return Err(Error::input(Place::named(path), message));
        }
        Ok(scene)
    }

    fn run(&self, scenes: &[(PathBuf, Scene)], tally: &Mutex<Tally>) -> Result<()> {
        let runner = Runner::new(&self.device.interop())?;
        log::info!("{}", runner.interop());
        let mut check = Check::default();
        (check.exact, check.update) = (self.exact, self.update);
        for (path, scene) in scenes {
            let outcomes = runner.test(scene, path, &check);
            interrupt::yield_to_signal();
            match outcomes {
                Ok(outcomes) => {
                    for outcome in outcomes {
                        self.print(path, &outcome)?;
                        lock(tally).add(path, outcome);
                    }
                }
                Err(error) => lock(tally).add_error(path, &error),
            }
        }
        Ok(())
    }

    fn print(&self, scene: &Path, outcome: &Outcome) -> Result<()> {
        console::print(match outcome.verdict {
            Verdict::Matches(_) => format!("ok      {outcome}"),
            Verdict::Updated => format!("updated {outcome}"),
            Verdict::Blank => format!("FAILED  {outcome}"),
            _ => format!("FAILED  {outcome}\n  accept: {}", self.accepting_command(scene)),
        })
    }

    fn accepting_command(&self, scene: &Path) -> String {
        let mut words = vec!["emberglow".into(), "test".into(), "--update".into()];
        words.extend(self.exact.then(|| "--exact".into()));
        words.extend(self.changes.arguments().chain(self.device.arguments()).flatten());
        let scene = scene.display().to_string();
        words.extend(scene.starts_with('-').then(|| "--".into()));
        words.push(scene);
        // Quoting fails only on a zero byte, which no argument can hold.
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}
