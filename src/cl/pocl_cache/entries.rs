//! Finds the files in PoCL's cache that are cut short or overwritten, and removes them. PoCL aborts
//! on such a file, and compiles a missing one again.
//!
//! A program is `XX/HASH/program.bc`, and its kernels are `XX/HASH/KERNEL/SHAPE/KERNEL.so`. PoCL
//! writes both under another name first, so a file that is not whole is not being written.
//! Errors complete a sentence about the cache.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::system;

/// The coarsest times that file systems keep.
const TIME_RESOLUTION: Duration = Duration::from_secs(2);

/// Also fails if a part of the cache is closed to this user, as after a run with `sudo`.
pub(super) fn remove_damaged_programs(cache: &Path) -> Result<(), String> {
    for prefix in prefixes(cache) {
        check_access(&prefix)?;
        for program in folders(&prefix) {
            check_access(&program)?;
            remove_unless(&program.join("program.bc"), is_whole_bitcode)?;
        }
    }
    Ok(())
}

/// Looks only at the programs that were built `since` then, as a cache has many thousand kernels.
pub(super) fn remove_damaged_kernels(cache: &Path, since: SystemTime) -> Result<(), String> {
    let was_built = |program: &PathBuf| {
        let touched = program.join("last_accessed").metadata().and_then(|it| it.modified());
        touched.map_or(true, |time| time + TIME_RESOLUTION >= since)
    };
    let programs = prefixes(cache).flat_map(|prefix| folders(&prefix)).filter(was_built);
    for kernel in programs.flat_map(|program| folders(&program)) {
        let mut library = kernel.file_name().unwrap_or_default().to_owned();
        library.push(".so");
        for shape in folders(&kernel) {
            remove_unless(&shape.join(&library), is_whole_elf)?;
        }
    }
    Ok(())
}

/// The folders named for the first two letters of a hash. The cache may hold other things too.
fn prefixes(cache: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folders(cache).filter(|folder| {
        matches!(
            folder.file_name().map(|it| it.as_encoded_bytes()),
            Some([b'A'..=b'P', b'A'..=b'P'])
        )
    })
}

fn folders(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir())).map(|entry| entry.path())
}

fn check_access(folder: &Path) -> Result<(), String> {
    // Another process may have removed it since it was listed.
    if system::may_change(folder) || !folder.exists() {
        return Ok(());
    }
    Err(format!("has a folder that cannot be written ({})", folder.display()))
}

fn remove_unless(path: &Path, is_whole: fn(&File) -> io::Result<bool>) -> Result<(), String> {
    let removed = match File::open(path).and_then(|file| is_whole(&file)) {
        Ok(true) => return Ok(()),
        Ok(false) => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => fs::remove_file(path),
        Err(error) => Err(error),
    };
    match removed {
        Ok(()) => log::info!("{} was damaged, and will be built again", path.display()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(format!("has an unusable file ({}: {error})", path.display())),
    }
    Ok(())
}

fn bytes_at<const N: usize>(file: &File, offset: u64) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, offset)?;
    Ok(bytes)
}

/// LLVM bitcode is a magic number and then blocks, each with its length in 32-bit words.
fn is_whole_bitcode(file: &File) -> io::Result<bool> {
    const ENTER_SUBBLOCK: u8 = 1;
    let (length, mut offset) = (file.metadata()?.len(), 4);
    if bytes_at(file, 0)? != *b"BC\xC0\xDE" {
        return Ok(false);
    }
    loop {
        let [abbreviation, _, _, _, words @ ..] = bytes_at::<8>(file, offset)?;
        offset += 8 + 4 * u64::from(u32::from_le_bytes(words));
        if abbreviation & 3 != ENTER_SUBBLOCK || offset > length {
            return Ok(false);
        }
        if offset == length {
            return Ok(true);
        }
    }
}

/// A linker writes an ELF file's table of sections last, and its last section has a type.
fn is_whole_elf(file: &File) -> io::Result<bool> {
    const SECTION_HEADER: usize = 64;
    if bytes_at(file, 0)? != *b"\x7FELF" {
        return Ok(false);
    }
    let table = u64::from_ne_bytes(bytes_at(file, 0x28)?);
    let Some(last) = u16::from_ne_bytes(bytes_at(file, 0x3C)?).checked_sub(1) else {
        return Ok(false);
    };
    if table > file.metadata()?.len() {
        return Ok(false);
    }
    let header: [u8; SECTION_HEADER] =
        bytes_at(file, table + u64::from(last) * SECTION_HEADER as u64)?;
    Ok(header[4..8] != [0; 4])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_removed_wherever_it_is_cut_and_other_files_stay() {
        let mut whole = vec![1; 3 * 64];
        whole[..4].copy_from_slice(b"\x7FELF");
        whole[0x28..0x30].copy_from_slice(&64u64.to_ne_bytes());
        whole[0x3C..0x3E].copy_from_slice(&2u16.to_ne_bytes());
        let cache = tempfile::tempdir().unwrap();
        let survives = |path: &str, bytes: &[u8]| {
            let path = cache.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, bytes).unwrap();
            remove_damaged_kernels(cache.path(), SystemTime::now()).unwrap();
            path.exists()
        };
        let library = "AP/HASH/step/1-1-1/step.so";
        assert!(survives(library, &whole));
        assert!((0..whole.len()).all(|length| !survives(library, &whole[..length])));
        assert!(!survives(library, &[&whole[..100], &[0; 92]].concat()));
        assert!(survives("AP/HASH/step/1-1-1/notes.so", b""));
        assert!(survives("mine/HASH/step/1-1-1/step.so", b""));
    }
}
