//! What differs from route to route: how a buffer is made, and how it changes hands.

mod copy;
#[cfg(all(unix, not(target_os = "macos")))]
mod external_memory;
pub(super) mod gl_sharing;
mod host_pointer;
#[cfg(all(unix, not(target_os = "macos")))]
mod vulkan;

use std::any::Any;

use cl3::types::cl_mem;

use super::{Access, Interop, Route};
use crate::{Error, Result, cl, gl};

/// The two sides of some shared bytes.
pub(super) struct BufferPair {
    /// A reference that the receiver has to release, before it drops the other fields.
    pub memory: cl_mem,
    pub gl: gl::Buffer,
    /// What has to outlive both.
    pub backing: Option<Box<dyn Any>>,
    pub sync: SyncMethod,
}

/// How one side learns of the other's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SyncMethod {
    /// By [`Mechanism::acquire`] and [`Mechanism::release`].
    Driver,
    /// By mapping and unmapping, which moves nothing.
    Map,
    /// By a copy through the host.
    Copy,
}

pub(super) trait Mechanism {
    /// Makes at least `size` shared bytes, with undefined contents.
    fn create_buffer(&self, interop: &Interop, size: usize, access: Access) -> Result<BufferPair>;

    /// Takes objects of [`SyncMethod::Driver`], on a route that has such.
    fn acquire(&self, _queue: &cl::Queue, _objects: &[cl_mem]) -> Result<()> {
        Ok(())
    }

    /// Gives back what [`acquire`](Self::acquire) took.
    fn release(&self, _queue: &cl::Queue, _objects: &[cl_mem]) -> Result<()> {
        Ok(())
    }
}

type OpenedRoute = (cl::Context, Box<dyn Mechanism>);

/// Makes the OpenCL context that `route` needs.
pub(super) fn open(route: Route, gl: &gl::Context, device: &cl::Device) -> Result<OpenedRoute> {
    check_device(route, device)?;
    match route {
        Route::GlSharing => gl_sharing::open(gl, device),
        Route::ExternalMemory => external_memory::open(gl, device),
        Route::HostPointer => host_pointer::open(gl, device),
        Route::Copy => copy::open(device),
    }
}

/// Fails if `route` is ruled out on all of `devices`, which is known with no OpenGL context.
pub(crate) fn check_offered(route: Route, devices: &[cl::Device]) -> Result<()> {
    let refusals: Option<Vec<_>> =
        devices.iter().map(|device| Some(check_device(route, device).err()?.to_string())).collect();
    refusals.map_or(Ok(()), |mut refusals| {
        refusals.dedup();
        Err(Error::unavailable(refusals.join("; ")))
    })
}

fn check_device(route: Route, device: &cl::Device) -> Result<()> {
    match route {
        Route::GlSharing => gl_sharing::check_device(device),
        Route::ExternalMemory => external_memory::check_device(device),
        Route::HostPointer => host_pointer::check_device(device),
        Route::Copy => Ok(()),
    }
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
mod external_memory {
    use crate::{Error, Result, cl, gl};

    const REASON: &str = "it shares by file descriptor, which Windows and macOS cannot";

    pub fn check_device(_: &cl::Device) -> Result<()> {
        Err(Error::unavailable(REASON))
    }

    pub(super) fn open(_: &gl::Context, _: &cl::Device) -> Result<super::OpenedRoute> {
        Err(Error::unavailable(REASON))
    }
}
