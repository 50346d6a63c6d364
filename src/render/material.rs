//! The shaders, the texture and the mesh that draw a system.

mod uniforms;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};

use super::backend::link_shaders;
use crate::cl::{self, Buffer};
use crate::compile::{DrawMode, DrawPass, Primitive, ShaderVariant, Variant, parameter_uniform};
use crate::files::{Mesh, SpriteSheet};
use crate::gl::draw::{Model, Program, Uniform, write_mip_level};
use crate::gl::{self, Format, Texture};
use crate::layout::Attribute;
use crate::scene::{self, Assets, Blend};
use crate::{Error, Place, Result, sim};

pub(super) struct Material {
    pub mode: DrawMode,
    pub blend: Blend,
    /// Whether it reads the depth, in place of being tested against it.
    pub reads_depth: bool,
    /// Whether it has a user's shader, which only OpenGL can run.
    pub has_fragment: bool,
    pub suits_screen_quads: bool,
    /// What its shaders have as macros, for kernels.
    pub switches: u32,
    pub program: Rc<Program>,
    pub attributes: Vec<Attribute>,
    /// The bytes in a `Sprite`.
    pub stride: usize,
    pub texture: Option<Rc<SheetTexture>>,
    /// The mask, the noise and the normal map.
    pub layers: [Option<Rc<SheetTexture>>; 3],
    pub mesh: Option<Rc<DeviceMesh>>,
}

/// A sprite sheet on the device.
pub(super) struct SheetTexture {
    pub sheet: Arc<SpriteSheet>,
    /// The columns and rows of its frames.
    pub grid: [u32; 2],
    pub texture: Texture,
}

/// A mesh on the device.
pub(super) struct DeviceMesh {
    mesh: Arc<Mesh>,
    pub model: Model,
    buffers: OnceCell<MeshBuffers>,
}

/// A mesh for kernels.
pub(super) struct MeshBuffers {
    /// As [`interleaved`] gives them.
    pub vertices: Buffer<f32>,
    pub triangles: Buffer<u32>,
}

impl DeviceMesh {
    pub fn triangle_count(&self) -> usize {
        self.mesh.triangles.len()
    }

    /// Uploads it for kernels, unless it has been.
    pub fn upload(&self, context: &cl::Context) -> Result<&MeshBuffers> {
        if let Some(buffers) = self.buffers.get() {
            return Ok(buffers);
        }
        let buffers = MeshBuffers {
            vertices: Buffer::from_slice(context, &interleaved(&self.mesh))?,
            triangles: Buffer::from_slice(context, self.mesh.triangles.as_flattened())?,
        };
        Ok(self.buffers.get_or_init(|| buffers))
    }
}

/// For each vertex its position and normal, and if it has them its texture coordinates, texture and colour.
fn interleaved(mesh: &Mesh) -> Vec<f32> {
    let mut floats = Vec::new();
    for (index, (position, normal)) in mesh.positions.iter().zip(&mesh.normals).enumerate() {
        floats.extend([position.to_array(), normal.to_array()].as_flattened());
        if let Some(own) = mesh.attributes.get(index) {
            floats.extend([own.uv.x, own.uv.y, own.texture as f32]);
            floats.extend(own.color.to_array());
        }
    }
    floats
}

/// Makes each program, texture and mesh once, so that a change of numbers makes none.
#[derive(Default)]
pub(super) struct MaterialCache {
    programs: HashMap<[Variant; 2], Rc<Program>>,
    textures: Vec<Rc<SheetTexture>>,
    meshes: Vec<Rc<DeviceMesh>>,
}

impl MaterialCache {
    pub fn material(
        &mut self,
        context: &gl::Context,
        system: &scene::System,
        assets: &Assets,
    ) -> Result<Material> {
        let ShaderVariant { vertex, fragment, attributes, stride, switches } =
            ShaderVariant::new(system, assets)?;
        let assets = &assets.material;
        let program = match (self.program(context, [vertex, fragment]), &assets.fragment) {
            (Err(Error::Build { log, .. }), Some(code)) => Err(Error::Build {
                what: format!("{}, which must define `vec4 fragment(Fragment f)`,", code.name),
                log,
            }),
            (program, _) => program,
        };
        let texture =
            assets.texture.as_ref().map(|sheet| self.texture(context, sheet, assets.grid));
        let mode = DrawMode::of(&system.draw);
        let [mask, noise, normals] = assets.layers.each_ref().map(|layer| {
            layer.as_ref().map(|sheet| self.texture(context, sheet, [1, 1])).transpose()
        });
        Ok(Material {
            layers: [mask?, noise?, normals?],
            mode,
            blend: system.draw.blending(),
            reads_depth: system.draw.soft > 0.0
                || matches!(mode.pass, DrawPass::Decals | DrawPass::Distortion),
            has_fragment: assets.fragment.is_some(),
            suits_screen_quads: Primitive::suits_screen_quads(&system.draw),
            switches,
            program: program?,
            attributes,
            stride,
            texture: texture.transpose()?,
            mesh: assets.mesh.as_ref().map(|mesh| self.mesh(context, mesh)).transpose()?,
        })
    }

    /// Frees what no material uses any more.
    pub fn trim(&mut self) {
        self.programs.retain(|_, program| Rc::strong_count(program) > 1);
        self.textures.retain(|texture| Rc::strong_count(texture) > 1);
        self.meshes.retain(|mesh| Rc::strong_count(mesh) > 1);
    }

    pub fn mesh(&mut self, context: &gl::Context, mesh: &Arc<Mesh>) -> Result<Rc<DeviceMesh>> {
        if let Some(known) =
            self.meshes.iter().find(|known| Arc::ptr_eq(&known.mesh, mesh) || known.mesh == *mesh)
        {
            return Ok(known.clone());
        }
        let floats = if mesh.attributes.is_empty() { 6 } else { 13 };
        let model = Model::new(context, &interleaved(mesh), floats, &mesh.triangles)?;
        let mesh = Rc::new(DeviceMesh { mesh: mesh.clone(), model, buffers: OnceCell::new() });
        self.meshes.push(mesh.clone());
        Ok(mesh)
    }

    fn program(&mut self, context: &gl::Context, shaders: [Variant; 2]) -> Result<Rc<Program>> {
        if let Some(program) = self.programs.get(&shaders) {
            return Ok(program.clone());
        }
        let program = Rc::new(link_shaders(context, &shaders[0], &shaders[1])?);
        self.programs.insert(shaders, program.clone());
        Ok(program)
    }

    fn texture(
        &mut self,
        context: &gl::Context,
        sheet: &Arc<SpriteSheet>,
        grid: [u32; 2],
    ) -> Result<Rc<SheetTexture>> {
        let is_same = |it: &&Rc<SheetTexture>| Arc::ptr_eq(&it.sheet, sheet) && it.grid == grid;
        if let Some(texture) = self.textures.iter().find(is_same) {
            return Ok(texture.clone());
        }
        let texture = upload(context, sheet, grid)?;
        let texture = Rc::new(SheetTexture { sheet: sheet.clone(), grid, texture });
        self.textures.push(texture.clone());
        Ok(texture)
    }
}

impl Material {
    /// Its texture, its mask and its noise.
    pub fn textures(&self) -> [Option<&Rc<SheetTexture>>; 4] {
        [&self.texture, &self.layers[0], &self.layers[1], &self.layers[2]].map(Option::as_ref)
    }

    /// The numbers of `system`.
    pub fn uniforms(&self, system: &sim::System) -> Vec<(&'static str, Uniform)> {
        let (draw, growth) = (&system.keys().draw, system.storage().settings().appearance.growth);
        let mut uniforms = vec![
            ("softness", draw.softness.into()),
            ("coverage", draw.coverage().into()),
            ("axis", Vec3::from(draw.axis).normalize().into()),
            ("aspect", draw.aspect.into()),
            ("growth", growth.into()),
            ("surface_gloss", draw.gloss.into()),
            ("surface_roughness", draw.physical_roughness().unwrap_or(-1.0).into()),
            ("surface_metallic", draw.metallic.into()),
            // Distortion fades over this little, in place of a depth test.
            ("soft_distance", if draw.soft > 0.0 { draw.soft } else { 1e-9 }.into()),
            ("is_two_sided", (draw.is_two_sided() && !draw.draws_back_first()).into()),
            ("has_fixed_side", draw.has_fixed_side().into()),
        ];
        if draw.has_material() {
            uniforms::add(
                draw,
                &self.layers.each_ref().map(|it| Some(it.as_ref()?.sheet.size)),
                &mut uniforms,
            );
        }
        if let Some(SheetTexture { sheet, grid, .. }) = self.texture.as_deref() {
            let frames = UVec2::from(*grid).as_vec2();
            uniforms.extend([
                ("flipbook_grid", frames.into()),
                ("flipbook_texels", (UVec2::from(sheet.size).as_vec2() / frames).into()),
                ("flipbook_aligned_level", (sheet.last_aligned_level(*grid) as f32).into()),
            ]);
        }
        uniforms
    }
}

/// The uniforms that carry a system's parameters to its own fragment shader.
pub(super) fn parameter_uniforms(system: &scene::System) -> Vec<(String, Uniform)> {
    let values = system.parameters.values().filter(|_| system.draw.fragment.is_some());
    let uniform = |(index, value): (usize, &scene::Numbers)| {
        let padded = std::array::from_fn(|at| value.0.get(at).copied().unwrap_or(0.0));
        (parameter_uniform(index), Vec4::from_array(padded).into())
    };
    values.enumerate().map(uniform).collect()
}

fn upload(context: &gl::Context, sheet: &SpriteSheet, grid: [u32; 2]) -> Result<Texture> {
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
    if sheet.has_packed_levels(grid) {
        for (level, mip) in (1..).zip(sheet.mip_levels(grid)).filter(|(level, _)| *level > aligned)
        {
            write_mip_level(context, &texture, level, mip.size, &mip.pixels)?;
        }
    }
    Ok(texture)
}
