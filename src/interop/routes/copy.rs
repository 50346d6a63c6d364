//! The `copy` route: each API has memory of its own.

use std::ptr;

use super::{BufferPair, Mechanism, OpenedRoute, SyncMethod};
use crate::interop::{Access, Interop};
use crate::{Result, cl, gl};

pub(super) struct Copying;

pub(super) fn open(device: &cl::Device) -> Result<OpenedRoute> {
    Ok((cl::Context::new(device)?, Box::new(Copying)))
}

impl Mechanism for Copying {
    fn create_buffer(&self, interop: &Interop, size: usize, access: Access) -> Result<BufferPair> {
        let gl = gl::Buffer::new(interop.gl(), size)?;
        cl::check_host_memory(interop.cl(), size, || "a shared buffer".into())?;
        // SAFETY: the context is alive, and no host memory is passed.
        let memory = unsafe {
            cl3::memory::create_buffer(interop.cl().raw(), access.flags(), size, ptr::null_mut())
        }
        .map_err(|code| cl::error("clCreateBuffer", code))?;
        Ok(BufferPair { memory, gl, backing: None, sync: SyncMethod::Copy })
    }
}
