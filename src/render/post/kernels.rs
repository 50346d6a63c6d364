//! Post-processing in OpenCL, which saves OpenGL a dozen passes; see `kernels/render/post.cl`.

use glam::{IVec2, UVec2, Vec4};

use super::bloom::{self, Bloomed};
use super::tone_map::{Encoding, background, switches, tone_curve, tone_map};
use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel, Work};
use crate::compile::{Overflow, Variant};
use crate::compute::{Launch, kernels};
use crate::gl::{Format, Texture};
use crate::render::backend::{Backend, KernelSource};
use crate::render::modes::points::Accumulator;
use crate::render::textures::RenderTexture;
use crate::render::uniforms::UniformTables;
use crate::scene::{Picture, Tonemap};

/// The pixels that a work-group makes.
const RUN: u32 = 256;
/// The table of tones has 256 greys to an octave, from 2^-16 to 2^8.
const TONES: [u32; 2] = [256, 24];
const TONE_SHIFT: i32 = 23 - 8;
const FIRST_TONE: i32 = (127 - 16) << 8;

crate::structure! {
    /// One pass of the bloom.
    struct Blur {
        pub source_size: IVec2,
        pub size: IVec2,
        /// In texels of the source.
        pub reach: f32,
        /// The share of the target that is replaced.
        pub weight: f32,
    }

    /// How linear colour becomes an image.
    struct Exposure {
        pub light_weight: f32,
        pub glow_weight: f32,
        pub is_filmic: u32,
        pub is_top_row_first: u32,
    }
}

/// What the shader makes of a ramp of greys, so that the tone curve is written once.
pub(in crate::render) struct ToneTable {
    ramp: Texture,
    mapped: RenderTexture,
    tones: Buffer<u32>,
    /// What `tones` was made for.
    picture: Option<Picture>,
}

impl ToneTable {
    pub fn new(backend: &Backend) -> Result<Self> {
        let grey = |index: u32| f32::from_bits((FIRST_TONE as u32 + index) << TONE_SHIFT);
        // The first takes in black.
        let greys = std::iter::once(0.0).chain((1..TONES[0] * TONES[1]).map(grey));
        let texels = Vec::from_iter(greys.map(|grey| [grey, grey, grey, 0.0]));
        let ramp = Texture::new_2d(backend.gl(), TONES, Format::Rgba32F)?;
        ramp.write(bytemuck::cast_slice(&texels))?;
        Ok(Self {
            ramp,
            mapped: RenderTexture::new(backend.gl(), TONES, Format::Rgba8)?,
            tones: Buffer::new(backend.interop.cl(), texels.len())?,
            picture: None,
        })
    }

    fn update(&mut self, backend: &Backend, picture: &Picture) -> Result<&Buffer<u32>> {
        let plain = Picture { bloom: 0.0, exposure: 1.0, ..picture.clone() };
        if self.picture.as_ref() != Some(&plain) {
            let ramp = Bloomed::new(&self.ramp, &self.ramp, &plain);
            tone_map(backend, &ramp, &plain, self.mapped.surface(), Encoding::Screen)?;
            let tones = bytemuck::pod_collect_to_vec(&self.mapped.texture.read()?);
            self.tones.context().queue().write(&self.tones, 0, &tones)?;
            self.picture = Some(plain);
        }
        Ok(&self.tones)
    }
}

kernels!(Kernels: blur_sums, blur, tone_map, tone_map_colors);

pub(in crate::render) const KERNELS: KernelSource = KernelSource {
    what: "post-processing",
    variant: || {
        let mut variant = Variant::of("kernels/render/post.cl");
        variant.define("RUN", RUN as i32);
        variant.define("TONES", (TONES[0] * TONES[1]) as i32);
        variant.define("TONE_SHIFT", TONE_SHIFT);
        variant.define("FIRST_TONE", FIRST_TONE);
        variant
            .define_switches(switches(&Picture::default(), Encoding::Screen).map(|(name, _)| name));
        variant.declare([Overflow::layout(), Blur::layout(), Exposure::layout()]);
        variant
    },
};

/// Makes an sRGB image of one size from what kernels have drawn.
pub(in crate::render) struct KernelPost {
    size: UVec2,
    /// The bloom's, each with its size.
    levels: Vec<(UVec2, Buffer<Vec4>)>,
    pixels: Buffer<u32>,
    kernels: Kernels,
}

impl KernelPost {
    pub fn new(backend: &Backend, size: [u32; 2]) -> Result<Self> {
        let context = backend.interop.cl();
        let pixels = |size: UVec2| size.element_product() as usize;
        let level = |size| Ok((size, Buffer::new(context, pixels(size))?));
        Ok(Self {
            size: size.into(),
            levels: bloom::level_sizes(size).map(UVec2::from).map(level).collect::<Result<_>>()?,
            pixels: Buffer::new(context, pixels(size.into()))?,
            kernels: Kernels::of(&backend.program_of(KERNELS)?)?,
        })
    }

    /// For the tile rasteriser's linear `colors`.
    pub fn run_on_colors(
        &self,
        backend: &Backend,
        colors: &Buffer<Vec4>,
        picture: &Picture,
        encoding: Encoding,
    ) -> Result<()> {
        self.bloom(picture, |blur, target| {
            self.launch(&self.kernels.blur, blur, &[colors, blur, target])
        })?;
        let [light_weight, glow_weight] = bloom::weights(picture, self.size.into());
        let uniforms = [
            ("light_weight", light_weight.into()),
            ("glow_weight", glow_weight.into()),
            background(picture, encoding),
            tone_curve(picture),
        ];
        let switches: u32 = (0..)
            .zip(switches(picture, encoding))
            .map(|(bit, (_, is_on))| u32::from(is_on) << bit)
            .sum();
        let ((pass, glow), is_top_row_first) =
            (self.glow(), u32::from(encoding != Encoding::Screen));
        backend.with_uniforms(&UniformTables::of(&uniforms), |uniforms| {
            let args: [&dyn Arg; _] =
                [uniforms, &switches, colors, &pass, glow, &is_top_row_first, &self.pixels];
            self.launch(&self.kernels.tone_map_colors, &pass, &args)
        })
    }

    /// For the sums of points alone, which cover nothing, in an opaque image.
    pub fn run_on_points(
        &self,
        backend: &Backend,
        sums: &Accumulator,
        tones: &mut ToneTable,
        picture: &Picture,
        encoding: Encoding,
    ) -> Result<()> {
        let (size, tones) = (self.size, tones.update(backend, picture)?);
        self.bloom(picture, |blur, target| {
            self.launch(&self.kernels.blur_sums, blur, &sums.arguments(&[blur, target]))
        })?;
        let [light_weight, glow_weight] = bloom::weights(picture, size.into());
        let exposure = Exposure {
            light_weight,
            glow_weight,
            is_filmic: (picture.tonemap == Tonemap::Filmic).into(),
            is_top_row_first: (encoding != Encoding::Screen).into(),
        };
        let (pass, glow) = self.glow();
        let args = sums.arguments(&[&pass, glow, &exposure, tones, &self.pixels]);
        self.launch(&self.kernels.tone_map, &pass, &args)
    }

    /// Copies the result to an RGBA8 `image`.
    pub fn copy_to(&self, image: &cl::Image) -> Result<()> {
        let queue = self.pixels.context().queue();
        queue.copy_buffer_to_image(&self.pixels, 0, image, image.whole()).map(drop)
    }

    /// `first` makes the first level, from the light itself.
    fn bloom(
        &self,
        picture: &Picture,
        first: impl Fn(&Blur, &Buffer<Vec4>) -> Result<()>,
    ) -> Result<()> {
        for pass in bloom::passes(self.size.into()).iter().filter(|_| picture.bloom > 0.0) {
            let (source, (size, target)) =
                (pass.source.map(|level| &self.levels[level]), &self.levels[pass.target]);
            let source_size = source.map_or(self.size, |(size, _)| *size).as_ivec2();
            let blur =
                Blur { source_size, size: size.as_ivec2(), reach: pass.reach, weight: pass.weight };
            match source {
                Some((_, source)) => {
                    self.launch(&self.kernels.blur, &blur, &[source, &blur, target])?
                }
                None => first(&blur, target)?,
            }
        }
        Ok(())
    }

    /// The glow, and the pass that stretches it over the image.
    fn glow(&self) -> (Blur, &Buffer<Vec4>) {
        let (size, glow) = &self.levels[0];
        (
            Blur {
                source_size: size.as_ivec2(),
                size: self.size.as_ivec2(),
                reach: 0.0,
                weight: 1.0,
            },
            glow,
        )
    }

    fn launch(&self, kernel: &Kernel, pass: &Blur, args: &[&dyn Arg]) -> Result<()> {
        let size = pass.size.as_uvec2();
        let context = self.pixels.context();
        let work = Work::groups([size.x.div_ceil(RUN), size.y], Launch::on(context).group());
        context.queue().run(kernel, work, args)
    }
}
