//! Decals, and subtracting.

use super::{Both, area, assert_color, at, flat, one, with_textures};
use crate::engine::assert_near;

#[test]
fn a_decal_lies_on_what_is_opaque_within_its_box_and_under_what_is_not() {
    let wall = |position: &str| {
        let draw = "texture = 'white.png', size = 2, blend = 'opaque', color = '#000'";
        one(&format!("position = [{position}]"), draw)
    };
    let veil = one(
        "position = [-0.5, 0.5, 2]",
        "texture = 'white.png', size = 0.4, blend = 'alpha', color = [[0, 0, 1, 0.5]]",
    );
    let decal = one(
        "",
        "mode = 'decal', texture = 'quarters.png', size = 2, scale = [1, 1, 0.5], axis = [0, 0, 1]",
    );
    // A wall for each quarter but the last: in the box, where it fades, and beyond it.
    let walls = ["-1, 1, 0.2", "1, 1, -0.375", "-1, -1, -0.6"].map(wall).concat();
    let scene = flat(&format!("{veil}{walls}{decal}"));
    let both = Both::new();
    let light = both.light(&with_textures(&scene), 0);
    assert_color(at(&light, -0.2, 0.2), [1.0, 0.0, 0.0]);
    assert_color(at(&light, 0.5, 0.5), [0.0, 0.5, 0.0]);
    assert_color(at(&light, -0.5, -0.5), [0.0; 3]);
    assert_color(at(&light, 0.5, -0.5), [0.0; 3]);
    assert_color(at(&light, -0.5, 0.5), [0.5, 0.0, 0.5]);

    // In perspective it is where a flat sprite is.
    let seen = |draw: &str, ground: &str| {
        let draw = format!("texture = 'quarters.png', size = 2, rotation = 30, {draw}");
        let system = one("", &draw);
        both.light(
            &with_textures(&format!(
                "picture.bloom = 0\ncamera.position = [1, 2, 3]\n{system}{ground}"
            )),
            0,
        )
    };
    let decal = seen("mode = 'decal'", "collider = [{ type = 'plane', color = '#000' }]");
    let sprite = seen("facing = 'flat'", "");
    assert_near(area(&decal), area(&sprite), 0.03);
    assert!(area(&decal) > 1.0 && decal.centroid().abs_diff_eq(sprite.centroid(), 0.2));
}

#[test]
fn subtracting_takes_light_down_to_black_and_none_from_what_comes_later() {
    let disc = |x: f32, draw: &str| {
        one(&format!("position = [{x}, 0, 0]"), &format!("size = 2, softness = 0, {draw}"))
    };
    let systems = disc(-0.5, "color = [[0.5, 0.5, 0.5]]")
        + &disc(0.0, "blend = 'subtract', color = [[0.2, 0.6, 2]]")
        + &disc(1.5, "color = [[0, 0, 0.25]]");
    let light =
        Both::new().light(&flat(&format!("picture.background = [0.3, 0.3, 0.3]\n{systems}")), 0);
    assert_color(at(&light, 0.0, 0.0), [0.6, 0.2, 0.0]);
    assert_color(at(&light, 0.75, 0.0), [0.1, 0.0, 0.25]);
    assert_color(at(&light, 0.0, 1.5), [0.3; 3]);
}
