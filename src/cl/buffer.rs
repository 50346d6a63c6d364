//! Arrays in the device's memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr::null_mut;

use cl3::ext::*;
use cl3::memory::create_buffer;

use super::Context;
use super::memory::{Memory, allocation_size, check_host_memory};
use super::status::Called;
use crate::layout::{self, Data, Rules};
use crate::{Error, Result};

/// An array of `T` on the device, laid out as OpenCL C lays it out.
pub struct Buffer<T: Data> {
    pub(super) memory: Memory,
    len: usize,
    /// The bytes of one element on the device.
    pub(super) stride: usize,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Data> Buffer<T> {
    /// A buffer of `len` elements, all zero.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let buffer = Self::allocate(context, len)?;
        buffer.clear()?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `values`.
    pub fn from_slice(context: &Context, values: &[T]) -> Result<Self> {
        let buffer = Self::allocate(context, values.len())?;
        context.queue().write(&buffer, 0, values)?;
        Ok(buffer)
    }

    /// Lends `values` to the device for as long as `work` runs. A device with unified memory works
    /// on them in place. Afterwards they hold what the commands wrote.
    ///
    /// `T` must have the same layout on both sides, so `Vec3` will not do, and `values` must start
    /// at an address that suits the OpenCL type.
    #[doc(alias("CL_MEM_USE_HOST_PTR", "zero copy"))]
    pub fn with_host_memory<R>(
        context: &Context,
        values: &mut [T],
        work: impl FnOnce(&Self) -> Result<R>,
    ) -> Result<R>
    where
        T: bytemuck::Pod,
    {
        let refuse = |message| Err(Error::misuse("Buffer::with_host_memory", message));
        let (element, len) = (T::data_type(), values.len());
        let (stride, alignment) = (element.size(Rules::OpenCl), element.alignment(Rules::OpenCl));
        let name = element.opencl_name();
        if stride != size_of::<T>() {
            let here = size_of::<T>();
            return refuse(format!("`{name}` has {stride} bytes on the device and {here} here"));
        }
        if values.is_empty() {
            return work(&Self::new(context, 0)?);
        }
        if !values.as_ptr().addr().is_multiple_of(alignment) {
            return refuse(format!("memory for `{name}` must be aligned to {alignment} bytes"));
        }
        let bytes = Self::checked_size(context, len)?;
        // SAFETY: `values` stay borrowed until `HostMemoryGuard` has waited for every command, and `work`
        // cannot keep the buffer. Any bytes are a valid `T`.
        let guard = HostMemoryGuard(unsafe {
            let start = values.as_mut_ptr().cast();
            let raw = create_buffer(context.raw(), CL_MEM_USE_HOST_PTR, bytes, start);
            Self::from_raw(context, raw.called("clCreateBuffer")?, len)
        });
        let outcome = work(&guard.0);
        // A map is what makes a driver copy back, if it worked on a copy.
        let returned = context.queue().map(&guard.0, .., |_| ());
        outcome.and_then(|value| returned.map(|()| value))
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, a buffer of `context` with room for `len`
    /// elements.
    pub(crate) unsafe fn from_raw(context: &Context, raw: cl_mem, len: usize) -> Self {
        // SAFETY: the caller gives up this reference.
        let memory = unsafe { Memory::new(context, raw) };
        Self { memory, len, stride: T::data_type().size(Rules::OpenCl), element: PhantomData }
    }

    fn allocate(context: &Context, len: usize) -> Result<Self> {
        // OpenCL has no empty buffers.
        let bytes = Self::checked_size(context, len)?.max(1);
        check_host_memory(context, bytes, || Self::describe(len))?;
        // SAFETY: no host memory is involved, and the new buffer has room for `len` elements.
        unsafe {
            let raw = create_buffer(context.raw(), CL_MEM_READ_WRITE, bytes, null_mut());
            Ok(Self::from_raw(context, raw.called("clCreateBuffer")?, len))
        }
    }

    fn checked_size(context: &Context, len: usize) -> Result<usize> {
        allocation_size(context, len, T::data_type().size(Rules::OpenCl), || Self::describe(len))
    }

    fn describe(len: usize) -> String {
        format!("a buffer of {len} `{}`", T::data_type().opencl_name())
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The memory that it takes on the device.
    pub fn size_in_bytes(&self) -> usize {
        self.len * self.stride
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.memory.context
    }

    /// Sets every byte to zero.
    pub(crate) fn clear(&self) -> Result<()> {
        let (size, zeros) = (self.size_in_bytes(), [0; 16]);
        // A longer pattern is faster, and has to divide the size.
        let pattern = &zeros[..1 << size.trailing_zeros().min(zeros.len().ilog2())];
        self.context().queue().fill_bytes(&self.memory, 0..size, pattern).map(drop)
    }

    pub(crate) fn raw(&self) -> cl_mem {
        self.memory.raw()
    }

    /// The bytes of a range of elements, which must lie within the buffer.
    pub(crate) fn bytes_of(
        &self,
        call: &str,
        range: impl RangeBounds<usize>,
    ) -> Result<Range<usize>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            let message =
                format!("elements {start}..{end} are not within a buffer of {}", self.len);
            return Err(Error::misuse(call, message));
        }
        Ok(start * self.stride..end * self.stride)
    }

    pub(super) fn encode(values: &[T]) -> std::borrow::Cow<'_, [u8]> {
        layout::encode(values, Rules::OpenCl)
    }
}

/// A buffer over borrowed memory. It waits for the device even when a panic unwinds past it.
struct HostMemoryGuard<T: Data>(Buffer<T>);

impl<T: Data> Drop for HostMemoryGuard<T> {
    fn drop(&mut self) {
        let _ = self.0.context().queue().finish();
    }
}

impl<T: Data> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer of {} `{}`", self.len, T::data_type().opencl_name())
    }
}
