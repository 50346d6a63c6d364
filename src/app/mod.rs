//! A scene in a window.
//!
//! | Input | Does |
//! |---|---|
//! | drag with the left button | orbit |
//! | drag with the right or the middle button, or with Shift | pan |
//! | wheel, pinch | zoom |
//! | 1, 2, 3, 4 | make the left button orbit, attract, repel or emit |
//! | Space, full stop | pause, step |
//! | R | restart |
//! | C | give the camera back to the scene |
//! | F, F11 | full screen |
//! | Tab, H | show the panel or the help, with the `panel` feature |
//! | Escape, Q | quit |
#![cfg_attr(not(feature = "panel"), allow(dead_code))]

mod controls;
mod input_queue;
mod loader;
mod pace;
#[cfg_attr(not(feature = "panel"), path = "no_panel.rs")]
mod panel;
mod player;
mod playhead;
mod preview;
mod quality;
mod session;
mod viewer;
mod warm_up;

use viewer::Viewer;
use winit::dpi::PhysicalSize;

use crate::platform::event_loop::{self, ForcedQuit, Setup};
use crate::{Result, Scene, interop};

/// How a scene is shown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The route and the device.
    pub interop: interop::Options,
    /// Closes the window after this many frames.
    pub frames: Option<u64>,
    /// The window's width and height, in pixels.
    pub size: Option<[u32; 2]>,
    /// Lowers the particle count and turns off costly features where the device is too slow or too
    /// small for them, and says so.
    pub adapt: bool,
    /// Starts with the panel shown, and loads the scene behind it. It needs the `panel` feature.
    pub panel: bool,
    /// Starts in the editor, as with `panel`. A [`Scene::default`] opens as a new, empty effect.
    pub editor: bool,
    /// Lets quitting end the process, with status 0, in place of waiting for work in progress.
    // Public only for the program, and free to change in any release.
    #[doc(hidden)]
    pub may_exit: bool,
}

/// Shows `scene` until the window is closed. Call it once, on the main thread.
///
/// When the scene's file or one that it names is saved, it is read again. The file's values then
/// replace any that were changed in Rust. If the window is closed while a scene loads, it vanishes
/// at once, and the call returns when the driver has finished.
pub fn run(scene: Scene, options: &Options) -> Result<()> {
    let setup = Setup {
        title: "Emberglow",
        size: options.size.map(|size| PhysicalSize::<u32>::from(size).into()),
        interop: &options.interop,
        without_display: "emberglow render",
        forced_quit: if options.may_exit { ForcedQuit::OnCloseOrKey } else { ForcedQuit::Never },
    };
    event_loop::run(&setup, |screen| Viewer::new(screen, scene, options))
}
