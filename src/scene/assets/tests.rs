use std::fs;

use super::*;
use crate::watch::Watch;

const SYSTEM: &str = "version = 1\n[[system]]
    emit = { file = 'cloud.csv' }
    draw = { mode = 'mesh', mesh = 'a.obj', size = 1 }
    force = [{ type = 'field', file = 'a.fga' }]
    collider = [
        { type = 'mesh', file = 'a.obj', resolution = 4, color = '#fff', scale = 1, bounce = 0.5 },
        { type = 'height_field', file = 'a.png', color = '#fff' },
        { type = 'sphere', color = '#fff', radius = 1 },
    ]
    update = 'a.cl'
    [[system]]
    draw.texture = 'a.png'";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn contents() -> [(&'static str, &'static [u8]); 5] {
    [
        ("cloud.csv", b"x,y,z\n1,2,3\n"),
        ("a.obj", TRIANGLE.as_bytes()),
        ("a.fga", b"1,1,1, 0,0,0, 1,1,1, 1,2,3,"),
        ("a.png", include_bytes!("../../../tests/scenes/hills.png")),
        ("a.cl", b"// nothing"),
    ]
}

/// The names of the assets that `new` does not share with `old`.
fn remade(old: &[Assets], new: &[Assets]) -> Vec<&'static str> {
    let addresses = |assets: &[Assets]| {
        let Assets { emission, physics, material, .. } = &assets[0];
        [
            ("cloud", Arc::as_ptr(emission).addr()),
            ("mesh", Arc::as_ptr(material.mesh.as_ref().unwrap()).addr()),
            ("vectors", Arc::as_ptr(&physics.forces[0]).addr()),
            ("distances", Arc::as_ptr(&physics.colliders[0]).addr()),
            ("heights", Arc::as_ptr(&physics.colliders[1]).addr()),
            ("model", Arc::as_ptr(&physics.solids[0].mesh).addr()),
            ("ground", Arc::as_ptr(&physics.solids[1].mesh).addr()),
            ("sphere", Arc::as_ptr(&physics.solids[2].mesh).addr()),
            ("texture", Arc::as_ptr(assets[1].material.texture.as_ref().unwrap()).addr()),
        ]
    };
    let pairs = addresses(old).into_iter().zip(addresses(new));
    pairs.filter(|(old, new)| old != new).map(|((name, _), _)| name).collect()
}

#[test]
fn only_what_an_edit_or_a_saved_file_changes_is_made_again_and_all_is_watched() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in contents() {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let file = folder.path().join("scene.toml");
    let scene = |text: &str| Scene::read("scene.toml", text, Some(&file), &[]).unwrap();
    let first = scene(SYSTEM).load_assets().unwrap();
    for (old, new, expected) in [
        ("size = 1", "size = 2", &[][..]),
        ("bounce = 0.5", "bounce = 0.1", &[]),
        ("#fff", "#f00", &[]),
        ("radius = 1", "radius = 2", &["sphere"]),
        ("resolution = 4", "resolution = 5", &["distances"]),
        ("scale = 1", "scale = 2", &["distances", "model"]),
        ("draw.texture", "draw.blend = 'premultiplied'\ndraw.texture", &["texture"]),
    ] {
        let edited = scene(&SYSTEM.replace(old, new)).reload_assets(&first).unwrap();
        assert_eq!(remade(&first, &edited), expected, "{new}");
    }

    let (second, mut watch) = Watch::record(|| scene(SYSTEM).reload_assets(&first).unwrap());
    fs::write(folder.path().join("a.obj"), TRIANGLE.replace("v 1 ", "v 1.5 ")).unwrap();
    fs::write(folder.path().join("a.cl"), "// something").unwrap();
    assert_eq!([(); 2].map(|()| watch.has_changed()), [false, true]);
    let third = scene(SYSTEM).reload_assets(&second).unwrap();
    assert_eq!(remade(&second, &third), ["mesh", "distances", "model"]);
    assert_eq!(third[0].custom.update.as_ref().unwrap().text, "// something");
}

#[test]
fn files_in_memory_are_reused_until_one_differs() {
    let scene = |cloud: &str| {
        let mut scene = Scene::parse(SYSTEM).unwrap();
        contents().into_iter().for_each(|(name, bytes)| scene.add_file(name, bytes).unwrap());
        scene.add_file("./cloud.csv", cloud).unwrap();
        scene
    };
    let (first, watch) = Watch::record(|| scene("x,y,z\n4,5,6").load_assets().unwrap());
    assert!(watch.is_empty());
    assert_eq!(remade(&first, &scene("x,y,z\n4,5,6").reload_assets(&first).unwrap()), [""; 0]);
    let other = scene("x,y,z\n7,8,9").reload_assets(&first).unwrap();
    assert_eq!(other[0].emission.cloud.as_ref().unwrap().positions[0].x, 7.0);
}

#[test]
fn a_gltf_file_finds_its_buffer_in_memory() {
    let text = "version = 1\n[[system]]\nemit.shape = { type = 'mesh', file = '../models/a.gltf' }";
    let mut scene = Scene::parse(text).unwrap();
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "../data/a%20b.bin", "byteLength": 36}]}"#;
    let corners = [0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0, 0.0f32];
    scene.add_file("../models/a.gltf", gltf).unwrap();
    scene.add_file("../data/a b.bin", corners.map(f32::to_le_bytes).concat()).unwrap();
    let assets = scene.load_assets().unwrap();
    let positions = &assets[0].emission.mesh.as_ref().unwrap().positions;
    assert_eq!(bytemuck::cast_slice::<_, f32>(positions), corners);
}
