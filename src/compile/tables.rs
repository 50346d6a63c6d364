//! A system's read-only data from files and curves, in one buffer of floats.

use std::ops::Range;

use crate::{Error, Result};

/// A part of more floats than this is from a file, and no animated key changes it.
const SHORT: usize = 1024;

#[derive(Default)]
pub(crate) struct Tables {
    values: Vec<f32>,
    /// Where each call of `add` has put its values in the buffer.
    parts: Vec<Range<usize>>,
    /// While they are filled again, the number of parts so far. Only short ones are then kept.
    refilled: Option<usize>,
    has_curves: bool,
}

impl Tables {
    /// Appends `values`, and returns their offset.
    pub fn add(&mut self, values: impl IntoIterator<Item = f32>) -> Result<u32> {
        if let Some(count) = &mut self.refilled {
            let part = self.parts.get(*count).cloned().unwrap_or_default();
            *count += 1;
            if part.len() <= SHORT {
                // What is not given again stays as it is.
                let unchanged = std::iter::repeat(f32::NAN);
                self.values.extend(values.into_iter().chain(unchanged).take(part.len()));
            }
            return Ok(part.start as u32);
        }
        let start = self.values.len();
        let offset = u32::try_from(start).map_err(|_| Error::TooLarge {
            what: "the files of one system".into(),
            needed: self.bytes(),
            available: 4 << 32,
            remedy: "split them among several systems",
        })?;
        self.values.extend(values);
        self.parts.push(start..self.values.len());
        Ok(offset)
    }

    /// The same for the rows of a long curve.
    pub fn add_curve(&mut self, rows: Vec<f32>) -> Result<u32> {
        self.has_curves = true;
        self.add(rows)
    }

    pub fn has_curves(&self) -> bool {
        self.has_curves
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(self.values()) as u64
    }

    /// Tables with the same layout, to be given the same parts in the same order.
    pub(super) fn refill(&self) -> Self {
        Self {
            values: Vec::new(),
            parts: self.parts.clone(),
            refilled: Some(0),
            has_curves: self.has_curves,
        }
    }

    /// What a [`refill`](Self::refill) with the same values holds.
    pub(super) fn short_parts(&self) -> Self {
        let values = self.short_offsets().map(|offset| self.values[offset]).collect();
        Self { values, ..self.refill() }
    }

    /// The offsets and the values of the floats in which one refill differs from the one `before`.
    pub(super) fn changes_from(&self, before: &Self) -> Vec<(usize, f32)> {
        let pairs = self.short_offsets().zip(self.values.iter().copied()).zip(&before.values);
        pairs.filter(|((_, new), old)| !new.is_nan() && new != *old).map(|(new, _)| new).collect()
    }

    fn short_offsets(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter(|part| part.len() <= SHORT).cloned().flatten()
    }
}
