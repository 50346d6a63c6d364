//! A TOML document as a tree in which every value knows its place, so that each message can name it.

use std::collections::HashMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::default_system_name;
use crate::{Error, Place, Result};

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub value: Value,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
}

/// A user's text, made short and printable for a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    let printable = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    let more = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    printable.chain(more.chars()).collect()
}

/// The remedy for slips in a `line` that the parser's own message does not explain.
fn remedy(line: &str) -> &'static str {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
    if value.trim_start_matches(['[', ' ']).starts_with('#') {
        "; put a colour in quotes, since # starts a comment"
    } else if value.contains(',') && value.split(',').all(is_number) {
        "; write decimals with a point, thousands as 20_000, and lists in brackets"
    } else {
        ""
    }
}

impl Node {
    /// Parses the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let line = |offset| line_starts.partition_point(|&start| start <= offset) + 1;
        let place = |offset| Place::line(name, line(offset));
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let quoted = text.lines().nth(line(offset) - 1).unwrap_or_default().trim();
            let (cause, remedy) = (error.message(), remedy(quoted));
            Error::input(
                place(offset),
                format!("not valid TOML: {cause}, in `{}`{remedy}", excerpt(quoted)),
            )
        })?;
        Self::convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &place)
    }

    fn convert(value: &Spanned<DeValue>, place_at: &dyn Fn(usize) -> Place) -> Result<Self> {
        let place = place_at(value.span().start);
        let too_large = || Error::input(place.clone(), "this number is too large");
        let value = match value.get_ref() {
            DeValue::Boolean(value) => Value::Bool(*value),
            DeValue::Integer(number) => Value::Integer(
                i128::from_str_radix(number.as_str(), number.radix()).map_err(|_| too_large())?,
            ),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|_| too_large())?)
            }
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => Value::List(
                items.iter().map(|item| Self::convert(item, place_at)).collect::<Result<_>>()?,
            ),
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let entries = entries.into_iter().map(|(key, value)| {
                    Ok((key.get_ref().to_string(), Self::convert(value, place_at)?))
                });
                Value::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Self { value, place })
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// Applies `key=value`. Lists are indexed from 0, or by an entry's `name` or `type`.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        const DEEPEST: usize = 16;
        let place = Place::named(format!("--set {assignment}"));
        let wrong = |message: String| Error::input(place.clone(), message);
        let (path, text) = assignment.split_once('=').unwrap_or_default();
        let keys: Vec<_> = path.trim().split(['.', '[', ']']).filter(|k| !k.is_empty()).collect();
        if keys.is_empty() || keys.len() > DEEPEST {
            return Err(wrong("write KEY=VALUE, such as system.0.emit.rate=500".into()));
        }
        let mut node = self;
        for (parent, key) in std::iter::once(&"").chain(&keys).zip(&keys) {
            node = node.child(parent, key, &place).map_err(wrong)?;
        }
        // A shell eats quotes, so whatever is not TOML is taken as text.
        *node = match DeValue::parse(text.trim()) {
            Ok(value) => Self::convert(&value, &|_| place.clone())?,
            Err(_) => Self { value: Value::Text(text.trim().into()), place },
        };
        Ok(())
    }

    /// What is under `key` in this node, whose own key is `name`. A table gains it if need be.
    fn child(&mut self, name: &str, key: &str, place: &Place) -> Result<&mut Self, String> {
        match &mut self.value {
            Value::Table(_) if key.parse::<usize>().is_ok() => Err(format!(
                "there is no list here to take entry {key} of; give all of it, as in {name}=[...]"
            )),
            Value::Table(entries) => {
                let index = entries.iter().position(|(name, _)| name == key).unwrap_or_else(|| {
                    let table = Self { value: Value::Table(Vec::new()), place: place.clone() };
                    entries.push((key.into(), table));
                    entries.len() - 1
                });
                Ok(&mut entries[index].1)
            }
            Value::List(items) => {
                let label = |(index, item): (usize, &Self)| match item.label() {
                    None if name == "system" => default_system_name(index),
                    label => label.unwrap_or_default().to_owned(),
                };
                let labels: Vec<_> = items.iter().enumerate().map(label).collect();
                let index = key.parse().ok().or_else(|| labels.iter().position(|l| *l == key));
                let choices = labels.iter().enumerate().map(|(i, label)| format!("{i} {label}"));
                let choices: Vec<_> = choices.map(|choice| choice.trim().to_owned()).collect();
                let entry = index.and_then(|index: usize| items.get_mut(index));
                entry.ok_or_else(|| {
                    format!(
                        "the list has no entry `{key}`; use a number or a name: {}",
                        choices.join(", ")
                    )
                })
            }
            _ => Err(format!("`{key}` is under a key that holds one value")),
        }
    }

    fn label(&self) -> Option<&str> {
        match &self.get("name").or(self.get("type"))?.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The place of every value, by keys such as `system.0.emit.rate`.
    pub fn places(&self) -> HashMap<String, Place> {
        let mut places = HashMap::new();
        let mut pending = vec![(String::new(), self)];
        while let Some((key, node)) = pending.pop() {
            let prefix = if key.is_empty() { String::new() } else { format!("{key}.") };
            match &node.value {
                // No real key is this long, and a copy for each item under it could fill the memory.
                _ if key.len() > 200 => {}
                Value::List(items) => {
                    pending
                        .extend(items.iter().enumerate().map(|(i, n)| (format!("{prefix}{i}"), n)));
                }
                Value::Table(entries) => {
                    pending.extend(entries.iter().map(|(k, n)| (format!("{prefix}{k}"), n)));
                }
                _ => {}
            }
            places.insert(key, node.place.clone());
        }
        places
    }
}
