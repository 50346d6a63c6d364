//! What `shaders/particle/color_space.frag` does to all that has been drawn.

use crate::gl::draw::Uniform;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Conversion {
    ToSrgb,
    FromSrgb,
    /// Takes the negative light that subtracting has left from the background.
    Clamp,
}

impl Conversion {
    pub fn uniforms(self) -> [(&'static str, Uniform); 2] {
        [("encodes", (self == Self::ToSrgb).into()), ("clamps", (self == Self::Clamp).into())]
    }
}
