//! Looks, against closed forms. Most systems here are one mortal particle, so that they share kernels.

mod beams;
mod decals;
mod distortion;
mod gaussians;
mod geometry;
mod materials;
mod mistakes;
mod ribbons;
mod solids;
mod sprites;
mod strips;
mod transforms;

use emberglow::glam::{DVec2, Vec3, Vec4};

use emberglow::interop::{Interop, Rasterizer};

use crate::engine::{AsScene, Engine, Light, SceneFile, interop_with};

const SIZE: [u32; 2] = [80, 80];
/// The pixels in a world unit.
const UNIT: f64 = 20.0;

/// A scene that looks along -z at 4 by 4 units, with steps of 0.01 s and no bloom.
fn flat(systems: &str) -> String {
    format!(
        "dt = 0.01\npicture.bloom = 0\ncamera = {{ position = [0, 0, 9], orthographic = 4 }}\n{systems}"
    )
}

/// A system of one particle that lives for a second.
fn one(emit: &str, draw: &str) -> String {
    format!("[[system]]\nemit = {{ burst = 1, lifetime = 1, {emit} }}\ndraw = {{ {draw} }}\n")
}

/// Draws with OpenGL's rasteriser and with the tile rasteriser.
struct Both([Interop; 2]);

impl Both {
    fn new() -> Self {
        Self([Rasterizer::Gl, Rasterizer::Tiles].map(interop_with))
    }

    /// A frame on which they agree.
    #[track_caller]
    fn light(&self, scene: &(impl AsScene + ?Sized), frame: u64) -> Light {
        let [gl, tiles] = self.0.each_ref().map(|it| Engine::on(it, scene).light(frame, SIZE));
        let apart = |(a, b): (&Vec4, &Vec4)| !a.abs_diff_eq(*b, 0.02);
        let differing = gl.pixels.iter().zip(&tiles.pixels).filter(|pair| apart(*pair)).count();
        assert!(differing < 12, "the rasterisers differ in {differing} pixels");
        tiles
    }

    /// The same for one particle at the origin, half way through its life.
    #[track_caller]
    fn halfway(&self, draw: &str) -> Light {
        self.light(&with_textures(&flat(&one("", draw))), 50)
    }
}

fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let height = pixels.len() as u32 / width;
    let image = image::RgbaImage::from_raw(width, height, pixels.concat()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A scene beside `white.png`, `quarters.png` (red and green above blue and white), and `slope.png`, whose
/// bytes rise evenly from left to right.
fn with_textures(scene: &str) -> SceneFile {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let quarters: Vec<_> = (0..32 * 32).map(|at| colors[at / 512 * 2 + at % 32 / 16]).collect();
    let file = SceneFile::new(scene).with("white.png", png(1, &[[255; 4]]));
    let slope = Vec::from_iter((0..64).map(|x| [4 * x + 2, 4 * x + 2, 4 * x + 2, 255]));
    file.with("slope.png", png(64, &slope)).with("quarters.png", png(32, &quarters))
}

/// The pixel of a [`flat`] scene just right of and below a point.
fn at(light: &Light, x: f64, y: f64) -> Vec4 {
    light.at((40.0 + x * UNIT).round() as u32, (40.0 - y * UNIT).round() as u32)
}

/// The red light of a [`flat`] scene, in square units of white.
fn area(light: &Light) -> f64 {
    light.mean().x * 16.0
}

/// Where the light of a [`flat`] scene is on average.
fn centre(light: &Light) -> DVec2 {
    (light.centroid() - 40.0) / UNIT * DVec2::new(1.0, -1.0)
}

#[track_caller]
fn assert_color(pixel: Vec4, expected: [f32; 3]) {
    let is_near = pixel.truncate().abs_diff_eq(Vec3::from(expected), 0.012);
    assert!(is_near, "{pixel} is not {expected:?}");
}

#[test]
fn the_scenes_of_looks_match_their_references() {
    for name in ["blends", "solids", "strips", "textures"] {
        emberglow::capture::assert_frames(format!("tests/scenes/{name}.toml"));
    }
}
