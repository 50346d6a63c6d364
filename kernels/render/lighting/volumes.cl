// Fills the opacity volume of shadows.cl and the grid of fog.cl.

#include "kernels/common/random.cl"
#include "kernels/render/lighting/fog.cl"
#include "kernels/render/lighting/lights.cl"

#define FOG_SAMPLES 3

// Each sprite is a ball, which adds its optical depth at up to `samples` places. That depth, times its area, is `coverage`
// times the square of its size, or for a liquid `per_volume` times the cube.
GROUP_KERNEL void add_opacity(constant Lighting *view, global const float4 *restrict sprites, uint stride, uint count, uint samples,
                              float coverage, float per_volume, global uint *restrict units) {
    const int3 size = view->opacity_size;
    const float3 cells = view->opacity_scale;
    FOR_EACH(index, count * samples) {
        global const float4 *sprite = sprites + (size_t)(index / samples) * stride;
        const float4 place = sprite[0];
        const float across = place.w * cells.x, taken = fmin(ceil(2.0f * across * across), (float)samples), sample = index % samples;
        if (!(place.w > 0.0f && sample < taken)) continue;
        const float depth = per_volume * place.w - coverage * log(1.0f - 0.95f * saturate(sprite[1].w));
        // The R3 sequence, as a ball that is denser in its middle.
        const float3 u = glsl_fract(0.5f + sample * (float3)(0.8191725f, 0.6710436f, 0.5497005f));
        const float height = 2.0f * u.x - 1.0f, reach = taken > 1.0f ? 0.5f * place.w * glsl_sqrt(u.z) : 0.0f;
        const float3 offset = (float3)(spiral_start(u.y) * glsl_sqrt(1.0f - height * height), height) * reach;
        const float3 at = opacity_place(view, place.xyz) + offset * cells - (float3)(0.5f, 0.5f, 0.0f);
        if (!(at.x >= 0.0f && at.y >= 0.0f && at.x < size.x - 1 && at.y < size.y - 1 && at.z < size.z)) continue;
        const int3 low = convert_int3(fmax(at, 0.0f));
        const float2 share = at.xy - convert_float2(low.xy);
        const float total = depth * across * across / taken * UNITS_PER_DEPTH, rounding = (scramble(index) >> 8) * 0x1p-24f;
        for (int corner = 0; corner < 4; corner++) {
            const float weight = (corner & 1 ? share.x : 1.0f - share.x) * (corner & 2 ? share.y : 1.0f - share.y);
            global uint *cell = units + (low.z * size.y + low.y + (corner >> 1)) * size.x + low.x + (corner & 1);
            if (atomic_add(cell, (uint)fmin(total * weight + rounding, (float)OPAQUE_UNITS)) > OPAQUE_UNITS) atomic_min(cell, OPAQUE_UNITS);
        }
    }
}

// Blurs each slice, and gives each cell the optical depth from the sun to its middle.
GROUP_KERNEL void sum_opacity(constant Lighting *view, global const uint *restrict units, global float *restrict depths) {
    const int3 size = view->opacity_size;
    FOR_EACH_PIXEL(at, size.xy) {
        float sum = 0.0f;
        for (int z = 0; z < size.z; z++) {
            uint own = 0;
#pragma unroll
            for (int i = 0; i < 9; i++) {
                const int2 offset = (int2)(i % 3 - 1, i / 3 - 1), other = clamp(at + offset, (int2)(0), size.xy - 1);
                own += min(units[(z * size.y + other.y) * size.x + other.x], OPAQUE_UNITS) << (2 - abs(offset.x) - abs(offset.y));
            }
            const float depth = own * (1.0f / (16.0f * UNITS_PER_DEPTH));
            depths[(z * size.y + at.y) * size.x + at.x] = sum + 0.5f * depth;
            sum += depth;
        }
    }
}

INLINE float2 place_of_column(constant Lighting *view, int2 at) {
    return (convert_float2(at) + 0.5f) / convert_float2(view->fog_size.xy) * convert_float2(view->size);
}

INLINE float3 scattered(constant Lighting *view, Incident light, float3 ray) {
    const float sum = luminance(light.color), directed = glsl_length(light.direction);
    return light.color * (sum > 0.0f && directed > 0.0f ? mix(0.25f, fog_phase(view, dot(ray, light.direction) / directed), saturate(directed / sum)) : 0.25f);
}

// The light that each cell sends to the camera. The slices are one above another in the launch.
GROUP_KERNEL void light_fog(LIGHTING_PARAMETERS, global float4 *restrict cells) {
    const LitScene scene = LIT_SCENE;
    const int3 size = lighting->fog_size;
    FOR_EACH_PIXEL(at, (int2)(size.x, size.y * size.z)) {
        const int slice = at.y / size.y;
        const float2 place = place_of_column(lighting, (int2)(at.x, at.y % size.y));
        const float3 ray = ray_through(lighting, place), eye = point_seen(lighting, place, 0.0f);
        const float slant = 1.0f / dot(ray, lighting->forwards);
        const float near = slant * distance_of_slice(lighting, slice), far = slant * distance_of_slice(lighting, slice + 1);
        const float stride = (far - near) / FOG_SAMPLES;
        float3 light = fog_ambient(&scene, ray);
        for (int i = 0; i < FOG_SAMPLES; i++) {
            const float3 point = eye + ray * (near + (i + 0.5f) * stride);
            const float sun = sun_visibility_in_air(&scene, point) * fog_phase(lighting, dot(ray, lighting->towards_sun));
            light += lighting->sun_color * (sun / FOG_SAMPLES);
            for (constant LightGroup *group = light_groups; group < light_groups + lighting->group_count; group++) {
                // The many lights of particles get the middle sample alone.
                const float samples = group->end > group->first ? 1.0f : FOG_SAMPLES, reach = stride * FOG_SAMPLES / samples;
                if (samples == 1.0f && i != FOG_SAMPLES / 2) continue;
                light += scattered(lighting, group_light_in_air(&scene, group, point, 0.5f * reach * reach), ray) / samples;
            }
        }
        const float share = fog_transmittance(lighting, eye.y, ray, near) - fog_transmittance(lighting, eye.y, ray, far);
        cells[at.y * size.x + at.x] = (float4)(lighting->fog_color * light * fmax(share, 0.0f), 0.0f);
    }
}

// Blurs each slice, which hides the cells, and sums from the camera on.
GROUP_KERNEL void sum_fog(constant Lighting *view, global const float4 *restrict cells, global float4 *restrict sums) {
    const int3 size = view->fog_size;
    FOR_EACH_PIXEL(at, size.xy) {
        float4 sum = 0.0f;
        for (int z = 0; z < size.z; z++) {
#pragma unroll
            for (int i = 0; i < 9; i++) {
                const int2 offset = (int2)(i % 3 - 1, i / 3 - 1), other = clamp(at + offset, (int2)(0), size.xy - 1);
                sum += cells[(z * size.y + other.y) * size.x + other.x] * (0.25f / (1 << (abs(offset.x) + abs(offset.y))));
            }
            sums[(z * size.y + at.y) * size.x + at.x] = sum;
        }
    }
}
