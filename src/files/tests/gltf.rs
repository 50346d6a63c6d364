//! glTF's poses and extensions, against the specification's formulas.

use std::f32::consts::FRAC_1_SQRT_2;

use base64::Engine;
use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::{Value, json};

use super::*;

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];
const QUARTER_TURN_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const F32: u32 = 5126;

/// A file that starts as one node with `TRIANGLE`. Each array has a buffer of its own.
#[derive(Clone)]
struct Model(Value);

impl Model {
    fn new() -> Self {
        let mut model = Self(json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [], "bufferViews": [], "buffers": [],
        }));
        model.floats("VEC3", &TRIANGLE.map(<[f32; 3]>::from));
        model
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.0[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let buffer = self.push("buffers", json!({"uri": uri, "byteLength": bytes.len()}));
        self.push("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}))
    }

    fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, elements: &[T]) -> usize {
        let (view, count) = (self.view(bytemuck::cast_slice(elements)), elements.len());
        let accessor =
            json!({"bufferView": view, "count": count, "type": kind, "componentType": component});
        self.push("accessors", accessor)
    }

    fn floats<const N: usize>(&mut self, kind: &str, elements: &[[f32; N]]) -> usize
    where
        [f32; N]: bytemuck::Pod,
    {
        self.accessor(kind, F32, elements)
    }

    fn normalized<T: bytemuck::Pod>(
        &mut self,
        kind: &str,
        component: u32,
        elements: &[T],
    ) -> usize {
        let index = self.accessor(kind, component, elements);
        self.0["accessors"][index]["normalized"] = true.into();
        index
    }

    /// An accessor of zeros, which takes no bytes.
    fn zeros(&mut self, kind: &str, count: u64) -> usize {
        self.push("accessors", json!({"count": count, "type": kind, "componentType": F32}))
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.0["meshes"][0]["primitives"][0]
    }

    fn attribute(&mut self, name: &str, accessor: usize) {
        self.primitive()["attributes"][name] = accessor.into();
    }

    fn instance(&mut self, attributes: Value) {
        self.0["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    }

    /// With the top-level keys of `changes` replaced.
    fn with(mut self, changes: Value) -> Self {
        self.0.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self
    }

    fn read(&self) -> Result<Mesh> {
        with_file("a.gltf", self.0.to_string(), read_mesh)
    }

    fn warnings(&self) -> Vec<String> {
        let read = |path: &Path| crate::files::read_mesh(&AssetSource::default(), path).unwrap().1;
        with_file("a.gltf", self.0.to_string(), read)
    }

    #[track_caller]
    fn assert_triangles(&self, expected: &[[Vec3; 3]]) {
        let mesh = self.read().unwrap();
        let corners = mesh.triangles.as_flattened().iter().map(|&at| mesh.positions[at as usize]);
        let (corners, expected) = (Vec::from_iter(corners), expected.as_flattened());
        let is_near = corners.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-4));
        assert!(is_near && corners.len() == expected.len(), "{corners:?} is not {expected:?}");
    }
}

fn moved(by: Vec3) -> [Vec3; 3] {
    TRIANGLE.map(|corner| corner + by)
}

/// Every vertex follows node 1, which is a child of the mesh's node.
fn rigged() -> Model {
    let mut model = Model::new().with(json!({
        "nodes": [{"mesh": 0, "skin": 0, "children": [1]}, {}],
        "skins": [{"joints": [1]}],
    }));
    let joints = model.accessor("VEC4", U8, &[[0u8; 4]; 3]);
    let weights = model.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    model.attribute("JOINTS_0", joints);
    model.attribute("WEIGHTS_0", weights);
    model
}

#[test]
fn a_skin_undoes_the_scale_and_the_turn_of_an_armature() {
    let mut model = rigged();
    let armature = Mat4::from_rotation_z(90f32.to_radians()) * Mat4::from_scale(Vec3::splat(0.01));
    model.0["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    model.0["nodes"][0]["rotation"] = json!(QUARTER_TURN_ABOUT_Z);
    let inverse_binds = model.floats("MAT4", &[armature.inverse().to_cols_array()]);
    model.0["skins"][0]["inverseBindMatrices"] = inverse_binds.into();
    model.assert_triangles(&[TRIANGLE]);
}

#[test]
fn joints_place_a_skinned_mesh_and_its_node_does_not() {
    let nodes =
        json!([{"mesh": 0, "skin": 0, "translation": [7, 0, 0]}, {"translation": [0, 0, 2]}]);
    // The joint is not even in the scene.
    let mut model = rigged().with(json!({"nodes": nodes}));
    model.assert_triangles(&[moved(2.0 * Vec3::Z)]);
    model.primitive()["attributes"] = json!({"POSITION": 0});
    model.assert_triangles(&[moved(7.0 * Vec3::X)]);
}

#[test]
fn a_joint_turns_normals_and_a_mirrored_one_keeps_the_front() {
    let mut model = rigged();
    let normals = model.floats("VEC3", &[[0.6, 0.0, 0.8]; 3]);
    model.attribute("NORMAL", normals);
    model.0["nodes"][1]["scale"] = json!([-1, 1, 1]);
    model.assert_triangles(&[[Vec3::ZERO, Vec3::Y, Vec3::NEG_X]]);
    assert!(
        model.read().unwrap().normals.iter().all(|n| n.abs_diff_eq(vec3(-0.6, 0.0, 0.8), 1e-6))
    );
}

#[test]
fn a_vertex_with_no_weight_follows_its_first_joint() {
    let mut model = rigged();
    let (joints, weights) =
        (model.accessor("VEC4", U8, &[[0u8, 9, 9, 9]; 3]), model.zeros("VEC4", 3));
    model.attribute("JOINTS_0", joints);
    model.attribute("WEIGHTS_0", weights);
    model.0["nodes"][1]["translation"] = json!([0, 0, 2]);
    model.assert_triangles(&[moved(2.0 * Vec3::Z)]);
}

#[test]
fn random_skeletons_move_morphed_vertices_by_the_weighted_mean_of_eight_joints() {
    let mut random = fastrand::Rng::with_seed(3);
    let vector =
        |random: &mut fastrand::Rng| Vec3::from_array([(); 3].map(|()| random.f32() - 0.5));
    for _ in 0..20 {
        let mut model = Model::new();
        let mut nodes = vec![json!({"mesh": 0, "skin": 0, "children": [1], "weights": [0.5]})];
        // A chain, as steps that are applied to a point one after another.
        let bones = [(); 8]
            .map(|()| (vector(&mut random), Quat::from_scaled_axis(vector(&mut random) / 4.0)));
        for (at, (offset, turn)) in bones.iter().enumerate() {
            let children = Vec::from_iter((at < 7).then_some(at + 2));
            nodes.push(json!({"translation": offset.to_array(), "rotation": turn.to_array(), "children": children}));
        }
        let binds = [(); 8].map(|()| vector(&mut random));
        let inverse_binds =
            model.floats("MAT4", &binds.map(|at| Mat4::from_translation(-at).to_cols_array()));
        let weights = [(); 3].map(|()| [(); 8].map(|()| random.u16(..)));
        for set in 0..2 {
            let joints =
                model.accessor("VEC4", U16, &[[0, 1, 2, 3].map(|at| (4 * set + at) as u16); 3]);
            let shares =
                model.normalized("VEC4", U16, &weights.map(|all| all.as_chunks::<4>().0[set]));
            model.attribute(&format!("JOINTS_{set}"), joints);
            model.attribute(&format!("WEIGHTS_{set}"), shares);
        }
        let bulge = vector(&mut random);
        let target = model.floats("VEC3", &[bulge.to_array(); 3]);
        model.primitive()["targets"] = json!([{"POSITION": target}]);
        let skin = json!({"joints": Vec::from_iter(1..=8), "inverseBindMatrices": inverse_binds});

        let expected = [0, 1, 2].map(|vertex| {
            let total: f32 = weights[vertex].map(f32::from).iter().sum();
            let pull = |joint: usize| {
                let local = TRIANGLE[vertex] + bulge / 2.0 - binds[joint];
                let world =
                    bones[..=joint].iter().rfold(local, |at, &(offset, turn)| offset + turn * at);
                world * f32::from(weights[vertex][joint]) / total
            };
            (0..8).map(pull).sum()
        });
        model.with(json!({"nodes": nodes, "skins": [skin]})).assert_triangles(&[expected]);
    }
}

#[test]
fn morph_weights_are_the_nodes_or_else_the_meshs_or_else_zero() {
    let mut model = Model::new();
    let lift = model.floats("VEC3", &[[0.0, 0.0, 5.0]; 3]);
    // Only the second vertex moves.
    let (indices, values) = (model.view(&[1]), model.view(bytemuck::bytes_of(&[4f32, 0.0, 0.0])));
    let stretch = model.zeros("VEC3", 3);
    model.0["accessors"][stretch]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values},
    });
    let (normals, tilt) =
        (model.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]), model.floats("VEC3", &[[0.75, 0.0, 0.0]; 3]));
    model.attribute("NORMAL", normals);
    model.primitive()["targets"] =
        json!([{"POSITION": lift, "NORMAL": tilt}, {"POSITION": stretch}]);
    model.assert_triangles(&[TRIANGLE]);

    model.0["meshes"][0]["weights"] = json!([1, 0]);
    model.assert_triangles(&[moved(5.0 * Vec3::Z)]);
    assert!(model.read().unwrap().normals[0].abs_diff_eq(vec3(0.6, 0.0, 0.8), 1e-6));

    model.0["nodes"][0]["weights"] = json!([-0.2, 0.5]);
    model.assert_triangles(&[[vec3(0.0, 0.0, -1.0), vec3(3.0, 0.0, -1.0), vec3(0.0, 1.0, -1.0)]]);
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut model = Model::new();
    let translations = model.floats("VEC3", &[[0.0; 3], [10.0, 0.0, 0.0]]);
    model.instance(json!({"TRANSLATION": translations}));
    model.assert_triangles(&[TRIANGLE, moved(10.0 * Vec3::X)]);

    let rotations = model.normalized("VEC4", I16, &[[0i16, 0, 0, 32767], [0, 0, 23170, 23170]]);
    let scales = model.floats("VEC3", &[[-1.0, 1.0, 1.0], [3.0, 1.0, 1.0]]);
    model.instance(json!({"TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales}));
    model.0["nodes"][0]["scale"] = json!([2, 2, 2]);
    let mirrored = [Vec3::ZERO, vec3(0.0, 2.0, 0.0), vec3(-2.0, 0.0, 0.0)];
    let turned = [vec3(20.0, 0.0, 0.0), vec3(20.0, 6.0, 0.0), vec3(18.0, 0.0, 0.0)];
    model.assert_triangles(&[mirrored, turned]);
    assert_eq!(model.warnings(), [""; 0]);
}

#[test]
fn quantized_positions_are_whole_numbers_or_fractions() {
    fn check<T: bytemuck::Pod + Default>(
        component: u32,
        [low, high]: [T; 2],
        expected: [[f32; 2]; 2],
    ) {
        let zero = T::default();
        let mut model = Model::new().with(json!({"extensionsRequired": ["KHR_mesh_quantization"]}));
        // Padded to four numbers, as the specification's alignment needs.
        let corners = [[low, zero, zero, high], [high, zero, zero, high], [zero, high, zero, high]];
        let index = model.accessor("VEC3", component, &corners);
        model.0["bufferViews"][index]["byteStride"] = size_of::<[T; 4]>().into();
        model.attribute("POSITION", index);
        for (is_normalized, [low, high]) in [false, true].into_iter().zip(expected) {
            model.0["accessors"][index]["normalized"] = is_normalized.into();
            model.assert_triangles(&[[low * Vec3::X, high * Vec3::X, high * Vec3::Y]]);
        }
    }
    check(I8, [i8::MIN, i8::MAX], [[-128.0, 127.0], [-1.0, 1.0]]);
    check(U8, [51, u8::MAX], [[51.0, 255.0], [0.2, 1.0]]);
    check(I16, [i16::MIN, i16::MAX], [[-32768.0, 32767.0], [-1.0, 1.0]]);
    check(U16, [13107, u16::MAX], [[13107.0, 65535.0], [0.2, 1.0]]);
}

#[test]
fn parts_that_are_not_used_change_nothing() {
    let pointer =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/a"}}});
    let hidden =
        json!({"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}});
    for changes in [
        json!({"scene": 0, "scenes": [{"nodes": [0]}, {"name": "Scene.001"}]}),
        json!({"scenes": [{}, {"nodes": [0]}]}),
        json!({"scenes": []}),
        json!({"scene": 0.0, "nodes": [{"mesh": 0e0}, {"mesh": 0, "children": [9]}]}),
        json!({"nodes": [{"mesh": 0, "children": [1]}, hidden, {"mesh": 0}]}),
        json!({"animations": [{"channels": [{"sampler": 0, "target": pointer}]}]}),
        json!({"extensionsRequired": ["KHR_materials_unlit", "KHR_texture_basisu", "KHR_animation_pointer"]}),
        json!({"extensionsRequired": ["EXT_texture_webp"], "textures": [{"extensions": {"EXT_texture_webp": {}}}]}),
        json!({"extensionsRequired": ["ACME_mesh_paint"], "materials": [{"extensions": {"ACME_mesh_paint": {}}}]}),
        json!({"nodes": [{"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}]}),
        json!({"extensionsUsed": ["EXT_meshopt_compression", "VRM"], "cameras": [{"type": "ACME_fisheye"}]}),
        json!({"images": [{"uri": "gone.png"}], "extras": [null]}),
    ] {
        let model = Model::new().with(changes.clone());
        assert_eq!(model.read().unwrap(), Model::new().read().unwrap(), "{changes}");
        assert_eq!(model.warnings(), [""; 0], "{changes}");
    }
}

#[test]
fn an_ignored_extension_that_may_change_the_geometry_is_named() {
    let mut models = Vec::from_iter(
        [
            "/nodes/0",
            "/meshes/0",
            "/meshes/0/primitives/0",
            "/accessors/0",
            "/bufferViews/0",
            "/buffers/0",
            "/skins/0",
        ]
        .map(|object| {
            let mut model = rigged();
            model.0.pointer_mut(object).unwrap()["extensions"] = json!({"ACME_warp": {}});
            (model, "`ACME_warp`")
        }),
    );
    models.push((Model::new().with(json!({"extensionsRequired": ["ACME_warp"]})), "`ACME_warp`"));
    models.push((Model::new().with(json!({"extensionsUsed": ["CESIUM_RTC"]})), "`CESIUM_RTC`"));
    let mut crowd = rigged();
    crowd.instance(json!({"TRANSLATION": 0}));
    models.push((crowd, "instances of a skinned mesh"));
    for (model, words) in models {
        let warnings = model.warnings();
        assert!(warnings.len() == 1 && warnings[0].contains(words), "{words}: {warnings:?}");
    }
}

#[test]
fn vertices_that_only_an_extension_can_decode_are_refused() {
    for name in [
        "KHR_draco_mesh_compression",
        "EXT_meshopt_compression",
        "KHR_meshopt_compression",
        "ACME_zip",
    ] {
        let mut model = Model::new().with(json!({"extensionsRequired": [name]}));
        model.0["bufferViews"][0]["extensions"] = json!({name: {}});
        assert_refused(model.read(), &["a.gltf", name, "without"]);
    }
    let mut model = Model::new();
    model.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": {}});
    model.assert_triangles(&[TRIANGLE]);
    let compressed = model.zeros("VEC3", 3);
    model.attribute("POSITION", compressed);
    assert_refused(model.read(), &["without compression"]);
}

#[test]
fn counts_that_multiply_past_a_limit_are_refused_before_any_is_read() {
    // Reading any of these files would find that it has no buffers.
    let refuse =
        |model: Model, words| assert_refused(model.with(json!({"buffers": []})).read(), &[words]);
    let large = |count| {
        let mut model = rigged();
        model.0["accessors"][0]["count"] = json!(count);
        model
    };
    for (vertices, instances, words) in
        [(30_000, 2000, "triangles"), (3, u64::MAX, "triangles"), (0, u64::MAX, "vertices")]
    {
        let mut model = large(vertices);
        let translations = model.zeros("VEC3", instances);
        model.instance(json!({"TRANSLATION": translations}));
        refuse(model, words);
    }
    let mut model = large(3_000_000);
    model.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 100]);
    model.0["meshes"][0]["weights"] = json!(vec![1; 100]);
    refuse(model, "morph targets");

    let mut model = rigged();
    model.0["skins"][0]["inverseBindMatrices"] = model.zeros("MAT4", 1 << 25).into();
    refuse(model, "joints");
}

#[test]
fn damaged_poses_are_named() {
    let mut model = rigged();
    model.0["skins"][0]["inverseBindMatrices"] =
        model.floats("MAT4", &[Mat4::IDENTITY.to_cols_array()]).into();
    let (short, long) = (model.zeros("VEC3", 2), model.zeros("VEC4", 4));
    model.primitive()["targets"] = json!([{"POSITION": 0}]);
    model.0["meshes"][0]["weights"] = json!([1]);
    model.instance(json!({"TRANSLATION": 0, "SCALE": 0}));
    for (pointer, value, words) in [
        ("/nodes/0/skin", json!(1), "no skin 1"),
        ("/nodes/0/skin", json!(0.5), "0.5 is no index"),
        ("/skins/0/joints", json!([5]), "no node 5"),
        ("/skins/0/joints", json!([]), "no joint 0"),
        ("/skins/0/joints", json!([1, 1]), "more joints than"),
        ("/meshes/0/primitives/0/attributes/WEIGHTS_0", json!(long), "joints and weights differ"),
        ("/meshes/0/primitives/0/targets/0/POSITION", json!(short), "morph target"),
        ("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", json!(short), "instances"),
    ] {
        let mut model = model.clone();
        *model.0.pointer_mut(pointer).unwrap() = value;
        assert_refused(model.read(), &["a.gltf", words]);
    }
    survives_damage("a.gltf", model.0.to_string().as_bytes(), read_mesh);
}
