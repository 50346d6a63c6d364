//! One keyframe, as a file spells it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use crate::scene::check::{ANY, Check, Checked, Limits};
use crate::scene::field::Field;
use crate::scene::node::excerpt;
use crate::scene::{Easing, Numbers, suggest};

const WANTED: &str = "[seconds, value], or [seconds, value, easing]";
const TIME: Limits = Limits(0.0, 1e9);

/// A value at a time: `[1.5, 200]`, `[2, "#ff8800"]` or `[0, [1, 0, 0], "out_cubic"]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Keyframe {
    /// In seconds since frame 0.
    pub time: f64,
    /// A number, a range, a vector, or a colour in linear light.
    pub value: Numbers,
    /// How the value goes on to the next keyframe. The default is the table's `easing`.
    pub easing: Option<Easing>,
}

impl Keyframe {
    /// One with no easing of its own.
    pub fn new(time: f64, value: &[f32]) -> Self {
        Self { time, value: Numbers(value.into()), easing: None }
    }
}

fn easing(word: &str) -> Result<Easing, String> {
    serde_json::from_value(word.to_lowercase().into()).map_err(|_| {
        let schema = schemars::schema_for!(Easing).to_value();
        let words = schema["oneOf"].as_array().into_iter().flatten();
        let words = Vec::from_iter(words.filter_map(|word| word["const"].as_str()));
        format!("has the unknown easing `{}`; {}", excerpt(word), suggest(word, &words))
    })
}

impl<'de> Deserialize<'de> for Keyframe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = Value::deserialize(deserializer)?;
        let wrong = || format!("must each be {WANTED}, and one is {}", excerpt(&given.to_string()));
        let read = || {
            let (time, value, easing) = match given.as_array().map(Vec::as_slice) {
                Some([time, value]) => (time, value, None),
                Some([time, value, Value::String(word)]) => (time, value, Some(easing(word)?)),
                _ => return Err(wrong()),
            };
            let value = Numbers::deserialize(value).map_err(|_| wrong())?;
            Ok(Self { time: time.as_f64().ok_or_else(wrong)?, value, easing })
        };
        read().map_err(de::Error::custom)
    }
}

impl Serialize for Keyframe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let numbers = json!(self.value);
        let value = if self.value.0.len() == 1 { &numbers[0] } else { &numbers };
        match self.easing {
            Some(easing) => (self.time, value, easing).serialize(serializer),
            None => (self.time, value).serialize(serializer),
        }
    }
}

impl JsonSchema for Keyframe {
    fn schema_name() -> Cow<'static, str> {
        "Keyframe".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (value, easing) =
            (generator.subschema_for::<Numbers>(), generator.subschema_for::<Easing>());
        let items = json!([{"type": "number", "minimum": 0}, value, easing]);
        let list = json!({"type": "array", "prefixItems": items, "minItems": 2, "maxItems": 3});
        json_schema!({"description": WANTED, "anyOf": [list]})
    }
}

impl Check for Keyframe {
    fn check(&self, _: Limits) -> Checked {
        self.time.check(TIME)?;
        self.value.check(ANY)
    }
}

impl Field for Keyframe {}
