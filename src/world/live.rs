//! A world in real time: uneven frames, the pointer, and edits to the running scene.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use super::{Source, World};
use crate::scene::SceneAssets;
use crate::{Result, Scene};

/// The most seconds that one frame makes up for. After a longer gap the world just carries on.
const LONGEST_CATCH_UP: f64 = 0.07;

/// A force from the user's hand, which acts on every system.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pointer {
    /// Where it is.
    pub position: Vec3,
    /// The acceleration towards it, at its strongest. Less than 0 repels.
    pub pull: f32,
    /// The distance beyond which it fades.
    pub radius: f32,
}

impl Pointer {
    /// A pointer at `position`.
    pub fn new(position: Vec3, pull: f32, radius: f32) -> Self {
        Self { position, pull, radius }
    }
}

impl World {
    /// Takes the fixed steps that `elapsed` seconds call for, each after a call of `before_step`.
    /// Pictures then show the instant between the last two steps that the clock has reached, so
    /// motion is smooth on any display. A gap of more than 0.07 s counts as that long.
    pub fn advance(
        &mut self,
        elapsed: f64,
        mut before_step: impl FnMut(&mut World) -> Result<()>,
    ) -> Result<()> {
        let dt = self.scene.dt;
        let mut lag = self.clock.lag
            - if elapsed > 0.0 { elapsed.min(LONGEST_CATCH_UP.max(dt)) } else { 0.0 };
        // With steps of microseconds, the world slows down and the window stays alive.
        for _ in 0..256 {
            if lag >= -1e-6 * dt {
                break;
            }
            before_step(self)?;
            self.step()?;
            lag += dt;
        }
        self.set_lag(lag.max(0.0));
        Ok(())
    }

    /// Makes frames show the instant that is so many seconds before the last step's end.
    pub(crate) fn set_lag(&mut self, seconds: f64) {
        self.clock.lag = seconds;
        self.pose_view();
        self.simulation.set_lag(self.clock.simulation_lag(self.scene.dt) as f32);
    }

    /// Takes a step, and says how long each of the scene's systems took. It is slower for that.
    #[cfg_attr(not(feature = "window"), allow(dead_code))]
    pub(crate) fn timed_step(&mut self) -> Result<Vec<Duration>> {
        self.simulation.run_deferred()?;
        self.interop.cl().queue().finish()?;
        self.simulation.start_timing();
        let (stepped, times) = (self.step(), self.simulation.take_times());
        stepped.map(|()| times)
    }

    /// How far pictures are from the step before the last, at 0, to the last, at 1.
    pub fn step_share(&self) -> f32 {
        (1.0 - self.clock.lag / self.scene.dt) as f32
    }

    /// Sets the pointer's force, or with `None` ends it.
    pub fn set_pointer(&mut self, pointer: Option<Pointer>) {
        let Pointer { position, pull, radius } = pointer.unwrap_or_default();
        self.simulation.systems_mut().for_each(|system| system.set_pointer(position, pull, radius));
    }

    /// Adds births at `position` in the next step: `share` of the capacity of each of the scene's
    /// systems. Where one is full, they replace its oldest particles.
    pub fn emit_at(&mut self, position: Vec3, share: f32) {
        let systems = self.simulation.systems_of(0);
        systems.iter_mut().for_each(|system| system.emit_at(position, share));
    }

    /// Gives the running particles the numbers, colours and curves of `scene`, and compiles no
    /// kernel. Returns false, and changes nothing, where the change needs a new world. A file is
    /// read again only if it has changed, or if a kernel includes it.
    ///
    /// The scene's forces and parameters lose what the program has set. Loaded effects stay as they are.
    pub fn update(&mut self, scene: &Scene) -> Result<bool> {
        self.update_with(scene, &scene.reload_assets(&self.source.assets)?.into())
    }

    pub(crate) fn update_with(&mut self, scene: &Scene, assets: &Arc<SceneAssets>) -> Result<bool> {
        let timing = |scene: &Scene| (scene.dt, scene.substeps, scene.scale);
        if timing(scene) != timing(&self.scene) {
            return Ok(false);
        }
        let materials = self.resources.materials(self.interop.gl(), scene, assets)?;
        let is_taken = self.simulation.update(scene, assets)?;
        if is_taken {
            self.source = Source::new(scene, assets);
            self.scene = scene.clone();
            self.pose_view();
            self.resources.update(materials);
            self.resources.set_scenery(self.interop.cl(), assets)?;
        }
        Ok(is_taken)
    }
}
