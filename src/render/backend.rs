//! The contexts that passes run in, and the programs that they share. None depends on a size.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glam::Vec4;

use super::tiling::Tiling;
use super::uniforms::UniformTables;
use crate::cl::{Arg, Buffer, Kernel};
use crate::compile::Variant;
use crate::compute::{Launch, ProgramCache, ScratchBuffer};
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

/// A program of the renderer's own.
#[derive(Clone, Copy)]
pub(super) struct KernelSource {
    /// As errors call it. Each has its own.
    pub what: &'static str,
    pub variant: fn() -> Variant,
}

pub(super) struct Backend {
    programs: RefCell<HashMap<Shaders, Rc<Program>>>,
    /// Shared by all views, so that a new one compiles no kernel.
    kernels: Rc<RefCell<ProgramCache>>,
    /// By the name of their source, and their own.
    named_kernels: RefCell<HashMap<[&'static str; 2], Rc<Kernel>>>,
    uniforms: RefCell<ScratchBuffer<Vec4>>,
    pub tiling: Tiling,
    pub draw: DrawContext,
    pub interop: Interop,
}

impl Backend {
    pub fn new(interop: &Interop) -> Result<Self> {
        Ok(Self {
            programs: RefCell::default(),
            kernels: interop.cache(|| RefCell::new(ProgramCache::new(interop.cl()))),
            named_kernels: RefCell::default(),
            uniforms: RefCell::default(),
            tiling: Tiling::on(interop.cl()),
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

    pub fn cl(&self) -> &cl::Context {
        self.interop.cl()
    }

    /// Whether the kernel `name` has been asked for. Some drivers finish compiling one at its first launch, so
    /// that is made even with nothing to draw, and not when the first particle appears.
    pub fn has_used(&self, source: KernelSource, name: &'static str) -> bool {
        self.named_kernels.borrow().contains_key(&[source.what, name])
    }

    pub fn kernel(&self, source: KernelSource, name: &'static str) -> Result<Rc<Kernel>> {
        if let Some(kernel) = self.named_kernels.borrow().get(&[source.what, name]) {
            return Ok(kernel.clone());
        }
        let mut variant = (source.variant)();
        self.tiling.define(&mut variant);
        let kernel = Rc::new(self.kernels(source.what, variant)?.kernel(name)?);
        self.named_kernels.borrow_mut().insert([source.what, name], kernel.clone());
        Ok(kernel)
    }

    /// Launches a kernel with a `FOR_EACH` over `count` items.
    pub fn for_each(&self, kernel: &Kernel, count: usize, args: &[&dyn Arg]) -> Result<()> {
        self.cl().queue().run(kernel, Launch::on(self.cl()).over(count), args)
    }

    /// Launches a kernel with a `FOR_EACH_PIXEL` over an image of `size`.
    pub fn for_each_pixel(&self, kernel: &Kernel, size: [u32; 2], args: &[&dyn Arg]) -> Result<()> {
        self.cl().queue().run(kernel, self.tiling.work(size), args)
    }

    /// Lends `tables`, on the device, to the launches of `work`.
    pub fn with_uniforms<R>(
        &self,
        tables: &UniformTables,
        work: impl FnOnce(&Buffer<Vec4>) -> Result<R>,
    ) -> Result<R> {
        let (mut scratch, values) = (self.uniforms.borrow_mut(), tables.values());
        let buffer = scratch.reserve(self.cl(), values.len(), 4 * values.len())?;
        self.cl().queue().write(buffer, 0, values)?;
        work(buffer)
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
    let files = [vertex.shader_files()?, fragment.shader_files()?];
    let [vertex, fragment] = files.each_ref().map(|files| {
        Vec::from_iter(files.iter().map(|file| (file.name.as_str(), file.text.as_str())))
    });
    Program::new(context, &vertex, &fragment)
}
