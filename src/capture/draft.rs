//! Hidden files that grow for as long as a recording lasts.

use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::atomic_file;
use crate::platform::shutdown::{self, Cleanup};

/// A draft of `path`, and what removes it if the process is ended without unwinding.
pub(super) fn beside(path: &Path) -> io::Result<(NamedTempFile, Cleanup)> {
    let _delay = shutdown::delay();
    let draft = atomic_file::draft_beside(path)?;
    let name = draft.path().to_owned();
    Ok((draft, shutdown::on_exit(move || drop(std::fs::remove_file(name)))))
}
