//! The installed OpenCL drivers.

use std::ffi::{CString, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use cl3::ext::*;

use super::handle::{lock, text};
use super::pocl_cache::PoclCache;
use super::status::Called;
use super::{Device, error};
use crate::{Error, Result, install_advice};

/// Drivers start up in their first queries, and PoCL reports no device to a second thread then.
static DISCOVERY: Mutex<()> = Mutex::new(());

/// Every installed OpenCL driver. There is at least one: otherwise the error says how to get one.
pub fn platforms() -> Result<Vec<Platform>> {
    let _alone = lock(&DISCOVERY);
    // The loader starts the drivers, and PoCL then settles on its cache.
    PoclCache::get();
    let ids = match cl3::platform::get_platform_ids() {
        Err(cl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED) => {
            return Err(missing("the OpenCL library is not installed"));
        }
        Err(cl3::error_codes::CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        other => other.called("clGetPlatformIDs")?,
    };
    if ids.is_empty() {
        return Err(missing("no OpenCL driver is installed"));
    }
    Ok(ids.into_iter().map(Platform::describe).collect())
}

/// The devices of every driver that answers, GPUs first. There is at least one: otherwise the
/// error says how to get one.
pub fn devices() -> Result<Vec<Device>> {
    let (mut devices, mut unusable) = (Vec::new(), None);
    let mut problem = String::from("no OpenCL driver has a device");
    for platform in platforms()? {
        match platform.devices() {
            Ok(found) => devices.extend(found),
            // This has its own remedy, and installing is none.
            Err(error @ Error::Unavailable { .. }) => unusable = Some(error),
            Err(error) => problem += &format!(" ({}: {error})", platform.info().name),
        }
    }
    devices.sort_by_key(|device| device.info().kind);
    if devices.is_empty() {
        Err(unusable.unwrap_or_else(|| missing(&problem)))
    } else {
        Ok(devices)
    }
}

fn missing(problem: &str) -> Error {
    Error::unavailable(format!("{problem}. {}", install_advice::opencl()))
}

/// One OpenCL driver.
#[derive(Clone, Debug)]
pub struct Platform {
    id: cl_platform_id,
    info: Arc<PlatformInfo>,
}

// SAFETY: a platform id is valid on every thread for as long as the process runs.
unsafe impl Send for Platform {}
// SAFETY: as for `Send`.
unsafe impl Sync for Platform {}

/// What a driver says about itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlatformInfo {
    /// Such as "NVIDIA CUDA".
    pub name: String,
    /// Who makes it.
    pub vendor: String,
    /// "OpenCL", the version, and the vendor's own words.
    pub version: String,
    /// The extensions that all its devices have.
    pub extensions: Vec<String>,
}

impl Platform {
    /// A broken driver gets empty names, so that it does not hide the working ones.
    fn describe(id: cl_platform_id) -> Self {
        let query = |name| cl3::platform::get_platform_data(id, name).map(text).unwrap_or_default();
        let info = PlatformInfo {
            name: query(CL_PLATFORM_NAME),
            vendor: query(CL_PLATFORM_VENDOR),
            version: query(CL_PLATFORM_VERSION),
            extensions: query(CL_PLATFORM_EXTENSIONS).split_whitespace().map(Into::into).collect(),
        };
        Self { id, info: Arc::new(info) }
    }

    /// Its name, version and extensions.
    pub fn info(&self) -> &PlatformInfo {
        &self.info
    }

    /// Its devices. A driver whose hardware is absent has none. PoCL with no usable folder for its
    /// kernel cache gives [`Error::Unavailable`].
    pub fn devices(&self) -> Result<Vec<Device>> {
        if let Some(cache) = self.pocl_cache() {
            cache.check()?;
        }
        let _alone = lock(&DISCOVERY);
        cl3::device::get_device_ids(self.id, CL_DEVICE_TYPE_ALL)
            .map_err(|code| error("clGetDeviceIDs", code))?
            .into_iter()
            .map(|id| Device::describe(self, id))
            .collect()
    }

    /// The address of an extension's function in this driver. An address is no proof that the
    /// function works: check the device's extensions too.
    pub fn extension_function(&self, name: &str) -> Option<NonNull<c_void>> {
        let name = CString::new(name).ok()?;
        let library = cl3::load_library().as_ref().ok()?;
        NonNull::new(library.clGetExtensionFunctionAddressForPlatform(self.id, name.as_ptr())?)
    }

    pub(super) fn is_pocl(&self) -> bool {
        self.info.name == "Portable Computing Language"
    }

    pub(super) fn pocl_cache(&self) -> Option<&'static PoclCache> {
        PoclCache::get().filter(|_| self.is_pocl())
    }

    /// Why the driver's kernel cache is not in its usual place, if it is not.
    pub(crate) fn cache_relocation(&self) -> Option<&'static str> {
        self.pocl_cache()?.relocation()
    }

    pub(crate) fn raw(&self) -> cl_platform_id {
        self.id
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Platform {}
