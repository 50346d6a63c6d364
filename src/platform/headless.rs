//! A context with no window on screen. The back end and the route are chosen together.

use super::candidate::Candidate;
use super::offscreen;
use crate::interop::{self, Interop, Options, Route};
use crate::{Error, Result, cl, gl};

/// An OpenGL context with nothing on screen, joined to OpenCL. Draw to framebuffers of your own.
///
/// It needs no display and works on any thread. On Linux it is GLX where an X display makes
/// `gl-sharing` possible, and otherwise EGL, on hardware if there is any.
#[doc(alias("offscreen context", "surfaceless"))]
#[derive(Debug)]
pub struct Headless {
    interop: Interop,
}

impl Headless {
    /// Takes the best route that works on any back end, or the one that `options` forces.
    pub fn new(options: &Options) -> Result<Self> {
        let devices = options.devices()?;
        let backends = Backends::new()?;
        let interop = Interop::first_working(options, |route| backends.join(&devices, route));
        // With no OpenGL at all, that is the one cause, and every route's reason would repeat it.
        let interop = interop.or_else(|error| backends.best().and(Err(error)))?;
        drop(backends);
        interop.gl().current();
        Ok(Self { interop })
    }

    /// The OpenGL context, and the OpenCL context that is joined to it.
    pub fn interop(&self) -> &Interop {
        &self.interop
    }
}

/// This system's ways to a context, in order of preference.
pub(super) struct Backends(Vec<Candidate>);

impl Backends {
    pub fn new() -> Result<Self> {
        offscreen::candidates().map(Self)
    }

    /// The first context on hardware, or else the first at all.
    pub fn best(&self) -> Result<&gl::Context> {
        let opened = || self.0.iter().filter_map(|candidate| candidate.context().ok());
        opened().find(|context| !context.is_software()).or_else(|| opened().next()).ok_or_else(
            || {
                let reasons: Vec<_> =
                    self.0.iter().filter_map(|candidate| candidate.context().err()).collect();
                let advice = crate::install_advice::opengl();
                Error::unavailable(format!(
                    "there is no usable OpenGL driver ({}). {advice}",
                    reasons.join("; ")
                ))
            },
        )
    }

    /// Joins OpenCL by `route` to whichever context serves it.
    pub fn join(&self, devices: &[cl::Device], route: Route) -> Result<Interop> {
        interop::check_offered(route, devices)?;
        if matches!(route, Route::HostPointer | Route::Copy) {
            return Interop::by_route(self.best()?, devices, route);
        }
        let mut candidates: Vec<_> = self.0.iter().collect();
        if route == Route::GlSharing {
            // Every driver that shares does so through GLX, and only some through EGL.
            candidates.sort_by_key(|candidate| candidate.api != "GLX");
        }
        let mut reasons = Vec::new();
        for candidate in candidates {
            let joined = candidate.context().and_then(|context| {
                if context.is_software() && self.best().is_ok_and(|best| !best.is_software()) {
                    return Err(format!(
                        "{}: {} draws in software",
                        candidate.api,
                        context.renderer()
                    ));
                }
                Interop::by_route(context, devices, route)
                    .map_err(|error| format!("{}: {error}", candidate.api))
            });
            match joined {
                Ok(interop) => return Ok(interop),
                Err(reason) => reasons.push(reason),
            }
        }
        reasons.dedup();
        Err(Error::unavailable(reasons.join("; ")))
    }
}
