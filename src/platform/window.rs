//! A window on the desktop.

use std::num::NonZeroU32;
use std::rc::Rc;

use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::*;
use glutin::surface::SwapInterval;
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::WindowAttributes;

use super::drawable::{Drawable, cannot, plain_config};
use crate::interop::{Interop, Options};
use crate::{Error, Result, gl};

type WindowDrawable = Drawable<winit::window::Window>;

/// A winit window with an OpenGL context that is joined to OpenCL.
///
/// Its framebuffer is opaque, has a depth buffer and one sample per pixel, and shows the bytes that
/// are written to it, so write colours that are already encoded as sRGB.
pub struct Window {
    interop: Interop,
    drawable: Rc<WindowDrawable>,
}

impl Window {
    /// Opens a window: through GLX or else EGL on X11, EGL on Wayland, WGL on Windows and CGL on macOS.
    pub fn open(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        options: &Options,
    ) -> Result<Self> {
        // A missing OpenCL driver is reported before any window is made.
        options.devices()?;
        let visible = attributes.visible;
        // A window that is given up for another back end's is never seen.
        let attributes = attributes.with_visible(false).with_transparent(false);
        let window = Self::open_hidden(event_loop, attributes, options)?;
        window.winit().set_visible(visible);
        Ok(window)
    }

    #[cfg(all(unix, not(target_os = "macos")))]
    fn open_hidden(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        options: &Options,
    ) -> Result<Self> {
        use super::backend::GlBackend;
        use winit::platform::x11::{ActiveEventLoopExtX11, register_xlib_error_hook};

        let mut reasons = Vec::new();
        for backend in GlBackend::allowed()? {
            let (name, api) = match backend {
                GlBackend::Glx if !event_loop.is_x11() => {
                    reasons.push("GLX: this desktop is not X11".to_owned());
                    continue;
                }
                GlBackend::Glx => {
                    ("GLX", DisplayApiPreference::Glx(Box::new(register_xlib_error_hook)))
                }
                GlBackend::Egl => ("EGL", DisplayApiPreference::Egl),
            };
            match create(event_loop, attributes.clone(), api)
                .and_then(|drawable| Self::join(drawable, options))
            {
                Ok(window) => return Ok(window),
                Err(error) => {
                    log::info!("no window through {name}: {error}");
                    reasons.push(format!("{name}: {error}"));
                }
            }
        }
        Err(Error::unavailable(format!(
            "cannot open a window; `emberglow doctor` says what to install\n  {}",
            reasons.join("\n  ")
        )))
    }

    #[cfg(target_os = "macos")]
    fn open_hidden(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        options: &Options,
    ) -> Result<Self> {
        Self::join(create(event_loop, attributes, DisplayApiPreference::Cgl)?, options)
    }

    /// WGL lists its kinds of framebuffer only for a window that is there already.
    #[cfg(windows)]
    fn open_hidden(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        options: &Options,
    ) -> Result<Self> {
        let window = event_loop.create_window(attributes).map_err(no_window)?;
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        let display = open_display(event_loop, DisplayApiPreference::Wgl(Some(handle)))?;
        let size = window.inner_size().into();
        // SAFETY: the handle is that of `window`, and the configuration is chosen for it.
        let drawable =
            unsafe { Drawable::new(&plain_config(&display, Some(handle))?, window, handle, size) }?;
        Self::join(drawable, options)
    }

    fn join(drawable: WindowDrawable, options: &Options) -> Result<Self> {
        let drawable = Rc::new(drawable);
        let interop = Interop::new(&gl::Context::from_native(drawable.clone())?, options)?;
        Ok(Self { interop, drawable })
    }

    /// The window's OpenGL context, and the OpenCL context that is joined to it.
    pub fn interop(&self) -> &Interop {
        &self.interop
    }

    /// The window itself.
    pub fn winit(&self) -> &winit::window::Window {
        &self.drawable.window
    }

    /// Fits the framebuffer to the size in a `Resized` event. A side of zero changes nothing.
    pub fn resize(&self, size: PhysicalSize<u32>) {
        if let (Some(width), Some(height)) =
            (NonZeroU32::new(size.width), NonZeroU32::new(size.height))
        {
            self.interop.gl().current();
            self.drawable.surface.resize(&self.drawable.context, width, height);
        }
    }

    /// Sets whether [`swap`](Self::swap) waits for the display. Returns whether the driver agreed.
    pub fn set_vsync(&self, on: bool) -> bool {
        let interval =
            if on { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        self.interop.gl().current();
        let set = self.drawable.surface.set_swap_interval(&self.drawable.context, interval);
        set.inspect_err(|cause| log::info!("cannot set vsync: {cause}")).is_ok()
    }

    /// Shows what has been drawn.
    pub fn swap(&self) -> Result<()> {
        self.interop.gl().current();
        self.drawable.surface.swap_buffers(&self.drawable.context).map_err(cannot("show the frame"))
    }
}

impl std::fmt::Debug for Window {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Window").field("interop", &self.interop).finish_non_exhaustive()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // Objects that are still alive keep the context, and so the window.
        self.winit().set_visible(false);
    }
}

#[cfg(not(windows))]
fn create(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
    api: DisplayApiPreference,
) -> Result<WindowDrawable> {
    // SAFETY: no window is passed.
    let config = unsafe { plain_config(&open_display(event_loop, api)?, None) }?;
    let window =
        glutin_winit::finalize_window(event_loop, attributes, &config).map_err(no_window)?;
    let handle = window.window_handle().map_err(no_handle)?.as_raw();
    let size = window.inner_size().into();
    // SAFETY: the handle is that of `window`, which was made for this configuration.
    unsafe { Drawable::new(&config, window, handle, size) }
}

fn open_display(event_loop: &ActiveEventLoop, api: DisplayApiPreference) -> Result<Display> {
    let handle = event_loop.display_handle().map_err(no_handle)?.as_raw();
    // SAFETY: a winit window keeps its connection open, and is dropped after its context.
    unsafe { Display::new(handle, api) }.map_err(cannot("load an OpenGL driver"))
}

fn no_window(cause: winit::error::OsError) -> Error {
    Error::unavailable(format!("cannot create a window: {cause}"))
}

fn no_handle(cause: HandleError) -> Error {
    Error::unavailable(format!("cannot reach the window system: {cause}"))
}
