//! The choice between GLX and EGL, which only systems with X11 have.

use crate::{Error, Place, Result};

const VARIABLE: &str = "EMBERGLOW_GL_BACKEND";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GlBackend {
    Glx,
    Egl,
}

impl GlBackend {
    /// Both, unless the environment asks for one.
    pub fn allowed() -> Result<Vec<Self>> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        match value.to_string_lossy().trim().to_lowercase().as_str() {
            "" | "auto" => Ok(vec![Self::Glx, Self::Egl]),
            "glx" => Ok(vec![Self::Glx]),
            "egl" => Ok(vec![Self::Egl]),
            other => Err(Error::input(
                Place::named(VARIABLE),
                format!("`{other}` is not one of auto, glx and egl"),
            )),
        }
    }
}
