//! Beams, and textures that repeat along strips.

use emberglow::glam::Vec3;

use super::{Both, SIZE, area, assert_color, at, centre, flat, one, with_textures};
use crate::engine::{AsScene, Engine, Light, assert_near};

/// From an x of -1.5 to 1.5.
fn beam(draw: &str) -> String {
    flat(&one("position = [-1.5, 0, 0]", &format!("mode = 'beam', {draw}")))
        + "target.position = [1.5, 0, 0]"
}

#[test]
fn a_beam_reaches_its_target_and_its_texture_stretches_or_repeats() {
    let both = Both::new();
    let lit = |draw: &str| {
        both.light(&with_textures(&beam(&format!("size = 0.4, material = {{}}, {draw}"))), 50)
    };
    assert_near(area(&lit("texture = 'white.png'")), 1.2, 0.01);
    let growing = lit("texture = 'white.png', beam.reach = [0, 1]");
    assert_near(area(&growing), 0.6, 0.01);
    assert_near(centre(&growing).x, -0.75, 0.01);
    // The texture's top is at the head, so its left is below.
    let (red, blue) = ([1.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
    for (keys, colors) in
        [("", [red, red, blue, blue]), (", trail.tile_length = 1", [red, blue, red, blue])]
    {
        let light = lit(&format!("texture = 'quarters.png'{keys}"));
        for (x, color) in [-1.3, -0.8, 0.7, 1.2].into_iter().zip(colors) {
            assert_color(at(&light, x, -0.05), color);
        }
    }
}

#[test]
fn jitter_keeps_the_ends_and_its_bound_and_changes_at_its_frequency() {
    let farthest = |light: &Light| {
        let rows = light.placed().filter(|(_, pixel)| pixel.x > 0.2);
        rows.map(|([_, y], _)| (f64::from(y) - 39.5).abs() / 20.0).fold(0.0, f64::max)
    };
    let bolt = |keys: &str| {
        Engine::new(&beam(&format!("size = 0.1, beam = {{ jitter = 0.5, frequency = 4{keys} }}")))
    };
    let mut plain = bolt("");
    let [first, same, next] = [1, 24, 26].map(|frame| plain.light(frame, SIZE));
    assert!(first == same && first != next);
    for light in [&first, &next] {
        assert!((0.1..0.58).contains(&farthest(light)), "{}", farthest(light));
        assert!(
            at(light, -1.5, 0.0).x > 0.2 && at(light, 1.45, 0.0).x + at(light, 1.45, 0.05).x > 0.2
        );
    }
    // Branches add to it, and leave it as it is.
    let branched = bolt(", branches = 4").light(1, SIZE);
    assert!(area(&branched) > 1.1 * area(&first));
    assert!(branched.pixels.iter().zip(&first.pixels).all(|(with, without)| with.x >= without.x));
}

#[test]
fn each_instances_beam_runs_between_its_own_moving_ends() {
    let effect = one("space = 'local'", "mode = 'beam', size = 0.2, texture = 'white.png'")
        + "[[system]]\nemit = { rate = 100, lifetime = 0.005, at_target = true }\ndraw.size = 0";
    let mut engine = Engine::new(&flat(""));
    let effect = engine.world.load(&with_textures(&effect).scene(), 2).unwrap();
    let instances = [0; 2].map(|_| engine.world.spawn(effect, Vec3::ZERO).unwrap());
    engine.world.step().unwrap();
    let ends = [[[-1.0, 1.0], [1.0, 1.0]], [[0.0, -1.5], [0.0, -0.5]]]
        .map(|it| it.map(|[x, y]| Vec3::new(x, y, 0.0)));
    for (instance, [from, to]) in instances.into_iter().zip(ends) {
        engine.world.move_to(instance, from);
        engine.world.aim_at(instance, to);
    }
    let light = engine.light(2, SIZE);
    assert_near(area(&light), 0.2 * 3.0, 0.01);
    assert_near(centre(&light).y, (2.0 - 1.0) / 3.0, 0.01);
    let sparks = Vec::from_iter(engine.particles(2).into_iter().skip(2).map(|it| it.position));
    assert_eq!(sparks, ends.map(|[_, to]| to));
}
