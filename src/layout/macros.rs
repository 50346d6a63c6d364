//! Structs that are declared in Rust.

use super::{Cursor, Data};

/// Declares a Rust struct that kernels and shaders can share.
///
/// The struct derives `Clone`, `Copy`, `Debug` and `PartialEq`, implements
/// [`Data`](crate::layout::Data), and gets `fn layout() -> Struct`. Each field's type must be
/// `Data`. Padding is added on the way to the device, so declare none.
///
/// ```
/// use emberglow::glam::{Mat4, Vec3};
///
/// emberglow::structure! {
///     #[derive(Default)]
///     struct Light {
///         direction: Vec3,
///         power: f32,
///     }
///
///     struct View {
///         to_screen: Mat4,
///         lights: [Light; 2],
///     }
/// }
///
/// assert!(View::layout().opencl().contains("float4 to_screen[4];"));
/// assert!(View::layout().glsl()?.contains("Light lights[2];"));
/// # Ok::<(), emberglow::Error>(())
/// ```
#[macro_export]
macro_rules! structure {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),+ $(,)?
        }
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type),+
        }

        impl $name {
            /// This struct's declarations and offsets in kernels and shaders.
            $vis fn layout() -> $crate::layout::Struct {
                $crate::layout::Struct::unchecked(stringify!($name), [$((
                    stringify!($field).trim_start_matches("r#"),
                    <$type as $crate::layout::Data>::data_type(),
                )),+])
            }
        }

        impl $crate::layout::Data for $name {
            fn data_type() -> $crate::layout::Type {
                $crate::layout::Type::Struct(Self::layout())
            }
            #[inline]
            fn store(&self, rules: $crate::layout::Rules, bytes: &mut [u8]) {
                let mut cursor = $crate::layout::Cursor::new(rules);
                $(
                    let offset = cursor.place::<$type>();
                    $crate::layout::Data::store(&self.$field, rules, &mut bytes[offset..]);
                )+
            }
            #[inline]
            fn load(rules: $crate::layout::Rules, bytes: &[u8]) -> Self {
                let mut cursor = $crate::layout::Cursor::new(rules);
                Self {
                    $($field: $crate::layout::Data::load(rules, &bytes[cursor.place::<$type>()..])),+
                }
            }
            #[inline]
            fn device_size(rules: $crate::layout::Rules) -> usize {
                let mut cursor = $crate::layout::Cursor::new(rules);
                $(cursor.place::<$type>();)+
                cursor.size()
            }
            #[inline]
            fn device_alignment(rules: $crate::layout::Rules) -> usize {
                let mut cursor = $crate::layout::Cursor::new(rules);
                $(cursor.place::<$type>();)+
                cursor.alignment()
            }
        }
    )+};
}

impl Cursor {
    /// Adds a field and returns its offset.
    #[inline]
    pub fn place<T: Data>(&mut self) -> usize {
        self.advance(T::device_size(self.rules), T::device_alignment(self.rules))
    }
}
