//! Carries what one load of a scene has made over to the next, so that a change of numbers reads no
//! file, and textures and meshes keep their identity.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use crate::Result;
use crate::files::AssetSource;
use crate::watch::Watch;

/// Something that was read or computed, and all that it depends on.
pub(super) struct CacheEntry {
    /// The paths and parameters that it was made with.
    key: String,
    source: AssetSource,
    /// The files on the disk, as they were.
    files: Watch,
    value: Arc<dyn Any + Send + Sync>,
}

/// The entries of the last load, and those that this one has made.
pub(super) struct AssetCache {
    source: AssetSource,
    entries: RefCell<Vec<Arc<CacheEntry>>>,
    /// Those that were asked for since [`take_used`](Self::take_used).
    used: RefCell<Vec<Arc<CacheEntry>>>,
}

impl AssetCache {
    pub fn new<'a>(
        source: &AssetSource,
        earlier: impl Iterator<Item = &'a Arc<CacheEntry>>,
    ) -> Self {
        let mut entries: Vec<_> = earlier.cloned().collect();
        // The entries of one load have equal sources.
        if entries.first().is_some_and(|entry| entry.source != *source) {
            entries.clear();
        }
        Self { source: source.clone(), entries: entries.into(), used: RefCell::default() }
    }

    /// The `T` that is kept under `key`, unless a file that `make` read for it has changed.
    pub fn get_or_make<T: Any + Send + Sync>(
        &self,
        key: String,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let reusable = |entry: &Arc<CacheEntry>| {
            let value = (entry.key == key).then(|| entry.value.clone())?.downcast().ok()?;
            entry.files.is_current().then(|| (entry.clone(), value))
        };
        let found = self.entries.borrow().iter().find_map(reusable);
        let (entry, value) = match found {
            Some(found) => found,
            None => {
                let (value, files) = Watch::record(make);
                let (value, source) = (Arc::new(value?), self.source.clone());
                let entry = Arc::new(CacheEntry { key, source, files, value: value.clone() });
                self.entries.borrow_mut().push(entry.clone());
                (entry, value)
            }
        };
        self.used.borrow_mut().push(entry);
        Ok(value)
    }

    pub fn take_used(&self) -> Vec<Arc<CacheEntry>> {
        self.used.take()
    }
}
