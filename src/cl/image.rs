//! Images in the device's memory.

use std::ptr::null_mut;

use cl3::ext::*;

use super::handle::{number, numbers};
use super::memory::{Memory, allocation_size, check_host_memory};
use super::status::Called;
use super::{Context, ImageFormat, ImageKind};
use crate::{Error, Result};

/// A 2D or 3D image on the device.
#[derive(Debug)]
pub struct Image {
    pub(super) memory: Memory,
    kind: ImageKind,
    size: [usize; 3],
    format: ImageFormat,
}

/// A box of pixels. In a 2D image it starts at depth 0 and is 1 deep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// The first pixel.
    pub origin: [usize; 3],
    /// Width, height and depth.
    pub size: [usize; 3],
}

impl Region {
    /// A rectangle of a 2D image.
    pub fn rectangle([x, y]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        Self { origin: [x, y, 0], size: [width, height, 1] }
    }
}

impl Image {
    /// A 2D image, all zero.
    pub fn new_2d(
        context: &Context,
        [width, height]: [usize; 2],
        format: ImageFormat,
    ) -> Result<Self> {
        Self::new("Image::new_2d", context, ImageKind::Image2d, [width, height, 1], format)
    }

    /// A 3D image, all zero. Kernels can write to it only with `cl_khr_3d_image_writes`.
    pub fn new_3d(context: &Context, size: [usize; 3], format: ImageFormat) -> Result<Self> {
        Self::new("Image::new_3d", context, ImageKind::Image3d, size, format)
    }

    fn new(
        call: &str,
        context: &Context,
        kind: ImageKind,
        size: [usize; 3],
        format: ImageFormat,
    ) -> Result<Self> {
        let device = context.device().info();
        let limits = device
            .image_limits
            .ok_or_else(|| Error::unavailable(format!("{} has no images", device.name)))?;
        let most = match kind {
            ImageKind::Image2d => &limits.max_2d[..],
            ImageKind::Image3d => &limits.max_3d[..],
        };
        let sides = &size[..most.len()];
        if sides.iter().zip(most).any(|(side, most)| !(1..=*most).contains(side)) {
            let message = format!("the size is {sides:?}, and must be from 1 to {most:?}");
            return Err(Error::misuse(call, message));
        }
        let pixels = size.into_iter().fold(1, usize::saturating_mul);
        let what = || format!("an image of {sides:?} pixels");
        let bytes = allocation_size(context, pixels, format.pixel_bytes(), what)?;
        check_host_memory(context, bytes, what)?;
        if !context.supported_formats(kind)?.contains(&format) {
            let message = format!(
                "{} does not support {format:?}; see `Context::supported_formats`",
                device.name
            );
            return Err(Error::misuse(call, message));
        }
        // SAFETY: zero is valid in every field of a description; no host memory is involved.
        let memory = unsafe {
            let mut shape: cl_image_desc = std::mem::zeroed();
            shape.image_type = kind.raw();
            [shape.image_width, shape.image_height, shape.image_depth] = size;
            let raw = cl3::memory::create_image(
                context.raw(),
                CL_MEM_READ_WRITE,
                &format.raw(),
                &shape,
                null_mut(),
            );
            Memory::new(context, raw.called("clCreateImage")?)
        };
        let image = Self { memory, kind, size, format };
        context.queue().fill_image_with_bits(&image, image.whole(), [0; 4])?;
        Ok(image)
    }

    /// Takes over an image, and asks the driver for its size and format.
    ///
    /// # Safety
    /// The caller gives up one reference to `raw`, a 2D or 3D image of `context`.
    pub(crate) unsafe fn from_raw(context: &Context, raw: cl_mem) -> Result<Self> {
        // SAFETY: the caller gives up this reference.
        let memory = unsafe { Memory::new(context, raw) };
        let query = |name| cl3::memory::get_image_data(raw, name).called("clGetImageInfo");
        let side = |name| query(name).map(|bytes| number::<usize>(bytes).max(1));
        let size = [side(CL_IMAGE_WIDTH)?, side(CL_IMAGE_HEIGHT)?, side(CL_IMAGE_DEPTH)?];
        let [order, channel_type] = numbers(query(CL_IMAGE_FORMAT)?);
        let format = ImageFormat::from_raw(order, channel_type)
            .ok_or_else(|| super::error("clGetImageInfo", CL_IMAGE_FORMAT_NOT_SUPPORTED))?;
        let kind =
            cl3::memory::get_mem_object_data(raw, CL_MEM_TYPE).called("clGetMemObjectInfo")?;
        let kind = match number(kind) {
            CL_MEM_OBJECT_IMAGE3D => ImageKind::Image3d,
            _ => ImageKind::Image2d,
        };
        Ok(Self { memory, kind, size, format })
    }

    /// 2D or 3D.
    pub fn kind(&self) -> ImageKind {
        self.kind
    }

    /// Width, height and depth. A 2D image is 1 deep.
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The format of its pixels.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The region of all its pixels.
    pub fn whole(&self) -> Region {
        Region { origin: [0; 3], size: self.size }
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.memory.context
    }

    pub(crate) fn raw(&self) -> cl_mem {
        self.memory.raw()
    }

    /// The bytes of a region's pixels. The region must lie within the image.
    pub(super) fn bytes_of(&self, call: &str, Region { origin, size }: Region) -> Result<usize> {
        if (0..3).any(|axis| origin[axis].saturating_add(size[axis]) > self.size[axis]) {
            let message =
                format!("{size:?} pixels at {origin:?} are not within an image of {:?}", self.size);
            return Err(Error::misuse(call, message));
        }
        Ok(size.iter().product::<usize>() * self.format.pixel_bytes())
    }
}
