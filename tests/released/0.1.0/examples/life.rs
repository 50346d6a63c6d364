//! Conway's Game of Life: a kernel writes each generation to a texture that OpenGL shows.
//!
//! `cargo run --example life`, and add `-- --png FILE` for a picture in place of a window.
#![allow(unsafe_code)]

mod common;

use common::{Example, Result};
use emberglow::cl::{Kernel, Program, Source};
use emberglow::gl::Format;
use emberglow::glam::Vec4;
use emberglow::glow::{self, HasContext};
use emberglow::interop::{Access, Interop, SharedTexture};

const CELLS: [u32; 2] = [160, 90];

/// One triangle that covers the screen.
const VERTEX_SHADER: &str = "
out vec2 place;
void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(place * 2.0 - 1.0, 0.0, 1.0);
}";

/// Living cells are bright beads. Dead ones cool through orange and purple to dark blue.
const FRAGMENT_SHADER: &str = "
uniform sampler2D board;
in vec2 place;
out vec4 pixel;
void main() {
    vec2 cell = texture(board, place).xy;
    float bead = 1.0 - smoothstep(0.4, 0.65, length(fract(place * textureSize(board, 0)) - 0.5));
    vec3 ember = vec3(1.0, 0.4, 0.3) * pow(vec3(cell.y), vec3(1.4, 4.0, 0.35));
    pixel = vec4(vec3(0.02, 0.02, 0.06) + bead * mix(ember, vec3(1.0, 0.92, 0.65), cell.x), 1.0);
}";

struct Life {
    /// A kernel cannot read and write one image, so two take turns. The first is the newer.
    boards: [SharedTexture; 2],
    generation: Kernel,
}

impl Example for Life {
    fn new(interop: &Interop) -> Result<Self> {
        let source = Source::new("life").file("life.cl", include_str!("life.cl"));
        let generation = Program::build(interop.cl(), &source)?.kernel("generation")?;
        // OpenGL never writes to them, so a route that copies need copy only one way.
        let board = || interop.texture_2d(CELLS, Format::Rgba32F, Access::Write);
        let mut boards = [board()?, board()?];

        let mut random = fastrand::Rng::with_seed(1);
        let soup: Vec<_> =
            (0..CELLS[0] * CELLS[1]).map(|_| Vec4::X * f32::from(random.f32() < 0.3)).collect();
        boards[0].write(&soup)?;

        common::use_shaders(interop.gl().glow(), VERTEX_SHADER, FRAGMENT_SHADER)?;
        Ok(Self { boards, generation })
    }

    fn step(&mut self, interop: &Interop) -> Result<()> {
        let [now, next] = &mut self.boards;
        // One acquire and one release cover both textures.
        interop.acquire((now, next), |queue, (now, next)| {
            queue.launch(&self.generation, CELLS.map(|side| side as usize), (now, next))
        })?;
        self.boards.swap(0, 1);
        Ok(())
    }

    fn draw(&mut self, gl: &glow::Context, _: [u32; 2]) -> Result<()> {
        // SAFETY: the context is current, and the shaders read no vertex data.
        unsafe {
            gl.bind_texture(glow::TEXTURE_2D, Some(*self.boards[0].name()));
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    common::run::<Life>("Game of Life")
}
