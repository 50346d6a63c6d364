//! Shader programs, and their uniforms.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{Mat4, Vec2, Vec3, Vec4};
use glow::HasContext;

use crate::gl::{Buffer, Context, created};
use crate::{Error, Result};

/// The value of a uniform.
#[derive(Clone, Copy)]
pub(crate) enum Uniform {
    Int(i32),
    Float(f32),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
    Mat4(Mat4),
}

macro_rules! conversions {
    ($($variant:ident($type:ty)),+) => {$(
        impl From<$type> for Uniform {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
conversions!(Int(i32), Int(bool), Float(f32), Vec2(Vec2), Vec3(Vec3), Vec4(Vec4), Mat4(Mat4));

/// GLSL files, each with the name that errors give it.
pub(crate) type SourceFiles<'a> = &'a [(&'a str, &'a str)];

pub(crate) struct Program {
    name: glow::Program,
    locations: RefCell<HashMap<String, Option<glow::UniformLocation>>>,
    context: Context,
}

impl Program {
    pub fn new(context: &Context, vertex: SourceFiles, fragment: SourceFiles) -> Result<Self> {
        Self::of_stages(
            context,
            &[(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)],
        )
    }

    /// `None` where the driver has no compute shaders. They are asked for as extensions, since
    /// NVIDIA's contexts keep to the version that was asked for.
    pub fn compute(context: &Context, files: SourceFiles) -> Result<Option<Self>> {
        let needed = ["compute_shader", "shader_storage_buffer_object", "shading_language_420pack"]
            .map(|name| format!("GL_ARB_{name}"));
        if !needed.iter().all(|name| context.has_extension(name)) {
            return Ok(None);
        }
        let directives = needed.map(|name| format!("#extension {name} : require\n")).concat();
        let files = [&[("the extensions", directives.as_str())], files].concat();
        Self::of_stages(context, &[(glow::COMPUTE_SHADER, &files)]).map(Some)
    }

    /// Runs `groups` of a compute program, with `buffers` at the bindings from 0 on.
    pub fn dispatch(
        &self,
        groups: u32,
        buffers: &[Buffer],
        uniforms: &[(&str, Uniform)],
    ) -> Result<()> {
        self.context.checked("glDispatchCompute", |gl| {
            self.bind(gl);
            uniforms.iter().for_each(|(name, value)| self.set(gl, name, *value));
            // SAFETY: the context is current, and it has compute shaders since this is one.
            unsafe {
                for (index, buffer) in (0..).zip(buffers) {
                    gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, index, Some(*buffer.name()));
                }
                gl.dispatch_compute(groups, 1, 1);
                gl.memory_barrier(
                    glow::SHADER_STORAGE_BARRIER_BIT | glow::BUFFER_UPDATE_BARRIER_BIT,
                );
            }
        })
    }

    fn of_stages(context: &Context, stages: &[(u32, SourceFiles)]) -> Result<Self> {
        let gl = context.current();
        // SAFETY: the context is current.
        let name = created("glCreateProgram", unsafe { gl.create_program() })?;
        let program = Self { name, locations: RefCell::default(), context: context.clone() };
        let failure = |files: SourceFiles, log: String| Error::Build {
            what: files.last().map_or("a shader", |file| file.0).into(),
            log: with_names(&log, files),
        };
        for &(kind, files) in stages {
            let numbered = files
                .iter()
                .zip(1..)
                .map(|((_, text), n)| format!("#line {} 0\n{text}\n", n * LINES + 1));
            let source: String =
                ["#version 330 core\n".to_owned()].into_iter().chain(numbered).collect();
            // SAFETY: the context is current. A deleted shader lives on while it is attached.
            unsafe {
                let shader = created("glCreateShader", gl.create_shader(kind))?;
                gl.attach_shader(name, shader);
                gl.delete_shader(shader);
                gl.shader_source(shader, &source);
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(failure(files, gl.get_shader_info_log(shader)));
                }
            }
        }
        // SAFETY: the context is current, and the program is ours.
        unsafe {
            gl.link_program(name);
            if !gl.get_program_link_status(name) {
                let last = stages.last().map_or(&[][..], |(_, files)| files);
                return Err(failure(last, gl.get_program_info_log(name)));
            }
        }
        Ok(program)
    }

    pub(super) fn bind(&self, gl: &glow::Context) {
        // SAFETY: the context is current, and the program is linked.
        unsafe { gl.use_program(Some(self.name)) }
    }

    /// Sets a uniform of the bound program, unless the compiler has removed it.
    pub(super) fn set(&self, gl: &glow::Context, name: &str, value: Uniform) {
        let mut locations = self.locations.borrow_mut();
        // SAFETY: the context is current, the program is bound, and OpenGL checks the types.
        unsafe {
            if !locations.contains_key(name) {
                locations.insert(name.into(), gl.get_uniform_location(self.name, name));
            }
            let at = locations[name].as_ref();
            match value {
                Uniform::Int(value) => gl.uniform_1_i32(at, value),
                Uniform::Float(value) => gl.uniform_1_f32(at, value),
                Uniform::Vec2(value) => gl.uniform_2_f32_slice(at, value.as_ref()),
                Uniform::Vec3(value) => gl.uniform_3_f32_slice(at, value.as_ref()),
                Uniform::Vec4(value) => gl.uniform_4_f32_slice(at, value.as_ref()),
                Uniform::Mat4(value) => gl.uniform_matrix_4_f32_slice(at, false, value.as_ref()),
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the name is ours.
        unsafe { self.context.current().delete_program(self.name) }
    }
}

/// File n starts at line n times this, because some drivers lose the number of a source string.
const LINES: usize = 100_000;

/// Starts each message with its file's name and line, in place of `0:12(5)` or `0(12)`.
fn with_names(log: &str, files: SourceFiles) -> String {
    let named = |message: &str| {
        let mut numbers =
            message.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        let digits = numbers.nth(1)?;
        let line: usize = digits.parse().ok()?;
        let (name, _) = files.get((line / LINES).checked_sub(1)?)?;
        let (_, rest) = message.split_once(digits)?.1.split_once(':')?;
        Some(format!("{name}:{}:{rest}", line % LINES))
    };
    log.lines().map(|message| named(message).unwrap_or_else(|| message.into()) + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_messages_name_the_file_and_line() {
        let files = [("common.glsl", ""), ("mine.frag", "")];
        for place in ["0:200007(12): error", "0(200007) : error", "ERROR: 0:200007: error"] {
            assert_eq!(with_names(&format!("{place} C1"), &files), "mine.frag:7: error C1\n");
        }
    }
}
