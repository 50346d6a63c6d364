//! Smoke as a scene sees it. The solver's own checks are beside it, in `src/sim/interaction/smoke`.

use emberglow::glam::Vec3;
use emberglow::{Scene, World};

use crate::engine::{AsScene, Engine, Light, assert_near, interop, light, particles};

/// A box from -1 to 1, which fills a picture that looks along -z. The light travels along +x.
fn boxed(smoke: &str, system: &str) -> String {
    format!(
        "camera = {{ position = [0, 0, 5], orthographic = 2 }}
        picture = {{ bloom = 0, transparent = true }}
        light = {{ direction = [1, 0, 0], ambient = [0, 0, 0] }}
        [[system]]
        {system}
        [system.interaction]
        type = 'smoke'
        center = [0, 0, 0]
        size = [2, 2, 2]
        resolution = 24
        {smoke}"
    )
}

/// Still air, with a density and a heat of 1 throughout.
fn filled(keys: &str, system: &str) -> Light {
    let full = "walls = 'all'\nbuoyancy = 0\nsource = [{ radius = 10, flicker = 0 }]";
    light(&boxed(&format!("{full}\n{keys}"), system), 1, [32, 32])
}

#[test]
fn smoke_hides_what_is_behind_it_by_beers_law_and_only_up_to_a_solid() {
    let keys = "opacity = 0.5\nintensity = 0";
    let light = filled(keys, "");
    assert_near(light.middle().w, 1.0 - (-1.0f64).exp(), 0.015);

    // A black wall through the middle leaves half of the glow.
    let keys = "opacity = 0\nintensity = 1\nglow = [1, 1, 1]";
    let wall = "[[system]]\ncollider = [{ type = 'box', size = [9, 9, 0.01], color = '#000' }]";
    assert_near(filled(keys, "").middle().x, 2.0, 0.07);
    assert_near(filled(&format!("{keys}\n{wall}"), "").middle().x, 1.0, 0.07);
}

#[test]
fn glow_falls_with_the_fourth_power_of_heat() {
    let keys = "walls = 'all'\nbuoyancy = 0\nopacity = 0\nintensity = 8\nglow = [1, 0.5, 0]
        source = [{ radius = 10, flicker = 0, heat = 0.5 }]";
    let glow = light(&boxed(keys, ""), 1, [256, 256]).mean();
    assert!(glow.abs_diff_eq([1.0, 0.5, 0.0].into(), 0.01), "{glow}");
}

#[test]
fn smoke_shadows_itself() {
    let light = filled("opacity = 1.5\nintensity = 0", "");
    let share = |depth: f64| 0.9 * (-depth).exp() + 0.1 * (-0.2 * depth).exp();
    let expected = share(1.5 * 24.5 / 16.0) / share(1.5 * 8.5 / 16.0);
    assert_near(light.at(24, 16).x / light.at(8, 16).x, expected, 0.02);
}

#[test]
fn a_fire_lights_the_cold_smoke_beside_it_and_less_from_afar() {
    let light_on_smoke = |x: f32, heat: f32| {
        let keys = format!(
            "buoyancy = 0\nopacity = 1\nglow = [1, 0, 0]\nsource = [
                {{ position = [0.6, 0, 0], radius = 0.25, heat = 0, flicker = 0 }},
                {{ position = [{x}, 0, 0], radius = 0.25, heat = {heat}, density = 0, flicker = 0 }}]"
        );
        // The scene's light is white, so it adds the same to red and green.
        let seen = light(&boxed(&keys, ""), 1, [32, 32]).at(25, 16);
        seen.x - seen.y
    };
    assert_near(light_on_smoke(0.0, 0.0), 0.0, 1e-6);
    let (near, far) = (light_on_smoke(0.0, 1.0), light_on_smoke(-0.6, 1.0));
    assert!(far > 0.0 && (3.0..4.5).contains(&(near / far)), "{near}, {far}");
}

/// Most of these rays skip through clear air first.
#[test]
fn a_small_ball_of_smoke_has_its_place_and_its_volume() {
    let keys = "buoyancy = 0\nopacity = 0\nintensity = 1\nglow = [1, 1, 1]
        source = [{ position = [0.5, -0.25, -0.5], radius = 0.25, flicker = 0 }]";
    let scene = boxed(keys, "").replace("resolution = 24", "resolution = 48");
    let light = light(&scene, 1, [64, 64]);
    assert!(light.centroid().distance([48.0, 40.0].into()) < 0.2, "{}", light.centroid());
    let shell = |r: f64| (2.0 - 2.0 * r * r).min(1.0).powi(4) * 4.0 * std::f64::consts::PI * r * r;
    let volume = (0..1000).map(|i| shell(f64::from(i) / 1e3) / 1e3).sum::<f64>() * 0.25f64.powi(3);
    assert_near(light.mean().x * 4.0 / volume, 1.0, 0.15);
}

#[test]
fn heat_rises_and_heavy_smoke_sinks() {
    let height = |keys: &str| {
        let keys =
            format!("{keys}\ncooling = 0\nsource = [{{ position = [0, 0, 0], stop = 0.01 }}]");
        1.0 - light(&boxed(&keys, ""), 30, [32, 32]).centroid().y / 16.0
    };
    // A ball starts with two thirds of its buoyancy, and this one is on average under half as hot.
    let (risen, sunk) = (height("buoyancy = 4"), height("buoyancy = 0\nweight = 4"));
    assert!((0.08..0.33).contains(&risen) && (-0.33..-0.08).contains(&sunk), "{risen}, {sunk}");
}

#[test]
fn a_source_keeps_to_its_times_and_its_smoke_fades() {
    let keys = "walls = 'all'\nbuoyancy = 0\nopacity = 0.5\nfading = 3
        source = [{ radius = 10, flicker = 0, start = 0.11, stop = 0.19 }]";
    let mut engine = Engine::new(&boxed(keys, ""));
    let mut depth = |frame| -(1.0 - engine.light(frame, [8, 8]).middle().w).ln();
    assert_eq!(depth(6), 0.0);
    let full = depth(12);
    assert_near(full, 1.0, 0.04);
    assert_near(depth(32) / full, (-1.0f64).exp(), 0.005);
}

#[test]
fn particles_take_on_the_airs_velocity_at_any_scale_and_only_in_the_box() {
    let wind = "walls = 'none'\nbuoyancy = 0\nvorticity = 0\ncoupling = 40
        source = [{ radius = 10, flicker = 0, velocity = [0.5, -0.25, 0.125] }]";
    for scale in [1.0, 0.1] {
        let mut scene = boxed(wind, "emit = { burst = 1 }").scene();
        scene.scale_counts(scale).unwrap();
        let velocity = particles(&scene, 30)[0].velocity;
        assert!(velocity.distance(Vec3::new(0.5, -0.25, 0.125)) < 0.02, "{velocity} at {scale}");
    }
    let outside = boxed(wind, "emit = { burst = 1, position = [0, 1.1, 0] }");
    assert_eq!(particles(&outside, 10)[0].velocity, Vec3::ZERO);
}

#[test]
fn a_thin_ceiling_holds_smoke_back_also_when_it_comes_later() {
    let under_ceiling = |y: i32| {
        let keys = "cooling = 0\nsource = [{ position = [0, -0.5, 0], velocity = [0, 2, 0] }]";
        let ceiling = format!("{{ type = 'box', center = [0, {y}, 0], size = [9, 0, 9] }}");
        boxed(keys, &format!("collider = [{ceiling}]")).scene()
    };
    let above = |y: i32, change: &dyn Fn(&mut World)| {
        let mut engine = Engine::new(&under_ceiling(y));
        engine.world.step().unwrap();
        change(&mut engine.world);
        let light = engine.light(45, [32, 32]);
        light.placed().filter(|([_, y], _)| *y < 14).map(|(_, pixel)| pixel.w).sum::<f32>()
    };
    assert!(above(5, &|_| ()) > 20.0);
    assert_eq!(above(0, &|_| ()), 0.0);
    assert_eq!(above(5, &|world| assert!(world.update(&under_ceiling(0)).unwrap())), 0.0);
    let place = |world: &mut World| {
        world.place_collider(world.main_effect(), "system0", 0, Vec3::Y * -5.0).unwrap();
    };
    assert_eq!(above(5, &place), 0.0);
}

#[test]
fn a_piston_pushes_the_air_before_it() {
    let system = "emit = { burst = 1, position = [0, -0.3, 0] }
        [[system.collider]]
        type = 'box'
        center = [0, -0.8, 0]
        size = [9, 0.4, 9]
        path = { points = [[0, 0, 0], [0, 0.5, 0]], seconds = 1 }";
    let keys = "walls = 'none'\ncoupling = 40\nvorticity = 0";
    let velocity = particles(&boxed(keys, system), 25)[0].velocity;
    assert!((0.3..0.8).contains(&velocity.y) && velocity.x.abs() < 0.02, "{velocity}");
}

#[test]
fn a_collider_that_a_program_moves_pushes_the_air_as_one_on_a_path_does() {
    let system = "emit = { burst = 1, position = [0, -0.3, 0] }
        collider = [{ type = 'box', center = [0, -0.8, 0], size = [9, 0.4, 9] }]";
    let mut engine = Engine::new(&boxed("walls = 'none'\ncoupling = 40\nvorticity = 0", system));
    let world = &mut engine.world;
    for frame in 1..=25 {
        let offset = Vec3::Y * 0.5 * frame as f32 / 60.0;
        world.move_collider(world.main_effect(), "system0", 0, offset).unwrap();
        world.step().unwrap();
    }
    let velocity = engine.particles(25)[0].velocity;
    assert!((0.3..0.8).contains(&velocity.y) && velocity.x.abs() < 0.02, "{velocity}");
}

#[test]
fn the_plume_repeats_exactly() {
    let mut scene = Scene::built_in("plume").unwrap();
    scene.scale_counts(0.001).unwrap();
    scene.system.truncate(1);
    scene.system[0].emit.prewarm = 0.5;
    let run = || {
        let mut engine = Engine::new(&scene);
        (engine.light(5, [64, 36]), engine.particles(5))
    };
    let first = run();
    assert!(first.0.sum().x > 1.0 && first == run());
}

#[test]
fn wild_settings_stay_finite() {
    let interop = interop();
    let mut random = fastrand::Rng::with_seed(4);
    for walls in ["none", "floor", "all"].repeat(2) {
        let mut any = || [0.0, 1.0, 1e6][random.usize(..3)];
        let keys = format!(
            "walls = '{walls}'\nvorticity = 100\nbuoyancy = {}\nweight = {}\ncoupling = {}\nopacity = {}
            source = [{{ radius = 1e-4, density = 1000, velocity = [{}, 1, 0] }}]",
            any(), any(), any(), any(), any()
        );
        let mut scene = boxed(&keys, "emit = { burst = 20, speed = 1, spread = 180 }").scene();
        scene.dt = [1e-6, 0.02, 100.0][random.usize(..3)];
        let mut engine = Engine::on(&interop, &scene);
        let is_finite = engine.particles(20).iter().all(|particle| particle.position.is_finite());
        assert!(is_finite && engine.light(20, [16, 16]).sum().is_finite(), "{keys}");
    }
}

#[test]
fn a_scene_of_smoke_alone_is_framed_by_its_box() {
    let scene = "[[system]]\ninteraction = { type = 'smoke', resolution = 16 }".scene();
    let camera = World::new(&interop(), &scene).unwrap().camera(1.0);
    assert!(camera.target.distance(Vec3::new(0.0, 2.0, 0.0)) < 1e-3, "{camera:?}");
}

#[test]
fn mistakes_are_named() {
    for (keys, wanted) in [
        ("resolution = 513", "`resolution` must be at most 512"),
        ("size = [1, 0, 1]", "`size` must be at least"),
        ("source = [{ position = [0, 9, 0] }]", "outside the smoke's box"),
        ("source = [{ start = 2, stop = 1 }]", "`stop` must be later than `start`"),
    ] {
        let text = format!("version = 1\n[[system]]\n[system.interaction]\ntype = 'smoke'\n{keys}");
        let message = Scene::parse(&text).unwrap_err().to_string();
        assert!(message.contains(wanted) && message.contains(":5"), "{message}");
    }
}
