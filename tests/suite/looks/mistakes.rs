//! Looks that cannot work, and what is said about them.

use emberglow::{Scene, World};

use super::{one, png};
use crate::engine::{AsScene, SceneFile, interop};

#[test]
fn a_wrong_look_or_a_broken_file_is_named() {
    for (draw, expected) in [
        ("texture = 'cut.png'", "cut.png: the image is damaged"),
        ("texture = 'gone.png'", "gone.png"),
        ("texture = 'builtin:smok'", "`smoke`"),
        ("texture = 'one.png', flipbook.rows = 2", "one.png has 1x1 pixels"),
        ("texture = 'builtin:flame', flipbook.rows = 2", "brings its own"),
        ("mode = 'mesh', mesh = 'bad.obj'", "bad.obj:2"),
        ("fragment = 'gone.glsl'", "gone.glsl"),
        ("mode = 'mesh'", "scene.toml:4: `mode`"),
        ("mesh = 'builtin:rock'", "scene.toml:4: `mesh`"),
        ("mode = 'spheres', texture = 'one.png'", "scene.toml:4: `texture`"),
        ("mode = 'spheres', soft = 1", "scene.toml:4: `soft`"),
        ("mode = 'points', fragment = 'a.glsl'", "scene.toml:4: `fragment`"),
        ("flipbook.rate = 3", "scene.toml:4: `flipbook`"),
        ("trail.seconds = 3", "scene.toml:4: `trail`"),
        ("mode = 'trails', trail.segments = 0", "scene.toml:4: `segments`"),
        ("facing = 'flat', stretch = 1", "scene.toml:4: `stretch`"),
        ("axis = [0, 0, 0]", "scene.toml:4: `axis`"),
        (
            "mode = 'spheres', scale = [1, 2, 1]",
            "scene.toml:4: `scale` is not for spheres; use `mode",
        ),
        ("mode = 'trails', pivot = [1, 0, 0]", "scene.toml:4: `pivot` is not for strips"),
        ("align = 'emitter'", "scene.toml:4: `align` needs a mesh, or sprites with `facing"),
        ("geometry.type = 'ring'", "scene.toml:4: `geometry` needs `mode = \"mesh\"`"),
        (
            "mode = 'mesh', mesh = 'builtin:rock', geometry.type = 'dome'",
            "scene.toml:4: `geometry`",
        ),
        (
            "mode = 'mesh', geometry.type = 'dome', mesh_colors = true",
            "scene.toml:4: `mesh_colors`",
        ),
        ("mode = 'points', material.fade_u = [0, 1]", "scene.toml:4: `material`"),
        ("material.scroll = [1, 0]", "scene.toml:4: `scroll` moves `texture`, and there is none"),
        ("material.noise.warp = 1", "scene.toml:4: `warp` needs a `texture`"),
        (
            "material.mask.texture = 'builtin:smoke'",
            "scene.toml:4: builtin:smoke is a sprite sheet",
        ),
        (
            "material.ramp = { keys = ['#000', '#fff'], easing = 'out_bounce' }",
            "scene.toml:4: `ramp` may have 9",
        ),
        ("beam.jitter = 1", "scene.toml:4: `beam` needs `mode = \"beam\"`"),
        ("mode = 'trails', trail.split = true", "scene.toml:4: `split` needs `mode = \"ribbon\"`"),
        (
            "mode = 'ribbon', trail.outlive = true",
            "scene.toml:4: `outlive` needs `mode = \"trails\"`",
        ),
        ("mode = 'beam', trail.tile_length = 1", "scene.toml:4: `tile_length` needs a `texture`"),
        ("distortion = 1", "scene.toml:4: `distortion` needs `blend = \"distort\"`"),
        ("mode = 'spheres', blend = 'distort'", "scene.toml:4: `blend`"),
        ("mode = 'decal', blend = 'opaque'", "scene.toml:4: `blend` must be \"alpha\""),
        ("mode = 'decal', soft = 1", "scene.toml:4: `soft`"),
        ("speed_range = [2, 2]", "scene.toml:4: `speed_range`"),
    ] {
        let pixel = png(1, &[[255; 4]]);
        let file = SceneFile::new(&one("", draw)).with("cut.png", &pixel[..40]);
        let file = file.with("one.png", pixel).with("bad.obj", "v 0 0 0\nv 1 x 0\n");
        let error = Scene::load(file.path()).and_then(|scene| scene.check()).unwrap_err();
        assert!(error.to_string().contains(expected), "{draw}: {error}");
    }
}

#[test]
fn a_broken_fragment_names_its_file_and_line() {
    let interop = interop();
    for (code, expected) in [
        ("// One.\nvec4 fragment(Fragment f) {\n    return unknown;\n}\n", "mine.glsl:3:"),
        ("vec4 shade(Fragment f) { return f.color; }", "mine.glsl, which must define"),
    ] {
        let file = SceneFile::new(&one("", "fragment = 'mine.glsl'")).with("mine.glsl", code);
        let error = World::new(&interop, &file.scene()).unwrap_err();
        assert!(error.to_string().contains(expected) && error.exit_status() == 2, "{error}");
    }
}
