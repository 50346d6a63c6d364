//! The colliders that are drawn.

use std::rc::Rc;

use glam::{Vec3, Vec4};

use super::PassContext;
use crate::Result;
use crate::compile::Primitive;
use crate::gl::draw::{Blend, DepthUse, Draw, Geometry, Uniform};
use crate::render::backend::Shaders;
use crate::render::lighting::rgb;
use crate::render::material::DeviceMesh;
use crate::render::raster::TileDraw;
use crate::render::view::View;
use crate::scene::{self, Path};
use crate::sim::System;

/// A rougher plane shows too little of the scene to be worth a second view.
const ROUGHEST_MIRROR: f32 = 0.6;

pub(in crate::render) struct Solid {
    mesh: Rc<DeviceMesh>,
    color: Vec3,
    /// It is `None` for what is matte.
    pub roughness: Option<f32>,
    metallic: f32,
    plane: Option<Vec4>,
    path: Option<Path>,
    /// Its index among its system's colliders.
    collider: usize,
}

impl Solid {
    pub fn new(solid: &scene::Solid, mesh: Rc<DeviceMesh>) -> Self {
        Self {
            mesh,
            color: rgb(solid.color),
            roughness: solid.roughness.or((solid.metallic > 0.0).then_some(0.4)),
            metallic: solid.metallic,
            plane: solid.plane,
            path: solid.path.clone(),
            collider: solid.collider,
        }
    }

    /// `system` is the one whose collider it is.
    pub fn draw(&self, pass: PassContext, system: &System) -> Result<()> {
        let shaders =
            Shaders { vertex: "shaders/surface/solid.vert", .."shaders/surface/solid.frag".into() };
        let draw = Draw {
            program: &*pass.backend.program(shaders)?,
            geometry: Geometry::Model(&self.mesh.model, None),
            blend: Blend::Replace,
            textures: &[],
            uniforms: &pass.view.uniforms_and(&self.uniforms(pass.view, system)),
        };
        pass.backend.draw.draw_in_depth(pass.target.surface(), DepthUse::Write, &draw)
    }

    pub fn tile_draw(&self, view: &View, system: &System) -> TileDraw<'_> {
        TileDraw {
            primitive: Primitive::Solid,
            switches: 0,
            uniforms: view.table_and(&self.uniforms(view, system)),
            sprites: None,
            mesh: Some(&self.mesh),
            model: None,
            viewport: None,
            textures: [None; 4],
        }
    }

    /// It bounds the world, and so casts no shadow.
    pub fn is_plane(&self) -> bool {
        self.plane.is_some()
    }

    /// Its plane, if it is one and is smooth enough to reflect.
    pub fn mirror(&self, view: &View, system: &System) -> Option<Vec4> {
        let plane =
            self.plane.filter(|_| self.roughness.is_some_and(|it| it <= ROUGHEST_MIRROR))?;
        Some(plane - Vec4::W * plane.truncate().dot(self.offset(view.time, system)))
    }

    fn offset(&self, time: f64, system: &System) -> Vec3 {
        self.path.as_ref().map_or(Vec3::ZERO, |path| path.offset(time))
            + system.collider_offset(self.collider)
    }

    fn uniforms(&self, view: &View, system: &System) -> [(&'static str, Uniform); 5] {
        let (offset, shutter) = (self.offset(view.time, system), view.lens.shutter_seconds);
        let moved = offset - self.offset(view.time - f64::from(shutter), system);
        [
            ("solid_offset", offset.into()),
            ("solid_color", self.color.into()),
            ("surface_roughness", self.roughness.unwrap_or(-1.0).into()),
            ("surface_metallic", self.metallic.into()),
            ("surface_velocity", (moved / shutter.max(1e-20)).into()),
        ]
    }
}
