//! Authored motion and even steps, against closed forms.

use std::f32::consts::{PI, TAU};

use emberglow::glam::{Vec3, vec3};
use emberglow::scene::Easing;
use emberglow::{EventKind, Particle, Scene};

use super::assert_close;
use crate::engine::{AsScene, Engine, SceneFile, assert_near, particles};

/// Every kind of authored motion, doing nothing, so that these tests share a program. The curve
/// is a long one.
const IDLE: &str = "dt = 0.01
    [[system]]
    name = 'p'
    emit = { burst = 1, lifetime = 2, direction = [1, 0, 0], steps = 1, shape = { type = 'line', from = [0, 0, 0], to = [0, 0, 0] } }
    speed_over_life = { keys = [1, 1], easing = 'out_cubic' }
    max_speed = 1e6
    orbital_velocity = 0
    radial_velocity = 0
    homing = { turn_rate = 0, radius = 0, over_life = { keys = [1, 1], easing = 'out_cubic' } }
    force = [{ type = 'gravity', acceleration = [0, 0, 0] }, { type = 'drag', coefficient = 0 }]
    collider = [{ type = 'plane', point = [50, 0, 0], normal = [-1, 0, 0], bounce = 1, friction = 0 }]
    report = ['collision']
    draw.alpha_over_life = { keys = [0, 1], easing = 'out_cubic' }";

/// `changes` are keys of the system, with `;` between them.
fn authored(changes: &str) -> Scene {
    let changes = changes.split(';').map(|change| format!("system.p.{}", change.trim()));
    Scene::open(SceneFile::new(IDLE).path(), &Vec::from_iter(changes)).unwrap()
}

fn only(changes: &str, frame: u64) -> Particle {
    let particles = particles(&authored(changes), frame);
    assert_eq!(particles.len(), 1);
    particles[0]
}

#[test]
fn speed_over_life_scales_the_way_and_leaves_the_velocity() {
    // x' = (1 - t / 2) (3, -4 t, 0)
    let keys = "emit.speed=3; speed_over_life=[1, 0]; force.0.acceleration=[0, -4, 0]";
    let particle = only(keys, 150);
    let (t, fall) = (1.5, |t: f32| t * t / 2.0 - t.powi(3) / 6.0);
    assert_close(particle.position, vec3(3.0 * (t - t * t / 4.0), -4.0 * fall(t), 0.0), 1e-4);
    assert_close(particle.velocity, vec3(3.0, -6.0, 0.0), 1e-4);

    // (1 - t / 2)^3 has the integral (1 - (1 - t / 2)^4) / 2.
    let eased = only("emit.speed=3; speed_over_life={ keys = [1, 0], easing = 'out_cubic' }", 100);
    assert_near(eased.position.x, 3.0 * (1.0 - 0.5f64.powi(4)) / 2.0, 3e-3);
}

#[test]
fn a_slowed_particle_bounces_with_its_whole_velocity() {
    let particle = only("emit.speed=4; speed_over_life=0.5; collider.0.point=[1.005, 0, 0]", 150);
    assert_close(particle.position, Vec3::X * (2.01 - 3.0), 1e-4);
    assert_close(particle.velocity, Vec3::X * -4.0, 1e-4);
}

#[test]
fn a_curve_follows_its_easing() {
    let easings = [("out_bounce", Easing::OutBounce), ("in_out_quint", Easing::InOutQuint)];
    for (name, easing) in easings {
        let keys = format!("keys = [[0.1, 0.25], [0.9, 1]], easing = '{name}'");
        let mut engine = Engine::new(&authored(&format!("draw.alpha_over_life={{ {keys} }}")));
        for frame in (0..200).step_by(7) {
            let share = easing.at((frame as f32 / 200.0 - 0.1) / 0.8);
            assert_near(engine.particles(frame)[0].color.w, (0.25 + 0.75 * share).into(), 1e-3);
        }
    }
}

#[test]
fn the_speed_limit_holds_throws_and_forces() {
    let falling = only("max_speed=3; force.0.acceleration=[0, -10, 0]", 100);
    assert_close(falling.position, Vec3::Y * -(0.45 + 3.0 * 0.7), 1e-4);
    assert_close(falling.velocity, Vec3::Y * -3.0, 1e-5);
    assert_close(only("max_speed=3; emit.speed=10", 0).velocity, Vec3::X * 3.0, 1e-5);
    assert_close(only("max_speed=3; emit.speed=10", 100).position, Vec3::X * 3.0, 1e-4);
}

#[test]
fn orbital_and_radial_velocities_give_a_helix_and_a_spiral_about_the_emitter() {
    let start = "emit.position=[5, 0, 0]; emit.shape.from=[2, 0, 0]; emit.shape.to=[2, 0, 0]";
    let about = |radius: f32, angle: f32| Vec3::X * 5.0 + (Vec3::X * radius).rotate_y(angle);
    // Drag slows the throw, and has no hold on the orbit.
    let keys =
        "orbital_velocity=600; emit.direction=[0, 1, 0]; emit.speed=1; force.1.coefficient=1";
    let rise = Vec3::Y * (1.0 - (-1.0f32).exp());
    let helix = only(&format!("{start}; {keys}"), 100);
    assert_close(helix.position, about(2.0, 600f32.to_radians()) + rise, 2e-4);

    let spiral = format!("{start}; orbital_velocity=90; radial_velocity=-1.5");
    assert_close(only(&spiral, 100).position, about(0.5, PI / 2.0), 1e-4);
    assert_close(only(&spiral, 190).position, about(0.0, 0.0), 1e-4);
}

#[test]
fn a_homing_particle_turns_on_a_circle() {
    let keys = "emit.speed=2; homing.turn_rate=90; target.position=[-1000, 0, 1]";
    let (particle, radius) = (only(keys, 100), 2.0 / (PI / 2.0));
    assert_close(particle.position, vec3(radius, 0.0, radius), 1e-4);
    assert_close(particle.velocity, Vec3::Z * 2.0, 1e-4);
    let from_rest = only("homing.acceleration=4; target.position=[0, 0, 9]", 100);
    assert_close(from_rest.position, Vec3::Z * 2.0, 1e-4);
}

/// Where the particle arrives, and at which frame the event comes back.
fn arrival(changes: &str, mut before_step: impl FnMut(&mut Engine)) -> (Vec3, u64) {
    let mut engine = Engine::new(&authored(changes));
    while engine.world.events().is_empty() && engine.world.frame() < 200 {
        before_step(&mut engine);
        engine.world.step().unwrap();
    }
    let event = engine.world.events()[0];
    assert_eq!((event.kind, event.collider), (EventKind::Collision, None));
    assert_eq!(engine.world.live_count().unwrap(), 0);
    (event.position, engine.world.frame())
}

#[test]
fn pure_pursuit_catches_a_moving_target_where_it_should() {
    // From a distance of 3 across its way, at twice its speed: after 3 * 2 / (4 - 1) of that way.
    let keys = "emit.speed=4; homing.turn_rate=1e6; homing.radius=0.005";
    let path =
        "target={ position = [3, 0, 0], path = { points = [[0, 0, 0], [0, 0, 4]], seconds = 2 } }";
    let (place, frame) = arrival(&format!("{keys}; {path}"), |_| {});
    assert_close(place, vec3(3.0, 0.0, 2.0), 0.03);
    assert!(frame.abs_diff(100 + 2) <= 1, "{frame}");

    let (moved, _) = arrival(keys, |Engine { world, .. }| {
        let target = vec3(3.0, 0.0, 0.02 * (world.frame() + 1) as f32);
        world.move_target(world.main_effect(), "p", target).unwrap();
    });
    assert_close(moved, place, 0.01);
}

#[test]
fn a_fast_particle_does_not_pass_through_its_target() {
    let (place, _) =
        arrival("emit.speed=900; homing.radius=0.01; target.position=[40, 0, 0]", |_| {});
    assert_close(place, Vec3::X * 39.99, 1e-4);
}

#[test]
fn even_steps_go_along_a_line_and_start_again() {
    let keys = "emit.steps=5; emit.burst=7; emit.shape.to=[0, 4, 0]";
    let heights = particles(&authored(keys), 0).into_iter().map(|particle| particle.position.y);
    assert_eq!(Vec::from_iter(heights), [0.0, 1.0, 2.0, 3.0, 4.0, 0.0, 1.0]);
}

#[test]
fn even_steps_cover_an_arc_and_a_sphere_and_a_rotation_can_turn_the_throw() {
    let scene = "[[system]]
        emit = { burst = 4, steps = 4, shape = { type = 'ring', arc = 90 }, rotation = [0, 0, 90], rotate_direction = true, speed = 2 }
        [[system]]
        emit = { burst = 200, steps = 200, shape = { type = 'sphere', surface = true } }";
    let particles = particles(scene, 0);
    let (arc, sphere) = particles.split_at(4);
    for (step, particle) in arc.iter().enumerate() {
        let on_arc = Vec3::X.rotate_y(step as f32 * TAU / 12.0).rotate_z(PI / 2.0);
        assert_close(particle.position, on_arc, 1e-5);
        assert_close(particle.velocity, Vec3::X * -2.0, 1e-5);
    }
    // Each has 4 pi / 200 of the area, which is a square of side 0.25.
    for a in sphere {
        let others = sphere.iter().filter(|b| b.id != a.id);
        assert_near(
            others.map(|b| a.position.distance(b.position)).fold(9.0, f32::min),
            0.24,
            0.025,
        );
    }
}

#[test]
fn easings_are_read_for_gradients_and_for_each_gap() {
    let keys = "color_over_life = { keys = [[0, 0, 0], [1, 0, 0], [0, 0, 0]], easing = ['STEP', 'out_back'] }";
    let gradient =
        format!("[[system]]\ndraw.{keys}").scene().system[0].draw.color_over_life.clone();
    let reds = Vec::from_iter(gradient.unwrap().0.iter().map(|(at, color)| (*at, color.0[0])));
    assert_eq!(reds[..3], [(0.0, 0.0), (0.5, 0.0), (0.5, 1.0)]);
    assert!(reds.len() > 10 && reds.iter().all(|key| (0.0..=1.0).contains(&key.1)));
}

#[test]
fn wrong_combinations_say_what_to_use() {
    let child = |keys: &str| format!("name = 'a'\n[[system]]\nemit = {{ {keys} }}");
    let cases: [(String, _); _] = [
        (
            "draw.size_over_life = { keys = [0, 1], easing = 'out_cubik' }".into(),
            "did you mean `out_cubic`",
        ),
        ("draw.size_over_life = { keys = [0, 1], ease = 'step' }".into(), "unknown key `ease`"),
        ("draw.size_over_life = { keys = [0, 1], easing = [] }".into(), "each of the 1 gaps"),
        (
            "draw.alpha_over_life = { keys = [0, 1], easing = 'out_back' }".into(),
            "go beyond their keys",
        ),
        ("speed_over_life = [1, 0]".into(), "needs a `lifetime`"),
        ("interaction = 'fluid'\nmax_speed = 1".into(), "use a force"),
        ("target.position = [1, 0, 0]".into(), "needs `homing`"),
        ("orbital_axis = [1, 0, 0]".into(), "needs an `orbital_velocity`"),
        ("radial_velocity = 1\nattributes.anchor = 0".into(), "choose another name"),
        ("emit = { steps = 3, shape = 'box' }".into(), "ring, disc, cone"),
        ("emit = { outward = true, rotate_direction = true }".into(), "remove one"),
        ("emit.thin_with_distance = [5, 1]".into(), "[near, far]"),
        (child("space = 'attached', from.system = 'a'"), "needs a living parent"),
        (child("from = { system = 'a', outlive_parent = true }"), "needs `space = \"attached\"`"),
        (
            child("space = 'attached', rate = 1, from = { system = 'a', on = 'birth' }"),
            "another system",
        ),
        (
            child("space = 'attached', from = { system = 'system1', on = 'birth' }"),
            "descends from itself",
        ),
    ];
    for (keys, advice) in cases {
        let text: String = format!("version = 1\n[[system]]\n{keys}");
        let error = Scene::parse_named("s", &text).unwrap_err().to_string();
        let place = format!("s:{}: ", text.lines().count());
        assert!(error.starts_with(&place) && error.contains(advice), "{keys}: {error}");
    }
}
