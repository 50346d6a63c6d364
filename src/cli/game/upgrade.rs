//! `emberglow upgrade`

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use clap::Args;
use emberglow::{Error, Place, Result};

use super::engine_copy::{self, CHECKSUMS, ENGINE, checksum};
use crate::cli::{Status, console, draft};

/// That release wrote none into its copies.
const FIRST_RELEASE: (&str, &str) = ("0.1.0", include_str!("checksums-0.1.0.txt"));
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Args)]
pub struct Upgrade {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

impl Upgrade {
    pub fn execute(self) -> Result<Status> {
        let engine = self.dir.join(ENGINE);
        let wrong = |problem: &str| Error::input(Place::named(&engine), problem);
        let version = engine_copy::version_in(&engine).ok_or_else(|| {
            wrong("there is no copy of the engine here; give the folder of a game that `emberglow new` made")
        })?;
        if numbers(&version) > numbers(VERSION) {
            return Err(wrong(&format!(
                "this is version {version}, and the program is only {VERSION}; install a newer one"
            )));
        }
        let listed = match read(&engine.join(CHECKSUMS))? {
            Some(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            None if version == FIRST_RELEASE.0 => FIRST_RELEASE.1.into(),
            None => String::new(),
        };
        let is_inside =
            |path: &str| Path::new(path).components().all(|it| matches!(it, Component::Normal(_)));
        let sums =
            listed.lines().filter_map(|line| line.split_once(' ')).map(|(sum, path)| (path, sum));
        let (old, new) =
            (BTreeMap::from_iter(sums.filter(|it| is_inside(it.0))), engine_copy::files()?);

        // A file may be new already, if an earlier upgrade was cut short.
        let (mut changes, mut edited) = (Vec::new(), Vec::new());
        let gone = old.keys().copied().filter(|path| !new.contains_key(*path));
        for path in gone.chain(new.keys().map(String::as_str)) {
            let (found, wanted) =
                (read(&engine.join(path))?.as_deref().map(checksum), new.get(path));
            if found == wanted.map(|it| checksum(it)) {
                continue;
            }
            match found.is_some_and(|sum| path != CHECKSUMS && old.get(path) != Some(&sum.as_str()))
            {
                true => edited.push(path),
                false => changes.push((path, wanted)),
            }
        }
        if !edited.is_empty() {
            return Err(wrong(&format!(
                "nothing was changed, since these files have been edited. Move them elsewhere, upgrade, and make \
                 the edits again:\n  {}",
                edited.join("\n  ")
            )));
        }

        // What the next attempt would go by changes last.
        changes.sort_by_key(|(path, _)| (*path == "Cargo.toml", *path == CHECKSUMS));
        for (path, bytes) in changes.iter().map(|(path, bytes)| (engine.join(path), bytes)) {
            match bytes {
                Some(bytes) => draft::replace(&path, |draft| fs::write(draft, bytes)),
                None => fs::remove_file(&path).map_err(|cause| Error::file("remove", &path, cause)),
            }?;
        }
        match changes.len() {
            0 => console::print(format_args!("The engine is up to date, at {VERSION}.")),
            count => console::print(format_args!(
                "Upgraded the engine from {version} to {VERSION}, in {count} files. {} says what is new.",
                engine.join("CHANGELOG.md").display()
            )),
        }?;
        Ok(Status::DONE)
    }
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| Error::file("read", path, cause)),
    }
}
