//! Points that absorb light.

use crate::engine::{Engine, assert_near, interop};

/// So many points on the z axis, which each cover a hundredth of the one pixel.
fn points(count: u32, z: f32, draw: &str) -> String {
    let size = (0.01 / std::f32::consts::FRAC_PI_4).sqrt();
    format!(
        "[[system]]\nemit = {{ burst = {count}, position = [0, 0, {z}] }}\ndraw = {{ mode = 'points', softness = 0, size = {size}, {draw} }}\n"
    )
}

#[test]
fn dust_dims_the_points_behind_it_by_beers_law_in_any_order() {
    let interop = interop();
    let draw = |systems: &[String]| {
        let view = "picture.bloom = 0\ncamera = { position = [0, 0, 9], orthographic = 1 }\n";
        Engine::on(&interop, &format!("{view}{}", systems.concat())).light(0, [1, 1]).middle()
    };
    let dust = |z| points(100, z, "absorbs = true, color = [0.5, 0, 1]");
    // The layer reaches from 1 to -1.
    for (z, share) in [(2.0, 0.0), (0.5, 0.25), (-2.0, 1.0f64)] {
        let stars = points(100, z, "");
        for light in
            [draw(&[dust(1.0), dust(-1.0), stars.clone()]), draw(&[stars, dust(-1.0), dust(1.0)])]
        {
            assert_near(light.x, (-share).exp(), 0.002);
            assert_near(light.y, (-2.0 * share).exp(), 0.002);
            assert_near(light.z, 1.0, 0.002);
        }
    }
}
