//! What drawing one world takes, whatever the view.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec4;

use super::Lens;
use super::deferred::EnvironmentMap;
use super::depth_sort::DepthSort;
use super::material::{Material, MaterialCache};
use super::modes::models::{DynamicGeometry, Models};
use super::modes::particles::VertexKernels;
use super::modes::solids::Solid;
use super::raster::Atlas;
use super::textures::get_or_make;
use super::view::View;
use crate::cl::{self, Kernel};
use crate::compile::{DrawOrder, DrawPass};
use crate::scene::{self, Assets, Blend, SceneAssets};
use crate::sim::System;
use crate::sim::smoke::SmokeSolver;
use crate::{Result, Scene, gl};

#[derive(Default)]
pub(crate) struct Resources {
    /// One for each of the simulation's systems.
    pub(super) systems: Vec<SystemResources>,
    pub(super) depth_sort: DepthSort,
    /// The textures for the tile rasteriser, once it has drawn.
    pub(super) atlas: Option<Atlas>,
    pub(super) models: Models,
    pub(super) environment: Option<EnvironmentMap>,
    cache: MaterialCache,
}

pub(super) struct SystemResources {
    pub material: Material,
    /// Its colliders that are drawn.
    pub solids: Vec<Solid>,
    pub vertices: VertexKernels,
    /// For particles that are lights.
    pub gather_lights: Option<Kernel>,
}

/// The part of a scene's resources that OpenGL may refuse. It is made before the simulation changes.
pub(crate) struct Materials(Vec<(Material, Vec<Solid>)>);

impl Resources {
    pub fn materials(
        &mut self,
        context: &gl::Context,
        scene: &Scene,
        assets: &[Assets],
    ) -> Result<Materials> {
        let of_system = |(system, assets): (_, &Assets)| {
            let material = self.cache.material(context, system, assets)?;
            Ok((material, solids_of(assets, context, &mut self.cache)?))
        };
        let scene = scene.at_peaks();
        scene.system.iter().zip(assets).map(of_system).collect::<Result<_>>().map(Materials)
    }

    /// Puts an effect's `systems` in the place of those that are `replaced`.
    pub fn put_effect(
        &mut self,
        replaced: Range<usize>,
        systems: &[System],
        materials: Materials,
    ) -> Result<()> {
        let mut added = Vec::new();
        for (system, (material, solids)) in systems.iter().zip(materials.0) {
            let vertices = VertexKernels::new(system)?;
            let gather_lights = system
                .keys()
                .draw
                .light
                .as_ref()
                .map(|_| system.program().kernel("gather_lights"))
                .transpose()?;
            added.push(SystemResources { material, solids, vertices, gather_lights });
        }
        self.systems.splice(replaced, added);
        Ok(())
    }

    /// Launches the kernels that fill the vertices of a new effect, whose empty `systems` start at `first`.
    pub fn dry_run(&mut self, first: usize, systems: &[System]) -> Result<()> {
        for (system, resources) in systems.iter().zip(&self.systems[first..]) {
            if resources.material.mode.pass != DrawPass::Points {
                let is_sorted = resources.material.mode.order != DrawOrder::Any;
                resources.vertices.dry_run(system, is_sorted.then_some(&mut self.depth_sort))?;
            }
        }
        Ok(())
    }

    /// Takes the models and the environment of `assets`.
    pub fn set_scenery(&mut self, context: &cl::Context, assets: &SceneAssets) -> Result<()> {
        self.models.set_scenery(context, &assets.models)?;
        self.environment
            .take_if(|map| !assets.environment.as_ref().is_some_and(|source| map.is_of(source)));
        if let Some(source) = &assets.environment {
            get_or_make(&mut self.environment, || EnvironmentMap::new(context, source))?;
        }
        Ok(())
    }

    pub fn set_dynamic_geometry(
        &mut self,
        context: &cl::Context,
        geometry: DynamicGeometry,
    ) -> Result<()> {
        self.models.set_dynamic(context, geometry)
    }

    /// Makes the atlas hold the textures of all systems.
    pub(super) fn reserve_atlas(&mut self, context: &cl::Context) -> Result<()> {
        let mut textures: Vec<&Rc<_>> = Vec::new();
        for texture in self.systems.iter().flat_map(|it| it.material.textures()).flatten() {
            textures
                .extend((!textures.iter().any(|it| Rc::ptr_eq(it, texture))).then_some(texture));
        }
        self.atlas.take_if(|atlas| !atlas.holds_only(&textures));
        get_or_make(&mut self.atlas, || Atlas::new(context, &textures)).map(drop)
    }

    /// Whether anything asks for physical lighting. A scene in which nothing does draws as it always has.
    pub fn is_physical<'a>(
        &self,
        light: &scene::Light,
        lens: &Lens,
        mut systems: impl Iterator<Item = &'a System>,
        mut smoke: impl Iterator<Item = &'a SmokeSolver>,
    ) -> bool {
        let has_whitewater =
            |keys: &scene::System| keys.fluid().is_some_and(|it| it.whitewater.is_some());
        light.is_physical()
            || lens.blurs()
            || self.models.are_drawn()
            || systems
                .any(|system| has_whitewater(system.keys()) || system.keys().draw.is_physical())
            || smoke.any(|smoke| smoke.keys().is_physical())
            || self.systems.iter().flat_map(|it| &it.solids).any(|solid| solid.roughness.is_some())
    }

    /// Gives the first effect other materials.
    pub fn update(&mut self, materials: Materials) {
        for (system, (material, solids)) in self.systems.iter_mut().zip(materials.0) {
            (system.material, system.solids) = (material, solids);
        }
        self.cache.trim();
    }

    /// Gives the systems from `first` on the drawn colliders of their `assets`.
    pub fn update_solids(
        &mut self,
        context: &gl::Context,
        first: usize,
        assets: &[Assets],
    ) -> Result<()> {
        for (system, assets) in self.systems[first..].iter_mut().zip(assets) {
            system.solids = solids_of(assets, context, &mut self.cache)?;
        }
        self.cache.trim();
        Ok(())
    }

    /// The first plane that reflects and faces the camera.
    pub(super) fn mirror<'a>(
        &self,
        view: &View,
        systems: impl Iterator<Item = &'a System>,
    ) -> Option<Vec4> {
        let of_solids = systems.zip(&self.systems).flat_map(|(system, own)| {
            own.solids.iter().filter_map(|solid| solid.mirror(view, system))
        });
        self.models
            .mirror(view.time)
            .into_iter()
            .chain(of_solids)
            .find(|plane| plane.dot(view.constants.camera_place) > 0.0)
    }

    pub(super) fn has_solids(&self) -> bool {
        self.models.are_drawn() || self.systems.iter().any(|system| !system.solids.is_empty())
    }

    /// Whether anything is opaque.
    pub(super) fn writes_depth(&self) -> bool {
        self.has_solids() || self.systems.iter().any(|it| it.material.blend == Blend::Opaque)
    }

    /// Whether anything writes depth, or fades against it.
    pub(super) fn uses_depth(&self) -> bool {
        self.writes_depth() || self.systems.iter().any(|system| system.material.reads_depth)
    }
}

fn solids_of(
    assets: &Assets,
    context: &gl::Context,
    cache: &mut MaterialCache,
) -> Result<Vec<Solid>> {
    let solid = |solid: &scene::Solid| Ok(Solid::new(solid, cache.mesh(context, &solid.mesh)?));
    assets.physics.solids.iter().map(solid).collect()
}
