//! A control for each of the scene's keys, chosen by the schema.

use std::cell::LazyCell;

use egui::{CollapsingHeader, ComboBox, Response, RichText, TextEdit, Ui};
use serde_json::{Value, from_value, json};

use super::curves;
use super::document::{self, Edit};
use super::fields::{self, Bounds};
use super::theme::{BRIGHT, row};
use crate::app::session::Session;
use crate::scene::{self, Between, tidy};

/// Keys that do nothing in the window, or that only make sense in code.
const HIDDEN: [&str; 4] = ["version", "test", "type", "report"];
/// Of a longer list, the rest is left to the file.
const MOST_ENTRIES: usize = 64;

pub(super) struct Inspector {
    schema: LazyCell<Value>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self {
            schema: LazyCell::new(|| serde_json::from_str(&scene::schema()).unwrap_or_default()),
        }
    }
}

impl Inspector {
    pub fn show(&self, ui: &mut Ui, session: &Session) -> Option<Edit> {
        let values = serde_json::to_value(&session.draft).unwrap_or_default();
        let mut walker = SchemaWalker { root: &self.schema, session, keys: Vec::new(), edit: None };
        // Room for the scroll bar.
        ui.set_width(ui.available_width() - 6.0);
        ui.push_id(session.name(), |ui| walker.table(ui, &self.schema, &values));
        walker.edit
    }
}

struct SchemaWalker<'a> {
    root: &'a Value,
    session: &'a Session,
    /// The way to the value at hand.
    keys: Vec<String>,
    edit: Option<Edit>,
}

impl<'a> SchemaWalker<'a> {
    /// What the file gives comes first, and the rest is folded away.
    fn table(&mut self, ui: &mut Ui, schema: &'a Value, values: &Value) {
        let kinds = kinds(schema);
        let schema =
            kinds.iter().find(|(word, _)| **word == values["type"]).map_or(schema, |kind| kind.1);
        let properties = schema["properties"].as_object().into_iter().flatten();
        let (mut given, rest): (Vec<_>, Vec<_>) =
            properties.filter(|(key, _)| !HIDDEN.contains(&key.as_str())).partition(|(key, _)| {
                let path = self.keys.iter().chain([*key]).cloned().collect::<Vec<_>>().join(".");
                let is_main = ["system", "emit", "draw", "force"].contains(&key.as_str());
                is_main
                    || !kinds.is_empty()
                    || self.session.saved.origin().places.contains_key(&path)
            });
        given.sort_by_key(|(key, _)| *key != "system");
        let is_all_rest = given.is_empty();
        given.into_iter().for_each(|(key, schema)| self.key(ui, key, schema, &values[key]));
        let mut show_rest = |ui: &mut Ui| {
            rest.iter().for_each(|(key, schema)| self.key(ui, key, schema, &values[key]))
        };
        if is_all_rest {
            show_rest(ui);
        } else if !rest.is_empty() {
            CollapsingHeader::new(RichText::new("more").weak()).show_unindented(ui, show_rest);
        }
    }

    fn key(&mut self, ui: &mut Ui, key: &str, schema: &'a Value, value: &Value) {
        self.keys.push(key.into());
        ui.push_id(key, |ui| {
            let label = key.replace('_', " ");
            let (_, definition) = self.definition(schema);
            let response = if value.is_null() {
                Some(row(ui, &label, |ui| self.add_button(ui, "set", schema, None)))
            } else if value.is_array() && is_table(self.definition(&schema["items"]).1) {
                self.list(ui, &label, schema, value);
                None
            } else if let Some(named) = value.as_object().filter(|_| !is_table(definition)) {
                let item = &schema["additionalProperties"];
                named.iter().for_each(|(name, value)| self.key(ui, name, item, value));
                None
            } else if value.is_object() {
                Some(self.fold(ui, label, definition, value))
            } else {
                Some(row(ui, &label, |ui| self.control(ui, schema, value)))
            };
            if let Some(response) = response {
                self.explain(response, schema, "Reset");
            }
        });
        self.keys.pop();
    }

    fn list(&mut self, ui: &mut Ui, label: &str, schema: &'a Value, entries: &Value) {
        let entries = entries.as_array().map_or(&[][..], Vec::as_slice);
        let (_, definition) = self.definition(&schema["items"]);
        for (index, entry) in entries.iter().enumerate().take(MOST_ENTRIES) {
            self.keys.push(index.to_string());
            ui.push_id(index, |ui| {
                let label = match entry["name"].as_str() {
                    Some(name) => name.into(),
                    None if entry["type"].is_string() => label.into(),
                    None => format!("{label} {index}"),
                };
                let response = self.fold(ui, label, definition, entry);
                self.explain(response, schema, "Remove");
            });
            self.keys.pop();
        }
        if self.keys.len() > 1 {
            row(ui, label, |ui| self.add_button(ui, "add", &schema["items"], Some(entries.len())));
        }
    }

    fn fold(&mut self, ui: &mut Ui, label: String, schema: &'a Value, values: &Value) -> Response {
        let label =
            values["type"].as_str().map_or(label.clone(), |kind| format!("{label}: {kind}"));
        let is_open =
            self.keys == ["system", "0"] || self.keys.last().is_some_and(|key| key == "draw");
        let size = if self.keys.len() <= 2 { 14.5 } else { 13.0 };
        let header = CollapsingHeader::new(RichText::new(label).size(size).color(BRIGHT));
        let header = header.id_salt("fold").default_open(is_open);
        header.show(ui, |ui| self.table(ui, schema, values)).header_response
    }

    fn explain(&mut self, response: Response, schema: &Value, removal: &str) {
        let description = schema["description"].as_str().unwrap_or("A value of your own.");
        response.on_hover_text(description.replace('\n', " ")).context_menu(|ui| {
            if ui.button(removal).clicked() {
                self.set(Value::Null);
            }
        });
    }

    /// Gives a first value to a key that has none, or to the entry `index` of a list.
    fn add_button(&mut self, ui: &mut Ui, text: &str, schema: &'a Value, index: Option<usize>) {
        self.keys.extend(index.map(|index| index.to_string()));
        let (name, definition) = self.definition(schema);
        let text = RichText::new(format!(" + {text} ")).weak();
        if let Some(choices) = definition["oneOf"].as_array() {
            ui.menu_button(text, |ui| {
                for choice in choices {
                    let (word, value) = match choice.pointer("/properties/type/const") {
                        Some(word) => (word, json!({"type": word})),
                        None => (&choice["const"], choice["const"].clone()),
                    };
                    if word
                        .as_str()
                        .is_some_and(|word| explained(ui.button(word), choice).clicked())
                    {
                        self.set(value);
                    }
                }
            });
        } else if schema["type"] == "string" {
            self.text(ui, "");
        } else if ui.button(text).clicked() {
            let one = Bounds::of(schema).fit(1.0);
            let count = schema["minItems"].as_u64().unwrap_or(0) as usize;
            self.set(match name {
                "Color" | "Gradient" => json!("#ffffff"),
                "Curve" => json!([one, one]),
                _ if is_table(definition) => json!({}),
                _ if schema["type"] == "array" => json!(vec![one; count]),
                _ if schema["type"] == "boolean" => json!(true),
                _ => json!(one),
            });
        }
        self.keys.truncate(self.keys.len() - usize::from(index.is_some()));
    }

    fn control(&mut self, ui: &mut Ui, schema: &'a Value, value: &Value) {
        let ((name, definition), bounds, value) =
            (self.definition(schema), Bounds::of(schema), tidy(value));
        let numbers = from_value::<Vec<f64>>(value.clone()).ok();
        let is_color = name == "Numbers"
            && numbers.as_ref().is_some_and(|parts| parts.len() == 4)
            && document::is_quoted(&self.session.saved, &self.keys);
        let changed = match (if is_color { "Color" } else { name }, value.clone(), numbers) {
            ("Curve", ..) => {
                from_value(value).ok().and_then(|curve| curves::curve(ui, curve, bounds))
            }
            ("Gradient", ..) => from_value(value).ok().and_then(|keys| curves::gradient(ui, keys)),
            ("Color", ..) => from_value(value).ok().and_then(|mut color| {
                fields::color(ui, &mut color).then(|| fields::spelled(color))
            }),
            ("Between", ..) => from_value(value).ok().and_then(|ends| between(ui, ends, bounds)),
            (_, Value::Bool(mut is_on), _) => {
                ui.checkbox(&mut is_on, "").changed().then(|| json!(is_on))
            }
            (_, Value::Number(number), _) => slider(ui, number.as_f64().unwrap_or(0.0), bounds),
            (_, Value::String(word), _) if definition["oneOf"].is_array() => {
                choice(ui, &word, definition)
            }
            (_, Value::String(text), _) => return self.text(ui, &text),
            ("Numbers", _, Some(parts)) if parts.len() == 1 => slider(ui, parts[0], bounds),
            (_, _, Some(mut parts)) if (1..=4).contains(&parts.len()) => {
                fields::numbers(ui, &mut parts, bounds).then(|| json!(parts))
            }
            _ => {
                ui.weak("edit it in the file");
                None
            }
        };
        if let Some(value) = changed {
            self.set(value);
        }
    }

    /// Half a name means nothing, so text counts once the typing is over.
    fn text(&mut self, ui: &mut Ui, before: &str) {
        let id = ui.scope_id().with("typed");
        let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(before.into());
        if ui.add_sized([ui.available_width(), 20.0], TextEdit::singleline(&mut text)).has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
        } else if text != before {
            self.set(if text.is_empty() { Value::Null } else { text.into() });
        }
    }

    fn set(&mut self, value: Value) {
        self.edit = Some(Edit { keys: self.keys.clone(), value });
    }

    /// The named type that `schema` refers to, or else `schema` with no name.
    fn definition(&self, schema: &'a Value) -> (&'a str, &'a Value) {
        let reference = schema.pointer("/allOf/0/$ref").or(schema.get("$ref"));
        let name = reference.and_then(Value::as_str).and_then(|path| path.rsplit('/').next());
        name.map_or(("", schema), |name| (name, &self.root["definitions"][name]))
    }
}

/// The kinds of a table that has a `type`, each with its word.
fn kinds(schema: &Value) -> Vec<(&Value, &Value)> {
    let kinds = schema["oneOf"].as_array().into_iter().flatten();
    kinds.filter_map(|kind| Some((kind.pointer("/properties/type/const")?, kind))).collect()
}

fn is_table(schema: &Value) -> bool {
    schema["properties"].is_object() || !kinds(schema).is_empty()
}

fn explained(response: Response, schema: &Value) -> Response {
    response.on_hover_text(schema["description"].as_str().unwrap_or_default())
}

fn slider(ui: &mut Ui, mut number: f64, bounds: Bounds) -> Option<Value> {
    fields::slider(ui, &mut number, bounds).then(|| json!(number))
}

/// Either end pushes the other along.
fn between(ui: &mut Ui, Between { min, max }: Between, bounds: Bounds) -> Option<Value> {
    let mut ends = [min, max].map(f64::from);
    fields::numbers(ui, &mut ends, bounds).then(|| {
        let [low, high] = ends;
        match low < high {
            true => json!(ends),
            false => json!(if low == f64::from(min) { high } else { low }),
        }
    })
}

fn choice(ui: &mut Ui, current: &str, schema: &Value) -> Option<Value> {
    let mut chosen = None;
    let choices = ComboBox::from_id_salt("word").width(ui.available_width()).selected_text(current);
    choices.show_ui(ui, |ui| {
        for choice in schema["oneOf"].as_array().into_iter().flatten() {
            let word = choice["const"].as_str().unwrap_or_default();
            if explained(ui.selectable_label(word == current, word), choice).clicked() {
                chosen = Some(json!(word));
            }
        }
    });
    chosen
}
