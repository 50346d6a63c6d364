//! The panel's edits, made in the scene's own text, so that what runs is what Save writes.

use std::io::{self, ErrorKind, Write};
use std::iter::once;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value};

use crate::platform::shutdown;
use crate::scene::tidy;
use crate::{Error, Place, Result, Scene, atomic_file};

/// Sets a key, or with null removes it. The index after a list's last adds an entry.
#[derive(Clone)]
pub(super) struct Edit {
    pub keys: Vec<String>,
    pub value: Json,
}

impl Edit {
    /// Whether it cannot change how any of the scene's files is read.
    pub fn keeps_files(&self) -> bool {
        let is_text = self.value.as_str().is_some_and(|text| !text.starts_with('#'));
        match self.keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["camera" | "picture" | "light", ..] | ["system", _, "parameters", _] => true,
            ["system", _, "draw", _] => {
                !(is_text || self.value.is_null() || self.value.is_object())
            }
            _ => false,
        }
    }

    /// The edits that carry this one out. Systems that pull each other share one set of keys.
    fn spread_over(&self, scene: &Scene) -> Vec<Self> {
        let pulling =
            || scene.system.iter().enumerate().filter_map(|(at, it)| Some((at, it.nbody()?)));
        let of_system = |index: &str, key: &str, value: &Json| Self {
            keys: ["system", index, "interaction", key].map(String::from).into(),
            value: value.clone(),
        };
        match self.keys.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["system", index, "interaction", key]
                if pulling().any(|(at, _)| at.to_string() == index) =>
            {
                pulling().map(|(at, _)| of_system(&at.to_string(), key, &self.value)).collect()
            }
            ["system", index, "interaction"] if self.value["type"] == "nbody" => {
                let shared = pulling().next().map(|(_, nbody)| json!(nbody)).unwrap_or_default();
                let keys = shared.as_object().into_iter().flatten();
                once(self.clone()).chain(keys.map(|(key, to)| of_system(index, key, to))).collect()
            }
            _ => vec![self.clone()],
        }
    }
}

/// `scene` after `edit`. Any `--set` becomes part of the text, or it would undo the edit.
pub(super) fn edited(scene: &Scene, edit: &Edit) -> Result<Scene> {
    let origin = scene.origin();
    let text = text_of(scene, &edit.spread_over(scene))?;
    Scene::read(&origin.name, &text, origin.file.as_deref(), &[])
}

/// Writes `draft` over its file, unless that is no longer `saved`. A scene with no file gets a new
/// one in the current folder. Returns the file, and the scene as it holds it.
pub(super) fn save(draft: &Scene, saved: &Scene, name: &str) -> Result<(PathBuf, Scene)> {
    let text = text_of(draft, &[])?;
    let _delay = shutdown::delay();
    let path = match &draft.origin().file {
        Some(path) => replace(path, &saved.origin().text, &text).map(|()| path.clone())?,
        None => create(name, &text).map_err(|cause| Error::file("write", name, cause))?,
    };
    let scene = Scene::read(&path.display().to_string(), &text, Some(&path), &[])?;
    Ok((path, scene))
}

fn replace(path: &Path, expected: &str, text: &str) -> Result<()> {
    let failure = |cause| Error::file("write", path, cause);
    if path.exists() && crate::files::read_text(path, u64::MAX)? != expected {
        let message = "not saved, because another program has changed the file; mend it there";
        return Err(Error::input(Place::named(path), message));
    }
    // A link stays a link, and the file keeps its permissions.
    let target = path.canonicalize().unwrap_or(path.into());
    let permissions = target.metadata().ok().map(|file| file.permissions());
    if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(failure(ErrorKind::PermissionDenied.into()));
    }
    atomic_file::write(&target, |out| {
        permissions.map_or(Ok(()), |permissions| out.get_ref().set_permissions(permissions))?;
        out.write_all(text.as_bytes())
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

/// Whether the scene's text gives this key in quotes.
pub(super) fn is_quoted(scene: &Scene, keys: &[String]) -> bool {
    let Ok(document) = scene.origin().text.parse::<DocumentMut>() else { return false };
    let found = keys.iter().try_fold(document.as_item(), |item, key| match key.parse::<usize>() {
        Ok(index) => item.get(index),
        Err(_) => item.get(key),
    });
    found.is_some_and(Item::is_str)
}

fn text_of(scene: &Scene, edits: &[Edit]) -> Result<String> {
    let origin = scene.origin();
    let wrong = |message: String| Error::input(Place::named(&origin.name), message);
    let mut document =
        origin.text.parse::<DocumentMut>().map_err(|error| wrong(error.to_string()))?;
    let overrides = origin.overrides.iter().filter_map(|assignment| {
        let (path, text) = assignment.split_once('=')?;
        let keys = path.trim().split(['.', '[', ']']).filter(|key| !key.is_empty());
        Some((keys.collect(), Some(text.trim().parse().unwrap_or_else(|_| text.trim().into()))))
    });
    let edits = edits
        .iter()
        .map(|edit| (edit.keys.iter().map(String::as_str).collect(), toml(&edit.value)));
    for (keys, value) in overrides.chain(edits) {
        let keys: Vec<&str> = keys;
        if let [table, _, ..] = keys[..] {
            document.entry(table).or_insert_with(|| Table::new().into());
        }
        set(document.as_item_mut(), &keys, value)
            .ok_or_else(|| wrong(format!("`{}` cannot be changed here", keys.join("."))))?;
    }
    let text = document.to_string();
    Ok(match origin.text.contains("\r\n") {
        true => text.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => text,
    })
}

fn toml(value: &Json) -> Option<Value> {
    Some(match tidy(value) {
        Json::Null => return None,
        Json::Bool(value) => value.into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64()?.into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().filter_map(toml).collect(),
        Json::Object(keys) => keys.iter().filter_map(|(key, v)| Some((key, toml(v)?))).collect(),
    })
}

fn set(item: &mut Item, keys: &[&str], value: Option<Value>) -> Option<()> {
    let Some((&key, rest)) = keys.split_first() else {
        return value.map(|value| replace_item(item, value));
    };
    // A word stands for a table of that type.
    if let Some(word) = item.as_str().map(str::to_owned) {
        replace_item(item, [("type", word)].into_iter().collect());
    }
    let Some(table) = item.as_table_like_mut() else { return set_in_list(item, key, rest, value) };
    let is_new = !table.contains_key(key);
    if value.is_none() && (rest.is_empty() || is_new) {
        table.remove(key);
    } else {
        let empty: Item =
            if rest == ["0"] { Array::new().into() } else { InlineTable::new().into() };
        set(table.entry(key).or_insert(empty), rest, value)?;
        if !is_new {
            return Some(());
        }
    }
    // The space before the brace belongs to what was the last value.
    if let Some(table) = item.as_inline_table_mut().filter(|t| t.to_string().lines().count() == 1) {
        table.fmt();
    }
    Some(())
}

fn set_in_list(list: &mut Item, key: &str, rest: &[&str], value: Option<Value>) -> Option<()> {
    let entries: Vec<_> = (0..).map_while(|index: usize| list.get(index)).collect();
    let is_called =
        |entry: &&Item| entry.get("name").or(entry.get("type")).and_then(Item::as_str) == Some(key);
    let index = key.parse().ok().or_else(|| entries.iter().position(is_called))?;
    let count = entries.len();
    match (list, value) {
        (Item::ArrayOfTables(tables), None) if rest.is_empty() && index < count => {
            drop(tables.remove(index))
        }
        (Item::Value(Value::Array(items)), None) if rest.is_empty() && index < count => {
            drop(items.remove(index))
        }
        (Item::ArrayOfTables(tables), Some(Value::InlineTable(table))) if index == count => {
            tables.push(table.into_table());
        }
        (Item::Value(Value::Array(items)), Some(value)) if index == count => items.push(value),
        (list, value) => set(list.get_mut(index)?, rest, value)?,
    }
    Some(())
}

/// Keeps the comments around `item`, and a table's heading.
fn replace_item(item: &mut Item, mut value: Value) {
    match (item, &value) {
        (Item::Table(table), Value::InlineTable(keys)) => {
            table.clear();
            table.extend(keys.iter().map(|(key, value)| (key, value.clone())));
            table.fmt();
        }
        (item, _) => {
            *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = value.into();
        }
    }
}

#[cfg(test)]
mod tests;
