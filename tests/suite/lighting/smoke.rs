//! Volumetric smoke and fire.

use emberglow::Scene;

use super::*;

/// Still air from -1 to 1 around `height`, with a density and a heat of 1 throughout.
fn filled_box(height: f32, keys: &str) -> String {
    format!(
        "[[system]]\n[system.interaction]\ntype = 'smoke'\ncenter = [0, {height}, 0]\nsize = [2, 2, 2]\nresolution = 16
        walls = 'all'\nbuoyancy = 0\ncooling = 0\nfading = 0\n{keys}\n"
    )
}

fn full(keys: &str) -> String {
    format!("source = [{{ radius = 99, flicker = 0 }}]\n{keys}")
}

fn transmittance(depth: f64) -> f64 {
    0.9 * (-depth).exp() + 0.1 * (-0.2 * depth).exp()
}

#[test]
fn smoke_hides_by_beers_law_shadows_itself_and_takes_the_shadow_of_a_solid() {
    let light = "picture.antialias = true\nlight = { direction = [1, 0, 0], ambient = [0, 0, 0], shadows = true }\n";
    let wall =
        solids("{ type = 'box', center = [-1.7, -2, 0], size = [0.1, 4, 4], color = '#000' }");
    let smoke = filled_box(0.0, &full("opacity = 1\nintensity = 0\ndetail = 1e-6"));
    let light = engine::light(&from_the_front(&format!("{light}{wall}{smoke}")), 1, SIZE);
    assert_near(light.middle().w, 1.0 - (-2.0f64).exp(), 0.01);
    let (near, far) = (red_at(&light, -0.5, -0.5), red_at(&light, 0.5, -0.5));
    assert_near(far / near, transmittance(1.525) / transmittance(0.525), 0.03);
    assert_near(red_at(&light, -0.5, 0.5), 0.0, 1e-3);
}

#[test]
fn smoke_casts_a_shadow_and_its_glow_lights_the_floor() {
    let interop = engine::interop();
    let draw = |light: &str, smoke: String| {
        Engine::on(
            &interop,
            &from_above(&format!("{light}{}{smoke}", solids(FLOOR)))
                .replace("orthographic = 4", "orthographic = 16"),
        )
        .light(1, SIZE)
    };
    // The box is seen in the middle, and its shadow 5 to the right.
    let sun = "light = { direction = [1, -1, 0], ambient = [0, 0, 0], shadows = true }\n";
    let light = draw(
        sun,
        filled_box(5.0, &full("opacity = 0.4\nintensity = 0")).replace("[2, 2, 2]", "[6, 1.5, 6]"),
    );
    assert_near(
        light.at(65, 40).x / light.at(10, 40).x,
        transmittance(0.4 * 1.5 * 2f64.sqrt()),
        0.02,
    );

    // A volume V that gives e from each unit of length lights what faces it at r with e V / (pi r^2).
    let light = draw(
        DARK,
        filled_box(4.0, &full("opacity = 0\nglow = [1, 1, 1]\nintensity = 3\nlight = 1")),
    );
    let way = Vec3::new(6.1, 4.0, 0.1);
    let expected = 3.0 * 8.0 / std::f32::consts::PI * way.y / way.length().powi(3);
    assert_near(light.at(70, 40).x / expected, 1.0, 0.03);
}

#[test]
fn fuel_burns_into_soot_at_its_rate_once_it_is_hot() {
    let interop = engine::interop();
    for (heat, burns) in [(0.5, 1.0), (0.05, 0.0)] {
        let keys = format!(
            "opacity = 0.5\nintensity = 0\ncombustion = {{ rate = 3, soot = 2, radiation = 0 }}
            source = [{{ radius = 99, flicker = 0, density = 0, fuel = 0.7, heat = {heat}, stop = 0.01 }}]"
        );
        let light = Engine::on(&interop, &from_the_front(&filled_box(0.0, &keys))).light(20, SIZE);
        assert_near(-(1.0 - light.middle().w).ln(), burns * 1.4 * (1.0 - (-1.0f64).exp()), 0.02);
    }
}

#[test]
fn burning_swells_the_air_and_a_source_repeats() {
    let interop = engine::interop();
    let soot = |expansion: f32, frames: [u64; 2]| {
        let keys = format!(
            "opacity = 0.2\nintensity = 0\ncombustion = {{ rate = 10, expansion = {expansion} }}
            source = [{{ position = [0, 0, 0], radius = 0.4, flicker = 0, density = 0, fuel = 1, stop = 0.01, repeat = 0.5 }}]"
        );
        let scene = from_the_front(&filled_box(0.0, &keys).replace("'all'", "'none'"));
        let mut engine = Engine::on(&interop, &scene);
        frames
            .map(|frame| engine.light(frame, SIZE).placed().map(|(_, pixel)| pixel.w).sum::<f32>())
    };
    let ([once, twice], [swollen, _]) = (soot(0.0, [29, 59]), soot(1.0, [29, 29]));
    assert_near(twice / once, 2.0, 0.1);
    // The middle has a fuel of 1, and swells by e. The edge has less.
    assert!((1.8..std::f32::consts::E).contains(&(swollen / once)), "{}", swollen / once);
}

#[test]
fn a_loaded_effects_smoke_is_at_its_instance_and_ends_with_it() {
    let keys = "opacity = 1\nintensity = 0\nlight = 0\nsource = [{ radius = 99, flicker = 0, stop = 0.05 }]";
    let effect = filled_box(0.0, keys).replace("fading = 0", "fading = 20");
    let mut engine = Engine::new(&from_the_front(""));
    let effect =
        engine.world.load(&Scene::parse(&format!("version = 1\n{effect}")).unwrap(), 1).unwrap();
    for (start, x) in [(10, 1.0), (70, -1.0)] {
        assert_eq!(engine.light(start, SIZE).sum().x, 0.0);
        let instance = engine.world.spawn(effect, Vec3::X * x).expect("the last one has ended");
        let light = engine.light(start + 3, SIZE);
        assert_near(light.at((40.0 + 20.0 * x) as u32, 40).w, 1.0 - (-2.0f64).exp(), 0.02);
        assert_eq!(light.at((40.0 - 20.0 * x) as u32, 40).w, 0.0);
        assert!(engine.world.is_running(instance));
    }
}
