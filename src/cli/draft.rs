//! A hidden folder for files that are not whole yet.

use std::io;
use std::path::Path;

use emberglow::platform::shutdown::{self, Cleanup};
use tempfile::TempDir;

/// It is removed when it is dropped, and when the program is interrupted.
pub struct DraftFolder {
    folder: TempDir,
    _cleanup: Cleanup,
}

impl DraftFolder {
    pub fn within(parent: &Path) -> io::Result<Self> {
        let _delay = shutdown::delay();
        let folder = TempDir::with_prefix_in(".emberglow-", Path::new(".").join(parent))?;
        let path = folder.path().to_owned();
        // The first attempt fails if the writer makes or renames its file just then.
        let remove = move || std::fs::remove_dir_all(&path);
        let _cleanup = shutdown::on_exit(move || drop(remove().or_else(|_| remove())));
        Ok(Self { folder, _cleanup })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
