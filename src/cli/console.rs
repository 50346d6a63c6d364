//! Results go to standard output. Logs and progress go to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use emberglow::interop::Interop;
use emberglow::{Error, Result, Scene, World};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};
use log::{Level, LevelFilter};
use serde::Serialize;

/// The newest progress bar.
static PROGRESS: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// `RUST_LOG` can add other crates' logs.
pub fn start_log(quiet: bool, verbose: bool) {
    let level = match (quiet, verbose) {
        (true, _) => LevelFilter::Warn,
        (_, true) => LevelFilter::Debug,
        _ => LevelFilter::Info,
    };
    // These tell of every route that they try, where one line about the last is enough.
    let search_level = if verbose { level } else { LevelFilter::Warn };
    env_logger::Builder::new()
        .parse_default_env()
        .filter_module("emberglow", level)
        .filter_module("emberglow::interop", search_level)
        .filter_module("emberglow::platform", search_level)
        .format(|out, record| match record.level() {
            Level::Error => writeln!(out, "error: {}", record.args()),
            Level::Warn => writeln!(out, "warning: {}", record.args()),
            _ => writeln!(out, "{}", record.args()),
        })
        .init();
}

/// Prints a line. A reader that has left, as `head` does, is no error.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(unwritten(cause)),
        _ => Ok(()),
    }
}

/// Prints a result for programs, or else for people.
pub fn print_as(json: bool, result: &(impl Display + Serialize)) -> Result<()> {
    if json {
        print(serde_json::to_string_pretty(result).map_err(|cause| unwritten(cause.into()))?)
    } else {
        print(result)
    }
}

fn unwritten(cause: io::Error) -> Error {
    Error::file("write", "standard output", cause)
}

/// A bar of frames with the time left. Only a terminal shows it.
pub fn progress(frames: u64) -> ProgressBar {
    if !log::log_enabled!(Level::Info) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(frames).with_style(style).with_finish(ProgressFinish::AndClear);
    *PROGRESS.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
    bar
}

/// Takes the bar off the terminal, from any thread.
pub fn clear_progress() {
    let newest = PROGRESS.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(bar) = newest.and_then(|bar| bar.upgrade()) {
        bar.finish_and_clear();
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
}

/// Starts `scene`. A terminal says meanwhile why that may take long.
pub fn start_world(interop: &Interop, scene: &Scene) -> Result<World> {
    let notice = progress(0).with_message("preparing the scene; its first run compiles kernels");
    notice.set_style(ProgressStyle::default_spinner());
    notice.enable_steady_tick(Duration::from_millis(100));
    World::new(interop, scene)
}
