//! The typed arrays of a glTF file: strided, sparse or quantized, with every offset checked.

use super::buffers::Buffers;
use super::document::{Accessor, Attributes, Document, Integer, SparseArray, damaged, item};

/// How one number is stored.
#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(code: Integer) -> Result<Self, String> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            code => return Err(damaged(&format!("{code} is no component type"))),
        })
    }

    fn unsigned(code: Integer) -> Result<Self, String> {
        match Self::of(code)? {
            unsigned @ (Self::U8 | Self::U16 | Self::U32) => Ok(unsigned),
            Self::I8 | Self::I16 | Self::F32 => Err(damaged("indices are not unsigned integers")),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// A normalized integer is a fraction of its type's largest value.
    fn to_float(self, bits: u32, is_normalized: bool) -> f32 {
        let (number, largest) = match self {
            Self::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
            Self::U8 => (bits as f32, f32::from(u8::MAX)),
            Self::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
            Self::U16 => (bits as f32, f32::from(u16::MAX)),
            Self::U32 => (bits as f32, u32::MAX as f32),
            Self::F32 => return f32::from_bits(bits),
        };
        if is_normalized { (number / largest).max(-1.0) } else { number }
    }
}

/// Elements that follow each other in a buffer view.
struct Span {
    view: Integer,
    offset: Option<Integer>,
    count: usize,
    component: Component,
}

/// Reads accessors whose elements have `N` numbers. An accessor with no buffer view may claim any
/// count, so callers limit the counts first.
pub(super) struct Accessors<'a> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
}

impl<'a> Accessors<'a> {
    pub fn floats<const N: usize>(&mut self, index: Integer) -> Result<Vec<[f32; N]>, String> {
        let accessor = self.accessor::<N>(index)?;
        let component = Component::of(accessor.component_type)?;
        let elements = self.bits::<N>(accessor, component)?.into_iter();
        Ok(elements
            .map(|it| it.map(|bits| component.to_float(bits, accessor.normalized)))
            .collect())
    }

    /// The accessor that `attributes` has under `name`, if any.
    pub fn attribute<const N: usize>(
        &mut self,
        attributes: &Attributes,
        name: &str,
    ) -> Result<Option<Vec<[f32; N]>>, String> {
        attributes.get(name).map(|&index| self.floats(index)).transpose()
    }

    pub fn integers<const N: usize>(&mut self, index: Integer) -> Result<Vec<[u32; N]>, String> {
        let accessor = self.accessor::<N>(index)?;
        self.bits(accessor, Component::unsigned(accessor.component_type)?)
    }

    fn accessor<const N: usize>(&self, index: Integer) -> Result<&'a Accessor, String> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let required = match N {
            1 => "SCALAR",
            16 => "MAT4",
            _ => &format!("VEC{N}"),
        };
        if accessor.element_type != required {
            return Err(damaged(&format!("accessor {} is not {required}", index.0)));
        }
        Ok(accessor)
    }

    fn bits<const N: usize>(
        &mut self,
        accessor: &Accessor,
        component: Component,
    ) -> Result<Vec<[u32; N]>, String> {
        let count = accessor.count.0;
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                self.span(Span { view, offset: accessor.byte_offset, count, component })?
            }
            None => vec![[0; N]; count],
        };
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };
        if sparse.count.0 > count {
            return Err(damaged("a sparse accessor replaces more elements than it has"));
        }
        let span = |array: &SparseArray, component| Span {
            view: array.buffer_view,
            offset: array.byte_offset,
            count: sparse.count.0,
            component,
        };
        let index_type = Component::unsigned(sparse.indices.component_type)?;
        let indices = self.span(span(&sparse.indices, index_type))?;
        for ([index], value) in indices.into_iter().zip(self.span(span(&sparse.values, component))?)
        {
            let element = elements.get_mut(index as usize);
            *element.ok_or_else(|| damaged("a sparse index is out of range"))? = value;
        }
        Ok(elements)
    }

    fn span<const N: usize>(&mut self, span: Span) -> Result<Vec<[u32; N]>, String> {
        let view = item(&self.document.buffer_views, span.view, "buffer view")?;
        let size = span.component.size();
        let stride = view.byte_stride.unwrap_or_default().0.max(N * size);
        let bytes = self.buffers.view(view)?.get(span.offset.unwrap_or_default().0..);
        let stored = bytes.unwrap_or_default().chunks(stride).map_while(|it| it.get(..N * size));
        let decode =
            |bytes: &[u8]| std::array::from_fn(|at| little_endian(&bytes[at * size..][..size]));
        let elements = Vec::from_iter(stored.take(span.count).map(decode));
        if elements.len() < span.count {
            return Err(damaged(&format!("buffer view {} is truncated", span.view.0)));
        }
        Ok(elements)
    }
}

/// One to four bytes.
fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
}
