//! The host's side of `kernels/particle/appearance.cl`.

use glam::{Vec2, Vec3};

use super::curves::Ramp;
use super::draw_mode::{DrawMode, Primitive};
use super::strips::{self, BeamShape};
use super::tables::Tables;
use super::transform::{self, Transform};
use super::variant::Variant;
use crate::Result;
use crate::files::PointCloud;
use crate::scene::{Assets, Between, Blend, Curve, Facing, Geometry, System};

const DEFAULT_SIZE: f32 = 0.05;

crate::structure! {
    pub(crate) struct Appearance {
        pub size: Vec2,
        /// What `--scale` has multiplied the size by.
        pub growth: f32,
        pub intensity: f32,
        /// The mean opacity of the square around a sprite.
        pub coverage: f32,
        pub stretch: f32,
        pub fade_in: f32,
        /// In radians, and radians a second.
        pub rotation: Vec2,
        pub spin: Vec2,
        /// What they turn a particle about, among its own axes.
        pub roll_axis: Vec3,
        pub speed_range: Vec2,
        /// A flipbook's frames, and how many of them a particle may start at.
        pub frames: f32,
        pub first_frames: f32,
        pub frames_per_second: f32,
        pub frames_per_life: f32,
        pub trail_seconds: f32,
        /// How far from its place a particle can show, in its sizes. With a transform, in their diagonal.
        pub bounding_radius: f32,
        pub color: Ramp,
        pub color_over_life: Ramp,
        pub alpha_over_life: Ramp,
        pub size_over_life: Ramp,
        pub spin_over_life: Ramp,
        pub color_by_speed: Ramp,
        pub width_along: Ramp,
        pub color_along: Ramp,
        pub alpha_along: Ramp,
        pub transform: Transform,
        pub beam: BeamShape,
    }
}

impl Appearance {
    /// The particles' mean diameter.
    pub fn mean_size(&self) -> f32 {
        self.size.element_sum() / 2.0
    }
}

/// `scale` is what the particle count was multiplied by.
pub(super) fn describe(
    system: &System,
    assets: &Assets,
    scale: f64,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<Appearance> {
    let (draw, mode) = (&system.draw, DrawMode::of(&system.draw));
    variant.define("HAS_COLOR_OVER_LIFE", draw.color_over_life.is_some());
    variant.define("HAS_ALPHA_OVER_LIFE", draw.alpha_over_life.is_some());
    variant.define("HAS_SIZE_OVER_LIFE", draw.size_over_life.is_some());
    variant.define("HAS_FADE_IN", draw.fade_in > 0.0);
    variant.define("HAS_COLOR_BY_SPEED", draw.color_by_speed.is_some());
    variant.define("IS_PREMULTIPLIED", draw.blending() == Blend::Premultiplied);
    // The vertices of a mesh choose among its own textures.
    let grid = if draw.texture.is_some() { assets.material.grid } else { [1, 1] };
    let frames = grid.iter().product::<u32>() as f32;
    let flipbook = &draw.flipbook;
    // Frames that fade into each other end on the last, and others each take an equal time.
    let frames_per_life = if flipbook.blend { frames - 1.0 } else { frames };
    let fading = mode.has_history.then(|| Curve(vec![(0.0, 1.0), (1.0, 0.0)]));
    let default_size =
        || assets.emission.cloud.as_ref().and_then(size_for_cloud).unwrap_or(DEFAULT_SIZE);
    let for_fluid = system.fluid().map(|fluid| mode.size_in_fluid * fluid.spacing);
    let size = draw.size.unwrap_or_else(|| {
        Between::from(mode.fixed_size.or(for_fluid).unwrap_or_else(default_size))
    });
    let for_fluid = system.fluid().map(|_| 1.0 / f64::from(system.distance_at_scale(scale)));
    let shrinking = for_fluid.unwrap_or((mode.shrinkage)(scale));
    Ok(Appearance {
        size: Vec2::from(size) / shrinking as f32,
        growth: 1.0 / shrinking as f32,
        intensity: draw.intensity,
        coverage: draw.coverage(),
        stretch: draw.stretch,
        fade_in: draw.fade_in,
        rotation: Vec2::from(draw.rotation).map(f32::to_radians),
        spin: Vec2::from(draw.spin).map(f32::to_radians),
        roll_axis: roll_axis(system),
        speed_range: draw.speed_range.into(),
        frames,
        first_frames: if flipbook.random_start { frames } else { 1.0 },
        frames_per_second: flipbook.rate.unwrap_or(0.0),
        frames_per_life: if flipbook.rate.is_some() { 0.0 } else { frames_per_life },
        trail_seconds: draw.trail.seconds,
        bounding_radius: bounding_radius(system),
        color: Ramp::of_gradient(Some(&draw.color), tables)?,
        color_over_life: Ramp::of_gradient(draw.color_over_life.as_ref(), tables)?,
        alpha_over_life: Ramp::of_curve(draw.alpha_over_life.as_ref(), tables)?,
        size_over_life: Ramp::of_curve(draw.size_over_life.as_ref(), tables)?,
        spin_over_life: Ramp::of_curve(draw.spin_over_life.as_ref(), tables)?,
        color_by_speed: Ramp::of_gradient(draw.color_by_speed.as_ref(), tables)?,
        width_along: Ramp::of_curve(draw.trail.width.as_ref(), tables)?,
        color_along: Ramp::of_gradient(draw.trail.color.as_ref(), tables)?,
        alpha_along: Ramp::of_curve(draw.trail.alpha.as_ref().or(fading.as_ref()), tables)?,
        beam: strips::describe(draw, variant, tables)?,
        transform: transform::describe(system, variant, tables)?,
    })
}

fn bounding_radius(system: &System) -> f32 {
    let peak = |curve: &Option<Curve>| {
        curve.iter().flat_map(|it| &it.0).fold(1.0, |most, key| key.1.max(most))
    };
    let draw = &system.draw;
    match &draw.geometry {
        Some(Geometry::Cylinder(cylinder)) => peak(&cylinder.profile),
        Some(Geometry::Ring(_) | Geometry::Cone(_) | Geometry::Dome(_)) => 1.0,
        None if DrawMode::of(draw).primitive == Primitive::Strip => peak(&draw.trail.width),
        None if system.has_transform() => 0.5,
        None => draw.aspect.max(1.0),
    }
}

fn roll_axis(System { draw, .. }: &System) -> Vec3 {
    match (draw.facing_used(), DrawMode::of(draw).primitive == Primitive::Mesh) {
        (Facing::Flat, _) | (Facing::Upright, true) => Vec3::from(draw.axis).normalize(),
        (Facing::Velocity, _) | (Facing::Camera, true) => Vec3::Y,
        (Facing::Camera | Facing::Upright, false) => Vec3::Z,
    }
}

/// A size at which the particles about cover a surface as large as the cloud, whatever its units.
fn size_for_cloud(cloud: &PointCloud) -> Option<f32> {
    let count = cloud.positions.len().max(400) as f32;
    Some(0.6 * cloud.diagonal()? / count.sqrt()).filter(|size| size.is_normal())
}
