use KernelPass::*;
use ScenePass::*;

use super::*;

fn drawn(system: usize, pass: DrawPass, blend: Blend, is_on_gl: bool) -> Drawn {
    Drawn {
        system,
        pass,
        blend,
        order: DrawOrder::Any,
        blends_in_srgb: false,
        is_lit: false,
        is_on_gl,
    }
}

fn fill(system: usize) -> KernelPass {
    FillSprites { system, is_sorted: false }
}

#[test]
fn points_alone_take_their_step_and_leave_the_acquire_to_the_output() {
    let contents = Contents { splatted: vec![(0, true), (1, false)], ..Contents::default() };
    assert_eq!(scene_passes(&contents), [Kernels(vec![ClearPoints, AdvanceAndSplat(0), Splat(1)])]);
}

#[test]
fn opaque_things_come_first_and_a_view_has_one_acquire() {
    let contents = Contents {
        splatted: vec![(1, true)],
        drawn: vec![
            drawn(0, DrawPass::Particles, Blend::Alpha, true),
            drawn(2, DrawPass::Liquid, Blend::Opaque, true),
            drawn(3, DrawPass::Particles, Blend::Additive, true),
            drawn(4, DrawPass::Particles, Blend::Opaque, true),
        ],
        smoke_grids: 1,
        has_solids: true,
        ..Contents::default()
    };
    let mut shared = vec![LightSmoke(0)];
    shared.extend([0, 2, 3, 4].map(fill));
    shared.extend([ExportSmoke(0), LoadDistances, SplatAmongSolids(1), ResolvePoints]);
    let before = [Clear, Solids, LinearizeDepth, Kernels(vec![ClearPoints]), Acquire(shared)];
    let after =
        [Particles(4), Liquid(2), Smoke(0), Particles(0), Composite(Image::Points), Particles(3)];
    assert_eq!(scene_passes(&contents), [&before[..], &after].concat());
}

#[test]
fn a_system_that_needs_opengl_is_drawn_between_two_layers_of_one_acquire() {
    let contents = Contents {
        drawn: [false, true, false, false]
            .into_iter()
            .zip(0..)
            .map(|(is_on_gl, system)| drawn(system, DrawPass::Particles, Blend::Alpha, is_on_gl))
            .collect(),
        uses_tiles: true,
        ..Contents::default()
    };
    let blend = |systems: &[usize]| Rasterize {
        merge: Merge::Transparent,
        has_solids: false,
        systems: systems.into(),
    };
    let mut kernels = vec![ClearFramebuffer, fill(0), fill(1), fill(2), fill(3)];
    kernels.extend([blend(&[0]), ExportLayer(0), ClearColors, blend(&[2, 3]), ExportLayer(1)]);
    let [below, above] = [0, 1].map(|layer| Composite(Image::Layer(layer)));
    assert_eq!(scene_passes(&contents), [Acquire(kernels), Clear, below, Particles(1), above]);
}
