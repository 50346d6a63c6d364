//! Memory that OpenCL and OpenGL share, by the best [`Route`] that the drivers allow.
//!
//! A shared object belongs to OpenGL, except inside [`Interop::acquire`]:
//!
//! ```
//! use emberglow::interop::{Access, Options};
//! use emberglow::{cl, platform::Headless};
//!
//! let headless = Headless::new(&Options::default())?;
//! let interop = headless.interop();
//! let source = cl::Source::new("squares").file(
//!     "squares.cl",
//!     "kernel void squares(global uint *out) { uint i = get_global_id(0); out[i] = i * i; }",
//! );
//! let kernel = cl::Program::build(interop.cl(), &source)?.kernel("squares")?;
//!
//! let mut squares = interop.buffer::<u32>(5, Access::Write)?;
//! interop.acquire(&mut squares, |queue, squares| queue.launch(&kernel, 5, (squares,)))?;
//! // OpenGL can now draw from `squares.name()`.
//! assert_eq!(squares.read(..)?, [0, 1, 4, 9, 16]);
//! # Ok::<(), emberglow::Error>(())
//! ```
#![allow(unsafe_code)]

mod buffer;
mod device;
mod handover;
mod image;
mod info;
mod options;
mod raw;
mod round_trip;
mod routes;
mod scope;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

pub use buffer::SharedBuffer;
pub(crate) use device::two_gpu_advice;
pub use image::{SharedRenderbuffer, SharedTexture};
pub use info::{ObjectInfo, ObjectKind, TextureInfo};
pub use options::{Access, Options, Rasterizer, Route};
pub(crate) use routes::check_offered;
pub use scope::Objects;

use crate::{Error, Result, cl, gl};

/// An OpenGL context and an OpenCL context, joined by a route that has passed a round trip. Clones are cheap.
#[derive(Clone)]
pub struct Interop(Rc<Inner>);

/// The fields are dropped in this order, as the drivers require.
struct Inner {
    caches: RefCell<Vec<Rc<dyn Any>>>,
    handover_time: Cell<Duration>,
    rasterizer: Cell<Rasterizer>,
    cl: cl::Context,
    mechanism: Box<dyn routes::Mechanism>,
    route: Route,
    gl: gl::Context,
}

impl Interop {
    /// Joins OpenCL to `gl`: on the device that runs it where possible, by the best route through
    /// which a buffer and a texture pass both ways. Why a better route was passed over is logged.
    ///
    /// Fails with [`Error::Unavailable`] and the reasons if no route works, or a forced one does not.
    pub fn new(gl: &gl::Context, options: &Options) -> Result<Self> {
        let devices = options.devices()?;
        Self::first_working(options, |route| Self::by_route(gl, &devices, route))
    }

    /// Tries the routes that `options` allows, best first, and says which it took.
    pub(crate) fn first_working(
        options: &Options,
        mut attempt: impl FnMut(Route) -> Result<Self>,
    ) -> Result<Self> {
        let mut reasons = String::new();
        for &route in options.routes() {
            match attempt(route) {
                Ok(interop) => {
                    interop.0.rasterizer.set(options.rasterizer);
                    log::info!("{interop}");
                    if let Some(advice) = two_gpu_advice(interop.gl(), interop.cl().device()) {
                        log::warn!("{advice}");
                    }
                    return Ok(interop);
                }
                Err(error) if options.route.is_some() => {
                    return Err(Error::unavailable(format!(
                        "the {route} route cannot work here: {error}"
                    )));
                }
                Err(error) => {
                    log::info!("not using {route}: {error}");
                    reasons += &format!("\n  {route}: {error}");
                }
            }
        }
        Err(Error::unavailable(format!(
            "OpenCL and OpenGL cannot be joined by any route:{reasons}"
        )))
    }

    /// Opens and verifies `route` on the best of `devices` that it works on.
    pub(crate) fn by_route(gl: &gl::Context, devices: &[cl::Device], route: Route) -> Result<Self> {
        let mut reasons = Vec::new();
        for device in device::ranked(devices, gl, route != Route::Copy) {
            let joined = routes::open(route, gl, &device).and_then(|(cl, mechanism)| {
                let interop = Self(Rc::new(Inner {
                    caches: RefCell::default(),
                    handover_time: Cell::default(),
                    rasterizer: Cell::default(),
                    cl,
                    mechanism,
                    route,
                    gl: gl.clone(),
                }));
                round_trip::verify(&interop).inspect_err(|error| {
                    log::warn!(
                        "{} offers {route}, and it does not work: {error}",
                        device.info().name
                    );
                })?;
                Ok(interop)
            });
            match joined {
                Ok(interop) => return Ok(interop),
                Err(error) => reasons.push(error.to_string()),
            }
        }
        reasons.dedup();
        Err(Error::unavailable(reasons.join("; ")))
    }

    /// The OpenGL context.
    pub fn gl(&self) -> &gl::Context {
        &self.0.gl
    }

    /// The OpenCL context, for programs and for memory that is not shared.
    pub fn cl(&self) -> &cl::Context {
        &self.0.cl
    }

    /// The one `T` that lives as long as the contexts do. It must hold no `Interop`.
    pub(crate) fn cache<T: Any>(&self, make: impl FnOnce() -> T) -> Rc<T> {
        let mut caches = self.0.caches.borrow_mut();
        let known = caches.iter().find_map(|cache| cache.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let cache = Rc::new(make());
            caches.push(cache.clone());
            cache
        })
    }

    /// The route in use.
    pub fn route(&self) -> Route {
        self.0.route
    }

    /// The one that the options asked for.
    pub(crate) fn rasterizer(&self) -> Rasterizer {
        self.0.rasterizer.get()
    }

    fn mechanism(&self) -> &dyn routes::Mechanism {
        &*self.0.mechanism
    }
}

/// One line that names the route and both devices.
impl fmt::Display for Interop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (device, gl) = (&self.cl().device().info().name, self.gl());
        write!(
            f,
            "route {}: OpenCL on {device}, OpenGL on {} through {}",
            self.route(),
            gl.renderer(),
            gl.backend()
        )
    }
}

impl fmt::Debug for Interop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Interop({self})")
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // A driver may call into OpenGL as it releases a context that shares with it.
        self.gl.current();
    }
}
