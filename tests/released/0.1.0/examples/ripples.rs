//! A kernel animates a vertex buffer, and OpenGL draws straight from it.
//!
//! `cargo run --example ripples`, and add `-- --png FILE` for a picture in place of a window.
#![allow(unsafe_code)]

mod common;

use common::{Example, Result};
use emberglow::cl::{Kernel, Program, Source};
use emberglow::glam::Vec3;
use emberglow::glam::camera::rh::{proj, view};
use emberglow::glow::{self, HasContext};
use emberglow::interop::{Access, Interop, SharedBuffer};
use emberglow::layout::Rules;

const RINGS: usize = 110;
const POINTS_PER_RING: usize = 360;

emberglow::structure! {
    /// Described once, for Rust, the kernel and the shader.
    pub struct Vertex {
        /// Where it is.
        pub position: Vec3,
        /// The light that it adds.
        pub color: Vec3,
    }
}

const VERTEX_SHADER: &str = "
uniform mat4 camera;
out vec3 light;
void main() {
    gl_Position = camera * vec4(position, 1.0);
    light = color;
}";

const FRAGMENT_SHADER: &str = "
in vec3 light;
out vec4 pixel;
void main() { pixel = vec4(light, 1.0); }";

struct Ripples {
    vertices: SharedBuffer<Vertex>,
    ripple: Kernel,
    shaders: glow::Program,
    time: f32,
}

impl Example for Ripples {
    fn new(interop: &Interop) -> Result<Self> {
        let layout = Vertex::layout();
        let source = Source::new("ripples")
            .file("vertex.h", layout.opencl())
            .file("ripples.cl", include_str!("ripples.cl"));
        let ripple = Program::build(interop.cl(), &source)?.kernel("ripple")?;
        // Only the kernel writes, so a route that copies need copy only one way.
        let vertices = interop.buffer(RINGS * POINTS_PER_RING, Access::Write)?;

        let gl = interop.gl().glow();
        let shaders =
            common::use_shaders(gl, &(layout.glsl_inputs()? + VERTEX_SHADER), FRAGMENT_SHADER)?;
        let stride = SharedBuffer::<Vertex>::stride() as i32;
        // SAFETY: the context is current, and the attributes describe the buffer's elements.
        unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(*vertices.name()));
            for slot in layout.attributes(Rules::OpenCl)? {
                let (components, offset) = (slot.components as i32, slot.offset as i32);
                gl.vertex_attrib_pointer_f32(
                    slot.location,
                    components,
                    glow::FLOAT,
                    false,
                    stride,
                    offset,
                );
                gl.enable_vertex_attrib_array(slot.location);
            }
        }
        Ok(Self { vertices, ripple, shaders, time: 0.0 })
    }

    fn step(&mut self, interop: &Interop) -> Result<()> {
        self.time += 1.0 / 60.0;
        // The buffer is OpenCL's inside the closure, and OpenGL's again after it.
        interop.acquire(&mut self.vertices, |queue, vertices| {
            queue.launch(&self.ripple, [POINTS_PER_RING, RINGS], (vertices, self.time))
        })?;
        Ok(())
    }

    fn draw(&mut self, gl: &glow::Context, [width, height]: [u32; 2]) -> Result<()> {
        let lens = proj::opengl::perspective(0.6, width as f32 / height.max(1) as f32, 0.1, 10.0);
        let camera = lens
            * view::look_at_mat4(Vec3::new(0.0, 0.95, 1.75), Vec3::new(0.0, -0.08, 0.0), Vec3::Y);
        // SAFETY: the context is current, and every ring lies within the buffer.
        unsafe {
            gl.clear_color(0.02, 0.02, 0.06, 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT);
            gl.enable(glow::BLEND);
            gl.blend_func(glow::SRC_ALPHA, glow::ONE);
            let location = gl.get_uniform_location(self.shaders, "camera");
            gl.uniform_matrix_4_f32_slice(location.as_ref(), false, camera.as_ref());
            for ring in 0..RINGS {
                gl.draw_arrays(
                    glow::LINE_LOOP,
                    (ring * POINTS_PER_RING) as i32,
                    POINTS_PER_RING as i32,
                );
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    common::run::<Ripples>("Ripples")
}
