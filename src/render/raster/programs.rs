//! The tile rasteriser's two programs, and the structs that they take. Each serves every material.

use glam::{IVec2, Vec3};

use crate::compile::{Primitive, ShaderVariant, Variant};
use crate::render::backend::KernelSource;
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
    pub set_up: &'static str,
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

pub(super) const SETUP: KernelSource = KernelSource {
    what: "the tile rasteriser's set-up",
    variant: || {
        let mut variant = Variant::of("kernels/render/raster/setup.cl");
        ShaderVariant::define_switches(&mut variant);
        variant.declare([Setup::layout()]);
        variant
    },
};

/// A program that draws tiles, by whether the atlas is an image, and then by whether a draw has a material. Materials
/// cost registers, so a pass with none leaves their code out.
pub(super) type TileProgram = [[KernelSource; 2]; 2];

macro_rules! tile_program {
    ($what:literal, $file:literal) => {
        [
            [tile_program!($what, " with no images", $file, false, false), tile_program!($what, " with materials and no images", $file, false, true)],
            [tile_program!($what, "", $file, true, false), tile_program!($what, " with materials", $file, true, true)],
        ]
    };
    ($what:literal, $with:literal, $file:literal, $($options:literal),+) => {
        KernelSource { what: concat!($what, $with), variant: || tiles_variant($file, $($options),+) }
    };
}

pub(super) const TILES: TileProgram =
    tile_program!("the tile rasteriser", "kernels/render/raster/tiles.cl");
pub(super) const SURFACES: TileProgram =
    tile_program!("the rasteriser of surfaces", "kernels/render/raster/surfaces.cl");
pub(super) const SCREEN_QUADS: TileProgram =
    tile_program!("the rasteriser of screen quads", "kernels/render/raster/screen_quads.cl");

fn tiles_variant(file: &'static str, atlas_is_image: bool, has_materials: bool) -> Variant {
    let mut variant = Variant::of(file);
    ShaderVariant::define_switches(&mut variant);
    if !has_materials {
        variant.define("HAS_MATERIAL", false);
    }
    variant.define("ATLAS_IS_IMAGE", atlas_is_image);
    for primitive in PRIMITIVES {
        variant.define(ShapeKernels::of(primitive).macro_name, primitive as u32);
    }
    if file.ends_with("surfaces.cl") {
        variant.define("DEFERS_LIGHTING", true);
    }
    variant.declare([TilePass::layout(), MaterialRow::layout()]);
    variant
}
