//! Learns which files a job reads, and later whether they have changed.
//!
//! Files are looked up by name each time, so saving by renaming, and links, need no special case.
#![cfg_attr(not(feature = "window"), allow(dead_code))]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

thread_local! {
    static RECORDING: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Tells the versions of a file apart.
#[derive(Clone, Copy, PartialEq)]
enum Stamp {
    Unknown,
    Missing,
    File { size: u64, modified: Option<SystemTime>, identity: (u64, i64) },
}

impl Stamp {
    fn of(path: &Path) -> Self {
        let Ok(file) = path.metadata() else { return Self::Missing };
        // A copy that is moved into place may bring the old time with it.
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0);
        Self::File { size: file.len(), modified: file.modified().ok(), identity }
    }
}

/// Files, each as it was when read and as it was at the last look.
#[derive(Default)]
pub(crate) struct Watch(BTreeMap<PathBuf, [Stamp; 2]>);

/// Call this before reading `path`, or before finding that it is missing.
pub(crate) fn note(path: &Path) {
    RECORDING.with_borrow_mut(|recording| {
        if let Some(Watch(files)) = recording {
            files.entry(path.into()).or_insert_with(|| [Stamp::of(path); 2]);
        }
    });
}

impl Watch {
    /// Runs `job`, and watches what it has read on this thread. An enclosing recording does too.
    pub fn record<T>(job: impl FnOnce() -> T) -> (T, Self) {
        let mut outer = RECORDING.replace(Some(Self::default()));
        let (result, inner) = (job(), RECORDING.take().unwrap_or_default());
        if let Some(outer) = &mut outer {
            outer.extend(Self(inner.0.clone()));
        }
        RECORDING.set(outer);
        (result, inner)
    }

    /// Whether each file is still as it was read. This counts as reading them, though it opens none.
    pub fn is_current(&self) -> bool {
        self.0.iter().all(|(path, [read, _])| {
            note(path);
            Stamp::of(path) == *read
        })
    }

    /// For a file that was read some time ago, and so counts as changed.
    pub fn stale(path: &Path) -> Self {
        Self([(path.into(), [Stamp::Unknown; 2])].into())
    }

    /// Adds the files of `other` that are new.
    pub fn extend(&mut self, mut other: Self) {
        other.0.append(&mut self.0);
        *self = other;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says so once for each change, when two looks in a row agree: a file that is still being
    /// written is left alone.
    pub fn has_changed(&mut self) -> bool {
        let mut is_settled = true;
        for (path, [_, seen]) in &mut self.0 {
            let now = Stamp::of(path);
            is_settled &= std::mem::replace(seen, now) == now;
        }
        let changed = self.0.values_mut().filter(|[read, seen]| is_settled && read != seen);
        changed.map(|[read, seen]| *read = *seen).count() > 0
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn each_way_of_saving_is_reported_once_it_has_settled() {
        let folder = tempfile::tempdir().unwrap();
        let [path, draft] = ["a", "b"].map(|name| folder.path().join(name));
        let (_, mut watch) = Watch::record(|| crate::files::read_text(&path, 100));
        let mut looks = || [(); 3].map(|()| watch.has_changed());
        assert_eq!(looks(), [false; 3]);
        let saves: [&dyn Fn() -> std::io::Result<()>; 4] = [
            &|| fs::write(&path, "new"),
            &|| fs::write(&path, "in place"),
            &|| fs::write(&draft, "renamed!").and_then(|()| fs::rename(&draft, &path)),
            &|| fs::remove_file(&path),
        ];
        for save in saves {
            save().unwrap();
            assert_eq!(looks(), [false, true, false]);
        }
    }

    #[test]
    fn a_file_that_is_still_growing_is_left_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let ((), mut watch) = Watch::record(|| note(file.path()));
        for length in 1..5 {
            fs::write(&file, vec![0; length]).unwrap();
            assert!(!watch.has_changed());
        }
        assert!(watch.has_changed());
    }
}
