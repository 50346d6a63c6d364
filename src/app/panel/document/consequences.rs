//! What else has to change with a key, for the scene to stay good.

use std::iter::once;

use serde_json::{Value as Json, json};
use toml_edit::DocumentMut;

use super::{Edit, apply};
use crate::{Result, Scene};

/// The edits that carry out `edit`, with itself.
pub(super) fn of(edit: &Edit, scene: &Scene) -> Vec<Edit> {
    let path = edit.path();
    let ["system", index, ref rest @ ..] = path[..] else { return vec![edit.clone()] };
    let Some(index) = index.parse().ok().filter(|index| *index < scene.system.len()) else {
        return vec![edit.clone()];
    };
    let (system, value) = (&scene.system[index], &edit.value);
    let own = |key: &str, value: Json| Edit::new(&format!("system.{index}.{key}"), value);
    let pulling = || scene.system.iter().enumerate().filter_map(|(at, it)| Some((at, it.nbody()?)));
    let after = match rest {
        [] if value.is_null() => {
            let orphans =
                children(scene, index).map(|it| Edit::removal(&format!("system.{it}.emit.from")));
            return orphans.chain(pinned_names(scene, index + 1)).chain([edit.clone()]).collect();
        }
        ["name"] => {
            let name = value.as_str().map_or(format!("system{index}"), String::from);
            let link =
                |child| Edit::new(&format!("system.{child}.emit.from.system"), name.as_str());
            children(scene, index).map(link).collect()
        }
        // Systems that pull each other share one set of keys.
        ["interaction", key] if system.nbody().is_some() => {
            let shared =
                |(at, _)| Edit::new(&format!("system.{at}.interaction.{key}"), value.clone());
            return pulling().map(shared).collect();
        }
        ["interaction"] if value["type"] == "nbody" => {
            let shared = pulling().next().map(|(_, nbody)| json!(nbody)).unwrap_or_default();
            let keys = shared.as_object().into_iter().flatten();
            keys.map(|(key, to)| own(&format!("interaction.{key}"), to.clone())).collect()
        }
        _ => Vec::new(),
    };
    once(edit.clone()).chain(after).collect()
}

/// After `edit` has chosen how a system is drawn, changes the keys that no longer go with that. The
/// scene's own rules say which they are. Returns the edits that it has made to `document`.
pub(super) fn reconcile_draw(
    scene: &Scene,
    document: &mut DocumentMut,
    edit: &Edit,
) -> Result<Vec<Edit>> {
    let ["system", index, "draw", chosen @ ("mode" | "mesh" | "geometry" | "texture")] =
        edit.path()[..]
    else {
        return Ok(Vec::new());
    };
    let (table, mut made) = (format!("system.{index}.draw."), Vec::<Edit>::new());
    while let Some(key) = Scene::refused_key(&document.to_string()) {
        let Some(refused) = key.strip_prefix(&table) else { break };
        let own = |key: &str, value: Json| Edit::new(&format!("{table}{key}"), value);
        let remedy = match (chosen, refused) {
            ("mode", "mode") if edit.value == "mesh" => own("mesh", "builtin:rock".into()),
            ("mode", "mode") => break,
            ("mesh", "mesh") | ("geometry", "geometry") => own("mode", "mesh".into()),
            ("texture", "texture") => own("mode", Json::Null),
            _ => own(refused, Json::Null),
        };
        // It has been tried, so the error stands.
        if made.iter().any(|earlier| earlier.keys == remedy.keys) {
            break;
        }
        apply(scene, document, &remedy)?;
        made.push(remedy);
    }
    Ok(made)
}

fn children(scene: &Scene, parent: usize) -> impl Iterator<Item = usize> {
    let parents = scene.parents().0.into_iter().enumerate();
    parents.filter(move |(_, its)| *its == Some(parent)).map(|(child, _)| child)
}

/// Writes out the default names from the system `first` on, which would change with their places.
pub(super) fn pinned_names(scene: &Scene, first: usize) -> impl Iterator<Item = Edit> {
    let unnamed = scene.system.iter().enumerate().skip(first).filter(|(_, it)| it.name.is_none());
    unnamed.map(|(index, system)| Edit::new(&format!("system.{index}.name"), system.name_at(index)))
}
