// shaders/post/antialias.frag, over the tile rasteriser's framebuffer.

#include "kernels/common/glsl.cl"
#include "kernels/render/pixels.cl"
#include "shaders/post/antialias.frag"

GROUP_KERNEL void antialias(global const float4 *restrict samples, int2 size, global float4 *restrict colors) {
    global const float4 *uniforms = 0;
    const uint switches = 0;
    const sampler2D source = {samples, 2 * size, COLORS};
    FOR_EACH_PIXEL(at, size) colors[PIXEL_INDEX(at, size)] = antialiased(SHADER_ARGUMENTS, at);
}
