//! Finds the scenes to test, and the images beside them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use emberglow::{Error, Place, Result};
use toml::{Table, Value};
use walkdir::{DirEntry, WalkDir};

/// What the command's paths lead to.
#[derive(Default)]
pub struct Found {
    /// Each file that is named, and the tested scenes under each folder.
    pub scenes: Vec<PathBuf>,
    /// The PNG files under each folder.
    pub images: Vec<PathBuf>,
    /// The first folder that has no tested scene.
    empty_folder: Option<PathBuf>,
}

pub fn find(paths: &[PathBuf]) -> Result<Found> {
    let mut found = Found::default();
    for path in paths {
        if path.metadata().map_err(|cause| Error::file("read", path, cause))?.is_dir() {
            found.add_folder(path)?;
        } else {
            found.scenes.push(path.clone());
        }
    }
    Ok(found)
}

impl Found {
    /// Each scene once, however many paths lead to it. Each folder must have had one.
    pub fn into_scenes(mut self) -> Result<Vec<PathBuf>> {
        if let Some(folder) = self.empty_folder {
            let message = "no scene in this folder has a [test] table, so there is nothing to test";
            return Err(Error::input(Place::named(&folder), message));
        }
        let mut seen = HashSet::new();
        self.scenes.retain(|path| seen.insert(canonical(path)));
        Ok(self.scenes)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let before = self.scenes.len();
        for path in files_under(folder)? {
            let extension = path.extension().unwrap_or_default();
            if extension.eq_ignore_ascii_case("toml") && may_be_tested_scene(&path) {
                self.scenes.push(path);
            } else if extension == "png" {
                self.images.push(path);
            }
        }
        if self.scenes.len() == before {
            self.empty_folder.get_or_insert(folder.into());
        }
        Ok(())
    }
}

/// The files under `root`, and then those under the folders that symbolic links lead to. No folder
/// is entered twice, so a file goes by its path without links where it has one.
fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    // A link to a folder above `root` would lead back to it.
    let mut entered: HashSet<_> = canonical(root).ancestors().skip(1).map(PathBuf::from).collect();
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let is_wanted = |entry: &DirEntry| match entry.depth() {
            0 => entered.insert(canonical(entry.path())),
            _ if is_ignored(entry) => false,
            _ => !entry.file_type().is_dir() || entered.insert(canonical(entry.path())),
        };
        // With a separator at its end, the name of a link stands for the folder itself.
        let walk = WalkDir::new(folder.join("")).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.path().is_dir() => folders.push(entry.into_path()),
                Ok(entry) => files.push(entry.into_path()),
                Err(cause) if folder == root => {
                    return Err(Error::file("search", root, cause.into()));
                }
                // What a link leads to may be somebody else's.
                Err(cause) => log::warn!("{}", Error::file("search", &folder, cause.into())),
            }
        }
    }
    Ok(files)
}

pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Hidden entries, and the folders that tools such as Cargo mark as caches.
fn is_ignored(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
        || !entry.file_type().is_file() && entry.path().join("CACHEDIR.TAG").exists()
}

/// A file that cannot be read counts, or a typing error would switch its test off.
fn may_be_tested_scene(path: &Path) -> bool {
    // Reading a pipe would wait for a writer.
    let text = path.is_file().then(|| std::fs::read_to_string(path).ok()).flatten();
    text.and_then(|text| text.parse().ok()).is_none_or(|table| asks_for_test(&table))
}

/// Whether `file` is a scene with a `[test]` table, be it misspelt or misplaced. Opening the scene
/// then reports the line. Other programs' files must not count.
fn asks_for_test(file: &Table) -> bool {
    let starts_like_test = |key: &String| key.to_ascii_lowercase().starts_with("test");
    if file.keys().any(starts_like_test) {
        return file.contains_key("system") || file.contains_key("version");
    }
    let Some(systems) = file.get("system").and_then(Value::as_array) else { return false };
    let is_test_key = |key: &String| {
        key == "frames" || strsim::damerau_levenshtein(&key.to_ascii_lowercase(), "test") <= 1
    };
    // A key that is written below a heading belongs to that table.
    let tables = file.values().chain(systems).filter_map(Value::as_table);
    file.contains_key("version") && tables.chain([file]).flat_map(Table::keys).any(is_test_key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_or_misplaced_test_counts_and_other_programs_files_do_not() {
        let counts = |text: &str| asks_for_test(&text.parse().unwrap());
        for test in [
            "[test]",
            "[Tests]",
            "[tset]",
            "[tst]",
            "[frame_test]\nframes = [1]",
            "test = { frames = [1] }",
            "frames = [1]",
            "[camera]\ntest.frames = [1]",
        ] {
            assert!(counts(&format!("version = 1\n[[system]]\n{test}")), "{test}");
        }
        for other in [
            "version = 1\n[[system]]\nparameters = { test = 1, frames = 2 }",
            "version = 1\n[text]\nframes = 3",
            "[[system]]\n[rest]",
            "[package]\nversion = '1'\n[[test]]",
        ] {
            assert!(!counts(other), "{other}");
        }
    }
}
