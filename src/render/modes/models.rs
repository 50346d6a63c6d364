//! The scene's models. A kernel poses their vertices, and the tile rasteriser draws those into the G-buffer.

use std::sync::Arc;

use glam::{Mat4, Vec4};

use crate::Result;
use crate::cl::{self, Buffer};
use crate::compile::{Primitive, Variant};
use crate::files::{self, AlphaMode, ModelVertex};
use crate::render::backend::{Backend, KernelSource};
use crate::render::lighting::rgb;
use crate::render::material::MeshBuffers;
use crate::render::model_materials::ModelMaterials;
use crate::render::raster::TileDraw;
use crate::render::view::View;
use crate::scene::{self, AnimatedModel};

const SKINNING: KernelSource = KernelSource {
    what: "skinning",
    variant: || {
        let mut variant = Variant::of("kernels/render/skinning.cl");
        variant.declare([ModelVertex::layout()]);
        variant
    },
};
/// As in `kernels/render/raster/setup.cl`.
const TWO_SIDED_FLAG: u32 = 1 << 31;
const CUT_OUT_FLAG: u32 = 1 << 30;
const POSED_VERTEX_FLOATS: usize = 16;

#[derive(Default)]
pub(in crate::render) struct Models {
    instances: Vec<ModelInstance>,
    /// Each once, with its vertices.
    files: Vec<(Arc<files::Model>, Buffer<ModelVertex>)>,
    pub materials: Option<ModelMaterials>,
}

struct ModelInstance {
    source: AnimatedModel,
    /// At the time that was last drawn.
    keys: scene::Model,
    file: usize,
    first_material: usize,
    /// Each joint's matrix and its change in a second, as the vertices were last posed.
    pose: Vec<Mat4>,
    joints: Buffer<Mat4>,
    posed: MeshBuffers,
}

impl Models {
    /// Takes `models` in place of those that it has. With the same files it uploads nothing.
    pub fn set(&mut self, context: &cl::Context, models: &[AnimatedModel]) -> Result<()> {
        let files_of = |models: &mut dyn Iterator<Item = &AnimatedModel>| {
            Vec::from_iter(models.map(|it| Arc::as_ptr(&it.file)))
        };
        if files_of(&mut models.iter()) != files_of(&mut self.instances.iter().map(|it| &it.source))
        {
            *self = Self::new(context, models)?;
        }
        self.instances
            .iter_mut()
            .zip(models)
            .for_each(|(instance, model)| instance.source = model.clone());
        Ok(())
    }

    fn new(context: &cl::Context, models: &[AnimatedModel]) -> Result<Self> {
        let mut all = Self::default();
        for model in models {
            let known = all.files.iter().position(|(file, _)| Arc::ptr_eq(file, &model.file));
            let file = known.unwrap_or(all.files.len());
            if known.is_none() {
                all.files
                    .push((model.file.clone(), Buffer::from_slice(context, &model.file.vertices)?));
            }
            all.instances.push(ModelInstance {
                source: model.clone(),
                keys: model.keys_at(0.0),
                file,
                first_material: all.files[..file]
                    .iter()
                    .map(|(file, _)| file.materials.len())
                    .sum(),
                pose: Vec::new(),
                joints: Buffer::new(context, 2 * model.file.skeleton.joints.len())?,
                posed: MeshBuffers {
                    vertices: Buffer::new(
                        context,
                        POSED_VERTEX_FLOATS * model.file.vertices.len(),
                    )?,
                    triangles: Buffer::from_slice(
                        context,
                        flagged_triangles(&model.file).as_flattened(),
                    )?,
                },
            });
        }
        let files = Vec::from_iter(all.files.iter().map(|(file, _)| file.clone()));
        all.materials =
            (!files.is_empty()).then(|| ModelMaterials::new(context, &files)).transpose()?;
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }

    /// The plane of the first that reflects.
    pub fn mirror(&self, time: f64) -> Option<Vec4> {
        let instance = self.instances.iter().find(|it| it.source.reflects())?;
        Some(Vec4::new(0.0, 1.0, 0.0, -instance.source.keys_at(time).position[1]))
    }

    /// Poses those that have moved.
    pub fn pose(&mut self, backend: &Backend, view: &View) -> Result<()> {
        let shutter = view.lens.shutter_seconds;
        for instance in &mut self.instances {
            instance.keys = instance.source.keys_at(view.time);
            let now = instance.source.joints_at(view.time);
            let earlier =
                (shutter > 0.0).then(|| instance.source.joints_at(view.time - f64::from(shutter)));
            let with_change = |(&now, &earlier): (&Mat4, &Mat4)| {
                [now, (now - earlier) * shutter.max(1e-20).recip()]
            };
            let pose = Vec::from_iter(
                now.iter().zip(earlier.as_ref().unwrap_or(&now)).flat_map(with_change),
            );
            if pose == instance.pose {
                continue;
            }
            backend.cl().queue().write(&instance.joints, 0, &pose)?;
            let (vertices, posed) =
                (&self.files[instance.file].1, instance.posed.vertices.untyped());
            let kernel = backend.kernel(SKINNING, "pose_vertices")?;
            backend.for_each(
                &kernel,
                vertices.len(),
                &[vertices, &(vertices.len() as u32), &instance.joints.untyped(), &posed],
            )?;
            instance.pose = pose;
        }
        Ok(())
    }

    /// Of all, or of those that cast shadows.
    pub fn tile_draws<'a>(
        &'a self,
        view: &View,
        casters_only: bool,
    ) -> impl Iterator<Item = TileDraw<'a>> {
        let is_drawn = move |it: &&ModelInstance| {
            it.keys.dissolve < 1.0 && (it.keys.casts_shadows || !casters_only)
        };
        self.instances.iter().filter(is_drawn).map(
            |ModelInstance { keys, first_material, posed, .. }| TileDraw {
                primitive: Primitive::Model,
                switches: 0,
                uniforms: view.table_and(&[
                    ("first_material", (*first_material as i32).into()),
                    ("model_tint", Vec4::from(keys.color.0).into()),
                    ("model_dissolve", keys.dissolve.into()),
                    ("dissolve_glow", rgb(keys.dissolve_glow).into()),
                    ("surface_roughness", keys.roughness.unwrap_or(-1.0).into()),
                    ("surface_metallic", keys.metallic.unwrap_or(-1.0).into()),
                ]),
                sprites: None,
                mesh: None,
                model: Some(posed),
                viewport: None,
                textures: [None; 4],
            },
        )
    }
}

fn flagged_triangles(model: &files::Model) -> Vec<[u32; 4]> {
    let flagged = |&[a, b, c, index]: &[u32; 4]| {
        let material = &model.materials[index as usize];
        let two_sided = if material.is_two_sided { TWO_SIDED_FLAG } else { 0 };
        [
            a,
            b,
            c,
            index | two_sided | if material.alpha == AlphaMode::Opaque { 0 } else { CUT_OUT_FLAG },
        ]
    };
    model.triangles.iter().map(flagged).collect()
}
