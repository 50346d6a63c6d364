// Fills the levels of environment.cl.

#include "kernels/render/lighting/environment.cl"
#include "kernels/render/lighting/sky.cl"

INLINE float3 direction_of_texel(int2 at, int2 size) {
    return direction_of((convert_float2(at) + 0.5f) / convert_float2(size));
}

GROUP_KERNEL void paint_sky(constant Lighting *view, global float4 *levels) {
    const int2 size = view->environment_size;
    FOR_EACH_PIXEL(at, size) {
        const float3 light = sky_light(&view->sky, direction_of_texel(at, size), view->towards_sun, view->sun_color, false);
        levels[SHARP_START + PIXEL_INDEX(at, size)] = (float4)(light, 1.0f);
    }
}

// Each texel of `level` is the mean of those of the sharp image under it.
GROUP_KERNEL void shrink_panorama(constant Lighting *view, int level, global float4 *levels) {
    const int2 size = level == 1 ? FINE_SIZE : COARSE_SIZE, sharp = view->environment_size;
    FOR_EACH_PIXEL(at, size) {
        const int2 first = at * sharp / size, end = max((at + 1) * sharp / size, first + 1);
        float4 sum = 0.0f;
        for (int y = first.y; y < end.y; y++) {
            for (int x = first.x; x < end.x; x++) sum += levels[SHARP_START + y * sharp.x + x];
        }
        levels[level_start(level) + PIXEL_INDEX(at, size)] = sum / sum.w;
    }
}

// Convolves with the GGX lobe, as seen along the normal (Karis, 2013). At a roughness of 1 that is Lambert's cosine.
GROUP_KERNEL void convolve_panorama(constant Lighting *view, int level, global float4 *levels) {
    const float roughness = (float)level / ROUGH_LEVELS, alpha_squared = roughness * roughness * roughness * roughness;
    global const float4 *source = levels + level_start(ROUGH_LEVELS + 1);
    const float2 turn = spiral_start(1.0f / COARSE_SIZE.x);
    FOR_EACH_PIXEL(at, COARSE_SIZE) {
        const float3 normal = direction_of_texel(at, COARSE_SIZE);
        float4 sum = 0.0f;
        for (int y = 0; y < COARSE_SIZE.y; y++) {
            float3 way = direction_of_texel((int2)(0, y), COARSE_SIZE);
            const float solid_angle = glsl_length(way.xz);
            for (int x = 0; x < COARSE_SIZE.x; x++, way.xz = way.xz * turn.x + (float2)(-way.z, way.x) * turn.y) {
                const float cosine = dot(normal, way), spread = 1.0f + (0.5f + 0.5f * cosine) * (alpha_squared - 1.0f);
                if (cosine > 0.0f) sum += source[y * COARSE_SIZE.x + x] * (solid_angle * cosine / (spread * spread));
            }
        }
        levels[level_start(level) + PIXEL_INDEX(at, COARSE_SIZE)] = sum / sum.w;
    }
}
