//! Times a scene on both rasterisers, and holds the one's image against the other's.

use std::fmt;

use serde::Serialize;

use super::timing::{median, quantile, time_frames};
use super::{Options, wrong};
use crate::capture::{Difference, Picture};
use crate::interop::{Interop, Rasterizer};
use crate::{Offscreen, PixelFormat, Result, Scene, World};

/// The suite's scenes of sprites.
const LOADS: [(&str, &str); 3] = [
    ("sparks", include_str!("../../assets/benchmarks/sparks.toml")),
    ("dust", include_str!("../../assets/benchmarks/dust.toml")),
    ("overdraw", include_str!("../../assets/benchmarks/overdraw.toml")),
];
/// The share of their particles that a CPU gets. The sprites keep their size.
const SHARE_ON_CPU: f64 = 1.0 / 32.0;

/// Medians of wall time on one rasteriser, in milliseconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Times {
    pub frame_ms: f64,
    pub draw_ms: f64,
}

impl Times {
    /// Steps `world` on by `frames` and a few.
    pub fn measure(
        interop: &Interop,
        world: &mut World,
        picture: &mut Offscreen,
        frames: u32,
    ) -> Result<Self> {
        let frame_ms = quantile(&time_frames(interop, world, picture, frames)?, 0.5);
        Ok(Self { frame_ms, draw_ms: median(interop, frames, &mut || picture.draw(world))? })
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} ms, of which drawing {:.3} ms", self.frame_ms, self.draw_ms)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct SpriteRow {
    pub scene: &'static str,
    pub particles: u64,
    pub tiles: Times,
    pub gl: Times,
    /// Of the two images, as a frame test scores it.
    pub difference: f64,
}

/// Times each load, with `scale` times its particles. It fails unless the two images pass as the same.
pub(super) fn sprite_rows(
    interop: &Interop,
    scale: f64,
    options: &Options,
) -> Result<Vec<SpriteRow>> {
    let share = scale * if interop.gl().is_software() { SHARE_ON_CPU } else { 1.0 };
    let row = |(name, text)| {
        log::info!("timing {name}");
        let mut scene = Scene::parse(text)?;
        for emit in scene.system.iter_mut().map(|system| &mut system.emit) {
            emit.burst = (emit.burst as f64 * share).ceil() as u64;
        }
        let mut world = World::new(interop, &scene)?;
        let start = world.snapshot()?;
        let mut run = |rasterizer, frames| -> Result<(Times, Picture)> {
            let mut picture = Offscreen::new(interop, options.size, 1)?;
            picture.renderer.rasterizer = rasterizer;
            let times = Times::measure(interop, &mut world, &mut picture, frames)?;
            world.restore(&start)?;
            picture.draw(&mut world)?;
            Ok((
                times,
                Picture::new(options.size, picture.read_later(PixelFormat::Srgb8)?.wait()?)?,
            ))
        };
        let (tiles, found) = run(Rasterizer::Tiles, options.frames)?;
        let (gl, expected) = run(Rasterizer::Gl, options.frames.min(5))?;
        let difference =
            Difference::between(&expected, &found).map_or(f64::INFINITY, |it| it.score());
        if difference > 1.0 {
            let fault = format!("its difference from OpenGL's scores {difference:.2}");
            return Err(wrong(interop, &format!("the tile rasteriser's image of {name}"), fault));
        }
        Ok(SpriteRow { scene: name, particles: world.live_count()?, tiles, gl, difference })
    };
    LOADS.into_iter().map(row).collect()
}
