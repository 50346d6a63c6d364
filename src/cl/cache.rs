//! Compiled programs on disk. Nothing here can fail a build: a miss only costs a compilation.
//!
//! An entry is a SHA-256 of the rest, the signatures as one line of JSON, and the driver's binary.
//! Signatures are kept because a driver need not report them for a program made from a binary.

use std::ffi::CStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::signature::Signatures;
use super::{Device, cache_folder};
use crate::atomic_file;

const MOST_BYTES: u64 = 256 << 20;
const EXTENSION: &str = "emberglow-program";

/// The place of one program in the cache.
pub(super) struct BinaryCache {
    path: PathBuf,
}

#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    pub signatures: Signatures,
    pub binary: Vec<u8>,
}

impl BinaryCache {
    /// `code` is the whole text, with its includes. `None` where the program is not to be cached.
    pub fn for_program(device: &Device, code: &str, options: &CStr) -> Option<Self> {
        let (info, platform) = (device.info(), device.platform().info());
        // PoCL keeps its own cache, and compiles every kernel once more when asked for a binary.
        if device.platform().is_pocl() {
            return None;
        }
        let options = options.to_string_lossy();
        // Files that only the driver finds could change unnoticed.
        if options.contains("-include") {
            return None;
        }
        let extensions = info.extensions.join(" ");
        let key = [
            env!("CARGO_PKG_VERSION"),
            &platform.name,
            &platform.version,
            &info.name,
            &info.version,
            &info.driver_version,
            &extensions,
            &options,
            code,
        ];
        if let Some(folder) = cache_folder::chosen() {
            return Some(Self::at(&folder, &key));
        }
        // A read-only cache still serves the programs that it has.
        let serves = |cache: &Self| cache.is_writable() || cache.load().is_some();
        let folders = cache_folder::usual().into_iter().chain(cache_folder::fallbacks());
        folders.map(|folder| Self::at(&folder, &key)).find(serves)
    }

    fn is_writable(&self) -> bool {
        let folder = self.path.parent().unwrap_or(&self.path);
        cache_folder::try_writing(cache_folder::nearest_existing(folder)).is_ok()
    }

    fn at(folder: &Path, key: &[&str]) -> Self {
        let hash = Sha256::digest(key.join("\0"));
        let name: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        Self { path: folder.join(name).with_extension(EXTENSION) }
    }

    /// The entry, unless it is missing or damaged.
    pub fn load(&self) -> Option<Entry> {
        if self.path.metadata().ok()?.len() > MOST_BYTES {
            return None;
        }
        let bytes = fs::read(&self.path).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        if *checksum != self.checksum(body) {
            log::debug!("{} is damaged, and will be built again", self.path.display());
            return None;
        }
        let line_end = body.iter().position(|&byte| byte == b'\n')?;
        let signatures = serde_json::from_slice(&body[..line_end]).ok()?;
        // The entries that were used longest ago are the first to go.
        let file = File::options().write(true).open(&self.path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(Entry { signatures, binary: body[line_end + 1..].to_vec() })
    }

    pub fn store(&self, entry: &Entry) {
        static FIRST_FAILURE: Once = Once::new();
        let written = atomic_file::write(&self.path, |file| {
            let mut body = serde_json::to_vec(&entry.signatures)?;
            body.push(b'\n');
            body.extend(&entry.binary);
            file.write_all(&self.checksum(&body))?;
            file.write_all(&body)
        });
        match (written, self.path.parent()) {
            (Ok(()), Some(folder)) => trim(folder, MOST_BYTES),
            (Ok(()), None) => {}
            (Err(error), _) => FIRST_FAILURE.call_once(|| {
                log::warn!(
                    "programs are not cached, so every start compiles them ({error}); set EMBERGLOW_CACHE to a folder that can be written"
                );
            }),
        }
    }

    /// It covers the file's name too, so that one entry cannot pass for another.
    fn checksum(&self, body: &[u8]) -> [u8; 32] {
        let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
        Sha256::new().chain_update(name).chain_update(body).finalize().into()
    }
}

/// Removes the oldest entries until the rest fit in `room` bytes. Other files are left alone.
fn trim(folder: &Path, mut room: u64) {
    let Ok(files) = fs::read_dir(folder) else { return };
    let mut entries: Vec<_> = files
        .filter_map(|file| {
            let path = file.ok()?.path();
            let metadata =
                path.metadata().ok().filter(|_| path.extension() == Some(EXTENSION.as_ref()))?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        })
        .collect();
    entries.sort();
    for (_, size, path) in entries.into_iter().rev() {
        match room.checked_sub(size) {
            Some(left) => room = left,
            None => drop(fs::remove_file(path)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn entry() -> Entry {
        Entry { signatures: [("step".into(), Vec::new())].into(), binary: b"\0a\nb".to_vec() }
    }

    #[test]
    fn any_changed_or_missing_byte_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = BinaryCache::at(folder.path(), &["a", "b"]);
        cache.store(&entry());
        assert_eq!(cache.load(), Some(entry()));
        let good = fs::read(&cache.path).unwrap();
        for at in 0..good.len() {
            let mut flipped = good.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &good[..at]] {
                fs::write(&cache.path, damaged).unwrap();
                assert_eq!(cache.load(), None);
            }
        }
        let other = BinaryCache::at(folder.path(), &["ab", ""]);
        fs::write(&other.path, good).unwrap();
        assert_eq!(other.load(), None);
    }

    #[test]
    fn trimming_keeps_recently_used_entries_and_foreign_files() {
        let folder = tempfile::tempdir().unwrap();
        let notes = folder.path().join("notes.txt");
        fs::write(&notes, [0; 1000]).unwrap();
        let caches = ["a", "b", "c"].map(|key| BinaryCache::at(folder.path(), &[key]));
        for (cache, second) in caches.iter().zip(1..) {
            cache.store(&entry());
            let file = File::options().write(true).open(&cache.path).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
        }
        caches[0].load().unwrap();
        trim(folder.path(), 2 * caches[0].path.metadata().unwrap().len());
        assert_eq!(caches.map(|cache| cache.path.exists()), [true, false, true]);
        assert!(notes.exists());
    }
}
