// shaders/liquid/shade.frag, over the tile rasteriser's framebuffer.

#include "kernels/render/pixels.cl"
#include "shaders/liquid/shade.frag"

GROUP_KERNEL void shade_liquid(global const float4 *restrict uniforms, int2 size, global const float4 *restrict surface,
                               int2 small_size, global const float4 *restrict thickness, global const float4 *restrict opaque,
                               global const float *restrict depths, global float4 *restrict colors) {
    const uint switches = 0;
    const sampler2D front = {surface, size, COLORS}, thicknesses = {thickness, small_size, COLORS};
    const sampler2D behind = {opaque, size, COLORS}, scene_depth = {depths, size, DEPTHS};
    FOR_EACH_PIXEL(at, size) {
        if (!has_liquid(SHADER_ARGUMENTS, at)) continue;
        colors[PIXEL_INDEX(at, size)] = shaded_liquid(SHADER_ARGUMENTS, at, (convert_float2(at) + 0.5f) / convert_float2(size));
    }
}
