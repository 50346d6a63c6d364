//! Physical lighting, against closed forms. Most scenes here look straight down at a white floor.

mod air;
mod liquids;
mod models;
mod smoke;

use emberglow::capture::{self, Difference};
use emberglow::glam::{DVec2, Vec3, Vec4};
use emberglow::interop::Rasterizer;
use emberglow::scene::PointLight;

use crate::engine::{self, AsScene, Engine, Light, SceneFile, assert_near};

const SIZE: [u32; 2] = [80, 80];
/// The pixels in a world unit.
const UNIT: f32 = 20.0;
const DARK: &str = "light = { color = [0, 0, 0], ambient = [0, 0, 0] }\n";
const FLOOR: &str = "{ type = 'plane', color = '#ffffff' }";

/// 4 by 4 units from above, with +x to the right and +z down.
fn from_above(rest: &str) -> String {
    format!("picture.bloom = 0\ncamera = {{ position = [0, 9, 0], orthographic = 4 }}\n{rest}")
}

/// The same along -z, with no background.
fn from_the_front(rest: &str) -> String {
    format!(
        "picture.bloom = 0\npicture.transparent = true\ncamera = {{ position = [0, 0, 9], orthographic = 4 }}\n{rest}"
    )
}

fn solids(colliders: &str) -> String {
    format!("[[system]]\ncollider = [{colliders}]\n")
}

/// A system of one particle that lives for a second.
fn one(position: [f32; 3], draw: &str) -> String {
    format!(
        "[[system]]\nemit = {{ burst = 1, lifetime = 1, position = {position:?} }}\ndraw = {{ {draw} }}\n"
    )
}

/// How far right of the middle of the image a pixel is, and how far down.
fn place([x, y]: [u32; 2]) -> [f32; 2] {
    [x, y].map(|pixel| (pixel as f32 + 0.5) / UNIT - 2.0)
}

fn red_at(light: &Light, right: f32, down: f32) -> f32 {
    light.at(((right + 2.0) * UNIT) as u32, ((down + 2.0) * UNIT) as u32).x
}

/// Asserts that the floor has the light of a lamp of this `power` at `lamp`, wherever it `shows`.
#[track_caller]
fn assert_lit_by(light: &Light, lamp: Vec3, power: f32, shows: impl Fn(Vec3) -> bool) {
    for (at, pixel) in light.placed() {
        let way = lamp - Vec3::new(place(at)[0], 0.0, place(at)[1]);
        let expected = power * way.y / way.length().powi(3);
        assert!(
            !shows(way) || (pixel.x / expected - 1.0).abs() < 0.01,
            "{} at {at:?} is not {expected}",
            pixel.x
        );
    }
}

#[test]
fn light_falls_with_the_square_of_the_distance_from_a_lamp_a_hosts_lamp_and_particles() {
    let (interop, position) = (engine::interop(), Vec3::new(0.5, 1.5, -0.25));
    let floor = solids(FLOOR);
    let lamp = "light = { color = [0, 0, 0], ambient = [0, 0, 0], point = [{ position = [0.5, 1.5, -0.25], color = [4, 4, 4] }] }";
    let lit = Engine::on(&interop, &from_above(&format!("{lamp}\n{floor}"))).light(0, SIZE);
    assert_lit_by(&lit, position, 4.0, |_| true);

    let mut hosted = Engine::on(&interop, &from_above(&format!("{DARK}{floor}")));
    let (mut light, mut lamp) = (hosted.world.light().clone(), PointLight::default());
    (lamp.position, lamp.intensity) = (position.into(), 4.0);
    light.point.push(lamp);
    hosted.world.set_light(Some(light.clone())).unwrap();
    assert!(hosted.light(0, SIZE) == lit);
    light.point[0].radius = -1.0;
    assert!(hosted.world.set_light(Some(light)).unwrap_err().to_string().contains("radius"));

    // However many share each light, they give the same.
    for (particles, count) in [(1, 256), (8192, 4)] {
        let keys = format!(
            "size = 0.01, light = {{ intensity = {}, count = {count} }}",
            4.0 / particles as f32
        );
        let system =
            one(position.into(), &keys).replace("burst = 1", &format!("burst = {particles}"));
        let lit =
            Engine::on(&interop, &from_above(&format!("{DARK}{floor}{system}"))).light(0, SIZE);
        assert_lit_by(&lit, position, 4.0, |way| way.with_y(0.0).length() > 0.2);
    }
}

/// The middle and the area of what is darker in `shaded` than in `open`.
fn shadow_of(open: &Light, shaded: &Light, is_wanted: impl Fn([f32; 2]) -> bool) -> (DVec2, f64) {
    let pixels = open.placed().zip(&shaded.pixels).filter(|((at, _), _)| is_wanted(place(*at)));
    let darkness = pixels.map(|((at, open), shaded)| {
        (DVec2::from(place(at).map(f64::from)), f64::from(1.0 - shaded.x / open.x))
    });
    let (moment, sum) = darkness
        .fold((DVec2::ZERO, 0.0), |(moment, sum), (at, dark)| (moment + at * dark, sum + dark));
    (moment / sum, sum / f64::from(UNIT * UNIT))
}

#[test]
fn shadows_fall_where_rays_from_the_sun_and_from_a_lamp_say() {
    let interop = engine::interop();
    let sun = "direction = [1, -1, 0.5]";
    let lamp = "color = [0, 0, 0], point = [{ position = [-2, 2, -1] }]";
    let plate = format!(
        "{FLOOR}, {{ type = 'box', center = [-0.5, 1, -0.25], size = [0.5, 0.002, 0.5], color = '#ffffff' }}"
    );
    let model = format!(
        "{}[[model]]\nposition = [-0.5, 1, -0.25]\nscale = [0.5, 0.002, 0.5]\n",
        solids(FLOOR)
    );
    let ball = solids(FLOOR) + &one([-0.5, 1.0, -0.25], "mode = 'spheres', size = 0.4");
    let puff = solids(FLOOR)
        + &one([-0.5, 1.0, -0.25], "blend = 'alpha', size = 0.4, color = [[1, 1, 1, 0.2]]");
    // A slanting sun draws a ball's shadow out by the secant, which is 1.5.
    let ellipse = 1.5 * std::f64::consts::PI * 0.04;
    for (light, casters, middle, area) in [
        (sun, solids(&plate), [0.5, 0.25], Some(0.25)),
        (sun, model, [0.5, 0.25], Some(0.25)),
        (sun, ball, [0.5, 0.25], Some(ellipse)),
        (sun, puff, [0.5, 0.25], None),
        (lamp, solids(&plate), [1.0, 0.5], Some(1.0)),
    ] {
        let [open, shaded] = [false, true].map(|shadows| {
            let keys = format!("light = {{ ambient = [0, 0, 0], shadows = {shadows}, {light} }}");
            Engine::on(&interop, &from_above(&format!("{keys}\n{casters}"))).light(0, SIZE)
        });
        let (found, size) = shadow_of(&open, &shaded, |[x, _]| x > -0.15);
        assert!(found.distance(middle.into()) < 0.04, "it is at {found} for {casters}");
        assert!(
            area.map_or(size > 0.01, |area| (size / area - 1.0).abs() < 0.1),
            "its area is {size} for {casters}"
        );
    }
}

/// A Radiance file whose upper and lower halves are white or black.
fn panorama(halves: [bool; 2]) -> Vec<u8> {
    let pixels = halves
        .iter()
        .flat_map(|&is_white| [[128, 128, 128, 129].map(|byte| byte * u8::from(is_white)); 4 * 32]);
    b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 4\n"
        .iter()
        .copied()
        .chain(pixels.flatten())
        .collect()
}

#[test]
fn a_white_furnace_neither_gains_nor_loses_light() {
    let materials = [(0.0, 0.0), (0.5, 0.0), (1.0, 0.0), (0.0, 1.0), (0.5, 1.0), (1.0, 1.0)];
    let balls = materials.iter().enumerate().map(|(index, (roughness, metallic))| {
        let at = [(index % 3) as f32 * 1.1 - 1.1, (index / 3) as f32 * 1.1 - 0.5, 0.0];
        format!("[[model]]\nfile = 'builtin:sphere'\nposition = {at:?}\nroughness = {roughness}\nmetallic = {metallic}\n")
    });
    let light = "light = { color = [0, 0, 0], environment = 'white.hdr', occlusion = 0.5, show_environment = false }\n";
    let scene = SceneFile::new(&from_the_front(&(light.to_owned() + &String::from_iter(balls))))
        .with("white.hdr", panorama([true; 2]));
    let balls = Vec::from_iter(
        engine::light(&scene, 0, SIZE).pixels.into_iter().filter(|pixel| pixel.w > 0.0),
    );
    assert!(balls.len() > 1700 && balls.iter().all(|pixel| pixel.abs_diff_eq(Vec4::ONE, 0.005)));
}

#[test]
fn a_matte_ball_under_half_a_sky_follows_its_normal_from_either_kind_of_file() {
    let ball = solids("{ type = 'sphere', radius = 1.5, color = '#ffffff' }");
    for name in ["half.hdr", "half.exr"] {
        let light = format!("light = {{ color = [0, 0, 0], environment = '{name}' }}\n");
        let scene = SceneFile::new(&from_the_front(&(light + &ball)))
            .with("half.hdr", panorama([true, false]));
        exr::prelude::write_rgb_file(scene.beside("half.exr"), 4, 64, |_, y| {
            [f32::from(y < 32); 3].into()
        })
        .unwrap();
        let light = engine::light(&scene, 0, SIZE);
        for down in [-1.225, -0.625, 0.025, 0.925] {
            assert_near(red_at(&light, 0.0, down), f64::from(0.5 - 0.5 * down / 1.5), 0.015);
        }
    }
}

#[test]
fn a_crevice_is_darker_and_an_open_floor_is_not() {
    let corner = solids(
        "{ type = 'plane', color = '#808080' }, { type = 'box', center = [1, 0, 0], size = [2, 0.6, 4], color = '#808080' }",
    );
    let [open, occluded] = [1e-6, 0.5].map(|radius| {
        let scene =
            from_above(&format!("light = {{ color = [0, 0, 0], occlusion = {radius} }}\n{corner}"));
        engine::light(&scene, 0, SIZE)
    });
    let share = |x| red_at(&occluded, x, 0.0) / red_at(&open, x, 0.0);
    assert!(
        share(-0.05) < 0.7 && share(-1.0) > 0.999 && share(1.0) > 0.999,
        "{:?}",
        [-0.05, -1.0, 1.0].map(share)
    );
}

#[test]
fn a_polished_floor_mirrors_particles_and_not_what_is_under_it() {
    let floor = solids("{ type = 'plane', color = '#ffffff', roughness = 0, metallic = 1 }");
    let sparks = one([0.5, 1.0, 0.0], "size = 0.4, color = [1, 0, 0]")
        + &one([-1.0, -1.0, 0.0], "size = 0.4, blend = 'opaque', color = [0, 1, 0]");
    let scene = format!(
        "picture.bloom = 0\ncamera = {{ position = [0, 6, 8], orthographic = 4 }}\n{DARK}{floor}{sparks}"
    );
    let mut light = engine::light(&scene, 0, SIZE);
    let whole = light.sum();
    light.pixels[..(SIZE[0] * SIZE[1] / 2) as usize].fill(Vec4::ZERO);
    assert_near(light.sum().x / whole.x, 0.5, 0.02);
    assert!(
        light.centroid().distance(DVec2::new(50.0, 56.0)) < 0.2 && whole.y == 0.0,
        "{}",
        light.centroid()
    );
}

#[test]
fn a_lit_sprite_takes_the_light_that_its_normals_face() {
    let sun = "light = { direction = [-1, 0, 0], ambient = [0, 0, 0] }\n";
    // The left texel faces right, and the right one left.
    let map = image::RgbaImage::from_raw(2, 1, vec![255, 128, 128, 255, 0, 128, 128, 255]).unwrap();
    for rasterizer in [Rasterizer::Gl, Rasterizer::Tiles] {
        let interop = engine::interop_with(rasterizer);
        for (keys, expected) in [
            ("", [0.5, 0.5]),
            (", normal_map = 'map.png'", [1.0, 0.0]),
            (", normal_map = 'map.png', rotation = 180", [1.0, 0.0]),
        ] {
            let sprite = one(
                [0.0; 3],
                &format!("blend = 'alpha', size = 3, softness = 0, lit = true{keys}"),
            );
            let scene = SceneFile::new(&from_the_front(&format!("{sun}{sprite}")));
            map.save(scene.beside("map.png")).unwrap();
            let light = Engine::on(&interop, &scene).light(0, SIZE);
            for (x, expected) in [-1.0, 1.0].into_iter().zip(expected) {
                assert_near(red_at(&light, x, 0.0), expected, 0.02);
            }
        }
    }
}

#[test]
fn a_scene_with_every_feature_repeats_and_is_the_same_on_both_rasterisers() {
    let scene = "camera = { position = [3, 2, 5], aperture = 0.1, shutter = 0.5, turntable = 5 }\npicture = { antialias = true, sort = 'depth' }\n\
        light = { shadows = true, occlusion = 0.4, environment = 'builtin:sunset', fog = {}, point = [{}] }\n\
        [[model]]\nfile = 'builtin:torus'\nposition = [0, 0.5, 0]\n"
        .to_owned()
        + &solids("{ type = 'plane', color = '#808080', roughness = 0.2 }")
        + &one([1.0, 0.5, 0.0], "blend = 'alpha', size = 1, lit = true")
        + &one([-1.0, 0.5, 0.0], "size = 0.01, light = { shadows = true }");
    let [gl, tiles] = [Rasterizer::Gl, Rasterizer::Tiles].map(|rasterizer| {
        let interop = engine::interop_with(rasterizer);
        let [first, again] =
            [0; 2].map(|_| Engine::on(&interop, &scene.scene()).picture(3, [96, 54]));
        assert!(first == again && first.lit() > 5000);
        capture::Picture::new(first.size, first.pixels.concat()).unwrap()
    });
    let difference = Difference::between(&gl, &tiles).unwrap();
    assert!(difference.score() <= 1.0, "{difference}");
}
