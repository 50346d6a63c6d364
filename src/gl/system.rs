//! Asks the window system about the current context, whoever made it.

use std::ffi::{CStr, c_void};

type RawHandle = *mut c_void;

/// The window system's handles of an OpenGL context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handles {
    #[cfg(all(unix, not(target_os = "macos")))]
    Glx { context: RawHandle, display: RawHandle },
    #[cfg(all(unix, not(target_os = "macos")))]
    Egl { context: RawHandle, display: RawHandle },
    #[cfg(windows)]
    Wgl { context: RawHandle, device_context: RawHandle },
    #[cfg(target_os = "macos")]
    Cgl { share_group: RawHandle },
}

/// Looks up a function of a library that stays loaded.
///
/// # Safety
/// `F` is the function's pointer type.
unsafe fn function<F: Copy>(
    library: &'static Option<libloading::Library>,
    name: &CStr,
) -> Option<F> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    unsafe { library.as_ref()?.get::<F>(name).ok().map(|symbol| *symbol) }
}

/// Calls a function that takes nothing and returns a handle, which is `None` if null.
///
/// # Safety
/// `name` is such a function.
unsafe fn query(library: &'static Option<libloading::Library>, name: &CStr) -> Option<RawHandle> {
    // SAFETY: the caller vouches for the type.
    let handle = unsafe { function::<unsafe extern "system" fn() -> RawHandle>(library, name)?() };
    (!handle.is_null()).then_some(handle)
}

#[cfg(all(unix, not(target_os = "macos")))]
mod imp {
    use std::ffi::{CStr, c_char, c_int, c_uint, c_ulong, c_void};
    use std::ptr::{null, null_mut};
    use std::sync::LazyLock;

    use libloading::Library;
    use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_LAZY};

    use super::{Handles, RawHandle, function, query};

    static EGL: LazyLock<Option<Library>> = LazyLock::new(|| open("libEGL.so.1"));
    static GLX: LazyLock<Option<Library>> = LazyLock::new(|| open("libGL.so.1"));

    /// Global, because rusticl and Intel's driver look for `*GetProcAddress` in the whole process.
    fn open(name: &str) -> Option<Library> {
        // SAFETY: these are the system's own libraries, whose initialisers need nothing of us.
        unsafe { unix::Library::open(Some(name), RTLD_LAZY | RTLD_GLOBAL) }.ok().map(Library::from)
    }

    impl Handles {
        /// The handles of this thread's current context.
        pub(crate) fn current() -> Option<Self> {
            // SAFETY: all four take nothing and return a handle.
            unsafe {
                if let Some(context) = query(&EGL, c"eglGetCurrentContext") {
                    return Some(Self::Egl {
                        context,
                        display: query(&EGL, c"eglGetCurrentDisplay")?,
                    });
                }
                let context = query(&GLX, c"glXGetCurrentContext")?;
                Some(Self::Glx { context, display: query(&GLX, c"glXGetCurrentDisplay")? })
            }
        }

        /// Leaves this thread with no context. Neither GLX nor EGL takes over from the other.
        pub(crate) fn release_current() {
            type Egl = unsafe extern "C" fn(RawHandle, RawHandle, RawHandle, RawHandle) -> c_uint;
            type Glx = unsafe extern "C" fn(RawHandle, c_ulong, RawHandle) -> c_int;
            // SAFETY: the types are the specifications', and the display of a current context is open.
            unsafe {
                match Self::current() {
                    Some(Self::Egl { display, .. }) => {
                        if let Some(make_current) = function::<Egl>(&EGL, c"eglMakeCurrent") {
                            make_current(display, null_mut(), null_mut(), null_mut());
                        }
                    }
                    Some(Self::Glx { display, .. }) => {
                        if let Some(make_current) = function::<Glx>(&GLX, c"glXMakeCurrent") {
                            make_current(display, 0, null_mut());
                        }
                    }
                    None => {}
                }
            }
        }

        pub(crate) fn api(self) -> &'static str {
            match self {
                Self::Glx { .. } => "GLX",
                Self::Egl { .. } => "EGL",
            }
        }

        /// The address of an OpenGL function. One that is not null proves no support.
        pub(crate) fn address(self, name: &CStr) -> *const c_void {
            type LookUp = unsafe extern "C" fn(*const c_char) -> *const c_void;
            let (library, look_up) = match self {
                Self::Glx { .. } => (&*GLX, c"glXGetProcAddressARB"),
                Self::Egl { .. } => (&*EGL, c"eglGetProcAddress"),
            };
            // SAFETY: both have this type, and the name ends in a zero.
            unsafe {
                function::<LookUp>(library, look_up).map_or(null(), |find| find(name.as_ptr()))
            }
        }
    }
}

#[cfg(windows)]
mod imp {
    use std::ffi::{CStr, c_char, c_void};
    use std::ptr::{null, null_mut};
    use std::sync::LazyLock;

    use libloading::Library;

    use super::{Handles, RawHandle, function, query};

    // SAFETY: this is the system's own library, whose initialiser needs nothing of us.
    static WGL: LazyLock<Option<Library>> =
        LazyLock::new(|| unsafe { Library::new("opengl32.dll") }.ok());

    impl Handles {
        /// The handles of this thread's current context.
        pub(crate) fn current() -> Option<Self> {
            // SAFETY: both take nothing and return a handle.
            unsafe {
                let context = query(&WGL, c"wglGetCurrentContext")?;
                Some(Self::Wgl { context, device_context: query(&WGL, c"wglGetCurrentDC")? })
            }
        }

        /// Leaves this thread with no context.
        pub(crate) fn release_current() {
            type MakeCurrent = unsafe extern "system" fn(RawHandle, RawHandle) -> i32;
            // SAFETY: that is its type, and null handles are allowed.
            unsafe {
                if let Some(make_current) = function::<MakeCurrent>(&WGL, c"wglMakeCurrent") {
                    make_current(null_mut(), null_mut());
                }
            }
        }

        pub(crate) fn api(self) -> &'static str {
            "WGL"
        }

        /// The address of an OpenGL function, or null.
        pub(crate) fn address(self, name: &CStr) -> *const c_void {
            type LookUp = unsafe extern "system" fn(*const c_char) -> *const c_void;
            // SAFETY: that is its type, the name ends in a zero, and nothing found is called here.
            unsafe {
                function::<LookUp>(&WGL, c"wglGetProcAddress")
                    .map(|find| find(name.as_ptr()))
                    // Drivers answer -1 to 3 for OpenGL 1.1's functions, which the library exports.
                    .filter(|&address| !(-1..=3).contains(&(address as isize)))
                    .or_else(|| function(&WGL, name))
                    .unwrap_or(null())
            }
        }
    }
}

#[cfg(target_os = "macos")]
mod imp {
    use std::ffi::{CStr, c_void};
    use std::ptr::{null, null_mut};
    use std::sync::LazyLock;

    use libloading::Library;

    use super::{Handles, RawHandle, function, query};

    static CGL: LazyLock<Option<Library>> = LazyLock::new(|| {
        // SAFETY: this is the system's own library, whose initialiser needs nothing of us.
        unsafe { Library::new("/System/Library/Frameworks/OpenGL.framework/OpenGL") }.ok()
    });

    impl Handles {
        /// The handles of this thread's current context.
        pub(crate) fn current() -> Option<Self> {
            type ShareGroup = unsafe extern "C" fn(RawHandle) -> RawHandle;
            // SAFETY: the types are those of Apple's headers, and the context is current.
            unsafe {
                let context = query(&CGL, c"CGLGetCurrentContext")?;
                let share_group = function::<ShareGroup>(&CGL, c"CGLGetShareGroup")?(context);
                Some(Self::Cgl { share_group })
            }
        }

        /// Leaves this thread with no context.
        pub(crate) fn release_current() {
            // SAFETY: a null context is allowed.
            unsafe { cgl::CGLSetCurrentContext(null_mut()) };
        }

        pub(crate) fn api(self) -> &'static str {
            "CGL"
        }

        /// The address of an OpenGL function, or null.
        pub(crate) fn address(self, name: &CStr) -> *const c_void {
            // SAFETY: the address is not called here.
            unsafe { function(&CGL, name) }.unwrap_or(null())
        }
    }
}
