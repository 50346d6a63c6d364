//! Trails and ribbons.

use std::f64::consts::PI;

use super::{SIZE, area, assert_color, at, centre, flat, one, with_textures};
use crate::engine::{AsScene, Engine, assert_near, light};

const RIGHTWARDS: &str = "position = [-1.5, 0, 0], direction = [1, 0, 0], speed = 4";

fn trail(keys: &str) -> String {
    format!("mode = 'trails', size = 0.4, softness = 0, trail = {{ {keys} }}")
}

#[test]
fn a_trail_reaches_back_its_seconds_and_never_past_the_birth() {
    let draw = trail("seconds = 0.33, segments = 5, alpha = 1") + ", texture = 'white.png'";
    let mut engine = Engine::new(&with_textures(&flat(&one(RIGHTWARDS, &draw))));
    assert_eq!(area(&engine.light(0, SIZE)), 0.0);
    // Through every phase of the recording.
    for frame in [5, 20, 33].into_iter().chain(60..68) {
        let (head, length) = (-1.5 + 0.04 * frame as f64, 0.04 * frame.min(33) as f64);
        let light = engine.light(frame, [400, 400]);
        assert_near(area(&light), 0.4 * length, 0.005);
        assert_near(light.centroid().x / 100.0 - 2.0, head - length / 2.0, 0.006);
    }
    assert_eq!(area(&engine.light(100, SIZE)), 0.0);
}

#[test]
fn width_colour_and_alpha_run_from_a_round_head_to_the_tail() {
    let lit = |keys: &str| light(&flat(&one(RIGHTWARDS, &trail(keys))), 75, SIZE);
    // The head is at 1.5, and the tail at -0.5.
    let colored = lit("color = [[1, 0, 0], [0, 0, 1]]");
    assert_color(at(&colored, 0.0, 0.0), [0.2625 * 0.2625, 0.0, 0.7375 * 0.2625]);
    let tapered = lit("width = [1, 0], alpha = 1");
    assert_near(area(&tapered), 0.4 + PI * 0.02, 0.015);
    assert!(at(&tapered, 1.55, 0.0).x > 0.9 && at(&tapered, 1.65, 0.2).x == 0.0);
}

#[test]
fn a_trail_follows_the_path_whether_or_not_earlier_frames_were_drawn() {
    let thrown = "position = [-1.5, -1, 0], direction = [3, 4, 0], speed = 5";
    let scene = flat(&one(thrown, &trail("seconds = 1, alpha = 1").replace("0.4", "0.2")))
        + "force = [{ type = 'gravity', acceleration = [0, -8, 0] }]";
    let direct = light(&scene, 90, SIZE);
    for time in [0.1, 0.3, 0.5, 0.8] {
        let (x, y) = (-1.5 + 3.0 * time, -1.0 + 4.0 * time - 4.0 * time * time);
        assert!(at(&direct, x, y).x > 0.5 && at(&direct, x, y - 0.3).x == 0.0, "{time}");
    }
    let mut watched = Engine::new(&scene);
    (0..90).step_by(13).for_each(|frame| drop(watched.light(frame, SIZE)));
    assert_eq!(watched.light(90, SIZE), direct);
}

#[test]
fn thin_trails_in_reused_slots_keep_their_light_at_any_size_and_scale() {
    let draw = trail("seconds = 2, alpha = 1").replace("0.4", "0.002");
    let scene = flat(&format!(
        "[[system]]\nemit = {{ rate = 400, lifetime = 0.5, {RIGHTWARDS} }}\ndraw = {{ {draw} }}"
    ));
    // 200 trails from the emitter, which are 1 long on average.
    for (scale, side) in [(1.0, 80), (1.0, 500), (0.25, 200)] {
        let mut scene = scene.scene();
        scene.scale_counts(scale).unwrap();
        assert_near(area(&light(&scene, 170, [side; 2])), 0.4, 0.015);
    }
}

#[test]
fn a_ribbon_joins_the_living_from_the_newest_to_the_oldest() {
    let scene = flat(&format!(
        "[[system]]\nemit = {{ rate = 100, lifetime = [0.05, 0.8], {RIGHTWARDS} }}\n\
         draw = {{ mode = 'ribbon', size = 0.4, texture = 'quarters.png' }}"
    ));
    let mut engine = Engine::new(&with_textures(&scene));
    let particles = engine.particles(120);
    assert!(particles.array_windows().any(|[a, b]| b.id > a.id + 1), "none has died between");
    let [tail, head] = [0, particles.len() - 1].map(|at| f64::from(particles[at].position.x));
    let light = engine.light(120, SIZE);
    // Half of the texture has red in it.
    assert_near(area(&light), 0.2 * (tail - head), 0.015);
    assert_near(centre(&light).x, head + (tail - head) * 7.0 / 12.0, 0.06);
    // Its top points left, so its own left is below.
    assert_color(at(&light, head + 0.2, -0.05), [1.0, 0.0, 0.0]);
}

#[test]
fn a_trail_outlives_its_particle_until_the_tail_has_caught_up() {
    let draw =
        trail("seconds = 0.4, segments = 8, alpha = 1, outlive = true") + ", texture = 'white.png'";
    let scene = flat(&one(RIGHTWARDS, &draw).replace("lifetime = 1", "lifetime = 0.6"));
    let mut engine = Engine::new(&with_textures(&scene));
    // It dies at an x of 0.9.
    for frame in [59, 60, 61, 67, 80, 93] {
        let (head, tail) = (-1.5 + 0.04 * frame.min(60) as f64, -1.5 + 0.04 * (frame - 40) as f64);
        let light = engine.light(frame, [400, 400]);
        assert_near(area(&light), 0.4 * (head - tail), 0.005);
        assert_near(light.centroid().x / 100.0 - 2.0, head.midpoint(tail), 0.006);
    }
    assert_eq!(engine.particles(94).len(), 0);
    assert_eq!(area(&engine.light(101, SIZE)), 0.0);
}
