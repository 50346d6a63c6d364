// shaders/volume/smoke.frag, over the tile rasteriser's framebuffer and over sprites.

#include "kernels/common/glsl.cl"
#include "kernels/render/pixels.cl"
#include "shaders/volume/smoke.frag"

#define SMOKE_PARAMETERS                                                                      \
    global const float4 *restrict uniforms, int3 cells, global const half *restrict texels, \
        int glow_steps, global const half *restrict glows
#define SMOKE_SAMPLERS(depths, size)                  \
    const uint switches = 0;                          \
    const sampler3D smoke = {texels, cells};          \
    const sampler2D glow = {glows, (int2)(glow_steps, 1), HALF_COLORS}, scene_depth = {depths, size, DEPTHS}

GROUP_KERNEL void march_smoke(SMOKE_PARAMETERS, int2 size, global const float *restrict depths, global float4 *restrict rays) {
    SMOKE_SAMPLERS(depths, size);
    FOR_EACH_PIXEL(at, size) rays[PIXEL_INDEX(at, size)] = marched_smoke(SHADER_ARGUMENTS, convert_float2(at) + 0.5f);
}

// There may be fewer rays than pixels.
GROUP_KERNEL void composite_smoke(int2 ray_count, global const float4 *restrict rays, int2 size, global float4 *restrict colors) {
    const sampler2D source = {rays, ray_count, COLORS};
    FOR_EACH_PIXEL(at, size) {
        int index = PIXEL_INDEX(at, size);
        float2 uv = (convert_float2(at) + 0.5f) / convert_float2(size);
        float4 over = ray_count.x == size.x && ray_count.y == size.y ? rays[index] : glsl_texture(source, uv);
        if (over.x + over.y + over.z + over.w > 0.0f) colors[index] = over + colors[index] * (1.0f - over.w);
    }
}

// Fades each sprite by the smoke between it and the camera. A sprite starts with its place and its colour.
GROUP_KERNEL void dim_sprites(SMOKE_PARAMETERS, float3 low_corner, uint is_premultiplied, uint count, uint stride,
                              global float4 *restrict sprites) {
    SMOKE_SAMPLERS(0, (int2)(0));
    FOR_EACH(index, count) {
        global float4 *sprite = sprites + (size_t)index * stride;
        if (!(sprite[0].w > 0.0f)) continue;
        float share = smoke_transmittance(SHADER_ARGUMENTS, (sprite[0].xyz - low_corner) / UNIFORM(cell));
        sprite[1] *= is_premultiplied ? (float4)(share) : (float4)(1.0f, 1.0f, 1.0f, share);
    }
}
