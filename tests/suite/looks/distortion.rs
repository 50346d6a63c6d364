//! Distortion, over a square whose left is red and whose right is green.

use super::{Both, assert_color, at, flat, one, png, with_textures};
use crate::engine::Light;

const BEHIND: &str = "texture = 'quarters.png', size = 4";
const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

/// A square from -1.5 to 1.5 that moves what is behind it to the right.
fn lens(keys: &str) -> String {
    let material = "material.noise = { texture = 'right.png', strength = 0 }";
    one(
        "position = [0, 0, 1]",
        &format!(
            "texture = 'white.png', size = 3, blend = 'distort', distortion = 0.5, {material}, {keys}"
        ),
    )
}

fn drawn(both: &Both, systems: &str) -> Light {
    both.light(&with_textures(&flat(systems)).with("right.png", png(1, &[[255, 128, 0, 255]])), 0)
}

#[track_caller]
fn assert_border_at(light: &Light, x: f64, y: f64) {
    assert_color(at(light, x - 0.15, y), RED);
    assert_color(at(light, x + 0.1, y), GREEN);
}

#[test]
fn what_is_behind_moves_by_the_distortion_times_the_alpha() {
    let (both, behind) = (Both::new(), one("", BEHIND));
    let moved = drawn(&both, &(behind.clone() + &lens("color = '#00f'")));
    assert_border_at(&moved, 0.5, 1.0);
    assert_border_at(&moved, 0.0, 1.8);
    assert_border_at(
        &drawn(&both, &(behind.clone() + &lens("color = [[1, 1, 1, 0.5]]"))),
        0.25,
        1.0,
    );
    // Two never add up to more.
    assert_border_at(&drawn(&both, &(behind.clone() + &lens("") + &lens(""))), 0.5, 1.0);
    // A later system is not behind it, unless all are in one depth order.
    let later = lens("") + &behind;
    assert_border_at(&drawn(&both, &later), 0.0, 1.0);
    assert_border_at(&drawn(&both, &format!("picture.sort = 'depth'\n{later}")), 0.5, 1.0);

    // With no noise it pushes outwards, as far as the pixel is from its middle: here by a third.
    let round =
        one("position = [-1, 1, 1]", "size = 6, softness = 0, blend = 'distort', distortion = 1");
    assert_border_at(&drawn(&both, &(behind + &round)), 0.5, 1.0);
}

#[test]
fn what_is_opaque_and_in_front_is_neither_moved_nor_drawn_in() {
    let post = one("position = [-1, 1, 2]", "texture = 'white.png', size = 0.4, blend = 'opaque'");
    let light = drawn(&Both::new(), &(one("", BEHIND) + &post + &lens("")));
    assert_color(at(&light, -1.0, 1.0), [1.0; 3]);
    assert_color(at(&light, -0.5, 1.0), RED);
    assert_border_at(&light, 0.5, 1.0);
}

#[test]
fn in_one_depth_order_what_is_transparent_and_in_front_stays_in_place() {
    let both = Both::new();
    for (blend, over_red) in [("additive", [1.0, 0.0, 0.5]), ("alpha", [0.5, 0.0, 0.5])] {
        let draw = format!(
            "texture = 'white.png', size = 0.4, blend = '{blend}', color = [[0, 0, 1, 0.5]]"
        );
        let veil = one("position = [0.1, 1, 2]", &draw);
        let light =
            drawn(&both, &format!("picture.sort = 'depth'\n{veil}{}{}", one("", BEHIND), lens("")));
        assert_color(at(&light, 0.2, 1.0), over_red);
        assert_color(at(&light, 0.7, 1.0), GREEN);
    }
}
