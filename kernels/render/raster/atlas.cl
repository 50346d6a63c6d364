// The atlas of textures: an image where the device filters those in hardware, and otherwise a buffer.

#include "kernels/common/glsl.cl"

#define Table global const float4 *restrict

#if ATLAS_IS_IMAGE
#define Atlas read_only image2d_t

INLINE float4 atlas_sample(Atlas atlas, int width, float2 at) {
    const sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    return read_imagef(atlas, bilinear, at);
}
#else
#define Atlas global const float4 *restrict

// `at` is between texel centres, and the atlas has a spare row at its end.
INLINE float4 atlas_sample(Atlas atlas, int width, float2 at) {
    int2 low = convert_int2(at - 0.5f);
    float2 share = at - 0.5f - convert_float2(low);
    global const float4 *texel = atlas + (size_t)low.y * width + low.x;
    float4 upper = texel[0] + (texel[1] - texel[0]) * share.x, lower = texel[width] + (texel[width + 1] - texel[width]) * share.x;
    return upper + (lower - upper) * share.y;
}
#endif
