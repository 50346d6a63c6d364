//! What the panel reads from the schema of scenes, so that a new key needs no code here.

use std::sync::LazyLock;

use egui::{Response, Ui};
use serde_json::{Value, json};

use super::fields::Bounds;

pub(super) fn root() -> &'static Value {
    static ROOT: LazyLock<Value> =
        LazyLock::new(|| serde_json::from_str(&crate::scene::schema()).unwrap_or_default());
    &ROOT
}

pub(super) fn of_system() -> &'static Value {
    definition(&root()["properties"]["system"]["items"]).1
}

/// The named type that `schema` refers to, or else `schema` with no name.
pub(super) fn definition(schema: &Value) -> (&str, &Value) {
    let reference = schema.pointer("/allOf/0/$ref").or(schema.get("$ref"));
    let name = reference.and_then(Value::as_str).and_then(|path| path.rsplit('/').next());
    name.map_or(("", schema), |name| (name, &root()["definitions"][name]))
}

/// The kinds of a table that has a `type`, each with its word.
pub(super) fn kinds(schema: &Value) -> Vec<(&Value, &Value)> {
    let kinds = schema["oneOf"].as_array().into_iter().flatten();
    kinds.filter_map(|kind| Some((kind.pointer("/properties/type/const")?, kind))).collect()
}

/// The schema of the table `value`, which may be one of several kinds.
pub(super) fn of_kind<'a>(schema: &'a Value, value: &Value) -> Option<&'a Value> {
    kinds(schema).into_iter().find(|(word, _)| **word == value["type"]).map(|(_, kind)| kind)
}

/// The description of the `file` of a new `table`, unless it has none or a built-in one serves.
pub(super) fn needed_file<'a>(schema: &'a Value, table: &Value) -> Option<&'a str> {
    let (_, schema) = definition(schema);
    let file = &of_kind(schema, table).unwrap_or(schema)["properties"]["file"];
    let is_built_in = file["default"].as_str().is_some_and(|name| name.starts_with("builtin:"));
    file["description"].as_str().filter(|_| !is_built_in)
}

pub(super) fn is_table(schema: &Value) -> bool {
    schema["properties"].is_object() || !kinds(schema).is_empty()
}

/// The keys of a table that hold lists of tables, each with the schema of an entry.
pub(super) fn lists(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let keys = table["properties"].as_object().into_iter().flatten();
    keys.filter(|(_, schema)| is_list_of_tables(schema)).map(|(key, list)| (key, &list["items"]))
}

pub(super) fn is_list_of_tables(schema: &Value) -> bool {
    is_table(definition(&schema["items"]).1)
}

pub(super) fn explained(response: Response, schema: &Value) -> Response {
    response.on_hover_text(schema["description"].as_str().unwrap_or_default())
}

/// A button for each of the words or the kinds of table that `schema` allows. Returns the one chosen.
pub(super) fn choose(ui: &mut Ui, schema: &Value) -> Option<Value> {
    let mut chosen = None;
    for choice in schema["oneOf"].as_array().into_iter().flatten() {
        let (word, value) = match choice.pointer("/properties/type/const") {
            Some(word) => (word, json!({"type": word})),
            None => (&choice["const"], choice["const"].clone()),
        };
        let button =
            |word: &str| explained(ui.selectable_label(false, word.replace('_', " ")), choice);
        if word.as_str().map(button).is_some_and(|button| button.clicked()) {
            chosen = Some(value);
        }
    }
    chosen
}

/// What a key that has no value starts with.
pub(super) fn first_value(schema: &Value) -> Value {
    let (name, table) = definition(schema);
    let one = Bounds::of(schema).fit(1.0);
    match name {
        "Color" | "Gradient" => json!("#ffffff"),
        "Curve" => json!([one, one]),
        "Path" => json!({"points": [[0, 0, 0], [1, 0, 0]]}),
        _ if is_table(table) => json!({}),
        // Such as a near and a far distance, which must differ.
        _ if schema["minItems"] == 2 => json!([one, Bounds::of(schema).fit(10.0)]),
        _ if schema["type"] == "array" => {
            json!(vec![one; schema["minItems"].as_u64().unwrap_or(0) as usize])
        }
        _ if schema["type"] == "boolean" => json!(true),
        _ => json!(one),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::panel::document::{self, Edit};
    use crate::app::panel::library;

    #[test]
    fn each_entry_that_the_add_menu_offers_works_as_it_is_or_asks_for_a_file() {
        let scene = crate::Scene::parse(library::PLAIN_EMITTER).unwrap();
        let light = definition(&root()["properties"]["light"]).1;
        let (mut added, mut asking) = (0, 0);
        for (owner, table) in [("system.0.", of_system()), ("light.", light), ("", root())] {
            for (key, entry) in lists(table).filter(|(key, _)| *key != "animate") {
                let kinds = kinds(definition(entry).1);
                let values = kinds.iter().map(|(word, _)| json!({"type": word}));
                for value in values.chain(kinds.is_empty().then(|| first_value(entry))) {
                    if needed_file(entry, &value).is_some() {
                        asking += 1;
                        continue;
                    }
                    let edit = Edit::new(&format!("{owner}{key}.0"), value.clone());
                    let loaded = document::edited(&scene, &[edit]).and_then(|it| it.load_assets());
                    assert!(loaded.is_ok(), "{key} {value}: {:?}", loaded.err());
                    added += 1;
                }
            }
        }
        assert!(added > 12 && asking >= 3, "{added} and {asking}");
    }
}
