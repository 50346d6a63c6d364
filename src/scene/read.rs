//! Turns a [`Node`] into a scene's types, with messages in a scene writer's words.

use std::fmt::{self, Display};

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::node::{Node, Value, excerpt};
use crate::{Error, Place, Result};

pub(super) fn read<T: DeserializeOwned>(root: &Node) -> Result<T> {
    T::deserialize(NodeDeserializer { key: "the scene", node: root })
        .map_err(|error| Error::input(error.place.unwrap_or(root.place.clone()), error.message))
}

/// "did you mean `x`?" where a choice is close to `given`, and otherwise all the choices.
pub(crate) fn suggest(given: &str, choices: &[&str]) -> String {
    let given: String = given.to_lowercase().chars().take(64).collect();
    let distance = |choice: &str| strsim::damerau_levenshtein(&given, choice);
    match choices.iter().min_by_key(|choice| distance(choice)) {
        Some(best) if distance(best) <= best.len().div_ceil(3) => format!("did you mean `{best}`?"),
        Some(_) => format!("the choices are `{}`", choices.join("`, `")),
        None => "remove it".into(),
    }
}

#[derive(Debug)]
struct ReadError {
    message: String,
    place: Option<Place>,
}

impl Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}

impl de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), place: None }
    }
}

#[derive(Clone, Copy)]
struct NodeDeserializer<'a> {
    key: &'a str,
    node: &'a Node,
}

impl<'a> NodeDeserializer<'a> {
    fn error(self, message: String) -> ReadError {
        ReadError { message, place: Some(self.node.place.clone()) }
    }

    fn must_be(self, wanted: impl Display) -> ReadError {
        let found = match &self.node.value {
            Value::Bool(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::Float(value) => format!("{value:?}"),
            Value::Text(text) => format!("the text {:?}", excerpt(text)),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        self.error(format!("`{}` must be {wanted}, and is {found}", self.key))
    }

    /// Hands this value to `seed`. A type that refuses it says only "must be ...".
    fn deserialize_with<'de, S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, ReadError> {
        seed.deserialize(self).map_err(|error| match error.place {
            Some(_) => error,
            None => self.error(format!("`{}` {}", self.key, error.message)),
        })
    }

    fn number(self) -> Result<f64, ReadError> {
        match self.node.value {
            Value::Integer(value) => Ok(value as f64),
            Value::Float(value) if value.is_finite() => Ok(value),
            Value::Float(_) => Err(self.must_be("a finite number")),
            _ => Err(self.must_be("a number")),
        }
    }

    fn whole_number(self, most: u64) -> Result<u64, ReadError> {
        let whole = match self.node.value {
            Value::Integer(value) => Some(value),
            Value::Float(value) if value.fract() == 0.0 => Some(value as i128),
            _ => None,
        };
        match whole {
            Some(whole) if whole > most.into() => Err(self.must_be(format!("at most {most}"))),
            Some(whole @ 0..) => Ok(whole as u64),
            _ => Err(self.must_be("a whole number, 0 or more")),
        }
    }

    fn one_of(self, words: &'static [&'static str]) -> Result<&'static str, ReadError> {
        let Value::Text(given) = &self.node.value else {
            return Err(self.must_be(format!("one of \"{}\"", words.join("\", \""))));
        };
        let word = words.iter().find(|word| word.eq_ignore_ascii_case(given));
        word.copied().ok_or_else(|| {
            let (key, advice) = (self.key, suggest(given, words));
            self.error(format!("unknown {key} `{}`; {advice}", excerpt(given)))
        })
    }

    fn items(self, items: &'a [Node]) -> ListAccess<'a> {
        ListAccess { key: self.key, items: items.iter() }
    }
}

impl<'de> Deserializer<'de> for NodeDeserializer<'_> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match &self.node.value {
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Integer(_) | Value::Float(_) => visitor.visit_f64(self.number()?),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(items) => visitor.visit_seq(self.items(items)),
            Value::Table(entries) => visitor.visit_map(TableAccess(entries)),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.node.value {
            Value::Bool(value) => visitor.visit_bool(value),
            _ => Err(self.must_be("true or false")),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_u64(self.whole_number(u32::MAX.into())?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_u64(self.whole_number(u64::MAX)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match &self.node.value {
            Value::Text(text) => visitor.visit_str(text),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match &self.node.value {
            Value::List(items) => visitor.visit_seq(self.items(items)),
            Value::Table(_) => Err(self.must_be("a list (write its heading in double brackets)")),
            _ => Err(self.must_be("a list in brackets")),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        match &self.node.value {
            Value::List(items) if items.len() == len => visitor.visit_seq(self.items(items)),
            _ => Err(self.must_be(format!("a list of {len} numbers"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match &self.node.value {
            Value::Table(entries) => visitor.visit_map(TableAccess(entries)),
            Value::List(_) => Err(self.must_be("a table (write its heading in single brackets)")),
            _ => Err(self.must_be("a table")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        if let Value::Table(entries) = &self.node.value
            && let Some((key, node)) = entries.iter().find(|(key, _)| !keys.contains(&key.as_str()))
        {
            let message = format!("unknown key `{}`; {}", excerpt(key), suggest(key, keys));
            return Err(NodeDeserializer { key, node }.error(message));
        }
        self.deserialize_map(visitor)
    }

    /// A word, or a table whose `type` is the word.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let (word, rest) = match (&self.node.value, self.node.get("type")) {
            (Value::Table(entries), Some(node)) => (
                NodeDeserializer { key: "type", node }.one_of(words)?,
                entries.iter().filter(|(key, _)| key != "type").cloned().collect(),
            ),
            (Value::Table(_), None) => {
                let words = words.join("\", \"");
                return Err(
                    self.error(format!("`{}` needs a `type`: one of \"{words}\"", self.key))
                );
            }
            _ => (self.one_of(words)?, Vec::new()),
        };
        let table = Node { value: Value::Table(rest), place: self.node.place.clone() };
        visitor.visit_enum(MapAccessDeserializer::new(TableAccess(&[(word.into(), table)])))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 char str bytes byte_buf unit_struct newtype_struct tuple_struct
        identifier ignored_any
    }
}

struct ListAccess<'a> {
    key: &'a str,
    items: std::slice::Iter<'a, Node>,
}

impl<'de> de::SeqAccess<'de> for ListAccess<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        self.items
            .next()
            .map(|node| NodeDeserializer { key: self.key, node }.deserialize_with(seed))
            .transpose()
    }
}

struct TableAccess<'a>(&'a [(String, Node)]);

impl<'de> de::MapAccess<'de> for TableAccess<'_> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ReadError> {
        let key: Option<StrDeserializer<ReadError>> =
            self.0.first().map(|(key, _)| key.as_str().into_deserializer());
        key.map(|key| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        let (key, node) =
            self.0.split_off_first().ok_or_else(|| de::Error::custom("has no value"))?;
        NodeDeserializer { key, node }.deserialize_with(seed)
    }
}
