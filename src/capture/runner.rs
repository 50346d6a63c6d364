//! Draws scenes with no window, and runs their `[test]` tables.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Check, Outcome, Picture};
use crate::interop::{self, Interop, Rasterizer};
use crate::platform::Headless;
use crate::{Error, Offscreen, PixelFormat, Place, Result, Scene, World};

/// A context with no display, for images of scenes. Each thread may have its own.
#[derive(Debug)]
#[doc(alias = "headless")]
pub struct Runner {
    headless: Headless,
}

impl Runner {
    /// Takes the best device and route, or those that `options` asks for.
    pub fn new(options: &interop::Options) -> Result<Self> {
        Headless::new(options).map(|headless| Self { headless })
    }

    /// The contexts, for a [`World`] that the caller steps.
    pub fn interop(&self) -> &Interop {
        self.headless.interop()
    }

    /// Draws `world` as it is now.
    pub fn draw(&self, world: &mut World, size: [u32; 2]) -> Result<Picture> {
        draw(&mut Offscreen::new(self.interop(), size, 1)?, world, size)
    }

    /// Runs `scene` from its start, and draws one frame.
    #[doc(alias("render", "screenshot"))]
    pub fn picture(&self, scene: &Scene, frame: u64, size: [u32; 2]) -> Result<Picture> {
        let mut world = World::new(self.interop(), scene)?;
        world.step_to(frame)?;
        self.draw(&mut world, size)
    }

    /// Checks each frame of the scene's `[test]` table, whose `tolerance` multiplies that of
    /// `check`. If `path` is `a/sparks.toml`, the reference for frame 30 is `a/sparks.0030.png`.
    pub fn test(
        &self,
        scene: &Scene,
        path: impl AsRef<Path>,
        check: &Check,
    ) -> Result<Vec<Outcome>> {
        let path = path.as_ref();
        let test = scene.test.as_ref().filter(|test| !test.frames.is_empty()).ok_or_else(|| {
            let message =
                "there are no frames to test; add a [test] table with `frames = [30, 120]`";
            Error::input(Place::named(path), message)
        })?;
        let check = Check {
            tolerance: check.tolerance * f64::from(test.tolerance),
            allow_blank: check.allow_blank || test.allow_blank,
            ..*check
        };
        let mut scene = scene.clone();
        if test.scale != 1.0 {
            scene.scale_counts(test.scale)?;
        }
        let mut offscreen = Offscreen::new(self.interop(), test.size, 1)?;
        // Exact references have OpenGL's bytes, and a new reference may come to be used as one.
        let needs_bytes = check.exact || check.update || check.tolerance == 0.0;
        if needs_bytes && offscreen.renderer.rasterizer == Rasterizer::Auto {
            offscreen.renderer.rasterizer = Rasterizer::Gl;
        }
        let mut world = World::new(self.interop(), &scene)?;
        let test_frame = |&frame: &u32| {
            world.step_to(frame.into())?;
            let picture = draw(&mut offscreen, &mut world, test.size)?;
            check.picture(&picture, path.with_extension(format!("{frame:04}.png")))
        };
        BTreeSet::from_iter(&test.frames).into_iter().map(test_frame).collect()
    }
}

fn draw(offscreen: &mut Offscreen, world: &mut World, size: [u32; 2]) -> Result<Picture> {
    offscreen.draw(world)?;
    Picture::new(size, offscreen.read_later(PixelFormat::Srgb8)?.wait()?)
}
