//! Ends a context before whatever follows it.
//!
//! On Linux, NVIDIA's driver often destroys a context on a thread of its own, after the last
//! release has returned. That thread would race with the end of OpenGL and of the process.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use cl3::ext::cl_context;

use super::Platform;
use super::handle::Handle;

/// The longest waits: for destruction to begin, and for its end.
const UNTIL_BEGUN: Duration = Duration::from_secs(2);
const UNTIL_ENDED: Duration = Duration::from_secs(10);

thread_local! {
    /// Hangs up when the thread that destroys a context ends, which is the last that it does.
    static DESTROYING: Cell<Option<Sender<()>>> = const { Cell::new(None) };
}

/// This crate's one reference to a context.
#[derive(Debug)]
pub(crate) struct Lifetime {
    raw: cl_context,
    handle: Option<Handle>,
    may_end_late: bool,
}

// SAFETY: calls on a context are thread-safe.
unsafe impl Send for Lifetime {}
// SAFETY: as for `Send`.
unsafe impl Sync for Lifetime {}

impl Lifetime {
    /// # Safety
    /// The caller gives up one reference to `raw`, which is a context of `platform`.
    pub(super) unsafe fn new(raw: cl_context, platform: &Platform) -> Self {
        let info = platform.info();
        // Before OpenCL 3.0 there is no callback, and no entry for it in the driver's table.
        let may_end_late = cfg!(target_os = "linux")
            && info.name == "NVIDIA CUDA"
            && info.version.starts_with("OpenCL 3.");
        // SAFETY: the caller gives up this reference.
        let handle = unsafe { Handle::new(raw, cl3::context::release_context) };
        Self { raw, handle: Some(handle), may_end_late }
    }

    pub fn raw(&self) -> cl_context {
        self.raw
    }

    /// Asks for a message when destruction begins.
    fn watch(&self) -> Option<Receiver<()>> {
        let (sender, receiver) = mpsc::channel();
        let sender = Box::into_raw(Box::new(sender));
        if cl3::context::set_context_destructor_callback(self.raw, Some(begun), sender.cast())
            .is_err()
        {
            // SAFETY: the driver has not taken it.
            drop(unsafe { Box::from_raw(sender) });
            return None;
        }
        Some(receiver)
    }
}

impl Drop for Lifetime {
    fn drop(&mut self) {
        let watch = self.may_end_late.then(|| self.watch()).flatten();
        self.handle = None;
        if let Some(watch) = watch
            && watch.recv_timeout(UNTIL_BEGUN).is_ok()
        {
            // If this thread destroyed it, that is over.
            let _ = DESTROYING.try_with(Cell::take);
            let _ = watch.recv_timeout(UNTIL_ENDED);
        }
    }
}

unsafe extern "C" fn begun(_: cl_context, sender: *mut c_void) {
    // SAFETY: it is the box from `watch`, and the driver calls once.
    let sender = *unsafe { Box::from_raw(sender.cast::<Sender<()>>()) };
    let _ = sender.send(());
    let _ = DESTROYING.try_with(|held| held.set(Some(sender)));
}
