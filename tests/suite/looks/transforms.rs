//! Scale, 3D rotation, pivots and alignment.

use std::f32::consts::FRAC_PI_2;

use emberglow::glam::{DVec2, Quat, Vec3};

use super::{Both, SIZE, area, assert_color, at, centre, flat, one, with_textures};
use crate::engine::{AsScene, Engine, assert_near, light};

#[test]
fn a_sprite_scales_along_each_axis_and_turns_about_its_pivot() {
    let both = Both::new();
    let square = |keys: &str| both.halfway(&format!("texture = 'white.png', size = 1, {keys}"));
    let wide = square("scale = [3, 1, 1], scale_over_life.y = [1, 0]");
    assert_near(area(&wide), 1.5, 0.01);
    assert!(at(&wide, 1.4, 0.15).x > 0.99 && at(&wide, 0.0, 0.35).x == 0.0);

    let standing = square("scale = [0.2, 1.5, 1], pivot = [0, -0.5, 0], spin = 120");
    let expected = 0.75 * DVec2::from_angle(150f64.to_radians());
    assert!(centre(&standing).abs_diff_eq(expected, 0.01), "{}", centre(&standing));

    // Turned away from the camera, it is shorter by the cosine.
    assert_near(area(&square("rotation_3d.x = 20, spin_3d.x = 80")), 0.5, 0.01);
    // About x comes first, which takes its top to +z, and then about y, which takes that to +x.
    let cube = both.halfway(
        "mode = 'mesh', mesh = 'builtin:cube', lit = false, size = 1, scale = [0.2, 1.6, 0.4], \
         pivot = [0, -0.5, 0], rotation_3d = { x = 90, y = 90 }",
    );
    assert_near(area(&cube), 1.6 * 0.4, 0.01);
    assert!(centre(&cube).abs_diff_eq(DVec2::new(0.8, 0.0), 0.01), "{}", centre(&cube));
}

#[test]
fn a_flat_sprite_lies_on_the_surface_that_was_struck() {
    let scene = flat(
        "[[system]]\nname = 'ball'\nemit = { burst = 1, lifetime = 1, position = [0, 0, 1], direction = [0, 0, -1], speed = 10 }\n\
         collider = [{ type = 'plane', normal = [0.8, 0, 0.6], kill = true }]\n\
         [[system]]\nemit = { from = { system = 'ball', on = 'collision' }, lifetime = 1 }\n\
         draw = { texture = 'white.png', size = 2, facing = 'flat', align = 'emitter' }",
    );
    assert_near(area(&light(&with_textures(&scene), 30, SIZE)), 4.0 * 0.6, 0.02);
}

#[test]
fn an_instance_turns_its_attached_flat_sprites() {
    let draw = "texture = 'quarters.png', size = 2, facing = 'flat'";
    let mut engine = Engine::new(&flat(""));
    let effect =
        engine.world.load(&with_textures(&one("space = 'attached'", draw)).scene(), 1).unwrap();
    let instance = engine.world.spawn(effect, Vec3::ZERO).unwrap();
    assert_near(area(&engine.light(2, SIZE)), 0.0, 1e-6);
    engine
        .world
        .turn_to(instance, Quat::from_rotation_z(FRAC_PI_2) * Quat::from_rotation_x(FRAC_PI_2));
    // Its top left has gone to the bottom left.
    assert_color(at(&engine.light(3, SIZE), -0.5, -0.5), [1.0, 0.0, 0.0]);
}
