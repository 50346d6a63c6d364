//! Rust values as the bytes that a device expects.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};
use half::f16;

use super::rules::vector_alignment;
use super::types::is_vector_len;
use super::{Rules, Scalar, Type};

/// A value that kernels and shaders can hold: a number, a glam vector or matrix, a [`Vector`], an
/// array, or a struct made by [`structure!`](crate::structure). Implement it only through that
/// macro, since it may gain methods.
#[doc(alias("Pod", "ShaderType"))]
pub trait Data: Copy + 'static {
    /// The type on the device.
    fn data_type() -> Type;

    /// Writes the value at the start of `bytes`, and leaves padding as it is.
    ///
    /// # Panics
    ///
    /// May panic if `bytes` is shorter than [`device_size`](Self::device_size).
    fn store(&self, rules: Rules, bytes: &mut [u8]);

    /// Reads a value from the start of `bytes`.
    ///
    /// # Panics
    ///
    /// May panic if `bytes` is shorter than [`device_size`](Self::device_size).
    fn load(rules: Rules, bytes: &[u8]) -> Self;

    /// The same as [`Type::size`], without building the type.
    fn device_size(rules: Rules) -> usize {
        Self::data_type().size(rules)
    }

    /// The same as [`Type::alignment`], without building the type.
    fn device_alignment(rules: Rules) -> usize {
        Self::data_type().alignment(rules)
    }

    /// The values' own memory, if the device lays them out as Rust does.
    #[doc(hidden)]
    fn borrow_bytes(_values: &[Self], _rules: Rules) -> Option<&[u8]> {
        None
    }

    /// Whole values copied in one go, if the device lays them out as Rust does.
    #[doc(hidden)]
    fn copy_bytes(_bytes: &[u8], _rules: Rules) -> Option<Vec<Self>> {
        None
    }
}

/// The bytes of an array of `values`, with padding set to zero. Numbers, vectors, matrices and
/// arrays of them are borrowed where the device lays them out as Rust does.
pub fn encode<T: Data>(values: &[T], rules: Rules) -> Cow<'_, [u8]> {
    if let Some(bytes) = T::borrow_bytes(values, rules) {
        return Cow::Borrowed(bytes);
    }
    let mut bytes = Vec::new();
    encode_onto(values, rules, &mut bytes);
    Cow::Owned(bytes)
}

/// Adds the same bytes to the end of `bytes`.
#[inline]
pub(crate) fn encode_onto<T: Data>(values: &[T], rules: Rules, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.resize(start + values.len() * stride::<T>(rules), 0);
    store_all(values, rules, &mut bytes[start..]);
}

/// The values in the bytes of an array. Part of an element at the end is ignored.
pub fn decode<T: Data>(bytes: &[u8], rules: Rules) -> Vec<T> {
    let stride = stride::<T>(rules);
    let bytes = &bytes[..bytes.len() - bytes.len() % stride];
    T::copy_bytes(bytes, rules)
        .unwrap_or_else(|| bytes.chunks_exact(stride).map(|one| T::load(rules, one)).collect())
}

#[inline]
fn stride<T: Data>(rules: Rules) -> usize {
    rules.stride(T::device_size(rules), T::device_alignment(rules))
}

#[inline]
fn store_all<T: Data>(values: &[T], rules: Rules, bytes: &mut [u8]) {
    let stride = stride::<T>(rules);
    for (index, value) in values.iter().enumerate() {
        value.store(rules, &mut bytes[index * stride..]);
    }
}

/// The methods of a type that is plain bytes in Rust.
macro_rules! plain_bytes {
    () => {
        fn borrow_bytes(values: &[Self], rules: Rules) -> Option<&[u8]> {
            (stride::<Self>(rules) == size_of::<Self>()).then(|| bytemuck::cast_slice(values))
        }
        fn copy_bytes(bytes: &[u8], rules: Rules) -> Option<Vec<Self>> {
            (stride::<Self>(rules) == size_of::<Self>()).then(|| copy_to_vec(bytes))
        }
    };
}

fn copy_to_vec<T: Pod>(bytes: &[u8]) -> Vec<T> {
    let mut values = vec![T::zeroed(); bytes.len() / size_of::<T>()];
    bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes);
    values
}

mod sealed {
    pub trait Sealed: bytemuck::Pod {}
}

/// A Rust number that OpenCL C has too.
pub trait Number: Data + sealed::Sealed {
    /// Which one it is.
    const SCALAR: Scalar;
}

macro_rules! numbers {
    ($($number:ty => $scalar:ident),*) => {$(
        impl sealed::Sealed for $number {}
        impl Number for $number {
            const SCALAR: Scalar = Scalar::$scalar;
        }
        impl Data for $number {
            fn data_type() -> Type {
                Type::Scalar(Self::SCALAR)
            }
            #[inline]
            fn store(&self, _: Rules, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(&self.to_ne_bytes());
            }
            #[inline]
            fn load(_: Rules, bytes: &[u8]) -> Self {
                bytemuck::pod_read_unaligned(&bytes[..size_of::<Self>()])
            }
            #[inline]
            fn device_size(_: Rules) -> usize {
                size_of::<Self>()
            }
            #[inline]
            fn device_alignment(_: Rules) -> usize {
                size_of::<Self>()
            }
            plain_bytes!();
        }
    )*};
}

numbers!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64, u64 => U64);
numbers!(f16 => F16, f32 => F32, f64 => F64);

/// Any OpenCL vector: `Vector<u8, 4>` is `uchar4`, whereas `[u8; 4]` is an array of four `uchar`.
///
/// `N` is 2, 3, 4, 8 or 16.
///
/// ```
/// use emberglow::layout::{Data, Vector};
/// assert_eq!(Vector::<u8, 4>::data_type().opencl_name(), "uchar4");
/// ```
///
/// ```compile_fail
/// use emberglow::layout::{Data, Vector};
/// assert_eq!(Vector::<u8, 5>::data_type().opencl_name(), "uchar5");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vector<T, const N: usize>(pub [T; N]);

impl<T: Number, const N: usize> Default for Vector<T, N> {
    fn default() -> Self {
        Self([T::zeroed(); N])
    }
}

impl<T, const N: usize> From<[T; N]> for Vector<T, N> {
    fn from(components: [T; N]) -> Self {
        Self(components)
    }
}

impl<T: Number, const N: usize> Data for Vector<T, N> {
    fn data_type() -> Type {
        const { assert!(is_vector_len(N), "a vector has 2, 3, 4, 8 or 16 components") };
        Type::Vector(T::SCALAR, N)
    }
    #[inline]
    fn store(&self, _: Rules, bytes: &mut [u8]) {
        bytes[..size_of::<[T; N]>()].copy_from_slice(bytemuck::cast_slice(&self.0));
    }
    #[inline]
    fn load(_: Rules, bytes: &[u8]) -> Self {
        let mut vector = Self::default();
        bytemuck::cast_slice_mut(&mut vector.0).copy_from_slice(&bytes[..size_of::<[T; N]>()]);
        vector
    }
    #[inline]
    fn device_size(rules: Rules) -> usize {
        const { assert!(is_vector_len(N), "a vector has 2, 3, 4, 8 or 16 components") };
        rules.vector_size(size_of::<T>(), N)
    }
    #[inline]
    fn device_alignment(_: Rules) -> usize {
        vector_alignment(size_of::<T>(), N)
    }
}

impl<T: Data, const N: usize> Data for [T; N] {
    fn data_type() -> Type {
        const { assert!(N > 0, "an array needs at least one element") };
        T::data_type().array(N)
    }
    #[inline]
    fn store(&self, rules: Rules, bytes: &mut [u8]) {
        store_all(self, rules, bytes);
    }
    #[inline]
    fn load(rules: Rules, bytes: &[u8]) -> Self {
        let stride = stride::<T>(rules);
        std::array::from_fn(|index| T::load(rules, &bytes[index * stride..]))
    }
    #[inline]
    fn device_size(rules: Rules) -> usize {
        const { assert!(N > 0, "an array needs at least one element") };
        stride::<T>(rules) * N
    }
    #[inline]
    fn device_alignment(rules: Rules) -> usize {
        rules.aggregate_alignment(T::device_alignment(rules))
    }
    fn borrow_bytes(values: &[Self], rules: Rules) -> Option<&[u8]> {
        T::borrow_bytes(values.as_flattened(), rules)
    }
    fn copy_bytes(bytes: &[u8], rules: Rules) -> Option<Vec<Self>> {
        Some(T::copy_bytes(bytes, rules)?.as_chunks().0.to_vec())
    }
}

/// A glam type, stored as its `$plain` is.
macro_rules! like {
    ($glam:ty, $plain:ty, $data_type:expr, $to_plain:expr, $from_plain:expr) => {
        impl Data for $glam {
            fn data_type() -> Type {
                $data_type
            }
            #[inline]
            fn store(&self, rules: Rules, bytes: &mut [u8]) {
                <$plain>::store(&$to_plain(self), rules, bytes);
            }
            #[inline]
            fn load(rules: Rules, bytes: &[u8]) -> Self {
                $from_plain(<$plain>::load(rules, bytes))
            }
            #[inline]
            fn device_size(rules: Rules) -> usize {
                <$plain>::device_size(rules)
            }
            #[inline]
            fn device_alignment(rules: Rules) -> usize {
                <$plain>::device_alignment(rules)
            }
            plain_bytes!();
        }
    };
}

macro_rules! vectors {
    ($($glam:ty => [$number:ty; $len:literal]),*) => {$(
        like!(
            $glam,
            Vector<$number, $len>,
            Type::Vector(<$number>::SCALAR, $len),
            |vector: &$glam| Vector(vector.to_array()),
            |plain: Vector<$number, $len>| <$glam>::from_array(plain.0)
        );
    )*};
}

vectors!(Vec2 => [f32; 2], Vec3 => [f32; 3], Vec4 => [f32; 4]);
vectors!(IVec2 => [i32; 2], IVec3 => [i32; 3], IVec4 => [i32; 4]);
vectors!(UVec2 => [u32; 2], UVec3 => [u32; 3], UVec4 => [u32; 4]);

macro_rules! matrices {
    ($($glam:ty => $len:literal),*) => {$(
        like!(
            $glam,
            [Vector<f32, $len>; $len],
            Type::Matrix { columns: $len, rows: $len },
            |matrix: &$glam| matrix.to_cols_array_2d().map(Vector),
            |plain: [Vector<f32, $len>; $len]| <$glam>::from_cols_array_2d(&plain.map(|c| c.0))
        );
    )*};
}

matrices!(Mat2 => 2, Mat3 => 3, Mat4 => 4);
