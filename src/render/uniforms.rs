//! Uniforms for the shaders that kernels include; see `src/compile/variant/glsl.rs`.

use glam::Vec4;

use crate::compile::Variant;
use crate::gl::draw::Uniform;

/// The values of all uniforms, or several such tables one after another.
#[derive(Clone, Default)]
pub(super) struct UniformTables(Vec<Vec4>);

impl UniformTables {
    pub fn of(uniforms: &[(&str, Uniform)]) -> Self {
        let mut table = Self(vec![Vec4::ZERO; Variant::uniform_table_len()]);
        table.set(uniforms);
        table
    }

    /// Adds a copy of `table`, and returns where it starts.
    pub fn add(&mut self, table: &Self) -> u32 {
        let start = self.0.len();
        self.0.extend_from_slice(&table.0);
        start as u32
    }

    /// Sets `uniforms` in the last table. As in OpenGL, one that nothing reads is passed over.
    pub fn set(&mut self, uniforms: &[(&str, Uniform)]) {
        let start = self.0.len() - Variant::uniform_table_len();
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
    }

    pub fn values(&self) -> &[Vec4] {
        &self.0
    }
}
