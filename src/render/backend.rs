//! The contexts that passes run in, and the programs that they share. None depends on a size.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::compile::Variant;
use crate::compute::ProgramCache;
use crate::gl::draw::{Blend, Draw, DrawContext, Geometry, Program, Surface, Uniform};
use crate::gl::{self, Texture};
use crate::interop::Interop;
use crate::{Result, cl};

/// Files of the library, and the macros that are on or off in the fragment shader.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shaders {
    pub vertex: &'static str,
    pub fragment: &'static str,
    pub switches: Vec<(&'static str, bool)>,
}

/// A fragment shader that runs on every pixel of a surface.
impl From<&'static str> for Shaders {
    fn from(fragment: &'static str) -> Self {
        Self { vertex: "shaders/common/screen.vert", fragment, switches: Vec::new() }
    }
}

/// What a full-screen pass reads, and how its result is blended.
#[derive(Clone, Copy)]
pub(super) struct ScreenDraw<'a> {
    pub blend: Blend,
    pub textures: &'a [(&'a str, &'a Texture)],
    pub uniforms: &'a [(&'a str, Uniform)],
}

impl<'a> ScreenDraw<'a> {
    pub fn with(self, program: &'a Program) -> Draw<'a> {
        let Self { blend, textures, uniforms } = self;
        Draw { program, geometry: Geometry::Screen, blend, textures, uniforms }
    }
}

pub(super) struct Backend {
    programs: RefCell<HashMap<Shaders, Rc<Program>>>,
    kernels: RefCell<ProgramCache>,
    pub draw: DrawContext,
    pub interop: Interop,
}

impl Backend {
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            programs: RefCell::default(),
            kernels: RefCell::new(ProgramCache::new(interop.cl())),
            draw: DrawContext::new(interop.gl())?,
            interop: interop.clone(),
        })
    }

    pub fn gl(&self) -> &gl::Context {
        self.interop.gl()
    }

    /// Builds `variant`, unless it has been built. `what` names it in errors.
    pub fn kernels(&self, what: &str, variant: Variant) -> Result<cl::Program> {
        self.kernels.borrow_mut().build(what, variant)
    }

    /// Links `shaders`, unless they have been linked.
    pub fn program(&self, shaders: impl Into<Shaders>) -> Result<Rc<Program>> {
        let shaders = shaders.into();
        if let Some(program) = self.programs.borrow().get(&shaders) {
            return Ok(program.clone());
        }
        let mut fragment = Variant::of(shaders.fragment);
        for &(name, is_on) in &shaders.switches {
            fragment.define(name, is_on);
        }
        let vertex = Variant::of(shaders.vertex);
        let program = Rc::new(link_shaders(self.gl(), &vertex, &fragment)?);
        self.programs.borrow_mut().insert(shaders, program.clone());
        Ok(program)
    }

    pub fn draw_screen(
        &self,
        shaders: impl Into<Shaders>,
        surface: Surface,
        draw: ScreenDraw,
    ) -> Result<()> {
        self.draw.draw(surface, &draw.with(&*self.program(shaders)?))
    }

    /// Copies a texture to a surface of its size, or averages it down to one a whole number of times smaller.
    pub fn blit(&self, source: &Texture, surface: Surface, blend: Blend) -> Result<()> {
        let samples = (source.size()[0] / surface.size[0]) as i32;
        let (textures, uniforms) = (&[("source", source)], &[("samples", samples.into())]);
        self.draw_screen(
            "shaders/common/blit.frag",
            surface,
            ScreenDraw { blend, textures, uniforms },
        )
    }
}

pub(crate) fn link_shaders(
    context: &gl::Context,
    vertex: &Variant,
    fragment: &Variant,
) -> Result<Program> {
    let files = [vertex.files()?, fragment.files()?];
    let [vertex, fragment] = files.each_ref().map(|files| {
        Vec::from_iter(files.iter().map(|file| (file.name.as_str(), file.text.as_str())))
    });
    Program::new(context, &vertex, &fragment)
}
