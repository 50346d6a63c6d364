//! Devices and their limits.

use std::fmt;
use std::sync::Arc;

use cl3::ext::*;

use super::handle::{number, numbers, text};
use super::status::Called;
use super::{Platform, host_memory};
use crate::Result;

/// Something that runs kernels.
#[derive(Clone, Debug)]
pub struct Device {
    id: cl_device_id,
    platform: Platform,
    info: Arc<DeviceInfo>,
}

// SAFETY: a root device's id is valid on every thread for as long as the process runs.
unsafe impl Send for Device {}
// SAFETY: as for `Send`.
unsafe impl Sync for Device {}

/// What sort of hardware a device is. The usually faster sorts come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// A card that only computes.
    Accelerator,
    /// The computer's own processor.
    Cpu,
    /// Anything else.
    Other,
}

/// What a device says about itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The model.
    pub name: String,
    /// Who makes it.
    pub vendor: String,
    /// The name of its driver.
    pub platform_name: String,
    /// The release of its driver.
    pub driver_version: String,
    /// "OpenCL", the version, and the vendor's own words.
    pub version: String,
    /// GPU, CPU or other.
    pub kind: DeviceKind,
    /// Cores or multiprocessors.
    pub compute_units: u32,
    /// The highest clock rate, in megahertz.
    pub clock_mhz: u32,
    /// All its memory, in bytes. A CPU in a container has no more than the container's limit.
    pub global_memory: u64,
    /// The largest single buffer, in bytes.
    pub max_allocation: u64,
    /// The local memory of one work-group, in bytes.
    pub local_memory: u64,
    /// The most work-items in one work-group.
    pub max_work_group_size: usize,
    /// The most work-items along each axis of a work-group.
    pub max_work_item_sizes: [usize; 3],
    /// The alignment of a buffer's first byte, in bytes.
    pub base_alignment: usize,
    /// Whether it works in the computer's main memory.
    pub unified_memory: bool,
    /// The largest images, if it has images at all.
    pub image_limits: Option<ImageLimits>,
    /// The identity that OpenGL and Vulkan report too, where there is `cl_khr_device_uuid`.
    pub uuid: Option<[u8; 16]>,
    /// The names of its extensions.
    pub extensions: Vec<String>,
}

/// The largest images of a device, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageLimits {
    /// Width and height.
    pub max_2d: [usize; 2],
    /// Width, height and depth.
    pub max_3d: [usize; 3],
}

impl DeviceInfo {
    /// Whether the device lists this extension.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension == name)
    }
}

impl Device {
    pub(super) fn describe(platform: &Platform, id: cl_device_id) -> Result<Self> {
        let query = |name| cl3::device::get_device_data(id, name).called("clGetDeviceInfo");
        let size = |name| query(name).map(number::<usize>);
        let flag = |name| query(name).is_ok_and(|bytes| number::<u32>(bytes) != 0);
        let image_limits = if flag(CL_DEVICE_IMAGE_SUPPORT) {
            Some(ImageLimits {
                max_2d: [size(CL_DEVICE_IMAGE2D_MAX_WIDTH)?, size(CL_DEVICE_IMAGE2D_MAX_HEIGHT)?],
                max_3d: [
                    size(CL_DEVICE_IMAGE3D_MAX_WIDTH)?,
                    size(CL_DEVICE_IMAGE3D_MAX_HEIGHT)?,
                    size(CL_DEVICE_IMAGE3D_MAX_DEPTH)?,
                ],
            })
        } else {
            None
        };
        let extensions = text(query(CL_DEVICE_EXTENSIONS)?);
        let mut info = DeviceInfo {
            name: text(query(CL_DEVICE_NAME)?),
            vendor: text(query(CL_DEVICE_VENDOR)?),
            platform_name: platform.info().name.clone(),
            driver_version: text(query(CL_DRIVER_VERSION)?),
            version: text(query(CL_DEVICE_VERSION)?),
            kind: DeviceKind::from_bits(number(query(CL_DEVICE_TYPE)?)),
            compute_units: number(query(CL_DEVICE_MAX_COMPUTE_UNITS)?),
            clock_mhz: number(query(CL_DEVICE_MAX_CLOCK_FREQUENCY)?),
            global_memory: number(query(CL_DEVICE_GLOBAL_MEM_SIZE)?),
            max_allocation: number(query(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?),
            local_memory: number(query(CL_DEVICE_LOCAL_MEM_SIZE)?),
            max_work_group_size: size(CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            max_work_item_sizes: numbers(query(CL_DEVICE_MAX_WORK_ITEM_SIZES)?),
            base_alignment: number::<u32>(query(CL_DEVICE_MEM_BASE_ADDR_ALIGN)?) as usize / 8,
            unified_memory: flag(CL_DEVICE_HOST_UNIFIED_MEMORY),
            image_limits,
            uuid: None,
            extensions: extensions.split_whitespace().map(Into::into).collect(),
        };
        if info.kind == DeviceKind::Cpu
            && let Some(limit) = host_memory::container_limit()
        {
            info.global_memory = info.global_memory.min(limit);
            info.max_allocation = info.max_allocation.min(limit);
        }
        if info.has_extension("cl_khr_device_uuid") {
            // Asked for at its known size, since not every driver answers a query of the size.
            let uuid = cl3::device::get_device_info(id, CL_DEVICE_UUID_KHR);
            info.uuid = uuid.ok().map(Into::into);
        }
        Ok(Self { id, platform: platform.clone(), info: Arc::new(info) })
    }

    /// Its names, limits and extensions.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Its driver.
    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    pub(crate) fn raw(&self) -> cl_device_id {
        self.id
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Device {}

impl DeviceKind {
    fn from_bits(bits: cl_device_type) -> Self {
        [
            (CL_DEVICE_TYPE_GPU, Self::Gpu),
            (CL_DEVICE_TYPE_CPU, Self::Cpu),
            (CL_DEVICE_TYPE_ACCELERATOR, Self::Accelerator),
        ]
        .into_iter()
        .find_map(|(bit, kind)| (bits & bit != 0).then_some(kind))
        .unwrap_or(Self::Other)
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gpu => "GPU",
            Self::Accelerator => "accelerator",
            Self::Cpu => "CPU",
            Self::Other => "other",
        })
    }
}
