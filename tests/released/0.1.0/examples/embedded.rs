//! A program with a renderer of its own embeds the engine. Sparks bounce off what it draws, and
//! hide behind it.
//!
//! `cargo run --example embedded`, and add `-- --png FILE` for a picture in place of a window.
#![allow(unsafe_code)]

mod common;

use common::{Example, Result};
use emberglow::glam::camera::rh::{proj::opengl, view::look_at_mat4};
use emberglow::glam::{Mat4, Quat, Vec3};
use emberglow::glow::{self, HasContext};
use emberglow::interop::Interop;
use emberglow::{Embedded, HostView, Scene, World};

/// A cube, from the vertex's number.
const VERTEX_SHADER: &str = "
uniform mat4 model;
uniform mat4 to_clip;
out vec3 point;
out vec3 normal;
void main() {
    int face = gl_VertexID / 6, corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexID % 6];
    vec3 outwards = mat3(1.0)[face % 3] * (face < 3 ? 1.0 : -1.0);
    vec3 local = 0.5 * outwards + outwards.yzx * ((corner & 1) - 0.5) + outwards.zxy * ((corner >> 1) - 0.5);
    point = (model * vec4(local, 1.0)).xyz;
    normal = mat3(model) * outwards;
    gl_Position = to_clip * vec4(point, 1.0);
}";

/// A cool sky, and a warm lamp where the sparks start.
const FRAGMENT_SHADER: &str = "
in vec3 point;
in vec3 normal;
out vec4 pixel;
void main() {
    vec3 facing = normalize(normal), to_lamp = vec3(-2.6, 3.0, 1.0) - point;
    vec3 light = vec3(0.012, 0.018, 0.034) * (1.0 + 0.6 * facing.y + 0.3 * facing.x);
    light += vec3(1.0, 0.6, 0.35) * max(dot(facing, to_lamp), 0.0) / pow(length(to_lamp), 3.0);
    pixel = vec4(pow(light * exp(-0.03 * dot(point.xz, point.xz)), vec3(1.0 / 2.2)), 1.0);
}";

struct Host {
    program: glow::Program,
    framebuffer: glow::Framebuffer,
    color_and_depth: [glow::Renderbuffer; 2],
    size: [u32; 2],
    was_shown: bool,
    world: World,
    embedded: Embedded,
}

impl Host {
    /// Draws the host's blocks, and then the particles, to the host's framebuffer.
    fn draw_scene(&mut self, gl: &glow::Context, size: [u32; 2]) -> Result<()> {
        let view = look_at_mat4(Vec3::new(0.5, 3.6, 7.0), Vec3::new(0.0, 1.0, 0.0), Vec3::Y);
        let projection = opengl::perspective(0.7, size[0] as f32 / size[1] as f32, 0.1, 100.0);
        let block = Mat4::from_scale_rotation_translation;
        let rocking = Quat::from_rotation_z(0.15 * (self.world.time() as f32).sin() - 0.25);
        let blocks = [
            block(Vec3::new(40.0, 1.0, 40.0), Quat::IDENTITY, Vec3::NEG_Y * 0.5),
            block(Vec3::new(1.7, 0.2, 1.5), rocking, Vec3::new(-0.3, 1.2, 0.0)),
            block(Vec3::new(0.5, 2.0, 0.5), Quat::from_rotation_y(0.6), Vec3::new(1.6, 1.0, 1.8)),
        ];
        // SAFETY: the context is current, and the shaders read no vertex data.
        unsafe {
            self.bind_framebuffer(gl, size);
            gl.enable(glow::DEPTH_TEST);
            gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
            let set = |name, matrix: Mat4| {
                let location = gl.get_uniform_location(self.program, name);
                gl.uniform_matrix_4_f32_slice(location.as_ref(), false, matrix.as_ref());
            };
            set("to_clip", projection * view);
            for block in blocks {
                set("model", block);
                gl.draw_arrays(glow::TRIANGLES, 0, 36);
            }
        }

        let mut host_view = HostView::new(view, projection, size);
        host_view.framebuffer = Some(self.framebuffer);
        Ok(self.embedded.draw(&mut self.world, &host_view)?)
    }

    fn bind_framebuffer(&mut self, gl: &glow::Context, size: [u32; 2]) {
        let [width, height] = size.map(|side| side as i32);
        let uses = [
            (glow::RGBA8, glow::COLOR_ATTACHMENT0),
            (glow::DEPTH_COMPONENT24, glow::DEPTH_ATTACHMENT),
        ];
        // SAFETY: the context is current, and no data is passed.
        unsafe {
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(self.framebuffer));
            gl.viewport(0, 0, width, height);
            if std::mem::replace(&mut self.size, size) == size {
                return;
            }
            for (name, (format, point)) in self.color_and_depth.into_iter().zip(uses) {
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(name));
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, width, height);
                gl.framebuffer_renderbuffer(
                    glow::FRAMEBUFFER,
                    point,
                    glow::RENDERBUFFER,
                    Some(name),
                );
            }
        }
    }
}

impl Example for Host {
    fn new(interop: &Interop) -> Result<Self> {
        // With a context from elsewhere, `gl::Context::from_glow` and `Interop::new` give `interop`.
        let gl = interop.gl().glow();
        // SAFETY: the context is current, and deletes these objects when it ends.
        let (framebuffer, color_and_depth) = unsafe {
            (gl.create_framebuffer()?, [gl.create_renderbuffer()?, gl.create_renderbuffer()?])
        };
        Ok(Self {
            // It is bound once, since the engine leaves OpenGL's state as it finds it.
            program: common::use_shaders(gl, VERTEX_SHADER, FRAGMENT_SHADER)?,
            framebuffer,
            color_and_depth,
            size: [0; 2],
            was_shown: false,
            world: World::new(interop, &Scene::parse(include_str!("embedded.toml"))?)?,
            embedded: Embedded::new(interop)?,
        })
    }

    fn step(&mut self, interop: &Interop) -> Result<()> {
        // Sparks meet the depth of the last view. For `--png`, which shows one frame, small views give it.
        if !std::mem::take(&mut self.was_shown) {
            self.draw_scene(interop.gl().glow(), [192, 108])?;
        }
        Ok(self.world.step()?)
    }

    fn draw(&mut self, gl: &glow::Context, size: [u32; 2]) -> Result<()> {
        self.was_shown = true;
        self.draw_scene(gl, size.map(|side| side.max(1)))?;
        let ([width, height], color) = (self.size.map(|side| side as i32), glow::COLOR_BUFFER_BIT);
        // SAFETY: the context is current.
        unsafe {
            let shown = gl.get_parameter_framebuffer(glow::READ_FRAMEBUFFER_BINDING);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, shown);
            gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, color, glow::NEAREST);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, shown);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    common::run::<Host>("Embedded")
}
