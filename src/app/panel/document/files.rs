//! Writes a scene's text to its file, or to another.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{DocumentMut, Item, KeyMut};

use super::{document_of, replace_item, text_of};
use crate::platform::shutdown;
use crate::{Error, Place, Result, Scene, atomic_file};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Writes `draft` over its file, unless that is no longer `saved`. A scene with no file gets a new
/// one in the current folder. Returns the file, and the scene as it holds it.
pub(in crate::app::panel) fn save(
    draft: &Scene,
    saved: &Scene,
    name: &str,
) -> Result<(PathBuf, Scene)> {
    let text = whole_text(draft)?;
    let _delay = shutdown::delay();
    let path = match &draft.source().file {
        Some(path) => replace(path, &saved.source().text, &text).map(|()| path.clone())?,
        None => create(name, &text).map_err(|cause| Error::file("write", name, cause))?,
    };
    let scene = Scene::read(&path.display().to_string(), &text, Some(&path), &[])?;
    Ok((path, scene))
}

fn replace(path: &Path, expected: &str, text: &str) -> Result<()> {
    if path.exists() && crate::files::read_text(path, u64::MAX)? != expected {
        let message = "not saved, because another program has changed the file; mend it there";
        return Err(Error::input(Place::named(path), message));
    }
    write(path, text)
}

/// A link stays a link, and a file keeps its permissions and its byte-order mark.
fn write(path: &Path, text: &str) -> Result<()> {
    let target = path.canonicalize().unwrap_or(path.into());
    let permissions = target.metadata().ok().map(|file| file.permissions());
    if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(Error::file("write", path, ErrorKind::PermissionDenied.into()));
    }
    let mut start = [0; BYTE_ORDER_MARK.len()];
    let read_start = |mut file: std::fs::File| file.read_exact(&mut start);
    let is_read = target.is_file() && std::fs::File::open(&target).and_then(read_start).is_ok();
    let mark = if is_read && start == BYTE_ORDER_MARK.as_bytes() { BYTE_ORDER_MARK } else { "" };
    atomic_file::write(&target, |out| {
        permissions.map_or(Ok(()), |permissions| out.get_ref().set_permissions(permissions))?;
        write!(out, "{mark}{text}")
    })
}

fn create(name: &str, text: &str) -> io::Result<PathBuf> {
    let mut path = PathBuf::from(format!("{name}.toml"));
    let mut draft = atomic_file::draft_beside(&path)?;
    draft.write_all(text.as_bytes())?;
    for number in 2.. {
        match draft.persist_noclobber(&path) {
            Ok(_) => break,
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
            Err(failure) => return Err(failure.error),
        }
        path = format!("{name}-{number}.toml").into();
    }
    Ok(path)
}

/// Writes `draft` to `path`, over what is there. Returns the scene as that file holds it.
pub(in crate::app::panel) fn save_as(draft: &Scene, path: &Path) -> Result<Scene> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let text = moved_text(&whole_text(draft)?, folder_of(draft), folder);
    let _delay = shutdown::delay();
    write(path, &text)?;
    Scene::read(&path.display().to_string(), &text, Some(path), &[])
}

/// With any `--set` in it, and otherwise as it is.
fn whole_text(scene: &Scene) -> Result<String> {
    let source = scene.source();
    match source.overrides.is_empty() {
        true => Ok(source.text.clone()),
        false => Ok(text_of(&document_of(scene)?, &source.text)),
    }
}

/// What the paths in `scene` are relative to.
pub(in crate::app::panel) fn folder_of(scene: &Scene) -> &Path {
    scene.source().file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
}

/// How a scene in `folder` names the file at `path`.
pub(in crate::app::panel) fn relative_path(path: &Path, folder: &Path) -> String {
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let (Some(from), Some(to)) = (real(folder), path.parent().and_then(real)) else {
        return std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into();
    };
    let to = to.join(path.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    // It is on another drive.
    if shared == 0 {
        return to.to_string_lossy().into();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared));
    Vec::from_iter(parts.map(|part| part.as_os_str().to_string_lossy())).join("/")
}

/// The `text` of a scene in the folder `from`, naming the same files from the folder `to`.
pub(in crate::app::panel) fn moved_text(text: &str, from: &Path, to: &Path) -> String {
    struct Mover<'a> {
        from: &'a Path,
        to: &'a Path,
        has_changed: bool,
    }

    impl VisitMut for Mover<'_> {
        fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
            let is_name = ["name", "system", "key", "type"].contains(&key.get());
            if let Some(old) = item.as_str().filter(|it| !is_name && Path::new(it).is_relative())
                && self.from.join(old).is_file()
                && self.from.join(old).canonicalize().ok() != self.to.join(old).canonicalize().ok()
            {
                let new = relative_path(&self.from.join(old), self.to);
                replace_item(item, new.into());
                self.has_changed = true;
            }
            visit_mut::visit_table_like_kv_mut(self, key, item);
        }
    }

    let Ok(mut document) = text.parse::<DocumentMut>() else { return text.into() };
    let mut mover = Mover { from, to, has_changed: false };
    mover.visit_document_mut(&mut document);
    if mover.has_changed { text_of(&document, text) } else { text.into() }
}
