//! Ctrl-C and termination end any command at once, with status 130 and no file half written.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use emberglow::platform::shutdown;

use super::{Status, console};

/// A signal can arrive twice at once, for the process and for its group.
const ECHO: Duration = Duration::from_secs(1);

static FIRST_SIGNAL: OnceLock<Instant> = OnceLock::new();

/// A second signal ends a program that is stuck in writing a file.
pub fn watch() {
    let handle = || {
        if FIRST_SIGNAL.set(Instant::now()).is_ok() {
            // This thread stays free for the second signal.
            if std::thread::Builder::new().spawn(stop).is_err() {
                stop();
            }
        } else if FIRST_SIGNAL.wait().elapsed() > ECHO {
            shutdown::terminate(Status::INTERRUPTED.0);
        }
    };
    if let Err(error) = shutdown::respecting_nohup(|| ctrlc::set_handler(handle)) {
        log::warn!("Ctrl-C may leave a temporary file: {error}");
    }
}

/// Never returns after a signal. What a command makes of being cut short is no result to report.
pub fn yield_to_signal() {
    while FIRST_SIGNAL.get().is_some() {
        std::thread::park();
    }
}

fn stop() {
    console::clear_progress();
    log::warn!("interrupted; only whole files are kept");
    shutdown::exit(Status::INTERRUPTED.0)
}
