//! Pixel formats.

/// The pixels of a texture or renderbuffer. Every OpenCL driver has the four-channel ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Four bytes that stand for 0 to 1.
    Rgba8,
    /// Four 16-bit floats.
    Rgba16F,
    /// Four 32-bit floats.
    Rgba32F,
    /// Four 32-bit unsigned integers.
    Rgba32Ui,
    /// One 32-bit float.
    R32F,
}

impl Format {
    pub(crate) const ALL: [Self; 5] =
        [Self::Rgba8, Self::Rgba16F, Self::Rgba32F, Self::Rgba32Ui, Self::R32F];

    /// The bytes in one pixel.
    pub fn pixel_bytes(self) -> usize {
        InternalFormat::from(self).pixel_bytes()
    }
}

/// A [`Format`], or one of those that OpenCL cannot share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum InternalFormat {
    Color(Format),
    Depth16,
    Depth24,
    Depth32,
    Depth32F,
    Depth32FStencil8,
    Depth24Stencil8,
}

impl From<Format> for InternalFormat {
    fn from(format: Format) -> Self {
        Self::Color(format)
    }
}

/// A format in the terms of `glTexImage2D`.
pub(crate) struct GlFormat {
    pub internal: u32,
    pub channels: u32,
    pub scalar: u32,
}

impl InternalFormat {
    pub fn to_gl(self) -> GlFormat {
        let (internal, channels, scalar) = match self {
            Self::Color(Format::Rgba8) => (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE),
            Self::Color(Format::Rgba16F) => (glow::RGBA16F, glow::RGBA, glow::HALF_FLOAT),
            Self::Color(Format::Rgba32F) => (glow::RGBA32F, glow::RGBA, glow::FLOAT),
            Self::Color(Format::Rgba32Ui) => {
                (glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT)
            }
            Self::Color(Format::R32F) => (glow::R32F, glow::RED, glow::FLOAT),
            Self::Depth16 => (glow::DEPTH_COMPONENT16, glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT),
            Self::Depth24 => (glow::DEPTH_COMPONENT24, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT),
            Self::Depth32 => (glow::DEPTH_COMPONENT32, glow::DEPTH_COMPONENT, glow::UNSIGNED_INT),
            Self::Depth32FStencil8 => {
                (glow::DEPTH32F_STENCIL8, glow::DEPTH_STENCIL, glow::FLOAT_32_UNSIGNED_INT_24_8_REV)
            }
            Self::Depth32F => (glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT),
            Self::Depth24Stencil8 => {
                (glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL, glow::UNSIGNED_INT_24_8)
            }
        };
        GlFormat { internal, channels, scalar }
    }

    pub fn pixel_bytes(self) -> usize {
        match self {
            Self::Color(Format::Rgba32F | Format::Rgba32Ui) => 16,
            Self::Color(Format::Rgba16F) | Self::Depth32FStencil8 => 8,
            Self::Depth16 => 2,
            Self::Color(Format::Rgba8 | Format::R32F)
            | Self::Depth24
            | Self::Depth32
            | Self::Depth32F
            | Self::Depth24Stencil8 => 4,
        }
    }

    /// Where a framebuffer takes this format.
    pub(super) fn attachment_point(self) -> u32 {
        match self {
            Self::Color(_) => glow::COLOR_ATTACHMENT0,
            Self::Depth16 | Self::Depth24 | Self::Depth32 | Self::Depth32F => {
                glow::DEPTH_ATTACHMENT
            }
            Self::Depth24Stencil8 | Self::Depth32FStencil8 => glow::DEPTH_STENCIL_ATTACHMENT,
        }
    }
}
