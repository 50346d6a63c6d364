//! The passes of physical lighting, which `frame.rs` puts around the opaque pass.

use super::{Contents, Drawn};
use crate::compile::DrawPass;
use crate::scene::Blend;

/// What a view's lighting has in it.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct LightingContents {
    /// Whether it is the first of the frame's views, which finds the lights and the shadows for the other too.
    pub is_first: bool,
    pub is_reflection: bool,
    pub has_fog: bool,
    /// Whether it has depth of field or motion blur.
    pub blurs: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(in crate::render) enum LightingPass {
    PoseModels,
    GatherLights,
    DrawShadowMap,
    /// Uploads the view's constants, and filters the environment if that has changed.
    Describe,
    FillOpacityVolume,
    LightFog,
    /// Finds the light in each cell of a grid of smoke.
    LightSmokeCells(usize),
    LightSprites(usize),
    /// Ambient occlusion, then the light of each surface, the sky and the fog.
    Shade,
    Blur,
    DrawLiquid(usize),
    MarchSmoke(usize),
    KeepReflection,
}

/// Those between the filling of sprites and the opaque pass.
pub(super) fn before_surfaces(contents: &Contents) -> Vec<LightingPass> {
    use LightingPass::*;
    let Some(LightingContents { is_first, has_fog, blurs, .. }) = contents.lighting else {
        return Vec::new();
    };
    let mut passes = if is_first {
        vec![PoseModels, GatherLights, DrawShadowMap, Describe, FillOpacityVolume]
    } else {
        vec![Describe]
    };
    passes.extend((0..contents.smoke_grids).filter(|_| is_first).map(LightSmokeCells));
    passes.extend(has_fog.then_some(LightFog));
    let is_changed = |it: &&Drawn| {
        it.is_lit
            || (has_fog || blurs) && it.blend != Blend::Opaque && it.pass != DrawPass::Distortion
    };
    passes.extend(contents.drawn.iter().filter(is_changed).map(|it| LightSprites(it.system)));
    passes
}

pub(super) fn after_surfaces(contents: &Contents) -> Vec<LightingPass> {
    let Some(lighting) = contents.lighting else { return Vec::new() };
    [LightingPass::Shade].into_iter().chain(lighting.blurs.then_some(LightingPass::Blur)).collect()
}
