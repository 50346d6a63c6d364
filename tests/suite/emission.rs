//! Shapes, moving emitters and schedules, against their closed forms.

mod far_files;
#[cfg(feature = "cli")]
mod warnings;

use emberglow::glam::{Vec2, Vec3, Vec3Swizzles};
use emberglow::{Particle, World};

use crate::engine::{SceneFile, assert_near, interop, particles};

const MANY: usize = 8000;

fn burst(keys: &str) -> String {
    format!("[[system]]\nemit = {{ burst = {MANY}, outward = true, speed = 1, {keys} }}")
}

fn share(born: &[Particle], test: impl Fn(Vec3) -> bool) -> f64 {
    born.iter().filter(|particle| test(particle.position)).count() as f64 / born.len() as f64
}

#[test]
fn a_turned_ring_is_a_tube_that_throws_outwards() {
    let born = particles(
        &burst("shape = { type = 'ring', radius = 2, thickness = 0.4 }, rotation = [90, 0, 0]"),
        0,
    );
    let from_core = |at: Vec3| Vec2::new(at.xy().length() - 2.0, at.z).length();
    assert!(born.iter().all(|p| from_core(p.position) <= 0.2001));
    assert_near(share(&born, |at| from_core(at) < 0.1), 0.25, 0.02);
    assert!(born.iter().all(|p| p.velocity.abs_diff_eq(p.position.with_z(0.0).normalize(), 1e-4)));
}

#[test]
fn a_cone_is_filled_evenly() {
    let born = particles(&burst("shape = { type = 'cone', radius = 1, height = 2 }"), 0);
    assert!(
        born.iter()
            .all(|p| p.position.y <= 2.0 && p.position.xz().length() <= p.position.y / 2.0 + 1e-5)
    );
    assert_near(share(&born, |at| at.y < 1.0), 0.125, 0.015);
    assert_near(share(&born, |at| at.xz().length() < at.y / 4.0), 0.25, 0.02);
}

#[test]
fn a_line_is_covered_evenly() {
    let born = particles(&burst("shape = { type = 'line', from = [1, 2, 3], to = [5, 2, 3] }"), 0);
    assert!(born.iter().all(
        |p| p.position.yz().abs_diff_eq(Vec2::new(2.0, 3.0), 1e-5) && p.velocity.x.abs() < 1e-5
    ));
    assert_near(share(&born, |at| (1.0..2.0).contains(&at.x)), 0.25, 0.02);
}

#[test]
fn a_mesh_is_covered_by_area_and_throws_along_its_normals() {
    // Areas of 1/2 at z = 0 and 9/2 at z = 1, facing opposite ways.
    let mesh = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 3 0 1\nv 0 3 1\nf 1 2 3\nf 4 6 5\n";
    let born = particles(
        &SceneFile::new(&burst("shape = { type = 'mesh', file = 'two.obj', scale = 2 }"))
            .with("two.obj", mesh),
        0,
    );
    assert_near(share(&born, |at| at.z == 0.0), 0.1, 0.015);
    assert_near(share(&born, |at| at.z > 1.0 && at.x + at.y < 3.0), 0.9 / 4.0, 0.02);
    assert!(born.iter().all(|p| p.velocity.abs_diff_eq(Vec3::Z * (1.0 - p.position.z), 1e-5)));
}

fn png(size: [u32; 2], rgba: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(rgba).unwrap();
    bytes
}

#[test]
fn an_image_gives_its_visible_pixels_and_their_colours() {
    let scene = |pixels: [[u8; 4]; 4]| {
        SceneFile::new(&burst("shape = { type = 'image', file = 'a.png', width = 4 }"))
            .with("a.png", png([2, 2], pixels.as_flattened()))
    };
    let born = particles(&scene([[255, 0, 0, 255], [0; 4], [0; 4], [0, 0, 188, 255]]), 0);
    assert_near(share(&born, |at| at.x <= 0.0 && at.y >= 0.0), 0.5, 0.02);
    for Particle { position, color, .. } in born {
        let expected = if position.y > position.x { Vec3::X } else { Vec3::Z * 0.5029 };
        assert!(color.truncate().abs_diff_eq(expected, 1e-3) && position.x * position.y <= 0.0);
        assert!(position.abs().max_element() <= 2.0);
    }
    let blank = scene([[0; 4]; 4]);
    let error = World::new(&interop(), &emberglow::Scene::load(blank.path()).unwrap()).unwrap_err();
    assert!(error.to_string().contains("a.png: every pixel is transparent"), "{error}");
}

fn moving(points: &str, keys: &str) -> String {
    format!("dt = 0.1\n[[system]]\nemit = {{ path = {{ {points} }}, {keys} }}")
}

const STRAIGHT: &str = "points = [[0, 0, 0], [1000, 0, 0]], seconds = 1";

#[test]
fn a_fast_emitter_leaves_no_gaps_or_clumps() {
    for keys in ["rate = 250", "per_distance = 0.25"] {
        let born = particles(&moving(STRAIGHT, keys), 9);
        assert!((224..=225).contains(&born.len()), "{keys}: {}", born.len());
        born.iter().for_each(|p| assert_near(p.position.x, 4.0 * f64::from(p.id + 1), 2e-3));
    }
}

#[test]
fn births_by_distance_stop_with_the_emitter() {
    let [stopped, later] =
        [11, 30].map(|frame| particles(&moving(STRAIGHT, "per_distance = 0.1005"), frame).len());
    assert_eq!([stopped, later], [100, 100]);
}

#[test]
fn births_follow_a_curve_within_the_step() {
    let on_circle =
        |index: i32| Vec3::X.rotate_y(index as f32 * std::f32::consts::TAU / 32.0).to_array();
    let points = format!(
        "points = {:?}, seconds = 0.8, closed = true",
        (0..32).map(on_circle).collect::<Vec<_>>()
    );
    // A step is an eighth of the circle, whose chord would be 0.076 inside it.
    particles(&moving(&points, "rate = 500"), 8)
        .iter()
        .for_each(|p| assert_near(p.position.length(), 1.0, 0.005));
}

#[test]
fn velocity_is_inherited_from_the_emitter() {
    let born = particles(&moving(STRAIGHT, "rate = 50, inherit_velocity = 0.25"), 5);
    assert_eq!(born.len(), 25);
    assert!(born.iter().all(|p| p.velocity.abs_diff_eq(Vec3::X * 250.0, 0.01)));
}

#[test]
fn local_particles_move_with_the_emitter() {
    let born = particles(&moving(STRAIGHT, "rate = 50, speed = 2, space = 'local'"), 5);
    assert_eq!(born.len(), 25);
    assert!(born.iter().all(|p| p.position.abs_diff_eq(Vec3::new(500.0, 2.0 * p.age, 0.0), 1e-3)));
}

#[test]
fn a_spread_in_a_plane_is_an_even_fan_at_full_speed() {
    let born = particles(
        &format!(
            "[[system]]\nplane = [0, 0, 1]\nemit = {{ burst = {MANY}, speed = 3, spread = 60 }}"
        ),
        60,
    );
    assert!(born.iter().all(|p| p.position.z == 0.0 && (p.velocity.length() - 3.0).abs() < 1e-4));
    let within = |degrees: f32| share(&born, |at| at.angle_between(Vec3::Y) < degrees.to_radians());
    assert_near(within(15.0), 0.25, 0.02);
    assert_eq!(within(60.1), 1.0);
}

#[test]
fn timed_bursts_repeat_and_loop() {
    let scene = "dt = 0.05\n[[system]]\nemit = { delay = 1, repeat = 2, lifetime = 100, bursts = [{ time = 0.5, count = 7, every = 0.2, times = 3 }] }";
    let mut engine = crate::engine::Engine::new(scene);
    assert_eq!(
        [29, 30, 34, 38, 69, 70].map(|frame| engine.particles(frame).len()),
        [0, 7, 14, 21, 21, 28]
    );
}
