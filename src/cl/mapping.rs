//! Direct access from the host to buffers and images.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering;

use cl3::command_queue as commands;
use cl3::ext::*;

use super::memory::Memory;
use super::{Buffer, Image, Queue, Region, check};
use crate::Result;
use crate::layout::{Data, Rules};

const READ_AND_WRITE: cl_map_flags = CL_MAP_READ | CL_MAP_WRITE;

impl Queue {
    /// Waits for the commands so far, and lets `work` read and change a range of elements in
    /// place. Commands refuse the buffer meanwhile.
    pub fn map<T: Data, R>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        work: impl FnOnce(&mut Mapped<'_, T>) -> R,
    ) -> Result<R> {
        let call = "Queue::map";
        let (range, stride) = (buffer.bytes_of(call, range)?, buffer.stride);
        if range.is_empty() {
            return Ok(work(&mut Mapped { bytes: &mut [], stride, element: PhantomData }));
        }
        let mut map = MapGuard::reserve(self, call, &buffer.memory)?;
        // SAFETY: the map has ended when the slice is made, and `map` keeps other users away.
        let bytes = unsafe {
            let mapped = commands::enqueue_map_buffer(
                self.raw(),
                buffer.raw(),
                CL_TRUE,
                READ_AND_WRITE,
                range.start,
                range.len(),
                &mut map.start,
                0,
                null(),
            );
            self.enqueued("clEnqueueMapBuffer", mapped)?.wait()?;
            std::slice::from_raw_parts_mut(map.start.cast(), range.len())
        };
        let result = work(&mut Mapped { bytes, stride, element: PhantomData });
        map.end().map(|()| result)
    }

    /// Waits for the commands so far, and lets `work` read and change a region's pixels in place.
    /// Commands refuse the image meanwhile.
    pub fn map_image<R>(
        &self,
        image: &Image,
        region: Region,
        work: impl FnOnce(&mut MappedImage<'_>) -> R,
    ) -> Result<R> {
        let call = "Queue::map_image";
        let Region { origin, size } = region;
        let row_bytes = size[0].saturating_mul(image.format().pixel_bytes());
        let (mut row_pitch, mut slice_pitch, mut bytes) = (0, 0, &mut [][..]);
        let mut map = MapGuard::reserve(self, call, &image.memory)?;
        if image.bytes_of(call, region)? > 0 {
            let (mut event, mut status) =
                (null_mut(), cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE);
            let library = cl3::load_library().as_ref().ok();
            let start = library.and_then(|library| {
                library.clEnqueueMapImage(
                    self.raw(),
                    image.raw(),
                    CL_TRUE,
                    READ_AND_WRITE,
                    origin.as_ptr(),
                    size.as_ptr(),
                    &mut row_pitch,
                    &mut slice_pitch,
                    0,
                    null(),
                    &mut event,
                    &mut status,
                )
            });
            check("clEnqueueMapImage", status)?;
            map.start = start.unwrap_or(null_mut());
            let len = (size[2] - 1) * slice_pitch + (size[1] - 1) * row_pitch + row_bytes;
            // SAFETY: as in `map`; the slice ends with the region's last pixel.
            bytes = unsafe {
                self.enqueued("clEnqueueMapImage", Ok(event))?.wait()?;
                std::slice::from_raw_parts_mut(map.start.cast(), len)
            };
        }
        let result = work(&mut MappedImage { bytes, size, row_bytes, row_pitch, slice_pitch });
        map.end().map(|()| result)
    }
}

/// The host's claim on a memory object, which ends even when a panic unwinds past it.
struct MapGuard<'a> {
    memory: &'a Memory,
    start: *mut c_void,
}

impl<'a> MapGuard<'a> {
    fn reserve(queue: &Queue, call: &str, memory: &'a Memory) -> Result<Self> {
        let _guard = queue.lock_for(call, &[memory])?;
        memory.mapped.store(true, Ordering::Release);
        Ok(Self { memory, start: null_mut() })
    }

    fn end(&mut self) -> Result<()> {
        let start = std::mem::replace(&mut self.start, null_mut());
        if start.is_null() {
            return Ok(());
        }
        let queue = self.memory.context.queue();
        // SAFETY: `start` came from a map of this object, and the slice over it is gone.
        unsafe {
            let unmap = commands::enqueue_unmap_mem_object(
                queue.raw(),
                self.memory.raw(),
                start,
                0,
                null(),
            );
            queue.enqueued("clEnqueueUnmapMemObject", unmap).map(drop)
        }
    }
}

impl Drop for MapGuard<'_> {
    fn drop(&mut self) {
        let _ = self.end();
        self.memory.mapped.store(false, Ordering::Release);
    }
}

/// Elements of a buffer, in the device's layout, while it is mapped.
#[derive(Debug)]
pub struct Mapped<'a, T: Data> {
    bytes: &'a mut [u8],
    stride: usize,
    element: PhantomData<T>,
}

impl<T: Data> Mapped<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.stride.max(1)
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The element at `index`, counted from the start of the mapped range.
    pub fn get(&self, index: usize) -> Option<T> {
        let bytes = self.bytes.chunks_exact(self.stride.max(1)).nth(index)?;
        Some(T::load(Rules::OpenCl, bytes))
    }

    /// Replaces each element by what `change` makes of its index and its value.
    pub fn update(&mut self, mut change: impl FnMut(usize, T) -> T) {
        for (index, bytes) in self.bytes.chunks_exact_mut(self.stride.max(1)).enumerate() {
            change(index, T::load(Rules::OpenCl, bytes)).store(Rules::OpenCl, bytes);
        }
    }

    /// The elements as a slice, if `T` has the same size here as on the device.
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]>
    where
        T: bytemuck::Pod,
    {
        match self.bytes {
            _ if self.stride != size_of::<T>() => None,
            [] => Some(&mut []),
            _ => bytemuck::try_cast_slice_mut(self.bytes).ok(),
        }
    }

    /// The elements' bytes.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes
    }
}

/// A region of an image while it is mapped.
#[derive(Debug)]
pub struct MappedImage<'a> {
    bytes: &'a mut [u8],
    size: [usize; 3],
    row_bytes: usize,
    row_pitch: usize,
    slice_pitch: usize,
}

impl MappedImage<'_> {
    /// The bytes of row `y` in slice `z`, both counted within the region. A 2D image is slice 0.
    pub fn row_mut(&mut self, y: usize, z: usize) -> Option<&mut [u8]> {
        if y >= self.size[1] || z >= self.size[2] {
            return None;
        }
        let start = z * self.slice_pitch + y * self.row_pitch;
        self.bytes.get_mut(start..start + self.row_bytes)
    }
}
