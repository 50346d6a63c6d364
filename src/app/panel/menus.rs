//! The contents of the editor's menus.

use egui::{Button, ScrollArea, Ui};
use serde_json::Value;

use super::action::{Action, Departure, Request};
use super::document::Edit;
use super::posed::Posed;
use super::{library, schema};
use crate::Scene;
use crate::app::preview::{Backdrop, Preview};
use crate::app::session::Session;
use crate::scene::Trigger;

/// Returns whether it was clicked.
pub(super) fn item(ui: &mut Ui, is_enabled: bool, label: &str, shortcut: &str) -> bool {
    ui.add_enabled(is_enabled, Button::new(label).shortcut_text(shortcut)).clicked()
}

pub(super) fn file(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let mut offer = |ui: &mut Ui, label, shortcut, action| {
        let is_enabled = !matches!(action, Action::Revert) || session.is_edited();
        actions.extend(item(ui, is_enabled, label, shortcut).then_some(action));
    };
    offer(ui, "New", "Ctrl+N", Action::Leave(Departure::New));
    offer(ui, "Open…", "Ctrl+O", Action::Show(Request::Open));
    let effects = Vec::from_iter(Scene::built_in_effects());
    let scenes = Vec::from_iter(Scene::built_ins());
    for (label, files) in [("Open a library effect", effects), ("Open a built-in scene", scenes)] {
        ui.menu_button(label, |ui| {
            scrolled(ui, |ui| {
                for (name, _) in files {
                    offer(ui, name, "", Action::Leave(Departure::OpenBuiltIn(name)));
                }
            });
        });
    }
    ui.separator();
    offer(ui, "Save", "Ctrl+S", Action::Save);
    offer(ui, "Save as…", "Ctrl+Shift+S", Action::Show(Request::SaveAs));
    offer(ui, "Revert", "", Action::Revert);
    offer(ui, "Export…", "Ctrl+E", Action::Show(Request::Export));
    ui.separator();
    offer(ui, "Back to the demo", "", Action::ToggleEditor);
    offer(ui, "Quit", "Ctrl+Q", Action::Leave(Departure::Quit));
}

/// What can be done to the system at `index`.
pub(super) fn system(ui: &mut Ui, scene: &Scene, index: usize, actions: &mut Vec<Action>) {
    let to = |to| Action::MoveSystem { from: index, to };
    for (is_enabled, label, shortcut, action) in [
        (true, "Duplicate", "Ctrl+D", Action::DuplicateSystem(index)),
        (index > 0, "Move up", "", to(index.saturating_sub(1))),
        (index + 1 < scene.system.len(), "Move down", "", to(index + 1)),
        (true, "Delete", "Delete", Edit::removal(&format!("system.{index}")).into()),
    ] {
        actions.extend(item(ui, is_enabled, label, shortcut).then_some(action));
    }
}

pub(super) fn add(ui: &mut Ui, posed: &Posed, selected: Option<usize>, actions: &mut Vec<Action>) {
    let plain = Action::AddSystems { text: library::PLAIN_EMITTER, indices: vec![0] };
    actions.extend(item(ui, true, "Plain emitter", "").then_some(plain));
    actions
        .extend(item(ui, true, "From the library…", "A").then_some(Action::Show(Request::Library)));
    if let Some(index) = selected {
        ui.separator();
        add_to_system(ui, posed, index, actions);
    }
    ui.separator();
    actions.extend(item(ui, true, "Adjust the light", "").then(|| Action::Select("light".into())));
    let light = schema::definition(&schema::root()["properties"]["light"]).1;
    for (key, entry) in schema::lists(light) {
        add_entry(ui, posed, (&format!("{key} light"), &format!("light.{key}")), entry, actions);
    }
    for (key, entry) in schema::lists(schema::root()) {
        if !["system", "animate"].contains(&key.as_str()) {
            add_entry(ui, posed, (key, key), entry, actions);
        }
    }
}

pub(super) fn add_to_system(ui: &mut Ui, posed: &Posed, index: usize, actions: &mut Vec<Action>) {
    for (key, entry) in schema::lists(schema::of_system()) {
        add_entry(ui, posed, (key, &format!("system.{index}.{key}")), entry, actions);
    }
    ui.menu_button("Sub-emitter on", |ui| {
        let triggers = &schema::root()["definitions"]["Trigger"];
        let on = schema::choose(ui, triggers)
            .and_then(|word| serde_json::from_value::<Trigger>(word).ok());
        actions.extend(on.map(|on| Action::AddSubEmitter { parent: index, on }));
    });
}

/// Offers a new entry of this `schema` for the list at `key`.
fn add_entry(
    ui: &mut Ui,
    posed: &Posed,
    (name, key): (&str, &str),
    schema: &Value,
    actions: &mut Vec<Action>,
) {
    let label = name[..1].to_uppercase() + &name[1..].replace('_', " ");
    let table = schema::definition(schema).1;
    let value = match schema::kinds(table).is_empty() {
        true => schema::explained(ui.button(label), table)
            .clicked()
            .then(|| schema::first_value(schema)),
        false => {
            ui.menu_button(label, |ui| scrolled(ui, |ui| schema::choose(ui, table))).inner.flatten()
        }
    };
    if let Some(value) = value {
        let key = format!("{key}.{}", posed.get(key).as_array().map_or(0, Vec::len));
        actions.push(Action::adding(key, value, schema));
    }
}

pub(super) fn view(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    let mut backdrop = session.preview().backdrop;
    for (choice, label) in [
        (Backdrop::Scene, "The scene's background"),
        (Backdrop::Dark, "Dark backdrop"),
        (Backdrop::Light, "Light backdrop"),
        (Backdrop::Overdraw, "Overdraw"),
    ] {
        ui.radio_value(&mut backdrop, choice, label);
    }
    session.set_preview(Preview { backdrop, ..session.preview().clone() });
    ui.separator();
    let has_own_view = session.world.chosen_camera().is_some();
    if item(ui, has_own_view, "Look through the scene's camera", "C") {
        session.set_camera(None);
    }
    actions.extend(
        item(ui, has_own_view, "Make this view the scene's camera", "")
            .then_some(Action::KeepCamera),
    );
}

/// For a menu that may be higher than the window.
pub(super) fn scrolled<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let most = ui.ctx().content_rect().height() - 40.0;
    ScrollArea::vertical().max_height(most).show(ui, contents).inner
}
