//! A hidden folder for files that are not whole yet.

use std::path::Path;
use std::{fs, io};

use emberglow::platform::shutdown::{self, Cleanup};
use emberglow::{Error, Result};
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
        let remove = move || fs::remove_dir_all(&path);
        let _cleanup = shutdown::on_exit(move || drop(remove().or_else(|_| remove())));
        Ok(Self { folder, _cleanup })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Has `fill` write a draft, which then takes the place of `path`. On any failure that stays as it was.
pub fn replace(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let parent = path.parent().unwrap_or(path);
        fs::create_dir_all(parent)?;
        let folder = DraftFolder::within(parent)?;
        let draft = folder.path().join(path.file_name().unwrap_or_default());
        fill(&draft)?;
        fs::rename(draft, path)
    };
    attempt().map_err(|cause| Error::file("write", path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_earlier_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/game.zip");
        replace(&path, |draft| fs::write(draft, "whole")).unwrap();
        let fail = |draft: &Path| fs::write(draft, "half").and(Err(io::Error::other("disk full")));
        let error = replace(&path, fail).unwrap_err().to_string();
        assert!(error.contains("game.zip") && error.contains("disk full"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "whole");
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }
}
