//! `emberglow test`

mod references;
mod search;

use std::path::{Path, PathBuf};

use clap::Args;
use emberglow::capture::{self, Check, Outcome, Report, Runner, Verdict};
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

/// What has been found so far.
struct Tally {
    report: Report,
    status: Status,
}

impl Tally {
    fn add_error(&mut self, scene: &Path, error: &Error) {
        self.status = self.status.max(Status::report(error));
        self.report.add_error(scene.display().to_string(), error);
    }
}

impl Test {
    /// A scene that cannot run is reported, and the others still run.
    pub fn execute(self) -> Result<Status> {
        let found = search::find(&self.paths)?;
        references::warn_of_unclaimed(&found, &self.changes);
        let paths = found.into_scenes()?;
        self.report.iter().chain(&self.junit).try_for_each(capture::check_writable)?;
        let mut tally = Tally { report: Report::default(), status: Status::DONE };
        let mut scenes = Vec::new();
        for path in paths {
            match self.open(&path) {
                Ok(scene) => scenes.push((path, scene)),
                Err(error) => tally.add_error(&path, &error),
            }
        }
        if !scenes.is_empty() {
            self.run(&scenes, &mut tally)?;
        }
        self.save_reports(&tally.report)?;
        console::print(&tally.report)?;
        Ok(tally.status)
    }

    fn open(&self, path: &Path) -> Result<Scene> {
        let scene = self.changes.open(path)?;
        if scene.test.is_none() {
            let message = "there is no [test] table; add one, with `frames = [30, 120]`";
            return Err(Error::input(Place::named(path), message));
        }
        Ok(scene)
    }

    fn run(&self, scenes: &[(PathBuf, Scene)], tally: &mut Tally) -> Result<()> {
        let runner = Runner::new(&self.device.interop())?;
        log::info!("{}", runner.interop());
        let mut check = Check::default();
        (check.exact, check.update) = (self.exact, self.update);
        interrupt::watch();
        for (path, scene) in scenes {
            if interrupt::requested() {
                log::warn!("interrupted before {}", path.display());
                tally.status = Status::INTERRUPTED;
                break;
            }
            let outcomes = runner.test(scene, path, &check);
            for outcome in
                outcomes.map_err(|error| tally.add_error(path, &error)).unwrap_or_default()
            {
                self.print(path, &outcome)?;
                if !outcome.verdict.passed() {
                    tally.status = tally.status.max(Status::FRAMES_DIFFER);
                }
                tally.report.add(path.display().to_string(), outcome);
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

    fn save_reports(&self, report: &Report) -> Result<()> {
        if let Some(path) = &self.junit {
            report.save_junit(path)?;
        }
        // The report of an earlier failure must not outlive it.
        let default = Path::new(DEFAULT_REPORT);
        let default = (report.failures() > 0 || default.is_file()).then_some(default);
        if let Some(path) = self.report.as_deref().or(default) {
            report.save_html(path)?;
            console::print(format_args!("report: {}", path.display()))?;
        }
        Ok(())
    }
}
