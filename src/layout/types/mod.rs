//! The types of fields, kernel arguments and elements.

mod structs;

pub use structs::{Field, Struct};

use super::rules::vector_alignment;
use super::{Rules, Scalar};

/// The type of a field, a kernel argument or a buffer's element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// One number.
    Scalar(Scalar),
    /// 2, 3, 4, 8 or 16 numbers.
    Vector(Scalar, usize),
    /// Floats, stored by columns. In OpenCL C it is an array of column vectors.
    Matrix {
        /// 2, 3 or 4.
        columns: usize,
        /// 2, 3 or 4.
        rows: usize,
    },
    /// One or more elements of a type.
    Array(Box<Type>, usize),
    /// Named fields.
    Struct(Struct),
}

impl Type {
    /// An array of `len` values of this type.
    pub fn array(self, len: usize) -> Self {
        Self::Array(Box::new(self), len)
    }

    /// The bytes that one value occupies.
    pub fn size(&self, rules: Rules) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, len) => rules.vector_size(scalar.size(), *len),
            Self::Matrix { columns, rows } => column(*rows).stride(rules).saturating_mul(*columns),
            Self::Array(element, len) => element.stride(rules).saturating_mul(*len),
            Self::Struct(structure) => structure.size(rules),
        }
    }

    /// The number that a value's offset must be a multiple of.
    pub fn alignment(&self, rules: Rules) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, len) => vector_alignment(scalar.size(), *len),
            Self::Matrix { rows, .. } => rules.aggregate_alignment(column(*rows).alignment(rules)),
            Self::Array(element, _) => rules.aggregate_alignment(element.alignment(rules)),
            Self::Struct(structure) => structure.alignment(rules),
        }
    }

    /// The distance between values of this type in an array. Under [`Rules::OpenCl`] it is the
    /// size.
    pub fn stride(&self, rules: Rules) -> usize {
        rules.stride(self.size(rules), self.alignment(rules))
    }

    /// What is wrong with this type, if anything. Structs were checked when they were made.
    pub(super) fn check(&self) -> Result<(), String> {
        match self {
            Self::Vector(_, len) if !is_vector_len(*len) => {
                Err(format!("a vector has 2, 3, 4, 8 or 16 components, not {len}"))
            }
            Self::Matrix { columns, rows } if !matches!((columns, rows), (2..=4, 2..=4)) => {
                Err(format!("a matrix has 2 to 4 columns and rows, not {columns} and {rows}"))
            }
            Self::Array(_, 0) => Err("an array needs at least one element".into()),
            Self::Array(element, _) => element.check(),
            _ => Ok(()),
        }
    }

    /// This type with all of its array dimensions taken off.
    pub(super) fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            other => other,
        }
    }
}

pub(super) const fn is_vector_len(len: usize) -> bool {
    matches!(len, 2 | 3 | 4 | 8 | 16)
}

/// One column of a matrix.
pub(super) fn column(rows: usize) -> Type {
    Type::Vector(Scalar::F32, rows)
}
