//! Models from glTF: their materials, their skins, and the particles that are born on them.

use base64::Engine as _;
use emberglow::glam::{Quat, Vec2};
use serde_json::{Value, json};

use super::*;

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

/// A unit square that faces +z. Its top follows a joint at (0, 1, 0), which "bend" turns by a right angle in a second.
fn square(material: Value, textures: &[&[[u8; 4]]]) -> Value {
    let floats = |values: &[f32]| bytemuck::cast_slice(values).to_vec();
    let binds = [Vec3::ZERO, Vec3::NEG_Y]
        .map(|to| emberglow::glam::Mat4::from_translation(to).to_cols_array());
    let turns = [0.0, 90f32].map(|angle| Quat::from_rotation_z(angle.to_radians()).to_array());
    let arrays = [
        ("VEC3", 4, 5126, floats(CORNERS.as_flattened())),
        ("VEC2", 4, 5126, floats(&[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0])),
        ("VEC4", 4, 5121, [[0, 1, 0, 0]; 4].concat()),
        (
            "VEC4",
            4,
            5126,
            floats(
                &[
                    [1.0, 0.0, 0.0, 0.0],
                    [1.0, 0.0, 0.0, 0.0],
                    [0.0, 1.0, 0.0, 0.0],
                    [0.5, 0.5, 0.0, 0.0],
                ]
                .concat(),
            ),
        ),
        ("MAT4", 2, 5126, floats(binds.as_flattened())),
        ("SCALAR", 2, 5126, floats(&[0.0, 1.0])),
        ("VEC4", 2, 5126, floats(turns.as_flattened())),
    ];
    let png = |texels: &&[[u8; 4]]| {
        let (image, mut bytes) = (
            image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()),
            std::io::Cursor::new(Vec::new()),
        );
        image.unwrap().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        json!({"uri": data_uri(bytes.get_ref())})
    };
    let each = |make: &dyn Fn(usize) -> Value| Value::from_iter((0..arrays.len()).map(make));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": [0, 1, 0]}],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": 4}],
        "meshes": [{"primitives": [{"mode": 5, "material": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3}}]}],
        "animations": [{"name": "bend", "samplers": [{"input": 5, "output": 6}], "channels": [{"sampler": 0, "target": {"node": 2, "path": "rotation"}}]}],
        "materials": [material],
        "samplers": [{"magFilter": 9728}],
        "textures": Value::from_iter((0..textures.len()).map(|index| json!({"source": index, "sampler": 0}))),
        "images": Value::from_iter(textures.iter().map(png)),
        "accessors": each(&|at| json!({"bufferView": at, "type": arrays[at].0, "count": arrays[at].1, "componentType": arrays[at].2})),
        "bufferViews": each(&|at| json!({"buffer": at, "byteLength": arrays[at].3.len()})),
        "buffers": each(&|at| json!({"uri": data_uri(&arrays[at].3), "byteLength": arrays[at].3.len()})),
    })
}

fn scene_of(model: &Value, before: &str, keys: &str) -> SceneFile {
    let text =
        format!("dt = 0.1\n{before}[[model]]\nname = 'square'\nfile = 'square.gltf'\n{keys}");
    SceneFile::new(&from_the_front(&text)).with("square.gltf", model.to_string())
}

fn unlit(color: Value) -> Value {
    json!({"pbrMetallicRoughness": color, "extensions": {"KHR_materials_unlit": {}}})
}

/// Linear blend skinning, by hand.
fn bent_corners(seconds: f32) -> [Vec2; 4] {
    let turned = Vec2::Y + Vec2::from_angle(seconds * 90f32.to_radians());
    [Vec2::ZERO, Vec2::X, Vec2::Y, turned.midpoint(Vec2::ONE)]
}

#[test]
fn a_skin_follows_its_animation_and_its_model_as_it_does_by_hand() {
    let keys = "animation = 'bend'\nscale = 1.5\nposition = [-1, -1.5, 0]\n";
    let mut engine =
        Engine::new(&scene_of(&square(unlit(json!({})), &[]), "picture.antialias = true\n", keys));
    for (frame, seconds) in [(0, 0.0), (4, 0.4), (19, 0.9)] {
        let [a, b, c, d] = bent_corners(seconds).map(|corner| corner * 1.5 + Vec2::new(-1.0, -1.5));
        let halves = [[a, b, c], [b, d, c]]
            .map(|[a, b, c]| (0.5 * (b - a).perp_dot(c - a), (a + b + c) / 3.0));
        let area = halves[0].0 + halves[1].0;
        let middle = (halves[0].1 * halves[0].0 + halves[1].1 * halves[1].0) / area;
        let light = engine.light(frame, SIZE);
        assert_near(light.sum().x / f64::from(UNIT * UNIT), area.into(), 0.02);
        assert!(
            light.centroid().as_vec2().distance(Vec2::new(2.0 + middle.x, 2.0 - middle.y) * UNIT)
                < 0.2
        );
    }
}

#[test]
fn textures_give_colour_holes_light_and_normals() {
    let interop = engine::interop();
    let sun = "light = { direction = [-1, 0, -1], ambient = [0, 0, 0] }\n";
    let sides = |material: Value, texels: &[[u8; 4]]| {
        let light =
            Engine::on(&interop, &scene_of(&square(material, &[texels]), sun, "")).light(0, SIZE);
        [light.at(45, 30), light.at(55, 30)]
    };
    let (texture, texels) = (json!({"index": 0}), [[188, 0, 0, 255], [0, 255, 0, 0]]);
    let [red, green] = [Vec4::new(0.503, 0.0, 0.0, 1.0), Vec4::new(0.0, 1.0, 0.0, 1.0)];
    let mut masked = unlit(json!({"baseColorTexture": texture}));
    masked["alphaMode"] = "MASK".into();
    let glowing = json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [1, 1, 1], "emissiveTexture": texture});
    for (material, expected) in [
        (unlit(json!({"baseColorTexture": texture})), [red, green]),
        (masked, [red, Vec4::ZERO]),
        (glowing, [red, green]),
    ] {
        let found = sides(material, &texels);
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 0.01)),
            "{found:?}"
        );
    }
    // These lean 45 degrees towards the sun, and away from it.
    let bumpy = json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "normalTexture": texture});
    let [towards, away] = sides(bumpy, &[[218, 128, 218, 255], [37, 128, 218, 255]]);
    assert_near(towards.x, 1.0, 0.03);
    assert_near(away.x, 0.0, 0.02);
}

#[test]
fn particles_are_born_on_a_moving_model_with_its_colours_and_velocity() {
    let model = square(
        unlit(json!({"baseColorTexture": {"index": 0}})),
        &[&[[255, 0, 0, 255], [0, 0, 255, 255]]],
    );
    let keys = "[[animate]]\nkey = 'model.square.position'\nkeys = [[0, [0, 0, 0]], [1, [0, 0, 2]]]\n\
        [[system]]\nemit = { shape = { type = 'model', name = 'square' }, rate = 2000, lifetime = 9, inherit_velocity = 1 }\n";
    let particles = engine::particles(&scene_of(&model, "", keys), 5);
    assert_eq!(particles.len(), 1000);
    for particle in &particles {
        assert!(
            particle.velocity.abs_diff_eq(Vec3::Z * 2.0, 1e-4)
                && (particle.position.z - 1.0).abs() < 1e-4,
            "{particle:?}"
        );
        assert_eq!(particle.color.x > 0.5, particle.position.x < 0.5, "{particle:?}");
    }
    let mean = particles.iter().map(|it| it.position).sum::<Vec3>() / 1000.0;
    assert!(mean.abs_diff_eq(Vec3::new(0.5, 0.5, 1.0), 0.03), "{mean}");
}

#[test]
fn a_model_dissolves_where_its_edge_gives_particles() {
    let keys = "[[animate]]\nkey = 'model.square.dissolve'\nkeys = [[0, 0], [1, 1]]\n\
        [[system]]\nemit = { shape = { type = 'model', name = 'square', edge = true }, rate = 2000, lifetime = 9, inherit_velocity = 1 }\ndraw.size = 0\n";
    let mut engine = Engine::new(&scene_of(&square(unlit(json!({})), &[]), "", keys));
    let (particles, light) = (engine.particles(5), engine.light(5, SIZE));
    assert_near(light.sum().x / f64::from(UNIT * UNIT), 0.5, 0.1);
    let on_what_is_left =
        particles.iter().filter(|it| red_at(&light, it.position.x, -it.position.y) > 0.0).count();
    assert!(on_what_is_left < particles.len() / 20, "{on_what_is_left} of {}", particles.len());
}

#[test]
fn what_a_model_or_a_light_cannot_have_is_named_with_its_place() {
    let good = square(unlit(json!({"baseColorTexture": {"index": 0}})), &[&[[255; 4]]]);
    let changed = |key: &str, value: Value| {
        let mut model = good.clone();
        model[key] = value;
        model
    };
    let lamps = "[[light.point]]\n".repeat(257);
    for (model, keys, expected) in [
        (
            changed("images", json!([{"uri": "gone.png"}])),
            "",
            ["square.gltf: its texture is needed", "gone.png"],
        ),
        (
            changed("extensionsRequired", json!(["KHR_materials_sheen"])),
            "",
            ["square.gltf: the file requires", "KHR_materials_sheen"],
        ),
        (
            changed("skins", json!([{"joints": vec![1; 1025]}])),
            "",
            ["square.gltf: a skin has 1025 joints", "1024"],
        ),
        (
            good.clone(),
            "animation = 'bent'",
            ["scene.toml:9: square.gltf has no animation", "`bend`"],
        ),
        (good.clone(), "scale = [1, 2]", ["scene.toml:9: `scale`", "three"]),
        (
            good.clone(),
            "[[system]]\nemit.shape = { type = 'model', name = 'sqare' }",
            ["scene.toml:10: `name`", "`square`"],
        ),
        (
            good.clone(),
            "[light]\nenvironment = 'square.gltf'",
            ["square.gltf: an environment", ".hdr"],
        ),
        (good.clone(), &lamps, ["scene.toml:", "256"]),
    ] {
        let scene = scene_of(&model, "", keys);
        let error = emberglow::Scene::load(scene.path())
            .and_then(|scene| scene.check())
            .unwrap_err()
            .to_string();
        assert!(expected.iter().all(|part| error.contains(part)), "{error}");
    }
}
