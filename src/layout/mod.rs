//! One description of a struct, shared by Rust, kernels and shaders.
//!
//! Declare a struct with [`structure!`](crate::structure), or at run time with [`Struct::new`].
//! It then knows its OpenCL C and GLSL declarations, its offsets under each set of [`Rules`], and
//! its vertex attribute slots.
//!
//! ```
//! use emberglow::glam::Vec3;
//! use emberglow::layout::{self, Rules};
//!
//! emberglow::structure! {
//!     /// What a kernel writes and a shader reads.
//!     pub struct Vertex {
//!         /// In world space.
//!         pub position: Vec3,
//!         /// The diameter.
//!         pub size: f32,
//!     }
//! }
//!
//! // A `float3` is 16 bytes; a `vec3` is 12.
//! assert_eq!(Vertex::layout().offsets(Rules::OpenCl), [0, 16]);
//! assert_eq!(Vertex::layout().offsets(Rules::Std430), [0, 12]);
//! assert!(Vertex::layout().opencl().contains("float3 position;"));
//!
//! let vertices = [Vertex { position: Vec3::Y, size: 2.0 }];
//! let bytes = layout::encode(&vertices, Rules::OpenCl);
//! assert_eq!(bytes.len(), 32);
//! assert_eq!(layout::decode::<Vertex>(&bytes, Rules::OpenCl), vertices);
//! ```

mod attributes;
mod cursor;
mod data;
mod declare;
mod macros;
mod names;
mod rules;
mod scalar;
#[cfg(test)]
mod tests;
mod types;

pub use attributes::Attribute;
#[doc(hidden)]
pub use cursor::Cursor;
pub(crate) use data::encode_onto;
pub use data::{Data, Number, Vector, decode, encode};
pub use half::f16;
pub(crate) use names::check_name;
pub use rules::Rules;
pub use scalar::Scalar;
pub use types::{Field, Struct, Type};
