//! A control for each of the scene's keys, chosen by the schema.

use egui::{
    CollapsingHeader, Color32, ComboBox, Rect, Response, RichText, Sense, TextEdit, Ui, vec2,
};
use serde_json::{Value, from_value, json};

use super::action::{Action, Asset, Request};
use super::curves;
use super::document::{self, Edit};
use super::fields::{self, Bounds};
use super::posed::{Keying, Posed};
use super::schema::{self, explained, is_list_of_tables, is_table};
use super::theme::{self, ACCENT, BRIGHT, DIM, row};
use crate::Scene;
use crate::app::session::Session;
use crate::scene::{Between, tidy};

/// Keys that do nothing in the window, that only make sense in code, or that the timeline has.
const HIDDEN: [&str; 5] = ["version", "test", "type", "report", "animate"];
/// These are in view even where the file leaves them out,
const MAIN: [&str; 4] = ["system", "emit", "draw", "force"];
/// and in the editor so are lists of tables, and these, under the table that each line names.
const USUAL: [(&str, &str); 7] = [
    ("", "camera picture light"),
    ("camera", "position target fov"),
    ("picture", "background exposure bloom"),
    ("light", "direction color ambient shadows environment"),
    ("system", "name"),
    ("emit", "shape position rate burst lifetime direction spread speed"),
    (
        "draw",
        "mode blend texture color intensity size color_over_life alpha_over_life size_over_life",
    ),
];
/// These go before the others of their table, which follow the schema's order.
const FIRST: [&str; 6] = ["system", "from", "mode", "mesh", "texture", "blend"];
/// Of a longer list, the rest is left to the file.
const MOST_ENTRIES: usize = 64;
const KEYFRAME_WIDTH: f32 = 12.0;

/// Which keys are shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope<'a> {
    All,
    /// Those that belong to no system. This and the next have the key that is selected.
    Scene(&'a str),
    /// Those of the system at an index.
    System(usize, &'a str),
}

impl<'a> Scope<'a> {
    fn selection(self) -> &'a str {
        match self {
            Self::All => "",
            Self::Scene(selection) | Self::System(_, selection) => selection,
        }
    }
}

#[derive(Default)]
pub(super) struct Inspector {
    /// The version whose keys count as given. It lags, so that no control moves while it is in use.
    basis: Scene,
    /// What the basis was taken for: the saved text, the systems' names and the selection.
    taken_for: (String, Vec<String>, String),
}

impl Inspector {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        posed: &Posed,
        scope: Scope,
    ) -> Vec<Action> {
        let selection = scope.selection();
        let now =
            (session.saved.source().text.clone(), session.draft.system_names(), selection.into());
        let is_newly_selected = now.2 != self.taken_for.2;
        if now != self.taken_for {
            (self.basis, self.taken_for) = (session.draft.clone(), now);
        }
        let (basis, keys, actions) = (&self.basis, Vec::new(), Vec::new());
        let mut walker = SchemaWalker { basis, posed, scope, is_newly_selected, keys, actions };
        // Room for the scroll bar.
        ui.set_width(ui.available_width() - 6.0);
        match scope {
            Scope::System(index, _) => {
                walker.keys = vec!["system".into(), index.to_string()];
                let values = &posed.values["system"][index];
                ui.push_id(index, |ui| walker.table(ui, schema::of_system(), values));
            }
            Scope::All | Scope::Scene(_) => {
                ui.push_id(session.opened, |ui| walker.table(ui, schema::root(), &posed.values));
            }
        }
        walker.actions
    }
}

struct SchemaWalker<'a> {
    basis: &'a Scene,
    posed: &'a Posed,
    scope: Scope<'a>,
    is_newly_selected: bool,
    /// The way to the value at hand.
    keys: Vec<String>,
    actions: Vec<Action>,
}

impl<'a> SchemaWalker<'a> {
    /// What the file gives comes first, and the rest is folded away.
    fn table(&mut self, ui: &mut Ui, whole: &'a Value, values: &Value) {
        let kind = schema::of_kind(whole, values);
        let schema = kind.unwrap_or(whole);
        if let Some(word) = values["type"].as_str() {
            row(ui, "type", |ui| self.choose_type(ui, word, whole));
        }
        let is_left_out = |key: &str| {
            HIDDEN.contains(&key) || (matches!(self.scope, Scope::Scene(_)) && key == "system")
        };
        let table = self.keys.iter().rfind(|key| key.parse::<usize>().is_err());
        let usual = USUAL.iter().find(|(name, _)| *name == table.map_or("", String::as_str));
        let usual = usual.map_or("", |(_, keys)| keys);
        let properties = schema["properties"].as_object().into_iter().flatten();
        let (mut given, rest): (Vec<_>, Vec<_>) =
            properties.filter(|(key, _)| !is_left_out(key)).partition(|(key, schema)| {
                let path = self.keys.iter().chain([*key]).cloned().collect::<Vec<_>>().join(".");
                let is_usual = usual.split(' ').any(|it| it == *key);
                MAIN.contains(&key.as_str())
                    || (self.scope != Scope::All && (is_usual || is_list_of_tables(schema)))
                    || kind.is_some()
                    || self.basis.source().places.contains_key(&path)
            });
        given.sort_by_key(|(key, _)| !FIRST.contains(&key.as_str()));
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

    fn choose_type(&mut self, ui: &mut Ui, current: &str, schema: &Value) {
        let choices = combo_box(ui, current);
        let chosen = choices.show_ui(ui, |ui| schema::choose(ui, schema)).inner.flatten();
        if let Some(value) = chosen.filter(|value| value["type"] != current) {
            self.actions.push(Action::adding(self.keys.join("."), value, schema));
        }
    }

    fn key(&mut self, ui: &mut Ui, key: &str, schema: &'a Value, value: &Value) {
        self.keys.push(key.into());
        ui.push_id(key, |ui| {
            let label = key.replace('_', " ");
            let (_, definition) = schema::definition(schema);
            let response = if value.is_null() {
                Some(row(ui, &label, |ui| self.add_button(ui, "set", schema, None)))
            } else if value.is_array() && is_list_of_tables(schema) {
                self.list(ui, &label, schema, value);
                None
            } else if let Some(named) = value.as_object().filter(|_| !is_table(definition)) {
                let item = &schema["additionalProperties"];
                named.iter().for_each(|(name, value)| self.key(ui, name, item, value));
                None
            } else if value.is_object() {
                Some(self.fold(ui, label, definition, value))
            } else if let Some(points) =
                value.as_array().filter(|_| schema["items"]["minItems"] == 3)
            {
                self.points(ui, &schema["items"], points);
                None
            } else {
                let label = row(ui, &label, |ui| self.control(ui, schema, value));
                self.keyframe_button(ui, &label);
                Some(label)
            };
            if let Some(response) = response {
                self.explain(response, schema, "Reset");
            }
        });
        self.keys.pop();
    }

    /// It stands in the margin before a row's `label`.
    fn keyframe_button(&mut self, ui: &Ui, label: &Response) {
        let key = self.keys.join(".");
        let keying =
            if self.scope == Scope::All { Keying::Impossible } else { self.posed.keying(&key) };
        let (fill, edge, hint) = match keying {
            Keying::Impossible => return,
            Keying::Still => (
                Color32::TRANSPARENT,
                DIM.gamma_multiply(0.55),
                "Animate this: add a keyframe at the playhead",
            ),
            Keying::Animated => (
                Color32::TRANSPARENT,
                ACCENT,
                "Add a keyframe here. Changing the value does so too.",
            ),
            Keying::AtKeyframe => (ACCENT, ACCENT, "Remove the keyframe at the playhead"),
        };
        let middle = label.rect.left_center() - vec2(KEYFRAME_WIDTH / 2.0 + 1.0, 0.0);
        let rect = Rect::from_center_size(middle, vec2(KEYFRAME_WIDTH, 20.0));
        let button = ui.interact(rect, ui.scope_id().with("keyframe"), Sense::CLICK);
        ui.painter().add(theme::diamond(
            middle,
            4.0,
            fill,
            if button.hovered() { BRIGHT } else { edge },
        ));
        self.actions
            .extend(button.on_hover_text(hint).clicked().then_some(Action::ToggleKeyframe(key)));
    }

    /// The points of a path.
    fn points(&mut self, ui: &mut Ui, schema: &'a Value, points: &[Value]) {
        for (index, point) in points.iter().enumerate().take(MOST_ENTRIES) {
            self.keys.push(index.to_string());
            let label = format!("point {index}");
            let label =
                ui.push_id(index, |ui| row(ui, &label, |ui| self.control(ui, schema, point)));
            self.explain(
                label.inner,
                &json!({"description": "An offset from its own position."}),
                "Remove",
            );
            self.keys.pop();
        }
        row(ui, "points", |ui| {
            if ui.button(RichText::new(" + add ").weak()).clicked() {
                let [x, y, z]: [f64; 3] =
                    points.last().and_then(|it| from_value(tidy(it)).ok()).unwrap_or_default();
                let key = format!("{}.{}", self.keys.join("."), points.len());
                self.actions
                    .push(Edit::new(&key, json!([fields::rounded(x + 1.0, 6), y, z])).into());
            }
        });
    }

    fn list(&mut self, ui: &mut Ui, label: &str, schema: &'a Value, entries: &Value) {
        let entries = entries.as_array().map_or(&[][..], Vec::as_slice);
        let (_, definition) = schema::definition(&schema["items"]);
        for (index, entry) in entries.iter().enumerate().take(MOST_ENTRIES) {
            self.keys.push(index.to_string());
            ui.push_id(index, |ui| {
                let label = match entry["name"].as_str() {
                    Some(name) => name.into(),
                    None if entry["type"].is_string() => label.into(),
                    None => format!("{label} {index}"),
                };
                let response = self.fold(ui, label, definition, entry);
                self.remove_button(ui, &response);
                self.explain(response, schema, "Remove");
            });
            self.keys.pop();
        }
        if self.keys != ["system"] {
            row(ui, label, |ui| self.add_button(ui, "add", &schema["items"], Some(entries.len())));
        }
    }

    fn fold(&mut self, ui: &mut Ui, label: String, schema: &'a Value, values: &Value) -> Response {
        let label =
            values["type"].as_str().map_or(label.clone(), |kind| format!("{label}: {kind}"));
        let (key, last) = (self.keys.join("."), self.keys.last().map_or("", String::as_str));
        let is_open = match self.scope {
            Scope::All => key == "system.0" || last == "draw",
            Scope::Scene(_) => self.keys.len() == 1,
            Scope::System(..) => ["emit", "shape", "from", "draw"].contains(&last),
        };
        let is_selected = self.scope.selection() == key;
        let holds_selection = is_selected || self.scope.selection().starts_with(&format!("{key}."));
        let is_revealed = holds_selection && self.is_newly_selected;
        let size = if self.keys.len() <= 2 { 14.5 } else { 13.0 };
        let text = RichText::new(label).size(size).color(if is_selected { ACCENT } else { BRIGHT });
        let header = CollapsingHeader::new(text).id_salt("fold").default_open(is_open);
        let fold =
            header.open(is_revealed.then_some(true)).show(ui, |ui| self.table(ui, schema, values));
        if is_revealed && is_selected {
            fold.header_response
                .scroll_to_me(Some(egui::Align::Min).filter(|_| !key.ends_with("emit")));
        }
        let is_entry = key
            .rsplit('.')
            .next()
            .is_some_and(|last| last == "emit" || last.parse::<usize>().is_ok());
        if fold.header_response.clicked() && is_entry && self.scope != Scope::All {
            self.actions.push(Action::Select(key));
        }
        fold.header_response
    }

    /// It stands at the right of an entry's `heading`. The demo's panel removes no system by a slip.
    fn remove_button(&mut self, ui: &Ui, heading: &Response) {
        if self.scope == Scope::All {
            return;
        }
        let middle = egui::pos2(ui.max_rect().right() - 9.0, heading.rect.center().y);
        let rect = Rect::from_center_size(middle, vec2(18.0, 18.0));
        let button = ui.interact(rect, ui.scope_id().with("remove"), Sense::CLICK);
        let stroke = (1.5, if button.hovered() { BRIGHT } else { DIM });
        for arm in [vec2(3.5, 3.5), vec2(3.5, -3.5)] {
            ui.painter().line_segment([middle - arm, middle + arm], stroke);
        }
        if button.on_hover_text("Remove").clicked() {
            self.set(Value::Null);
        }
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
        let text = RichText::new(format!(" + {text} ")).weak();
        let mut value = None;
        if schema::definition(schema).1["oneOf"].is_array() {
            value = ui
                .menu_button(text, |ui| schema::choose(ui, schema::definition(schema).1))
                .inner
                .flatten();
        } else if schema::definition(schema).0 == "Parent" {
            value = ui.menu_button(text, |ui| choose_parent(ui, self.basis)).inner.flatten();
        } else if schema["type"] == "string" {
            self.text(ui, schema, "");
        } else if ui.button(text).clicked() {
            value = Some(schema::first_value(schema));
        }
        if let Some(value) = value {
            self.actions.push(Action::adding(self.keys.join("."), value, schema));
        }
        self.keys.truncate(self.keys.len() - usize::from(index.is_some()));
    }

    fn control(&mut self, ui: &mut Ui, schema: &'a Value, value: &Value) {
        let ((name, definition), bounds, value) =
            (schema::definition(schema), Bounds::of(schema), tidy(value));
        let numbers = from_value::<Vec<f64>>(value.clone()).ok();
        let is_color = name == "Numbers"
            && numbers.as_ref().is_some_and(|parts| parts.len() == 4)
            && document::is_quoted(self.basis, &self.keys);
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
            (_, Value::String(text), _) => return self.text(ui, schema, &text),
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
    fn text(&mut self, ui: &mut Ui, schema: &Value, before: &str) {
        let description = schema["description"].as_str().unwrap_or("");
        let mut words = description.split([' ', ',', '.']);
        if words.any(|word| word == "file" || word == "image")
            && ui.button(" … ").on_hover_text("Choose a file").clicked()
        {
            let (key, description) = (self.keys.join("."), description.into());
            self.actions.push(Action::Show(Request::Asset(Asset {
                key,
                description,
                table: None,
            })));
        }
        let id = ui.scope_id().with("typed");
        let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(before.into());
        if ui.add_sized([ui.available_width(), 20.0], TextEdit::singleline(&mut text)).has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
        } else if text != before {
            self.set(if text.is_empty() { Value::Null } else { text.into() });
        }
    }

    fn set(&mut self, value: Value) {
        self.actions.push(Edit { keys: self.keys.clone(), value, is_insertion: false }.into());
    }
}

/// The `from` of a sub-emitter of one of the scene's systems.
fn choose_parent(ui: &mut Ui, scene: &Scene) -> Option<Value> {
    let mut chosen = None;
    for name in scene.system_names() {
        if ui.button(&name).clicked() {
            chosen = Some(json!({"system": name}));
        }
    }
    chosen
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

/// Its list is as long as the window allows, since one that scrolls does not look as if it did.
fn combo_box<'a>(ui: &Ui, current: &'a str) -> ComboBox<'a> {
    let height = ui.ctx().content_rect().height() - 40.0;
    ComboBox::from_id_salt("choice")
        .width(ui.available_width())
        .height(height)
        .selected_text(current)
}

fn choice(ui: &mut Ui, current: &str, schema: &Value) -> Option<Value> {
    let mut chosen = None;
    combo_box(ui, current).show_ui(ui, |ui| {
        for choice in schema["oneOf"].as_array().into_iter().flatten() {
            let word = choice["const"].as_str().unwrap_or_default();
            if explained(ui.selectable_label(word == current, word), choice).clicked() {
                chosen = Some(json!(word));
            }
        }
    });
    chosen
}
