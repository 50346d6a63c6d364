//! The tile rasteriser's programs, and the structs that they take.

use glam::{IVec2, Vec3};

use crate::compile::{Primitive, ShaderVariant, Variant};
use crate::render::backend::{KernelSource, SpecializedKernel};
use crate::render::model_materials::MaterialRow;

crate::structure! {
    /// One draw's part in a batch of primitives.
    pub(super) struct Setup {
        /// The viewport.
        pub corner: IVec2,
        pub size: IVec2,
        /// Whether a record ends with its velocity.
        pub keeps_velocity: u32,
        pub is_mirrored: u32,
        /// The primitives of all draws, which are numbered from the back, and the number of this draw's first.
        pub total: u32,
        pub first_number: u32,
        /// The part of them that the batch takes, counted from the front.
        pub batch_start: u32,
        pub batch_count: u32,
        /// The draw's own primitives that may be in the batch.
        pub start: u32,
        pub count: u32,
        pub per_sprite: u32,
        /// The `Vec4`s in a sprite, and in a primitive.
        pub sprite_stride: u32,
        pub stride: u32,
        /// Where its table starts.
        pub uniforms: u32,
        pub switches: u32,
        pub shape: u32,
    }

    /// One launch over all tiles.
    pub(super) struct TilePass {
        pub backdrop: Vec3,
        pub size: IVec2,
        /// A pixel is finished once less than this gets through.
        pub least_passed: f32,
        pub stride: u32,
        /// The part of each tile's list that is taken.
        pub skipped: u32,
        pub most_taken: u32,
        /// Whether there were batches before this one, and whether more follow.
        pub resumes: u32,
        pub continues: u32,
    }
}

/// How the kernels know a kind of primitive.
pub(super) struct ShapeKernels {
    pub macro_name: &'static str,
    set_up: &'static str,
    /// The `Vec4`s in its record.
    pub record_len: usize,
}

const PRIMITIVES: [Primitive; 11] = {
    use Primitive::*;
    [Point, Capsule, Billboard, ScreenQuad, Sphere, Strip, Gaussian, Mesh, Decal, Solid, Model]
};

impl ShapeKernels {
    pub fn of(primitive: Primitive) -> Self {
        let (macro_name, set_up, record_len) = match primitive {
            Primitive::Point => ("SHAPE_POINT", "set_up_points", 4),
            Primitive::Capsule => ("SHAPE_CAPSULE", "set_up_capsules", 4),
            Primitive::Billboard => ("SHAPE_BILLBOARD", "set_up_billboards", 8),
            Primitive::ScreenQuad => ("SHAPE_SCREEN_QUAD", "set_up_screen_quads", 4),
            Primitive::Sphere => ("SHAPE_SPHERE", "set_up_spheres", 8),
            Primitive::Strip => ("SHAPE_STRIP", "set_up_strips", 14),
            Primitive::Gaussian => ("SHAPE_GAUSSIAN", "set_up_gaussians", 4),
            Primitive::Mesh => ("SHAPE_MESH", "set_up_meshes", 14),
            Primitive::Decal => ("SHAPE_DECAL", "set_up_decals", 8),
            Primitive::Model => ("SHAPE_MODEL", "set_up_models", 14),
            Primitive::Solid => ("SHAPE_SOLID", "set_up_solids", 14),
        };
        Self { macro_name, set_up, record_len }
    }
}

/// The kernels that every pass needs.
pub(in crate::render) const BINNING: KernelSource = KernelSource {
    what: "the tile rasteriser's binning",
    variant: || {
        let mut variant = (SETUP.variant)();
        let binning = ["sum_tile_counts", "list_pairs", "find_tile_starts"];
        variant.keep_kernels(
            &[binning, ["clear_framebuffer", "linearize_depths", "convert_colors"]].concat(),
        );
        variant
    },
};

const SETUP: KernelSource = KernelSource {
    what: "the tile rasteriser's set-up",
    variant: || {
        let mut variant = Variant::of("kernels/render/raster/setup.cl");
        ShaderVariant::define_switches(&mut variant);
        variant.declare([Setup::layout()]);
        variant
    },
};

pub(super) const TILES: KernelSource = KernelSource {
    what: "the tile rasteriser",
    variant: || tiles_variant("kernels/render/raster/tiles.cl"),
};
pub(super) const SURFACES: KernelSource = KernelSource {
    what: "the rasteriser of surfaces",
    variant: || {
        let mut variant = tiles_variant("kernels/render/raster/surfaces.cl");
        variant.define("DEFERS_LIGHTING", true);
        variant
    },
};
pub(super) const SCREEN_QUADS: KernelSource = KernelSource {
    what: "the rasteriser of screen quads",
    variant: || tiles_variant("kernels/render/raster/screen_quads.cl"),
};

/// The switches with much code. A pass in which no draw has one leaves that out, which saves registers and compiling.
const COSTLY_SWITCHES: [&str; 2] = ["HAS_MATERIAL", "HAS_TEXTURE"];
/// A kernel's options are a bit for each shape, then one for each of those, and then this.
const ATLAS_IS_IMAGE: u32 = 1 << (PRIMITIVES.len() + COSTLY_SWITCHES.len());

pub(super) fn set_up_kernel(primitive: Primitive) -> SpecializedKernel {
    SpecializedKernel {
        source: SETUP,
        name: ShapeKernels::of(primitive).set_up,
        options: 0,
        specialize: |_, _| {},
    }
}

/// The kernel `name` for a pass with these `shapes`, and with `switches` on in at least one of its draws.
pub(super) fn tile_kernel(
    (source, name): (KernelSource, &'static str),
    shapes: impl Iterator<Item = Primitive>,
    switches: u32,
    atlas_is_image: bool,
) -> SpecializedKernel {
    let mut options = shapes.fold(0, |bits, shape| bits | 1 << shape as u32);
    for (bit, name) in (PRIMITIVES.len()..).zip(COSTLY_SWITCHES) {
        options |= u32::from(switches & ShaderVariant::switch_bit(name) != 0) << bit;
    }
    options |= if atlas_is_image { ATLAS_IS_IMAGE } else { 0 };
    let specialize = |variant: &mut Variant, options: u32| {
        variant.define("PASS_SHAPES", options & ((1 << PRIMITIVES.len()) - 1));
        for (bit, name) in (PRIMITIVES.len()..).zip(COSTLY_SWITCHES) {
            if options >> bit & 1 == 0 {
                variant.define(name, false);
            }
        }
        variant.define("ATLAS_IS_IMAGE", options & ATLAS_IS_IMAGE != 0);
    };
    SpecializedKernel { source, name, options, specialize }
}

fn tiles_variant(file: &'static str) -> Variant {
    let mut variant = Variant::of(file);
    ShaderVariant::define_switches(&mut variant);
    for primitive in PRIMITIVES {
        variant.define(ShapeKernels::of(primitive).macro_name, primitive as u32);
    }
    variant.declare([TilePass::layout(), MaterialRow::layout()]);
    variant
}
