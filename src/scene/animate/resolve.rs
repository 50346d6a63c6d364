//! Finds the key that an `animate` table names, and says why one cannot be animated.

use serde_json::Value;

use crate::scene::node::excerpt;
use crate::scene::{Scene, default_system_name, suggest};

const DEEPEST: usize = 16;

pub(crate) struct KeyFinder(Value);

impl KeyFinder {
    pub fn new(scene: &Scene) -> Self {
        Self(serde_json::to_value(scene).unwrap_or_default())
    }

    /// The way to `key`, with indices in place of names. An error reads on from the key.
    pub fn find(&self, key: &str) -> Result<Vec<String>, String> {
        let parts = key.trim().split(['.', '[', ']']).filter(|part| !part.is_empty());
        let (mut path, mut table, mut value) = (Vec::<String>::new(), &self.0, &self.0);
        for part in parts.take(DEEPEST) {
            let parent = path.last().map_or("the scene", String::as_str);
            let missing = |why: String| format!("is not in the scene: {why}");
            let (name, child) = step(value, parent, part).map_err(missing)?;
            if value.is_object() {
                table = value;
            }
            value = child;
            path.push(name);
        }
        match obstacle(&Vec::from_iter(path.iter().map(String::as_str)), table, value) {
            Some(why) => Err(format!("cannot be animated: {why}")),
            None => Ok(path),
        }
    }
}

/// What is under `key` in `value`, whose own key is `parent`, and its plain name there.
fn step<'a>(value: &'a Value, parent: &str, key: &str) -> Result<(String, &'a Value), String> {
    let shown = excerpt(key);
    match value {
        Value::Object(table) => table.get(key).map(|child| (key.into(), child)).ok_or_else(|| {
            let keys = Vec::from_iter(table.keys().map(String::as_str));
            format!("`{parent}` has no key `{shown}`; {}", suggest(key, &keys))
        }),
        Value::Array(entries) => {
            let label = |(index, entry): (usize, &Value)| match entry["name"]
                .as_str()
                .or(entry["type"].as_str())
            {
                Some(label) => label.to_owned(),
                None if parent == "system" => default_system_name(index),
                None => index.to_string(),
            };
            let labels = Vec::from_iter(entries.iter().enumerate().map(label));
            let index = key.parse().ok().or_else(|| labels.iter().position(|it| it == key));
            let found = index.and_then(|index| Some((index.to_string(), entries.get(index)?)));
            found.ok_or_else(|| {
                let labels = Vec::from_iter(labels.iter().map(String::as_str));
                format!("`{parent}` has no entry `{shown}`; {}", suggest(key, &labels))
            })
        }
        Value::Null => Err(format!("the scene gives no `{parent}`")),
        _ => Err(format!("`{parent}` holds one value")),
    }
}

/// Why the `value` at `path`, which is a key of `table`, has to stay as it is.
fn obstacle(path: &[&str], table: &Value, value: &Value) -> Option<&'static str> {
    const FIXED: &str = "it decides what is built or allocated";
    let key = path.iter().rfind(|part| part.parse::<usize>().is_err()).copied().unwrap_or("");
    let kind = table["type"].as_str().unwrap_or("");
    Some(match path {
        _ if value.is_object() => "it is a table; name one of its keys",
        _ if value.is_string() || value.is_boolean() => "it is not a number, a vector or a colour",
        ["seed" | "dt" | "substeps" | "version" | "test" | "animate", ..] => {
            "it holds for the whole run"
        }
        [
            "system",
            _,
            "emit",
            "delay" | "duration" | "repeat" | "prewarm" | "burst" | "bursts",
            ..,
        ] => "it is a time or a count of its own; animate `rate`",
        ["system", _, "collider", _, "color"] if value.is_null() => {
            "give the collider a `color` first"
        }
        ["system", _, "capacity" | "compact" | "plane" | "attributes", ..]
        | ["system", _, "emit", "from", ..]
        | ["system", _, "interaction", "whitewater", "count"]
        | ["system", _, "draw", "trail", "seconds" | "segments"]
        | ["system", _, "draw", "geometry", "arc" | "angle" | "profile" | "segments", ..]
        | ["system", _, "draw", "beam", "branches"]
        | ["system", _, "draw", "flipbook", "columns" | "rows"] => FIXED,
        _ => match (kind, key) {
            ("plummer" | "galaxy", _)
            | ("mesh", "scale" | "rotation" | "resolution")
            | ("image", "width")
            | ("height_field", "size")
            | ("smoke", "center" | "size" | "resolution" | "detail")
            | ("fluid", "spacing") => FIXED,
            _ => return None,
        },
    })
}
