//! Ends the process at once, whatever its threads are doing, and leaves no file half written.
//!
//! No call stops a driver that is compiling or running a kernel, and `std::process::exit` would run
//! the driver's destructors under its threads, which can crash. So nothing is unwound. What must
//! finish first holds a [`Delay`], and what must be undone registers a [`Cleanup`].

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

struct ShutdownState {
    is_exiting: bool,
    delays: usize,
    /// By the order of their registration.
    cleanups: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
    registered: u64,
}

static STATE: Mutex<ShutdownState> = Mutex::new(ShutdownState {
    is_exiting: false,
    delays: 0,
    cleanups: BTreeMap::new(),
    registered: 0,
});
static DELAY_ENDED: Condvar = Condvar::new();

fn state() -> MutexGuard<'static, ShutdownState> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The state, unless the process is ending. The thread then waits for that.
fn state_while_running() -> MutexGuard<'static, ShutdownState> {
    DELAY_ENDED.wait_while(state(), |it| it.is_exiting).unwrap_or_else(PoisonError::into_inner)
}

/// Makes [`exit`] wait until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct Delay(());

/// Never returns once the process is ending, so a thread that holds a delay must not take another.
pub fn delay() -> Delay {
    state_while_running().delays += 1;
    Delay(())
}

impl Drop for Delay {
    fn drop(&mut self) {
        state().delays -= 1;
        DELAY_ENDED.notify_all();
    }
}

/// Work that [`exit`] does, unless this has been dropped.
#[derive(Debug)]
#[must_use]
pub struct Cleanup(u64);

/// The last cleanup runs first. Hold a [`Delay`] from making a thing until its cleanup is registered.
pub fn on_exit(cleanup: impl FnOnce() + Send + 'static) -> Cleanup {
    let mut state = state();
    state.registered += 1;
    let key = state.registered;
    state.cleanups.insert(key, Box::new(cleanup));
    Cleanup(key)
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        // What the closure owns is dropped after the lock is released.
        let _closure = state().cleanups.remove(&self.0);
    }
}

/// Waits for each [`Delay`], runs each [`Cleanup`], and ends the process. The first caller's status holds.
pub fn exit(status: u8) -> ! {
    let mut state = state_while_running();
    state.is_exiting = true;
    let mut state =
        DELAY_ENDED.wait_while(state, |it| it.delays > 0).unwrap_or_else(PoisonError::into_inner);
    let cleanups = std::mem::take(&mut state.cleanups);
    drop(state);
    for cleanup in cleanups.into_values().rev() {
        cleanup();
    }
    terminate(status)
}

/// Ends the process, and waits for nothing.
#[cfg(not(windows))]
pub fn terminate(status: u8) -> ! {
    unsafe extern "C" {
        safe fn _exit(status: c_int) -> !;
    }
    _exit(status.into())
}

/// Ends the process, and waits for nothing. `_exit` would still call into each driver's DLL.
#[cfg(windows)]
pub fn terminate(status: u8) -> ! {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> isize;
        fn TerminateProcess(process: isize, status: u32) -> c_int;
    }
    // SAFETY: the handle of the current process is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), status.into()) };
    std::process::abort()
}

/// Runs `install`, which sets signal handlers, and leaves `SIGHUP` ignored if `nohup` had it so.
pub fn respecting_nohup<T>(install: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    {
        const SIGHUP: c_int = 1;
        const SIG_IGN: usize = 1;
        unsafe extern "C" {
            fn signal(number: c_int, handler: usize) -> usize;
        }
        // SAFETY: the handler is `SIG_IGN`, or the one that `signal` has returned.
        let set = |handler| unsafe { signal(SIGHUP, handler) };
        let before = set(SIG_IGN);
        set(before);
        if before == SIG_IGN {
            let installed = install();
            set(SIG_IGN);
            return installed;
        }
    }
    install()
}
