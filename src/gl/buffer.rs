//! Buffer objects, of any size that the driver allows.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use glow::HasContext;

use super::context::{self, created};
use super::{Context, functions, state};
use crate::cl::host_memory;
use crate::{Error, Result};

/// The target that is used for work on one buffer, since drawing does not depend on it.
const TARGET: u32 = glow::COPY_WRITE_BUFFER;
/// Keeps a copy clear of drivers' 32-bit counters.
const LONGEST_COPY: usize = 1 << 28;

/// Bytes in OpenGL's memory. The size is fixed, because reallocating would void an OpenCL buffer that shares it.
pub(crate) struct Buffer {
    name: glow::Buffer,
    size: usize,
    /// The host may reach imported memory only by way of another buffer.
    imported: bool,
    context: Context,
}

impl Buffer {
    /// A buffer of `size` bytes with undefined contents.
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        Self::for_usage(context, size, glow::DYNAMIC_DRAW)
    }

    /// The same, for what OpenGL writes and the host reads.
    pub fn for_reading(context: &Context, size: usize) -> Result<Self> {
        Self::for_usage(context, size, glow::STREAM_READ)
    }

    fn for_usage(context: &Context, size: usize, usage: u32) -> Result<Self> {
        Self::with_storage(context, size, false, "glBufferData", |size| {
            // SAFETY: a buffer is bound, and no data is passed.
            unsafe { (context.functions().buffer_data)(TARGET, size, ptr::null(), usage) }
        })
    }

    pub fn from_bytes(context: &Context, bytes: &[u8]) -> Result<Self> {
        let buffer = Self::new(context, bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// A buffer in host memory, and its address, which is valid and coherent while it lives.
    pub fn persistent(context: &Context, size: usize) -> Result<(Self, NonNull<c_void>)> {
        type BufferStorage = unsafe extern "system" fn(u32, isize, *const c_void, u32);
        if !context.has_extension("GL_ARB_buffer_storage") {
            return Err(Error::unavailable(format!(
                "{} lacks GL_ARB_buffer_storage",
                context.renderer()
            )));
        }
        let access = glow::MAP_READ_BIT
            | glow::MAP_WRITE_BIT
            | glow::MAP_PERSISTENT_BIT
            | glow::MAP_COHERENT_BIT;
        let flags = access | glow::DYNAMIC_STORAGE_BIT | glow::CLIENT_STORAGE_BIT;
        context.current();
        // SAFETY: that is its type.
        let storage: BufferStorage =
            unsafe { functions::load(context.handles(), c"glBufferStorage") }?;
        // SAFETY: the extension is there, a buffer is bound, and no data is passed.
        let allocate = |size| unsafe { storage(TARGET, size, ptr::null(), flags) };
        let buffer = Self::with_storage(context, size, false, "glBufferStorage", allocate)?;
        let address = buffer.map(size, access)?;
        Ok((buffer, address))
    }

    /// Makes a buffer, and calls `allocate` while it is bound to `GL_COPY_WRITE_BUFFER`.
    pub(super) fn with_storage(
        context: &Context,
        size: usize,
        imported: bool,
        call: &'static str,
        allocate: impl FnOnce(isize),
    ) -> Result<Self> {
        let signed =
            isize::try_from(size).map_err(|_| context::error(call, glow::OUT_OF_MEMORY))?;
        context.check_host_memory(size, "an OpenGL buffer")?;
        // SAFETY: the context is current.
        let name = created("glGenBuffers", unsafe { context.current().create_buffer() })?;
        let buffer = Self { name, size, imported, context: context.clone() };
        let mut granted = 0;
        type GetSize = unsafe extern "system" fn(u32, u32, *mut i64);
        // SAFETY: that is its type.
        let get: GetSize =
            unsafe { functions::load(context.handles(), c"glGetBufferParameteri64v") }?;
        buffer.bound(call, |_| {
            allocate(signed);
            // SAFETY: a buffer is bound, and its size is one integer.
            unsafe { get(TARGET, glow::BUFFER_SIZE, &mut granted) };
        })?;
        // A driver that counts in 32 bits may grant less and raise no error.
        if granted < signed as i64 {
            return Err(context::error(call, glow::OUT_OF_MEMORY));
        }
        Ok(buffer)
    }

    pub fn name(&self) -> &glow::Buffer {
        &self.name
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let (start, size) = self.span("gl::Buffer::write", offset, bytes.len())?;
        if self.imported {
            return self.copy_from(
                offset,
                &Self::from_bytes(&self.context, bytes)?,
                0,
                bytes.len(),
            );
        }
        // SAFETY: the buffer is bound, and `bytes` holds `size` bytes.
        self.bound("glBufferSubData", |_| unsafe {
            (self.context.functions().buffer_sub_data)(TARGET, start, size, bytes.as_ptr().cast());
        })
    }

    pub fn read(&self, offset: usize, size: usize) -> Result<Vec<u8>> {
        let (start, signed) = self.span("gl::Buffer::read", offset, size)?;
        if self.imported {
            let staging = Self::new(&self.context, size)?;
            staging.copy_from(0, self, offset, size)?;
            return staging.read(0, size);
        }
        let mut bytes = host_memory::zeros(size, "the copy of a buffer that is read")?;
        // SAFETY: the buffer is bound, and `bytes` holds `size` bytes.
        self.bound("glGetBufferSubData", |_| unsafe {
            (self.context.functions().get_buffer_sub_data)(
                TARGET,
                start,
                signed,
                bytes.as_mut_ptr().cast(),
            );
        })?;
        Ok(bytes)
    }

    /// Sets every byte to zero.
    pub fn clear(&self) -> Result<()> {
        // OpenGL 3.3 cannot fill, so a run of zeros is doubled on the device.
        let mut done = self.size.min(1 << 16);
        self.write(0, &vec![0; done])?;
        while done < self.size {
            let step = done.min(self.size - done).min(LONGEST_COPY);
            self.copy_from(done, self, 0, step)?;
            done += step;
        }
        Ok(())
    }

    /// Lends `visit` the address of the first `size` bytes, mapped with the `GL_MAP_*` bits `access`.
    pub fn mapped(
        &self,
        size: usize,
        access: u32,
        visit: impl FnOnce(*mut c_void) -> Result<()>,
    ) -> Result<()> {
        let result = visit(self.map(size, access)?.as_ptr());
        // SAFETY: the buffer is bound and mapped.
        result.and(self.bound("glUnmapBuffer", |gl| unsafe { gl.unmap_buffer(TARGET) }))
    }

    fn map(&self, size: usize, access: u32) -> Result<NonNull<c_void>> {
        let (start, size) = self.span("gl::Buffer::map", 0, size)?;
        // SAFETY: the buffer is bound, and the range lies within it.
        let address = self.bound("glMapBufferRange", |_| unsafe {
            (self.context.functions().map_buffer_range)(TARGET, start, size, access)
        })?;
        NonNull::new(address).ok_or_else(|| context::error("glMapBufferRange", glow::OUT_OF_MEMORY))
    }

    fn copy_from(
        &self,
        offset: usize,
        source: &Self,
        source_offset: usize,
        size: usize,
    ) -> Result<()> {
        let (from, _) = source.span("gl::Buffer::copy_from", source_offset, size)?;
        let (to, size) = self.span("gl::Buffer::copy_from", offset, size)?;
        if size == 0 {
            return Ok(());
        }
        self.bound("glCopyBufferSubData", |gl| {
            let _source = state::bind_buffer(gl, glow::COPY_READ_BUFFER, Some(source.name));
            let copy = self.context.functions().copy_buffer_sub_data;
            // SAFETY: both buffers are bound, and the ranges lie within them.
            unsafe { copy(glow::COPY_READ_BUFFER, TARGET, from, to, size) }
        })
    }

    fn bound<R>(&self, call: &'static str, calls: impl FnOnce(&glow::Context) -> R) -> Result<R> {
        self.context.checked(call, |gl| {
            let _bound = state::bind_buffer(gl, TARGET, Some(self.name));
            calls(gl)
        })
    }

    /// Checks a range, and gives it in OpenGL's types.
    fn span(&self, call: &str, offset: usize, size: usize) -> Result<(isize, isize)> {
        if offset.checked_add(size).is_none_or(|end| end > self.size) {
            let message =
                format!("{size} bytes at {offset} do not fit in a buffer of {}", self.size);
            return Err(Error::misuse(call, message));
        }
        Ok((offset as isize, size as isize))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the name is ours. Deleting unmaps.
        unsafe { self.context.current().delete_buffer(self.name) }
    }
}
