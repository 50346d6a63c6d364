//! The `gl-sharing` route: OpenCL objects that are made from OpenGL's.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use cl3::error_codes::{
    CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_GL_OBJECT, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
    CL_INVALID_OPERATION, DLOPEN_FUNCTION_NOT_AVAILABLE,
};
use cl3::gl as sharing;
use cl3::types::{cl_device_id, cl_mem};

use super::{BufferPair, Mechanism, OpenedRoute, SyncMethod};
use crate::gl::Handles;
use crate::interop::{Access, Interop, raw};
use crate::{Error, Result, cl, gl};

/// Sees to it that the OpenGL context is not destroyed before the OpenCL context.
struct GlSharing {
    /// This is dropped after the [`Interop`]'s context, and before `gl`.
    cl: Arc<cl::ContextHandle>,
    gl: gl::Context,
}

impl Drop for GlSharing {
    fn drop(&mut self) {
        // A plain buffer, kernel or event may outlive the `Interop`, even on another thread.
        // Nothing tells us when it goes, so the OpenGL context then stays until the process ends.
        if Arc::strong_count(&self.cl) > 1 {
            log::debug!("keeping an OpenGL context, since OpenCL objects outlive their Interop");
            std::mem::forget(self.gl.clone());
        }
    }
}

/// A driver that lists none of these may accept the calls and then end the process. NVIDIA's
/// server GPUs share although they list only the second.
const EXTENSIONS: [&str; 3] = ["cl_khr_gl_sharing", "cl_khr_gl_event", "cl_APPLE_gl_sharing"];

pub(super) fn check_device(device: &cl::Device) -> Result<()> {
    if EXTENSIONS.iter().any(|name| device.info().has_extension(name)) {
        return Ok(());
    }
    Err(Error::unavailable(format!("{} lacks cl_khr_gl_sharing", device.info().name)))
}

pub(super) fn open(gl: &gl::Context, device: &cl::Device) -> Result<OpenedRoute> {
    let name = &device.info().name;
    let apart = || Error::unavailable(format!("OpenGL runs on {}, not on {name}", gl.renderer()));
    if gl.is_software() && device.info().kind == cl::DeviceKind::Gpu {
        return Err(apart());
    }
    gl.finish();
    let properties = properties(gl.handles());
    let has_siblings = device.platform().devices()?.len() > 1;
    if has_siblings
        && current_device(device, &properties).is_some_and(|current| current != device.raw())
    {
        return Err(apart());
    }
    let context = cl::Context::with_properties(device, &properties).map_err(|error| {
        Error::unavailable(format!(
            "{name} does not share with {} through {}: {error}",
            gl.renderer(),
            gl.backend()
        ))
    })?;
    let mechanism = GlSharing { cl: context.queue().context_handle(), gl: gl.clone() };
    Ok((context, Box::new(mechanism)))
}

/// The context properties that name the OpenGL context, in pairs.
fn properties(handles: Handles) -> Vec<isize> {
    let pair = |name: isize, handle: *mut c_void| [name, handle as isize];
    match handles {
        #[cfg(all(unix, not(target_os = "macos")))]
        Handles::Glx { context, display } => {
            [pair(sharing::CL_GL_CONTEXT_KHR, context), pair(sharing::CL_GLX_DISPLAY_KHR, display)]
                .concat()
        }
        #[cfg(all(unix, not(target_os = "macos")))]
        Handles::Egl { context, display } => {
            [pair(sharing::CL_GL_CONTEXT_KHR, context), pair(sharing::CL_EGL_DISPLAY_KHR, display)]
                .concat()
        }
        #[cfg(windows)]
        Handles::Wgl { context, device_context } => [
            pair(sharing::CL_GL_CONTEXT_KHR, context),
            pair(sharing::CL_WGL_HDC_KHR, device_context),
        ]
        .concat(),
        #[cfg(target_os = "macos")]
        Handles::Cgl { share_group } => {
            const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: isize = 0x1000_0000;
            pair(CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, share_group).to_vec()
        }
    }
}

/// The device of this platform that runs the OpenGL context, if the driver tells.
fn current_device(device: &cl::Device, properties: &[isize]) -> Option<cl_device_id> {
    type GetInfo =
        unsafe extern "system" fn(*const isize, u32, usize, *mut c_void, *mut usize) -> i32;
    let platform = [cl3::context::CL_CONTEXT_PLATFORM, device.platform().raw() as isize, 0];
    let properties = [properties, &platform].concat();
    let mut current: cl_device_id = null_mut();
    // SAFETY: that is its type, the properties end in a zero, and `current` has the size given.
    let status = unsafe {
        raw::extension::<GetInfo>(device, "clGetGLContextInfoKHR")?(
            properties.as_ptr(),
            sharing::CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
            size_of::<cl_device_id>(),
            (&raw mut current).cast(),
            null_mut(),
        )
    };
    (status == 0 && !current.is_null()).then_some(current)
}

impl Mechanism for GlSharing {
    fn create_buffer(&self, interop: &Interop, size: usize, access: Access) -> Result<BufferPair> {
        let gl = gl::Buffer::new(interop.gl(), size)?;
        interop.gl().finish();
        // SAFETY: the context shares with the buffer's, and the receiver releases the OpenCL object first.
        let memory = unsafe {
            sharing::create_from_gl_buffer(interop.cl().raw(), access.flags(), gl.name().0.get())
        }
        .map_err(|code| cl::error("clCreateFromGLBuffer", code))?;
        // NVIDIA's driver counts a shared buffer's bytes in 32 bits, and raises no error.
        let granted = cl3::memory::get_mem_object_info(memory, cl3::memory::CL_MEM_SIZE);
        if granted.is_ok_and(|granted| granted.to_size() < size) {
            // SAFETY: the reference is ours, and is not used again.
            let _ = unsafe { cl3::memory::release_mem_object(memory) };
            return Err(Error::TooLarge {
                what: "a buffer that is shared by gl-sharing".into(),
                needed: size as u64,
                available: u32::MAX.into(),
                remedy: "split it, or use the external-memory route",
            });
        }
        Ok(BufferPair { memory, gl, backing: None, sync: SyncMethod::Driver })
    }

    fn acquire(&self, queue: &cl::Queue, objects: &[cl_mem]) -> Result<()> {
        // SAFETY: the objects are alive, and were made from OpenGL's.
        let event = unsafe {
            sharing::enqueue_acquire_gl_objects(
                queue.raw(),
                objects.len() as u32,
                objects.as_ptr(),
                0,
                null(),
            )
        };
        raw::enqueued("clEnqueueAcquireGLObjects", event)
    }

    fn release(&self, queue: &cl::Queue, objects: &[cl_mem]) -> Result<()> {
        // SAFETY: the objects are alive and acquired.
        let event = unsafe {
            sharing::enqueue_release_gl_objects(
                queue.raw(),
                objects.len() as u32,
                objects.as_ptr(),
                0,
                null(),
            )
        };
        raw::enqueued("clEnqueueReleaseGLObjects", event)
    }
}

/// The OpenCL image that shares `texture`, or `None` if the driver does not share its kind or format.
#[allow(deprecated, reason = "the older calls are tried first, and their successor after them")]
pub(in crate::interop) fn texture(
    interop: &Interop,
    texture: &gl::Texture,
    access: Access,
) -> Result<Option<cl::Image>> {
    interop.gl().finish();
    let (context, flags, target, name) =
        (interop.cl().raw(), access.flags(), texture.target(), texture.name().0.get());
    // SAFETY: the context shares with the texture's, which is complete and outlives its OpenCL object.
    let (call, made) = unsafe {
        let older = match target {
            glow::TEXTURE_3D => (
                "clCreateFromGLTexture3D",
                sharing::create_from_gl_texture_3d(context, flags, target, 0, name),
            ),
            _ => (
                "clCreateFromGLTexture2D",
                sharing::create_from_gl_texture_2d(context, flags, target, 0, name),
            ),
        };
        match older {
            (_, Err(DLOPEN_FUNCTION_NOT_AVAILABLE | CL_INVALID_OPERATION)) => (
                "clCreateFromGLTexture",
                sharing::create_from_gl_texture(context, flags, target, 0, name),
            ),
            older => older,
        }
    };
    image(interop, call, made)
}

/// The OpenCL image that shares `renderbuffer`, or `None` if the driver does not share its kind or format.
pub(in crate::interop) fn renderbuffer(
    interop: &Interop,
    renderbuffer: &gl::Renderbuffer,
    access: Access,
) -> Result<Option<cl::Image>> {
    interop.gl().finish();
    // SAFETY: the context shares with the renderbuffer's, which outlives its OpenCL object.
    let made = unsafe {
        sharing::create_from_gl_render_buffer(
            interop.cl().raw(),
            access.flags(),
            renderbuffer.name().0.get(),
        )
    };
    image(interop, "clCreateFromGLRenderbuffer", made)
}

fn image(
    interop: &Interop,
    call: &'static str,
    made: Result<cl_mem, i32>,
) -> Result<Option<cl::Image>> {
    /// Intel's driver gives the last for a format that it does not know, and on Linux for anything
    /// but a 2D texture.
    const REFUSALS: [i32; 3] =
        [CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_GL_OBJECT];
    let image = made.map_err(|code| cl::error(call, code)).and_then(|memory| {
        // SAFETY: it is an image of this context, and the reference is ours to give.
        unsafe { cl::Image::from_raw(interop.cl(), memory) }
    });
    match image {
        Err(error @ Error::Driver { code, .. }) if REFUSALS.contains(&code) => {
            log::debug!("passing the pixels through a shared buffer, since {error}");
            Ok(None)
        }
        image => image.map(Some),
    }
}
