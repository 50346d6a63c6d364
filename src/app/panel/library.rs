//! What a new effect starts from, and the ready systems that can be added to one.

use crate::{Result, Scene};

pub(super) const NEW_NAME: &str = "untitled";

const NEW_SCENE: &str = "version = 1

[camera]
position = [2.5, 2.6, 5.8]
target = [0, 1.2, 0]
";

pub(super) const PLAIN_EMITTER: &str = r##"version = 1

[[system]]
name = "emitter"

[system.emit]
shape = { type = "sphere", radius = 0.1 }
rate = 150
lifetime = [1, 1.6]
speed = [1.2, 2]
spread = 20

[system.draw]
color = "#ffa040"
intensity = 2
size = [0.04, 0.1]
alpha_over_life = [1, 0]
"##;

/// A scene whose systems are on offer.
pub(super) struct Entry {
    pub name: &'static str,
    pub description: &'static str,
    pub text: &'static str,
    pub systems: Vec<String>,
}

pub(super) fn new_scene(name: &str) -> Result<Scene> {
    Scene::parse_named(name, NEW_SCENE)
}

/// All that the dialog lists: the library of effects, and then the built-in scenes.
pub(super) fn entries() -> Vec<Entry> {
    let entry = |(name, text): (&'static str, &'static str)| {
        let description =
            text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or("");
        Some(Entry { name, description, text, systems: Scene::parse(text).ok()?.system_names() })
    };
    Scene::built_in_texts().filter_map(entry).collect()
}

/// `indices` and those of the systems that they are emitted from, in the scene's order.
pub(super) fn with_parents(scene: &Scene, indices: &[usize]) -> Vec<usize> {
    let parents = scene.parents();
    let all =
        std::collections::BTreeSet::from_iter(indices.iter().flat_map(|&it| parents.line(it)));
    all.into_iter().collect()
}
