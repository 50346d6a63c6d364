//! `[system.draw]`: how particles look.

use std::path::PathBuf;

use super::check::{Checked, Limits, NOT_NEGATIVE, POSITIVE, SHARE, has_direction, require};
use super::table::{table, words};
use super::{Between, Color, Curve, Gradient};

table! {
    /// How particles look.
    #[doc(alias("material", "billboard", "soft particle"))]
    pub struct Draw {
        /// How they reach the screen.
        mode: Mode = Mode::Sprites,
        /// How they combine with what is behind them. The default is additive, opaque for spheres and meshes, or alpha for Gaussians.
        blend: Option<Blend> = None,
        /// Each particle takes one colour from this. A file's colours are multiplied by it.
        color: Gradient = Color::WHITE.into(),
        /// Multiplies the light.
        intensity: f32 = 1.0 => NOT_NEGATIVE,
        /// The diameter, in world units. The default is 0.05, or for a file or a fluid what suits its spacing. Gaussians have their own, which this multiplies.
        size: Option<Between> = None => NOT_NEGATIVE,
        /// The share of the radius over which the edge fades.
        softness: f32 = 0.5 => SHARE,
        /// Stretches a sprite backwards over the way that it moves in this many seconds.
        stretch: f32 = 0.0 => Limits(0.0, 100.0),
        /// Multiplies the colour, from birth to death.
        color_over_life: Option<Gradient> = None,
        /// Multiplies the alpha, from birth to death.
        alpha_over_life: Option<Curve> = None => SHARE,
        /// Multiplies the size, from birth to death.
        size_over_life: Option<Curve> = None => NOT_NEGATIVE,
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
        /// Multiplies the spin, from birth to death.
        spin_over_life: Option<Curve> = None => Limits(-1e6, 1e6),
        /// A PNG or JPEG file, or `builtin:` and smoke, flame, fireball, glow, star, ring or snowflake.
        texture: Option<PathBuf> = None,
        /// How a sprite sheet, a texture that is a grid of frames, plays.
        flipbook: Flipbook = Flipbook::default(),
        /// Which way a sprite (a billboard) or a mesh is turned.
        facing: Facing = Facing::Camera,
        /// The direction that an upright particle stands along, or that a flat one lies across.
        axis: [f32; 3] = [0.0, 1.0, 0.0],
        /// A sprite's width over its height, which is its `size`.
        aspect: f32 = 1.0 => Limits(1e-3, 1e3),
        /// Makes soft particles, which fade out within this distance in front of something opaque. 0 is off.
        soft: f32 = 0.0 => NOT_NEGATIVE,
        /// The strips of trails and ribbons.
        trail: Trail = Trail::default(),
        /// An OBJ or glTF file, or `builtin:` and cube, sphere, rock or torus. It is centred, and its longest side is `size`.
        mesh: Option<PathBuf> = None,
        /// The strength of the highlight on spheres, meshes and liquids.
        gloss: f32 = 0.3 => SHARE,
        /// The thickness of a liquid that tints white light to its `color`. Less is murkier.
        clarity: f32 = 0.3 => POSITIVE,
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

    /// The strips of trails and ribbons. A strip is as wide as its particle's `size`.
    pub struct Trail {
        /// How far back in time a trail reaches.
        seconds: f32 = 0.5 => Limits(1e-4, 1e4),
        /// The straight pieces that make up a trail. None is shorter than a step.
        segments: u32 = 16 => Limits(1.0, 256.0),
        /// Multiplies the width, from the head to the tail.
        width: Option<Curve> = None => NOT_NEGATIVE,
        /// Multiplies the colour, from the head to the tail.
        color: Option<Gradient> = None,
        /// Multiplies the alpha, from the head to the tail. The default is [1, 0], or 1 for a ribbon.
        alpha: Option<Curve> = None => SHARE,
    }

    /// What lights spheres, meshes and colliders. It is far away, and casts no shadows.
    pub struct Light {
        /// The way that the light travels.
        direction: [f32; 3] = [0.45, -0.75, -0.5],
        /// The light on a surface that faces it.
        color: Color = Color::WHITE,
        /// The light from all around on a surface that faces up. One that faces down gets half.
        ambient: Color = Color([0.2, 0.22, 0.26, 1.0]),
        /// Drawn colliders fade into the background by this distance from the origin. The default is never.
        reach: Option<f32> = None => POSITIVE,
    }
    rules light_rules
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
        /// A lit copy of `mesh` for each particle.
        Mesh,
        /// One smooth, clear surface, which bends and tints what is opaque behind it.
        Liquid,
        /// The Gaussian splats of `emit.file`, with their shapes, opacities and spherical harmonics.
        Gaussians,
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
            Mode::Sprites | Mode::Points | Mode::Trails | Mode::Ribbon => Blend::Additive,
            Mode::Spheres | Mode::Mesh | Mode::Liquid => Blend::Opaque,
            Mode::Gaussians => Blend::Alpha,
        })
    }

    fn is_strip(&self) -> bool {
        matches!(self.mode, Mode::Trails | Mode::Ribbon)
    }

    pub(crate) fn has_fixed_axis(&self) -> bool {
        matches!(self.facing, Facing::Upright | Facing::Flat)
    }

    /// The mean opacity of the square around a sprite: the integral of `shaders/particle/sprite.frag`.
    pub(crate) fn coverage(&self) -> f32 {
        let (edge, core) = (self.softness, 1.0 - self.softness);
        std::f32::consts::FRAC_PI_4 * (core * core + core * edge + 0.3 * edge * edge)
    }
}

fn draw_rules(draw: &Draw) -> Checked {
    let (mode, blend) = (draw.mode, draw.blending());
    let suits = mode != Mode::Points || blend == Blend::Additive;
    require(
        suits,
        "blend",
        "must be \"additive\" for points; use `mode = \"sprites\"` for others",
    )?;
    let (is_liquid, problem) = (mode == Mode::Liquid, "is not for a liquid; remove it");
    require(!is_liquid || blend == Blend::Opaque, "blend", problem)?;
    require(!is_liquid || draw.fragment.is_none(), "fragment", problem)?;
    let problem = "must be \"alpha\" or \"additive\" for Gaussians";
    require(
        mode != Mode::Gaussians || matches!(blend, Blend::Alpha | Blend::Additive),
        "blend",
        problem,
    )?;
    require(
        mode != Mode::Gaussians || draw.fragment.is_none(),
        "fragment",
        "is not for Gaussians; remove it",
    )?;
    let for_sprites = "is for sprites, trails and ribbons; change `mode`, or remove it";
    let takes_texture = mode == Mode::Sprites || draw.is_strip();
    require(takes_texture || draw.texture.is_none(), "texture", for_sprites)?;
    let not_for_points = "is not for points; use `mode = \"sprites\"`";
    require(mode != Mode::Points || draw.fragment.is_none(), "fragment", not_for_points)?;
    require(mode != Mode::Points || draw.soft == 0.0, "soft", not_for_points)?;
    let problem = "cannot fade what is opaque; set another `blend`";
    require(blend != Blend::Opaque || draw.soft == 0.0, "soft", problem)?;
    let problem = "needs a `texture`";
    require(draw.texture.is_some() || draw.flipbook == Flipbook::default(), "flipbook", problem)?;
    let problem = "needs `mode = \"trails\"` or `mode = \"ribbon\"`";
    require(draw.is_strip() || draw.trail == Trail::default(), "trail", problem)?;
    require(mode == Mode::Mesh || draw.mesh.is_none(), "mesh", "needs `mode = \"mesh\"`")?;
    let problem = "is \"mesh\", which needs a `mesh` such as \"builtin:rock\"";
    require(mode != Mode::Mesh || draw.mesh.is_some(), "mode", problem)?;
    let problem = "turns a sprite along its velocity; remove it or `facing`";
    require(draw.stretch == 0.0 || !draw.has_fixed_axis(), "stretch", problem)?;
    let [slow, fast] = draw.speed_range;
    require(slow < fast, "speed_range", "must be [least, most], and they must differ")?;
    has_direction(draw.axis, "axis")
}

fn light_rules(light: &Light) -> Checked {
    has_direction(light.direction, "direction")
}
