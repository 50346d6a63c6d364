//! The `external-memory` route: Vulkan allocates, and OpenGL and OpenCL each import a descriptor.

use std::os::fd::{AsRawFd, IntoRawFd};
use std::ptr::{null, null_mut};

use cl3::memory::{CL_MEM_READ_WRITE, create_buffer_with_properties};
use cl3::types::{cl_command_queue, cl_event, cl_mem};

use super::{BufferPair, Mechanism, OpenedRoute, SyncMethod, vulkan};
use crate::interop::{Access, Interop, raw};
use crate::{Error, Result, cl, gl};

const EXTENSION: &str = "cl_khr_external_memory_opaque_fd";
const HANDLE_OPAQUE_FD: u64 = 0x2060;
const DEVICE_HANDLE_LIST: u64 = 0x2051;
const ACQUIRE: &str = "clEnqueueAcquireExternalMemObjectsKHR";
const RELEASE: &str = "clEnqueueReleaseExternalMemObjectsKHR";

type Enqueue = unsafe extern "system" fn(
    cl_command_queue,
    u32,
    *const cl_mem,
    u32,
    *const cl_event,
    *mut cl_event,
) -> i32;

struct ExternalMemory {
    allocator: &'static vulkan::Allocator,
    acquire: Enqueue,
    release: Enqueue,
}

pub(super) fn check_device(device: &cl::Device) -> Result<()> {
    if device.info().has_extension(EXTENSION) {
        return Ok(());
    }
    Err(Error::unavailable(format!("{} lacks {EXTENSION}", device.info().name)))
}

pub(super) fn open(gl: &gl::Context, device: &cl::Device) -> Result<OpenedRoute> {
    let name = &device.info().name;
    gl::ImportedMemory::check_support(gl)?;
    // Importing another device's memory is undefined, so the identities have to be known and equal.
    let uuid = device
        .info()
        .uuid
        .ok_or_else(|| Error::unavailable(format!("{name} lacks cl_khr_device_uuid")))?;
    if gl.device_uuid() != Some(uuid) {
        return Err(Error::unavailable(format!(
            "OpenGL runs on {}, whose UUID is not that of {name}",
            gl.renderer()
        )));
    }
    let function = |call| {
        // SAFETY: both functions have this type.
        let found = unsafe { raw::extension::<Enqueue>(device, call) };
        found.ok_or_else(|| Error::unavailable(format!("{name} lacks {call}")))
    };
    let (acquire, release) = (function(ACQUIRE)?, function(RELEASE)?);
    let allocator = vulkan::Allocator::for_device(uuid)?;
    Ok((cl::Context::new(device)?, Box::new(ExternalMemory { allocator, acquire, release })))
}

impl Mechanism for ExternalMemory {
    fn create_buffer(&self, interop: &Interop, size: usize, _: Access) -> Result<BufferPair> {
        let allocation = self.allocator.allocate(size as u64)?;
        // SAFETY: the descriptor is this allocation's, and the UUIDs show that the device is the same.
        let imported = unsafe {
            gl::ImportedMemory::new(
                interop.gl(),
                allocation.export()?,
                allocation.size,
                allocation.dedicated,
            )
        }?;
        let gl = imported.buffer(size)?;

        let (fd, device) = (allocation.export()?, interop.cl().device().raw());
        let properties =
            [HANDLE_OPAQUE_FD, fd.as_raw_fd() as u64, DEVICE_HANDLE_LIST, device as u64, 0, 0];
        let (context, whole) = (interop.cl().raw(), allocation.size as usize);
        // SAFETY: as above; the list of devices and the properties each end in a zero.
        let memory = unsafe {
            create_buffer_with_properties(
                context,
                properties.as_ptr(),
                CL_MEM_READ_WRITE,
                whole,
                null_mut(),
            )
        }
        .map_err(|code| cl::error("clCreateBufferWithProperties", code))?;
        // A successful import hands the descriptor to the driver. After a failure we close it.
        let _ = fd.into_raw_fd();
        Ok(BufferPair {
            memory,
            gl,
            backing: Some(Box::new((imported, allocation))),
            sync: SyncMethod::Driver,
        })
    }

    fn acquire(&self, queue: &cl::Queue, objects: &[cl_mem]) -> Result<()> {
        // SAFETY: the objects are alive, and were imported.
        cl::check(ACQUIRE, unsafe {
            (self.acquire)(
                queue.raw(),
                objects.len() as u32,
                objects.as_ptr(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn release(&self, queue: &cl::Queue, objects: &[cl_mem]) -> Result<()> {
        // SAFETY: the objects are alive and acquired.
        cl::check(RELEASE, unsafe {
            (self.release)(
                queue.raw(),
                objects.len() as u32,
                objects.as_ptr(),
                0,
                null(),
                null_mut(),
            )
        })
    }
}
