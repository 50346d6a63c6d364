//! The `host-pointer` route: an OpenCL buffer over a persistently mapped OpenGL buffer.

use std::ffi::c_void;
use std::ptr::NonNull;

use cl3::memory::{CL_MEM_USE_HOST_PTR, create_buffer};
use cl3::types::cl_mem;

use super::copy::Copying;
use super::{BufferPair, Mechanism, OpenedRoute, SyncMethod};
use crate::interop::round_trip::{BYTES, pattern};
use crate::interop::{Access, Interop};
use crate::{Error, Result, cl, gl};

/// Drivers of integrated GPUs work in place only on whole pages.
const PAGE: usize = 4096;

struct HostPointer;

pub(super) fn check_device(device: &cl::Device) -> Result<()> {
    let info = device.info();
    if info.unified_memory || info.kind == cl::DeviceKind::Cpu {
        return Ok(());
    }
    Err(Error::unavailable(format!("{} has memory of its own, so it would copy", info.name)))
}

pub(super) fn open(gl: &gl::Context, device: &cl::Device) -> Result<OpenedRoute> {
    let context = cl::Context::new(device)?;
    verify_zero_copy(gl, &context)?;
    Ok((context, Box::new(HostPointer)))
}

/// A driver may keep a copy of host memory, and bring it up to date when the buffer is mapped.
/// So data has to pass here with no mapping at all.
fn verify_zero_copy(gl: &gl::Context, context: &cl::Context) -> Result<()> {
    let (gl_side, address) = gl::Buffer::persistent(gl, PAGE)?;
    check_alignment(context.device(), address)?;
    // SAFETY: `gl_side` holds a page at `address`, and is dropped after this and after the wait below.
    let cl_side = unsafe {
        cl::Buffer::<u8>::from_raw(context, wrap(context, address, PAGE, Access::ReadWrite)?, BYTES)
    };
    let (queue, scratch) = (context.queue(), cl::Buffer::<u8>::new(context, BYTES)?);
    let passes = |round: usize| -> Result<bool> {
        let (from_gl, from_cl) = (pattern(2 * round), pattern(2 * round + 1));
        gl_side.write(0, &from_gl)?;
        gl.finish();
        queue.copy(&cl_side, 0..BYTES, &scratch, 0)?;
        let arrived = queue.read(&scratch, 0..BYTES)? == from_gl;
        queue.write(&scratch, 0, &from_cl)?;
        queue.copy(&scratch, 0..BYTES, &cl_side, 0)?;
        queue.finish()?;
        Ok(arrived && gl_side.read(0, BYTES)? == from_cl)
    };
    let passed = passes(0).and_then(|first| Ok(first && passes(1)?));
    queue.finish()?;
    if !passed? {
        let name = &context.device().info().name;
        return Err(Error::unavailable(format!(
            "{name} keeps a copy of mapped OpenGL memory, or is not coherent with it"
        )));
    }
    Ok(())
}

fn check_alignment(device: &cl::Device, address: NonNull<c_void>) -> Result<()> {
    let info = device.info();
    let needed = if info.kind == cl::DeviceKind::Cpu {
        info.base_alignment
    } else {
        info.base_alignment.max(PAGE)
    };
    let given = 1usize << address.addr().trailing_zeros();
    if given < needed {
        let name = &info.name;
        return Err(Error::unavailable(format!(
            "OpenGL aligns its mapping to {given} bytes and {name} needs {needed}"
        )));
    }
    Ok(())
}

/// # Safety
/// `address` holds `size` bytes for as long as the result is used.
unsafe fn wrap(
    context: &cl::Context,
    address: NonNull<c_void>,
    size: usize,
    access: Access,
) -> Result<cl_mem> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        create_buffer(context.raw(), access.flags() | CL_MEM_USE_HOST_PTR, size, address.as_ptr())
    }
    .map_err(|code| cl::error("clCreateBuffer", code))
}

impl Mechanism for HostPointer {
    fn create_buffer(&self, interop: &Interop, size: usize, access: Access) -> Result<BufferPair> {
        let padded = size.next_multiple_of(PAGE);
        let (gl, address) = gl::Buffer::persistent(interop.gl(), padded)?;
        // OpenGL promises only 64 bytes, so one mapping may fall short where the first did not.
        if let Err(reason) = check_alignment(interop.cl().device(), address) {
            log::warn!("copying one buffer, since {reason}");
            drop(gl);
            return Copying.create_buffer(interop, size, access);
        }
        // SAFETY: `gl` holds the memory, every scope ends with a wait, and the OpenCL object is released first.
        let memory = unsafe { wrap(interop.cl(), address, padded, access) }?;
        Ok(BufferPair { memory, gl, backing: None, sync: SyncMethod::Map })
    }
}
