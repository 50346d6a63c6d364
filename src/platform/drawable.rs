//! A context that draws to a window, shown or hidden.

use std::num::NonZeroU32;

use glutin::config::{Api, ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributes, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext,
    Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::RawWindowHandle;

use crate::{Error, Result, gl};

/// Words a failure of glutin's as "cannot `action`: cause".
pub(super) fn cannot(action: &str) -> impl Fn(glutin::error::Error) -> Error {
    move |cause| Error::unavailable(format!("cannot {action}: {cause}"))
}

/// OpenGL 3.3 core, which most drivers raise to the latest version that is compatible with it.
pub(super) fn context_attributes(window: Option<RawWindowHandle>) -> ContextAttributes {
    ContextAttributesBuilder::new()
        .with_profile(GlProfile::Core)
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .build(window)
}

/// The plainest kind of framebuffer: opaque, 8 bits a channel, one sample a pixel.
///
/// # Safety
/// `window`, which only WGL needs, is alive.
pub(super) unsafe fn plain_config(
    display: &Display,
    window: Option<RawWindowHandle>,
) -> Result<Config> {
    let mut template =
        ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_alpha_size(0).with_stencil_size(0);
    if let Some(window) = window {
        template = template.compatible_with_native_window(window);
    }
    let eight_bits = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    // SAFETY: the caller vouches for the window.
    unsafe { display.find_configs(template.build()) }
        .map_err(cannot("list the kinds of framebuffer"))?
        .min_by_key(|config| {
            (
                config.num_samples(),
                config.color_buffer_type() != eight_bits,
                config.supports_transparency() != Some(false),
                config.alpha_size(),
            )
        })
        .ok_or_else(|| Error::unavailable("the display has no kind of framebuffer for OpenGL"))
}

/// The fields are dropped in this order, as the drivers require.
pub(super) struct Drawable<W> {
    pub context: PossiblyCurrentContext,
    pub surface: Surface<WindowSurface>,
    #[cfg_attr(
        not(feature = "window"),
        expect(dead_code, reason = "a hidden window is only kept")
    )]
    pub window: W,
}

impl<W> Drawable<W> {
    /// # Safety
    /// `handle` suits `config`, and is valid for as long as `window` lives.
    pub unsafe fn new(
        config: &Config,
        window: W,
        handle: RawWindowHandle,
        size: [u32; 2],
    ) -> Result<Self> {
        let display = config.display();
        let [width, height] = size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
        let attributes =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, width, height);
        // SAFETY: the caller vouches for the handle, and the window is dropped last.
        let context = unsafe { display.create_context(config, &context_attributes(Some(handle))) }
            .map_err(cannot("create an OpenGL 3.3 context"))?
            .treat_as_possibly_current();
        // SAFETY: as above.
        let surface = unsafe { display.create_window_surface(config, &attributes) }
            .map_err(cannot("draw to the window"))?;
        Ok(Self { context, surface, window })
    }
}

impl<W> gl::NativeContext for Drawable<W> {
    fn is_current(&self) -> bool {
        self.context.is_current()
    }

    fn make_current(&self) -> Result<()> {
        self.context.make_current(&self.surface).map_err(cannot("make the OpenGL context current"))
    }
}

impl<W> Drop for Drawable<W> {
    fn drop(&mut self) {
        // A context that is current would outlive its window.
        if self.context.is_current() {
            gl::Handles::release_current();
        }
    }
}
