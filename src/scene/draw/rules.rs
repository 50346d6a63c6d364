//! Which keys of `[system.draw]` go together.

use super::{Beam, Blend, Draw, Facing, Flipbook, Mode, ParticleMaterial, Trail};
use crate::scene::check::{Checked, has_direction, require};

pub(super) fn draw_rules(draw: &Draw) -> Checked {
    let (mode, blend) = (draw.mode, draw.blending());
    let suits = mode != Mode::Points || blend == Blend::Additive;
    require(
        suits,
        "blend",
        "must be \"additive\" for points; use `mode = \"sprites\"` for others",
    )?;
    let (is_liquid, problem) = (mode == Mode::Liquid, "is not for a liquid; remove it");
    require(!is_liquid || blend == Blend::Opaque, "blend", problem)?;
    require(!is_liquid || draw.fragment.is_none(), "fragment", problem)?;
    require(is_liquid || draw.anisotropy.is_none(), "anisotropy", "needs `mode = \"liquid\"`")?;
    require(
        mode == Mode::Points || !draw.absorbs,
        "absorbs",
        "needs `mode = \"points\"`; other modes have `blend = \"multiply\"`",
    )?;
    let problem = "must be \"alpha\" or \"additive\" for Gaussians";
    require(
        mode != Mode::Gaussians || matches!(blend, Blend::Alpha | Blend::Additive),
        "blend",
        problem,
    )?;
    require(
        mode != Mode::Gaussians || draw.fragment.is_none(),
        "fragment",
        "is not for Gaussians; remove it",
    )?;
    let for_sprites = "is for sprites, strips, meshes and decals; change `mode`, or remove it";
    let takes_texture = matches!(mode, Mode::Sprites | Mode::Mesh | Mode::Decal) || draw.is_strip();
    require(takes_texture || draw.texture.is_none(), "texture", for_sprites)?;
    require(takes_texture || draw.material.is_none(), "material", for_sprites)?;
    draw.material.as_ref().map_or(Ok(()), |material| material_rules(draw, material))?;
    let not_for_points = "is not for points; use `mode = \"sprites\"`";
    require(mode != Mode::Points || draw.fragment.is_none(), "fragment", not_for_points)?;
    require(mode != Mode::Points || draw.soft == 0.0, "soft", not_for_points)?;
    let problem = "cannot fade what is opaque; set another `blend`";
    require(blend != Blend::Opaque || draw.soft == 0.0, "soft", problem)?;
    let problem = "needs a `texture`";
    require(draw.texture.is_some() || draw.flipbook == Flipbook::default(), "flipbook", problem)?;
    let problem = "is \"distort\", which needs sprites, a strip or a mesh; change `mode`";
    require(blend != Blend::Distort || takes_texture, "blend", problem)?;
    let problem = "gives a colour, and \"distort\" has none; shape it with `material`";
    require(blend != Blend::Distort || draw.fragment.is_none(), "fragment", problem)?;
    let problem = "needs `blend = \"distort\"`";
    require(blend == Blend::Distort || draw.distortion.is_none(), "distortion", problem)?;
    if mode == Mode::Decal {
        decal_rules(draw)?;
    }
    strip_rules(draw)?;
    let can_be_lit = matches!(mode, Mode::Sprites | Mode::Mesh) || draw.is_strip();
    require(can_be_lit || draw.lit.is_none(), "lit", for_sprites)?;
    let problem = "needs sprites with `lit = true`";
    require(draw.normal_map.is_none() || draw.has_light_direction(), "normal_map", problem)?;
    let is_solid = matches!(mode, Mode::Spheres | Mode::Mesh) && blend == Blend::Opaque;
    let problem = "needs opaque spheres or an opaque mesh; use `gloss`";
    require(is_solid || draw.roughness.is_none(), "roughness", problem)?;
    require(is_solid || draw.metallic == 0.0, "metallic", problem)?;
    mesh_rules(draw)?;
    transform_rules(draw)?;
    let problem = "turns a sprite along its velocity; remove it or `facing`";
    require(draw.stretch == 0.0 || !draw.has_fixed_axis(), "stretch", problem)?;
    let [slow, fast] = draw.speed_range;
    require(slow < fast, "speed_range", "must be [least, most], and they must differ")?;
    has_direction(draw.axis, "axis")
}

fn decal_rules(draw: &Draw) -> Checked {
    let suits = !matches!(draw.blending(), Blend::Opaque | Blend::Subtract | Blend::Distort);
    let problem = "must be \"alpha\", \"additive\", \"premultiplied\" or \"multiply\" for a decal";
    require(suits, "blend", problem)?;
    let problem = "is not for a decal, which lies across `axis`; remove it";
    require(matches!(draw.facing, Facing::Camera | Facing::Flat), "facing", problem)?;
    require(draw.stretch == 0.0, "stretch", problem)?;
    require(
        draw.soft == 0.0,
        "soft",
        "would hide a decal, which lies on what is opaque; remove it",
    )?;
    require(draw.fragment.is_none(), "fragment", "is not for a decal; use `material`")
}

fn strip_rules(draw: &Draw) -> Checked {
    let (mode, trail) = (draw.mode, &draw.trail);
    let problem = "needs `mode = \"trails\"`, `\"ribbon\"` or `\"beam\"`";
    require(draw.is_strip() || *trail == Trail::default(), "trail", problem)?;
    require(mode == Mode::Beam || draw.beam == Beam::default(), "beam", "needs `mode = \"beam\"`")?;
    let problem = "needs `mode = \"ribbon\"`; trails and beams are one for each particle already";
    require(mode == Mode::Ribbon || !trail.split, "trail.split", problem)?;
    let problem = "needs `mode = \"trails\"`; other strips last as long as their particles";
    require(mode == Mode::Trails || !trail.outlive, "trail.outlive", problem)?;
    let has_textures = draw.texture.is_some()
        || draw.material.iter().flat_map(ParticleMaterial::layers).any(|(_, it)| it.is_some());
    let problem = "needs a `texture`, or a `mask` or `noise` in `material`";
    require(has_textures || trail.tile_length.is_none(), "trail.tile_length", problem)
}

fn mesh_rules(draw: &Draw) -> Checked {
    let is_mesh = draw.mode == Mode::Mesh;
    for (key, is_given) in [
        ("mesh", draw.mesh.is_some()),
        ("geometry", draw.geometry.is_some()),
        ("mesh_colors", draw.mesh_colors),
        ("two_sided", draw.two_sided.is_some()),
    ] {
        require(is_mesh || !is_given, key, "needs `mode = \"mesh\"`")?;
    }
    let problem = "is \"mesh\", which needs a `mesh` such as \"builtin:rock\", or a `geometry`";
    require(!is_mesh || draw.mesh.is_some() || draw.geometry.is_some(), "mode", problem)?;
    let problem = "takes the place of `mesh`; remove one";
    require(draw.mesh.is_none() || draw.geometry.is_none(), "geometry", problem)?;
    require(draw.mesh.is_some() || !draw.mesh_colors, "mesh_colors", "needs a `mesh` file")
}

fn transform_rules(draw: &Draw) -> Checked {
    let problem = "needs a mesh, or sprites with `facing = \"flat\"` or `\"upright\"`, or a `facing` in `trail`";
    require(draw.align.is_none() || draw.can_align(), "align", problem)?;
    let problem = match draw.mode {
        Mode::Sprites | Mode::Mesh | Mode::Decal => return Ok(()),
        Mode::Trails | Mode::Ribbon | Mode::Beam => {
            "is not for strips; use `size`, or `width` in `trail`"
        }
        Mode::Spheres => "is not for spheres; use `mode = \"mesh\"` with \"builtin:sphere\"",
        _ => "needs sprites or a mesh; change `mode`",
    };
    let keys = draw.transform_keys().into_iter();
    keys.filter(|(key, _)| *key != "align")
        .try_for_each(|(key, is_given)| require(!is_given, key, problem))
}

fn material_rules(draw: &Draw, material: &ParticleMaterial) -> Checked {
    let has_texture = draw.texture.is_some() || draw.mesh_colors;
    let problem =
        "moves `texture`, and there is none; give one, or use this key in `mask` or `noise`";
    for (key, is_given) in [
        ("tiling", material.tiling != [1.0; 2]),
        ("scroll", material.scroll != [0.0; 2]),
        ("random_offset", material.random_offset != [0.0; 2]),
    ] {
        require(has_texture || !is_given, format!("material.{key}"), problem)?;
    }
    for (key, layer) in material.layers() {
        let warps = layer.is_some_and(|layer| layer.warp != 0.0);
        require(has_texture || !warps, format!("material.{key}.warp"), "needs a `texture`")?;
    }
    Ok(())
}
