//! Images and video with no window, and tests that compare frames with reference images.
//!
//! A [`Recorder`] writes frames to files, and a [`Runner`] draws single [`Picture`]s. In a
//! `#[test]`, [`assert_frames`] and [`assert_picture`] compare them with references; they rest on
//! [`Check`], whose outcomes a [`Report`] presents.
//!
//! ```
//! use emberglow::capture::{Check, Runner, Verdict};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let reference = folder.path().join("burst.png");
//! let scene = emberglow::Scene::parse("version = 1\n[[system]]\nemit = { burst = 500, speed = 2, spread = 180 }")?;
//! let runner = Runner::new(&Default::default())?;
//! runner.picture(&scene, 30, [160, 90])?.save(&reference)?;
//!
//! let later = runner.picture(&scene, 40, [160, 90])?;
//! let outcome = Check::default().picture(&later, &reference)?;
//! assert!(matches!(outcome.verdict, Verdict::Differs(_)));
//! # Ok::<(), emberglow::Error>(())
//! ```

mod animation;
mod assertions;
mod check;
mod compare;
mod destination;
mod draft;
mod flipbook;
mod levels;
mod palette;
mod picture;
mod pool;
mod record;
mod recorder;
mod report;
mod runner;
mod selection;
mod spots;
mod still;
mod video;

pub use assertions::{assert_frames, assert_picture};
pub use check::{Check, Outcome, Verdict};
pub use compare::Difference;
pub use destination::FileFormat;
// Public only for the program's commands, and free to change in any release.
#[doc(hidden)]
pub use destination::check_writable;
pub use picture::Picture;
pub use recorder::{Options, Recorder};
pub use report::Report;
pub use runner::Runner;

/// The longest side of an image, in pixels: 16,384.
pub const MAX_SIDE: u32 = crate::files::MAX_SIDE;
