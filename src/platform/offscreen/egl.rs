//! EGL on a device, with no display server.

use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::prelude::*;

use crate::platform::drawable::{cannot, context_attributes};
use crate::{Error, Result, gl};

/// All contexts on a device share its display, so that is opened once and never terminated.
static DISPLAYS: Mutex<Vec<(Device, Display)>> = Mutex::new(Vec::new());

/// The devices, hardware first.
pub(super) fn devices() -> Result<Vec<Device>> {
    let _one_at_a_time = DISPLAYS.lock().unwrap_or_else(PoisonError::into_inner);
    let mut devices: Vec<_> = Device::query_devices().map_err(cannot("load a driver"))?.collect();
    if devices.is_empty() {
        return Err(Error::unavailable("there is no device"));
    }
    devices.sort_by_key(|device| device.extensions().contains("EGL_MESA_device_software"));
    Ok(devices)
}

pub(super) fn open(device: &Device) -> Result<gl::Context> {
    let mut displays = DISPLAYS.lock().unwrap_or_else(PoisonError::into_inner);
    let display = match displays.iter().find(|(known, _)| known == device) {
        Some((_, display)) => display.clone(),
        None => {
            // SAFETY: no native handle is passed.
            let display =
                unsafe { Display::with_device(device, None) }.map_err(cannot("open the device"))?;
            displays.push((device.clone(), display.clone()));
            display
        }
    };
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty());
    // SAFETY: no native handle is passed.
    let config = unsafe { display.find_configs(template.build()) }
        .map_err(cannot("list the kinds of framebuffer"))?
        .next()
        .ok_or_else(|| Error::unavailable("the device has no desktop OpenGL"))?;
    // SAFETY: no native handle is passed.
    let context = unsafe { display.create_context(&config, &context_attributes(None)) }
        .map_err(cannot("create an OpenGL 3.3 context"))?;
    gl::Context::from_native(Rc::new(Surfaceless(context.treat_as_possibly_current())))
}

struct Surfaceless(PossiblyCurrentContext);

impl gl::NativeContext for Surfaceless {
    fn is_current(&self) -> bool {
        self.0.is_current()
    }

    fn make_current(&self) -> Result<()> {
        self.0.make_current_surfaceless().map_err(cannot("make the OpenGL context current"))
    }
}

impl Drop for Surfaceless {
    fn drop(&mut self) {
        // EGL does not free a context while it is current.
        if self.0.is_current() {
            gl::Handles::release_current();
        }
    }
}
