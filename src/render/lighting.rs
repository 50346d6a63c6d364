//! The scene's light, as `shaders/common/lighting.glsl` takes it.

use glam::{Vec3, Vec4};

use crate::gl::draw::Uniform;
use crate::scene::{Color, Light};

pub(super) fn rgb(color: Color) -> Vec3 {
    Vec4::from(color.0).truncate()
}

/// The unit vector that points at the light.
pub(super) fn towards(light: &Light) -> Vec3 {
    -Vec3::from(light.direction).normalize()
}

pub(super) fn uniforms(light: &Light) -> [(&'static str, Uniform); 4] {
    [
        ("towards_light", towards(light).into()),
        ("light_color", rgb(light.color).into()),
        ("ambient_color", rgb(light.ambient).into()),
        ("fading", light.reach.map_or(0.0, f32::recip).into()),
    ]
}
