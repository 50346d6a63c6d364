//! OpenGL's rasteriser and the tile rasteriser, against closed forms and against each other.

use emberglow::capture::{self, Difference};
use emberglow::glam::{Vec3, Vec4};
use emberglow::interop::{Interop, Rasterizer};

use crate::engine::{self, AsScene, Engine, SceneFile, assert_near};

const SIZE: [u32; 2] = [64, 36];
const FLAT: &str = "picture.bloom = 0\ncamera = { position = [0, 0, 9], orthographic = 4 }\n";

fn both() -> [(Rasterizer, Interop); 2] {
    [Rasterizer::Gl, Rasterizer::Tiles]
        .map(|rasterizer| (rasterizer, engine::interop_with(rasterizer)))
}

/// A system of one hard disc, at `z` on the camera's axis.
fn disc(z: f32, draw: &str) -> String {
    format!(
        "[[system]]\nemit = {{ burst = 1, lifetime = 1, position = [0, 0, {z}] }}\ndraw = {{ size = 2, softness = 0, {draw} }}\n"
    )
}

fn half_opaque(z: f32, color: &str) -> String {
    disc(z, &format!("blend = 'alpha', color = [[{color}, 0.5]]"))
}

#[track_caller]
fn assert_middle(engine: &mut Engine, expected: [f32; 3], what: impl std::fmt::Debug) {
    let found: Vec4 = engine.light(engine.world.frame(), SIZE).middle();
    assert!(
        found.truncate().abs_diff_eq(expected.into(), 0.004),
        "{what:?}: {found} is not {expected:?}"
    );
}

#[test]
fn one_depth_order_takes_in_systems_and_loaded_effects() {
    let systems = half_opaque(1.0, "1, 0, 0") + &half_opaque(-1.0, "0, 0, 1");
    for (rasterizer, interop) in both() {
        for (sort, expected) in [("system", [0.125, 0.5, 0.25]), ("depth", [0.5, 0.25, 0.125])] {
            let mut engine =
                Engine::on(&interop, &format!("picture.sort = '{sort}'\n{FLAT}{systems}"));
            let effect = engine.world.load(&half_opaque(0.0, "0, 1, 0").scene(), 1).unwrap();
            engine.world.spawn(effect, Vec3::ZERO).unwrap();
            engine.world.step().unwrap();
            assert_middle(&mut engine, expected, (rasterizer, sort));
        }
    }
}

#[test]
fn a_depth_order_interleaves_the_particles_of_systems_and_takes_in_points() {
    let cloud = |draw: &str| {
        format!(
            "[[system]]\nemit = {{ burst = 300, lifetime = 1, shape = {{ type = 'sphere', radius = 2 }} }}\ndraw = {{ {draw} }}\n"
        )
    };
    let [red, blue, green] = [
        "blend = 'alpha', size = 0.6, color = '#ff0000c0'",
        "blend = 'alpha', size = 0.6, color = '#0000ffc0'",
        "mode = 'points', size = 0.1, color = '#00ff00'",
    ];
    let named = |name: &str, draw| cloud(draw).replacen('\n', &format!("\nname = '{name}'\n"), 1);
    let systems = [named("red", red), named("blue", blue), named("green", green)];
    let scene = |order: [usize; 3]| {
        format!("picture.sort = 'depth'\n{FLAT}{}", order.map(|it| &*systems[it]).concat())
    };
    let [gl, tiles] = both().map(|(_, interop)| {
        let [forwards, backwards] =
            [[0, 1, 2], [2, 1, 0]].map(|order| Engine::on(&interop, &scene(order)).light(0, SIZE));
        assert!(forwards == backwards, "the order of the systems shows");
        forwards.sum()
    });
    assert!(
        gl.min_element() > 20.0 && gl.abs_diff_eq(tiles, 0.01 * gl.min_element()),
        "{gl} and {tiles}"
    );
}

#[test]
fn smoke_hides_the_embers_behind_it_in_a_depth_order() {
    let smoke = "[[system]]\ninteraction = { type = 'smoke', resolution = 12, center = [0, 0, 0], size = [3, 3, 3], color = '#000000', \
                 opacity = 8, intensity = 0, source = [{ position = [0, 0, 0], radius = 1 }] }\n";
    for (rasterizer, interop) in both() {
        let seen = |sort: &str, z: f32| {
            let scene = format!("picture.sort = '{sort}'\n{FLAT}{smoke}{}", disc(z, ""));
            Engine::on(&interop, &scene).light(20, SIZE).middle()
        };
        assert_near(seen("system", -3.0).x, 1.0, 0.002);
        assert_near(seen("depth", 3.0).x, 1.0, 0.002);
        // The smoke is black, so what gets through is what it does not cover.
        let behind = seen("depth", -3.0);
        assert!(behind.w > 0.5, "{rasterizer}: the smoke covers only {}", behind.w);
        assert_near(behind.x, 1.0 - f64::from(behind.w), 0.04);
    }
}

#[test]
fn a_custom_fragment_keeps_its_place_in_the_order_and_behind_what_is_opaque() {
    let own = disc(0.0, "blend = 'alpha', fragment = 'green.glsl'");
    let (red, blue) = (half_opaque(1.0, "1, 0, 0"), half_opaque(-1.0, "0, 0, 1"));
    let cases = [
        (format!("{red}{own}{blue}"), [0.125, 0.25, 0.5]),
        (format!("{own}{blue}{own}"), [0.0, 0.625, 0.25]),
        (
            format!("{own}{red}{}", disc(0.5, "blend = 'opaque', color = [[0, 0, 1]]")),
            [0.5, 0.0, 0.5],
        ),
        (
            format!("{red}{own}{}", disc(0.0, "blend = 'multiply', color = [[1, 0.5, 1]]")),
            [0.25, 0.25, 0.0],
        ),
    ];
    for (rasterizer, interop) in both() {
        for (index, (systems, expected)) in cases.iter().enumerate() {
            let file = SceneFile::new(&format!("{FLAT}{systems}"));
            let file = file.with(
                "green.glsl",
                "vec4 fragment(Fragment f) { return vec4(0.0, 1.0, 0.0, 0.5); }",
            );
            assert_middle(&mut Engine::on(&interop, &file), *expected, (rasterizer, index));
        }
    }
}

#[test]
fn a_million_sprites_that_fill_the_screen_give_their_colour() {
    let scene = format!(
        "{FLAT}[[system]]\nemit = {{ burst = 1_000_000, lifetime = 1 }}\n\
         draw = {{ size = 1e4, softness = 0, blend = 'alpha', color = [[1, 0.5, 0.25, 0.1]] }}"
    );
    let light = Engine::on(&engine::interop_with(Rasterizer::Tiles), &scene).light(0, [320, 180]);
    assert!(
        light.pixels.iter().all(|pixel| pixel.abs_diff_eq(Vec4::new(1.0, 0.5, 0.25, 1.0), 0.002))
    );
}

#[test]
fn a_million_sprites_in_one_tile_all_add_their_light() {
    let sum = |count: u32| {
        let intensity = 1.0 / count as f32;
        let scene = format!(
            "{FLAT}[[system]]\nemit = {{ burst = {count}, lifetime = 1 }}\ndraw = {{ size = 0.2, intensity = {intensity} }}"
        );
        Engine::on(&engine::interop_with(Rasterizer::Tiles), &scene).light(0, [32, 16]).sum().x
    };
    // A million equal terms round alike, as they do in OpenGL's sums.
    assert_near(sum(1 << 20) / sum(1), 1.0, 0.02);
}

#[track_caller]
fn assert_rasterisers_agree(scene: &(impl AsScene + ?Sized), frame: u64) {
    let size = [160, 90];
    let [gl, tiles] = both().map(|(rasterizer, interop)| {
        let [first, again] = [0; 2].map(|_| Engine::on(&interop, scene).picture(frame, size));
        assert!(first == again, "{rasterizer} does not repeat");
        assert!(first.lit() > 500, "{rasterizer} lit {} pixels", first.lit());
        capture::Picture::new(size, first.pixels.concat()).unwrap()
    });
    let difference = Difference::between(&gl, &tiles).unwrap();
    assert!(difference.score() <= 1.0, "{difference}");
}

#[test]
fn what_crosses_the_near_plane_is_cut_there() {
    let system = |draw| {
        format!(
            "[[system]]\nemit = {{ burst = 1, lifetime = 1, direction = [0, 0, 1], speed = 30 }}\ndraw = {{ {draw} }}\n"
        )
    };
    for draw in [
        "facing = 'flat', size = 30, texture = 'builtin:ring'",
        "facing = 'flat', size = 30, blend = 'alpha'",
        "mode = 'trails', size = 0.3",
    ] {
        assert_rasterisers_agree(
            &format!("camera = {{ position = [0.3, 0.5, 3] }}\n{}", system(draw)),
            9,
        );
    }
}

#[test]
fn sizes_that_are_not_numbers_draw_nothing() {
    let scene = |spoils: bool| {
        let system = "[[system]]\nupdate = 'spoil.cl'\nparameters.bad = BAD\nemit = { burst = 200, lifetime = 1, shape = 'sphere' }\ndraw = { size = 0.3, DRAW }\n"
            .replace("BAD", if spoils { "1" } else { "0" });
        let systems =
            ["stretch = 0", "texture = 'builtin:star'", "mode = 'trails'", "mode = 'spheres'"]
                .map(|draw| system.replace("DRAW", draw));
        let update = "void update(Particle *p, const Frame *frame) { if (p->id % 2) p->size = frame->bad > 0.0f ? NAN : 0.0f; }";
        SceneFile::new(&format!("{FLAT}{}", systems.concat())).with("spoil.cl", update)
    };
    let interop = engine::interop_with(Rasterizer::Tiles);
    let [spoilt, clean] =
        [true, false].map(|spoils| Engine::on(&interop, &scene(spoils)).light(2, SIZE));
    assert!(clean.sum().x > 10.0 && spoilt == clean);
}

#[test]
fn the_benchmarks_sprites_are_the_same_on_both() {
    for (name, count) in [("sparks", 40_000), ("dust", 10_000), ("overdraw", 200)] {
        let mut scene = emberglow::Scene::load(format!("assets/benchmarks/{name}.toml")).unwrap();
        scene.system[0].emit.burst = count;
        scene.system[0].draw.intensity *= if name == "sparks" { 100.0 } else { 1.0 };
        assert_rasterisers_agree(&scene, 2);
    }
}
