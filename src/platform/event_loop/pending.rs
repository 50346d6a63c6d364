//! Looks for a request to quit among the events that winit has not read yet, and leaves them there.

#[cfg(not(all(unix, not(target_os = "macos"))))]
pub(super) use elsewhere::PendingEvents;
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) use x11::PendingEvents;

pub(super) struct QuitRequest {
    pub by_close: bool,
    /// Escape or Q is the next press. An earlier key or click might give it another meaning.
    pub by_key: bool,
}

#[cfg(all(unix, not(target_os = "macos")))]
mod x11 {
    use std::ffi::{c_char, c_int};
    use std::ptr::null_mut;

    use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
    use x11_dl::keysym::{XK_Escape, XK_Q, XK_q};
    use x11_dl::xinput2::XI_ButtonPress;
    use x11_dl::xlib::{self, Atom, Display, XEvent, XKeyEvent, Xlib};

    use super::QuitRequest;

    pub struct PendingEvents {
        xlib: Xlib,
        display: *mut Display,
        delete_window: Atom,
    }

    // SAFETY: winit calls `XInitThreads`, so any thread may use its display.
    unsafe impl Send for PendingEvents {}

    /// What has been seen of the queue so far.
    struct Scan {
        delete_window: Atom,
        has_close: bool,
        has_click: bool,
        first_key: Option<XKeyEvent>,
    }

    impl PendingEvents {
        /// `None` on Wayland.
        pub fn of(window: &winit::window::Window) -> Option<Self> {
            let RawDisplayHandle::Xlib(handle) = window.display_handle().ok()?.as_raw() else {
                return None;
            };
            let (xlib, display) = (Xlib::open().ok()?, handle.display?.as_ptr().cast());
            // SAFETY: the window keeps its display open, and the name ends with a zero.
            let delete_window =
                unsafe { (xlib.XInternAtom)(display, c"WM_DELETE_WINDOW".as_ptr(), xlib::False) };
            Some(Self { xlib, display, delete_window })
        }

        /// # Safety
        ///
        /// The display must still be open.
        pub unsafe fn quit_request(&self) -> QuitRequest {
            let Self { ref xlib, display, delete_window } = *self;
            let mut scan =
                Scan { delete_window, has_close: false, has_click: false, first_key: None };
            let (mut unused, mut symbol) = (XEvent { pad: [0; 24] }, 0);
            // SAFETY: the caller promises the display, `note` gets the `Scan` that it expects, and
            // no text is asked of the key.
            unsafe {
                (xlib.XCheckIfEvent)(display, &mut unused, Some(note), (&raw mut scan).cast());
                if let Some(key) = &mut scan.first_key {
                    (xlib.XLookupString)(key, null_mut(), 0, &mut symbol, null_mut());
                }
            }
            let by_key = [XK_Escape, XK_Q, XK_q].map(xlib::KeySym::from).contains(&symbol);
            QuitRequest { by_close: scan.has_close, by_key }
        }
    }

    /// Accepts no event, so that Xlib shows it every one and removes none.
    unsafe extern "C" fn note(_: *mut Display, event: *mut XEvent, scan: *mut c_char) -> c_int {
        // SAFETY: Xlib passes an event and the pointer that it was given. The event's type says
        // which member of the union is set.
        unsafe {
            let (event, scan) = (&*event, &mut *scan.cast::<Scan>());
            match event.get_type() {
                xlib::ClientMessage => {
                    let protocol = event.client_message.data.get_long(0) as Atom;
                    scan.has_close |= protocol == scan.delete_window;
                }
                xlib::GenericEvent => {
                    scan.has_click |= event.generic_event_cookie.evtype == XI_ButtonPress;
                }
                xlib::KeyPress if !scan.has_click => _ = scan.first_key.get_or_insert(event.key),
                _ => {}
            }
        }
        xlib::False
    }
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
mod elsewhere {
    pub enum PendingEvents {}

    impl PendingEvents {
        pub fn of(_: &winit::window::Window) -> Option<Self> {
            None
        }

        /// # Safety
        ///
        /// Nothing is required here.
        pub unsafe fn quit_request(&self) -> super::QuitRequest {
            super::QuitRequest { by_close: false, by_key: false }
        }
    }
}
