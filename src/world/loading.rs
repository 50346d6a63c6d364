//! Loads effects, and gives loaded ones new versions of their scenes.

use super::{Effect, World};
use crate::compile::CompiledEffect;
use crate::scene::SceneAssets;
use crate::sim::PendingEffect;
use crate::{Error, Result, Scene, progress};

const MOST_INSTANCES: u32 = 1 << 20;

/// What an effect was loaded from.
pub(super) struct LoadedScene {
    scene: Scene,
    most_instances: u32,
}

impl World {
    /// Compiles and allocates `scene`'s systems for `most_instances` at once. They take the world's
    /// steps, and are not pre-warmed. Their forces are relative to each instance's position, and
    /// their colliders are in world space.
    pub fn load(&mut self, scene: &Scene, most_instances: u32) -> Result<Effect> {
        let [effect] = self.load_all([(scene, most_instances)])?;
        Ok(effect)
    }

    /// As [`load`](Self::load) for each. They compile side by side, where the driver can, and a
    /// game's loading screen knows from the start how much there is to do.
    pub fn load_all<const N: usize>(&mut self, scenes: [(&Scene, u32); N]) -> Result<[Effect; N]> {
        let read = scenes.iter().map(|&(scene, most)| self.read_effect(scene, most));
        let read: Vec<_> = read.collect::<Result<_>>()?;
        progress::expect_systems(read.iter().map(|(scene, _)| scene.system.len()).sum());
        let pending = read
            .iter()
            .zip(scenes)
            .map(|((scene, assets), (_, most))| self.simulation.compile(scene, assets, Some(most)));
        let pending: Vec<_> = pending.collect::<Result<_>>()?;
        self.simulation.build_programs(&pending)?;
        let mut effects = [self.main_effect(); N];
        for (at, pending) in pending.into_iter().enumerate() {
            let (index, (scene, most_instances)) = (self.simulation.effect_count(), scenes[at]);
            self.put_effect(index, &read[at], pending)?;
            self.loaded.push(LoadedScene { scene: scene.clone(), most_instances });
            effects[at].index = index;
        }
        Ok(effects)
    }

    /// The world's own scene, and then that of each effect in the order of loading.
    #[cfg(feature = "window")]
    pub(crate) fn scenes(&self) -> impl Iterator<Item = &Scene> {
        [&self.source.scene].into_iter().chain(self.loaded.iter().map(|it| &it.scene))
    }

    /// Gives the effect at `index` of [`scenes`](Self::scenes) another scene. Its running instances
    /// start again. It returns false where the world's own scene needs a new world for that.
    #[cfg_attr(not(feature = "window"), allow(dead_code))]
    pub(crate) fn reload(&mut self, index: usize, scene: &Scene) -> Result<bool> {
        let Some(loaded) = index.checked_sub(1) else { return self.update(scene) };
        let most_instances = self.loaded[loaded].most_instances;
        let read = self.read_effect(scene, most_instances)?;
        let pending = self.simulation.compile(&read.0, &read.1, Some(most_instances))?;
        self.put_effect(index, &read, pending)?;
        self.loaded[loaded].scene = scene.clone();
        Ok(true)
    }

    /// `scene` as it runs in this world, and its files.
    fn read_effect(&self, scene: &Scene, most_instances: u32) -> Result<(Scene, SceneAssets)> {
        if !(1..=MOST_INSTANCES).contains(&most_instances) {
            let message = format!(
                "{most_instances} instances were asked for; an effect has 1 to {MOST_INSTANCES}"
            );
            return Err(Error::misuse("World::load", message));
        }
        let mut scene = scene.clone();
        (scene.dt, scene.substeps) = (self.scene.dt, self.scene.substeps);
        scene.system.iter_mut().for_each(|system| system.emit.prewarm = 0.0);
        CompiledEffect::check_instancing(&scene, most_instances)?;
        let assets = scene.load_assets()?;
        Ok((scene, assets))
    }

    /// In place of the effect at `index`, or after the last.
    fn put_effect(
        &mut self,
        index: usize,
        (scene, assets): &(Scene, SceneAssets),
        pending: PendingEffect,
    ) -> Result<()> {
        let materials = self.resources.materials(self.interop.gl(), scene, assets)?;
        let replaced = self.simulation.system_range(index);
        self.simulation.put_effect(index, pending)?;
        self.loads += 1;
        let systems = self.simulation.systems_of(index);
        self.resources.put_effect(replaced.clone(), systems, materials)?;
        self.resources.dry_run(replaced.start, systems)
    }
}
