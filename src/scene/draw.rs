//! `[system.draw]`: how particles look.

mod geometry;
mod material;
mod rules;
mod strips;
mod transform;

use std::path::PathBuf;

pub use geometry::*;
pub use material::*;
use rules::draw_rules;
pub use strips::*;
pub use transform::*;

use super::check::{Limits, NOT_NEGATIVE, POSITIVE, SHARE};
use super::table::{table, words};
use super::{Between, Color, Curve, Gradient, ParticleLight};

table! {
    /// How particles look.
    #[doc(alias("material", "billboard", "soft particle"))]
    pub struct Draw {
        /// How they reach the screen.
        mode: Mode = Mode::Sprites,
        /// How they combine with what is behind them. The default is additive, opaque for spheres and meshes, or alpha for Gaussians and decals.
        blend: Option<Blend> = None,
        /// Sorts particles that cover each other by depth. Without it the newer cover the older, which is quicker and suits what is thin.
        sort: bool = true,
        /// Each particle takes one colour from this. A file's colours are multiplied by it.
        color: Gradient = Color::WHITE.into(),
        /// Multiplies the light.
        intensity: f32 = 1.0 => NOT_NEGATIVE,
        /// The diameter, in world units. The default is 0.05, or for a file or a fluid what suits its spacing. Gaussians have their own, which this multiplies.
        size: Option<Between> = None => NOT_NEGATIVE,
        /// The share of the radius over which the edge fades.
        softness: f32 = 0.5 => SHARE,
        /// Stretches a sprite backwards, or a liquid's lone drop under physical lighting, over the way that it moves in this many seconds.
        stretch: f32 = 0.0 => Limits(0.0, 100.0),
        /// Multiplies the colour, from birth to death.
        color_over_life: Option<Gradient> = None,
        /// Multiplies the alpha, from birth to death.
        alpha_over_life: Option<Curve> = None => SHARE,
        /// Multiplies the size, from birth to death.
        size_over_life: Option<Curve> = None => NOT_NEGATIVE,
        /// Multiplies `size` along each of the particle's axes. A sprite's are x across and y up.
        scale: Option<[f32; 3]> = None => NOT_NEGATIVE,
        /// Multiplies the scale, from birth to death.
        scale_over_life: Option<AxisCurves> = None,
        /// The point of a sprite or a mesh that is at the particle, and that it turns and grows about. A sprite's bottom is [0, -0.5, 0].
        pivot: Option<[f32; 3]> = None => Limits(-1e6, 1e6),
        /// The seconds after birth over which a particle appears.
        fade_in: f32 = 0.0 => NOT_NEGATIVE,
        /// Multiplies the colour, from the least to the most of `speed_range`.
        color_by_speed: Option<Gradient> = None,
        /// The speeds at the two ends of `color_by_speed`.
        speed_range: [f32; 2] = [0.0, 10.0] => NOT_NEGATIVE,
        /// The angle at birth, in degrees anticlockwise.
        rotation: Between = 0.0.into() => Limits(-1e6, 1e6),
        /// How fast the angle grows, in degrees a second.
        spin: Between = 0.0.into() => Limits(-1e6, 1e6),
        /// Turns a sprite or a mesh in 3D, before `rotation` does, in degrees.
        rotation_3d: Option<Angles> = None,
        /// How fast those angles grow, in degrees a second.
        spin_3d: Option<Angles> = None,
        /// Multiplies the spin, from birth to death.
        spin_over_life: Option<Curve> = None => Limits(-1e6, 1e6),
        /// A PNG or JPEG file, or `builtin:` and smoke, flame, fireball, glow, star, ring, snowflake, flash, puff, cross, rune or scorch.
        texture: Option<PathBuf> = None,
        /// How a sprite sheet, a texture that is a grid of frames, plays.
        flipbook: Flipbook = Flipbook::default(),
        /// Scrolling, masks, erosion, colour ramps and Fresnel rims.
        material: Option<ParticleMaterial> = None,
        /// Which way a sprite (a billboard) or a mesh is turned.
        facing: Facing = Facing::Camera,
        /// The direction that an upright particle stands along, or that a flat one lies across.
        axis: [f32; 3] = [0.0, 1.0, 0.0],
        /// The frame that `axis` and a mesh's own axes are in. The default is the emitter's for attached particles, swept strips and decals, or else the world's.
        align: Option<Align> = None,
        /// A sprite's width over its height, which is its `size`.
        aspect: f32 = 1.0 => Limits(1e-3, 1e3),
        /// Makes soft particles, which fade out within this distance in front of something opaque. 0 is off.
        soft: f32 = 0.0 => NOT_NEGATIVE,
        /// With `blend = "distort"`, the most world units by which what is behind moves, at the particle's depth. The default is 0.1.
        distortion: Option<f32> = None => Limits(-1e6, 1e6),
        /// The strips of trails, ribbons and beams.
        trail: Trail = Trail::default(),
        /// The shape of a beam.
        beam: Beam = Beam::default(),
        /// An OBJ or glTF file, or `builtin:` and cube, sphere, rock or torus. It is centred, and its longest side is `size`.
        mesh: Option<PathBuf> = None,
        /// A generated ring, cylinder, cone or dome, in place of `mesh`. It is additive, unlit and of size 1 by default.
        geometry: Option<Geometry> = None,
        /// Multiplies the colour by the file's own: its vertex colours, and a glTF file's base colours and their textures.
        mesh_colors: bool = false,
        /// Whether the back of a mesh shows. The default is that it does for what is opaque, and for `geometry`.
        two_sided: Option<bool> = None,
        /// Whether the scene's lights and shadows fall on a sprite, a strip or a mesh. The default is that they do only on a `mesh` file.
        lit: Option<bool> = None,
        /// The normals of a `lit` sprite: an image whose red points right and whose green points up, with the frames of `texture`.
        normal_map: Option<PathBuf> = None,
        /// The strength of the highlight on spheres, meshes and liquids.
        gloss: f32 = 0.3 => SHARE,
        /// Gives opaque spheres and meshes a physical material, from a mirror at 0 to matte at 1. The default follows `gloss`.
        roughness: Option<f32> = None => SHARE,
        /// How far opaque spheres and meshes are of metal.
        metallic: f32 = 0.0 => SHARE,
        /// Whether particles that cover what is behind them cast shadows, where `light.shadows` is on.
        casts_shadows: bool = true,
        /// Makes the particles light the scene.
        light: Option<ParticleLight> = None,
        /// The thickness of a liquid that tints white light to its `color`. Less is murkier.
        clarity: f32 = 0.3 => POSITIVE,
        /// How many times wider than thick a liquid's particles may become, to follow sheets and threads. The default is 4 under physical lighting, or else they are spheres.
        anisotropy: Option<f32> = None => Limits(1.0, 8.0),
        /// Makes points dust, which dims the points behind it and gives no light. `color` is what it lets through, and `intensity` multiplies its optical depth.
        absorbs: bool = false,
        /// A .glsl file that defines `vec4 fragment(Fragment f)`, a pixel's colour and alpha. `f` has `uv`, `color`, `age`, `life`, `random`, `time`, and the attributes and parameters.
        fragment: Option<PathBuf> = None,
    }
    rules draw_rules

    /// How a sprite sheet, a texture that is a grid of frames, plays, from the top left and row by row.
    #[doc(alias("sprite sheet", "texture atlas"))]
    pub struct Flipbook {
        /// The frames across the texture. The default is 1, or what a built-in texture has.
        columns: Option<u32> = None => Limits(1.0, 256.0),
        /// The frames down the texture. The default is 1, or what a built-in texture has.
        rows: Option<u32> = None => Limits(1.0, 256.0),
        /// Loops at this many frames a second. The default is to play once, from birth to death.
        rate: Option<f32> = None => Limits(0.0, 1e4),
        /// Starts each particle at a frame of its own. With a `rate` of 0 it keeps that frame.
        random_start: bool = false,
        /// Fades each frame into the next.
        blend: bool = true,
    }
}

words! {
    /// How particles reach the screen.
    pub enum Mode {
        /// Billboards: discs or textures.
        Sprites,
        /// A sprite's light, added to one pixel by a kernel. This is for millions of particles.
        Points,
        /// Each particle leaves a strip along its own recent path.
        Trails,
        /// One strip joins the particles, from the newest at its head to the oldest.
        Ribbon,
        /// Lit balls, which cut into each other as solid ones would.
        Spheres,
        /// A copy of `mesh` or of `geometry` for each particle.
        Mesh,
        /// One smooth, clear surface, which bends and tints what is opaque behind it.
        Liquid,
        /// The Gaussian splats of `emit.file`, with their shapes, opacities and spherical harmonics.
        Gaussians,
        /// A strip from each particle to the system's `target`, for lasers and lightning.
        Beam,
        /// A flat sprite that is projected along `axis` onto what is opaque, within a box as deep as its `size` and `scale` say.
        Decal,
    }

    /// How particles combine with what is behind them.
    pub enum Blend {
        /// Light adds up, as for sparks and stars.
        Additive,
        /// Particles cover what is behind them, as smoke does.
        Alpha,
        /// Adds and covers at once: the alpha of colours and of a texture file covers, and does not dim.
        Premultiplied,
        /// Tints and darkens what is behind, as stained glass does.
        Multiply,
        /// Hides what is behind wherever the alpha is at least a half, and shows nothing elsewhere.
        Opaque,
        /// Takes light away from what is behind, down to black.
        Subtract,
        /// Bends what is behind by `distortion` times the alpha, as heat haze does, and adds no colour.
        Distort,
    }

    /// Which way a sprite (a billboard) or a mesh is turned.
    pub enum Facing {
        /// A sprite faces the camera, and a mesh tumbles about an axis of its own.
        Camera,
        /// Its top points the way that it moves. A sprite with a `stretch` always does this.
        Velocity,
        /// Its top points along `axis`, and a sprite turns about that to face the camera.
        Upright,
        /// It lies across `axis`, as a ripple does on the ground.
        Flat,
    }
}

impl Draw {
    /// `blend`, or its default.
    pub(crate) fn blending(&self) -> Blend {
        self.blend.unwrap_or(match self.mode {
            Mode::Sprites | Mode::Points | Mode::Trails | Mode::Ribbon | Mode::Beam => {
                Blend::Additive
            }
            Mode::Mesh if self.geometry.is_some() => Blend::Additive,
            Mode::Spheres | Mode::Mesh | Mode::Liquid => Blend::Opaque,
            Mode::Gaussians | Mode::Decal => Blend::Alpha,
        })
    }

    /// It is `None` for what is matte.
    pub(crate) fn physical_roughness(&self) -> Option<f32> {
        self.roughness
            .or((self.gloss > 0.0 || self.metallic > 0.0).then(|| 0.9 - 0.75 * self.gloss.sqrt()))
    }

    /// Whether it has any key that only the physical lighting model honours.
    pub(crate) fn is_physical(&self) -> bool {
        self.roughness.is_some()
            || self.metallic > 0.0
            || self.light.is_some()
            || self.anisotropy.is_some()
            || self.is_lit_as_sprite()
    }

    /// Whether each particle takes the light at its own place.
    pub(crate) fn is_lit_as_sprite(&self) -> bool {
        self.lit == Some(true) && self.mode != Mode::Mesh
    }

    /// Whether each pixel of a lit sprite is shaded by its normal.
    pub(crate) fn has_light_direction(&self) -> bool {
        self.is_lit_as_sprite() && self.mode == Mode::Sprites && self.has_material()
    }

    pub(crate) fn is_strip(&self) -> bool {
        matches!(self.mode, Mode::Trails | Mode::Ribbon | Mode::Beam)
    }

    pub(crate) fn has_fixed_axis(&self) -> bool {
        matches!(self.facing_used(), Facing::Upright | Facing::Flat)
    }

    /// `facing`, which for a decal is always flat.
    pub(crate) fn facing_used(&self) -> Facing {
        if self.mode == Mode::Decal { Facing::Flat } else { self.facing }
    }

    pub(crate) fn is_two_sided(&self) -> bool {
        self.two_sided.unwrap_or(self.blending() == Blend::Opaque || self.geometry.is_some())
    }

    /// Whether its mesh holds its back and then its front, each with one side, so that the front covers the back.
    pub(crate) fn draws_back_first(&self) -> bool {
        let is_flat = matches!(self.geometry, Some(Geometry::Ring(_)));
        self.is_two_sided()
            && !is_flat
            && matches!(self.blending(), Blend::Alpha | Blend::Premultiplied)
    }

    pub(crate) fn is_lit(&self) -> bool {
        self.lit.unwrap_or(self.mode == Mode::Mesh && self.geometry.is_none())
    }

    /// Whether its pixels go through `shaders/particle/material.glsl`.
    pub(crate) fn has_material(&self) -> bool {
        let is_plain_mesh = self.texture.is_none()
            && self.geometry.is_none()
            && !self.mesh_colors
            && self.two_sided.is_none()
            && self.is_lit();
        self.material.is_some()
            || self.normal_map.is_some()
            || self.trail.tile_length.is_some()
            || self.mode == Mode::Decal
            || self.blend == Some(Blend::Distort)
            || self.mode == Mode::Mesh && !is_plain_mesh
    }

    /// The keys that scale or turn a particle in 3D, and whether each is given.
    fn transform_keys(&self) -> [(&'static str, bool); 6] {
        [
            ("scale", self.scale.is_some()),
            ("scale_over_life", self.scale_over_life.is_some()),
            ("pivot", self.pivot.is_some()),
            ("rotation_3d", self.rotation_3d.is_some()),
            ("spin_3d", self.spin_3d.is_some()),
            ("align", self.align.is_some()),
        ]
    }

    /// Whether its own keys need `kernels/render/transform.cl`.
    pub(crate) fn has_transform(&self) -> bool {
        self.has_material()
            || self.has_fixed_side()
            || self.transform_keys().iter().any(|(_, is_given)| *is_given)
    }

    /// Whether `align` makes a difference.
    pub(crate) fn can_align(&self) -> bool {
        matches!(self.mode, Mode::Mesh | Mode::Decal)
            || self.mode == Mode::Sprites && self.has_fixed_axis()
            || self.has_fixed_side()
    }

    /// Whether it is a strip that does not turn to the camera.
    pub(crate) fn has_fixed_side(&self) -> bool {
        self.trail.facing != StripFacing::Camera
    }

    /// The mean opacity of the square around a sprite: the integral of `shaders/particle/sprite.frag`.
    pub(crate) fn coverage(&self) -> f32 {
        let (edge, core) = (self.softness, 1.0 - self.softness);
        std::f32::consts::FRAC_PI_4 * (core * core + core * edge + 0.3 * edge * edge)
    }
}
