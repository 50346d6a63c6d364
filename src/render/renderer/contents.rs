//! Decides how each system is drawn, from the scene and the device and never from a timing.

use super::{FrameState, ViewRenderer};
use crate::compile::DrawPass;
use crate::interop::Rasterizer;
use crate::render::depth_sort::MOST_ITEMS;
use crate::render::frame::{Contents, Drawn, LightingContents};
use crate::scene::{Blend, Sort};

/// Words in the names of GPUs that have little or no hardware for rasterising.
const DATA_CENTRE_GPUS: [&str; 14] = [
    "A30", "A100", "A800", "H20", "H100", "H200", "H800", "GH200", "B100", "B200", "B300", "GB200",
    "GB300", "Instinct",
];

/// How systems of points reach the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PointMethod {
    /// Kernels add them up.
    Splatted,
    /// As `GL_POINTS`, which the benchmark compares with.
    Rasterized,
}

impl ViewRenderer {
    pub(super) fn contents_of(&self, frame: &FrameState, has_host_depth: bool) -> Contents {
        let materials = || frame.resources.systems.iter().map(|system| &system.material);
        let is_apart = |pass| matches!(pass, DrawPass::Decals | DrawPass::Distortion);
        let transparent =
            || materials().filter(|it| it.blend != Blend::Opaque && !is_apart(it.mode.pass));
        let has_distortion = materials().zip(&frame.systems).any(|(material, system)| {
            material.mode.pass == DrawPass::Distortion && !system.is_idle()
        });
        let distorts = !frame.is_reflection() && has_distortion != self.inverts_distortion;
        let sorts_by_depth = frame.view.sort == Sort::Depth;
        let mut contents = Contents {
            smoke_grids: frame.smoke.len(),
            sorts_by_depth,
            // Light adds up the same in any order.
            merges_by_depth: sorts_by_depth
                && transparent().count() > 1
                && transparent().any(|it| it.blend != Blend::Additive),
            dims_behind_smoke: sorts_by_depth && !frame.smoke.is_empty(),
            lighting: is_physical(frame).then_some(LightingContents {
                is_first: frame.is_reflection() || frame.mirror.is_none(),
                is_reflection: frame.is_reflection(),
                has_fog: frame.view.light.fog.is_some(),
                blurs: frame.view.lens.blurs(),
            }),
            is_antialiased: frame.view.lens.is_antialiased,
            has_solids: frame.resources.has_solids(),
            distorts,
            has_host_depth,
            has_flat_marks: frame.canvas.is_some(),
            has_depth_colliders: frame.collision_depth.is_some(),
            writes_depth: frame.resources.writes_depth(),
            uses_depth: has_host_depth || frame.resources.uses_depth(),
            ..Contents::default()
        };
        let absorbs = |system: usize| frame.systems[system].keys().draw.absorbs;
        let splats = (0..frame.systems.len()).any(absorbs)
            || self.point_method == PointMethod::Splatted
                && !contents.merges_by_depth
                && !contents.dims_behind_smoke;
        for (system, material) in materials().enumerate() {
            let (mode, blend) = (material.mode, material.blend);
            if frame.is_reflection() && (material.has_fragment || mode.pass == DrawPass::Distortion)
            {
                continue;
            }
            if mode.pass == DrawPass::Points && splats {
                contents.dust.extend(absorbs(system).then_some(system));
                contents
                    .splatted
                    .push((system, frame.systems[system].storage().has_deferred_step()));
            } else {
                contents.drawn.push(Drawn {
                    system,
                    pass: mode.pass,
                    blend,
                    order: mode.order,
                    blends_in_srgb: mode.blends_in_srgb && !sorts_by_depth,
                    is_lit: frame.systems[system].keys().draw.is_lit_as_sprite(),
                    is_on_gl: true,
                });
            }
        }

        let is_lit = contents.lighting.is_some();
        let has_work = is_lit || contents.is_antialiased || has_work_for_tiles(frame, &contents);
        let wants_tiles =
            self.wants_tiles(frame, &contents) && has_work && can_use_tiles(frame, &contents);
        contents.uses_tiles = wants_tiles || is_lit;
        if frame.is_reflection() {
            contents.drawn.iter_mut().for_each(|drawn| drawn.is_on_gl = false);
            return contents;
        }
        let mut is_above_gl = contents.has_flat_marks;
        let needs_gl = contents.has_flat_marks || materials().any(|material| material.has_fragment);
        for drawn in contents.drawn.iter_mut().filter(|_| contents.uses_tiles) {
            // A layer over OpenGL's work has one alpha, and so cannot tint it or displace it.
            let tints = matches!(drawn.blend, Blend::Multiply | Blend::Subtract)
                && drawn.pass != DrawPass::Decals
                && !contents.merges_by_depth;
            drawn.is_on_gl = frame.particles(drawn.system).material.has_fragment
                || is_above_gl && tints
                || !wants_tiles && drawn.blend != Blend::Opaque && drawn.pass != DrawPass::Decals
                || needs_gl && drawn.pass == DrawPass::Distortion;
            is_above_gl |= drawn.is_on_gl;
        }
        contents
    }

    fn wants_tiles(&self, frame: &FrameState, contents: &Contents) -> bool {
        match self.rasterizer {
            Rasterizer::Gl => false,
            Rasterizer::Tiles => true,
            Rasterizer::Auto => {
                let gl = self.backend.gl();
                let most =
                    contents.drawn.iter().map(|it| frame.particles(it.system).most_primitives());
                (contents.merges_by_depth
                    || contents.lighting.is_some()
                    || gl.is_software()
                    || is_data_centre_gpu(gl.renderer()))
                    && most.fold(0, usize::saturating_add) <= MOST_ITEMS
            }
        }
    }
}

fn is_physical(frame: &FrameState) -> bool {
    let (systems, smoke) = (frame.systems.iter().copied(), frame.smoke.iter().copied());
    frame.resources.is_physical(&frame.view.light, &frame.view.lens, systems, smoke)
}

fn has_work_for_tiles(frame: &FrameState, contents: &Contents) -> bool {
    let has_fragment = |drawn: &Drawn| frame.particles(drawn.system).material.has_fragment;
    contents.has_solids || contents.smoke_grids > 0 || !contents.drawn.iter().all(has_fragment)
}

/// A user's shader runs after the one acquire, so kernels can neither be hidden by it nor take turns with it.
fn can_use_tiles(frame: &FrameState, contents: &Contents) -> bool {
    let has_fragment = |drawn: &Drawn| frame.particles(drawn.system).material.has_fragment;
    !contents
        .drawn
        .iter()
        .any(|it| has_fragment(it) && (it.blend == Blend::Opaque || contents.merges_by_depth))
}

fn is_data_centre_gpu(renderer: &str) -> bool {
    renderer
        .split(|letter: char| !letter.is_alphanumeric())
        .any(|word| DATA_CENTRE_GPUS.contains(&word))
}

#[cfg(test)]
mod tests {
    #[test]
    fn data_centre_gpus_are_told_from_those_with_similar_names() {
        for name in ["NVIDIA H100 80GB HBM3/PCIe/SSE2", "NVIDIA A100-SXM4-40GB/PCIe/SSE2"] {
            assert!(super::is_data_centre_gpu(name), "{name}");
        }
        for name in
            ["NVIDIA RTX A1000 Laptop GPU", "NVIDIA A10G", "Mesa Intel(R) Arc(tm) A380", "Apple M2"]
        {
            assert!(!super::is_data_centre_gpu(name), "{name}");
        }
    }
}
