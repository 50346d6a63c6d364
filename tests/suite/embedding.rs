//! The engine inside a program that has its own context, camera and depth.
#![allow(unsafe_code)]

mod host;
mod state;

use std::f32::consts::FRAC_PI_2;

use emberglow::glam::camera::rh::{proj::opengl, view::look_at_mat4};
use emberglow::glam::{Mat4, Quat, Vec3, Vec4};
use emberglow::interop::Rasterizer;
use emberglow::{HostView, Scene, glow};
use host::{Host, PAINT, SIDE, Target};

/// Red sprites and green points, in a sheet across the view at z = 0.
const CLOUDS: &str = "
[[system]]
emit = { burst = 300, shape = { type = 'box', size = [6, 6, 0] } }
draw = { color = '#ff0000', size = 0.4 }
[[system]]
emit = { burst = 3000, shape = { type = 'box', size = [6, 6, 0] } }
draw = { mode = 'points', color = '#00ff00', size = 0.1 }
";

/// A square that fills the left half of the view.
fn left_wall(z: f32) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        Vec3::splat(20.0),
        Quat::IDENTITY,
        Vec3::new(-20.0, 0.0, z),
    )
}

fn one_sprite(keys: &str) -> String {
    format!("[[system]]\nemit = {{ burst = 1 }}\ndraw = {{ size = 4, softness = 0, {keys} }}\n")
}

#[track_caller]
fn assert_near(found: Vec4, expected: Vec4) {
    assert!(found.abs_diff_eq(expected, 0.012), "{found} is not {expected}");
}

#[test]
fn sprites_and_points_hide_behind_the_host_in_every_kind_of_depth() {
    let mut host = Host::new();
    let mut world = host.world(CLOUDS);
    let free = host.frame(&mut world, &host.target(glow::RGBA16F, glow::NONE, 0), &[]);
    let with = |depth, samples| host.target(glow::RGBA16F, depth, samples);
    let targets = [
        with(glow::DEPTH_COMPONENT16, 0),
        with(glow::DEPTH_COMPONENT24, 0),
        with(glow::DEPTH24_STENCIL8, 4),
        with(glow::DEPTH32F_STENCIL8, 0).zero_to_one(),
        with(glow::DEPTH_COMPONENT32F, 0).reversed(),
        with(glow::DEPTH_COMPONENT32F, 4).reversed().zero_to_one(),
    ];
    for (index, target) in targets.iter().enumerate() {
        let [hidden, shown] = [1.0, -0.2].map(|z| host.frame(&mut world, target, &[left_wall(z)]));
        for channel in [0, 1] {
            let share = |pixels: &host::Pixels, from| {
                pixels.light(channel, from..from + 32) / free.light(channel, from..from + 32)
            };
            assert_eq!(share(&hidden, 0), 0.0, "target {index}, channel {channel}");
            for share in [share(&hidden, 32), share(&shown, 0), share(&shown, 32)] {
                assert!((share - 1.0).abs() < 0.01, "target {index}, channel {channel}: {share}");
            }
        }
        assert_eq!(hidden.at(10, 32), PAINT);
    }
}

#[test]
fn a_soft_edge_fades_with_the_distance_to_the_host() {
    let mut host = Host::new();
    let mut world = host.world(&one_sprite("color = '#ff0000', soft = 2"));
    let mut flat = host.plain_target();
    flat.view.projection = opengl::orthographic(-4.0, 4.0, -4.0, 4.0, 0.5, 50.0);
    for target in
        [host.plain_target(), host.plain_target().reversed().zero_to_one(), flat, flat.reversed()]
    {
        let pixels = host.frame(&mut world, &target, &[left_wall(-0.5)]);
        assert_near(pixels.at(28, 32), PAINT + Vec4::X * 0.25);
        assert_near(pixels.at(36, 32), Vec4::X);
    }
}

#[test]
fn opaque_particles_cover_the_host_and_hide_what_it_draws_later() {
    let mut host = Host::new();
    let mut world = host.world(&one_sprite("color = '#ff0000', blend = 'opaque'"));
    let red = Vec4::new(1.0, 0.0, 0.0, 1.0);
    let multisampled = host.target(glow::RGBA16F, glow::DEPTH_COMPONENT32F, 4);
    for target in [host.plain_target(), multisampled.reversed().zero_to_one()] {
        assert_near(host.frame(&mut world, &target, &[left_wall(-1.0)]).at(28, 32), red);
        for (z, expected) in [(-0.1, red), (0.1, PAINT)] {
            host.frame(&mut world, &target, &[]);
            host.paint(&target, &[left_wall(z)]);
            let pixels = host.read(&target);
            assert_near(pixels.at(28, 32), expected);
            assert_near(pixels.at(4, 32), PAINT);
        }
    }
}

#[test]
fn light_is_right_in_linear_srgb_and_display_targets() {
    let encoded = |light: f32| 1.055 * light.powf(1.0 / 2.4) - 0.055;
    let mut host = Host::new();
    let mut world = host.world(&one_sprite("color = [0.8, 0, 0, 0.5], blend = 'alpha'"));
    let mut bright = host.world(&one_sprite("color = '#ff0000', intensity = 8"));
    let wall = [left_wall(-1.0)];

    let mut hdr = host.plain_target();
    assert_near(host.frame(&mut world, &hdr, &wall).at(28, 32), Vec4::new(0.4, 0.0, 0.25, 1.0));
    let pixels = host.frame(&mut bright, &hdr, &[]);
    assert_near(pixels.at(32, 32), Vec4::X * 8.0);
    assert_eq!(pixels.at(52, 32), Vec4::ZERO);
    (hdr.view.bloom, hdr.view.tonemap) = (true, true);
    let pixels = host.frame(&mut bright, &hdr, &[]);
    assert!((0.9..1.0).contains(&pixels.at(32, 32).x) && pixels.at(52, 32).x > 0.01);

    let srgb = host.target(glow::SRGB8_ALPHA8, glow::DEPTH_COMPONENT24, 0);
    let expected = Vec4::new(encoded(0.4), 0.0, encoded(0.25), 1.0);
    assert_near(host.frame(&mut world, &srgb, &wall).at(28, 32), expected);

    let mut display = host.target(glow::RGBA8, glow::DEPTH_COMPONENT24, 0);
    display.view.linear = false;
    let expected = Vec4::new(encoded(0.4), 0.0, 0.5 * encoded(0.5), 1.0);
    assert_near(host.frame(&mut world, &display, &wall).at(28, 32), expected);
}

#[test]
fn each_half_of_a_split_screen_has_its_own_camera_and_depth() {
    let mut host = Host::new();
    let mut world = host.world(CLOUDS);
    for samples in [0, 4] {
        let left = host.target(glow::RGBA16F, glow::DEPTH24_STENCIL8, samples);
        let mut behind = left;
        behind.view.view = look_at_mat4(Vec3::NEG_Z * 4.0, Vec3::ZERO, Vec3::Y);
        let mut right = behind;
        right.view.corner = [SIDE, 0];
        let walls = [left_wall(1.0), Mat4::from_translation(Vec3::NEG_Z)];
        let alone = [left, behind].map(|target| host.frame(&mut world, &target, &walls));
        assert!(alone[0] != alone[1] && alone[0].light(0, SIDE..2 * SIDE) == 0.0);

        host.start(&left, &walls);
        host.paint(&right, &walls);
        for target in [left, right] {
            host.embedded.draw(&mut world, &target.view).unwrap();
        }
        let both = host.read(&left);
        for (x, y) in (0..2 * SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            assert_near(both.at(x, y), alone[(x / SIDE) as usize].at(x % SIDE, y));
        }
    }
}

/// Systems that differ only in numbers, and so share their kernels.
fn colliding(emit: &str, gravity: f32, collider: &str) -> String {
    format!(
        "[[system]]\nemit = {{ lifetime = 9, {emit} }}\ncollider = [{{ {collider} }}]\n\
         force = [{{ type = 'gravity', acceleration = [0, {gravity:?}, 0] }}]\n"
    )
}

/// The particles of `scene`, a second after the host has drawn `square` once.
fn thrown(host: &mut Host, target: &Target, square: Mat4, scene: &str) -> Vec<emberglow::Particle> {
    let mut world = host.world(scene);
    host.frame(&mut world, target, &[square]);
    world.step_to(60).unwrap();
    world.particles(None).unwrap()
}

#[test]
fn particles_bounce_off_the_depth_as_off_a_plane() {
    let mut host = Host::new();
    let turn = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(-0.4);
    let slope = Mat4::from_scale_rotation_translation(Vec3::splat(3.0), turn, Vec3::ZERO);
    let mut flat = host.plain_target();
    flat.view.projection = opengl::orthographic(-4.0, 4.0, 4.0, -4.0, 0.5, 50.0);
    for target in [host.plain_target(), host.plain_target().reversed().zero_to_one(), flat] {
        // The faster ones go many times the thickness in a step.
        for speed in [3.0, 100.0] {
            let emit = format!(
                "burst = 50, position = [0, 0, 2], direction = [0, 0, -1], spread = 15, speed = {speed:?}"
            );
            let keys =
                |kind| colliding(&emit, 0.0, &format!("{kind}, bounce = 0.7, friction = 0.1"));
            let plane = format!("type = 'plane', normal = {:?}", (turn * Vec3::Z).to_array());
            let [found, expected] = ["type = 'depth', thickness = 0.2".into(), plane]
                .map(|kind| thrown(&mut host, &target, slope, &keys(kind)));
            assert_eq!(found.len(), 50);
            for (found, expected) in found.iter().zip(&expected) {
                assert!(
                    found.velocity.distance(expected.velocity) < 0.005 * speed,
                    "{found:?} {expected:?}"
                );
                assert!(
                    found.position.distance(expected.position) < 0.005 * speed,
                    "{found:?} {expected:?}"
                );
            }
        }
    }
}

#[test]
fn particles_rest_on_the_depth_die_on_it_and_pass_behind_it() {
    let mut host = Host::new();
    let target = host.plain_target();
    let flat = Quat::from_rotation_x(-FRAC_PI_2);
    let floor = Mat4::from_scale_rotation_translation(Vec3::splat(3.0), flat, Vec3::NEG_Y * 2.0);
    let emit = "burst = 200, position = [0, -1.8, 0], shape = { type = 'box', size = [2, 0, 2] }, \
                direction = [1, 0, 0], speed = 0.5";
    let rain = |keys| colliding(emit, -9.81, &format!("type = 'depth', {keys}"));
    let rested = thrown(&mut host, &target, floor, &rain("bounce = 0.2"));
    assert_eq!(rested.len(), 200);
    for particle in rested {
        assert!((particle.position.y + 2.0).abs() < 0.01, "{particle:?}");
        assert!(particle.velocity.abs_diff_eq(Vec3::X * 0.5, 0.02), "{particle:?}");
    }
    assert!(thrown(&mut host, &target, floor, &rain("kill = true")).is_empty());

    let emit = "burst = 1, position = [2, 0, -1], direction = [-1, 0, 0], speed = 4";
    let passing = colliding(emit, 0.0, "type = 'depth', thickness = 0.5");
    let passed = thrown(&mut host, &target, left_wall(0.0), &passing)[0];
    assert!(passed.position.abs_diff_eq(Vec3::new(-2.0, 0.0, -1.0), 1e-4), "{passed:?}");

    let mut unseen = host.world(&rain("kill = true"));
    unseen.step_to(60).unwrap();
    assert_eq!(unseen.live_count().unwrap(), 200);
}

#[test]
fn mistakes_are_named() {
    let mut host = Host::new();
    let mut world = host.world(CLOUDS);
    let (good, empty) = (host.plain_target().view, host.target(glow::NONE, glow::NONE, 0).view);
    let mut message = |change: &dyn Fn(&mut HostView)| {
        let mut view = good;
        change(&mut view);
        host.embedded
            .draw(&mut world, &view)
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default()
    };
    assert!(message(&|view| view.view = view.projection).contains("is it the projection?"));
    assert!(message(&|view| view.projection = Mat4::NAN).contains("`projection` must be finite"));
    assert!(message(&|view| view.projection *= Mat4::from_rotation_y(0.3)).contains("along -z"));
    assert!(message(&|view| view.size = [1 << 20, 1]).contains("1048576x1"));
    assert!(message(&|view| view.corner = [u32::MAX, 0]).contains("`corner`"));
    assert!(message(&|view| *view = empty).contains("not complete"));
    assert_eq!(message(&|view| view.size = [800, 0]), "");
    assert_eq!(message(&|_| {}), "");

    let drawn = "version = 1\n[[system]]\ncollider = [{ type = 'depth', color = '#ffffff' }]";
    assert!(Scene::parse(drawn).unwrap_err().to_string().contains("only the host draws"));
}

#[test]
fn distortion_moves_the_hosts_image_and_a_decal_lies_on_it() {
    [Rasterizer::Gl, Rasterizer::Tiles].into_iter().map(Host::with).for_each(distort_and_project);
}

fn distort_and_project(mut host: Host) {
    // It pushes outwards from an x of -2, so the wall's edge goes from 0 to 1, which is 8 pixels.
    let lens = "[[system]]\nemit = { burst = 1, position = [-2, 0, 0] }\n\
                draw = { size = 12, softness = 0, blend = 'distort', distortion = 2 }";
    let mut world = host.world(lens);
    let mut beside = host.target(glow::SRGB8_ALPHA8, glow::DEPTH24_STENCIL8, 4);
    beside.view.corner = [SIDE, 0];
    for target in [host.plain_target(), host.target(glow::RGBA16F, glow::NONE, 0), beside] {
        host.start(&target, &[left_wall(-0.5)]);
        let (left, paint) =
            (target.view.corner[0], host.read(&target).at(target.view.corner[0], 32));
        let pixels = host.frame(&mut world, &target, &[left_wall(-0.5)]);
        assert_near(pixels.at(left + 38, 32), paint);
        assert_near(pixels.at(left + 41, 32), Vec4::ZERO);
    }
    // A wall in front of it stays as it is.
    let target = host.plain_target();
    assert_near(host.frame(&mut world, &target, &[left_wall(1.0)]).at(34, 32), Vec4::ZERO);

    let mut world = host.world(&one_sprite("mode = 'decal', axis = [0, 0, 1], color = '#ff0000'"));
    let pixels = host.frame(&mut world, &target, &[left_wall(-0.5)]);
    assert_near(pixels.at(28, 32), Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert_near(pixels.at(36, 32), Vec4::ZERO);
    assert_near(pixels.at(10, 32), PAINT);
}
