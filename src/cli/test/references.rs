//! Finds the reference images that no test claims, as a renamed scene or a lost `[test]` leaves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::search::{Found, canonical};
use crate::cli::options::SceneOptions;

/// Warns once for each scene's name. Such an image may be no reference, so it fails nothing.
pub fn warn_of_unclaimed(found: &Found, changes: &SceneOptions) {
    let scenes: HashMap<_, _> = found.scenes.iter().map(|path| (stem(path), path)).collect();
    let mut images = BTreeMap::<_, BTreeMap<_, _>>::new();
    for image in &found.images {
        if let Some(frame) = frame_of(image) {
            images.entry(stem(&image.with_extension(""))).or_default().insert(frame, image);
        }
    }
    for (stem, mut images) in images {
        let reason = if let Some(scene) = scenes.get(&stem) {
            // A scene that cannot be read gets an error of its own.
            let Some(frames) = tested_frames(scene, changes) else { continue };
            images.retain(|frame, _| !frames.contains(frame));
            format!("add the frame to `test.frames` in {}", scene.display())
        } else {
            let name = stem.file_name().unwrap_or_default().display();
            format!("it needs a {name}.toml beside it that has a [test] table")
        };
        let Some(first) = images.values().next() else { continue };
        let others = match images.len() - 1 {
            0 => String::new(),
            more => format!(" (nor {more} more of that name)"),
        };
        log::warn!("no test claims {}{others}; {reason}, or remove the image", first.display());
    }
}

/// The frames that the file lists, and those that this run has in their place.
fn tested_frames(scene: &Path, changes: &SceneOptions) -> Option<BTreeSet<u32>> {
    let versions = [changes.read(scene).ok()?, SceneOptions::default().read(scene).ok()?];
    Some(versions.into_iter().filter_map(|scene| scene.test).flat_map(|test| test.frames).collect())
}

/// The 30 of `sparks.0030.png`.
fn frame_of(image: &Path) -> Option<u32> {
    let digits = Path::new(image.file_stem()?).extension()?.to_str()?;
    digits.parse().ok().filter(|frame| format!("{frame:04}") == digits)
}

/// `path` without its extension. References lie beside a link to a scene, so only the folder is
/// resolved.
fn stem(path: &Path) -> PathBuf {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    canonical(&folder).join(path.file_stem().unwrap_or_default())
}
