//! The structs that `kernels/render/lighting/scene.cl` reads.

use glam::{DVec2, IVec2, IVec3, Mat4, Vec2, Vec3, Vec4};

use crate::render::lighting::rgb;
use crate::render::view::View;

/// The grid of fog has a column for so many pixels of what is shown, within these heights, and so many slices.
const PIXELS_PER_FOG_COLUMN: u32 = 6;
const FOG_ROWS: (u32, u32) = (16, 135);
const FOG_SLICES: i32 = 48;
/// Shadows and the grid of fog reach this many times as far as the camera's target, or else this far.
const REACH_IN_TARGET_DISTANCES: f32 = 5.0;
const HOSTS_REACH: f32 = 50.0;

crate::structure! {
    #[derive(Default)]
    pub(in crate::render) struct SkyColors {
        pub zenith: Vec3,
        pub horizon: Vec3,
        pub ground: Vec3,
        /// Around the sun.
        pub glow: Vec3,
        pub cloud_light: Vec3,
        pub cloud_shade: Vec3,
        /// How fast the horizon's colour gives way with height.
        pub thinning: f32,
        /// The share of it that clouds cover.
        pub cover: f32,
        /// The brightness of the sun's disc, of stars, and of a studio's soft boxes.
        pub disc: f32,
        pub stars: f32,
        pub panels: f32,
    }

    /// A lamp, or the lights of one system's particles.
    #[derive(Default)]
    pub(super) struct LightGroup {
        /// For particles, these three are of them all, and are known only if they may cast a shadow.
        pub position: Vec3,
        pub color: Vec3,
        pub radius: f32,
        pub direction: Vec3,
        pub cos_spread: f32,
        /// The range of its particles' lights, which is empty for a lamp.
        pub first: u32,
        pub end: u32,
        /// Which cube of the shadow map it has, or -1.
        pub shadow: i32,
    }

    /// A size of zero turns a feature off.
    #[derive(Default)]
    pub(in crate::render) struct Lighting {
        /// To a pixel's place times w and its distance, and back.
        pub to_image: Mat4,
        pub from_image: Mat4,
        pub depth_terms: Vec4,
        pub right: Vec3,
        pub up: Vec3,
        pub forwards: Vec3,
        pub size: IVec2,
        pub pixels_per_unit: f32,
        /// Its pixels across one that is shown.
        pub spacing: i32,
        pub aperture: f32,
        pub focus: f32,
        /// The radius of the blur in pixels at a depth of 1, and its change as the depth falls by 1.
        pub confusion_terms: Vec2,
        pub shutter: f32,

        pub towards_sun: Vec3,
        pub sun_color: Vec3,
        /// Of its angular radius.
        pub sun_tangent: f32,
        pub ambient: Vec3,
        pub group_count: i32,

        /// The columns of each cascade's matrix to its texels and its depth; its texel's width; and its range of depths.
        pub to_cascades: [Vec4; 8],
        pub cascade_texels: [f32; 2],
        pub cascade_ranges: [f32; 2],
        pub cascade_side: i32,
        pub face_side: i32,
        pub map_width: i32,
        pub to_opacity: Mat4,
        /// Its cells in a world unit.
        pub opacity_scale: Vec3,
        pub opacity_size: IVec3,
        pub occlusion_size: IVec2,
        pub occlusion_radius: f32,

        pub environment_size: IVec2,
        pub environment_intensity: f32,
        pub environment_turns: f32,
        pub shows_environment: u32,
        pub has_sky: u32,
        pub sky: SkyColors,
        pub mirror: Vec4,
        pub reflection_size: IVec2,

        pub fog_size: IVec3,
        pub fog_color: Vec3,
        pub fog_density: f32,
        pub fog_level: f32,
        pub fog_falloff: f32,
        pub fog_anisotropy: f32,
        pub fog_reach: f32,
    }
}

/// How far from the camera shadows reach.
pub(super) fn reach(view: &View) -> f32 {
    let default =
        view.lens.target_distance.map_or(HOSTS_REACH, |it| REACH_IN_TARGET_DISTANCES * it);
    view.light.shadow_distance.unwrap_or(default)
}

fn confusion_terms(view: &View) -> Vec2 {
    let (terms, focus) = (view.depth_terms.as_dvec4(), f64::from(view.lens.focus.max(1e-20)));
    let [far, middle] = [0.75, 0.5].map(|stored: f64| {
        let distance =
            (terms.y - (2.0 * stored - 1.0) * terms.w) / ((2.0 * stored - 1.0) * terms.z - terms.x);
        (distance / focus - 1.0) / (terms.z * distance + terms.w)
    });
    let scale = 0.5 * f64::from(view.lens.aperture * view.constants.pixels_per_unit);
    (DVec2::new(2.0 * far - middle, 4.0 * (middle - far)) * scale).as_vec2()
}

impl Lighting {
    /// What follows from the view alone.
    pub fn of(view: &View) -> Self {
        let (camera, light, to_image) = (&view.constants, &view.light, view.to_image().0);
        let shown = (camera.size + view.spacing() - 1) / view.spacing();
        let (fog, rows) = (
            light.fog.clone().unwrap_or_default(),
            (shown.y / PIXELS_PER_FOG_COLUMN).clamp(FOG_ROWS.0, FOG_ROWS.1),
        );
        let columns = (rows * shown.x / shown.y).clamp(1, 4 * rows);
        Self {
            to_image: to_image.as_mat4(),
            from_image: to_image.inverse().as_mat4(),
            depth_terms: view.depth_terms,
            right: camera.right,
            up: camera.up,
            forwards: camera.to_depth.truncate(),
            size: camera.size.as_ivec2(),
            pixels_per_unit: camera.pixels_per_unit,
            spacing: view.spacing() as i32,
            aperture: view.lens.aperture,
            focus: view.lens.focus.max(1e-20),
            confusion_terms: confusion_terms(view),
            shutter: view.lens.shutter_seconds,
            towards_sun: view.towards_light,
            sun_color: rgb(light.color),
            sun_tangent: (0.5 * light.softness).to_radians().tan(),
            ambient: rgb(light.ambient),
            occlusion_size: if light.occlusion > 0.0 { shown.as_ivec2() } else { IVec2::ZERO },
            occlusion_radius: light.occlusion,
            fog_size: if light.fog.is_some() {
                IVec3::new(columns as i32, rows as i32, FOG_SLICES)
            } else {
                IVec3::ZERO
            },
            fog_color: rgb(fog.color),
            fog_density: fog.density,
            fog_level: fog.level,
            fog_falloff: fog.falloff,
            fog_anisotropy: fog.anisotropy,
            fog_reach: reach(view),
            ..Self::default()
        }
    }
}
