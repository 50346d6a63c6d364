//! Texture coordinates, vertex colours, and the base colours of materials with their textures.

use std::path::Path;

use glam::{Vec2, Vec4};
use serde::Deserialize;

use super::accessors::Accessors;
use super::document::{Integer, Primitive, damaged, item};
use crate::files::mesh::{MeshParts, VertexAttributes};
use crate::files::{Bitmap, decode_image};

/// They become the frames of one sprite sheet.
const MAX_TEXTURES: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    materials: Vec<Material>,
    textures: Vec<Texture>,
    images: Vec<Image>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Material {
    pbr_metallic_roughness: BaseColor,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BaseColor {
    base_color_factor: Option<[f32; 4]>,
    base_color_texture: Option<TextureUse>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureUse {
    index: Integer,
    #[serde(default)]
    tex_coord: Integer,
}

#[derive(Deserialize)]
struct Texture {
    source: Option<Integer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    uri: Option<String>,
    buffer_view: Option<Integer>,
}

impl Image {
    pub fn decode(
        images: &[Self],
        index: usize,
        accessors: &mut Accessors,
    ) -> Result<Bitmap, String> {
        let bytes = match item(images, Integer(index), "image")? {
            Self { buffer_view: Some(view), .. } => {
                let view = item(&accessors.document.buffer_views, *view, "buffer view")?;
                accessors.buffers.view(view)?.to_vec()
            }
            Self { uri: Some(uri), .. } => accessors.buffers.fetch(uri, "texture")?,
            Self { .. } => return Err(damaged(&format!("image {index} has no data"))),
        };
        decode_image(Path::new(&format!("image {index}")), &bytes).map_err(|it| it.to_string())
    }
}

pub(super) struct Materials {
    parts: MeshParts,
    definitions: Definitions,
    /// The images of the primitives so far, each once. `None` is for those with no texture.
    used: Vec<Option<usize>>,
}

impl Materials {
    pub fn new(json: &str, parts: MeshParts) -> serde_json::Result<Self> {
        let definitions = (parts == MeshParts::Colored).then(|| serde_json::from_str(json));
        Ok(Self {
            parts,
            definitions: definitions.transpose()?.unwrap_or_default(),
            used: Vec::new(),
        })
    }

    /// Those of the `count` vertices of `primitive`, or none if only the shape is read.
    pub fn attributes(
        &mut self,
        accessors: &mut Accessors,
        primitive: &Primitive,
        count: usize,
    ) -> Result<Vec<VertexAttributes>, String> {
        if self.parts == MeshParts::Shape {
            return Ok(Vec::new());
        }
        let base = self.base_color(primitive)?;
        let color = base.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        let texture = self.number_of(base.base_color_texture)?;
        let mut vertices = vec![VertexAttributes { uv: Vec2::ZERO, color, texture }; count];

        let set = base.base_color_texture.map_or(0, |it| it.tex_coord.0);
        if let Some((index, _)) =
            accessor_of(accessors, primitive, &format!("TEXCOORD_{set}"), count)?
        {
            for (vertex, [u, v]) in vertices.iter_mut().zip(accessors.floats(index)?) {
                vertex.uv = Vec2::new(u, 1.0 - v);
            }
        }
        if self.parts == MeshParts::Colored
            && let Some((index, has_three)) = accessor_of(accessors, primitive, "COLOR_0", count)?
        {
            let colors = match has_three {
                true => {
                    accessors.floats(index)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()
                }
                false => accessors.floats(index)?,
            };
            vertices.iter_mut().zip(colors).for_each(|(it, color)| it.color *= Vec4::from(color));
        }
        let is_sound = |it: &VertexAttributes| it.uv.is_finite() && it.color.is_finite();
        match vertices.iter().all(is_sound) {
            true => Ok(vertices),
            false => Err(damaged("a colour or a texture coordinate is not a number")),
        }
    }

    /// The images that the attributes have named, or none if all are white.
    pub fn textures(&self, accessors: &mut Accessors) -> Result<Vec<Option<Bitmap>>, String> {
        if self.used.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        let mut decode = |index| Image::decode(&self.definitions.images, index, accessors);
        self.used.iter().map(|image| image.map(&mut decode).transpose()).collect()
    }

    fn base_color(&self, primitive: &Primitive) -> Result<BaseColor, String> {
        let Some(index) = primitive.material.as_ref().filter(|_| self.parts == MeshParts::Colored)
        else {
            return Ok(BaseColor::default());
        };
        let index = Integer::deserialize(index).map_err(|why| damaged(&why.to_string()))?;
        Ok(item(&self.definitions.materials, index, "material")?.pbr_metallic_roughness)
    }

    fn number_of(&mut self, texture: Option<TextureUse>) -> Result<u32, String> {
        let texture = texture.map(|it| item(&self.definitions.textures, it.index, "texture"));
        let image = texture.transpose()?.and_then(|it| Some(it.source?.0));
        let number = self.used.iter().position(|it| *it == image).unwrap_or(self.used.len());
        if number == MAX_TEXTURES {
            return Err(format!(
                "there are over {MAX_TEXTURES} base colour textures; bake them into one"
            ));
        }
        self.used.extend((number == self.used.len()).then_some(image));
        Ok(number as u32)
    }
}

/// The accessor of the attribute `name`, which must have `count` elements, and whether each has three numbers.
pub(super) fn accessor_of(
    accessors: &Accessors,
    primitive: &Primitive,
    name: &str,
    count: usize,
) -> Result<Option<(Integer, bool)>, String> {
    let Some(&index) = primitive.attributes.get(name) else { return Ok(None) };
    let accessor = item(&accessors.document.accessors, index, "accessor")?;
    if accessor.count.0 != count {
        return Err(damaged(&format!("the counts of positions and of {name} differ")));
    }
    Ok(Some((index, accessor.element_type == "VEC3")))
}
