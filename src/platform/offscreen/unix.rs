//! Contexts with nothing on screen, on Linux and the BSDs.

#[path = "egl.rs"]
mod egl;
#[path = "glx.rs"]
mod glx;

use super::backend::GlBackend;
use super::candidate::Candidate;
use crate::Result;

/// EGL's hardware devices, its software ones, and last GLX.
pub(super) fn candidates() -> Result<Vec<Candidate>> {
    let allowed = GlBackend::allowed()?;
    let mut candidates = Vec::new();
    if allowed.contains(&GlBackend::Egl) {
        match egl::devices() {
            Ok(devices) => {
                candidates.extend(
                    devices
                        .into_iter()
                        .map(|device| Candidate::new("EGL", move || egl::open(&device))),
                );
            }
            Err(error) => candidates.push(Candidate::new("EGL", move || Err(error))),
        }
    }
    if allowed.contains(&GlBackend::Glx) {
        candidates.push(Candidate::new("GLX", glx::open));
    }
    Ok(candidates)
}
