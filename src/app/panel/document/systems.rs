//! Adds, copies and moves whole systems, with their comments, their keyframes and the models that they are born on.

use serde_json::json;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::consequences::pinned_names;
use super::{Edit, apply, document_of, name_of_key, parse, read, tracks, wrong};
use crate::scene::{KeyFinder, Model, Shape, Trigger};
use crate::{Result, Scene};

const SUB_EMITTER: &str = r##"version = 1

[[system]]
name = "sub-emitter"
emit = { lifetime = [0.3, 0.7], speed = [0.3, 1.2], spread = 180 }
draw = { color = "#ffe0a0", intensity = 3, size = 0.025, alpha_over_life = [1, 0] }
"##;

/// `scene` with copies of some systems of `other`, from the index `at` on. They get free names.
pub(in crate::app::panel) fn with_systems(
    scene: &Scene,
    other: &Scene,
    indices: &[usize],
    at: usize,
) -> Result<Scene> {
    let mut document = document_of(scene)?;
    insert_systems(scene, &mut document, other, indices, at)?;
    let models = insert_models(scene, &mut document, other, indices)?;
    let mut copy = read(scene, &document)?;
    let finder = KeyFinder::new(other);
    let mut count = copy.animate.len();
    for animate in &other.animate {
        let Ok(mut path) = finder.find(&animate.key) else { continue };
        let (copied, first) = match path[0].as_str() {
            "system" => (indices, at),
            "model" => (&models[..], scene.model.len()),
            _ => continue,
        };
        let place = copied.iter().position(|index| path[1] == index.to_string());
        let Some(place) = place else { continue };
        path[1] = (first + place).to_string();
        let mut table = json!(animate);
        table["key"] = name_of_key(&copy, &path).into();
        apply(scene, &mut document, &Edit::new(&format!("animate.{count}"), table))?;
        count += 1;
    }
    if count > copy.animate.len() {
        copy = read(scene, &document)?;
    }
    Ok(copy)
}

/// `scene` with a new system after `parent`, whose births come from it.
pub(in crate::app::panel) fn with_sub_emitter(
    scene: &Scene,
    parent: usize,
    on: Trigger,
) -> Result<Scene> {
    let mut document = document_of(scene)?;
    insert_systems(scene, &mut document, &Scene::parse(SUB_EMITTER)?, &[0], parent + 1)?;
    let mut from = json!({"system": scene.system[parent].name_at(parent), "on": on});
    if on != Trigger::Travel {
        from["count"] = 8.into();
    }
    apply(scene, &mut document, &Edit::new(&format!("system.{}.emit.from", parent + 1), from))?;
    if on == Trigger::Collision && scene.system[parent].collider.is_empty() {
        let ground = Edit::new(&format!("system.{parent}.collider.0"), json!({"type": "plane"}));
        apply(scene, &mut document, &ground)?;
    }
    read(scene, &document)
}

pub(in crate::app::panel) fn with_moved_system(
    scene: &Scene,
    from: usize,
    to: usize,
) -> Result<Scene> {
    let mut document = document_of(scene)?;
    pinned_names(scene, from.min(to)).try_for_each(|edit| apply(scene, &mut document, &edit))?;
    let mut order = Vec::from_iter(0..scene.system.len());
    let moved = order.remove(from);
    order.insert(to, moved);
    let tables = systems_of(scene, &mut document)?;
    *tables = order.iter().filter_map(|&index| tables.get(index).cloned()).collect();
    renumber(&mut document, None);
    follow_systems(scene, &mut document, |old| order.iter().position(|&index| index == old))?;
    read(scene, &document)
}

/// Copies the models that those systems of `other` are born on and `scene` lacks, and returns their indices.
fn insert_models(
    scene: &Scene,
    document: &mut DocumentMut,
    other: &Scene,
    systems: &[usize],
) -> Result<Vec<usize>> {
    let is_needed = |model: &Model| {
        let is_born_on_it = |&system: &usize| match &other.system[system].emit.shape {
            Some(Shape::Model(shape)) => model.name.as_ref() == Some(&shape.name),
            _ => false,
        };
        systems.iter().any(is_born_on_it) && scene.model.iter().all(|it| it.name != model.name)
    };
    let needed = Vec::from_iter((0..other.model.len()).filter(|&it| is_needed(&other.model[it])));
    let plain = json!(Model::default());
    for (place, &index) in needed.iter().enumerate() {
        let mut table = json!(other.model[index]);
        if let Some(keys) = table.as_object_mut() {
            keys.retain(|key, value| *value != plain[key]);
        }
        apply(scene, document, &Edit::new(&format!("model.{}", scene.model.len() + place), table))?;
    }
    Ok(needed)
}

fn insert_systems(
    scene: &Scene,
    document: &mut DocumentMut,
    other: &Scene,
    indices: &[usize],
    at: usize,
) -> Result<()> {
    pinned_names(scene, at).try_for_each(|edit| apply(scene, document, &edit))?;
    let mut originals = match other.source().overrides.is_empty() {
        true => parse(scene, &other.source().text.replace("\r\n", "\n"))?,
        false => document_of(other)?,
    };
    let originals = systems_of(other, &mut originals)?;
    let tables = systems_of(scene, document)?;
    let start = tables.iter().filter_map(Table::position).min().unwrap_or(isize::MAX / 2);
    for (place, table) in indices.iter().filter_map(|&index| originals.get(index)).enumerate() {
        let mut table = table.clone();
        // It may have been the first thing in its file.
        let above = table.decor().prefix().and_then(|text| text.as_str()).unwrap_or("").to_owned();
        table.decor_mut().set_prefix(format!("\n{}", above.trim_start()));
        tables.insert(at + place, table);
    }
    renumber(document, Some(start));

    let (mut taken, old_names) = (scene.system_names(), other.system_names());
    let first_new = taken.len();
    for &index in indices {
        taken.push(free_name(&old_names[index], &taken));
    }
    let parents = other.parents().0;
    for (place, &index) in indices.iter().enumerate() {
        let mut set = |key: &str, old: Option<&String>, new: &String| match old == Some(new) {
            true => Ok(()),
            false => apply(
                scene,
                document,
                &Edit::new(&format!("system.{}.{key}", at + place), new.as_str()),
            ),
        };
        set("name", other.system[index].name.as_ref(), &taken[first_new + place])?;
        if let Some(parent) = indices.iter().position(|&it| Some(it) == parents[index]) {
            set("emit.from.system", Some(&old_names[indices[parent]]), &taken[first_new + parent])?;
        }
    }
    follow_systems(scene, document, |old| Some(if old < at { old } else { old + indices.len() }))
}

/// `name`, or else with the first number that is not `taken` in place of its own.
fn free_name(name: &str, taken: &[String]) -> String {
    let stem = name.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok());
    let numbered = (2..).map(|number| format!("{} {number}", stem.map_or(name, |(stem, _)| stem)));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

fn follow_systems(
    scene: &Scene,
    document: &mut DocumentMut,
    new_index: impl Fn(usize) -> Option<usize>,
) -> Result<()> {
    tracks::follow(scene, document, |mut path| {
        if path[0] == "system" {
            path[1] = new_index(path[1].parse().ok()?)?.to_string();
        }
        Some(path)
    })
}

/// They get headings, if they were written in brackets.
fn systems_of<'a>(scene: &Scene, document: &'a mut DocumentMut) -> Result<&'a mut ArrayOfTables> {
    if !document.get("system").is_some_and(Item::is_array_of_tables) {
        let tables = document.remove("system").and_then(|item| item.into_array_of_tables().ok());
        document.insert("system", tables.unwrap_or_default().into());
    }
    let tables = document.get_mut("system").and_then(Item::as_array_of_tables_mut);
    tables.ok_or_else(|| wrong(scene, "`system` cannot be changed here".into()))
}

/// A table is written at its position, whatever its place in a list. This puts the systems in the
/// list's order, each with its own tables, from the position `start` or else where the first was.
fn renumber(document: &mut DocumentMut, start: Option<isize>) {
    let Some(systems) = document.get_mut("system").and_then(Item::as_array_of_tables_mut) else {
        return;
    };
    let start =
        start.or(systems.iter().filter_map(Table::position).min()).unwrap_or(isize::MAX / 2);
    let mut next = start;
    for system in systems.iter_mut() {
        // One that has no position follows the table before it.
        let (mut positions, mut last) = (Vec::new(), isize::MIN);
        each_table(system, &mut |table| {
            last = table.position().unwrap_or(last);
            positions.push((last, positions.len()));
        });
        let mut sorted = positions.clone();
        sorted.sort_unstable();
        let mut ranks = positions.iter().map(|own| sorted.partition_point(|other| other < own));
        each_table(system, &mut |table| {
            table.set_position(ranks.next().map(|it| next + it as isize))
        });
        next += sorted.len() as isize;
    }
    let mut make_room = |table: &mut Table| {
        table.set_position(
            table.position().map(|it| if it > start { it + (next - start) } else { it }),
        );
    };
    for (_, item) in document.iter_mut().filter(|(key, _)| key.get() != "system") {
        each_table_in(item, &mut make_room);
    }
}

fn each_table(table: &mut Table, visit: &mut dyn FnMut(&mut Table)) {
    visit(table);
    table.iter_mut().for_each(|(_, item)| each_table_in(item, visit));
}

fn each_table_in(item: &mut Item, visit: &mut dyn FnMut(&mut Table)) {
    match item {
        Item::Table(table) => each_table(table, visit),
        Item::ArrayOfTables(tables) => tables.iter_mut().for_each(|table| each_table(table, visit)),
        Item::None | Item::Value(_) => {}
    }
}
