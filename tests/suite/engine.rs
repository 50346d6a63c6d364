//! Runs scenes for other tests, on the route and the rasteriser that `EMBERGLOW_TEST_ROUTE` and
//! `EMBERGLOW_TEST_RASTERIZER` name, or else the best.
//!
//! A scene is TOML text without its `version`, a [`SceneFile`], or a [`Scene`].

use std::path::PathBuf;

use emberglow::glam::{DVec2, DVec3, Vec4};
use emberglow::interop::{Interop, Options, Rasterizer};
use emberglow::platform::Headless;
use emberglow::{Offscreen, Particle, PixelFormat, Scene, World};

/// What describes a scene.
pub trait AsScene {
    fn scene(&self) -> Scene;
}

impl AsScene for str {
    #[track_caller]
    fn scene(&self) -> Scene {
        Scene::parse(&format!("version = 1\n{self}")).unwrap()
    }
}

impl AsScene for String {
    #[track_caller]
    fn scene(&self) -> Scene {
        self.as_str().scene()
    }
}

impl AsScene for Scene {
    fn scene(&self) -> Scene {
        self.clone()
    }
}

/// `scene.toml` in a temporary folder, whose name has a space.
pub struct SceneFile(tempfile::TempDir);

impl SceneFile {
    /// Line 1 is the version, so `text` starts on line 2.
    pub fn new(text: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
        Self(folder).with("scene.toml", format!("version = 1\n{text}"))
    }

    /// Writes a file beside the scene.
    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.beside(name), contents).unwrap();
        self
    }

    pub fn path(&self) -> PathBuf {
        self.beside("scene.toml")
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

impl AsScene for SceneFile {
    #[track_caller]
    fn scene(&self) -> Scene {
        Scene::load(self.path()).unwrap()
    }
}

/// New contexts with no display.
#[track_caller]
pub fn interop() -> Interop {
    interop_with(
        std::env::var("EMBERGLOW_TEST_RASTERIZER")
            .map_or(Rasterizer::Auto, |name| name.parse().unwrap()),
    )
}

#[track_caller]
pub fn interop_with(rasterizer: Rasterizer) -> Interop {
    let mut options = Options::default().with_rasterizer(rasterizer);
    options.route = std::env::var("EMBERGLOW_TEST_ROUTE").ok().map(|name| name.parse().unwrap());
    Headless::new(&options).unwrap().interop().clone()
}

/// A running scene, for a test that looks more than once.
pub struct Engine {
    pub world: World,
    pub interop: Interop,
}

impl Engine {
    #[track_caller]
    pub fn new(scene: &(impl AsScene + ?Sized)) -> Self {
        Self::on(&interop(), scene)
    }

    #[track_caller]
    pub fn on(interop: &Interop, scene: &(impl AsScene + ?Sized)) -> Self {
        Self { world: World::new(interop, &scene.scene()).unwrap(), interop: interop.clone() }
    }

    /// Advances to `frame`, and reads the live particles of each system in turn.
    #[track_caller]
    pub fn particles(&mut self, frame: u64) -> Vec<Particle> {
        self.world.step_to(frame).unwrap();
        self.world.particles(None).unwrap()
    }

    /// Advances to `frame`, and draws it.
    #[track_caller]
    pub fn picture(&mut self, frame: u64, size: [u32; 2]) -> Picture {
        Image { size, pixels: self.read(frame, size, PixelFormat::Srgb8).as_chunks().0.to_vec() }
    }

    /// Advances to `frame`, and draws it with bloom and no tone mapping.
    #[track_caller]
    pub fn light(&mut self, frame: u64, size: [u32; 2]) -> Light {
        let bytes = self.read(frame, size, PixelFormat::LinearF16);
        let halves = bytes.as_chunks().0.iter().map(|&half| half::f16::from_ne_bytes(half));
        let floats: Vec<f32> = halves.map(f32::from).collect();
        Image { size, pixels: floats.chunks(4).map(Vec4::from_slice).collect() }
    }

    #[track_caller]
    fn read(&mut self, frame: u64, size: [u32; 2], format: PixelFormat) -> Vec<u8> {
        self.world.step_to(frame).unwrap();
        let mut offscreen = Offscreen::new(&self.interop, size, 1).unwrap();
        offscreen.draw(&mut self.world).unwrap();
        offscreen.read_later(format).unwrap().wait().unwrap()
    }
}

/// The live particles of each system in turn, in birth order.
#[track_caller]
pub fn particles(scene: &(impl AsScene + ?Sized), frame: u64) -> Vec<Particle> {
    Engine::new(scene).particles(frame)
}

#[track_caller]
pub fn picture(scene: &(impl AsScene + ?Sized), frame: u64, size: [u32; 2]) -> Picture {
    Engine::new(scene).picture(frame, size)
}

#[track_caller]
pub fn light(scene: &(impl AsScene + ?Sized), frame: u64, size: [u32; 2]) -> Light {
    Engine::new(scene).light(frame, size)
}

/// Pixels, top row first.
#[derive(Clone, PartialEq)]
pub struct Image<Pixel> {
    pub size: [u32; 2],
    pub pixels: Vec<Pixel>,
}

/// Tone-mapped sRGB bytes, with straight alpha.
pub type Picture = Image<[u8; 4]>;
/// Premultiplied linear light.
pub type Light = Image<Vec4>;

impl<Pixel: Copy> Image<Pixel> {
    /// The pixel `x` from the left and `y` from the top.
    #[track_caller]
    pub fn at(&self, x: u32, y: u32) -> Pixel {
        assert!(x < self.size[0] && y < self.size[1], "({x}, {y}) is outside {:?}", self.size);
        self.pixels[(y * self.size[0] + x) as usize]
    }

    pub fn middle(&self) -> Pixel {
        self.at(self.size[0] / 2, self.size[1] / 2)
    }

    /// Each pixel, after its `[x, y]`.
    pub fn placed(&self) -> impl Iterator<Item = ([u32; 2], Pixel)> {
        let width = self.size[0];
        (0..).zip(&self.pixels).map(move |(index, &pixel)| ([index % width, index / width], pixel))
    }
}

impl Picture {
    /// The number of pixels that are not black.
    pub fn lit(&self) -> usize {
        self.pixels.iter().filter(|pixel| pixel[..3] != [0; 3]).count()
    }
}

impl Light {
    /// Red, green and blue, each summed over the picture.
    pub fn sum(&self) -> DVec3 {
        self.pixels.iter().map(|pixel| pixel.truncate().as_dvec3()).sum()
    }

    pub fn mean(&self) -> DVec3 {
        self.sum() / self.pixels.len() as f64
    }

    /// Where the light is on average, in pixels from the top left corner of the picture.
    pub fn centroid(&self) -> DVec2 {
        let weighted = self.placed().map(|(at, pixel)| {
            (DVec2::from(at.map(f64::from)) + 0.5) * f64::from(pixel.truncate().element_sum())
        });
        weighted.sum::<DVec2>() / self.sum().element_sum()
    }
}

/// The size alone: the pixels would flood a failed assertion.
impl<Pixel> std::fmt::Debug for Image<Pixel> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a picture of {:?}", self.size)
    }
}

/// Asserts that `actual` is within `tolerance` of `expected`. NaN never is.
#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, tolerance: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}
