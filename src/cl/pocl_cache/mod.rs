//! Keeps PoCL's kernel cache in working order.
//!
//! PoCL compiles through files in that folder and loads kernels from it, even with caching off. If
//! it cannot, it lists no device, fails a build with an empty log, or aborts. So the folder is
//! checked before PoCL starts, and PoCL is sent to another if need be.

mod entries;
mod system;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Once};
use std::time::SystemTime;

use super::cache_folder;
use crate::{Error, Result};

const VARIABLE: &str = "POCL_CACHE_DIR";
/// Enough for the largest scene, and for one program with its kernels.
const AMPLE_BYTES: u64 = 64 << 20;
const LEAST_BYTES: u64 = 4 << 20;

/// The folder that PoCL uses in this process.
pub(super) struct PoclCache {
    folder: PathBuf,
    /// Why that is not the usual one.
    relocation: Option<String>,
    /// What is wrong with it, where no other would do either.
    problem: Option<String>,
}

impl PoclCache {
    /// The first call chooses the folder, and has to come before any call to OpenCL.
    pub fn get() -> Option<&'static Self> {
        static CACHE: LazyLock<PoclCache> = LazyLock::new(PoclCache::choose);
        Some(&CACHE)
    }

    fn choose() -> Self {
        let usual = usual_folder();
        let check = |folder: &Path, bytes| {
            check_folder(folder, bytes).and_then(|()| entries::remove_damaged_programs(folder))
        };
        let Err(problem) = check(&usual, AMPLE_BYTES) else {
            return Self { folder: usual, relocation: None, problem: None };
        };
        let others = || {
            let roots = cache_folder::chosen().into_iter().chain(cache_folder::fallbacks());
            roots.map(|root| root.join("pocl"))
        };
        let with_room = |bytes| others().find(|folder| check(folder, bytes).is_ok());
        let is_tight = check(&usual, LEAST_BYTES).is_ok();
        let other = with_room(AMPLE_BYTES).or_else(|| with_room(LEAST_BYTES).filter(|_| !is_tight));
        let Some(folder) = other else {
            return Self {
                folder: usual,
                relocation: None,
                problem: (!is_tight).then_some(problem),
            };
        };
        system::set_variable(VARIABLE, folder.as_os_str());
        let relocation = format!(
            "PoCL's kernel cache {} {problem}, so {} is used. Set {VARIABLE} to choose the folder.",
            usual.display(),
            folder.display()
        );
        Self { folder, relocation: Some(relocation), problem: None }
    }

    pub fn relocation(&self) -> Option<&str> {
        self.relocation.as_deref()
    }

    /// Fails, with the cause and the remedy, if PoCL could not compile and run a program now.
    pub fn check(&self) -> Result<()> {
        let problem =
            self.problem.clone().or_else(|| check_folder(&self.folder, LEAST_BYTES).err());
        problem.map_or(Ok(()), |problem| Err(self.error(&problem)))
    }

    /// Runs `build`, which compiles one program, and sees to it that its kernels can be loaded.
    pub fn guard<T>(&self, build: impl FnOnce() -> Result<T>) -> Result<T> {
        static FIRST_BUILD: Once = Once::new();
        if let Some(relocation) = self.relocation() {
            FIRST_BUILD.call_once(|| log::warn!("{relocation}"));
        }
        // PoCL makes it only as it starts, and it may have been deleted since.
        let _ = std::fs::create_dir_all(&self.folder);
        self.check()?;
        let start = SystemTime::now();
        let built = build();
        // The disk may have filled meanwhile, and the first launch has more to write.
        self.check()?;
        entries::remove_damaged_kernels(&self.folder, start).map_err(|it| self.error(&it))?;
        built
    }

    fn error(&self, problem: &str) -> Error {
        Error::unavailable(format!(
            "PoCL's kernel cache {} {problem}. Set {VARIABLE} to an empty folder that can be \
             written and allows execution, with {} MiB free. The cache may be deleted at any time.",
            self.folder.display(),
            AMPLE_BYTES >> 20
        ))
    }
}

/// As PoCL finds it.
fn usual_folder() -> PathBuf {
    let named = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    named(VARIABLE).unwrap_or_else(|| {
        let home = || env::var_os("HOME").map(|home| Path::new("/").join(home).join(".cache"));
        named("XDG_CACHE_HOME").or_else(home).unwrap_or("/tmp".into()).join("pocl/kcache")
    })
}

/// The error completes a sentence about the folder. Nothing is created, as there may be no PoCL.
fn check_folder(folder: &Path, bytes: u64) -> Result<(), String> {
    let existing = cache_folder::nearest_existing(folder);
    let volume = system::FileSystem::of(existing);
    if let Some(free) = volume.free_bytes.filter(|&free| free < bytes) {
        return Err(format!("is on a disk that is full or nearly so ({} KiB free)", free >> 10));
    }
    cache_folder::try_writing(existing).map_err(|error| format!("cannot be written ({error})"))?;
    if volume.is_noexec {
        return Err("is on a file system that is mounted `noexec`".into());
    }
    Ok(())
}
