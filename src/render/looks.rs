//! What OpenGL needs to draw one scene. It lives as long as the scene's world, whatever draws that.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Vec3, Vec4};

use super::particles::Look;
use super::programs::{self, Programs};
use super::{Shot, Stage, screen_program, shader_file};
use crate::files::{Mesh, Sheet};
use crate::gl::draw::{Blend, DepthUse, Draw, Geometry, Model, Painter, Program, Surface};
use crate::gl::{self, Format, Texture};
use crate::layout::Rules;
use crate::scene::{self, Assets, Path};
use crate::sim::{System, sprite_layout};
use crate::{Error, Place, Result, Scene};

pub(crate) struct Looks {
    /// One for each system.
    pub systems: Vec<Look>,
    pub solids: Option<Solids>,
}

/// The colliders that are drawn.
pub(crate) struct Solids {
    each: Vec<DrawnSolid>,
    program: Program,
    depth_copy: Program,
}

struct DrawnSolid {
    model: Model,
    color: Vec3,
    path: Option<Path>,
    /// The index of its system, and its own among that system's colliders.
    system: usize,
    collider: usize,
}

impl Looks {
    /// Adds the looks of an effect whose systems follow these.
    pub fn append(&mut self, mut later: Self) {
        later
            .solids
            .iter_mut()
            .flat_map(|solids| &mut solids.each)
            .for_each(|solid| solid.system += self.systems.len());
        match (&mut self.solids, later.solids) {
            (Some(solids), Some(more)) => solids.each.extend(more.each),
            (solids, more) => *solids = solids.take().or(more),
        }
        self.systems.append(&mut later.systems);
    }

    /// Puts `first` in place of as many systems at the start.
    pub fn replace_first(&mut self, first: Self) {
        let count = first.systems.len();
        let mut later = std::mem::replace(self, first);
        later.systems.drain(..count);
        later.solids = later.solids.and_then(|mut solids| {
            solids.each.retain(|solid| solid.system >= count);
            solids.each.iter_mut().for_each(|solid| solid.system -= count);
            (!solids.each.is_empty()).then_some(solids)
        });
        self.append(later);
    }

    /// Whether anything is opaque.
    pub fn has_depth(&self) -> bool {
        self.solids.is_some() || self.systems.iter().any(|look| look.is_opaque)
    }

    /// Whether anything writes depth, or fades against it.
    pub fn uses_depth(&self) -> bool {
        self.has_depth() || self.systems.iter().any(|look| look.is_soft)
    }

    pub fn new(context: &gl::Context, scene: &Scene, assets: &[Assets]) -> Result<Self> {
        let solids = Solids::new(context, assets)?;
        let mut programs = Programs::default();
        let mut textures = HashMap::new();
        let mut systems = Vec::new();
        for (system, assets) in scene.system.iter().zip(assets) {
            let mut texture = None;
            if let Some(sheet) = &assets.look.texture {
                // A file is read in two ways.
                let (blend, grid) = (system.draw.blending(), assets.look.grid);
                let key = (&sheet.name, blend == scene::Blend::Premultiplied, grid);
                let made =
                    textures.get(&key).cloned().map_or_else(|| upload(context, sheet, grid), Ok)?;
                textures.insert(key, made.clone());
                texture = Some(made);
            }
            let layout = sprite_layout(system);
            let attributes = programs::attributes(system, &layout)?;
            let is_soft = system.draw.soft > 0.0;
            systems.push(Look {
                program: programs.build(context, (system, assets), &attributes, is_soft)?,
                attributes,
                stride: layout.size(Rules::OpenCl),
                texture,
                grid: assets.look.grid,
                last_aligned_level: (assets.look.texture.as_ref())
                    .map_or(0, |sheet| sheet.last_aligned_level(assets.look.grid)),
                model: assets.look.mesh.as_ref().map(|mesh| model(context, mesh)).transpose()?,
                is_soft,
                is_opaque: system.draw.blending() == scene::Blend::Opaque,
            });
        }
        Ok(Self { systems, solids })
    }
}

fn upload(context: &gl::Context, sheet: &Sheet, grid: [u32; 2]) -> Result<Rc<Texture>> {
    let ([width, height], most) = (sheet.size, context.limits().max_texture_size);
    if width.max(height) > most {
        let message =
            format!("the picture is {width}x{height}; resize it to at most {most} pixels a side");
        return Err(Error::input(Place::named(&sheet.name), message));
    }
    let mut texture = Texture::new_2d(context, sheet.size, Format::Rgba16F)?;
    texture.write(bytemuck::cast_slice(&sheet.pixels))?;
    texture.generate_mipmaps()?;
    let aligned = sheet.last_aligned_level(grid);
    let smallest_frame = (width / grid[0]).min(height / grid[1]);
    if aligned < smallest_frame.ilog2() as i32 {
        for (level, mip) in (1..).zip(sheet.mip_levels(grid)).filter(|(level, _)| *level > aligned)
        {
            gl::draw::write_mip_level(context, &texture, level, mip.size, &mip.pixels)?;
        }
    }
    Ok(Rc::new(texture))
}

fn model(context: &gl::Context, mesh: &Mesh) -> Result<Model> {
    Model::new(context, &mesh.positions, &mesh.normals, &mesh.triangles)
}

impl Solids {
    fn new(context: &gl::Context, assets: &[Assets]) -> Result<Option<Self>> {
        let mut each = Vec::new();
        for (system, assets) in assets.iter().enumerate() {
            for solid in &assets.physics.solids {
                let (model, color) =
                    (model(context, &solid.mesh)?, Vec4::from(solid.color.0).truncate());
                each.push(DrawnSolid {
                    model,
                    color,
                    path: solid.path.clone(),
                    system,
                    collider: solid.collider,
                });
            }
        }
        if each.is_empty() {
            return Ok(None);
        }
        let view = shader_file!("view.glsl");
        let fragment = [view, shader_file!("lighting.glsl"), shader_file!("solid.frag")];
        Ok(Some(Self {
            each,
            program: Program::new(context, &[view, shader_file!("solid.vert")], &fragment)?,
            depth_copy: screen_program(context, &[view, shader_file!("depth.frag")])?,
        }))
    }

    pub fn draw(
        &self,
        painter: &Painter,
        stage: &Stage,
        shot: &Shot,
        systems: &[System],
    ) -> Result<()> {
        self.each.iter().try_for_each(|DrawnSolid { model, color, path, system, collider }| {
            let offset = path.as_ref().map_or(Vec3::ZERO, |path| path.offset(shot.time));
            let offset = offset + systems[*system].collider_shift(*collider);
            let own = [("offset", offset.into()), ("color", (*color).into())];
            let draw = Draw {
                program: &self.program,
                geometry: Geometry::Model(model, None),
                blend: Blend::Replace,
                textures: &[],
                uniforms: &[&shot.uniforms[..], &own].concat(),
            };
            painter.draw_in_depth(stage.surface(), DepthUse::Write, &draw)
        })
    }

    /// Writes how far in front of the camera each pixel of `stage` is.
    pub fn copy_depth(
        &self,
        painter: &Painter,
        stage: &Stage,
        shot: &Shot,
        target: Surface,
    ) -> Result<()> {
        let depth = stage.depth().map(|texture| ("scene_depth", texture));
        let draw = Draw {
            program: &self.depth_copy,
            geometry: Geometry::Screen,
            blend: Blend::Replace,
            textures: depth.as_slice(),
            uniforms: &shot.uniforms,
        };
        painter.draw(target, &draw)
    }
}
