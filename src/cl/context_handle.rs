//! Ends a context before whatever follows it.
//!
//! On Linux, NVIDIA's driver often destroys a context on the context's own worker thread. The last
//! release waits for that, but not for the thread, which would end beside OpenGL or the process.
//!
//! A destructor callback cannot be the signal. Driver 580 waits for it on the semaphore that the
//! release waits on, and one of the two then hangs.

use std::ptr::null_mut;

use cl3::ext::cl_context;

use super::Device;
use super::driver_threads::DriverThreads;
use super::handle::Handle;
use super::status::Called;
use crate::Result;

/// This crate's one reference to a context.
#[derive(Debug)]
pub(crate) struct ContextHandle {
    context: Handle,
    /// After the context, since its release ends them.
    _threads: DriverThreads,
}

impl ContextHandle {
    /// Makes a context. `properties` end in 0.
    pub(super) fn create(device: &Device, properties: &[isize]) -> Result<Self> {
        let create = || {
            cl3::context::create_context(&[device.raw()], properties.as_ptr(), None, null_mut())
                .called("clCreateContext")
        };
        let may_end_late =
            cfg!(target_os = "linux") && device.platform().info().name == "NVIDIA CUDA";
        let (raw, threads) = match may_end_late {
            true => DriverThreads::started_by(create)?,
            false => (create()?, DriverThreads::default()),
        };
        // SAFETY: the context is new.
        let context = unsafe { Handle::new(raw, cl3::context::release_context) };
        Ok(Self { context, _threads: threads })
    }

    pub fn raw(&self) -> cl_context {
        self.context.raw()
    }
}
