//! The OpenGL context, and the formats of shared images. Draw with [`Context::glow`].
//!
//! Every object of the engine keeps its [`Context`] alive and deletes itself when dropped. Calls
//! work whatever bindings and pixel-store state a host has left, and put back what they change.
#![allow(unsafe_code)]

mod buffer;
mod context;
pub(crate) mod draw;
mod format;
mod framebuffer;
mod functions;
#[cfg(all(unix, not(target_os = "macos")))]
mod imported;
mod renderbuffer;
pub(crate) mod state;
mod system;
#[cfg(test)]
mod tests;
mod texture;

pub(crate) use buffer::Buffer;
pub use context::{Context, Limits};
pub(crate) use context::{NativeContext, created};
pub use format::Format;
pub(crate) use format::InternalFormat;
pub(crate) use framebuffer::{Attachment, Framebuffer};
#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) use imported::ImportedMemory;
pub(crate) use renderbuffer::Renderbuffer;
pub(crate) use system::Handles;
pub(crate) use texture::{Filter, Texture, check_size};
