//! The contexts that passes run in, and the programs that they share. None depends on a size.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glam::Vec4;

use super::tiling::Tiling;
use super::uniforms::UniformTables;
use crate::cl::{Arg, Buffer, Kernel};
use crate::compile::Variant;
use crate::compute::{Launch, ProgramCache, ScratchBuffer, Sorter};
use crate::gl::draw::{Blend, Draw, DrawContext, Geometry, Program, Surface, Uniform};
use crate::gl::{self, Texture};
use crate::interop::Interop;
use crate::{Error, Result, cl};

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

/// One kernel of a source in a program of its own, which has only the code that its `options` call for.
#[derive(Clone, Copy)]
pub(super) struct SpecializedKernel {
    pub source: KernelSource,
    pub name: &'static str,
    pub options: u32,
    pub specialize: fn(&mut Variant, u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct KernelKey {
    what: &'static str,
    name: &'static str,
    options: u32,
}

impl From<(KernelSource, &'static str)> for KernelKey {
    fn from((source, name): (KernelSource, &'static str)) -> Self {
        Self { what: source.what, name, options: 0 }
    }
}

impl From<SpecializedKernel> for KernelKey {
    fn from(SpecializedKernel { source, name, options, .. }: SpecializedKernel) -> Self {
        Self { what: source.what, name, options }
    }
}

pub(super) struct Backend {
    programs: RefCell<HashMap<Shaders, Rc<Program>>>,
    /// Shared by all views, so that a new one compiles no kernel.
    kernels: Rc<RefCell<ProgramCache>>,
    named_kernels: RefCell<HashMap<KernelKey, Rc<Kernel>>>,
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

    pub fn program_of(&self, source: KernelSource) -> Result<cl::Program> {
        self.kernels(source.what, self.variant_of(source))
    }

    pub fn cl(&self) -> &cl::Context {
        self.interop.cl()
    }

    /// Whether the kernel has been asked for. Some drivers finish compiling one at its first launch, so
    /// that is made even with nothing to draw, and not when the first particle appears.
    pub fn has_used(&self, kernel: impl Into<KernelKey>) -> bool {
        self.named_kernels.borrow().contains_key(&kernel.into())
    }

    pub fn kernel(&self, source: KernelSource, name: &'static str) -> Result<Rc<Kernel>> {
        self.kernel_of((source, name).into(), || self.variant_of(source))
    }

    pub fn specialized(&self, kernel: SpecializedKernel) -> Result<Rc<Kernel>> {
        self.kernel_of(kernel.into(), || self.specialized_variant(kernel))
    }

    /// Builds the programs of those that are new, side by side.
    pub fn build_ahead(&self, kernels: impl Iterator<Item = SpecializedKernel>) -> Result<()> {
        let new = kernels.filter(|&kernel| !self.has_used(kernel));
        let variants =
            new.map(|it| (it.source.what.into(), self.specialized_variant(it))).collect();
        self.kernels.borrow_mut().build_all(variants)
    }

    /// The same for whole `sources`, and for the sort if it is to be used.
    pub fn build_sources_ahead(&self, sources: &[KernelSource], sorts: bool) -> Result<()> {
        let variants = sources.iter().map(|&it| (it.what.into(), self.variant_of(it)));
        let sort = sorts.then(|| Sorter::program(self.cl()));
        match self.kernels.borrow_mut().build_all(variants.chain(sort).collect()) {
            // Its user builds it again, and reports the error or, as the sort does, tries another method.
            Err(Error::Build { .. }) => Ok(()),
            built => built,
        }
    }

    fn variant_of(&self, source: KernelSource) -> Variant {
        let mut variant = (source.variant)();
        self.tiling.define(&mut variant);
        variant
    }

    fn specialized_variant(&self, kernel: SpecializedKernel) -> Variant {
        let mut variant = self.variant_of(kernel.source);
        variant.keep_kernels(&[kernel.name]);
        (kernel.specialize)(&mut variant, kernel.options);
        variant
    }

    fn kernel_of(&self, key: KernelKey, variant: impl FnOnce() -> Variant) -> Result<Rc<Kernel>> {
        if let Some(kernel) = self.named_kernels.borrow().get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = Rc::new(self.kernels(key.what, variant())?.kernel(key.name)?);
        self.named_kernels.borrow_mut().insert(key, kernel.clone());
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
