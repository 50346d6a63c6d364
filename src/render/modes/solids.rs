//! The colliders that are drawn.

use std::rc::Rc;

use glam::Vec3;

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

pub(in crate::render) struct Solid {
    mesh: Rc<DeviceMesh>,
    color: Vec3,
    path: Option<Path>,
    /// Its index among its system's colliders.
    collider: usize,
}

impl Solid {
    pub fn new(solid: &scene::Solid, mesh: Rc<DeviceMesh>) -> Self {
        Self { mesh, color: rgb(solid.color), path: solid.path.clone(), collider: solid.collider }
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
            uniforms: &self.uniforms(pass.view, system),
        };
        pass.backend.draw.draw_in_depth(pass.target.surface(), DepthUse::Write, &draw)
    }

    pub fn tile_draw(&self, view: &View, system: &System) -> TileDraw<'_> {
        TileDraw {
            primitive: Primitive::Solid,
            switches: 0,
            uniforms: self.uniforms(view, system),
            sprites: None,
            mesh: Some(&self.mesh),
            textures: [None; 3],
        }
    }

    fn uniforms(&self, view: &View, system: &System) -> Vec<(&'static str, Uniform)> {
        let offset = self.path.as_ref().map_or(Vec3::ZERO, |path| path.offset(view.time));
        let offset = offset + system.collider_offset(self.collider);
        view.uniforms_and(&[("solid_offset", offset.into()), ("solid_color", self.color.into())])
    }
}
