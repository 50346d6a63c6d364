// Smoke under physical lighting; see src/render/modes/smoke/physical.rs. Lengths are in cells, whose middles are at whole numbers.
//
// Rays go through voxels, which are the grid's cells or, with detail, an eighth of one. Each has an optical depth and a heat.

#include "generated/SmokeLook.h"
#include "kernels/render/lighting/scene.cl"
#include "kernels/render/smoke_lighting.cl"

// The light from a cell's length of air. `glows` has GLOW_STEPS entries, up to MAX_HEAT.
INLINE float3 glow_at(global const float4 *glows, float heat) {
    const float at = fmin(heat * ((GLOW_STEPS - 1) / MAX_HEAT), GLOW_STEPS - 1.001f);
    const int low = (int)at;
    return mix(glows[low].xyz, glows[low + 1].xyz, at - low);
}

INLINE float3 world_point(const SmokeParameters *air, float3 at) {
    return air->first_center + at * air->cell;
}

// Where a ray enters the box and leaves it.
INLINE float2 span_in_box(int3 size, float3 start, float3 direction) {
    const float3 inverse = 1.0f / select(direction, (float3)(1e-12f), fabs(direction) < 1e-12f);
    const float3 low = (-0.5f - start) * inverse, high = (convert_float3(size) - 0.5f - start) * inverse;
    const float3 entries = fmin(low, high), exits = fmax(low, high);
    return (float2)(fmax(entries.x, fmax(entries.y, entries.z)), fmin(exits.x, fmin(exits.y, exits.z)));
}

// A plane of a grid, which is zero outside it.
INLINE float plane_at(const Grid *grid, global const float *plane, float3 at) {
    return cell_blend(cell_corners(grid, plane, fmin(fmax(at, -1.0f), convert_float3(grid->size))));
}

INLINE float3 in_halved(float3 at) {
    return 0.5f * at - 0.25f;
}

INLINE float3 middle_of_halved(int3 at) {
    return 2.0f * convert_float3(at) + 0.5f;
}

// The mean transmittance through a stretch of this optical depth.
INLINE float mean_transmittance(float depth) {
    return depth > 1e-2f ? (1.0f - glsl_exp(-depth)) / depth : 1.0f - 0.5f * depth;
}

// Towards a cube's corners.
INLINE float3 diagonal(int n) {
    return 0.57735f * convert_float3(2 * child_of((int3)(0), n) - 1);
}
