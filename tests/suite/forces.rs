//! Forces against closed forms. Particles are placed by a file, so one system probes many places.

mod authored;

use std::fmt::Write;

use emberglow::Particle;
use emberglow::glam::{Vec3, vec3};

use crate::engine::{Engine, SceneFile, assert_near, interop, particles};

/// A position and a velocity.
pub type Start = (Vec3, Vec3);

/// A scene of one system, whose particles start as given. `keys` are the system's.
pub fn probes(dt: f64, starts: &[Start], keys: &str) -> SceneFile {
    let mut table = String::from("x,y,z,vx,vy,vz\n");
    for (at, velocity) in starts {
        let numbers = [at.to_array(), velocity.to_array()].concat();
        let cells: Vec<_> = numbers.iter().map(f32::to_string).collect();
        writeln!(table, "{}", cells.join(",")).unwrap();
    }
    let text = format!("dt = {dt:?}\n[[system]]\nemit.file = 'starts.csv'\n{keys}");
    SceneFile::new(&text).with("starts.csv", table)
}

#[track_caller]
pub fn assert_close(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

/// One force of each kind, so that these tests share a program.
const IDLE: [&str; 11] = [
    "type = 'vortex', strength = 0",
    "type = 'radial', strength = 0",
    "type = 'wind', coefficient = 0",
    "type = 'wind', coefficient = 0, gusts = 1",
    "type = 'field', strength = 0",
    "type = 'field', strength = 0, tile = true",
    "type = 'target', strength = 0, damping = 0",
    "type = 'target', strength = 0, damping = 0, shape.type = 'box'",
    "type = 'target', strength = 0, damping = 0, shape.type = 'ring'",
    "type = 'target', strength = 0, damping = 0, shape.type = 'line'",
    "type = 'target', strength = 0, damping = 0, shape = { type = 'mesh', resolution = 4 }",
];

/// 2 x 3 x 2 vectors, each of them (i, 10 j, 100 k + i j k) for its indices.
fn field_file() -> String {
    let vector = |n: u32| {
        let (i, j, k) = (n % 2, n / 2 % 3, n / 6);
        format!("{i},{},{},\n", 10 * j, 100 * k + i * j * k)
    };
    format!("2,3,2,\n0,0,0,\n1,1,1,\n{}", (0..12).map(vector).collect::<String>())
}

/// Runs particles under `force`, which takes the place `slot` among the idle ones.
fn run(slot: usize, force: &str, starts: &[Start], dt: f64, frame: u64) -> Vec<Particle> {
    particles(&among_idle(slot, force, starts, dt), frame)
}

fn among_idle(slot: usize, force: &str, starts: &[Start], dt: f64) -> SceneFile {
    let mut forces = IDLE.map(|keys| format!("{{ {keys} }}"));
    forces[slot] = format!("{{ {force} }}");
    probes(dt, starts, &format!("force = [{}]", forces.join(", "))).with("field.fga", field_file())
}

/// Checks the acceleration of a particle at rest at each place.
#[track_caller]
fn assert_pulls(slot: usize, force: &str, cases: &[([f32; 3], [f32; 3])], tolerance: f32) {
    let starts: Vec<_> = cases.iter().map(|(at, _)| (Vec3::from(*at), Vec3::ZERO)).collect();
    let moved = run(slot, force, &starts, 0.01, 1);
    assert_eq!(moved.len(), cases.len());
    for (particle, (_, expected)) in moved.iter().zip(cases) {
        assert_close(particle.velocity / 0.01, Vec3::from(*expected), tolerance);
    }
}

#[test]
fn a_vortex_is_strongest_at_its_radius_and_pulls_inwards() {
    let force = "type = 'vortex', position = [1, 0, 0], axis = [0, 0, 3], strength = 5, radius = 2, pull = 1";
    let cases = [
        ([3.0, 0.0, 7.0], [-1.0, 5.0, 0.0]),
        ([1.0, 6.0, 0.0], [-3.0, -0.6, 0.0]),
        ([0.0, 0.0, 0.0], [0.8, -4.0, 0.0]),
        ([1.0, 0.0, 4.0], [0.0; 3]),
    ];
    assert_pulls(0, force, &cases, 1e-4);
}

#[test]
fn a_radial_force_fades_to_its_radius() {
    let force = "type = 'radial', position = [0, 1, 0], strength = 8";
    let cases = [
        ([1.0, 1.0, 0.0], [4.5, 0.0, 0.0]),
        ([0.0, -1.0, 0.0], [0.0, -2.0, 0.0]),
        ([0.0, 1.0, 4.5], [0.0; 3]),
        ([0.0, 1.0, 0.0], [0.0; 3]),
    ];
    assert_pulls(1, &format!("{force}, radius = 4, falloff = 2"), &cases, 1e-4);
    assert_pulls(1, force, &[([0.0, 1.0, 900.0], [0.0, 0.0, 8.0])], 1e-4);
}

#[test]
fn wind_brings_particles_to_its_velocity_exponentially() {
    let (air, start) = (vec3(3.0, 0.0, -1.0), vec3(0.0, 2.0, 0.0));
    let force = "type = 'wind', velocity = [3, 0, -1], coefficient = 2";
    let particle = run(2, force, &[(Vec3::ZERO, start)], 0.1, 10)[0];
    let left = (-2.0f32).exp();
    assert_close(particle.velocity, air + (start - air) * left, 1e-5);
    assert_close(particle.position, air + (start - air) * (1.0 - left) / 2.0, 1e-5);
}

#[test]
fn gusts_have_the_strength_asked_for_and_leave_the_mean_wind_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || (Vec3::from_array([(); 3].map(|()| random.f32() * 200.0)), Vec3::ZERO);
    let starts: Vec<_> = (0..4000).map(|_| place()).collect();
    let force = "type = 'wind', velocity = [10, 0, 0], coefficient = 1e4, gusts = 0.3";
    let carried = run(3, force, &starts, 0.01, 1);
    let gusts = carried.iter().map(|particle| particle.velocity - 10.0 * Vec3::X);
    assert_close(gusts.clone().sum::<Vec3>() / 4000.0, Vec3::ZERO, 0.15);
    assert_near((gusts.map(Vec3::length_squared).sum::<f32>() / 4000.0).sqrt(), 3.0, 0.3);
}

/// With this, the vector of indices (i, j, k) is at (10 + i, j, k).
const PLACED: &str = "type = 'field', center = [10.5, 1, 0.5], size = [2, 3, 2]";

#[test]
fn a_field_is_trilinear_in_its_box_and_nothing_outside() {
    let cases = [
        ([11.0, 2.0, 1.0], [2.0, 40.0, 204.0]),
        ([10.25, 1.5, 0.5], [0.5, 30.0, 100.375]),
        ([11.4, -0.4, 0.0], [2.0, 0.0, 0.0]),
        ([11.6, 1.0, 0.0], [0.0; 3]),
    ];
    assert_pulls(4, &format!("{PLACED}, strength = 2"), &cases, 1e-3);
}

#[test]
fn a_tiled_field_repeats_and_blends_across_its_seams() {
    let cases = [
        ([-9.75, 31.5, -3.5], [0.25, 15.0, 50.1875]),
        ([11.75, 2.25, 0.0], [0.25, 15.0, 0.0]),
        ([10.0, 0.0, -0.25], [0.0, 0.0, 25.0]),
    ];
    assert_pulls(5, &format!("{PLACED}, tile = true"), &cases, 1e-3);
}

#[test]
fn particles_follow_a_field_of_velocities_only_within_it() {
    let force = format!("{PLACED}, mode = 'velocity', coefficient = 3, strength = 0.1");
    let starts = [(vec3(11.1, 0.0, 0.0), Vec3::ZERO), (Vec3::ZERO, Vec3::Y)];
    let moved = run(4, &force, &starts, 0.1, 5);
    assert_close(moved[0].velocity, Vec3::X * 0.1 * (1.0 - (-1.5f32).exp()), 1e-5);
    assert_eq!(moved[1].velocity, Vec3::Y);
}

#[test]
fn a_target_pulls_towards_the_nearest_point_of_each_shape() {
    let target = |shape: &str| {
        format!(
            "type = 'target', position = [0, 0, 5], strength = 2, damping = 0, shape = {{ {shape} }}"
        )
    };
    let cases = [([3.0, 0.0, 5.0], [-2.0, 0.0, 0.0]), ([0.0, 0.0, 4.5], [0.0, 0.0, -3.0])];
    assert_pulls(6, &target("type = 'sphere', radius = 2"), &cases, 1e-4);
    let cases = [([2.0, 5.0, 5.0], [-2.0, -6.0, 0.0]), ([0.0, -1.5, 5.0], [0.0, -1.0, 0.0])];
    assert_pulls(7, &target("type = 'box', size = [2, 4, 6]"), &cases, 1e-4);
    let cases = [([1.0, 3.0, 5.0], [-2.0, -2.0, 0.0]), ([0.0, 0.0, 4.0], [0.0, 0.0, -2.0])];
    assert_pulls(8, &target("type = 'ring', radius = 2, axis = [2, 0, 0]"), &cases, 1e-4);
    let cases = [([1.0, 2.0, 5.0], [-2.0, 0.0, 0.0]), ([0.0, 0.0, 6.0], [0.0, 2.0, -2.0])];
    assert_pulls(9, &target("type = 'line', from = [0, 1, 0], to = [0, 4, 0]"), &cases, 1e-4);
    let cases = [
        ([1.2, 0.1, 5.0], [-0.4, 0.0, 0.0]),
        ([0.0, -0.5, 5.1], [0.0, -1.0, 0.0]),
        ([0.0, 0.3, 15.0], [0.0, 0.0, -18.0]),
    ];
    let mesh = "type = 'mesh', file = 'builtin:cube', scale = 2, resolution = 16";
    assert_pulls(10, &target(mesh), &cases, 1e-2);
}

#[test]
fn a_moved_force_acts_as_one_that_the_scene_puts_there() {
    let (interop, starts) = (interop(), [(vec3(0.2, 0.3, 0.1), Vec3::ZERO)]);
    let tetrahedron = "v 3 3 3\nv 4 3 3\nv 3 4 3\nv 3 3 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    for (slot, keys) in [
        (0, "type = 'vortex', position"),
        (1, "type = 'radial', position"),
        (3, "type = 'wind', gusts = 1, velocity"),
        (4, "type = 'field', file = 'field.fga', size = [9, 9, 9], center"),
        (7, "type = 'target', shape.type = 'box', position"),
        (
            9,
            "type = 'target', shape = { type = 'line', from = [0, 1, 0], to = [0, 4, 0] }, position",
        ),
        (
            10,
            "type = 'target', shape = { type = 'mesh', file = 'off.obj', resolution = 8 }, position",
        ),
    ] {
        let [mut moved, mut placed] = ["[0.5, 0, 0]", "[1, -2, 3]"].map(|at| {
            let scene = among_idle(slot, &format!("{keys} = {at}"), &starts, 0.01);
            Engine::on(&interop, &scene.with("off.obj", tetrahedron))
        });
        for to in [Vec3::splat(70.0), vec3(1.0, -2.0, 3.0)] {
            moved.world.move_force(moved.world.main_effect(), "system0", slot, to).unwrap();
        }
        let [moved, placed] = [&mut moved, &mut placed].map(|it| it.particles(1)[0].velocity);
        assert!(moved.distance(placed) < 1e-5 * placed.length(), "{keys}: {moved}, {placed}");
    }
}

#[test]
fn a_target_is_a_damped_spring_and_stays_stable_however_stiff() {
    let start = [(vec3(3.0, 0.0, 0.0), Vec3::ZERO)];
    // Critically damped: x = x0 (1 + wt) e^-wt.
    let particle = run(6, "type = 'target', strength = 9, damping = 6", &start, 0.005, 200)[0];
    assert_near(particle.position.x, 1.0 + 2.0 * 4.0 * (-3.0f64).exp(), 1e-3);
    let particle = run(6, "type = 'target', strength = 1e9, damping = 20", &start, 0.02, 200)[0];
    assert_near(particle.position.length(), 1.0, 1e-3);
}

#[test]
fn drag_follows_its_curve_over_life() {
    let scene = "dt = 0.01\n[[system]]\nemit = { burst = 1, speed = 8, lifetime = 2 }\n\
                 force = [{ type = 'drag', coefficient = 2, over_life = [[0.25, 0], [0.5, 1]] }]";
    let mut engine = Engine::new(scene);
    // The speed falls by e to the integral of the coefficient.
    for (frame, integral) in [(50, 0.0), (100, 0.5), (150, 1.5f64)] {
        assert_near(engine.particles(frame)[0].velocity.y, 8.0 * (-integral).exp(), 1e-4);
    }
}

#[test]
fn a_broken_or_missing_file_is_named() {
    let cases = [
        ("force = [{ type = 'field', file = 'bad.fga' }]", "bad.fga"),
        ("force = [{ type = 'target', shape = { type = 'mesh', file = 'bad.obj' } }]", "bad.obj"),
        ("collider = [{ type = 'mesh', file = 'bad.glb' }]", "bad.glb"),
        ("collider = [{ type = 'height_field', file = 'bad.png' }]", "bad.png"),
    ];
    for (keys, name) in cases {
        let error = |file: &SceneFile| {
            emberglow::Scene::load(file.path()).unwrap().check().unwrap_err().to_string()
        };
        let file = SceneFile::new(&format!("[[system]]\n{keys}"));
        let missing = error(&file);
        assert!(missing.contains("scene.toml:3") && missing.contains(name), "{missing}");
        let broken = error(&file.with(name, "2, 2, nonsense"));
        assert!(broken.contains(name) && !broken.contains("cannot read"), "{broken}");
    }
}
