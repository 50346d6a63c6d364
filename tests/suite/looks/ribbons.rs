//! Ribbons that are split among parents and instances, or lie in a swept plane.

use std::f32::consts::FRAC_PI_2;
use std::f64::consts::PI;

use emberglow::glam::{Quat, Vec3};

use super::{Both, SIZE, area, at, flat, with_textures};
use crate::engine::{AsScene, Engine, assert_near};

const BAND: &str = "mode = 'ribbon', size = 0.2, texture = 'white.png'";

#[test]
fn each_parent_has_a_ribbon_of_its_own() {
    let scene = flat(&format!(
        "[[system]]\nname = 'rockets'\ndraw.size = 0\n\
         emit = {{ burst = 3, steps = 3, lifetime = 1, direction = [1, 0, 0], speed = 4, \
         shape = {{ type = 'line', from = [-1.5, -1, 0], to = [-1.5, 1, 0] }} }}\n\
         [[system]]\nemit = {{ from = {{ system = 'rockets', on = 'travel', rate = 100 }}, lifetime = 0.505 }}\n\
         draw = {{ {BAND}, trail = {{ split = true, alpha = [1, 0] }} }}"
    ));
    let light = Both::new().light(&with_textures(&scene), 75);
    // Each runs from 1.5 back to -0.5, and fades on the way.
    assert_near(area(&light), 3.0 * 0.2 * 2.0 * 0.5, 0.02);
    for y in [-1.0, 0.0, 1.0] {
        assert_near(at(&light, 0.5, y).x, 0.5, 0.03);
        assert_eq!(at(&light, 0.5, y + 0.5).x, 0.0);
    }
}

#[test]
fn a_ribbon_breaks_where_its_emission_paused() {
    let scene = flat(&format!(
        "[[system]]\nemit = {{ rate = 100, duration = 0.2, repeat = 0.3, lifetime = 1, \
         position = [-1.8, 0, 0], direction = [1, 0, 0], speed = 4 }}\ndraw = {{ {BAND}, trail.split = true }}"
    ));
    // Three runs of 20 particles.
    assert_near(
        area(&Engine::new(&with_textures(&scene)).light(85, [400, 400])),
        3.0 * 0.76 * 0.2,
        0.006,
    );
}

#[test]
fn instances_have_their_own_ribbons_which_pauses_and_teleports_break() {
    let effect = format!("[[system]]\nemit = {{ rate = 100, lifetime = 9 }}\ndraw = {{ {BAND} }}");
    let mut engine = Engine::new(&flat(""));
    let effect = engine.world.load(&with_textures(&effect).scene(), 3).unwrap();
    let place = |row: usize, step: u32| Vec3::new(-1.5 + 0.1 * step as f32, row as f32 - 1.0, 0.0);
    let instances = [0, 1, 2].map(|row| engine.world.spawn(effect, place(row, 0)).unwrap());
    for step in 0..=30 {
        (0..3).for_each(|row| engine.world.move_to(instances[row], place(row, step)));
        engine.world.set_emission(instances[1], if (11..=20).contains(&step) { 0.0 } else { 1.0 });
        if step == 16 {
            engine.world.teleport(instances[2], place(2, step));
        }
        engine.world.step().unwrap();
    }
    let light = engine.light(31, SIZE);
    assert_near(area(&light), 0.2 * (2.9 + 1.8 + 2.8), 0.01);
    assert_eq!([-1.0, 0.0, 1.0].map(|y| at(&light, 0.0, y).x > 0.5), [true, false, false]);
}

#[test]
fn a_swept_ribbon_fills_the_sector_that_its_blade_has_passed() {
    let effect = "[[system]]\nemit = { rate = 100, lifetime = 9, position = [0, 1.2, 0] }\n\
                  draw = { mode = 'ribbon', size = 1, texture = 'white.png', trail.facing = 'swept' }";
    // It sweeps a plane that leans away from the camera by 60 degrees.
    let turn = |step: u32| {
        Quat::from_rotation_x(FRAC_PI_2 / 1.5)
            * Quat::from_rotation_z(FRAC_PI_2 * step as f32 / 20.0)
    };
    for interop in Both::new().0 {
        let mut engine = Engine::on(&interop, &flat(""));
        let effect = engine.world.load(&with_textures(effect).scene(), 1).unwrap();
        let sword = engine.world.spawn(effect, Vec3::ZERO).unwrap();
        for step in 0..=21 {
            engine.world.turn_to(sword, turn(step));
            engine.world.step().unwrap();
        }
        assert_near(
            area(&engine.light(22, [200, 200])),
            0.5 * PI / 4.0 * (1.7 * 1.7 - 0.7 * 0.7),
            0.015,
        );
    }
}
