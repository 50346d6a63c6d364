mod distance;
mod export;
mod gltf;
mod grids;
mod input;
mod mesh;
mod ply;
mod remedies;
mod table;
mod unsupported;

use std::path::Path;

use super::*;
use crate::Result;

// The readers, for files on the disk.

fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    AssetSource::default().read_bytes(path, limit_bytes)
}

fn read_particles(path: &Path, columns: Option<&[String]>) -> Result<PointCloud> {
    super::read_particles(&AssetSource::default(), path, columns)
}

fn read_mesh(path: &Path) -> Result<Mesh> {
    super::read_mesh(&AssetSource::default(), path).map(|(mesh, _)| mesh)
}

fn read_image(path: &Path) -> Result<Bitmap> {
    super::read_image(&AssetSource::default(), path)
}

fn read_heights(path: &Path) -> Result<Grid<f32>> {
    super::read_heights(&AssetSource::default(), path)
}

fn read_vector_field(path: &Path) -> Result<Grid<glam::Vec3>> {
    super::read_vector_field(&AssetSource::default(), path)
}

/// What `read` makes of a file with these contents.
fn with_file<T>(name: &str, contents: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    read(&path)
}

fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<PointCloud> {
    with_file(name, contents, |path| read_particles(path, None))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {words:?}") };
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} in: {message}");
    assert_eq!(error.exit_status(), 2);
}

#[track_caller]
fn assert_warned(warnings: &[String], words: &[&str]) {
    let has_words = |warning: &String| words.iter().all(|word| warning.contains(word));
    assert!(matches!(warnings, [only] if has_words(only)), "{words:?} in: {warnings:?}");
}

/// Runs `read` on many slightly damaged copies of a file. It must name the file, and not panic.
fn survives_damage<T>(name: &str, original: &[u8], read: impl Fn(&Path) -> Result<T>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..300 {
        let mut bytes = original.to_vec();
        let at = random.usize(..bytes.len());
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.u8(..),
            2 => bytes[at] = random.choice(*b"0123456789-,\"\n #").unwrap(),
            _ => drop(bytes.remove(at)),
        }
        if let Err(error) = with_file(name, bytes, &read) {
            assert!(error.to_string().contains(name), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 0);
}
