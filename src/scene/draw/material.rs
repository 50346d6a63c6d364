//! `material` in `[system.draw]`: what is done to a texture or a shape, pixel by pixel.

use std::path::PathBuf;

use crate::scene::check::{Checked, Limits, NOT_NEGATIVE, POSITIVE, SHARE, require};
use crate::scene::table::table;
use crate::scene::{Color, Curve, Gradient};

/// A shader holds eight pieces of a ramp.
const MAX_RAMP_KEYS: usize = 9;
const REPEATS: Limits = Limits(-1e4, 1e4);

table! {
    /// What is done to a sprite, a strip or a mesh, pixel by pixel. Coordinates are u to the right and v upwards.
    pub struct ParticleMaterial {
        /// How often `texture` repeats along u and v.
        tiling: [f32; 2] = [1.0; 2] => REPEATS,
        /// UV scrolling: how fast `texture` moves along u and v, in repeats a second.
        scroll: [f32; 2] = [0.0; 2] => REPEATS,
        /// Each particle shifts `texture` by up to so many repeats along u and v.
        random_offset: [f32; 2] = [0.0; 2] => SHARE,
        /// A texture that multiplies the alpha.
        mask: Option<TextureLayer> = None,
        /// Another such texture. With `blend = "distort"`, its red and green also give the direction.
        noise: Option<TextureLayer> = None,
        /// The shares of the surface over which the alpha fades out, towards a u of 0 and of 1.
        fade_u: [f32; 2] = [0.0; 2] => SHARE,
        /// The same for v.
        fade_v: [f32; 2] = [0.0; 2] => SHARE,
        /// Alpha erosion, which dissolves the surface from its faintest parts on.
        erosion: Option<Erosion> = None,
        /// A colour ramp that replaces the texture's colours, by the brightness that all the above leave. It has at most 9 keys.
        ramp: Option<Gradient> = None,
        /// Tints the surface by the angle that it is seen at. Sprites and strips count as round.
        fresnel: Option<Fresnel> = None,
    }
    rules material_rules

    /// A repeating texture of data, whose red times its alpha is read with no sRGB curve.
    pub struct TextureLayer {
        /// A PNG or JPEG file, or a built-in texture such as `builtin:noise`, `builtin:cells` or `builtin:hexagons`.
        texture: PathBuf = "builtin:noise".into(),
        /// How often it repeats along u and v.
        tiling: [f32; 2] = [1.0; 2] => REPEATS,
        /// How fast it moves along u and v, in repeats a second.
        scroll: [f32; 2] = [0.0; 2] => REPEATS,
        /// Each particle shifts it by up to so many repeats along u and v.
        random_offset: [f32; 2] = [0.0; 2] => SHARE,
        /// How much of the alpha it takes where it is black.
        strength: f32 = 1.0 => SHARE,
        /// UV distortion: its red and green shift the particle's `texture` by up to this much.
        warp: f32 = 0.0 => Limits(-10.0, 10.0),
    }

    /// Alpha erosion. The alpha of the texture or shape, with its mask, noise and fades, is compared with a threshold.
    #[doc(alias("dissolve", "alpha clip"))]
    pub struct Erosion {
        /// What is fainter than this is gone, from birth to death.
        threshold: Curve = Curve(vec![(0.0, 0.0), (1.0, 1.0)]) => SHARE,
        /// What is this much above the threshold is fully there. Little gives the hard edge of a cartoon.
        feather: f32 = 0.1 => Limits(1e-4, 1.0),
        /// How far above the threshold the edge glows. 0 is off.
        edge_width: f32 = 0.0 => SHARE,
        /// The light of that edge, which neither `color` nor `intensity` multiplies.
        edge_color: Color = Color([4.0, 1.2, 0.2, 1.0]),
    }

    /// A Fresnel rim.
    pub struct Fresnel {
        /// Multiplies the colour and the alpha where the surface faces the camera.
        center: Color = Color([1.0, 1.0, 1.0, 0.0]) => NOT_NEGATIVE,
        /// The same where it is seen edge on.
        rim: Color = Color::WHITE => NOT_NEGATIVE,
        /// More makes the rim thinner.
        power: f32 = 3.0 => Limits(POSITIVE.0, 100.0),
    }
}

impl ParticleMaterial {
    /// Its mask and its noise, each with its key.
    pub(crate) fn layers(&self) -> [(&'static str, Option<&TextureLayer>); 2] {
        [("mask", self.mask.as_ref()), ("noise", self.noise.as_ref())]
    }
}

fn material_rules(material: &ParticleMaterial) -> Checked {
    let keys = material.ramp.as_ref().map_or(0, |ramp| ramp.0.len());
    let problem =
        format!("may have {MAX_RAMP_KEYS} keys, with those that easings add, and has {keys}");
    require(keys <= MAX_RAMP_KEYS, "ramp", problem)
}
