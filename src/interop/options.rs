//! What a user may choose.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Place, Result, cl};

/// How memory is shared. All routes give the same results.
#[doc(alias("interop method", "sharing mode"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Route {
    /// OpenCL uses OpenGL's own objects, through `cl_khr_gl_sharing` or Apple's equivalent.
    GlSharing,
    /// Vulkan allocates, and OpenGL and OpenCL import the same memory.
    ExternalMemory,
    /// OpenCL works in a persistently mapped OpenGL buffer.
    HostPointer,
    /// Data is copied through host memory.
    Copy,
}

impl Route {
    /// Every route, best first.
    pub const ALL: &[Self] =
        &[Self::GlSharing, Self::ExternalMemory, Self::HostPointer, Self::Copy];

    /// The name that `Display` writes and `FromStr` reads, such as "gl-sharing".
    pub fn name(self) -> &'static str {
        match self {
            Self::GlSharing => "gl-sharing",
            Self::ExternalMemory => "external-memory",
            Self::HostPointer => "host-pointer",
            Self::Copy => "copy",
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Route {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().replace('_', "-");
        Self::ALL.iter().copied().find(|route| route.name().eq_ignore_ascii_case(&name)).ok_or_else(
            || {
                let names: Vec<_> = Self::ALL.iter().map(|route| route.name()).collect();
                Error::input(
                    Place::named("route"),
                    format!("`{text}` is not one of {}", names.join(", ")),
                )
            },
        )
    }
}

/// What turns particles into pixels. Both ways give the same image to within a frame test's tolerance.
#[doc(alias("rasteriser", "software rasterizer", "compute rasterizer"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rasterizer {
    /// A fixed rule: tiles where OpenGL runs on a CPU or a data-centre GPU, or where the scene sorts by
    /// depth, and otherwise OpenGL.
    #[default]
    Auto,
    /// OpenGL's own.
    Gl,
    /// OpenCL kernels, which draw the screen tile by tile. Custom fragment shaders stay on OpenGL.
    Tiles,
}

impl Rasterizer {
    const NAMES: [(Self, &str); 3] =
        [(Self::Auto, "auto"), (Self::Gl, "gl"), (Self::Tiles, "tiles")];
}

impl fmt::Display for Rasterizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Rasterizer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|(rasterizer, _)| *rasterizer).ok_or_else(|| {
            Error::input(
                Place::named("rasterizer"),
                format!("`{text}` is not one of auto, gl, tiles"),
            )
        })
    }
}

/// What OpenCL does with a shared object, so that a route copies only what it must.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// OpenGL writes and OpenCL only reads.
    Read,
    /// OpenCL writes, and may read what it wrote earlier. OpenGL only reads.
    Write,
    /// Both read and write.
    ReadWrite,
}

impl Access {
    pub(super) fn flows_to_cl(self) -> bool {
        self != Self::Write
    }

    pub(super) fn flows_to_gl(self) -> bool {
        self != Self::Read
    }

    /// Never write-only, which would let a driver discard what a kernel leaves untouched.
    pub(super) fn flags(self) -> u64 {
        if self == Self::Read {
            cl3::memory::CL_MEM_READ_ONLY
        } else {
            cl3::memory::CL_MEM_READ_WRITE
        }
    }
}

/// The route, the OpenCL device and the rasteriser. By default, the best that work.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Use this route or fail.
    pub route: Option<Route>,
    /// A device's number, as `emberglow doctor` lists it, or a part of its name or its platform's.
    pub device: Option<String>,
    /// How worlds are drawn.
    pub rasterizer: Rasterizer,
}

impl Options {
    /// Sets [`route`](Self::route).
    #[must_use]
    pub fn with_route(self, route: Route) -> Self {
        Self { route: Some(route), ..self }
    }

    /// Sets [`device`](Self::device).
    #[must_use]
    pub fn with_device(self, device: impl Into<String>) -> Self {
        Self { device: Some(device.into()), ..self }
    }

    /// Sets [`rasterizer`](Self::rasterizer).
    #[must_use]
    pub fn with_rasterizer(self, rasterizer: Rasterizer) -> Self {
        Self { rasterizer, ..self }
    }

    /// The routes to try, best first.
    pub(crate) fn routes(&self) -> &[Route] {
        if self.route.is_some() { self.route.as_slice() } else { Route::ALL }
    }

    /// The devices to choose from: at least one.
    pub(crate) fn devices(&self) -> Result<Vec<cl::Device>> {
        super::device::matching(self.device.as_deref())
    }
}
