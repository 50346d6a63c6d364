//! The colliders that are drawn.

use glam::Vec3;

use super::PassContext;
use crate::gl::draw::{Blend, DepthUse, Draw, Geometry, Model};
use crate::render::backend::Shaders;
use crate::render::lighting::rgb;
use crate::render::material::model;
use crate::scene::{self, Path};
use crate::sim::System;
use crate::{Result, gl};

pub(in crate::render) struct Solid {
    model: Model,
    color: Vec3,
    path: Option<Path>,
    /// Its index among its system's colliders.
    collider: usize,
}

impl Solid {
    pub fn new(context: &gl::Context, solid: &scene::Solid) -> Result<Self> {
        Ok(Self {
            model: model(context, &solid.mesh)?,
            color: rgb(solid.color),
            path: solid.path.clone(),
            collider: solid.collider,
        })
    }

    /// `system` is the one whose collider it is.
    pub fn draw(&self, pass: PassContext, system: &System) -> Result<()> {
        let offset = self.path.as_ref().map_or(Vec3::ZERO, |path| path.offset(pass.view.time));
        let offset = offset + system.collider_offset(self.collider);
        let own = [("offset", offset.into()), ("color", self.color.into())];
        let shaders =
            Shaders { vertex: "shaders/surface/solid.vert", .."shaders/surface/solid.frag".into() };
        let draw = Draw {
            program: &*pass.backend.program(shaders)?,
            geometry: Geometry::Model(&self.model, None),
            blend: Blend::Replace,
            textures: &[],
            uniforms: &pass.view.uniforms_and(&own),
        };
        pass.backend.draw.draw_in_depth(pass.target.surface(), DepthUse::Write, &draw)
    }
}
