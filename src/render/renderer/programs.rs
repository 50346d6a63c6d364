//! Builds the programs of a first frame side by side, where the driver gains from that.
//!
//! A pass builds whatever it still lacks, so one that is missing here only costs time.

use super::{FrameState, ViewRenderer};
use crate::Result;
use crate::render::backend::KernelSource;
use crate::render::frame::{KernelPass, LightingPass, ScenePass};
use crate::render::modes::{distortion, liquid, smoke};
use crate::render::raster::Merge;
use crate::render::{deferred, depth_sort, post, raster};

impl ViewRenderer {
    pub(super) fn build_programs(&self, frame: &FrameState, passes: &[ScenePass]) -> Result<()> {
        let Self { backend, contents, .. } = self;
        let mut sources = Vec::new();
        for pass in passes {
            if let ScenePass::Kernels(passes) | ScenePass::Acquire(passes) = pass {
                sources.extend(passes.iter().flat_map(|pass| sources_of(pass, frame)).copied());
            }
        }
        sources.extend(contents.is_in_kernels_alone().then_some(post::KERNELS));
        sources.extend(
            (contents.uses_tiles && contents.is_antialiased).then_some(post::antialias::KERNELS),
        );
        backend.build_sources_ahead(&sources, contents.uses_tiles)
    }
}

/// Those that `pass` takes as they are. Any others are a system's or a solver's, or follow from the draws.
fn sources_of(pass: &KernelPass, frame: &FrameState) -> &'static [KernelSource] {
    use KernelPass::*;
    match pass {
        ClearFramebuffer => &[raster::BINNING],
        Rasterize { merge: Merge::TransparentByDepth, .. } | ListRuns(_) => &[depth_sort::KERNELS],
        Distort(_) => &[distortion::KERNELS],
        ShadeLiquid(_) => &[liquid::SMOOTH, liquid::SHADE],
        MarchSmoke(_) => &[smoke::KERNELS],
        Lighting(pass) => lighting_sources_of(*pass, frame),
        ClearPoints
        | Splat(_)
        | AdvanceAndSplat(_)
        | SplatAmongSolids(_)
        | SplatDust(_)
        | SplatThroughDust { .. }
        | FillSprites { .. }
        | LightSmoke(_)
        | DimSprites { .. }
        | CopyCollisionDepth
        | LoadDistances
        | ResolvePoints
        | ExportSmoke(_)
        | ClearColors
        | LoadHostDepth
        | LinearizeFramebuffer
        | Rasterize { .. }
        | ConvertColors(_)
        | AddPoints
        | ExportLayer(_)
        | ExportOffsets
        | ExportDepth => &[],
    }
}

fn lighting_sources_of(pass: LightingPass, frame: &FrameState) -> &'static [KernelSource] {
    use LightingPass::*;
    match pass {
        Describe if frame.resources.environment.is_some() => &[deferred::PREFILTER],
        LightFog => &[deferred::VOLUMES],
        LightSprites(_) => &[deferred::SPRITES],
        Shade => &[deferred::SHADE],
        Blur => &[deferred::LENS],
        DrawLiquid(_) => &[liquid::PHYSICAL],
        PoseModels | GatherLights | DrawShadowMap | Describe | FillOpacityVolume
        | LightSmokeCells(_) | MarchSmoke(_) | KeepReflection => &[],
    }
}
