//! Device memory whose contents last only for one piece of work.

use crate::Result;
use crate::cl::{self, Buffer};
use crate::layout::Data;

/// A buffer that grows in few, large steps. It holds nothing until it is asked for.
pub(crate) struct ScratchBuffer<T: Data>(Option<Buffer<T>>);

impl<T: Data> Default for ScratchBuffer<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Data> ScratchBuffer<T> {
    /// Room for `len` elements, of the `most` that may ever be needed. Growing loses the contents.
    pub fn reserve(
        &mut self,
        context: &cl::Context,
        len: usize,
        most: usize,
    ) -> Result<&Buffer<T>> {
        // What is too small is freed before more is allocated.
        let kept = self.0.take().filter(|buffer| buffer.len() >= len);
        let new = || Buffer::new(context, (2 * len).max(1 << 18).min(most).max(len));
        Ok(self.0.insert(kept.map_or_else(new, Ok)?))
    }

    /// What was last reserved.
    pub fn get(&self) -> Option<&Buffer<T>> {
        self.0.as_ref()
    }
}
