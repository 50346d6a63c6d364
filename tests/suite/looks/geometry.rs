//! Generated geometry, and the colours and textures of meshes.

use std::f64::consts::PI;

use base64::Engine as _;
use emberglow::glam::DVec2;
use serde_json::json;

use super::{Both, area, assert_color, at, centre, flat, one, png, with_textures};
use crate::engine::assert_near;

#[test]
fn generated_shapes_have_their_areas_as_their_radii_change() {
    let both = Both::new();
    let shape = |geometry: &str, keys: &str| {
        both.halfway(&format!("mode = 'mesh', geometry = {{ {geometry} }}, {keys}"))
    };
    let facing_us = "rotation_3d.x = 90";
    let ring = shape(
        "type = 'ring', radius = [1, 2], inner_radius = [0, 2], segments = [128, 1]",
        facing_us,
    );
    assert_near(area(&ring), PI * (1.5 * 1.5 - 1.0), 0.04);
    let quarter = shape("type = 'ring', radius = 1.5, arc = 90", facing_us);
    assert!(centre(&quarter).abs_diff_eq(DVec2::splat(2.0 / PI), 0.02), "{}", centre(&quarter));

    // Both sides add their light, unless only the front is drawn.
    let tube = "type = 'cylinder', radius = 1, top_radius = [1, 0], height = 1.5";
    assert_near(area(&shape(tube, "rotation_3d.x = 0")), 2.0 * 1.5 * 1.5, 0.05);
    let front = "rotation_3d.x = 0, two_sided = false";
    assert_near(area(&shape(tube, front)), 1.5 * 1.5, 0.03);
    assert_near(centre(&shape("type = 'cone', height = 1.5", front)).y, 1.0, 0.02);
    let funnel = "type = 'cylinder', profile = [1, 0, 1], segments = [32, 2]";
    assert_near(area(&shape(funnel, front)), 1.0, 0.03);
    let dome = shape("type = 'dome', radius = 1.5", front);
    assert_near(area(&dome), PI * 1.5 * 1.5 / 2.0, 0.04);
    assert_near(centre(&dome).y, 2.0 / PI, 0.02);

    // u runs anticlockwise from +x, and v outwards.
    let mapped = shape(
        "type = 'ring', radius = 2",
        "rotation_3d.x = 90, texture = 'quarters.png', two_sided = false",
    );
    assert_color(at(&mapped, 0.0, 1.5), [1.0, 0.0, 0.0]);
    assert_color(at(&mapped, 0.0, 0.6), [0.0, 0.0, 1.0]);
    assert_color(at(&mapped, 0.0, -1.5), [0.0, 1.0, 0.0]);

    // A Fresnel rim follows the normal: of a sphere, and of a cone whose side leans by 45 degrees.
    let rim = format!("{front}, material.fresnel.power = 1");
    let ball = shape("type = 'dome', radius = 1.5, angle = 180, segments = [64, 32]", &rim);
    assert_near(at(&ball, 1.2, 0.0).x, 1.0 - (1.0 - (1.225f64 / 1.5).powi(2)).sqrt(), 0.01);
    let cone = shape("type = 'cone', radius = 1.5, height = 1.5, segments = [64, 16]", &rim);
    assert_near(at(&cone, 0.0, 1.0).x, 1.0 - 0.5f64.sqrt(), 0.01);
}

#[test]
fn a_mesh_takes_its_files_coordinates_colours_and_textures() {
    let base64 =
        |bytes: &[u8]| format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    let floats: [&[f32]; 3] = [
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 1.0, 2.0, 0.0],
        &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0],
        &[0.5; 12],
    ];
    let accessor = |offset: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": kind});
    let strip = |material: u32, attributes| json!({"primitives": [{"mode": 5, "material": material, "attributes": attributes}]});
    // The left half is green above red, and the right half has no texture.
    let gltf = json!({
        "asset": {}, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"mesh": 1, "translation": [1, 0, 0]}],
        "meshes": [strip(0, json!({"POSITION": 0, "TEXCOORD_0": 1})), strip(1, json!({"POSITION": 0, "COLOR_0": 2}))],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
            {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}},
        ],
        "textures": [{"source": 0}],
        "images": [{"uri": base64(&png(4, &[[[0, 255, 0, 255]; 8], [[255, 0, 0, 255]; 8]].concat()))}],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2"), accessor(80, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 128}],
        "buffers": [{"uri": base64(bytemuck::cast_slice(&floats.concat()))}],
    });
    // It faces away, and has its texture upside down.
    let obj = "v 0 0 0 1 1 0\nv 0 1 0 1 1 0\nv 1 1 0 1 1 0\nv 1 0 0 1 1 0\nvt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3 4/4";
    let both = Both::new();
    let drawn = |keys: &str| {
        let draw = format!("mode = 'mesh', size = 2, lit = false, rotation_3d.x = 0, {keys}");
        let file = with_textures(&flat(&one("", &draw))).with("a.gltf", gltf.to_string());
        both.light(&file.with("a.obj", obj), 0)
    };
    let colored = drawn("mesh = 'a.gltf', mesh_colors = true");
    assert_color(at(&colored, -0.5, 0.6), [0.0, 1.0, 0.0]);
    assert_color(at(&colored, -0.5, -0.6), [1.0, 0.0, 0.0]);
    assert_color(at(&colored, 0.5, 0.0), [0.5, 0.25, 0.0]);
    assert_color(at(&drawn("mesh = 'a.gltf'"), 0.5, 0.0), [1.0; 3]);

    let keys = "mesh = 'a.obj', texture = 'quarters.png', mesh_colors = true, blend = 'additive'";
    assert_eq!(area(&drawn(keys)), 0.0);
    assert_color(at(&drawn(&format!("{keys}, two_sided = true")), 0.5, 0.5), [1.0, 1.0, 0.0]);
}

#[test]
fn the_front_of_a_transparent_mesh_covers_its_back() {
    // The half of the tube that is towards +z is green, and the other is red.
    let tube = "mode = 'mesh', geometry = { type = 'cylinder', height = 2 }, texture = 'quarters.png', blend = 'alpha', color = [[1, 1, 1, 0.5]]";
    let both = Both::new();
    for (turn, expected) in [(0, [0.25, 0.5, 0.0]), (180, [0.5, 0.25, 0.0])] {
        assert_color(
            at(&both.halfway(&format!("{tube}, rotation_3d.y = {turn}")), 0.0, 1.5),
            expected,
        );
    }
}
