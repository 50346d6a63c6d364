//! A safe layer over OpenCL 1.2, which is loaded at run time.
//!
//! ```
//! use emberglow::cl::{self, Buffer, Context, Program, Source};
//!
//! let context = Context::new(&cl::devices()?[0])?;
//! let source = Source::new("scale").file(
//!     "scale.cl",
//!     "kernel void scale(global float *values, float by) { values[get_global_id(0)] *= by; }",
//! );
//! let scale = Program::build(&context, &source)?.kernel("scale")?;
//! let values = Buffer::from_slice(&context, &[1.0f32, 2.0, 3.0])?;
//!
//! context.queue().launch(&scale, values.len(), (&values, 10.0f32))?;
//! assert_eq!(context.queue().read(&values, ..)?, [10.0, 20.0, 30.0]);
//! # Ok::<(), emberglow::Error>(())
//! ```
//!
//! Every call from the host is checked. The code of a kernel is not: it is C, and on a CPU driver
//! it runs in this process, so it must keep within its buffers.
#![allow(unsafe_code)]

mod args;
mod buffer;
mod buffer_commands;
mod build_log;
mod cache;
mod cache_folder;
mod context;
mod context_handle;
mod device;
mod discovery;
mod driver_threads;
mod event;
mod handle;
pub(crate) mod host_memory;
mod image;
mod image_commands;
mod image_format;
mod kernel;
mod mapping;
mod memory;
mod platform;
#[cfg_attr(
    not(all(target_os = "linux", target_pointer_width = "64")),
    path = "pocl_cache/unchecked.rs"
)]
mod pocl_cache;
mod preprocess;
mod program;
mod sampler;
mod shared_programs;
mod signature;
mod source;
mod staging;
mod status;
mod watchdog;
mod work;

pub use args::{Arg, Args, Local};
pub use buffer::Buffer;
pub use buffer_commands::PendingRead;
pub use context::{Context, Queue};
pub(crate) use context_handle::ContextHandle;
pub use device::{Device, DeviceInfo, DeviceKind, ImageLimits};
pub use discovery::{devices, platforms};
pub use event::{Event, EventTimes};
pub use image::{Image, Region};
pub use image_commands::FillColor;
pub use image_format::{ChannelOrder, ChannelType, ImageFormat, ImageKind};
pub use kernel::Kernel;
pub use mapping::{Mapped, MappedImage};
pub(crate) use memory::{allocation_size, check_host_memory};
pub use platform::{Platform, PlatformInfo};
pub(crate) use preprocess::text_hash;
pub use program::Program;
pub use sampler::{Addressing, Coordinates, Filter, Sampler};
pub use signature::{Parameter, ParameterKind};
pub use source::{Literal, Source};
pub(crate) use status::{check, error};
pub use status::{error_meaning, error_name};
pub(crate) use watchdog::LaunchBudget;
pub use work::{Work, WorkGroupInfo};
