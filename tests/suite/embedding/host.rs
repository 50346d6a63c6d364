//! A small host program: a framebuffer, and flat squares with depth.

use std::ffi::CStr;
use std::sync::Arc;

use emberglow::glam::camera::rh::{proj::opengl, view::look_at_mat4};
use emberglow::glam::{Mat4, Vec3, Vec4};
use emberglow::glow::{self, HasContext};
use emberglow::interop::{Interop, Options, Rasterizer};
use emberglow::{Embedded, HostView, World, gl};

use crate::engine::{self, AsScene};

pub const SIDE: u32 = 64;
/// The colour of the host's squares.
pub const PAINT: Vec4 = Vec4::new(0.0, 0.0, 0.5, 1.0);

const VERTEX: &str = "#version 330 core
uniform mat4 to_clip;
void main() { gl_Position = to_clip * vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0.0, 1.0); }";
const FRAGMENT: &str = "#version 330 core
out vec4 pixel;
void main() { pixel = vec4(0.0, 0.0, 0.5, 1.0); }";

pub struct Host {
    pub embedded: Embedded,
    pub interop: Interop,
    pub gl: Arc<glow::Context>,
    program: glow::Program,
    vertex_array: glow::VertexArray,
    /// Last, since the rest borrows its context.
    owner: Interop,
}

/// A view of a framebuffer, and the depth that the host clears that to.
#[derive(Clone, Copy)]
pub struct Target {
    pub view: HostView,
    farthest: f32,
}

impl Target {
    pub fn reversed(mut self) -> Self {
        self.view.projection = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)) * self.view.projection;
        Self { farthest: 0.0, ..self }
    }

    pub fn zero_to_one(mut self) -> Self {
        let squeeze =
            Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.5));
        (self.view.projection, self.view.zero_to_one_depth) =
            (squeeze * self.view.projection, true);
        self
    }
}

impl Host {
    pub fn new() -> Self {
        Self::with(Rasterizer::Auto)
    }

    pub fn with(rasterizer: Rasterizer) -> Self {
        let owner = engine::interop();
        let gl = owner.gl().glow().clone();
        // SAFETY: the context is current, and outlives what is made here.
        unsafe {
            let context = gl::Context::from_glow(gl.clone()).unwrap();
            let options = Options::default().with_route(owner.route()).with_rasterizer(rasterizer);
            let interop = Interop::new(&context, &options).unwrap();
            let program = gl.create_program().unwrap();
            for (stage, source) in
                [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, FRAGMENT)]
            {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, source);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            let (embedded, vertex_array) =
                (Embedded::new(&interop).unwrap(), gl.create_vertex_array().unwrap());
            Self { embedded, interop, gl, program, vertex_array, owner }
        }
    }

    pub fn world(&self, scene: &str) -> World {
        World::new(&self.interop, &scene.scene()).unwrap()
    }

    /// Two viewports wide, with a view of the left one. The camera is at z = 4, where a unit at
    /// z = 0 takes 8 pixels.
    pub fn target(&self, color: u32, depth: u32, samples: i32) -> Target {
        let (gl, side) = (&self.gl, SIDE as i32);
        let camera = look_at_mat4(Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y);
        let mut view = HostView::new(
            camera,
            opengl::perspective(90f32.to_radians(), 1.0, 0.5, 50.0),
            [SIDE; 2],
        );
        (view.linear, view.bloom, view.tonemap) = (true, false, false);
        let has_stencil = [glow::DEPTH24_STENCIL8, glow::DEPTH32F_STENCIL8].contains(&depth);
        let point =
            if has_stencil { glow::DEPTH_STENCIL_ATTACHMENT } else { glow::DEPTH_ATTACHMENT };
        // SAFETY: the context is current, and no data is passed.
        unsafe {
            view.framebuffer = gl.create_framebuffer().ok();
            gl.bind_framebuffer(glow::FRAMEBUFFER, view.framebuffer);
            for (format, point) in [(color, glow::COLOR_ATTACHMENT0), (depth, point)] {
                if format != glow::NONE {
                    let (kind, name) = (glow::RENDERBUFFER, gl.create_renderbuffer().ok());
                    gl.bind_renderbuffer(kind, name);
                    gl.renderbuffer_storage_multisample(kind, samples, format, 2 * side, side);
                    gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, point, kind, name);
                }
            }
        }
        Target { view, farthest: 1.0 }
    }

    pub fn plain_target(&self) -> Target {
        self.target(glow::RGBA16F, glow::DEPTH24_STENCIL8, 0)
    }

    /// Clears the whole framebuffer, and draws `squares`.
    pub fn start(&self, target: &Target, squares: &[Mat4]) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, target.view.framebuffer);
            self.gl.clear_depth_f64(target.farthest.into());
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
        self.paint(target, squares);
    }

    /// Each matrix places the square from (-1, -1, 0) to (1, 1, 0).
    pub fn paint(&self, &Target { view, farthest }: &Target, squares: &[Mat4]) {
        let (gl, [x, y]) = (&self.gl, view.corner.map(|place| place as i32));
        let range =
            if view.zero_to_one_depth { glow::ZERO_TO_ONE } else { glow::NEGATIVE_ONE_TO_ONE };
        self.call::<()>(c"glClipControl", glow::LOWER_LEFT, range);
        // SAFETY: the context is current, and the shaders read no vertex data.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, view.framebuffer);
            gl.viewport(x, y, view.size[0] as i32, view.size[1] as i32);
            gl.enable(glow::DEPTH_TEST);
            gl.enable(glow::FRAMEBUFFER_SRGB);
            gl.depth_func(if farthest == 0.0 { glow::GREATER } else { glow::LESS });
            gl.use_program(Some(self.program));
            gl.bind_vertex_array(Some(self.vertex_array));
            for &square in squares {
                let (at, matrix) = (
                    gl.get_uniform_location(self.program, "to_clip"),
                    view.projection * view.view * square,
                );
                gl.uniform_matrix_4_f32_slice(at.as_ref(), false, matrix.as_ref());
                gl.draw_arrays(glow::TRIANGLE_STRIP, 0, 4);
            }
        }
    }

    pub fn frame(&mut self, world: &mut World, target: &Target, squares: &[Mat4]) -> Pixels {
        self.start(target, squares);
        self.embedded.draw(world, &target.view).unwrap();
        self.read(target)
    }

    /// Calls a function of two integers that glow does not have.
    pub fn call<R>(&self, function: &CStr, first: u32, second: u32) -> R {
        type Find<R> = unsafe extern "system" fn(
            *const u8,
        ) -> Option<
            unsafe extern "system" fn(u32, u32) -> R,
        >;
        let (library, find) = match self.owner.gl().backend() {
            "EGL" => ("libEGL.so.1", "eglGetProcAddress"),
            "GLX" => ("libGL.so.1", "glXGetProcAddress"),
            _ => ("opengl32.dll", "wglGetProcAddress"),
        };
        // SAFETY: the library is loaded already, the types are the specifications', and the context is current.
        unsafe {
            let library = libloading::Library::new(library).unwrap();
            let find = library.get::<Find<R>>(find).unwrap();
            find(function.as_ptr().cast()).unwrap()(first, second)
        }
    }

    /// The values as they are stored, with the samples averaged.
    pub fn read(&self, target: &Target) -> Pixels {
        let (gl, side) = (&self.gl, SIDE as i32);
        let mut pixels = vec![Vec4::ZERO; (2 * SIDE * SIDE) as usize];
        // SAFETY: the context is current, and `pixels` holds the whole framebuffer.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, target.view.framebuffer);
            gl.disable(glow::FRAMEBUFFER_SRGB);
            if gl.get_parameter_i32(glow::SAMPLES) > 0 {
                self.target(glow::RGBA16F, glow::NONE, 0);
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, target.view.framebuffer);
                gl.blit_framebuffer(
                    0,
                    0,
                    2 * side,
                    side,
                    0,
                    0,
                    2 * side,
                    side,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                );
                gl.bind_framebuffer(
                    glow::READ_FRAMEBUFFER,
                    gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING),
                );
            }
            let bytes = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
            gl.read_pixels(0, 0, 2 * side, side, glow::RGBA, glow::FLOAT, bytes);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
        Pixels(pixels)
    }
}

/// Bottom row first.
#[derive(PartialEq)]
pub struct Pixels(pub Vec<Vec4>);

impl Pixels {
    pub fn at(&self, x: u32, y: u32) -> Vec4 {
        self.0[(y * 2 * SIDE + x) as usize]
    }

    /// The sum of a channel over some columns.
    pub fn light(&self, channel: usize, columns: std::ops::Range<u32>) -> f32 {
        columns.flat_map(|x| (0..SIDE).map(move |y| self.at(x, y)[channel])).sum()
    }
}
