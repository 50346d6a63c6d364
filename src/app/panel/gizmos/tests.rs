use egui::{Context, LayerId, Painter, pos2};
use serde_json::Value;

use super::*;
use crate::app::panel::document;
use crate::{Camera, Scene};

const SCENE: &str = "version = 1\n[[system]]
emit = { position = [1, 0, 0], shape = 'box', path = { points = [[0, 0, 0], [0, 1, 0]] } }
force = [{ type = 'gravity' }]\ncollider = [{ type = 'capsule' }]";

fn projection(camera: Camera) -> Projection {
    let rect = Rect::from_min_size(pos2(50.0, 20.0), vec2(600.0, 400.0));
    Projection::new(camera, rect, Painter::new(Context::default(), LayerId::background(), rect))
}

#[test]
fn a_point_is_placed_where_the_renderer_draws_it_and_found_again() {
    for orthographic in [None, Some(5.0)] {
        let camera = Camera { orthographic, ..Camera::new(Vec3::new(3.0, 2.0, 6.0), Vec3::Y) };
        let (projection, point) = (projection(camera), Vec3::new(-1.0, 0.5, 2.0));
        let clip = camera.world_to_clip(1.5).project_point3(point);
        let place = projection.place(point).unwrap();
        assert!(place.distance(pos2(350.0 + 300.0 * clip.x, 220.0 - 200.0 * clip.y)) < 0.01);
        assert!(projection.on_plane(place, point, Vec3::Y).unwrap().distance(point) < 1e-3);
    }
}

#[test]
fn a_handle_that_is_dragged_to_a_point_puts_its_key_there() {
    let scene = Scene::parse(SCENE).unwrap();
    let projection = projection(Camera::new(Vec3::new(3.0, 4.0, 6.0), Vec3::ZERO));
    let parts = parts(&json!(scene), Some(0), &projection);
    // From and to are offsets from the part's origin.
    let dragged = |key: &str, handle, from: Vec3, to: Vec3| {
        let part = parts.iter().find(|part| part.key == format!("system.0.{key}")).unwrap().clone();
        let [start, to] = [from, to].map(|offset| projection.place(part.origin + offset).unwrap());
        let edits = Drag { part, handle, start, has_moved: true }.edits(&projection, to, false);
        crate::scene::tidy(&json!(document::edited(&scene, &edits.unwrap()).unwrap().system[0]))
    };
    let is = |value: &Value, wanted: [f32; 3]| {
        let found: [f32; 3] = serde_json::from_value(value.clone()).unwrap();
        assert!(Vec3::from(found).abs_diff_eq(wanted.into(), 1e-5), "{found:?}");
    };
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    is(&dragged("emit", Handle::Arrow(2), z, z * -0.25)["emit"]["position"], [1.0, 0.0, -1.25]);
    is(
        &dragged("emit", Handle::Length(1), y / 2.0, y * 2.0)["emit"]["shape"]["size"],
        [1.0, 4.0, 1.0],
    );
    let emit = &dragged("emit", Handle::Ring(2), x, y)["emit"];
    is(&emit["rotation"], [0.0, 0.0, 90.0]);
    is(&emit["direction"], [-1.0, 0.0, 0.0]);
    is(&dragged("force.0", Handle::Ring(0), y, z)["force"][0]["acceleration"], [0.0, 0.0, -9.81]);
    is(
        &dragged("emit.path.points.1", Handle::Arrow(0), x, x * 2.0)["emit"]["path"]["points"][1],
        [1.0, 1.0, 0.0],
    );
    let capsule = &dragged("collider.0", Handle::Arrow(1), y, y * 1.5)["collider"][0];
    is(&capsule["from"], [0.0; 3]);
    is(&capsule["to"], [0.0, 1.0, 0.0]);
}

#[test]
fn each_part_of_each_built_in_scene_has_finite_lines_and_keys_that_exist() {
    let projection = projection(Camera::new(Vec3::Z * 5.0, Vec3::ZERO));
    for (name, _) in Scene::built_ins().chain(Scene::built_in_effects()) {
        let scene = json!(Scene::built_in(name).unwrap());
        for system in (0..scene["system"].as_array().unwrap().len()).map(Some).chain([None]) {
            for part in parts(&scene, system, &projection) {
                assert!(
                    part.lines.iter().flatten().all(|point| point.is_finite()),
                    "{name}: {}",
                    part.key
                );
                let keys = part.places.iter().chain(&part.directions).map(|(key, _)| key);
                for key in keys.chain(part.lengths.iter().map(|length| &length.key)) {
                    assert!(
                        scene.pointer(&format!("/{}", key.replace('.', "/"))).is_some(),
                        "{name}: {key}"
                    );
                }
            }
        }
    }
}
