//! What `emberglow doctor` shows: the drivers, and why each route works or not.

use std::fmt;
use std::time::Instant;

use serde::Serialize;

use super::headless::Backends;
use crate::gl::{self, Format};
use crate::interop::{self, Access, Interop, Options, Route};
use crate::{Error, Result, cl, install_advice};

/// What this machine can do. `Display` writes it for people, and `Serialize` for programs. Both
/// also describe the OpenGL context, and every OpenCL driver and device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The route that [`Headless`](super::Headless) takes with these options, if it starts.
    pub route: Option<Route>,
    /// Every route, best first.
    pub routes: Vec<RouteReport>,
    /// The OpenGL context of that route, or else the best that there is.
    renderer: Option<RendererReport>,
    /// The OpenCL drivers.
    platforms: Vec<PlatformReport>,
    /// What to install or set, to start at all or to get a better route.
    pub advice: Vec<String>,
}

/// The trial of one route.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RouteReport {
    /// The route.
    pub name: Route,
    /// Whether a buffer and a texture passed both ways.
    pub works: bool,
    /// Why not, or between which devices.
    pub reason: String,
    /// The median time to lend OpenCL a 1920×1080 [`Format::Rgba16F`] texture for writing and
    /// have it back in OpenGL, in milliseconds.
    pub handover_ms: Option<f64>,
}

/// An OpenGL context.
#[derive(Clone, Debug, Serialize)]
struct RendererReport {
    /// The device that draws.
    name: String,
    /// Who made the driver.
    vendor: String,
    /// The version of OpenGL and of the driver.
    version: String,
    /// "GLX", "EGL", "WGL" or "CGL".
    backend: String,
    /// Whether the CPU draws.
    software: bool,
    /// The largest textures.
    limits: gl::Limits,
}

/// An OpenCL driver.
#[derive(Clone, Debug, Serialize)]
struct PlatformReport {
    /// Its name.
    name: String,
    /// The version of OpenCL and of the driver.
    version: String,
    /// Its devices.
    devices: Vec<DeviceReport>,
    /// Why it could not list them.
    error: Option<String>,
}

/// An OpenCL device. The limits are those of [`cl::DeviceInfo`].
#[derive(Clone, Debug, Serialize)]
struct DeviceReport {
    /// Its number for [`Options::device`].
    index: usize,
    /// The model.
    name: String,
    /// "GPU", "CPU", "accelerator" or "other".
    kind: String,
    /// The release of its driver.
    driver_version: String,
    /// Cores or multiprocessors.
    compute_units: u32,
    /// All its memory, in bytes.
    global_memory: u64,
    /// The largest single buffer, in bytes.
    max_allocation: u64,
    /// The local memory of one work-group, in bytes.
    local_memory: u64,
    /// The most work-items in one work-group.
    max_work_group_size: usize,
    /// The largest 2D image, if it has images.
    max_image_2d: Option<[usize; 2]>,
    /// The largest 3D image, if it has images.
    max_image_3d: Option<[usize; 3]>,
    /// The names of its extensions.
    extensions: Vec<String>,
}

/// Tries every route. Whatever is missing, be it OpenCL, OpenGL or a display, becomes advice.
#[doc(alias("doctor", "clinfo", "system info"))]
pub fn diagnose(options: &Options) -> Diagnosis {
    let (devices, backends) = (options.devices(), Backends::new());
    let best_gl = backends
        .as_ref()
        .map_err(Error::to_string)
        .and_then(|all| all.best().map_err(|error| error.to_string()));
    let mut advice: Vec<_> = devices
        .as_ref()
        .err()
        .map(Error::to_string)
        .into_iter()
        .chain(best_gl.clone().err())
        .collect();

    let (mut routes, mut chosen) = (Vec::new(), None);
    for &name in Route::ALL {
        let joined = match (&devices, &backends) {
            (Ok(devices), Ok(backends)) if best_gl.is_ok() => backends.join(devices, name),
            (Err(_), _) => Err(Error::unavailable("there is no OpenCL device to use")),
            _ => Err(Error::unavailable("there is no OpenGL context")),
        };
        routes.push(RouteReport::new(name, &joined));
        if chosen.is_none() && options.routes().contains(&name) {
            chosen = joined.ok();
        }
    }
    if let Some(interop) = &chosen {
        advice.extend(improvements(interop, &routes));
        advice.extend(interop.cl().device().platform().cache_relocation().map(String::from));
    } else if let Some(working) = routes.iter().find(|route| route.works) {
        advice.push(format!(
            "The route that was asked for does not work here, and {} does.",
            working.name
        ));
    } else if advice.is_empty() {
        advice
            .push(format!("No OpenCL device passed the round trip. {}", install_advice::opencl()));
    }
    advice.extend(super::window_libraries::check().err().map(|error| error.to_string()));
    Diagnosis {
        route: chosen.as_ref().map(Interop::route),
        renderer: chosen.as_ref().map(Interop::gl).or(best_gl.ok()).map(RendererReport::new),
        platforms: platform_reports(),
        routes,
        advice,
    }
}

/// What would make a working machine faster.
fn improvements(interop: &Interop, routes: &[RouteReport]) -> Vec<String> {
    let (gl, device) = (interop.gl(), interop.cl().device());
    let mut advice = Vec::from_iter(interop::two_gpu_advice(gl, device));
    let is_gpu = |device: &cl::Device| device.info().kind == cl::DeviceKind::Gpu;
    match (gl.is_software(), cl::devices().is_ok_and(|all| all.iter().any(is_gpu))) {
        (true, false) => advice.push(format!(
            "Everything works, on the CPU, and without a GPU there is nothing to install. {}",
            install_advice::opencl_for_gpu()
        )),
        (true, true) => advice.push(format!(
            "OpenGL draws on the CPU, as it has no driver for the GPU. {}",
            install_advice::opengl()
        )),
        (false, false) => advice
            .push(format!("OpenCL simulates on the CPU. {}", install_advice::opencl_for_gpu())),
        (false, true) => {}
    }
    let zero_copy = routes.iter().any(|route| route.works && route.name != Route::Copy);
    if advice.is_empty() && !zero_copy && cfg!(all(unix, not(target_os = "macos"))) {
        advice.push(
            "gl-sharing may need an X display (set DISPLAY). external-memory needs the Vulkan loader \
             (libvulkan.so.1) and the GPU's Vulkan driver."
                .to_owned(),
        );
    }
    advice
}

impl RouteReport {
    fn new(name: Route, joined: &Result<Interop>) -> Self {
        let (reason, handover_ms) = match joined {
            Ok(interop) => {
                let (device, gl) = (&interop.cl().device().info().name, interop.gl());
                let mut reason = format!(
                    "a round trip passed between {device} and {} through {}",
                    gl.renderer(),
                    gl.backend()
                );
                match interop.refused_images() {
                    Ok(kinds) if kinds.is_empty() => {}
                    Ok(kinds) => {
                        let kinds = kinds.join(", ");
                        reason += &format!("; these are copied through a shared buffer: {kinds}");
                    }
                    Err(error) => reason += &format!("; one kind of image failed: {error}"),
                }
                match handover_ms(interop) {
                    Ok(time) => (reason, Some(time)),
                    Err(error) => (format!("{reason}, but a large texture failed: {error}"), None),
                }
            }
            Err(error) => (error.to_string(), None),
        };
        Self { name, works: joined.is_ok(), reason, handover_ms }
    }
}

fn handover_ms(interop: &Interop) -> Result<f64> {
    let mut texture = interop.texture_2d([1920, 1080], Format::Rgba16F, Access::Write)?;
    let mut times = [0.0; 15];
    for time in &mut times {
        let start = Instant::now();
        interop.acquire(&mut texture, |_, _| Ok(()))?;
        interop.gl().finish();
        *time = start.elapsed().as_secs_f64() * 1e3;
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

impl RendererReport {
    fn new(gl: &gl::Context) -> Self {
        Self {
            name: gl.renderer().into(),
            vendor: gl.vendor().into(),
            version: gl.version().into(),
            backend: gl.backend().into(),
            software: gl.is_software(),
            limits: gl.limits(),
        }
    }
}

/// Failures to find any driver or device are in the advice already.
fn platform_reports() -> Vec<PlatformReport> {
    let numbered = cl::devices().unwrap_or_default();
    let report = |platform: cl::Platform| PlatformReport {
        name: platform.info().name.clone(),
        version: platform.info().version.clone(),
        devices: (numbered.iter().enumerate())
            .filter(|(_, device)| *device.platform() == platform)
            .map(|(index, device)| DeviceReport::new(index, device.info().clone()))
            .collect(),
        error: platform.devices().err().map(|error| error.to_string()),
    };
    cl::platforms().unwrap_or_default().into_iter().map(report).collect()
}

impl DeviceReport {
    fn new(index: usize, info: cl::DeviceInfo) -> Self {
        Self {
            index,
            name: info.name,
            kind: info.kind.to_string(),
            driver_version: info.driver_version,
            compute_units: info.compute_units,
            global_memory: info.global_memory,
            max_allocation: info.max_allocation,
            local_memory: info.local_memory,
            max_work_group_size: info.max_work_group_size,
            max_image_2d: info.image_limits.map(|limits| limits.max_2d),
            max_image_3d: info.image_limits.map(|limits| limits.max_3d),
            extensions: info.extensions,
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "OpenGL")?;
        match &self.renderer {
            Some(RendererReport { name, version, backend, limits, .. }) => {
                writeln!(f, "  {name}, version {version}, through {backend}")?;
                writeln!(
                    f,
                    "    textures up to {} pixels a side, {} in 3D",
                    limits.max_texture_size, limits.max_3d_texture_size
                )?;
            }
            None => writeln!(f, "  none")?,
        }
        writeln!(f, "\nOpenCL{}", if self.platforms.is_empty() { "\n  none" } else { "" })?;
        for platform in &self.platforms {
            writeln!(f, "  {} ({})", platform.name, platform.version)?;
            if platform.devices.is_empty() {
                writeln!(f, "    {}", platform.error.as_deref().unwrap_or("no devices"))?;
            }
            platform.devices.iter().try_for_each(|device| write_device(f, device))?;
        }
        writeln!(f, "\nRoutes")?;
        for RouteReport { name, works, reason, handover_ms } in &self.routes {
            writeln!(f, "  {name:<16} {}: {reason}", if *works { "works" } else { "no" })?;
            if let Some(time) = handover_ms {
                writeln!(f, "  {:<16} {time:.2} ms to hand over a 1920x1080 texture", "")?;
            }
        }
        write!(f, "\nRoute in use: {}", self.route.map_or("none", Route::name))?;
        if !self.advice.is_empty() {
            write!(f, "\n\nAdvice")?;
        }
        self.advice.iter().try_for_each(|advice| write!(f, "\n  - {advice}"))
    }
}

fn write_device(f: &mut fmt::Formatter<'_>, device: &DeviceReport) -> fmt::Result {
    let DeviceReport {
        index, name, kind, driver_version, compute_units, max_work_group_size, ..
    } = device;
    writeln!(f, "    device {index}: {name} ({kind}, driver {driver_version})")?;
    let (memory, buffer, local) =
        (device.global_memory >> 20, device.max_allocation >> 20, device.local_memory >> 10);
    writeln!(
        f,
        "      {compute_units} compute units, {memory} MiB of memory, buffers up to {buffer} MiB"
    )?;
    writeln!(
        f,
        "      work-groups up to {max_work_group_size} items with {local} KiB of local memory"
    )?;
    match device.max_image_2d.zip(device.max_image_3d) {
        Some(([width, height], [x, y, z])) => {
            writeln!(f, "      images up to {width}x{height}, {x}x{y}x{z} in 3D")
        }
        None => writeln!(f, "      no images"),
    }
}
