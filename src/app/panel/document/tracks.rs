//! Keeps each `[[animate]]` on its key while systems and forces are renamed, moved and removed.

use toml_edit::DocumentMut;

use super::{Edit, apply, read};
use crate::scene::KeyFinder;
use crate::{Result, Scene};

/// Where the key at `path` is after `edit`, unless that removes an entry which holds it.
pub(super) fn after_edit(mut path: Vec<String>, edit: &Edit) -> Option<Vec<String>> {
    let (last, list) = edit.keys.split_last()?;
    let index = path.get(list.len()).and_then(|index| index.parse::<usize>().ok());
    if let (Ok(removed), Some(index)) = (last.parse::<usize>(), index)
        && edit.value.is_null()
        && path.starts_with(list)
    {
        if index == removed {
            return None;
        }
        path[list.len()] = (index - usize::from(index > removed)).to_string();
    }
    Some(path)
}

/// `document` has been changed from that of `before`, and `new_path` says where each key went.
/// The tracks of keys that are gone are removed.
pub(super) fn follow(
    before: &Scene,
    document: &mut DocumentMut,
    new_path: impl Fn(Vec<String>) -> Option<Vec<String>>,
) -> Result<()> {
    if before.animate.is_empty() {
        return Ok(());
    }
    let mut still = document.clone();
    still.remove("animate");
    let after = read(before, &still)?;
    let (old_keys, new_keys) = (KeyFinder::new(before), KeyFinder::new(&after));
    for (index, animate) in before.animate.iter().enumerate().rev() {
        let path = old_keys.find(&animate.key).ok().and_then(&new_path);
        let edit = match path.filter(|path| new_keys.find(&path.join(".")).is_ok()) {
            Some(path) if new_keys.find(&animate.key).as_ref() == Ok(&path) => continue,
            Some(path) => Edit::new(&format!("animate.{index}.key"), name_of_key(&after, &path)),
            None => Edit::removal(&format!("animate.{index}")),
        };
        apply(before, document, &edit)?;
    }
    Ok(())
}

/// The key at `path`, with its system's name where that can stand in a key.
pub(in crate::app::panel) fn name_of_key(scene: &Scene, path: &[String]) -> String {
    let mut parts = path.to_vec();
    if let [table, entry, ..] = &mut parts[..]
        && table == "system"
        && let Some(name) =
            entry.parse().ok().and_then(|at: usize| scene.system.get(at)?.name.clone())
        && !(name.is_empty() || name.contains(['.', '[', ']']) || name.parse::<usize>().is_ok())
    {
        *entry = name;
    }
    parts.join(".")
}
