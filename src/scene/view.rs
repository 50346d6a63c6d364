//! The tables that say how a scene is seen: `[camera]`, `[picture]` and `[test]`.

use super::Color;
use super::check::{Checked, Limits, NOT_NEGATIVE, POSITIVE, at_most, require};
use super::table::{table, words};

const FIELD_OF_VIEW: Limits = Limits(0.01, 179.0);

table! {
    /// Where the scene is seen from. With no `position`, the view frames the particles.
    pub struct Camera {
        /// Where the camera is.
        position: Option<[f32; 3]> = None,
        /// What it looks at. The default is the origin, or with no `position` the middle of the particles.
        target: Option<[f32; 3]> = None,
        /// The vertical field of view, in degrees.
        fov: f32 = 45.0 => FIELD_OF_VIEW,
        /// Makes the view orthographic, for 2D: the height of the image in world units.
        orthographic: Option<f32> = None => POSITIVE,
        /// The seconds that one turn around the target takes. 0 is off, and less turns the other way.
        turntable: f32 = 0.0,
        /// Depth of field: the width of the lens, in world units. 0 keeps everything sharp.
        aperture: f32 = 0.0 => NOT_NEGATIVE,
        /// The distance that is in focus. The default is that of the target.
        focus: Option<f32> = None => POSITIVE,
        /// Motion blur: the share of a frame that the shutter is open for. 0 is off.
        shutter: f32 = 0.0 => Limits(0.0, 4.0),
        /// A smooth path, in place of `position`.
        key: Vec<CameraKey> = Vec::new(),
    }
    rules camera_rules

    /// A place on the camera's path.
    pub struct CameraKey {
        /// When the camera is here, in seconds.
        time: f32 = 0.0 => NOT_NEGATIVE,
        /// Where it is.
        position: [f32; 3] = [0.0, 0.0, 10.0],
        /// What it looks at. The default is the camera's `target`.
        target: Option<[f32; 3]> = None,
        /// The vertical field of view. The default is the camera's `fov`.
        fov: Option<f32> = None => FIELD_OF_VIEW,
    }

    /// Post-processing (exposure, bloom and tone mapping), and the background.
    #[doc(alias("post-processing", "bloom", "tone mapping"))]
    pub struct Picture {
        /// The colour behind everything. Tone mapping leaves it as it is.
        background: Color = Color::BLACK,
        /// Leaves the background out of files that have an alpha channel.
        transparent: bool = false,
        /// Multiplies all light.
        exposure: f32 = 1.0 => Limits(0.0, 1e6),
        /// How much light spreads into a glow, for each part that stays sharp. 0 is off.
        bloom: f32 = 0.25 => Limits(0.0, 100.0),
        /// How light above white is shown.
        tonemap: Tonemap = Tonemap::Filmic,
        /// Steepens the filmic curve about middle grey. About 1.3 suits a lit scene.
        contrast: f32 = 1.0 => Limits(0.25, 3.0),
        /// The order in which transparent particles cover each other.
        sort: Sort = Sort::System,
        /// Smooths edges and points, by drawing four samples for each pixel.
        antialias: bool = false,
    }

    /// The frames that `emberglow test` compares with golden images (references).
    #[doc(alias("golden image", "snapshot test"))]
    pub struct Test {
        /// The frames' numbers.
        frames: Vec<u32> = vec![60],
        /// The images' width and height.
        size: [u32; 2] = [320, 180] => Limits(1.0, 16384.0),
        /// Multiplies particle counts, as `--scale` does, to keep the test quick.
        scale: f64 = 1.0 => POSITIVE,
        /// Multiplies how much a frame may differ.
        tolerance: f32 = 1.0 => NOT_NEGATIVE,
        /// Accepts a frame that shows nothing.
        allow_blank: bool = false,
    }
    rules test_rules
}

words! {
    /// The order in which transparent particles cover each other.
    pub enum Sort {
        /// Each system covers those before it, however far away it is.
        System,
        /// Those of all systems and loaded effects are in one depth order, and volumetric smoke hides those behind it.
        Depth,
    }

    /// How light above white is shown.
    pub enum Tonemap {
        /// Highlights roll off and fade to white, as on film.
        Filmic,
        /// Colours are exact, and clip at white.
        None,
    }
}

fn camera_rules(camera: &Camera) -> Checked {
    let target = camera.target.unwrap_or_default();
    let apart = "is the same as `target`; move the camera away from what it looks at";
    require(camera.position != Some(target), "position", apart)?;
    at_most(&camera.key, 10_000, "key")?;
    for (index, key) in camera.key.iter().enumerate() {
        require(
            key.position != key.target.unwrap_or(target),
            format!("key.{index}.position"),
            apart,
        )?;
        let is_later = index == 0 || key.time > camera.key[index - 1].time;
        require(
            is_later,
            format!("key.{index}.time"),
            "must be later than that of the key before",
        )?;
    }
    Ok(())
}

fn test_rules(test: &Test) -> Checked {
    require(!test.frames.is_empty(), "frames", "is empty; list at least one frame")?;
    at_most(&test.frames, 1000, "frames")
}
