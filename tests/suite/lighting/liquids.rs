//! Liquids, and their whitewater.

use super::*;

/// A block of liquid at rest before a white background, 0.4 by 0.4 units of which are seen.
fn block(size: [f32; 3], draw: &str) -> String {
    format!(
        "camera = {{ position = [0, 0, 1], orthographic = 0.4 }}\npicture = {{ background = '#ffffff', bloom = 0 }}\n{DARK}
        [[system]]\nemit.shape = {{ type = 'box', size = {size:?} }}\ninteraction = {{ type = 'fluid', fill = true }}
        draw = {{ mode = 'liquid', clarity = 0.1, {draw} }}"
    )
}

#[test]
fn a_liquid_absorbs_by_beers_law_and_a_sheet_is_thin() {
    let interop = engine::interop();
    let draw = |scene: &str| Engine::on(&interop, scene).light(0, [160, 160]);
    let light = draw(&block([0.3, 0.3, 0.2], "color = [0.25, 1, 1], anisotropy = 4"));
    let pixels = (60..100).flat_map(|x| (60..100).map(move |y| (x, y)));
    let lengths = pixels.map(|(x, y)| light.at(x, y)).map(|at| (at.x / at.y).log(0.25));
    assert_near(lengths.sum::<f32>() / 1600.0, 2.0, 0.06);

    // One layer, seen edge on. Its spheres are 1.7 spacings across, and a flattened one keeps its volume.
    let thickness = |anisotropy: f32| {
        let light = draw(&block([0.3, 0.02, 0.3], &format!("anisotropy = {anisotropy}")));
        (0..160).filter(|&y| light.at(80, y).x < 0.999).count() as f64 * 0.4 / 160.0
    };
    assert_near(thickness(1.0), 0.034, 0.004);
    assert_near(thickness(4.0), 0.034 * 4f64.powf(-2.0 / 3.0), 0.004);
}

#[test]
fn a_liquid_mirrors_two_percent_of_the_environment_head_on() {
    let scene = block([0.3, 0.3, 0.1], "anisotropy = 4")
        .replace("'#ffffff'", "'#000000'")
        .replace("ambient = [0, 0, 0]", "ambient = [4, 0, 0]");
    let light = engine::light(&scene.replace("clarity = 0.1", "clarity = 1e6"), 0, [160, 160]);
    // Three quarters of the ambient light comes from the side.
    assert_near(light.middle().x, 0.02 * 3.0, 0.004);
}

#[test]
fn whitewater_comes_from_a_splash_and_repeats_and_leaves_the_liquid_alone() {
    let interop = engine::interop();
    let splash = |whitewater: &str| {
        let scene = format!(
            "camera = {{ position = [0, 0.2, 1], target = [0, 0.2, 0], orthographic = 0.6 }}\npicture.bloom = 0
            light = {{ color = [0, 0, 0], ambient = [1, 1, 1] }}
            [[system]]\nemit = {{ shape = {{ type = 'box', size = [0.12, 0.16, 0.12] }}, position = [0, 0.3, 0] }}
            interaction = {{ type = 'fluid', fill = true, whitewater = {{ count = 4000, size = 0.5, {whitewater} }} }}\nforce = [{{ type = 'gravity' }}]
            collider = [{{ type = 'box', inside = true, center = [0, 1, 0], size = [0.4, 2, 0.2] }}]
            draw = {{ mode = 'liquid', clarity = 1e6 }}"
        );
        Engine::on(&interop, &scene)
    };
    let (mut foamy, mut clear) = (splash("crests = 0"), splash("crests = 0, trapped_air = 0"));
    // In free fall nothing collides.
    assert_eq!(foamy.light(8, SIZE), clear.light(8, SIZE));
    let light = foamy.light(22, SIZE);
    assert!(light.sum().x > clear.light(22, SIZE).sum().x + 10.0, "{}", light.sum().x);
    assert_eq!(foamy.particles(22), clear.particles(22));
    assert_eq!(light, splash("crests = 0").light(22, SIZE));
}
