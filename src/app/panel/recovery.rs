//! Keeps a copy of unsaved work, for after a crash.
//!
//! Each window has a file of its own, and holds a lock beside it. The system frees the lock when
//! the process ends, so a copy whose lock can be taken has lost its window.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Scene, atomic_file};

const MOST_BYTES: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    pub name: String,
    /// Absolute.
    pub file: Option<PathBuf>,
    pub text: String,
}

/// A place for one copy, which no other window takes.
struct Slot {
    copy: PathBuf,
    _lock: File,
}

impl Slot {
    fn lock(copy: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(copy.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { copy, _lock: lock })
    }

    fn remove(self) {
        // What cannot be removed is offered once more, and no worse.
        let _ = fs::remove_file(&self.copy);
        let _ = fs::remove_file(self.copy.with_extension("lock"));
    }
}

/// Work that a window left behind. It stays on the disk until it is discarded.
pub(super) struct Orphan {
    pub draft: Draft,
    slot: Slot,
}

impl Orphan {
    pub fn discard(self) {
        self.slot.remove();
    }
}

pub(super) struct Recovery {
    folder: PathBuf,
    slot: Option<Slot>,
    /// What the copy holds, or was to hold.
    kept: Option<String>,
}

impl Recovery {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, slot: None, kept: None }
    }

    pub fn of_user() -> Self {
        let home =
            dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir);
        Self::in_folder(home.join("emberglow").join("recovery"))
    }

    /// Keeps the `unsaved` scene, or with `None` removes the copy. It fails once for each version.
    pub fn keep(&mut self, unsaved: Option<&Scene>) -> Result<()> {
        let text = unsaved.map(|scene| &scene.source().text);
        if text == self.kept.as_ref() {
            return Ok(());
        }
        self.kept = text.cloned();
        let Some(source) = unsaved.map(Scene::source) else {
            self.slot.take().into_iter().for_each(Slot::remove);
            return Ok(());
        };
        let slot = match &self.slot {
            Some(slot) => slot,
            None => self.slot.insert(new_slot(&self.folder)?),
        };
        let file = source.file.as_deref().map(real_path);
        let draft = Draft { name: source.name.clone(), file, text: source.text.clone() };
        atomic_file::write(&slot.copy, |out| Ok(serde_json::to_writer(out, &draft)?))
    }

    /// The newest work that was left of `scene`, or with `None` of any scene.
    pub fn orphan_of(&self, scene: Option<&Scene>) -> Option<Orphan> {
        let entries = fs::read_dir(&self.folder).ok()?.filter_map(|entry| Some(entry.ok()?.path()));
        let mut copies =
            Vec::from_iter(entries.filter(|it| it.extension() == Some("json".as_ref())));
        copies.sort_by_cached_key(|copy| copy.metadata().and_then(|it| it.modified()).ok());
        copies.into_iter().rev().find_map(|copy| {
            let slot = Slot::lock(copy).ok()?;
            let text = crate::files::read_text(&slot.copy, MOST_BYTES).ok()?;
            let draft: Draft = serde_json::from_str(&text).ok()?;
            scene.is_none_or(|scene| draft.is_of(scene)).then_some(Orphan { draft, slot })
        })
    }
}

impl Draft {
    pub fn is_of(&self, scene: &Scene) -> bool {
        let source = scene.source();
        self.file == source.file.as_deref().map(real_path)
            && (self.file.is_some() || self.name == source.name)
    }
}

fn new_slot(folder: &Path) -> Result<Slot> {
    let copy = folder.join(format!("{}-{:016x}.json", std::process::id(), fastrand::u64(..)));
    let slot = fs::create_dir_all(folder).and_then(|()| Slot::lock(copy));
    slot.map_err(|cause| Error::file("keep a copy of unsaved work in", folder, cause))
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_offered_for_its_own_scene_once_its_window_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        let recovery = || Recovery::in_folder(folder.path().join("new"));
        let [mine, other] =
            ["a", "b"].map(|it| Scene::parse_named(it, "version = 1 # mine").unwrap());
        let mut first = recovery();
        first.keep(Some(&mine)).unwrap();
        assert!(recovery().orphan_of(None).is_none());
        drop(first);
        assert!(recovery().orphan_of(Some(&other)).is_none());
        assert_eq!(recovery().orphan_of(None).unwrap().draft.text, "version = 1 # mine");
        recovery().orphan_of(Some(&mine)).unwrap().discard();

        let mut saved = recovery();
        saved.keep(Some(&mine)).and_then(|()| saved.keep(None)).unwrap();
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 0);
    }
}
