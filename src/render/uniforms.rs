//! Uniforms for the shaders that kernels include; see `src/compile/variant/glsl.rs`.

use glam::Vec4;

use crate::compile::Variant;
use crate::gl::draw::Uniform;

/// One table of all uniforms after another.
#[derive(Default)]
pub(super) struct UniformTables(Vec<Vec4>);

impl UniformTables {
    pub fn of(uniforms: &[(&str, Uniform)]) -> Self {
        let mut tables = Self::default();
        tables.add(uniforms);
        tables
    }

    /// Adds a table, and returns where it starts. As in OpenGL, a uniform that nothing reads is passed over.
    pub fn add(&mut self, uniforms: &[(&str, Uniform)]) -> u32 {
        let start = self.0.len();
        self.0.resize(start + Variant::uniform_table_len(), Vec4::ZERO);
        for &(name, value) in uniforms {
            let Some(slot) = Variant::uniform_slot(name) else { continue };
            let slots = &mut self.0[start + slot..];
            match value {
                Uniform::Int(value) => slots[0].x = value as f32,
                Uniform::Float(value) => slots[0].x = value,
                Uniform::Vec2(value) => slots[0] = value.extend(0.0).extend(0.0),
                Uniform::Vec3(value) => slots[0] = value.extend(0.0),
                Uniform::Vec4(value) => slots[0] = value,
                Uniform::Mat4(value) => {
                    slots[..4].copy_from_slice(&[0, 1, 2, 3].map(|it| value.col(it)))
                }
            }
        }
        start as u32
    }

    pub fn values(&self) -> &[Vec4] {
        &self.0
    }
}
