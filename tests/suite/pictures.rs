//! What reaches the picture: colour, place and amount of light.

use emberglow::glam::{DVec3, Vec2, Vec3};
use emberglow::interop::{Options, Route};
use emberglow::platform::Headless;
use emberglow::{Particle, Scene};

use crate::engine::{AsScene, Engine, Light, SceneFile, assert_near, interop, light, picture};

/// A view that is 2 units high, with no bloom and no tone mapping.
fn flat(rest: &str) -> String {
    format!(
        "dt = 0.1\ncamera = {{ position = [0, 0, 5], orthographic = 2 }}
        picture.bloom = 0\npicture.tonemap = 'none'\n{rest}"
    )
}

/// One particle with a hard edge.
fn disc(position: [f32; 2], draw: &str) -> String {
    let [x, y] = position;
    format!(
        "[[system]]\nemit = {{ burst = 1, position = [{x}, {y}, 0] }}\ndraw = {{ softness = 0, {draw} }}\n"
    )
}

/// A faint square cloud in the middle of the view, half as high as the view.
fn cloud(mode: &str, count: u32) -> String {
    format!(
        "[[system]]\nemit = {{ burst = {count}, shape = {{ type = 'box' }}, speed = 0.1, spread = 180 }}
        draw = {{ mode = '{mode}', size = 0.01, color = [0.8, 0.4, 0.1] }}\n"
    )
}

#[track_caller]
fn assert_same_light(actual: DVec3, expected: DVec3, share: f64) {
    let error = (actual / expected - 1.0).abs();
    assert!(error.cmple(DVec3::splat(share)).all(), "{actual} is not {expected}");
}

#[test]
fn every_srgb_level_comes_out_as_it_went_in() {
    let mut engine = Engine::new(&flat(""));
    for level in (0..=255u8).step_by(3) {
        let color = [level, level.saturating_add(1), level.saturating_add(2), 255];
        let hex = format!("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]);
        engine = Engine::on(&engine.interop, &flat(&format!("picture.background = '{hex}'")));
        assert_eq!(engine.picture(0, [1, 1]).middle(), color);
    }
    let orange = flat(&disc([0.0; 2], "size = 1, color = '#ff8801'"));
    assert_eq!(picture(&orange, 0, [32, 32]).middle(), [0xff, 0x88, 0x01, 255]);
}

#[test]
fn light_adds_up_linearly_and_alpha_covers() {
    let grey = disc([0.0; 2], "size = 1, color = [0.25, 0.25, 0.25]");
    assert_eq!(picture(&flat(&grey.repeat(2)), 0, [32, 32]).middle(), [188, 188, 188, 255]);
    let veil = disc([0.0; 2], "size = 1, blend = 'alpha', color = [1, 0, 0, 0.25]");
    let veiled = light(&flat(&format!("picture.background = '#0000ff'\n{veil}")), 0, [32, 32]);
    assert_same_light(
        veiled.middle().truncate().as_dvec3() + 1.0,
        DVec3::new(1.25, 1.0, 1.75),
        1e-3,
    );
}

#[test]
fn the_background_is_exact_under_filmic_tone_mapping_and_bloom() {
    let found = picture("picture = { background = '#336699', bloom = 2 }", 0, [33, 17]);
    assert!(found.pixels.iter().all(|pixel| *pixel == [0x33, 0x66, 0x99, 255]));
}

#[test]
fn filmic_tone_mapping_keeps_middle_grey_and_rolls_off() {
    let level = |intensity: f32| {
        let mut scene =
            flat(&disc([0.0; 2], &format!("size = 1, intensity = {intensity}"))).scene();
        scene.picture.tonemap = emberglow::scene::Tonemap::Filmic;
        picture(&scene, 0, [16, 16]).middle()[0]
    };
    let levels = [0.0, 0.18, 1.0, 2.0, 8.0, 1e9].map(level);
    assert!(levels.is_sorted_by(|a, b| a < b), "{levels:?}");
    assert_eq!([levels[0], levels[1], levels[5]], [0, 118, 255]);
}

#[test]
fn x_is_right_and_y_is_up_for_sprites_and_points() {
    for mode in ["sprites", "points"] {
        let one = disc([1.03125, 0.53125], &format!("size = 0.2, mode = '{mode}'"));
        let centre = light(&flat(&one), 0, [64, 32]).centroid();
        assert_near(centre.x, 48.5, 0.05);
        assert_near(centre.y, 7.5, 0.05);
    }
}

#[test]
fn perspective_shrinks_with_distance_and_hides_what_is_behind() {
    for mode in ["sprites", "points"] {
        let from = |z: f32| {
            let camera =
                format!("camera = {{ position = [0, 0, {z}], target = [0, 0, -99], fov = 90 }}");
            let one = disc([0.0; 2], &format!("size = 1, mode = '{mode}'"));
            light(&format!("{camera}\npicture.bloom = 0\n{one}"), 0, [64, 64]).sum().x
        };
        for z in [2.0, 4.0] {
            let area = std::f64::consts::PI * (16.0 / f64::from(z)).powi(2);
            assert_near(from(z), area, 0.02 * area);
        }
        assert_eq!(from(-2.0), 0.0);
    }
}

#[test]
fn colour_alpha_and_size_follow_their_curves_over_life() {
    for mode in ["sprites", "points"] {
        let mut engine = Engine::new(&flat(&format!(
            "[[system]]\nemit = {{ burst = 1, lifetime = 1 }}\n[system.draw]
            mode = '{mode}'\nsize = 0.5\nsoftness = 0\ncolor_over_life = [[1, 1, 0.5], [0, 1, 1]]
            alpha_over_life = [[0.5, 1], [1, 0]]\nsize_over_life = [1, 3]"
        )));
        for frame in [0, 3, 8] {
            let life = frame as f64 / 10.0;
            let area = std::f64::consts::PI * (8.0 * (1.0 + 2.0 * life)).powi(2);
            let alpha = f64::min(1.0, 2.0 - 2.0 * life);
            let expected = DVec3::new(1.0 - life, 1.0, 0.5 + life / 2.0) * alpha * area;
            assert_same_light(engine.light(frame, [64, 64]).sum(), expected, 0.01);
        }
        assert_eq!(engine.picture(10, [64, 64]).lit(), 0);
    }
}

#[test]
fn sprites_and_points_give_the_same_light_at_any_size_and_scale() {
    // The discs' area times their mean opacity at a softness of 0.5, over the view's area.
    let cover = 4000.0 * std::f64::consts::PI * 0.005f64.powi(2) * 0.575 / 4.0;
    for mode in ["sprites", "points"] {
        for (side, scale) in [(16, 1.0), (100, 1.0), (600, 1.0), (100, 0.01), (100, 8.0)] {
            let mut scene = flat(&cloud(mode, 4000)).scene();
            scene.scale_counts(scale).unwrap();
            let mean = light(&scene, 0, [side; 2]).mean();
            assert_same_light(mean, DVec3::new(0.8, 0.4, 0.1) * cover, 0.015);
        }
    }
}

#[test]
fn points_too_faint_for_the_accumulator_still_add_up() {
    let mut scene = flat(&cloud("points", 200_000)).scene();
    let bright = light(&scene, 0, [8, 8]).sum();
    scene.system[0].draw.intensity = 0.01;
    assert_same_light(light(&scene, 0, [8, 8]).sum(), bright * 0.01, 0.05);
}

#[test]
fn bloom_spreads_light_and_adds_none() {
    for size in [[128, 128], [301, 173]] {
        let mut scene = flat(&disc([0.0; 2], "size = 0.1, color = [9, 3, 1]")).scene();
        let sharp = light(&scene, 0, size);
        scene.picture.bloom = 1.0;
        let glowing = light(&scene, 0, size);
        assert_same_light(glowing.sum(), sharp.sum(), 0.03);
        assert!(glowing.centroid().distance(sharp.centroid()) < 0.5);
        let beside = |light: &Light| light.at(size[0] / 2 + size[1] / 10, size[1] / 2).x;
        assert!(beside(&sharp) == 0.0 && beside(&glowing) > 0.005, "{}", beside(&glowing));
    }
}

/// A million points on the middle pixel of 5 by 5, which add up to `total`.
pub fn pile(total: [f64; 3]) -> String {
    let each = total.map(|total| total / 1e6 / std::f64::consts::FRAC_PI_4);
    let draw = format!("mode = 'points', size = 0.4, softness = 0, color = {each:?}");
    flat(&format!("[[system]]\nemit.burst = 1_000_000\ndraw = {{ {draw} }}"))
}

#[test]
fn a_million_points_on_one_pixel_saturate_and_never_wrap_or_leak() {
    let totals =
        [[5e3, 0.0, 700.0], [0.0, 5e4, 0.0], [1e6, 0.0, 0.0], [0.0, 1e9, 0.0], [1e13, 900.0, 1e13]];
    for total in totals {
        let mut engine = Engine::new(&pile(total));
        let found = engine.light(0, [5, 5]);
        for (channel, total) in total.into_iter().enumerate() {
            let expected = total.min(60_000.0);
            assert_near(found.middle()[channel], expected, 2e-3 * expected);
        }
        assert_eq!(found.sum(), found.middle().truncate().as_dvec3());
    }
}

#[test]
fn nothing_of_one_frame_is_left_in_the_next() {
    let mut scene = pile([1e6; 3]).scene();
    scene.system[0].emit.speed = 100.0.into();
    scene.system.extend(disc([0.0; 2], "size = 1").scene().system);
    scene.system[1].emit.speed = 100.0.into();
    let mut engine = Engine::new(&scene);
    let mut offscreen = emberglow::Offscreen::new(&engine.interop, [5, 5], 1).unwrap();
    let mut red = |frame| {
        engine.world.step_to(frame).unwrap();
        offscreen.draw(&mut engine.world).unwrap();
        let bytes = offscreen.read_later(emberglow::PixelFormat::Srgb8).unwrap().wait().unwrap();
        bytes.into_iter().step_by(4).max().unwrap()
    };
    assert_eq!([red(0), red(1)], [255, 0]);
}

/// Where each particle is in the picture, from -1 to 1.
fn on_screen(engine: &mut Engine, frame: u64, aspect: f32) -> Vec<Vec2> {
    let particles = engine.particles(frame);
    let to_clip = engine.world.camera(aspect).world_to_clip(aspect);
    let place = |particle: &Particle| {
        let clip = to_clip * particle.position.extend(1.0);
        assert!(clip.w > 0.0, "{particle:?} is behind the camera");
        Vec2::new(clip.x, clip.y) / clip.w
    };
    particles.iter().map(place).collect()
}

fn reach(places: &[Vec2]) -> f32 {
    places.iter().map(|at| at.abs().max_element()).max_by(f32::total_cmp).unwrap()
}

#[test]
fn with_no_camera_the_view_frames_a_file_in_any_units() {
    let mut random = fastrand::Rng::with_seed(2);
    for (middle, side) in [(0.0, 1e-3), (-40.0, 2.0), (3e6, 5e4)] {
        let mut number = || middle + side * random.f32();
        let rows: String =
            (0..500).map(|_| format!("{},{},{}\n", number(), number(), number())).collect();
        let file = SceneFile::new("[[system]]\nemit.file = 'cloud.csv'");
        let mut engine = Engine::new(&file.with("cloud.csv", format!("x,y,z\n{rows}")));
        for aspect in [0.5, 16.0 / 9.0] {
            assert_near(reach(&on_screen(&mut engine, 0, aspect)), 0.7, 0.3);
        }
        assert_near(engine.picture(0, [64, 64]).lit() as f64 / 4096.0, 0.55, 0.45);
    }
}

#[test]
fn with_no_camera_the_view_frames_where_particles_will_fly() {
    let mut engine = Engine::new(
        "[[system]]\nforce = [{ type = 'gravity' }]
        emit = { position = [50, 9, 0], rate = 500, lifetime = 2, speed = 10, spread = 20 }",
    );
    let camera = engine.world.camera(1.5);
    assert_near(reach(&on_screen(&mut engine, 200, 1.5)), 0.7, 0.3);
    assert_eq!(engine.world.camera(1.5), camera);
    assert!(camera.target.distance(Vec3::new(50.0, 11.0, 0.0)) < 2.0, "{camera:?}");
}

/// Sprites that are born, die, bounce and overlap, over points that overflow their pixels.
pub fn busy() -> String {
    format!(
        "camera.position = [0, 0, 4]\ndt = 0.05\n{}draw.intensity = 40
        [[system]]
        emit = {{ rate = 3000, lifetime = [0.2, 0.9], speed = [1, 3], spread = 50 }}
        force = [{{ type = 'gravity' }}]
        draw = {{ blend = 'alpha', size = [0.02, 0.1], color = ['#ff000080', '#00ffff'] }}",
        "[[system]]\nemit = { burst = 30_000, speed = [0, 1], spread = 180 }\ndraw.mode = 'points'\n"
    )
}

fn assert_same_on(routes: &[Route]) {
    let draw = |route| {
        let headless = Headless::new(&Options::default().with_route(route)).unwrap();
        let mut engine = Engine::on(headless.interop(), &busy());
        (engine.picture(5, [97, 61]), engine.light(30, [97, 61]))
    };
    let copied = draw(Route::Copy);
    assert!(copied.0.lit() > 500);
    routes.iter().for_each(|&route| assert_eq!(draw(route), copied, "{route}"));
}

#[test]
fn the_route_does_not_change_the_picture() {
    assert_same_on(&[interop().route()]);
}

#[test]
fn a_frame_repeats_byte_for_byte_whatever_was_drawn_before() {
    let mut watched = Engine::new(&busy());
    assert_ne!(watched.light(7, [97, 61]), watched.light(8, [97, 61]));
    watched.picture(19, [20, 30]);
    assert_eq!(watched.light(30, [97, 61]), light(&busy(), 30, [97, 61]));
}

fn galaxy(scale: f64) -> Engine {
    let mut scene = Scene::load("assets/benchmarks/galaxy.toml").unwrap();
    scene.scale_counts(scale).unwrap();
    Engine::new(&scene)
}

/// The benchmark's conditions, with densities counted in `rows` rows of square cells.
#[track_caller]
fn assert_galaxy_is_a_fair_benchmark(galaxy: &mut Engine, frame: u64, rows: usize) {
    let places = on_screen(galaxy, frame, 16.0 / 9.0);
    assert!(reach(&places) < 1.0, "a star is at {} in frame {frame}", reach(&places));
    let columns = rows * 16 / 9;
    let mut cells = vec![0u32; columns * rows];
    for at in &places {
        let cell = (at + 1.0) / 2.0 * Vec2::new(columns as f32, rows as f32);
        cells[cell.y as usize * columns + cell.x as usize] += 1;
    }
    let covered = cells.iter().filter(|&&count| count > 0).count();
    assert!(4 * covered >= cells.len(), "it covers {covered} of {} cells", cells.len());
    let core = f64::from(*cells.iter().max().unwrap()) / (places.len() as f64 / covered as f64);
    assert!(core >= 50.0, "the core is {core} times as dense as the mean in frame {frame}");
}

#[test]
fn the_galaxy_is_in_view_covers_a_quarter_and_has_a_dense_core() {
    let scene = Scene::load("assets/benchmarks/galaxy.toml").unwrap();
    assert_eq!(scene.system.iter().map(|system| system.emit.burst).sum::<u64>(), 1 << 24);
    assert_galaxy_is_a_fair_benchmark(&mut galaxy(0.05), 0, 180);
    let mut sparse = galaxy(0.001);
    for minute in 1..=3 {
        let reach = reach(&on_screen(&mut sparse, minute * 3600, 16.0 / 9.0));
        assert!(reach < 1.0, "a star is at {reach} after {minute} minutes");
    }
}

mod gpu {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn every_route_gives_the_same_picture() {
        assert_same_on(&[Route::GlSharing, Route::ExternalMemory]);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn the_whole_galaxy_is_a_fair_benchmark_for_minutes() {
        let mut galaxy = galaxy(1.0);
        for frame in [0, 3 * 3600] {
            assert_galaxy_is_a_fair_benchmark(&mut galaxy, frame, 1080);
        }
    }
}
