//! An OpenGL context: one of ours, or a host's.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use glow::HasContext;

use super::Handles;
use super::functions::Functions;
use crate::cl::host_memory;
use crate::{Error, Result};

/// A window system's context that we made. Dropping it destroys the context.
pub(crate) trait NativeContext {
    fn is_current(&self) -> bool;
    fn make_current(&self) -> Result<()>;
}

/// An OpenGL context of version 3.3 or later. Clones are cheap, and stay on their thread.
///
/// [`Headless`](crate::platform::Headless) and `Window` make one; [`Context::from_glow`] borrows
/// a host's.
#[derive(Clone)]
pub struct Context(Rc<Inner>);

struct Inner {
    glow: Arc<glow::Context>,
    functions: Functions,
    handles: Handles,
    renderer: String,
    vendor: String,
    version: String,
    limits: Limits,
    native: Option<Rc<dyn NativeContext>>,
}

/// The longest sides, in pixels, that a context allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Limits {
    /// Of a 2D texture.
    pub max_texture_size: u32,
    /// Of a 3D texture.
    pub max_3d_texture_size: u32,
    /// Of a renderbuffer.
    pub max_renderbuffer_size: u32,
}

impl Context {
    /// Wraps a host's context.
    ///
    /// # Safety
    /// `glow` was loaded from the context that is current on this thread. That context outlives
    /// the result and all that is made from it, and is current whenever one of them is used or
    /// dropped.
    pub unsafe fn from_glow(glow: Arc<glow::Context>) -> Result<Self> {
        Self::new(glow, current_handles()?, None)
    }

    /// Takes over a context of our own, and makes it current.
    pub(crate) fn from_native(native: Rc<dyn NativeContext>) -> Result<Self> {
        Handles::release_current();
        native.make_current()?;
        let handles = current_handles()?;
        // SAFETY: the context is current, and the addresses are its own.
        let glow =
            unsafe { glow::Context::from_loader_function_cstr(|name| handles.address(name)) };
        Self::new(Arc::new(glow), handles, Some(native))
    }

    fn new(
        glow: Arc<glow::Context>,
        handles: Handles,
        native: Option<Rc<dyn NativeContext>>,
    ) -> Result<Self> {
        // SAFETY: the context is current, and every version has these strings.
        let [renderer, vendor, version] = [glow::RENDERER, glow::VENDOR, glow::VERSION]
            .map(|name| unsafe { glow.get_parameter_string(name) });
        let number = glow.version();
        if number.is_embedded || (number.major, number.minor) < (3, 3) {
            return Err(Error::unavailable(format!(
                "desktop OpenGL 3.3 is needed and {renderer} gives {version}; update the graphics driver"
            )));
        }
        // SAFETY: the context is current, and each of these is one integer.
        let limit = |name| unsafe { glow.get_parameter_i32(name) }.unsigned_abs();
        let limits = Limits {
            max_texture_size: limit(glow::MAX_TEXTURE_SIZE),
            max_3d_texture_size: limit(glow::MAX_3D_TEXTURE_SIZE),
            max_renderbuffer_size: limit(glow::MAX_RENDERBUFFER_SIZE),
        };
        let functions = Functions::load(handles)?;
        Ok(Self(Rc::new(Inner {
            glow,
            functions,
            handles,
            renderer,
            vendor,
            version,
            limits,
            native,
        })))
    }

    /// The functions, for drawing of your own. A context that this crate made becomes current, so
    /// call this again after using another context on the same thread.
    pub fn glow(&self) -> &Arc<glow::Context> {
        self.current();
        &self.0.glow
    }

    /// The functions, after making the context current if it is ours and is not.
    pub(crate) fn current(&self) -> &glow::Context {
        if let Some(native) = &self.0.native
            && !native.is_current()
        {
            Handles::release_current();
            // With no context, calls do nothing, and the next object that is made reports it.
            if let Err(error) = native.make_current() {
                log::error!("{error}");
            }
        }
        &self.0.glow
    }

    /// The name of the device that draws, such as "llvmpipe (LLVM 15.0.6, 256 bits)".
    pub fn renderer(&self) -> &str {
        &self.0.renderer
    }

    /// Who made the driver.
    pub fn vendor(&self) -> &str {
        &self.0.vendor
    }

    /// The version of OpenGL and of the driver.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// The interface to the window system: "GLX", "EGL", "WGL" or "CGL".
    pub fn backend(&self) -> &'static str {
        self.0.handles.api()
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        let renderer = self.renderer().to_lowercase();
        ["llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render", "gdi generic"]
            .iter()
            .any(|name| renderer.contains(name))
    }

    /// The largest textures and renderbuffers.
    pub fn limits(&self) -> Limits {
        self.0.limits
    }

    /// Waits until OpenGL has done all that it was asked.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        unsafe { self.current().finish() }
    }

    /// Refuses `bytes` that a software renderer would take from this process, if it may not have them.
    pub(super) fn check_host_memory(&self, bytes: usize, what: &str) -> Result<()> {
        if self.is_software() { host_memory::check(bytes, || what.into()) } else { Ok(()) }
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.0.glow.supported_extensions().contains(name)
    }

    pub(crate) fn handles(&self) -> Handles {
        self.0.handles
    }

    pub(super) fn functions(&self) -> &Functions {
        &self.0.functions
    }

    /// Runs `calls`, and reports the error that they raise as a failure of `name`.
    pub(crate) fn checked<R>(
        &self,
        name: &'static str,
        calls: impl FnOnce(&glow::Context) -> R,
    ) -> Result<R> {
        let gl = self.current();
        if let Some(code) = take_error(gl) {
            log::debug!("OpenGL error {code:#06x} was pending before {name}");
        }
        let result = calls(gl);
        take_error(gl).map_or(Ok(result), |code| Err(error(name, code)))
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gl::Context({} through {})", self.renderer(), self.backend())
    }
}

fn current_handles() -> Result<Handles> {
    Handles::current()
        .ok_or_else(|| Error::unavailable("no OpenGL context is current on this thread"))
}

/// Clears the error flags and returns the first.
fn take_error(gl: &glow::Context) -> Option<u32> {
    // There are only so many flags, but a lost context may answer for ever.
    const FLAGS: usize = 8;
    // SAFETY: the context is current.
    let flags = (0..FLAGS).map(|_| unsafe { gl.get_error() });
    flags.take_while(|&code| code != glow::NO_ERROR).reduce(|first, _| first)
}

pub(super) fn error(call: &'static str, code: u32) -> Error {
    let message = match code {
        glow::OUT_OF_MEMORY => "GL_OUT_OF_MEMORY: the graphics memory is full; ask for less".into(),
        glow::CONTEXT_LOST => "GL_CONTEXT_LOST: the graphics driver was reset".into(),
        glow::INVALID_ENUM => "GL_INVALID_ENUM".into(),
        glow::INVALID_VALUE => "GL_INVALID_VALUE".into(),
        glow::INVALID_OPERATION => "GL_INVALID_OPERATION".into(),
        glow::INVALID_FRAMEBUFFER_OPERATION => "GL_INVALID_FRAMEBUFFER_OPERATION".into(),
        _ => format!("OpenGL error {code:#06x}"),
    };
    Error::Driver { call, code: code as i32, message }
}

/// Turns what one of glow's `create_*` functions gave into our result.
pub(crate) fn created<T>(call: &'static str, name: Result<T, String>) -> Result<T> {
    name.map_err(|message| Error::Driver { call, code: 0, message })
}

/// Only the systems that can import memory ask for the device's UUID.
#[cfg(not(all(unix, not(target_os = "macos"))))]
impl Context {
    pub(crate) fn device_uuid(&self) -> Option<[u8; 16]> {
        None
    }
}
