//! Textures, turning, blends, sorting and custom fragments.

use std::f64::consts::PI;

use emberglow::glam::{Vec3, Vec4};
use emberglow::{Camera, Offscreen, PixelFormat};

use super::{SIZE, area, assert_color, at, centre, flat, one, png, with_textures};
use crate::engine::{AsScene, Engine, Light, SceneFile, assert_near, interop, light};

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

fn card(emit: &str, draw: &str, frame: u64) -> Light {
    light(&with_textures(&flat(&one(emit, draw))), frame, SIZE)
}

#[test]
fn a_texture_stands_upright_and_turns_by_the_integral_of_its_spin() {
    let upright = card("", "texture = 'quarters.png', size = 2", 0);
    for ((x, y), color) in [((-0.5, 0.5), RED), ((0.5, 0.5), GREEN), ((-0.5, -0.5), BLUE)] {
        assert_color(at(&upright, x, y), color);
    }
    // Red is in the top left and the white quarter, and green in the top right and the white one.
    let angle = |keys: &str, frame| {
        let green = "texture = 'quarters.png', size = 2, color = [0, 1, 0]";
        centre(&card("", &format!("{green}, {keys}"), frame)).to_angle().to_degrees()
    };
    assert_near(angle("rotation = 30", 0), 30.0, 0.5);
    assert_near(angle("rotation = 30, spin = -100", 50), -20.0, 0.5);
    // The curve's area is 0.25 up to the half of life, and 0.3 in the 0.3 s after that.
    assert_near(angle("spin = 200, spin_over_life = [[0, 0], [0.5, 1]]", 80), 110.0, 0.5);
}

#[test]
fn a_texture_is_srgb_and_its_clear_pixels_lend_no_colour() {
    let file = SceneFile::new(&flat(&one("", "texture = 'a.png', size = 2")));
    let file = file.with("a.png", png(2, &[[188, 0, 0, 128], [0, 255, 0, 0]]));
    let light = light(&file, 0, SIZE);
    assert_color(at(&light, -0.8, 0.0), [0.503 * 0.502, 0.0, 0.0]);
    assert_eq!(light.sum().y, 0.0);
}

#[test]
fn a_fine_texture_keeps_its_light_at_any_size() {
    let stripes: Vec<_> = (0..64 * 64).map(|at| [255, 255, 255, [255, 0, 0, 0][at % 4]]).collect();
    let system = one("position = [0.013, 0.31, 0]", "texture = 'a.png', size = 0.4, rotation = 20");
    let mut engine = Engine::new(&SceneFile::new(&flat(&system)).with("a.png", png(64, &stripes)));
    for side in [8, 30, 80, 900] {
        assert_near(area(&engine.light(0, [side; 2])), 0.04, 0.003);
    }
}

#[test]
fn a_flipbook_plays_in_reading_order() {
    let color = |keys: &str, frame| {
        let book = format!("flipbook = {{ columns = 2, rows = 2, {keys} }}");
        let light = card("", &format!("texture = 'quarters.png', size = 2, {book}"), frame);
        // No neighbour bleeds in at the corners.
        for (x, y) in [(-1.0, 1.0), (0.95, -0.95)] {
            assert_color(at(&light, x, y), light.middle().truncate().into());
        }
        light.middle()
    };
    for (frame, expected) in [(24, RED), (26, GREEN), (60, BLUE), (99, [1.0; 3])] {
        assert_color(color("blend = false", frame), expected);
    }
    assert_color(color("", 50), [0.0, 0.5, 0.5]);
    assert_color(color("rate = 25", 13), [1.0, 0.75, 0.75]);
    assert_color(color("rate = 25", 20), GREEN);
}

#[test]
fn no_frame_of_a_sprite_sheet_bleeds_into_another_at_any_size() {
    // Frames of 100, of 12, and of 25.6 texels. The middle one is red, and the rest are green.
    for side in [500, 60, 128] {
        let is_middle = |at: u32| (2 * at + 1) * 5 / (2 * side) == 2;
        let color = |at| match is_middle(at % side) && is_middle(at / side) {
            true => [255, 0, 0, 255],
            false => [0, 255, 0, 255],
        };
        let sheet = super::png(side, &Vec::from_iter((0..side * side).map(color)));
        let sizes = [0.1, 0.23, 0.45, 0.8, 2.0];
        let system = |size| {
            let book = "flipbook = { columns = 5, rows = 5, rate = 104, blend = false }";
            one(
                "position = [0.003, 0.004, 0]",
                &format!("texture = 'a.png', size = {size}, {book}"),
            )
        };
        let scene = crate::engine::SceneFile::new(&flat(&sizes.map(system).concat()));
        let mean = light(&scene.with("a.png", sheet), 12, SIZE).mean() * 16.0;
        assert!(mean.y < 1e-5, "{} of green in a sheet of {side}", mean.y);
        assert_near(mean.x, sizes.iter().map(|size| size * size).sum::<f64>(), 0.03);
    }
}

#[test]
fn random_starts_are_spread_over_the_frames() {
    let system = "[[system]]\nemit = { burst = 4000, lifetime = 1 }\n[system.draw]\nsize = 1\n\
                  texture = 'quarters.png'\nintensity = 0.00025\n\
                  flipbook = { columns = 2, rows = 2, rate = 0, random_start = true }";
    let mean = light(&with_textures(&flat(system)), 30, [16, 16]).middle();
    assert!(mean.truncate().abs_diff_eq(Vec3::splat(0.5), 0.03), "{mean}");
}

#[test]
fn facings_foreshorten_as_a_rectangle_in_the_world_does() {
    for (keys, expected) in [
        ("facing = 'camera'", 2.0),
        ("facing = 'upright'", 2.0 * 0.8),
        ("facing = 'flat'", 2.0 * 0.6),
        ("facing = 'flat', axis = [0, 0, 3]", 2.0 * 0.8),
    ] {
        let draw = format!("texture = 'white.png', size = 2, aspect = 0.5, {keys}");
        let mut engine = Engine::new(&with_textures(&flat(&one("", &draw))));
        let mut camera = engine.world.camera(1.0);
        camera.position = Vec3::new(0.0, 6.0, 8.0);
        engine.world.set_camera(Some(camera));
        let light = engine.light(0, SIZE);
        assert_near(area(&light), expected, 0.01);
        assert_eq!([0.4, 0.6].map(|x| at(&light, x, 0.0).x), [1.0, 0.0]);
    }
    let ellipse = card("", "size = 2, aspect = 0.5, softness = 0", 0);
    assert_near(area(&ellipse), PI / 2.0, 0.02);
}

#[test]
fn a_stretched_texture_points_along_its_velocity_and_trails_behind() {
    let emit = "position = [-1, 0, 0], direction = [1, 0, 0], speed = 4";
    let light = card(emit, "texture = 'quarters.png', size = 1, stretch = 0.25", 50);
    // The head is at 1, so it spans -0.5 to 1.5, with its top to the right.
    assert_color(at(&light, 1.4, 0.3), RED);
    assert_color(at(&light, 1.4, -0.3), GREEN);
    assert_color(at(&light, -0.4, 0.3), BLUE);
    assert_near(area(&light), 1.0, 0.01);
    let unstretched = card(emit, "texture = 'quarters.png', size = 1, facing = 'velocity'", 50);
    assert_color(at(&unstretched, 0.7, 0.3), BLUE);
}

#[test]
fn scaling_the_count_keeps_the_light_of_stretched_textures() {
    let system = "[[system]]\nemit = { burst = 64, lifetime = 1, speed = 1 }\n\
                  draw = { texture = 'white.png', size = 0.1, stretch = 0.5 }";
    let file = with_textures(&flat(system));
    for scale in [1.0, 0.0625] {
        let mut scene = file.scene();
        scene.scale_counts(scale).unwrap();
        assert_near(area(&light(&scene, 60, SIZE)), 64.0 * 0.1 * 0.6, 0.06);
    }
}

#[test]
fn colour_follows_speed_within_its_range() {
    let draw = "color_by_speed = [[1, 0, 0], [0, 0, 1]], speed_range = [2, 6]";
    let systems = [1, 3, 9].map(|speed| one(&format!("speed = {speed}"), draw)).concat();
    let colors = Engine::new(&systems).particles(1).into_iter().map(|particle| particle.color);
    colors.zip([RED, [0.75, 0.0, 0.25], BLUE]).for_each(|(color, to)| assert_color(color, to));
}

#[test]
fn each_blend_follows_its_formula_over_light_and_the_background() {
    let (under, color) = (Vec3::new(0.3, 0.5, 0.7), Vec3::new(0.8, 0.4, 0.1));
    let disc = |keys: &str| format!("size = 2, {keys}");
    for (blend, expected) in [
        ("additive", under + color * 0.6),
        ("alpha", under * 0.4 + color * 0.6),
        ("premultiplied", under * 0.4 + color),
        ("multiply", under * Vec3::ONE.lerp(color, 0.6)),
    ] {
        let glow = one("", &disc("color = [0.1, 0.2, 0.3]"));
        let top = one("", &disc(&format!("color = [0.8, 0.4, 0.1, 0.6], blend = '{blend}'")));
        let scene = flat(&format!("picture.background = [0.2, 0.3, 0.4]\n{glow}{top}"));
        assert_color(light(&scene, 0, SIZE).middle(), expected.into());
    }
    let opaque = |alpha: f32| {
        let system = one("", &disc(&format!("color = [1, 0, 0, {alpha}], blend = 'opaque'")));
        light(&flat(&format!("picture.background = [0, 0, 1]\n{system}")), 0, SIZE).middle()
    };
    assert_color(opaque(0.6), RED);
    assert_color(opaque(0.4), BLUE);
}

#[test]
fn alpha_particles_are_drawn_from_far_to_near_from_any_side_and_ties_keep_their_order() {
    let system = |depth: f32| {
        format!(
            "[[system]]\ndraw = {{ blend = 'alpha', size = 3, color = [[1, 0, 0, 0.5], [0, 1, 1, 0.5]] }}\n\
             emit = {{ burst = 700, lifetime = [0.1, 1], shape = {{ type = 'box', size = [0, 0, {depth}] }} }}"
        )
    };
    // An orthographic camera also sees what is behind it.
    for depth in [30.0, 0.0] {
        let mut engine = Engine::new(&flat(&system(depth)));
        for (frame, side) in [(0, 1.0), (50, 1.0), (50, -1.0)] {
            let mut camera = Camera::new(Vec3::Z * side, Vec3::ZERO);
            camera.orthographic = Some(4.0);
            engine.world.set_camera(Some(camera));
            let mut particles = engine.particles(frame);
            let nearness = |position: Vec3| position.z * side + 0.0;
            particles.sort_by(|a, b| nearness(a.position).total_cmp(&nearness(b.position)));
            let over = particles.iter().fold(Vec4::ZERO, |under, p| under.midpoint(p.color));
            assert_color(engine.light(frame, [24, 24]).middle(), over.truncate().into());
        }
    }
}

#[test]
fn a_fragment_gets_its_fields_attributes_and_parameters() {
    let system = one("speed = 0", "size = 2, color = [0.5, 0.25, 1], fragment = 'f.glsl'")
        .replace("lifetime = 1", "lifetime = 2")
        + "parameters = { gain = 3, tint = [0.1, 0.2, 0.3] }\nattributes = { a = 0.7, b = [4, 5] }";
    let shaded = |result: &str| {
        let code = format!("vec4 fragment(Fragment f) {{\r\n return {result};\r\n}}");
        light(&SceneFile::new(&flat(&system)).with("f.glsl", code), 50, SIZE)
    };
    assert_color(at(&shaded("vec4(f.uv, 0, 1)"), 0.5, -0.5), [0.7625, 0.2375, 0.0]);
    assert_color(shaded("f.color").middle(), [0.5, 0.25, 1.0]);
    assert_color(shaded("vec4(f.age, f.life, f.time, 0.5)").middle(), [0.25, 0.125, 0.25]);
    assert_color(shaded("vec4(f.tint * f.gain, 1)").middle(), [0.3, 0.6, 0.9]);
    assert_color(shaded("vec4(f.a, f.b, 1)").middle(), [0.7, 4.0, 5.0]);
    assert!((1e-4..1.0).contains(&shaded("vec4(vec3(f.random), 1)").middle().x));
}

#[test]
fn one_picture_draws_each_world_as_a_new_picture_would() {
    let interop = interop();
    let mut reused = Offscreen::new(&interop, SIZE, 1).unwrap();
    for draw in [
        "texture = 'quarters.png'",
        "texture = 'white.png'",
        "mode = 'spheres'",
        "mode = 'points'",
        "mode = 'trails'",
        "blend = 'alpha'",
    ] {
        let file = with_textures(&flat(&one("speed = 1", &format!("size = 1, {draw}"))));
        let mut engine = Engine::on(&interop, &file);
        let fresh = engine.picture(20, SIZE);
        reused.draw(&mut engine.world).unwrap();
        let again = reused.read_later(PixelFormat::Srgb8).unwrap().wait().unwrap();
        assert!(fresh.lit() > 0 && again == fresh.pixels.concat(), "{draw}");
    }
}

#[test]
fn with_no_sort_the_newer_covers_the_older() {
    // The older is nearer, and has turned blue.
    let drawn = |sort: bool| {
        let system = format!(
            "[[system]]\nemit = {{ burst = 1, repeat = 0.6, lifetime = 1, direction = [0, 0, 1], speed = 1 }}\n\
             draw = {{ size = 2, blend = 'alpha', sort = {sort}, color_over_life = [[0.4, '#f00'], [0.5, '#00f']] }}"
        );
        at(&light(&flat(&system), 70, SIZE), 0.0, 0.0)
    };
    assert_color(drawn(true), [0.0, 0.0, 1.0]);
    assert_color(drawn(false), [1.0, 0.0, 0.0]);
}
