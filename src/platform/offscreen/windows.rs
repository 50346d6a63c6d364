//! WGL on a window that is never shown.

use std::io;
use std::num::NonZeroIsize;
use std::ptr;
use std::rc::Rc;

use glutin::display::{Display, DisplayApiPreference};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW,
    WS_CLIPCHILDREN, WS_CLIPSIBLINGS, WS_POPUP,
};
use windows_sys::w;

use super::candidate::Candidate;
use super::drawable::{Drawable, cannot, plain_config};
use crate::{Error, Result, gl};

const SIDE: u16 = 16;

pub(super) fn candidates() -> Result<Vec<Candidate>> {
    Ok(vec![Candidate::new("WGL", open)])
}

fn open() -> Result<gl::Context> {
    let window = HiddenWindow::new()?;
    let handle = RawWindowHandle::Win32(window.0);
    // SAFETY: the handle is that of `window`, and the configuration is chosen for it.
    let drawable = unsafe {
        let display = Display::new(
            WindowsDisplayHandle::new().into(),
            DisplayApiPreference::Wgl(Some(handle)),
        )
        .map_err(cannot("load a driver"))?;
        Drawable::new(&plain_config(&display, Some(handle))?, window, handle, [SIDE.into(); 2])?
    };
    gl::Context::from_native(Rc::new(drawable))
}

struct HiddenWindow(Win32WindowHandle);

impl HiddenWindow {
    fn new() -> Result<Self> {
        let (name, side) = (w!("Emberglow hidden window"), i32::from(SIDE));
        // SAFETY: the name is static and ends in a zero, and zero is valid for the other fields.
        let (instance, window) = unsafe {
            let instance = GetModuleHandleW(ptr::null());
            // This fails harmlessly when the class is there already.
            RegisterClassW(&WNDCLASSW {
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: instance,
                lpszClassName: name,
                ..std::mem::zeroed()
            });
            let style = WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS;
            (
                instance,
                CreateWindowExW(
                    0,
                    name,
                    name,
                    style,
                    0,
                    0,
                    side,
                    side,
                    0,
                    0,
                    instance,
                    ptr::null(),
                ),
            )
        };
        let window = NonZeroIsize::new(window).ok_or_else(|| {
            Error::unavailable(format!("cannot create a window: {}", io::Error::last_os_error()))
        })?;
        let mut handle = Win32WindowHandle::new(window);
        handle.hinstance = NonZeroIsize::new(instance);
        Ok(Self(handle))
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the window is ours, and this is the thread that made it.
        unsafe { DestroyWindow(self.0.hwnd.get()) };
    }
}
