//! The offsets of a struct's fields.

use super::Rules;
use super::rules::round_up;

/// Places fields one after another. Public only because `structure!` expands in other crates.
#[derive(Debug)]
pub struct Cursor {
    pub(super) rules: Rules,
    end: usize,
    alignment: usize,
}

impl Cursor {
    /// The start of a struct.
    #[inline]
    pub fn new(rules: Rules) -> Self {
        Self { rules, end: 0, alignment: rules.aggregate_alignment(1) }
    }

    /// Adds a field and returns its offset.
    #[inline]
    pub(super) fn advance(&mut self, size: usize, alignment: usize) -> usize {
        let offset = round_up(self.end, alignment);
        self.end = offset.saturating_add(size);
        self.alignment = self.alignment.max(alignment);
        offset
    }

    /// The size of a struct that ends here.
    #[inline]
    pub fn size(&self) -> usize {
        round_up(self.end, self.alignment)
    }

    /// The alignment of a struct that ends here.
    #[inline]
    pub fn alignment(&self) -> usize {
        self.alignment
    }
}
