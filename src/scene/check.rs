//! Checks a scene's values, whether they came from a file or from Rust.

use std::convert::identity;
use std::fmt::{Display, LowerExp};
use std::path::PathBuf;

pub(crate) type Checked = Result<(), KeyError>;

/// A wrong value, and the keys that lead to it.
#[derive(Debug)]
pub(crate) struct KeyError {
    /// Such as `system.0.emit.rate`.
    pub key: String,
    /// Reads on from the key's name: "must be at least 0".
    pub problem: String,
}

impl KeyError {
    pub fn new(problem: impl Into<String>) -> Self {
        Self { key: String::new(), problem: problem.into() }
    }

    pub fn under(self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { key: format!("{parent}{dot}{}", self.key), ..self }
    }

    pub fn message(&self) -> String {
        let name = self.key.rsplit('.').find(|part| part.parse::<usize>().is_err());
        format!("`{}` {}", name.unwrap_or_default(), self.problem)
    }
}

/// Blames `key` unless `condition` holds.
pub(crate) fn require(condition: bool, key: impl Display, problem: impl Into<String>) -> Checked {
    if condition { Ok(()) } else { Err(KeyError::new(problem).under(key)) }
}

/// The least and the most that a number may be.
#[derive(Clone, Copy)]
pub(crate) struct Limits(pub f64, pub f64);

/// Squares and products of numbers up to here stay finite in 32-bit floats.
const LARGEST: f64 = 1e15;
pub(crate) const ANY: Limits = Limits(-LARGEST, LARGEST);
pub(crate) const NOT_NEGATIVE: Limits = Limits(0.0, LARGEST);
pub(crate) const POSITIVE: Limits = Limits(1e-9, LARGEST);
pub(crate) const SHARE: Limits = Limits(0.0, 1.0);

pub(crate) trait Check {
    fn check(&self, _limits: Limits) -> Checked {
        Ok(())
    }
}

/// `rounded` takes a limit to the number's own precision, so that 0.01 admits the 32-bit float
/// that is nearest to it.
fn within(number: f64, shown: impl Display, limits: Limits, rounded: fn(f64) -> f64) -> Checked {
    let Limits(least, most) = limits;
    let problem = if number.is_nan() {
        "must be a number".to_owned()
    } else if number < rounded(least) {
        if least == POSITIVE.0 && number <= 0.0 {
            "must be more than 0".to_owned()
        } else {
            format!("must be at least {}", typed(least))
        }
    } else if number > rounded(most) {
        format!("must be at most {}", typed(most))
    } else {
        return Ok(());
    };
    // A file's number is never infinite, but may have been too large for 32 bits.
    let shown = if number.is_infinite() { "far beyond that".into() } else { shown.to_string() };
    Err(KeyError::new(format!("{problem}, and is {shown}")))
}

/// A number as a person types it: 2, 0.05 or 1e15.
pub(super) fn typed<T: Copy + Into<f64> + Display + LowerExp>(number: T) -> String {
    let size = number.into().abs();
    if size == 0.0 || (1e-5..1e9).contains(&size) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

impl Check for f32 {
    fn check(&self, limits: Limits) -> Checked {
        within((*self).into(), typed(*self), limits, |limit| (limit as f32).into())
    }
}

impl Check for f64 {
    fn check(&self, limits: Limits) -> Checked {
        within(*self, typed(*self), limits, identity)
    }
}

impl Check for u32 {
    fn check(&self, limits: Limits) -> Checked {
        u64::from(*self).check(limits)
    }
}

impl Check for u64 {
    fn check(&self, limits: Limits) -> Checked {
        within(*self as f64, self, limits, identity)
    }
}

impl Check for bool {}
impl Check for String {}
impl Check for PathBuf {}

impl<T: Check> Check for Option<T> {
    fn check(&self, limits: Limits) -> Checked {
        self.as_ref().map_or(Ok(()), |value| value.check(limits))
    }
}

impl<T: Check> Check for [T] {
    fn check(&self, limits: Limits) -> Checked {
        let mut items = self.iter().enumerate();
        items.try_for_each(|(index, item)| item.check(limits).map_err(|error| error.under(index)))
    }
}

impl<T: Check> Check for Vec<T> {
    fn check(&self, limits: Limits) -> Checked {
        self.as_slice().check(limits)
    }
}

impl<T: Check, const N: usize> Check for [T; N] {
    fn check(&self, limits: Limits) -> Checked {
        self.as_slice().check(limits)
    }
}

/// Blames `key` for a vector that points nowhere.
pub(crate) fn has_direction(vector: [f32; 3], key: &str) -> Checked {
    let is_usable = glam::Vec3::from(vector).try_normalize().is_some();
    require(is_usable, key, "has no length; give a direction such as [0, 1, 0]")
}

/// Blames `key` for a list of more than `most` items.
pub(crate) fn at_most<T>(items: &[T], most: usize, key: &str) -> Checked {
    let count = items.len();
    require(
        count <= most,
        format!("{key}.{most}"),
        format!("has {count} entries; the limit is {most}"),
    )
}
