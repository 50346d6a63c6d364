// One pass of shaders/liquid/smooth.frag, and the liquid's thickness at the size that its shading takes.

#include "kernels/common/glsl.cl"
#include "kernels/render/pixels.cl"
#include "shaders/liquid/smooth.frag"

GROUP_KERNEL void smooth_liquid(global const float4 *restrict uniforms, int2 size, global const float4 *restrict from,
                                global float4 *restrict to) {
    const uint switches = 0;
    const sampler2D source = {from, size, COLORS};
    FOR_EACH_PIXEL(at, size) to[PIXEL_INDEX(at, size)] = smoothed_liquid(SHADER_ARGUMENTS, at);
}

GROUP_KERNEL void shrink_thickness(int2 size, global const float4 *restrict from, int2 small_size, global float4 *restrict to) {
    const sampler2D source = {from, size, COLORS};
    FOR_EACH_PIXEL(at, small_size) {
        to[PIXEL_INDEX(at, small_size)] = glsl_texture(source, (convert_float2(at) + 0.5f) / convert_float2(small_size));
    }
}
