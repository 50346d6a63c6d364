//! Shared buffers.

use std::any::Any;
use std::fmt;
use std::ops::RangeBounds;

use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION};
use cl3::types::cl_mem;

use super::handover::Handover;
use super::routes::{BufferPair, SyncMethod};
use super::{Access, Interop, ObjectInfo, ObjectKind, Route, raw};
use crate::layout::{self, Data, Rules};
use crate::{Result, cl, gl};

/// An OpenGL buffer that is a [`cl::Buffer`] inside [`Interop::acquire`].
///
/// Its elements are laid out by OpenCL's rules, so a `Vec3` takes 16 bytes.
#[doc(alias("VBO", "vertex buffer", "clCreateFromGLBuffer"))]
pub struct SharedBuffer<T: Data> {
    // The first four are dropped in this order, as the drivers require.
    pub(super) cl: cl::Buffer<T>,
    gl: gl::Buffer,
    _backing: Option<Box<dyn Any>>,
    interop: Interop,
    sync: SyncMethod,
    access: Access,
    len: usize,
    used_len: usize,
}

impl Interop {
    /// A shared buffer of `len` elements, filled with zeros.
    pub fn buffer<T: Data>(&self, len: usize, access: Access) -> Result<SharedBuffer<T>> {
        let buffer = SharedBuffer::uninitialised(self, len, access)?;
        buffer.gl.clear()?;
        Ok(buffer)
    }
}

impl<T: Data> SharedBuffer<T> {
    pub(super) fn uninitialised(interop: &Interop, len: usize, access: Access) -> Result<Self> {
        let size =
            cl::allocation_size(interop.cl(), len, Self::stride(), || "a shared buffer".into())?;
        // Neither API has empty buffers.
        let BufferPair { memory, gl, backing, sync } =
            interop.mechanism().create_buffer(interop, size.max(Self::stride()), access)?;
        // SAFETY: the route has made it in this context, with room for `len` elements.
        let cl = unsafe { cl::Buffer::from_raw(interop.cl(), memory, len) };
        if sync == SyncMethod::Copy {
            // This also makes a driver that allocates lazily do so, while there is room.
            cl.clear()?;
        }
        Ok(Self {
            cl,
            gl,
            _backing: backing,
            interop: interop.clone(),
            sync,
            access,
            len,
            used_len: len,
        })
    }

    /// The buffer's name in OpenGL. Do not delete it, map it or give it new storage.
    pub fn name(&self) -> &glow::Buffer {
        self.gl().name()
    }

    pub(crate) fn gl(&self) -> &gl::Buffer {
        &self.gl
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes from one element to the next.
    pub fn stride() -> usize {
        T::data_type().size(Rules::OpenCl)
    }

    /// Says that only the first `len` elements matter from now on, so that `copy` moves no more.
    /// What one API writes past them may or may not reach the other. At most, all are in use.
    pub fn set_used_len(&mut self, len: usize) {
        self.used_len = len.min(self.len);
    }

    /// Writes `values` from element `offset` on. Both APIs see them, whatever the [`Access`].
    pub fn write(&mut self, offset: usize, values: &[T]) -> Result<()> {
        let range = offset..offset.saturating_add(values.len());
        let bytes = self.cl.bytes_of("SharedBuffer::write", range)?;
        self.gl.write(bytes.start, &layout::encode(values, Rules::OpenCl))?;
        if self.has_second_copy() {
            self.interop.cl().queue().write(&self.cl, offset, values)?;
        }
        Ok(())
    }

    /// A range of elements, as OpenGL sees them.
    pub fn read(&self, range: impl RangeBounds<usize>) -> Result<Vec<T>> {
        let bytes = self.cl.bytes_of("SharedBuffer::read", range)?;
        decode(&self.gl.read(bytes.start, bytes.len())?)
    }

    /// The OpenGL object behind it. On `gl-sharing`, this is the driver's answer.
    pub fn object_info(&self) -> Result<ObjectInfo> {
        if self.interop.route() == Route::GlSharing {
            return ObjectInfo::query(self.cl.raw());
        }
        Ok(ObjectInfo { kind: ObjectKind::Buffer, name: self.name().0.get() })
    }

    /// Whether OpenCL has a copy of its own that no hand-over brings up to date.
    fn has_second_copy(&self) -> bool {
        self.sync == SyncMethod::Copy && !self.access.flows_to_cl()
    }

    fn used_size(&self) -> usize {
        self.used_len * Self::stride()
    }
}

/// The values in bytes that were read back, if there is room for a second copy.
pub(super) fn decode<T: Data>(bytes: &[u8]) -> Result<Vec<T>> {
    cl::host_memory::check(bytes.len(), || "the copy of a shared object that is read".into())?;
    Ok(layout::decode(bytes, Rules::OpenCl))
}

impl<T: Data> Handover for SharedBuffer<T> {
    fn interop(&self) -> &Interop {
        &self.interop
    }

    fn driver_object(&self) -> Option<cl_mem> {
        (self.sync == SyncMethod::Driver).then(|| self.cl.raw())
    }

    fn enter_cl(&self) -> Result<()> {
        let (context, memory, size) = (self.interop.cl(), self.cl.raw(), self.used_size());
        if size == 0 || !self.access.flows_to_cl() {
            return Ok(());
        }
        match self.sync {
            SyncMethod::Driver => Ok(()),
            // SAFETY: the buffer is alive.
            SyncMethod::Map => unsafe {
                raw::synchronise(context, memory, CL_MAP_WRITE_INVALIDATE_REGION, size)
            },
            // SAFETY: the buffer is alive, and `size` bytes are mapped.
            SyncMethod::Copy => self.gl.mapped(size, glow::MAP_READ_BIT, |from| unsafe {
                raw::write(context, memory, from, size)
            }),
        }
    }

    fn leave_cl(&self) -> Result<()> {
        let (context, memory, size) = (self.interop.cl(), self.cl.raw(), self.used_size());
        if size == 0 || !self.access.flows_to_gl() {
            return Ok(());
        }
        let overwrite = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_RANGE_BIT;
        match self.sync {
            SyncMethod::Driver => Ok(()),
            // SAFETY: the buffer is alive.
            SyncMethod::Map => unsafe { raw::synchronise(context, memory, CL_MAP_READ, size) },
            // SAFETY: the buffer is alive, and `size` bytes are mapped.
            SyncMethod::Copy => self
                .gl
                .mapped(size, overwrite, |to| unsafe { raw::read(context, memory, to, size) }),
        }
    }
}

impl<T: Data> Drop for SharedBuffer<T> {
    fn drop(&mut self) {
        // OpenGL may still be reading memory that goes with this buffer, and a driver may call
        // into the current context as it releases its OpenCL object.
        self.interop.gl().finish();
    }
}

impl<T: Data> fmt::Debug for SharedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedBuffer")
            .field("len", &self.len)
            .field("access", &self.access)
            .finish_non_exhaustive()
    }
}
