//! CGL with no window. glutin's contexts wait for the main thread's run loop, and these do not.

use std::ffi::CStr;
use std::ptr;
use std::rc::Rc;

use cgl::{CGLContextObj, CGLError};

use super::candidate::Candidate;
use crate::{Error, Result, gl};

/// `kCGLOGLPVersion_3_2_Core`, which stands for the latest core profile.
const CORE_PROFILE: cgl::CGLPixelFormatAttribute = 0x3200;

pub(super) fn candidates() -> Result<Vec<Candidate>> {
    Ok(vec![Candidate::new("CGL", open)])
}

fn open() -> Result<gl::Context> {
    let attributes =
        [cgl::kCGLPFAOpenGLProfile, CORE_PROFILE, cgl::kCGLPFAAllowOfflineRenderers, 0];
    let (mut format, mut screens, mut context) = (ptr::null_mut(), 0, ptr::null_mut());
    // SAFETY: the attributes end in a zero, and a context keeps its own reference to its format.
    unsafe {
        check(
            "choose a pixel format",
            cgl::CGLChoosePixelFormat(attributes.as_ptr(), &mut format, &mut screens),
        )?;
        if format.is_null() {
            return Err(Error::unavailable("no device has OpenGL's core profile"));
        }
        let status = cgl::CGLCreateContext(format, ptr::null_mut(), &mut context);
        cgl::CGLDestroyPixelFormat(format);
        check("create an OpenGL context", status)?;
    }
    gl::Context::from_native(Rc::new(Windowless(context)))
}

fn check(action: &str, status: CGLError) -> Result<()> {
    if status == cgl::kCGLNoError {
        return Ok(());
    }
    // SAFETY: CGL returns a static string for every code.
    let cause = unsafe { CStr::from_ptr(cgl::CGLErrorString(status)) };
    Err(Error::unavailable(format!("cannot {action}: {}", cause.to_string_lossy())))
}

struct Windowless(CGLContextObj);

impl gl::NativeContext for Windowless {
    fn is_current(&self) -> bool {
        // SAFETY: the call has no requirements.
        unsafe { cgl::CGLGetCurrentContext() == self.0 }
    }

    fn make_current(&self) -> Result<()> {
        // SAFETY: the context is alive, and stays on this thread.
        check("make the OpenGL context current", unsafe { cgl::CGLSetCurrentContext(self.0) })
    }
}

impl Drop for Windowless {
    fn drop(&mut self) {
        if gl::NativeContext::is_current(self) {
            gl::Handles::release_current();
        }
        // SAFETY: the context is ours, and is current nowhere.
        unsafe { cgl::CGLDestroyContext(self.0) };
    }
}
