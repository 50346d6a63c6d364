//! A material's keys, as `shaders/particle/material.glsl` takes them.

use glam::{Mat4, UVec2, Vec2, Vec4};

use crate::gl::draw::Uniform;
use crate::scene::{Draw, Gradient, Mode, ParticleMaterial};

type Uniforms = Vec<(&'static str, Uniform)>;

fn joined([x, y]: [f32; 2], [z, w]: [f32; 2]) -> Uniform {
    Vec4::new(x, y, z, w).into()
}

/// `layer_sizes` are those of the mask's and the noise's textures. Programs are shared, so what is off is set too.
pub(super) fn add(draw: &Draw, layer_sizes: &[Option<[u32; 2]>; 3], uniforms: &mut Uniforms) {
    let plain = ParticleMaterial::default();
    let material = draw.material.as_ref().unwrap_or(&plain);
    let repeats = [0, 1].map(|axis| {
        let moves = material.scroll[axis] != 0.0 || material.random_offset[axis] != 0.0;
        let is_file = draw.mode == Mode::Mesh && draw.geometry.is_none();
        let is_tiled = axis == 1 && draw.trail.tile_length.is_some();
        f32::from(moves || is_file || is_tiled || material.tiling[axis] != 1.0)
    });
    let erosion = material.erosion.as_ref();
    uniforms.extend([
        ("is_mesh_lit", draw.is_lit().into()),
        ("texture_mapping", joined(material.tiling, material.scroll)),
        ("texture_options", joined(material.random_offset, repeats)),
        ("border_fades", joined(material.fade_u, material.fade_v)),
        (
            "erosion_widths",
            erosion.map_or(Vec2::ZERO, |it| Vec2::new(it.feather, it.edge_width)).into(),
        ),
        (
            "erosion_light",
            erosion.map_or(Vec4::ZERO, |it| it.edge_color.0.into()).truncate().into(),
        ),
        ("most_distortion", draw.distortion.unwrap_or(0.1).into()),
        ("normal_texels", UVec2::from(layer_sizes[2].unwrap_or_default()).as_vec2().into()),
        ("has_ramp", material.ramp.is_some().into()),
        ("fresnel_power", material.fresnel.as_ref().map_or(0.0, |it| it.power).into()),
    ]);
    let names = [
        ["mask_texels", "mask_mapping", "mask_options"],
        ["noise_texels", "noise_mapping", "noise_options"],
    ];
    for (([texels, mapping, options], (_, layer)), size) in
        names.into_iter().zip(material.layers()).zip(layer_sizes)
    {
        uniforms.push((texels, UVec2::from(size.unwrap_or_default()).as_vec2().into()));
        if let Some(layer) = layer {
            uniforms.push((mapping, joined(layer.tiling, layer.scroll)));
            uniforms.push((options, joined(layer.random_offset, [layer.strength, layer.warp])));
        }
    }
    if let Some(fresnel) = &material.fresnel {
        uniforms.push(("fresnel_centre", Vec4::from(fresnel.center.0).into()));
        uniforms.push(("fresnel_rim", Vec4::from(fresnel.rim.0).into()));
    }
    if let Some(ramp) = &material.ramp {
        add_ramp(ramp, uniforms);
    }
}

fn add_ramp(Gradient(keys): &Gradient, uniforms: &mut Uniforms) {
    let (mut starts, mut slopes, mut rises) = ([0.0; 8], [0.0; 8], [[0.0; 4]; 8]);
    for (index, [(start, from), (end, to)]) in keys.array_windows().take(8).enumerate() {
        (starts[index], slopes[index]) = (*start, 1.0 / (end - start).max(1e-20));
        rises[index] = (Vec4::from(to.0) - Vec4::from(from.0)).into();
    }
    uniforms.extend([
        ("ramp_first", Vec4::from(keys[0].1.0).into()),
        ("ramp_low_starts", Vec4::from_slice(&starts).into()),
        ("ramp_high_starts", Vec4::from_slice(&starts[4..]).into()),
        ("ramp_low_slopes", Vec4::from_slice(&slopes).into()),
        ("ramp_high_slopes", Vec4::from_slice(&slopes[4..]).into()),
        ("ramp_low_rises", Mat4::from_cols_slice(rises.as_flattened()).into()),
        ("ramp_high_rises", Mat4::from_cols_slice(rises[4..].as_flattened()).into()),
    ]);
}
