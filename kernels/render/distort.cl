// shaders/particle/distort.frag, over the tile rasteriser's framebuffer.

#include "kernels/render/pixels.cl"
#include "shaders/particle/distort.frag"

GROUP_KERNEL void clear_foreground(uint pixels, global const float4 *restrict offsets, global float4 *restrict colors,
                                   global float *restrict depths) {
    global const float4 *uniforms = 0;
    const uint switches = 0;
    const sampler2D undistorted = {0}, scene_depth = {0}, foreground = {0};
    FOR_EACH(pixel, pixels) {
        colors[pixel] = 0.0f;
        depths[pixel] = foreground_depth(SHADER_ARGUMENTS, offsets[pixel]);
    }
}

// `front` may be null.
GROUP_KERNEL void distort(global const float4 *restrict uniforms, int2 size, global const float4 *restrict offsets,
                          global const float4 *restrict colors, global const float *restrict depths,
                          global const float4 *restrict front, global float4 *restrict result) {
    const uint switches = 0;
    const sampler2D undistorted = {colors, size, COLORS}, scene_depth = {depths, size, DEPTHS}, foreground = {front, size, COLORS};
    FOR_EACH_PIXEL(at, size) {
        const int index = PIXEL_INDEX(at, size);
        const float4 offset = offsets[index];
        bool moves = offset.x != 0.0f || offset.y != 0.0f;
        result[index] = moves ? distorted(SHADER_ARGUMENTS, convert_float2(at) + 0.5f, offset) : colors[index];
    }
}
