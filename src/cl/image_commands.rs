//! Writing, reading, copying and filling images.
//!
//! On the host and in buffers, pixels lie row after row and slice after slice, with no gaps.

use std::ptr::null;

use bytemuck::Pod;
use cl3::command_queue as commands;
use cl3::ext::*;

use super::{Buffer, ChannelType, Event, Image, Queue, Region, host_memory};
use crate::layout::Data;
use crate::{Error, Result};

/// Red, green, blue and alpha, in the type that kernels use for an image's format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FillColor {
    /// For floating-point and normalised formats.
    Float([f32; 4]),
    /// For signed integer formats.
    Signed([i32; 4]),
    /// For unsigned integer formats.
    Unsigned([u32; 4]),
}

impl From<[f32; 4]> for FillColor {
    fn from(color: [f32; 4]) -> Self {
        Self::Float(color)
    }
}

impl From<[i32; 4]> for FillColor {
    fn from(color: [i32; 4]) -> Self {
        Self::Signed(color)
    }
}

impl From<[u32; 4]> for FillColor {
    fn from(color: [u32; 4]) -> Self {
        Self::Unsigned(color)
    }
}

impl Queue {
    /// Writes a region from tightly packed pixels, channels or bytes in the image's format. They
    /// are copied at once, as by [`write`](Self::write).
    pub fn write_image<P: Pod>(&self, image: &Image, region: Region, pixels: &[P]) -> Result<()> {
        let call = "Queue::write_image";
        let (needed, given) = (image.bytes_of(call, region)?, size_of_val(pixels));
        if given != needed {
            let message = format!("the region has {needed} bytes, and the data has {given}");
            return Err(Error::misuse(call, message));
        }
        let _guard = self.lock_for(call, &[&image.memory])?;
        if needed > 0 {
            let mut block = self.staging().block(needed)?;
            // SAFETY: the block holds the whole region, and is kept until the write has ended.
            let write = unsafe {
                block.bytes().copy_from_slice(bytemuck::cast_slice(pixels));
                let write = commands::enqueue_write_image(
                    self.raw(),
                    image.raw(),
                    CL_FALSE,
                    region.origin.as_ptr(),
                    region.size.as_ptr(),
                    0,
                    0,
                    block.start().cast(),
                    0,
                    null(),
                );
                self.enqueued("clEnqueueWriteImage", write)?
            };
            self.staging().keep(write, block);
        }
        Ok(())
    }

    /// Waits for the commands so far, and reads a region as tightly packed pixels, channels or
    /// bytes in the image's format.
    pub fn read_image<P: Pod>(&self, image: &Image, region: Region) -> Result<Vec<P>> {
        let call = "Queue::read_image";
        let (bytes, item) = (image.bytes_of(call, region)?, size_of::<P>());
        if bytes == 0 {
            return Ok(Vec::new());
        }
        if !bytes.is_multiple_of(item) {
            let message =
                format!("the region's {bytes} bytes are not whole values of {item} bytes");
            return Err(Error::misuse(call, message));
        }
        host_memory::check(bytes, || "the copy of an image that is read".into())?;
        let mut pixels = vec![P::zeroed(); bytes / item];
        let _guard = self.lock_for(call, &[&image.memory])?;
        // SAFETY: `pixels` has room for the region, and the read ends before the call returns.
        unsafe {
            let read = commands::enqueue_read_image(
                self.raw(),
                image.raw(),
                CL_TRUE,
                region.origin.as_ptr(),
                region.size.as_ptr(),
                0,
                0,
                pixels.as_mut_ptr().cast(),
                0,
                null(),
            );
            self.enqueued("clEnqueueReadImage", read)?.wait()?;
        }
        Ok(pixels)
    }

    /// Copies a region of `source` to `origin` in `target`, which must have the same format.
    pub fn copy_image(
        &self,
        source: &Image,
        region: Region,
        target: &Image,
        origin: [usize; 3],
    ) -> Result<Event> {
        let call = "Queue::copy_image";
        let (from, to) = (source.format(), target.format());
        if from != to {
            return Err(Error::misuse(
                call,
                format!("the source is {from:?}, and the target {to:?}"),
            ));
        }
        let meets = |axis: usize| origin[axis].abs_diff(region.origin[axis]) < region.size[axis];
        if source.raw() == target.raw() && (0..3).all(meets) {
            return Err(Error::misuse(call, "the source and the target overlap"));
        }
        target.bytes_of(call, Region { origin, ..region })?;
        if source.bytes_of(call, region)? == 0 {
            return self.marker();
        }
        let _guard = self.lock_for(call, &[&source.memory, &target.memory])?;
        // SAFETY: the driver reads three numbers from each array before it returns.
        unsafe {
            let copy = commands::enqueue_copy_image(
                self.raw(),
                source.raw(),
                target.raw(),
                region.origin.as_ptr(),
                origin.as_ptr(),
                region.size.as_ptr(),
                0,
                null(),
            );
            self.enqueued("clEnqueueCopyImage", copy)
        }
    }

    /// Copies a region's pixels, tightly packed, into `target` from element `offset` on.
    pub fn copy_image_to_buffer<T: Data>(
        &self,
        source: &Image,
        region: Region,
        target: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        let call = "Queue::copy_image_to_buffer";
        let Some(at) = start_of_pixels(call, source, region, target, offset)? else {
            return self.marker();
        };
        let _guard = self.lock_for(call, &[&source.memory, &target.memory])?;
        // SAFETY: the driver reads three numbers from each array before it returns.
        unsafe {
            let copy = commands::enqueue_copy_image_to_buffer(
                self.raw(),
                source.raw(),
                target.raw(),
                region.origin.as_ptr(),
                region.size.as_ptr(),
                at,
                0,
                null(),
            );
            self.enqueued("clEnqueueCopyImageToBuffer", copy)
        }
    }

    /// Copies tightly packed pixels, from element `offset` of `source` on, into a region.
    pub fn copy_buffer_to_image<T: Data>(
        &self,
        source: &Buffer<T>,
        offset: usize,
        target: &Image,
        region: Region,
    ) -> Result<Event> {
        let call = "Queue::copy_buffer_to_image";
        let Some(at) = start_of_pixels(call, target, region, source, offset)? else {
            return self.marker();
        };
        let _guard = self.lock_for(call, &[&source.memory, &target.memory])?;
        // SAFETY: the driver reads three numbers from each array before it returns.
        unsafe {
            let copy = commands::enqueue_copy_buffer_to_image(
                self.raw(),
                source.raw(),
                target.raw(),
                at,
                region.origin.as_ptr(),
                region.size.as_ptr(),
                0,
                null(),
            );
            self.enqueued("clEnqueueCopyBufferToImage", copy)
        }
    }

    /// Sets a region to one colour.
    pub fn fill_image(
        &self,
        image: &Image,
        region: Region,
        color: impl Into<FillColor>,
    ) -> Result<Event> {
        use ChannelType::*;
        let bits = match (image.format().channel_type, color.into()) {
            (I8 | I16 | I32, FillColor::Signed(color)) => bytemuck::cast(color),
            (U8 | U16 | U32, FillColor::Unsigned(color)) => color,
            (Unorm8 | Unorm16 | Snorm8 | Snorm16 | F16 | F32, FillColor::Float(color)) => {
                bytemuck::cast(color)
            }
            (channels, color) => {
                let message = format!("{channels:?} channels cannot be filled with {color:?}");
                return Err(Error::misuse("Queue::fill_image", message));
            }
        };
        self.fill_image_with_bits(image, region, bits)
    }

    pub(super) fn fill_image_with_bits(
        &self,
        image: &Image,
        region: Region,
        bits: [u32; 4],
    ) -> Result<Event> {
        let call = "Queue::fill_image";
        if image.bytes_of(call, region)? == 0 {
            return self.marker();
        }
        // Drivers may load the colour as one aligned vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);
        let color = Aligned(bits);
        let _guard = self.lock_for(call, &[&image.memory])?;
        // SAFETY: the driver copies the colour and the arrays before it returns.
        unsafe {
            let fill = commands::enqueue_fill_image(
                self.raw(),
                image.raw(),
                color.0.as_ptr().cast(),
                region.origin.as_ptr(),
                region.size.as_ptr(),
                0,
                null(),
            );
            self.enqueued("clEnqueueFillImage", fill)
        }
    }
}

/// The byte of `buffer` at which a region's pixels start, or `None` for an empty region.
fn start_of_pixels<T: Data>(
    call: &str,
    image: &Image,
    region: Region,
    buffer: &Buffer<T>,
    offset: usize,
) -> Result<Option<usize>> {
    let bytes = image.bytes_of(call, region)?;
    let end = offset.saturating_add(bytes.div_ceil(buffer.stride.max(1)));
    Ok((bytes > 0).then_some(buffer.bytes_of(call, offset..end)?.start))
}
