// The light that reaches each cell. Shadows from afar are found on the halved grid, and those of the nearest cells on the whole one.

#include "kernels/render/lighting/lights.cl"
#include "kernels/render/smoke/volume.cl"

// The cells within which shadows are sharp.
#define NEAR_CELLS 4
// Hot smoke is the fire itself, and does not shade its light.
#define WARM 0.3f
#define HOT 0.6f

// A cell of the halved grid has three vectors: the environment's light and the optical depth towards the sun, the light of lamps,
// particles and fires, and the direction that this comes from, which is shorter the more it is spread.
#define COARSE_FIELDS 3

// The optical depth along a ray, from NEAR_CELLS on. If it `ends_in_fire`, it stops where the air is hot.
INLINE float far_depth(const SmokeParameters *air, const Grid *halved, global const float *optical_depths, global const float *fields,
                       float3 from, float3 direction, float growth, bool ends_in_fire) {
    const float end = span_in_box(air->grid.size, from, direction).y;
    float depth = 0.0f, weight = 1.0f;
    for (float gone = NEAR_CELLS, stride = 2.0f; gone < end && depth < OPAQUE_DEPTH && weight > 0.0f; gone += stride, stride *= growth) {
        const float length = fmin(stride, end - gone);
        const float3 at = from + direction * (gone + 0.5f * length);
        if (ends_in_fire) weight = fmin(weight, 1.0f - smoothstep(WARM, HOT, plane_at(&air->grid, fields + SMOKE_HEAT * air->grid.len, at)));
        depth += 0.5f * length * weight * plane_at(halved, optical_depths, in_halved(at));
    }
    return depth;
}

TILE_KERNEL void light_coarse_cells(LIGHTING_PARAMETERS, SmokeParameters air, Grid halved, Grid blocks, global const float *restrict fields,
                                    global const uchar *restrict gaps, global const float *restrict optical_depths, global float4 *restrict coarse) {
    const LitScene scene = LIT_SCENE;
    FOR_CELLS(at, halved.size) {
        const int gap = gaps[cell_index(&blocks, at >> 1)];
        if (gap > 2) continue;
        const float3 middle = middle_of_halved(at);
        float4 sky = 0.0f;
        Incident near = {(float3)(0.0f), (float3)(0.0f)};
        if (gap <= 1) {
            for (int n = 0; n < 8; n++) {
                const float depth = far_depth(&air, &halved, optical_depths, fields, middle, diagonal(n), 1.9f, false);
                sky.xyz += environment_light(&scene, diagonal(n), 1.0f) * (0.125f * transmittance_of(0.5f * depth));
            }
            sky.w = far_depth(&air, &halved, optical_depths, fields, middle, lighting->towards_sun, 1.1f, false);
            near = local_light_in_air(&scene, world_point(&air, middle), air.cell * air.cell);
            near.direction /= fmax(luminance(near.color), 1e-20f);
        }
        if (luminance(near.color) > 1e-4f) {
            const float3 direction = unit_or(near.direction, (float3)(0.0f, 1.0f, 0.0f));
            near.color *= transmittance_of(far_depth(&air, &halved, optical_depths, fields, middle, direction, 1.2f, true));
        }
        global float4 *own = coarse + COARSE_FIELDS * dense_index(at, halved.size);
        own[0] = sky;
        own[1] = (float4)(near.color, 0.0f);
        own[2] = (float4)(near.direction, 0.0f);
    }
}

// The optical depth over NEAR_CELLS, in so many samples.
INLINE float near_depth(const Grid *grid, global const float *cell_depths, float3 from, float3 direction, int samples) {
    const float stride = (float)NEAR_CELLS / samples;
    float sum = 0.0f;
    for (int n = 0; n < samples; n++) sum += plane_at(grid, cell_depths, from + direction * (stride * (n + 0.5f)));
    return sum * stride;
}

// A texel has all light but the sun's, and then the share of the sun.
TILE_KERNEL void light_cells(LIGHTING_PARAMETERS, SmokeParameters air, Grid halved, Grid blocks, global const uchar *restrict gaps,
                             global const float *restrict cell_depths, global const float4 *restrict coarse, global half *restrict texels) {
    const LitScene scene = LIT_SCENE;
    const Grid *grid = &air.grid;
    const float3 sun = lighting->towards_sun, up = (float3)(0.0f, 1.0f, 0.0f);
    FOR_CELLS(at, grid->size) {
        const int gap = gaps[cell_index(&blocks, at >> 2)];
        if (gap > 2) continue;
        float4 light = 0.0f;
        if (gap <= 1) {
            const float3 place = convert_float3(at);
            Trilinear around = trilinear(in_halved(place), halved.size);
            around.first *= COARSE_FIELDS;
            around.next *= COARSE_FIELDS;
            const float4 sky = INTERPOLATED(coarse, around);
            const float3 near = INTERPOLATED(coarse + 1, around).xyz, direction = INTERPOLATED(coarse + 2, around).xyz;
            // Most of the sky is above, and the smoke in the cell itself stands for that in the other directions.
            const float hidden = 0.35f * near_depth(grid, cell_depths, place, up, 2) + 0.5f * cell_depths[cell_index(grid, at)];
            light.xyz = sky.xyz * transmittance_of(hidden);
            if (luminance(near) > 1e-4f) light.xyz += near * transmittance_of(near_depth(grid, cell_depths, place, unit_or(direction, up), 3));
            const float3 entry = place + sun * span_in_box(grid->size, place, sun).y;
            light.w = transmittance_of(sky.w + near_depth(grid, cell_depths, place, sun, NEAR_CELLS))
                * sun_visibility_in_volume(&scene, world_point(&air, place), world_point(&air, entry));
        }
        vstore_half4(fmin(light, 6e4f), dense_index(at, grid->size), texels);
    }
}
