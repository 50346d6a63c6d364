//! Values that a file may spell in more than one way.

mod fields;

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use super::check::{Check, Checked, KeyError, Limits, NOT_NEGATIVE, SHARE, typed};
use super::easing::Easing;
use super::node::excerpt;
use super::read::suggest;
use crate::files::srgb_to_linear;
use crate::{Error, Place};

/// The most keys in a curve or a gradient, with those that its easings add.
pub(crate) const MAX_KEYS: usize = 512;

/// A number that varies from particle to particle: `2`, or `[1, 3]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Between {
    /// The least.
    pub min: f32,
    /// The most.
    pub max: f32,
}

/// A colour in linear light: `"#ff8800"` or `"#ff880080"` in sRGB, or linear `[r, g, b]` or
/// `[r, g, b, a]`, which may be brighter than 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f32; 4]);

/// A number along a way from 0 to 1: one number, evenly spaced numbers, or `[[at, number], ...]`.
///
/// A file's `{ keys = ..., easing = ... }` is read as the keys of straight pieces that follow the [`Easing`].
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub Vec<(f32, f32)>);

/// A colour along a way from 0 to 1: one colour, evenly spaced colours, or `[[at, colour], ...]`.
/// It takes easings as a [`Curve`] does.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient(pub Vec<(f32, Color)>);

/// A `float` or a vector for your own code: a number, a list of 2 to 4 numbers, or a colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers(pub Vec<f32>);

impl From<f32> for Between {
    fn from(value: f32) -> Self {
        Self { min: value, max: value }
    }
}

impl From<Between> for glam::Vec2 {
    fn from(range: Between) -> Self {
        Self::new(range.min, range.max)
    }
}

impl From<Color> for Gradient {
    fn from(color: Color) -> Self {
        Self(vec![(0.0, color)])
    }
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self([1.0; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self([0.0, 0.0, 0.0, 1.0]);

    fn from_hex(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches('#').chars().map(|c| c.to_digit(16));
        let digits: Vec<u32> = digits.collect::<Option<_>>()?;
        let bytes: Vec<u32> = match digits.len() {
            3 | 4 => digits.iter().map(|digit| digit * 17).collect(),
            6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
            _ => return None,
        };
        let linear = |index: usize| srgb_to_linear(bytes[index] as u8);
        let alpha = bytes.get(3).map_or(1.0, |&byte| byte as f32 / 255.0);
        Some(Self([linear(0), linear(1), linear(2), alpha]))
    }
}

/// Reads sRGB in hex, as a scene file has it.
///
/// ```
/// use emberglow::scene::Color;
///
/// assert_eq!("#ff0000".parse::<Color>()?, Color([1.0, 0.0, 0.0, 1.0]));
/// assert!("red".parse::<Color>().is_err());
/// # Ok::<(), emberglow::Error>(())
/// ```
impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wrong = || Error::input(Place::named(excerpt(text)), "write a colour such as #ff8800");
        Self::from_hex(text).ok_or_else(wrong)
    }
}

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

fn numbers(value: &Value) -> Option<Vec<f32>> {
    value.as_array()?.iter().map(number).collect()
}

fn color(value: &Value) -> Option<Color> {
    match (value.as_str(), numbers(value).as_deref()) {
        (Some(text), _) => Color::from_hex(text),
        (_, Some(&[r, g, b])) => Some(Color([r, g, b, 1.0])),
        (_, Some(&[r, g, b, a])) => Some(Color([r, g, b, a])),
        _ => None,
    }
}

fn keys<T>(value: &Value, item: fn(&Value) -> Option<T>) -> Option<Vec<(f32, T)>> {
    if let Some(only) = item(value) {
        return Some(vec![(0.0, only)]);
    }
    let list = value.as_array()?;
    let last = list.len().saturating_sub(1).max(1) as f32;
    let even = list.iter().enumerate().map(|(index, v)| Some((index as f32 / last, item(v)?)));
    let placed = list.iter().map(|pair| match pair.as_array()?.as_slice() {
        [at, value] => Some((number(at)?, item(value)?)),
        _ => None,
    });
    even.collect::<Option<_>>().or_else(|| placed.collect())
}

/// Keys, or a table of `keys` and their `easing`. `None` is a value that is neither.
fn eased_keys<T: Copy>(
    value: &Value,
    item: fn(&Value) -> Option<T>,
    mix: fn(T, T, f32) -> T,
) -> Option<Result<Vec<(f32, T)>, String>> {
    let Some(table) = value.as_object() else { return keys(value, item).map(Ok) };
    if let Some(key) = table.keys().find(|key| !["keys", "easing"].contains(&key.as_str())) {
        let advice = suggest(key, &["keys", "easing"]);
        return Some(Err(format!("has an unknown key `{}`; {advice}", excerpt(key))));
    }
    let keys = keys(table.get("keys")?, item)?;
    if keys.len() > MAX_KEYS {
        return Some(Ok(keys));
    }
    let easings = easings(table.get("easing"), keys.len().saturating_sub(1));
    Some(easings.map(|easings| {
        let mut eased = Vec::from_iter(keys.first().copied());
        for (&[(start, from), (end, to)], easing) in keys.array_windows().zip(easings) {
            // Rounding must not put a corner past the next key.
            let place = |time: f32| (start + (end - start) * time).min(end);
            let corners = easing.corners().into_iter();
            eased.extend(corners.map(|(time, share)| (place(time), mix(from, to, share))));
            eased.push((end, to));
        }
        eased
    }))
}

/// One for each of the `gaps` between keys.
fn easings(value: Option<&Value>, gaps: usize) -> Result<Vec<Easing>, String> {
    let named = |value: &Value| {
        let word = value.as_str().unwrap_or_default();
        serde_json::from_value(json!(word.to_lowercase())).map_err(|_| {
            let (names, given) = (Easing::names(), as_typed(value));
            let advice = suggest(word, &Vec::from_iter(names.iter().map(String::as_str)));
            format!("has an unknown easing {}; {advice}", excerpt(&given))
        })
    };
    match value {
        None => Ok(vec![Easing::Linear; gaps]),
        Some(Value::Array(words)) if words.len() == gaps => words.iter().map(named).collect(),
        Some(Value::Array(words)) => Err(format!(
            "has {} easings; give one, or one for each of the {gaps} gaps between its keys",
            words.len()
        )),
        Some(word) => Ok(vec![named(word)?; gaps]),
    }
}

fn mix_numbers(from: f32, to: f32, share: f32) -> f32 {
    let mixed = from + (to - from) * share;
    // Only an easing that overshoots may leave the range of its keys, and rounding may not.
    if (0.0..=1.0).contains(&share) { mixed.clamp(from.min(to), from.max(to)) } else { mixed }
}

/// An easing that overshoots stops at what a colour can be.
fn mix_colors(Color(from): Color, Color(to): Color, share: f32) -> Color {
    let [r, g, b, a] = [0, 1, 2, 3].map(|part| mix_numbers(from[part], to[part], share).max(0.0));
    Color([r, g, b, a.min(1.0)])
}

fn between(value: &Value) -> Option<Between> {
    match numbers(value).as_deref() {
        Some(&[min, max]) => Some(Between { min, max }),
        _ => number(value).map(Between::from),
    }
}

/// The shortest decimal that is this 32-bit float, so that 0.05 is not shown as 0.05000000074.
fn short(number: f32) -> Value {
    json!(number.to_string().parse::<f64>().ok())
}

/// `value` much as a file has it.
fn as_typed(value: &Value) -> String {
    match value {
        Value::Number(number) => typed(number.as_f64().unwrap_or_default()),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(as_typed).collect::<Vec<_>>().join(", "))
        }
        Value::Object(_) => "a table".into(),
        other => other.to_string(),
    }
}

fn color_value(Color(parts): Color) -> Value {
    parts.map(short).into_iter().collect()
}

fn keys_value<T: Clone>(keys: &[(f32, T)], item: fn(T) -> Value) -> Value {
    match keys {
        [(_, only)] => item(only.clone()),
        _ => keys.iter().map(|(at, value)| json!([short(*at), item(value.clone())])).collect(),
    }
}

fn keys_schema(item: Value) -> Value {
    let placed = json!({"type": "array", "prefixItems": [{"type": "number"}, item], "minItems": 2, "maxItems": 2});
    let list =
        |of: &Value| json!({"type": "array", "items": of, "minItems": 1, "maxItems": MAX_KEYS});
    let plain = [item.clone(), list(&item), list(&placed)];
    let word = json!({"type": "string", "enum": Easing::names()});
    let easing = json!({"anyOf": [word, {"type": "array", "items": word}]});
    let eased = json!({
        "type": "object",
        "properties": {"keys": {"anyOf": plain}, "easing": easing},
        "required": ["keys"],
        "additionalProperties": false,
    });
    plain.into_iter().chain([eased]).collect()
}

fn numbers_schema(least: usize, most: usize) -> Value {
    json!({"type": "array", "items": {"type": "number"}, "minItems": least, "maxItems": most})
}

fn color_schema() -> Value {
    json!([{"type": "string", "format": "color"}, numbers_schema(3, 4)])
}

macro_rules! spelling {
    ($($type:ident: $wanted:literal, read $read:expr, write $write:expr, schema $schema:expr;)+) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = Value::deserialize(deserializer)?;
                let wrong = || format!("must be {}, and is {}", $wanted, excerpt(&as_typed(&value)));
                let read: Option<Result<Self, String>> = $read(&value);
                read.unwrap_or_else(|| Err(wrong())).map_err(de::Error::custom)
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $write(self.to_owned()).serialize(serializer)
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"description": $wanted, "anyOf": $schema})
            }
        }
    )+};
}

spelling! {
    Between: "a number or [min, max]",
        read |value| between(value).map(Ok),
        write |Between { min, max }| if min == max { short(min) } else { json!([short(min), short(max)]) },
        schema json!([{"type": "number"}, numbers_schema(2, 2)]);
    Color: "a colour such as \"#ff8800\" or [1, 0.25, 0]",
        read |value| color(value).map(Ok),
        write color_value,
        schema color_schema();
    Numbers: "a number, a list of 2 to 4 numbers, or a colour such as \"#ff8800\"",
        read |value| number(value).map(|only| vec![only]).or(numbers(value)).or(color(value).map(|color| color.0.into())).map(Numbers).map(Ok),
        write |Numbers(parts): Numbers| parts.into_iter().map(short).collect::<Value>(),
        schema json!([{"type": "number"}, numbers_schema(1, 4), {"type": "string", "format": "color"}]);
    Curve: "a number, a list of numbers, or a list of [at, number]",
        read |value| Some(eased_keys(value, number, mix_numbers)?.map(Curve)),
        write |Curve(keys): Curve| keys_value(&keys, short),
        schema keys_schema(json!({"type": "number"}));
    Gradient: "a colour such as \"#ff8800\", a list of colours, or a list of [at, colour]",
        read |value| Some(eased_keys(value, color, mix_colors)?.map(Gradient)),
        write |Gradient(keys): Gradient| keys_value(&keys, color_value),
        schema keys_schema(json!({"anyOf": color_schema()}));
}

impl Check for Between {
    fn check(&self, limits: Limits) -> Checked {
        let Self { min, max } = *self;
        [min, max].check(limits)?;
        if min > max {
            return Err(KeyError::new(format!("is [min, max], so write [{max}, {min}]")));
        }
        Ok(())
    }
}

impl Check for Numbers {
    fn check(&self, limits: Limits) -> Checked {
        match self.0.len() {
            1..=4 => self.0.check(limits),
            len => Err(KeyError::new(format!("must have 1 to 4 numbers, and has {len}"))),
        }
    }
}

impl Check for Color {
    fn check(&self, _: Limits) -> Checked {
        self.0.check(NOT_NEGATIVE)?;
        let problem =
            |error: KeyError| KeyError::new(format!("has an alpha that {}", error.problem));
        self.0[3].check(SHARE).map_err(problem)
    }
}

fn check_keys<T: Check>(keys: &[(f32, T)], limits: Limits) -> Checked {
    if !(1..=MAX_KEYS).contains(&keys.len()) {
        return Err(KeyError::new(format!(
            "must have 1 to {MAX_KEYS} keys, with those that easings add, and has {}",
            keys.len()
        )));
    }
    if !keys.is_sorted_by_key(|key| key.0) || keys.iter().any(|key| key.0.check(SHARE).is_err()) {
        return Err(KeyError::new("must have its keys in order, at places from 0 to 1"));
    }
    keys.iter().try_for_each(|(_, value)| value.check(limits))
}

impl Check for Curve {
    fn check(&self, limits: Limits) -> Checked {
        check_keys(&self.0, limits).map_err(|mut error| {
            // A wrong value that is not at either end of a long curve is most likely an easing's.
            let mut ends = [self.0.first(), self.0.last()].into_iter().flatten();
            if self.0.len() > 8
                && error.problem.starts_with("must be")
                && ends.all(|key| key.1.check(limits).is_ok())
            {
                error.problem += "; `back` and `elastic` easings go beyond their keys";
            }
            error
        })
    }
}

impl Check for Gradient {
    fn check(&self, limits: Limits) -> Checked {
        check_keys(&self.0, limits)
    }
}
