use std::collections::HashMap;
use std::f32::consts::PI;

use base64::Engine;
use glam::Vec3;
use serde_json::{Value, json};

use super::*;

fn mesh(name: &str, contents: impl AsRef<[u8]>) -> Result<Mesh> {
    with_file(name, contents, read_mesh)
}

fn faces(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|corners| corners.map(|index| mesh.positions[index as usize]))
}

/// Normal to the face, and as long as its area.
fn area([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

#[test]
fn generated_meshes_are_closed_and_face_outwards() {
    let torus = 2.0 * PI * PI * 0.35 * 0.15 * 0.15;
    for (mesh, volumes) in [
        (Mesh::cube(), 0.9999..1.0001),
        (Mesh::sphere(), 0.95 * PI / 6.0..PI / 6.0),
        (Mesh::torus(), 0.95 * torus..torus),
        (Mesh::rock(), 0.15..0.5),
    ] {
        let volume: f32 = faces(&mesh).map(|face| face[0].dot(area(face)) / 3.0).sum();
        assert!(volumes.contains(&volume), "{volume}");
        let reach = mesh.positions.iter().map(|p| p.abs().max_element()).fold(0.0, f32::max);
        assert!((0.45..0.56).contains(&reach), "{reach}");
        let mut edges = HashMap::new();
        for (face, corners) in faces(&mesh).zip(&mesh.triangles) {
            let bits = face.map(|point| point.to_array().map(f32::to_bits));
            for at in 0..3 {
                let normal = mesh.normals[corners[at] as usize];
                assert!(normal.is_normalized() && normal.dot(area(face).normalize()) > 0.9);
                *edges.entry((bits[at], bits[(at + 1) % 3])).or_insert(0) += 1;
            }
        }
        assert!(edges.keys().all(|&(a, b)| edges.get(&(b, a)) == Some(&1)));
    }
}

const SQUARE: &str = "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvn 0 0 2\n";

#[test]
fn every_way_to_write_a_face_gives_the_same_mesh() {
    let expected = Mesh {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y],
        normals: vec![Vec3::Z; 4],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        attributes: Vec::new(),
    };
    for face in [
        "f 1 2 3 4 # a square",
        "f 1/1/1 2/1/1 3//1 4/1",
        "f -4 -3 \\\n -2 -1",
        "o a\nf 1 2 3\nf 1 1 2\nl 1 2\ng b\nvn nan nan nan\nf 1//2 3//2 4//2",
    ] {
        let text = format!("{SQUARE}{face}\n");
        let typed = format!("\u{feff}{}", text.to_uppercase().replace('\n', "\r\n"));
        assert_eq!(mesh("a.obj", &text).unwrap(), expected, "{face}");
        assert_eq!(mesh("a.OBJ", typed).unwrap(), expected, "{face}");
    }
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let outline = "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\n";
    for (face, facing) in [("f 1 2 3 4 5 6", Vec3::NEG_Y), ("f 1 6 5 4 3 2", Vec3::Y)] {
        let mesh = mesh("a.obj", format!("{outline}{face}")).unwrap();
        assert_eq!(faces(&mesh).map(|face| area(face).length()).sum::<f32>(), 3.0);
        assert!(mesh.normals.iter().all(|normal| *normal == facing));
    }
}

#[test]
fn missing_normals_are_smooth_on_curves_and_flat_at_edges() {
    let sphere = Mesh::sphere();
    let points = sphere.positions.iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
    let triangles = sphere.triangles.iter().map(|t| t.map(|index| index + 1));
    let text: String =
        points.chain(triangles.map(|[a, b, c]| format!("f {a} {b} {c}\n"))).collect();
    let loaded = mesh("a.obj", text).unwrap();
    assert_eq!(loaded.positions.len(), sphere.positions.len());
    assert!(loaded.positions.iter().zip(&loaded.normals).all(|(p, n)| p.dot(*n) > 0.499));
    let folded = mesh("a.obj", format!("{SQUARE}v 0 0 1\nf 1 2 4\nf 1 4 5")).unwrap();
    assert_eq!(folded.normals, [[Vec3::Z; 3], [Vec3::X; 3]].concat());
}

#[test]
fn obj_errors_name_their_line() {
    for (line, words) in [
        ("f 1 2 5", "`5` is not one of the 4"),
        ("f 0 1 2", "count from 1"),
        ("f 1 2 -5", "`-5`"),
        ("f 1//2 2//1 3//1", "`vn`"),
        ("f 1 2", "2 corners"),
        ("v 1 2", "three numbers"),
        ("v 1 nan 2", "not a finite"),
        ("v 1 1e30 2", "within"),
    ] {
        assert_refused(mesh("a.obj", format!("{SQUARE}{line}")), &["a.obj:8", words]);
    }
    assert_refused(mesh("a.obj", SQUARE), &["a.obj", "no triangle"]);
    assert_refused(mesh("a.fbx", SQUARE), &["a.fbx", ".obj, .gltf and .glb"]);
}

/// A triangle with each position followed by its normal, and then its indices.
fn triangle_buffer() -> Vec<u8> {
    let numbers =
        [Vec3::X, Vec3::Y, Vec3::Z].map(|p| [p, Vec3::ONE.normalize()].map(<[f32; 3]>::from));
    let floats = numbers.as_flattened().as_flattened().iter().flat_map(|n| n.to_le_bytes());
    floats.chain([0, 0, 1, 0, 2, 0, 0, 0]).collect()
}

/// The triangle is mirrored and stretched by its node, and moved by that node's parent.
fn document() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [0, 0, 5], "children": [1]}, {"scale": [-2, 1, 1], "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [
            {"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126},
            {"bufferView": 0, "byteOffset": 12, "count": 3, "type": "VEC3", "componentType": 5126},
            {"bufferView": 1, "count": 3, "type": "SCALAR", "componentType": 5123},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 72, "byteStride": 24},
            {"buffer": 0, "byteOffset": 72, "byteLength": 6},
        ],
        "buffers": [{"byteLength": 80}],
    })
}

fn glb(document: &Value) -> Vec<u8> {
    glb_of(&[(b"JSON", document.to_string().into()), (b"BIN\0", triangle_buffer())])
}

fn glb_of(chunks: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let mut bytes = b"glTF\x02\0\0\0size".to_vec();
    for (kind, contents) in chunks {
        let padding = vec![b' '; contents.len().wrapping_neg() % 4];
        bytes.extend(((contents.len() + padding.len()) as u32).to_le_bytes());
        bytes.extend([&kind[..], contents, &padding].concat());
    }
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    bytes
}

fn with_uri(uri: &str) -> String {
    let mut document = document();
    document["buffers"][0]["uri"] = uri.into();
    format!("\u{feff}{document:#}")
}

#[test]
fn gltf_nodes_move_positions_and_turn_normals() {
    let loaded = mesh("a.glb", glb(&document())).unwrap();
    let expected = [Vec3::new(-2.0, 0.0, 5.0), Vec3::new(0.0, 0.0, 6.0), Vec3::new(0.0, 1.0, 5.0)];
    assert_eq!(faces(&loaded).collect::<Vec<_>>(), [expected]);
    assert!(loaded.normals.iter().all(|n| n.abs_diff_eq(area(expected).normalize(), 1e-6)));

    let encoded = base64::prelude::BASE64_STANDARD.encode(triangle_buffer());
    let embedded = with_uri(&format!("data:application/octet-stream;base64,{encoded}"));
    assert_eq!(mesh("a.gltf", &embedded).unwrap(), loaded);
    let extended = glb_of(&[(b"JSON", embedded.into()), (b"ACME", vec![7; 4])]);
    assert_eq!(mesh("a.glb", extended).unwrap(), loaded);
    with_file("a.gltf", with_uri("a%20b.bin"), |path| {
        assert_refused(read_mesh(path), &["a.gltf", "a b.bin"]);
        std::fs::write(path.with_file_name("a b.bin"), triangle_buffer()).unwrap();
        assert_eq!(read_mesh(path).unwrap(), loaded);
    });
}

#[test]
fn gltf_strips_and_sparse_arrays_are_read() {
    let mut document = document();
    document["nodes"] = json!([{"mesh": 0}]);
    document["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": 0}, "mode": 5}]);
    document["accessors"][0] = json!({"count": 4, "type": "VEC3", "componentType": 5126, "sparse": {
        "count": 3, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0},
    }});
    let loaded = mesh("a.glb", glb(&document)).unwrap();
    let expected = [[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Y, Vec3::ZERO, Vec3::Z]];
    assert_eq!(faces(&loaded).collect::<Vec<_>>(), expected);
}

#[test]
fn gltf_errors_are_named() {
    for (pointer, value, words) in [
        ("/nodes/0/children/0", json!(0), "cycle"),
        ("/nodes/1/mesh", json!(7), "no mesh 7"),
        ("/nodes/1/scale/0", json!(1e30), "within"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "no accessor 9"),
        ("/accessors/0/count", json!(0), "not there"),
        ("/accessors/0/count", json!(4), "truncated"),
        ("/accessors/0/count", json!(u64::MAX), "simplify"),
        ("/accessors/0/type", json!("VEC2"), "not VEC3"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "truncated"),
    ] {
        let mut document = document();
        *document.pointer_mut(pointer).unwrap() = value;
        assert_refused(mesh("a.glb", glb(&document)), &["a.glb", words]);
    }
    let mut compressed = document();
    compressed["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_refused(mesh("a.glb", glb(&compressed)), &["without compression"]);
    assert_refused(mesh("a.gltf", "{\n\"asset\": ["), &["a.gltf:2"]);
}

#[test]
fn damage_is_survived() {
    let bytes = glb(&document());
    survives_damage("a.glb", &bytes, read_mesh);
    for len in 0..bytes.len() as u32 {
        // Cut short, with a header that agrees.
        let mut cut = bytes[..len.max(12) as usize].to_vec();
        cut[8..12].copy_from_slice(&len.to_le_bytes());
        assert_refused(mesh("a.glb", cut), &["a.glb"]);
    }
    survives_damage("a.obj", format!("{SQUARE}f 1//1 2/1 4 -2\n").as_bytes(), read_mesh);
}
