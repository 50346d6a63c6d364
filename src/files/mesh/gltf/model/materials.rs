//! The metallic-roughness materials of a glTF file, and the images that they use.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::files::Bitmap;
use crate::files::mesh::gltf::accessors::Accessors;
use crate::files::mesh::gltf::document::{Integer, Primitive, damaged, item};
use crate::files::mesh::gltf::materials::Image;
use crate::files::model::{AlphaMode, MAX_TEXELS, ModelMaterial, ModelTexture, TextureWrap};

/// OpenGL's codes, which glTF uses.
const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    materials: Vec<Material>,
    textures: Vec<Texture>,
    samplers: Vec<Sampler>,
    images: Vec<Image>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Material {
    pbr_metallic_roughness: MetallicRoughness,
    normal_texture: Option<TextureUse>,
    occlusion_texture: Option<TextureUse>,
    emissive_texture: Option<TextureUse>,
    emissive_factor: [f32; 3],
    alpha_mode: String,
    alpha_cutoff: Option<f32>,
    double_sided: bool,
    extensions: MaterialExtensions,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MetallicRoughness {
    base_color_factor: Option<[f32; 4]>,
    base_color_texture: Option<TextureUse>,
    metallic_factor: Option<f32>,
    roughness_factor: Option<f32>,
    metallic_roughness_texture: Option<TextureUse>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct MaterialExtensions {
    #[serde(rename = "KHR_materials_emissive_strength")]
    emission: Option<EmissiveStrength>,
    #[serde(rename = "KHR_materials_unlit")]
    unlit: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct EmissiveStrength {
    emissive_strength: Option<f32>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureUse {
    index: Integer,
    tex_coord: Integer,
    /// Of normals, or of occlusion.
    #[serde(alias = "strength")]
    scale: Option<f32>,
    extensions: TextureExtensions,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct TextureExtensions {
    #[serde(rename = "KHR_texture_transform", default)]
    transform: TextureTransform,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<Integer>,
}

#[derive(Deserialize)]
struct Texture {
    source: Option<Integer>,
    sampler: Option<Integer>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sampler {
    mag_filter: Integer,
    wrap_s: Integer,
    wrap_t: Integer,
}

/// Which of a primitive's texture coordinates a material takes, and how it moves them.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct UvMapping {
    pub set: usize,
    pub transform: Affine2,
}

impl TextureUse {
    fn mapping(self) -> UvMapping {
        let TextureTransform { offset, rotation, scale, tex_coord } = self.extensions.transform;
        let transform = Affine2::from_scale_angle_translation(
            scale.map_or(Vec2::ONE, Vec2::from),
            -rotation,
            offset.into(),
        );
        UvMapping { set: tex_coord.unwrap_or(self.tex_coord).0, transform }
    }
}

/// Gathers the materials and the images that primitives use, each once.
pub(super) struct ModelMaterials {
    definitions: Definitions,
    materials: Vec<ModelMaterial>,
    /// By the index in the file.
    numbers: HashMap<Option<usize>, (u32, UvMapping)>,
    images: Vec<usize>,
}

impl ModelMaterials {
    pub fn new(json: &str) -> Result<Self, String> {
        let definitions = serde_json::from_str(json).map_err(|why| damaged(&why.to_string()))?;
        Ok(Self { definitions, materials: Vec::new(), numbers: HashMap::new(), images: Vec::new() })
    }

    /// The number of the primitive's material. A vertex has one pair of texture coordinates, those of the first texture.
    pub fn add(&mut self, primitive: &Primitive) -> Result<(u32, UvMapping), String> {
        let index = primitive.material.as_ref().map(Integer::deserialize).transpose();
        let index = index.map_err(|why| damaged(&why.to_string()))?;
        if let Some(&known) = self.numbers.get(&index.map(|it| it.0)) {
            return Ok(known);
        }
        let keys =
            index.map(|index| item(&self.definitions.materials, index, "material")).transpose()?;
        let keys = keys.cloned().unwrap_or_default();
        let base = keys.pbr_metallic_roughness;
        let uses = [
            base.base_color_texture,
            base.metallic_roughness_texture,
            keys.normal_texture,
            keys.occlusion_texture,
            keys.emissive_texture,
        ];
        let mapping =
            uses.into_iter().flatten().next().map(TextureUse::mapping).unwrap_or_default();
        let mut textures = [None; 5];
        for (texture, used) in textures.iter_mut().zip(uses) {
            if let Some(used) = used.filter(|used| used.mapping().set == mapping.set) {
                *texture = self.texture(used.index)?;
            }
        }
        let strength = keys.extensions.emission.and_then(|it| it.emissive_strength).unwrap_or(1.0);
        let scale = |used: Option<TextureUse>| used.and_then(|it| it.scale).unwrap_or(1.0);
        let share = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
        self.materials.push(ModelMaterial {
            color: base
                .base_color_factor
                .map_or(Vec4::ONE, Vec4::from)
                .clamp(Vec4::ZERO, Vec4::ONE),
            emission: (Vec3::from(keys.emissive_factor) * strength)
                .clamp(Vec3::ZERO, Vec3::splat(6e4)),
            metallic: share(base.metallic_factor),
            roughness: share(base.roughness_factor),
            normal_scale: scale(keys.normal_texture),
            occlusion_strength: scale(keys.occlusion_texture),
            alpha: match keys.alpha_mode.as_str() {
                "MASK" => AlphaMode::Mask(keys.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            is_two_sided: keys.double_sided,
            is_unlit: keys.extensions.unlit.is_some(),
            textures,
        });
        let added = (self.materials.len() as u32 - 1, mapping);
        self.numbers.insert(index.map(|it| it.0), added);
        Ok(added)
    }

    fn texture(&mut self, index: Integer) -> Result<Option<ModelTexture>, String> {
        let texture = item(&self.definitions.textures, index, "texture")?;
        let Some(source) = texture.source else { return Ok(None) };
        let sampler =
            texture.sampler.map(|index| item(&self.definitions.samplers, index, "sampler"));
        let sampler = sampler.transpose()?.copied().unwrap_or_default();
        let image =
            self.images.iter().position(|&known| known == source.0).unwrap_or(self.images.len());
        self.images.extend((image == self.images.len()).then_some(source.0));
        let wraps = [sampler.wrap_s, sampler.wrap_t].map(|code| match code.0 {
            CLAMP_TO_EDGE => TextureWrap::Clamp,
            MIRRORED_REPEAT => TextureWrap::Mirror,
            _ => TextureWrap::Repeat,
        });
        Ok(Some(ModelTexture { image, wraps, is_pixelated: sampler.mag_filter.0 == NEAREST }))
    }

    pub fn finish(
        self,
        accessors: &mut Accessors,
    ) -> Result<(Vec<ModelMaterial>, Vec<Bitmap>), String> {
        let (mut images, mut texels) = (Vec::new(), 0);
        for index in self.images {
            let image = Image::decode(&self.definitions.images, index, accessors)?;
            texels += image.pixels.len();
            if texels > MAX_TEXELS {
                return Err(format!(
                    "the textures have over {MAX_TEXELS} pixels in all; make them smaller"
                ));
            }
            images.push(image);
        }
        Ok((self.materials, images))
    }
}
