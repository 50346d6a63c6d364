//! What else has to change with a key, for the scene to stay good.

use std::iter::once;

use serde_json::{Value as Json, json};

use super::Edit;
use crate::Scene;
use crate::scene::Mode;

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
        ["draw", "mode"] => for_mode(value, system.draw.mesh.is_some(), own),
        ["draw", "mesh"] if value.is_null() => vec![own("draw.mode", Json::Null)],
        ["draw", "mesh"] if system.draw.mode != Mode::Mesh => once(own("draw.mode", "mesh".into()))
            .chain(for_mode(&json!("mesh"), true, own))
            .collect(),
        ["draw", "texture"] if value.is_null() => vec![own("draw.flipbook", Json::Null)],
        ["draw", "texture"] if refused_by(&json!(system.draw.mode)).contains(&"texture") => {
            let sprites = for_mode(&Json::Null, false, own);
            once(own("draw.mode", Json::Null)).chain(sprites).collect()
        }
        _ => Vec::new(),
    };
    once(edit.clone()).chain(after).collect()
}

/// Removes the keys that a draw mode refuses, and adds what it needs.
fn for_mode(mode: &Json, has_mesh: bool, own: impl Fn(&str, Json) -> Edit) -> Vec<Edit> {
    let removals = refused_by(mode).iter().map(|key| own(&format!("draw.{key}"), Json::Null));
    let needs_mesh = mode == "mesh" && !has_mesh;
    removals.chain(needs_mesh.then(|| own("draw.mesh", "builtin:rock".into()))).collect()
}

fn refused_by(mode: &Json) -> &'static [&'static str] {
    match mode.as_str().unwrap_or("sprites") {
        "sprites" => &["mesh", "trail"],
        "trails" | "ribbon" => &["mesh"],
        "points" | "liquid" => {
            &["mesh", "trail", "texture", "flipbook", "soft", "blend", "fragment"]
        }
        "spheres" => &["mesh", "trail", "texture", "flipbook", "soft"],
        "mesh" => &["trail", "texture", "flipbook", "soft"],
        _ => &[],
    }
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
