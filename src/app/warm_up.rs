//! Runs small copies of a scene where nobody sees them.
//!
//! Some drivers compile a kernel again at its first launch, and some kernels and shaders are built
//! for the first frame. After a warm-up they all come from a cache.

use std::sync::Arc;
use std::time::Instant;

use super::pace::{TRIAL_SCALE, budget, next_scale};
use super::quality::Quality;
use crate::cl::DeviceKind;
use crate::interop::Interop;
use crate::scene::SceneAssets;
use crate::sim::Quiet;
use crate::world::Prepared;
use crate::{Error, Offscreen, PixelFormat, Result, Scene, World};

pub(super) struct WarmUp<'a> {
    interop: &'a Interop,
    scene: &'a mut Scene,
    assets: &'a Arc<SceneAssets>,
    offscreen: Offscreen,
}

impl<'a> WarmUp<'a> {
    pub fn new(
        interop: &'a Interop,
        scene: &'a mut Scene,
        assets: &'a Arc<SceneAssets>,
        size: [u32; 2],
    ) -> Result<Self> {
        let offscreen = Offscreen::new(interop, size.map(|side| side.max(1)), 1)?;
        Ok(Self { interop, scene, assets, offscreen })
    }

    /// Launches what the window will, and returns the seconds of a frame with next to no particles.
    pub fn run(&mut self) -> Result<f64> {
        let _quiet = Quiet::begin();
        let mut world = self.world(TRIAL_SCALE / 64.0)?;
        // An emitter may not be due yet.
        world.emit_at(glam::Vec3::ZERO, 0.01);
        world.live_count()?;
        self.frame_seconds(world)
    }

    /// Turns the scene's features and its particle count down until the window stays fluid.
    pub fn adapt(&mut self) -> Result<Quality> {
        let is_cpu = self.interop.gl().is_software()
            || self.interop.cl().device().info().kind == DeviceKind::Cpu;
        let (quality, fixed) = self.lower_quality(budget(is_cpu))?;
        self.scene.scale *= self.fitting_share(fixed, is_cpu)?;
        Ok(quality)
    }

    /// Until a frame with next to no particles takes at most `budget` seconds. It returns those too.
    fn lower_quality(&mut self, budget: f64) -> Result<(Quality, f64)> {
        let (mut quality, mut seconds) = (Quality::Full, self.run()?);
        for lower in Quality::LOWER {
            if seconds > budget && lower.apply(self.scene) {
                (quality, seconds) = (lower, self.run()?);
            }
        }
        Ok((quality, seconds))
    }

    /// The share of the particles that fits in a frame which takes `fixed` seconds without them.
    fn fitting_share(&mut self, fixed: f64, is_cpu: bool) -> Result<f64> {
        let _quiet = Quiet::begin();
        let (mut scale, mut fitting) = (TRIAL_SCALE, TRIAL_SCALE / 4.0);
        for _ in 0..4 {
            let next = match self.world(scale).and_then(|world| self.frame_seconds(world)) {
                Ok(seconds) => next_scale(scale, seconds, fixed, is_cpu),
                Err(Error::TooLarge { .. }) => break,
                Err(error) => return Err(error),
            };
            fitting = next.min(scale);
            if next < 1.3 * scale && (next < 1.0 || scale == 1.0) {
                break;
            }
            scale = next;
        }
        Ok(fitting)
    }

    fn world(&self, share: f64) -> Result<World> {
        let mut scene = self.scene.clone();
        scene.scale *= share;
        let prepared = Prepared::new(self.interop.cl(), &scene, self.assets)?;
        prepared.into_world(self.interop, &scene, self.assets)
    }

    fn frame_seconds(&mut self, mut world: World) -> Result<f64> {
        let mut fastest = f64::INFINITY;
        for _ in 0..3 {
            let start = Instant::now();
            world.step()?;
            self.offscreen.draw(&mut world)?;
            self.offscreen.post_process(PixelFormat::Srgb8)?;
            self.interop.gl().finish();
            fastest = fastest.min(start.elapsed().as_secs_f64());
        }
        Ok(fastest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Headless;

    #[test]
    fn features_go_only_past_the_budget_and_only_where_the_scene_has_them() {
        let headless = Headless::new(&Default::default()).unwrap();
        let lowered = |keys: &str, budget| {
            let text = format!("version = 1\ncamera.position = [0, 0, 4]\n{keys}\n[[system]]");
            let mut scene = Scene::parse(&text).unwrap();
            let assets = Arc::new(scene.load_assets().unwrap());
            let mut warm_up = WarmUp::new(headless.interop(), &mut scene, &assets, [8, 8]).unwrap();
            (warm_up.lower_quality(budget).unwrap().0, scene.picture.antialias)
        };
        assert_eq!(lowered("picture.antialias = true", f64::INFINITY), (Quality::Full, true));
        assert_eq!(lowered("picture.antialias = true", 0.0), (Quality::Medium, false));
        assert_eq!(lowered("", 0.0), (Quality::Full, false));
    }
}
