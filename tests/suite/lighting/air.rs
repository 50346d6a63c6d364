//! Fog, the lens and anti-aliasing.

use super::*;

#[test]
fn height_fog_passes_what_its_optical_depth_allows_and_scatters_the_rest() {
    for (ambient, floor) in [(0.0, 2.0), (0.5, 1.0)] {
        let fog = "fog = { density = 0.3, level = 1, falloff = 2 }";
        let light =
            format!("light = {{ color = [0, 0, 0], ambient = [{ambient}, 0, 0], {fog} }}\n");
        // What is brighter than white glows.
        let scene = from_above(
            &(light + &solids(&format!("{{ type = 'plane', color = [{floor}, 0, 0] }}"))),
        );
        let passed = (-0.3 * (1.0 + 2.0 * (1.0 - (-4.0f64).exp()))).exp();
        assert_near(
            engine::light(&scene, 0, SIZE).middle().x,
            ambient + (floor - 1.0) * passed,
            0.004,
        );
    }
}

#[test]
fn fog_is_dark_in_a_shadow() {
    let light = "light = { direction = [0, -1, 0], ambient = [0, 0, 0], shadows = true, fog = { density = 0.05, level = 9, anisotropy = 0 } }\n";
    let roof =
        solids("{ type = 'box', center = [-10, 3, 0], size = [20, 0.1, 200], color = '#ffffff' }");
    let light = engine::light(&from_the_front(&format!("{light}{roof}")), 0, SIZE);
    // Thick fog shows a quarter of the light that it scatters evenly. A tenth of this is beyond the reach of shadows.
    assert_near(red_at(&light, 1.5, 0.0), 0.25, 0.005);
    assert_near(red_at(&light, -1.5, 0.0), 0.25 * (-0.05f64 * 45.0).exp(), 0.005);
}

/// The variance of the light's places along x, in squared pixels.
fn spread(light: &Light) -> f64 {
    let middle = light.centroid().x;
    light
        .placed()
        .map(|([x, _], pixel)| (f64::from(x) + 0.5 - middle).powi(2) * f64::from(pixel.x))
        .sum::<f64>()
        / light.sum().x
}

#[test]
fn a_lens_and_a_shutter_spread_light_by_their_widths_and_keep_it() {
    let interop = engine::interop();
    let draw = |camera: &str, particle: &str| {
        let system = one([0.0; 3], particle)
            .replace("burst = 1", "burst = 1, direction = [1, 0, 0], speed = 9");
        let scene = format!(
            "picture.bloom = 0\ncamera = {{ position = [0, 0, 9], orthographic = 4, {camera} }}\n{DARK}{system}"
        );
        Engine::on(&interop, &scene).light(0, [400, 400])
    };
    let (ball, spark) =
        ("mode = 'spheres', size = 0.2, color = [2, 2, 2]", "size = 0.02, softness = 0");
    // A disc's variance is its squared radius over 4, and a line's its squared length over 12.
    for (camera, particle, variance) in [
        ("aperture = 0.08, focus = 9", ball, 0.0),
        ("aperture = 0.08, focus = 4.5", ball, 16.0 / 4.0),
        ("aperture = 0.2, focus = 4.5", spark, 100.0 / 4.0),
        ("shutter = 1", ball, 225.0 / 12.0),
    ] {
        let (sharp, blurred) = (draw("aperture = 1e-9", particle), draw(camera, particle));
        assert_near(blurred.sum().x / sharp.sum().x, 1.0, 0.1);
        assert_near(spread(&blurred) - spread(&sharp), variance, 0.1 + 0.25 * variance);
    }
}

#[test]
fn anti_aliasing_puts_edges_and_points_between_pixels() {
    for rasterizer in [Rasterizer::Gl, Rasterizer::Tiles] {
        let interop = engine::interop_with(rasterizer);
        let light = |keys: &str, system: &str| {
            Engine::on(&interop, &from_the_front(&format!("{keys}\n{system}"))).light(0, SIZE)
        };
        // Its sides are at the middles of pixels.
        let solid = solids("{ type = 'box', size = [1.05, 1.05, 1], color = '#ffffff' }");
        let smooth = light("picture.antialias = true", &solid);
        assert_near(smooth.at(50, 40).w, 0.5, 1e-3);
        assert_near(smooth.pixels.iter().map(|it| it.w).sum::<f32>(), 21.0 * 21.0, 0.1);

        let point = one([0.0125, 0.0375, 0.0], "mode = 'points', size = 0.1");
        let (hard, smooth) = (light("", &point), light("picture.antialias = true", &point));
        assert_near(smooth.sum().x / hard.sum().x, 1.0, 0.01);
        assert!(
            smooth.centroid().distance(DVec2::new(40.25, 39.25)) < 0.01,
            "{}",
            smooth.centroid()
        );
    }
}
