//! The sizes and alignments that each language gives values.

/// A set of rules for placing values in memory.
#[doc(alias("memory layout", "packing", "alignment"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// OpenCL C, where a vector of three is as large as a vector of four.
    OpenCl,
    /// GLSL uniform blocks, where array elements and structs are aligned to 16 bytes.
    Std140,
    /// GLSL storage blocks.
    Std430,
}

impl Rules {
    /// The size of a vector of `len` numbers of `scalar` bytes each.
    pub(super) const fn vector_size(self, scalar: usize, len: usize) -> usize {
        match self {
            Self::OpenCl => vector_alignment(scalar, len),
            Self::Std140 | Self::Std430 => scalar.saturating_mul(len),
        }
    }

    /// The alignment of an array or a struct whose strictest member needs `member`.
    pub(super) const fn aggregate_alignment(self, member: usize) -> usize {
        match self {
            Self::Std140 if member < 16 => 16,
            _ => member,
        }
    }

    /// The distance between the elements of an array.
    pub(super) const fn stride(self, size: usize, alignment: usize) -> usize {
        round_up(size, self.aggregate_alignment(alignment))
    }
}

pub(super) const fn vector_alignment(scalar: usize, len: usize) -> usize {
    scalar.saturating_mul(if len == 3 { 4 } else { len })
}

/// Saturates, so that an absurd type is refused for its size and never wraps.
pub(super) const fn round_up(offset: usize, alignment: usize) -> usize {
    match offset.checked_next_multiple_of(if alignment == 0 { 1 } else { alignment }) {
        Some(rounded) => rounded,
        None => usize::MAX,
    }
}
