//! What each draw mode is made of. The renderer picks its passes and programs by this descriptor.

use crate::scene::{Blend, Draw, Facing, Mode};

/// The descriptor of a draw mode.
#[derive(Clone, Copy)]
pub(crate) struct DrawMode {
    /// The file of the kernel `fill_sprites`, and of any others that the pass launches.
    pub kernels: &'static str,
    pub vertex_shader: &'static str,
    pub fragment_shader: &'static str,
    pub pass: DrawPass,
    pub primitive: Primitive,
    pub order: DrawOrder,
    /// Whether a particle's angle or its frame of a sprite sheet can show.
    pub has_pose: bool,
    /// Whether each particle is drawn along its past positions.
    pub has_history: bool,
    /// The sprites that each particle has, unless it has a history.
    pub joints: u32,
    /// Whether its kernels bound each particle, for `kernels/render/cull.cl`.
    pub has_bounds: bool,
    /// Whether a particle is turned along its velocity.
    pub faces_velocity: bool,
    /// Whether it blends sRGB values and not light, unless it is in one depth order with other systems.
    pub blends_in_srgb: bool,
    /// The default size, where that does not depend on the particles' spacing.
    pub fixed_size: Option<f32>,
    /// What sizes are divided by, to keep the brightness when counts are multiplied by a factor.
    pub shrinkage: fn(f64) -> f64,
    /// The default size of a fluid's particles, in spacings.
    pub size_in_fluid: f32,
}

/// The pass that draws a system.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum DrawPass {
    /// One draw call with the system's material.
    Particles,
    /// The same straight after what is opaque, whose depth it reads.
    Decals,
    /// The same to an image of offsets, which then displaces what has been drawn.
    Distortion,
    /// Kernels add each particle to one pixel.
    Points,
    /// A screen-space surface.
    Liquid,
}

/// What each `Sprite` becomes. The tile rasteriser has a kernel to set up each; see `kernels/render/raster`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Primitive {
    Point,
    /// A quad on the screen.
    Capsule,
    /// A quad in the world.
    Billboard,
    /// A textured billboard that faces the camera, which the tile rasteriser has a faster kernel for.
    ScreenQuad,
    /// A quad that covers a sphere.
    Sphere,
    /// A quad from it to the next.
    Strip,
    /// A rectangle on the screen, around an ellipsoid's projection.
    Gaussian,
    /// A copy of the system's mesh.
    Mesh,
    /// A rectangle on the screen, around a box's projection.
    Decal,
    /// A collider's mesh, which takes no `Sprite`.
    Solid,
    /// A posed model, which takes none either.
    Model,
}

/// The order in which a system's particles are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DrawOrder {
    /// As they are stored, since the order does not show.
    Any,
    FarthestFirst,
    /// With the dead left out, since each is joined to the next.
    NewestFirst,
}

impl Primitive {
    /// Whether `draw` uses no key beyond those that a [`ScreenQuad`](Self::ScreenQuad) honours.
    pub fn suits_screen_quads(draw: &Draw) -> bool {
        let Draw { blend, color, intensity, size, color_over_life, alpha_over_life, .. } =
            draw.clone();
        let Draw { size_over_life, fade_in, color_by_speed, speed_range, rotation, .. } =
            draw.clone();
        let Draw { spin, spin_over_life, texture, flipbook, aspect, soft, .. } = draw.clone();
        let Draw { lit, light, casts_shadows, sort, .. } = draw.clone();
        let honoured = Draw {
            lit,
            light,
            casts_shadows,
            blend,
            color,
            intensity,
            size,
            color_over_life,
            alpha_over_life,
            size_over_life,
            fade_in,
            color_by_speed,
            speed_range,
            rotation,
            spin,
            spin_over_life,
            texture,
            flipbook,
            aspect,
            soft,
            sort,
            ..Draw::default()
        };
        let blends =
            matches!(draw.blending(), Blend::Additive | Blend::Alpha | Blend::Premultiplied);
        blends && draw.texture.is_some() && honoured == *draw
    }
}

impl DrawMode {
    pub fn of(draw: &Draw) -> Self {
        let quads = Self {
            kernels: "kernels/render/quads.cl",
            vertex_shader: "shaders/particle/sprite.vert",
            fragment_shader: "shaders/particle/sprite.frag",
            pass: if draw.blending() == Blend::Distort {
                DrawPass::Distortion
            } else {
                DrawPass::Particles
            },
            primitive: Primitive::Capsule,
            order: match draw.blending() {
                _ if !draw.sort => DrawOrder::Any,
                Blend::Additive | Blend::Subtract | Blend::Distort | Blend::Opaque => {
                    DrawOrder::Any
                }
                Blend::Alpha | Blend::Premultiplied | Blend::Multiply => DrawOrder::FarthestFirst,
            },
            has_pose: draw.texture.is_some(),
            has_history: false,
            joints: 1,
            has_bounds: true,
            faces_velocity: draw.facing == Facing::Velocity,
            blends_in_srgb: false,
            fixed_size: None,
            shrinkage: f64::sqrt,
            size_in_fluid: 1.0,
        };
        let strips = Self {
            vertex_shader: "shaders/particle/strip.vert",
            fragment_shader: "shaders/particle/strip.frag",
            primitive: Primitive::Strip,
            ..quads
        };
        match draw.mode {
            Mode::Sprites if is_billboard(draw) => Self {
                vertex_shader: "shaders/particle/billboard.vert",
                fragment_shader: "shaders/particle/billboard.frag",
                primitive: Primitive::Billboard,
                has_pose: true,
                faces_velocity: quads.faces_velocity || draw.stretch > 0.0,
                ..quads
            },
            Mode::Sprites => quads,
            Mode::Points => Self {
                kernels: "kernels/render/points.cl",
                vertex_shader: "shaders/particle/point.vert",
                fragment_shader: "shaders/particle/point.frag",
                pass: DrawPass::Points,
                primitive: Primitive::Point,
                has_bounds: false,
                ..quads
            },
            Mode::Trails => Self {
                kernels: "kernels/render/trails.cl",
                has_history: true,
                // A trail's light follows its width alone.
                shrinkage: |scale| scale,
                ..strips
            },
            Mode::Ribbon => Self {
                kernels: "kernels/render/ribbon.cl",
                order: DrawOrder::NewestFirst,
                // A joint that is out of view may end a piece that is not.
                has_bounds: false,
                shrinkage: |_| 1.0,
                ..strips
            },
            Mode::Beam => Self {
                kernels: "kernels/render/beams.cl",
                joints: beam_joints(draw)[2],
                shrinkage: |scale| scale,
                ..strips
            },
            Mode::Decal => Self {
                vertex_shader: "shaders/particle/decal.vert",
                fragment_shader: "shaders/particle/decal.frag",
                pass: DrawPass::Decals,
                primitive: Primitive::Decal,
                // The newer covers the older, wherever the camera is.
                order: DrawOrder::Any,
                fixed_size: Some(1.0),
                ..quads
            },
            Mode::Spheres => Self {
                vertex_shader: "shaders/surface/sphere.vert",
                fragment_shader: "shaders/surface/sphere.frag",
                primitive: Primitive::Sphere,
                ..quads
            },
            Mode::Mesh => Self {
                vertex_shader: "shaders/surface/mesh.vert",
                fragment_shader: "shaders/surface/mesh.frag",
                primitive: Primitive::Mesh,
                has_pose: true,
                fixed_size: draw.geometry.as_ref().map(|_| 1.0),
                ..quads
            },
            Mode::Gaussians => Self {
                kernels: "kernels/render/gaussians.cl",
                vertex_shader: "shaders/particle/gaussian.vert",
                fragment_shader: "shaders/particle/gaussian.frag",
                primitive: Primitive::Gaussian,
                has_bounds: false,
                has_pose: true,
                // They were fitted to photographs in that way.
                blends_in_srgb: true,
                fixed_size: Some(1.0),
                ..quads
            },
            Mode::Liquid => Self {
                vertex_shader: "shaders/surface/sphere.vert",
                fragment_shader: "shaders/liquid/particle.frag",
                pass: DrawPass::Liquid,
                primitive: Primitive::Sphere,
                // The spheres have to overlap.
                size_in_fluid: 1.7,
                ..quads
            },
        }
    }
}

/// The joints of a beam itself, of each branch, and of all together.
pub(super) fn beam_joints(draw: &Draw) -> [u32; 3] {
    let (trunk, branch) = (draw.trail.segments + 1, draw.trail.segments.div_ceil(3) + 1);
    [trunk, branch, trunk + draw.beam.branches * branch]
}

/// Whether sprites are rectangles in the world. Otherwise they are discs or capsules on the screen.
fn is_billboard(draw: &Draw) -> bool {
    draw.texture.is_some()
        || draw.has_transform()
        || draw.aspect != 1.0
        || draw.has_fixed_axis()
        || draw.blending() == Blend::Opaque
        || (draw.fragment.is_some() && draw.stretch == 0.0)
}
