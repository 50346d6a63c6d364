//! A system's read-only data from files, in one buffer of floats.

use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Tables(Vec<f32>);

impl Tables {
    /// Appends `values`, and returns their offset.
    pub fn add(&mut self, values: impl IntoIterator<Item = f32>) -> Result<u32> {
        let offset = u32::try_from(self.0.len()).map_err(|_| Error::TooLarge {
            what: "the files of one system".into(),
            needed: self.bytes(),
            available: 4 << 32,
            remedy: "split them among several systems",
        })?;
        self.0.extend(values);
        Ok(offset)
    }

    pub fn values(&self) -> &[f32] {
        &self.0
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(self.values()) as u64
    }
}
