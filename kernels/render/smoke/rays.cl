// Marches a ray for each pixel that is shown, with single scattering and glow, and lays the rays over the view.

#include "kernels/render/lighting/fog.cl"
#include "kernels/render/smoke/volume.cl"

// In voxels.
#define MARCH_STRIDE 0.9f
// A ray ends once less than this share of the light gets through.
#define LEAST_CLEAR 0.004f
// The optical depth that hides a sprite, and the integers that a group adds for a depth of 1.
#define HIDING_DEPTH 12.0f
#define DEPTH_UNITS 65536.0f

typedef struct {
    global const uchar *gaps;
    global const half *voxels;
    int3 size;
    float per_cell;
} Voxels;

#define VOXEL_PARAMETERS SmokeParameters air, Grid blocks, SmokeLook look, global const uchar *restrict gaps, global const half *restrict voxel_halves
#define VOXELS {gaps, voxel_halves, air.grid.size * look.voxels_per_cell, look.voxels_per_cell}

// The cells that a ray can go from here before it may meet smoke, or -1 if there may be some here.
INLINE float clear_way(const Voxels *voxels, const Grid *blocks, float3 at) {
    const int gap = voxels->gaps[cell_index(blocks, clamp(convert_int3(at + 0.5f) >> 2, (int3)(0), blocks->size - 1))];
    return gap <= 1 ? -1.0f : 4.0f * (gap - 2) + 1.0f;
}

// The optical depth across a cell, and the heat.
INLINE float2 voxel_at(const Voxels *voxels, float3 at) {
    const Trilinear t = trilinear((at + 0.5f) * voxels->per_cell - 0.5f, voxels->size);
#define VOXEL_ROW(row) mix(vload_half2(t.first + (row), voxels->voxels), vload_half2(t.first + (row) + t.next.x, voxels->voxels), t.share.x)
    return mix(mix(VOXEL_ROW(0), VOXEL_ROW(t.next.y), t.share.y), mix(VOXEL_ROW(t.next.z), VOXEL_ROW(t.next.y + t.next.z), t.share.y), t.share.z);
}

// Half even and half Henyey and Greenstein's, with a mean of 1.
INLINE float smoke_phase(float cosine) {
    const float g = 0.4f, base = 1.0f + g * g - 2.0f * g * cosine;
    return 0.5f + 0.5f * (1.0f - g * g) * glsl_inversesqrt(base) / base;
}

// Each ray leaves its premultiplied colour, and then the distances of its first smoke, of its last, and of the solid that it
// stopped at. That is the farthest one among the pixels that it stands for.
GROUP_KERNEL void march_rays(LIGHTING_PARAMETERS, VOXEL_PARAMETERS, global const half *restrict texels, global const float4 *restrict glows,
                             global const float *restrict depths, int2 count, global float4 *restrict rays) {
    const LitScene scene = LIT_SCENE;
    const Voxels voxels = VOXELS;
    const sampler3D lights = {texels, air.grid.size};
    const float stride = MARCH_STRIDE / voxels.per_cell;
    const float3 per_size = 1.0f / convert_float3(air.grid.size);
    FOR_EACH_PIXEL(own, count) {
        const int spacing = lighting->spacing;
        float farthest = 0.0f;
        for (int n = 0; n < spacing * spacing; n++) {
            farthest = fmax(farthest, depths[PIXEL_INDEX(min(own * spacing + (int2)(n & 1, n >> 1), lighting->size - 1), lighting->size)]);
        }
        const float2 place = (convert_float2(own) + 0.5f) * spacing;
        const float3 ray = ray_through(lighting, place), eye = (point_seen(lighting, place, 0.0f) - air.first_center) / air.cell;
        const float to_distance = air.cell * dot(ray, lighting->forwards), solid = distance_of(lighting, farthest);
        float2 span = span_in_box(air.grid.size, eye, ray);
        if (lighting->depth_terms.z != 0.0f) span.x = fmax(span.x, 0.0f);
        const float way = fmin(fmin(span.y, solid / to_distance) - span.x, glsl_length(convert_float3(air.grid.size)));
        const float3 start = eye + ray * span.x, sun = lighting->sun_color * smoke_phase(dot(ray, lighting->towards_sun));

        float3 light = 0.0f;
        float clear = 1.0f, first = INFINITY, last = 0.0f;
        float2 middle = 0.0f;
        float3 scattered = 0.0f;
        uint steps = 0, lit_until = 0;
        // Neighbouring rays sample at different depths, which hides the strides.
        for (float gone = stride * gradient_noise(own); gone < way && clear > LEAST_CLEAR; gone += stride, steps++) {
            const float3 at = start + ray * gone;
            const float skipped = clear_way(&voxels, &blocks, at);
            if (skipped >= 0.0f) {
                gone += stride * floor(skipped / stride);
                continue;
            }
            const float2 voxel = voxel_at(&voxels, at);
            if (voxel.x < 1e-4f && voxel.y <= look.least_heat) continue;
            const float depth = voxel.x * stride, seen = clear * mean_transmittance(depth);
            // Light is stored by cells, so the steps within one share a lookup. Neighbouring rays renew it together.
            if (steps >= lit_until) {
                const uint shared = look.voxels_per_cell - (steps & (look.voxels_per_cell - 1));
                const float4 lit = glsl_textureLod(lights, (at + ray * (0.5f * stride * (shared - 1)) + 0.5f) * per_size, 0.0f);
                scattered = look.albedo * (lit.xyz + sun * lit.w);
                lit_until = steps + shared;
            }
            const float3 added = seen * (scattered * depth + glow_at(glows, voxel.y) * stride);
            light += added;
            middle += (float2)(gone, 1.0f) * (seen * depth + luminance(added));
            clear -= seen * depth;
            first = fmin(first, gone);
            last = gone;
        }
        // What is left would let a bright light behind shine through.
        const float cover = clear > LEAST_CLEAR ? 1.0f - clear : 1.0f;
        if (middle.y > 0.0f) {
            const Haze haze = haze_before(&scene, place, (span.x + middle.x / middle.y) * to_distance);
            light = light * haze.passed + haze.light * cover;
        }
        rays[2 * PIXEL_INDEX(own, count)] = (float4)(light, cover);
        rays[2 * PIXEL_INDEX(own, count) + 1] = (float4)((float2)(first - stride, last) * to_distance + span.x * to_distance, solid < span.y * to_distance ? solid : INFINITY, 0.0f);
    }
}

// A pixel takes from each ray around it the part that is before its own solid, and next to nothing from one that stopped short.
GROUP_KERNEL void composite_rays(constant Lighting *view, float cell, int2 count, global const float4 *restrict rays,
                                 global const float *restrict depths, global float4 *restrict colors) {
    FOR_EACH_PIXEL(at, view->size) {
        const int index = PIXEL_INDEX(at, view->size);
        const float2 place = fmax((convert_float2(at) + 0.5f) / view->spacing - 0.5f, 0.0f), share = glsl_fract(place);
        const float distance = distance_of(view, depths[index]);
        float4 sum = 0.0f;
        float total = 0.0f;
        for (int n = 0; n < view->spacing * view->spacing; n++) {
            global const float4 *ray = rays + 2 * PIXEL_INDEX(min(convert_int2(place) + (int2)(n & 1, n >> 1), count - 1), count);
            const float4 ends = ray[1];
            const float weight = (n & 1 ? share.x : 1.0f - share.x) * (n & 2 ? share.y : 1.0f - share.y) * (distance > ends.z + 4.0f * cell ? 1e-4f : 1.0f);
            if (ends.x < ends.y) sum += ray[0] * (weight * saturate((distance - ends.x) / (ends.y - ends.x)));
            total += weight;
        }
        if (sum.x + sum.y + sum.z + sum.w > 0.0f) colors[index] = sum / total + colors[index] * (1.0f - sum.w / total);
    }
}

// Fades each sprite by the smoke between it and the camera, with a group for each ray.
// `eye` is a place, or with a w of 0 the way to an orthographic camera.
GROUP_KERNEL void hide_sprites(VOXEL_PARAMETERS, float4 eye, uint is_premultiplied, uint count, uint fields, global float4 *restrict sprites) {
    const Voxels voxels = VOXELS;
    local uint total;
    for (uint index = get_group_id(0); index < count; index += get_num_groups(0)) {
        global float4 *sprite = sprites + (size_t)index * fields;
        if (!(sprite[0].w > 0.0f)) continue;
        const float3 way = eye.xyz - sprite[0].xyz * eye.w, ray = unit_or(way, (float3)(0.0f, 1.0f, 0.0f));
        const float3 from = (sprite[0].xyz - air.first_center) / air.cell;
        const float2 span = span_in_box(air.grid.size, from, ray);
        const float enter = fmax(span.x, 0.0f), leave = eye.w > 0.0f ? fmin(span.y, glsl_length(way) / air.cell) : span.y;
        const float length = leave > enter ? fmin(leave - enter, glsl_length(convert_float3(air.grid.size))) : 0.0f;
        if (!(length > 0.0f)) continue;
        float depth = 0.0f;
        for (float gone = get_local_id(0) + 0.5f; gone < length && depth < HIDING_DEPTH; gone += GROUP) {
            const float3 at = from + ray * (enter + gone);
            const float skipped = clear_way(&voxels, &blocks, at);
            if (skipped < 0.0f) depth += voxel_at(&voxels, at).x;
            else gone += GROUP * floor(skipped / GROUP);
        }
        const uint units = group_sum((uint)(fmin(depth, HIDING_DEPTH) * DEPTH_UNITS + 0.5f), &total);
        const float share = glsl_exp(units * (-1.0f / DEPTH_UNITS));
        if (get_local_id(0) == 0) sprite[1] *= is_premultiplied ? (float4)(share) : (float4)(1.0f, 1.0f, 1.0f, share);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
