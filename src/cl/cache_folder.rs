//! The folders that compiled programs may be kept in.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The one that `EMBERGLOW_CACHE` names.
pub(super) fn chosen() -> Option<PathBuf> {
    env::var_os("EMBERGLOW_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// The one among the user's caches.
pub(super) fn usual() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("emberglow"))
}

/// Temporary folders, for when the home is full or read-only. Each is made as it is asked for.
pub(super) fn fallbacks() -> impl Iterator<Item = PathBuf> {
    let roots = [Some(env::temp_dir()), dirs::runtime_dir()];
    roots.into_iter().flatten().filter_map(|root| private_folder(&root).ok())
}

/// What is in it will be run, so no other user may own it or write to it.
#[cfg(unix)]
fn private_folder(root: &Path) -> io::Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    let user = tempfile::tempfile_in(root)?.metadata()?.uid();
    let folder = std::path::absolute(root)?.join(format!("emberglow-cache-{user}"));
    // It may be there already, and is examined either way.
    let _ = fs::DirBuilder::new().mode(0o700).create(&folder);
    let found = folder.symlink_metadata()?;
    if found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0 {
        return Ok(folder);
    }
    Err(io::ErrorKind::PermissionDenied.into())
}

/// Windows gives each user a temporary folder.
#[cfg(not(unix))]
fn private_folder(root: &Path) -> io::Result<PathBuf> {
    let folder = root.join("emberglow-cache");
    fs::create_dir_all(&folder).map(|()| folder)
}

/// `folder`, or what it would be created in.
pub(super) fn nearest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(Path::new("."))
}

/// Fails if `folder` takes no new file, be it for permissions, a quota or a full disk.
pub(super) fn try_writing(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder)?.write_all(&[0; 4096])
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_temporary_folder_that_others_could_change_is_not_used() {
        let root = tempfile::tempdir().unwrap();
        let folder = private_folder(root.path()).unwrap();
        assert_eq!(private_folder(root.path()).unwrap(), folder);
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(private_folder(root.path()).is_err());
        fs::remove_dir(&folder).unwrap();
        symlink(root.path(), &folder).unwrap();
        assert!(private_folder(root.path()).is_err());
    }
}
