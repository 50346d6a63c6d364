//! Materials, on a square from -1 to 1 that is half way through its life.

use super::{Both, area, assert_color, at};
use crate::engine::{Light, assert_near};

fn square(both: &Both, texture: &str, material: &str) -> Light {
    both.halfway(&format!("texture = '{texture}.png', size = 2, material = {{ {material} }}"))
}

/// The u of the pixel that [`at`] gives for `x`.
fn u_at(x: f64) -> f64 {
    0.5 + 0.5 * (x + 0.025)
}

#[test]
fn textures_and_layers_tile_scroll_and_warp() {
    let both = Both::new();
    assert_color(at(&square(&both, "quarters", "scroll = [1, 0]"), 0.5, 0.5), [1.0, 0.0, 0.0]);
    assert_color(at(&square(&both, "quarters", "tiling = [1, 2]"), -0.5, 0.25), [0.0, 0.0, 1.0]);
    // Layers are data, with no sRGB curve.
    let layers = "mask = { texture = 'slope.png', scroll = [0.5, 0] }, \
                  noise = { texture = 'slope.png', tiling = [2, 1], strength = 0.5 }";
    let expected = (u_at(0.5) - 0.25) * (0.5 + 0.5 * (2.0 * u_at(0.5)).fract());
    assert_near(at(&square(&both, "white", layers), 0.5, 0.0).x, expected, 0.01);
    let warped = square(&both, "quarters", "noise = { texture = 'white.png', warp = 0.3 }");
    assert_color(at(&warped, -0.2, -0.2), [0.0, 1.0, 0.0]);
    // Each fade loses half of its share.
    let faded = square(&both, "white", "fade_u = [0.5, 0], fade_v = [0.2, 0.4]");
    assert_near(area(&faded), 4.0 * 0.75 * 0.7, 0.02);
}

#[test]
fn erosion_eats_up_to_its_threshold_and_a_ramp_colours_the_rest() {
    let both = Both::new();
    let sloped =
        |keys: &str| square(&both, "white", &format!("mask.texture = 'slope.png', {keys}"));
    assert_near(area(&sloped("erosion.feather = 0.2")), 4.0 * (0.5 - 0.1), 0.02);
    let glowing = sloped(
        "erosion = { threshold = 0.3, feather = 0.01, edge_width = 0.2, edge_color = [0, 3, 0] }",
    );
    assert_color(at(&glowing, -0.5, 0.0), [0.0; 3]);
    assert_color(at(&glowing, -0.3, 0.0), [0.0, 3.0, 0.0]);
    assert_color(at(&glowing, 0.1, 0.0), [1.0; 3]);

    let ramped =
        sloped("ramp = ['#000', '#000', '#000', '#000', '#000', '#000', '#f00', '#00f', '#00f']");
    let u = u_at(0.6) as f32 * 256.0 / 255.0;
    let share = 8.0 * u - 6.0;
    assert_color(at(&ramped, 0.6, 0.0), [u * (1.0 - share), 0.0, u * share]);
}
