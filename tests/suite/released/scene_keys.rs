//! Today's schema takes all that the released one took, with the same defaults.
//!
//! Keys are compared by their place in a scene, so the names of the definitions do not matter.

use serde_json::{Value, json};

use super::frozen_text;

/// The two schemas, in which `$ref` is looked up.
struct Comparison<'a> {
    released: &'a Value,
    current: &'a Value,
}

impl Comparison<'_> {
    /// What `old` takes at `key` and `new` does not.
    fn breaks(&self, key: &str, old: &Value, new: &Value) -> Vec<String> {
        let offered = spellings(self.current, new);
        let breaks_of = |old: Value| {
            let alike = offered.iter().filter(|new| kind(new) == kind(&old));
            let nearest =
                alike.map(|new| self.spelling_breaks(key, &old, new)).min_by_key(Vec::len);
            nearest.unwrap_or_else(|| vec![format!("{key} no longer takes {}", kind(&old))])
        };
        spellings(self.released, old).into_iter().flat_map(breaks_of).collect()
    }

    fn spelling_breaks(&self, key: &str, old: &Value, new: &Value) -> Vec<String> {
        let tag = old["properties"]["type"]["const"].as_str();
        let key = tag.map_or(key.into(), |tag| format!("{key}.{tag}"));
        let mut found = Vec::new();
        if old["default"] != new["default"] {
            found.push(format!("{key} has the default {}, not {}", new["default"], old["default"]));
        }
        if is_narrower(old, new) {
            found.push(format!("{key} has narrower limits"));
        }
        let required = |schema: &Value| schema["required"].as_array().cloned().unwrap_or_default();
        for name in required(new).iter().filter(|name| !required(old).contains(name)) {
            found.push(format!("{key} requires {name}"));
        }
        for (name, old) in old["properties"].as_object().into_iter().flatten() {
            match new["properties"].get(name) {
                Some(new) => found.extend(self.breaks(&format!("{key}.{name}"), old, new)),
                None => found.push(format!("{key}.{name} is gone")),
            }
        }
        for keyword in ["items", "additionalProperties"] {
            let key = format!("{key}.*");
            match (&old[keyword], &new[keyword]) {
                (Value::Array(old), Value::Array(new)) => {
                    found.extend(old.iter().zip(new).flat_map(|(a, b)| self.breaks(&key, a, b)));
                }
                (old @ Value::Object(_), new) => found.extend(self.breaks(&key, old, new)),
                (Value::Array(_), _) => found.push(format!("{key} has other types")),
                _ => {}
            }
        }
        found
    }
}

/// Each way to write a value of `schema`, as a schema with no reference and no choice at its top.
fn spellings(root: &Value, schema: &Value) -> Vec<Value> {
    let mut rest = schema.as_object().cloned().unwrap_or_default();
    let choices = if let Some(Value::String(pointer)) = rest.remove("$ref") {
        vec![root.pointer(&pointer[1..]).unwrap().clone()]
    } else if let Some(Value::Array(words)) = rest.remove("enum") {
        words.iter().map(|word| json!({"const": word})).collect()
    } else if let Some(Value::Array(choices)) =
        rest.remove("oneOf").or_else(|| rest.remove("anyOf"))
    {
        choices
    } else if let Some(Value::Array(parts)) = rest.remove("allOf") {
        assert_eq!(parts.len(), 1, "only a reference is expected in `allOf`");
        parts
    } else {
        return vec![rest.into()];
    };
    let rest = Value::from(rest);
    let inner = choices.iter().flat_map(|choice| spellings(root, choice));
    inner.map(|spelling| merged(spelling, &rest)).collect()
}

/// `inner`, with the keywords of `outer` that it lacks.
fn merged(mut inner: Value, outer: &Value) -> Value {
    match (&mut inner, outer) {
        (Value::Object(inner), Value::Object(outer)) => {
            for (keyword, rule) in outer {
                let own = inner.remove(keyword);
                inner.insert(keyword.clone(), own.map_or(rule.clone(), |own| merged(own, rule)));
            }
        }
        (Value::Array(inner), Value::Array(outer)) => {
            inner.iter_mut().zip(outer).for_each(|(own, rule)| *own = merged(own.take(), rule));
        }
        _ => {}
    }
    inner
}

/// A word, the `type` of a table, or else the type of the value.
fn kind(spelling: &Value) -> String {
    match (spelling.get("const"), spelling.pointer("/properties/type/const")) {
        (Some(word), _) => word.to_string(),
        (None, Some(tag)) => format!("type = {tag}"),
        (None, None) => spelling["type"].as_str().unwrap_or("any value").into(),
    }
}

fn is_narrower(old: &Value, new: &Value) -> bool {
    // Limits pass over the types that they are not for.
    let (least, most) = match old["type"].as_str() {
        Some("number" | "integer") => ("minimum", "maximum"),
        Some("array") => ("minItems", "maxItems"),
        _ => return false,
    };
    let range = |schema: &Value| {
        let above = schema["exclusiveMinimum"].as_f64().filter(|_| least == "minimum");
        let least = schema[least].as_f64().unwrap_or(f64::MIN);
        (least.max(above.map_or(f64::MIN, f64::next_up)), schema[most].as_f64().unwrap_or(f64::MAX))
    };
    range(new).0 > range(old).0 || range(new).1 < range(old).1
}

fn released() -> Value {
    serde_json::from_str(&frozen_text("docs/scene.schema.json")).unwrap()
}

fn breaks(current: &Value) -> Vec<String> {
    let released = &released();
    Comparison { released, current }.breaks("scene", released, current)
}

#[test]
fn every_key_keeps_its_type_its_values_and_its_default() {
    let found = breaks(&serde_json::from_str(&emberglow::scene::schema()).unwrap());
    assert!(found.is_empty(), "{found:#?}");
}

/// The released schema, with `name` in the table at `definition` set, or removed by null.
fn changed(definition: &str, name: &str, value: Value) -> Value {
    let mut schema = released();
    let table = schema["definitions"].pointer_mut(definition).unwrap().as_object_mut().unwrap();
    match value {
        Value::Null => table.remove(name),
        value => table.insert(name.into(), value),
    };
    schema
}

#[test]
fn each_kind_of_break_is_found() {
    for (definition, name, value, expected) in [
        ("/Emit/properties", "rate", json!(null), "scene.system.*.emit.rate is gone"),
        ("/Emit/properties/rate", "type", json!("integer"), "emit.rate no longer takes number"),
        ("/Emit/properties/rate", "default", json!(1), "emit.rate has the default 1, not 0"),
        ("/Emit/properties/duration", "default", json!(1), "duration has the default 1, not null"),
        ("/Emit/properties/spread", "maximum", json!(90), "emit.spread has narrower limits"),
        ("/Emit/properties/delay", "exclusiveMinimum", json!(0), "delay has narrower limits"),
        ("/Emit/properties/mass/items", "minimum", json!(1), "emit.mass.* has narrower limits"),
        ("/Emit/properties/position/items", "type", json!("string"), "position.* no longer takes"),
        ("/Emit", "required", json!(["rate"]), "emit requires \"rate\""),
        ("/Tonemap/oneOf/1", "const", json!("linear"), "tonemap no longer takes \"none\""),
        ("/Color/anyOf/1", "maxItems", json!(3), "background has narrower limits"),
        ("/Force/oneOf/1/properties", "coefficient", json!(null), "drag.coefficient is gone"),
        ("/Force/oneOf/1/properties/type", "const", json!("air"), "takes type = \"drag\""),
        ("/System/properties/parameters", "additionalProperties", json!(false), "parameters.* no"),
    ] {
        let found = breaks(&changed(definition, name, value));
        assert!(found.first().is_some_and(|it| it.contains(expected)), "{expected}: {found:#?}");
    }
}

#[test]
fn additions_pass() {
    let range = json!({"default": 0, "minimum": 0, "allOf": [{"$ref": "#/definitions/Between"}]});
    for (definition, name, value) in [
        ("/Emit/properties", "center", json!({"type": "boolean"})),
        ("/Emit/properties", "rate", range),
        ("/Emit/properties/spread", "maximum", json!(360)),
        ("/Emit/properties/spread", "description", json!("Reworded.")),
        ("/Tonemap", "oneOf", json!([{"type": "string", "enum": ["agx", "none", "filmic"]}])),
    ] {
        assert_eq!(breaks(&changed(definition, name, value)), [""; 0], "{name}");
    }
    let renamed = released().to_string().replace("Draw\"", "Material\"");
    assert_eq!(breaks(&serde_json::from_str(&renamed).unwrap()), [""; 0]);
}
