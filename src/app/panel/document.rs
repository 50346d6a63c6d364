//! The panel's edits, made in the scene's own text, so that what runs is what Save writes.

mod consequences;
mod files;
mod systems;
#[cfg(test)]
mod tests;
mod tracks;

pub(super) use files::{folder_of, moved_text, relative_path, save, save_as};
use serde_json::Value as Json;
pub(super) use systems::{with_moved_system, with_sub_emitter, with_systems};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};
pub(super) use tracks::name_of_key;

use crate::scene::tidy;
use crate::{Error, Place, Result, Scene};

/// Sets a key, or with null removes it. The index after a list's last adds an entry.
#[derive(Clone)]
pub(super) struct Edit {
    pub keys: Vec<String>,
    pub value: Json,
    /// Whether it goes in before the entry of a list that it names.
    pub is_insertion: bool,
}

impl Edit {
    /// `key` is such as `system.0.emit.rate`.
    pub fn new(key: &str, value: impl Into<Json>) -> Self {
        let keys = key.split('.').map(String::from).collect();
        Self { keys, value: value.into(), is_insertion: false }
    }

    pub fn removal(key: &str) -> Self {
        Self::new(key, Json::Null)
    }

    fn path(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }
}

/// `scene` after `edits`, and after what they entail.
pub(super) fn edited(scene: &Scene, edits: &[Edit]) -> Result<Scene> {
    let wanted = edits.iter().flat_map(|edit| consequences::of(edit, scene));
    let (mut document, mut edits) = (document_of(scene)?, Vec::new());
    for edit in wanted {
        apply(scene, &mut document, &edit)?;
        let remedies = consequences::reconcile_draw(scene, &mut document, &edit)?;
        edits.extend(std::iter::once(edit).chain(remedies));
    }
    let changes_keys = |edit: &Edit| {
        let is_name = edit.keys.last().is_some_and(|key| key == "name");
        edit.keys[0] != "animate" && (edit.value.is_null() || edit.value.is_object() || is_name)
    };
    if edits.iter().any(changes_keys) {
        let new_path = |path| edits.iter().try_fold(path, tracks::after_edit);
        tracks::follow(scene, &mut document, new_path)?;
    }
    read(scene, &document)
}

/// Another version of `scene`.
pub(super) fn with_text(scene: &Scene, text: &str, overrides: &[String]) -> Result<Scene> {
    Scene::read(&scene.source().name, text, scene.source().file.as_deref(), overrides)
}

/// Whether the scene's text gives this key in quotes.
pub(super) fn is_quoted(scene: &Scene, keys: &[String]) -> bool {
    let Ok(document) = scene.source().text.parse::<DocumentMut>() else { return false };
    let found = keys.iter().try_fold(document.as_item(), |item, key| match key.parse::<usize>() {
        Ok(index) => item.get(index),
        Err(_) => item.get(key),
    });
    found.is_some_and(Item::is_str)
}

fn wrong(scene: &Scene, message: String) -> Error {
    Error::input(Place::named(&scene.source().name), message)
}

fn parse(scene: &Scene, text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| wrong(scene, error.to_string()))
}

/// Any `--set` becomes part of it, or it would undo the edits.
fn document_of(scene: &Scene) -> Result<DocumentMut> {
    let mut document = parse(scene, &scene.source().text)?;
    for (path, text) in scene.source().overrides.iter().filter_map(|it| it.split_once('=')) {
        let keys = Vec::from_iter(path.trim().split(['.', '[', ']']).filter(|key| !key.is_empty()));
        let value = text.trim().parse().unwrap_or_else(|_| text.trim().into());
        set_from_root(scene, &mut document, &keys, Some(value))?;
    }
    Ok(document)
}

/// With the line ends that `like` has.
fn text_of(document: &DocumentMut, like: &str) -> String {
    let text = document.to_string();
    if like.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

fn read(scene: &Scene, document: &DocumentMut) -> Result<Scene> {
    with_text(scene, &text_of(document, &scene.source().text), &[])
}

fn apply(scene: &Scene, document: &mut DocumentMut, edit: &Edit) -> Result<()> {
    let (keys, value) = (edit.path(), toml(&edit.value));
    if edit.is_insertion && insert(document.as_item_mut(), &keys, value.clone()).is_some() {
        return Ok(());
    }
    set_from_root(scene, document, &keys, value)
}

fn set_from_root(
    scene: &Scene,
    document: &mut DocumentMut,
    keys: &[&str],
    value: Option<Value>,
) -> Result<()> {
    // What is new at the top gets a heading.
    if let ([table, next, ..], Some(_)) = (keys, &value) {
        let empty = if *next == "0" { ArrayOfTables::new().into() } else { Table::new().into() };
        document.entry(table).or_insert(empty);
    }
    set(document.as_item_mut(), keys, value)
        .ok_or_else(|| wrong(scene, format!("`{}` cannot be changed here", keys.join("."))))
}

fn insert(root: &mut Item, keys: &[&str], value: Option<Value>) -> Option<()> {
    let (index, way) = keys.split_last()?;
    let list = way.iter().try_fold(root, |item, key| match key.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => item.as_table_like_mut()?.get_mut(key),
    });
    let (items, index) = (list?.as_array_mut()?, index.parse::<usize>().ok()?);
    items.insert(index.min(items.len()), value?);
    space_evenly(items);
    Some(())
}

/// The space after a comma belongs to the next entry, so it is lost or left over when the first changes.
fn space_evenly(items: &mut Array) {
    if !items.to_string().contains('\n') {
        items.fmt();
    }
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
            items.remove(index);
            space_evenly(items);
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
