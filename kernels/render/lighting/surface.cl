// What the G-buffer keeps of the nearest opaque surface. Its colour and coverage are in the framebuffer, and the rest is in a uint4.

#include "kernels/common/glsl.cl"

typedef struct {
    float3 albedo;
    float3 normal;
    float3 emission;
    float roughness;
    float metallic;
    // It is 0 for what is matte.
    float specular;
    // The share of ambient light that its own shape lets in.
    float openness;
    // The pixels that it moves while the shutter is open.
    float2 motion;
} Surface;

#define MOTION_STEPS 16.0f

INLINE uint packed_pair(float2 steps) {
    const uint2 halves = convert_uint2(fmin(fmax(steps, -32767.0f), 32767.0f) + 32768.5f);
    return halves.x | halves.y << 16;
}

INLINE float2 unpacked_pair(uint bits) {
    return convert_float2((uint2)(bits & 0xFFFF, bits >> 16)) - 32768.0f;
}

INLINE uint packed_bytes(float4 shares) {
    const uint4 bytes = convert_uint4(fmin(fmax(shares, 0.0f), 1.0f) * 255.0f + 0.5f);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

INLINE float4 unpacked_bytes(uint bits) {
    return convert_float4((uint4)(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) * (1.0f / 255.0f);
}

// The normal is folded onto an octahedron (Cigolle et al., 2014), and the emission has nine bits a channel and one exponent.
INLINE uint4 packed_surface(const Surface *surface) {
    const float3 n = surface->normal / (fabs(surface->normal.x) + fabs(surface->normal.y) + fabs(surface->normal.z));
    const float2 folded = n.y >= 0.0f ? n.xz : copysign(1.0f - fabs(n.zx), n.xz);
    const float3 emission = fmin(fmax(surface->emission, 0.0f), 6e4f);
    const int exponent = max((as_int(fmax(emission.x, fmax(emission.y, emission.z))) >> 23) - 111, 0);
    const uint3 levels = min(convert_uint3(emission * as_float((151 - exponent) << 23) + 0.5f), 511u);
    return (uint4)(packed_pair(folded * 32767.0f), packed_bytes((float4)(surface->roughness, surface->metallic, surface->specular, surface->openness)),
                   levels.x | levels.y << 9 | levels.z << 18 | (uint)exponent << 27, packed_pair(surface->motion * MOTION_STEPS));
}

INLINE float3 unpacked_normal(uint bits) {
    const float2 folded = unpacked_pair(bits) * (1.0f / 32767.0f);
    const float up = 1.0f - fabs(folded.x) - fabs(folded.y);
    const float2 across = up >= 0.0f ? folded : copysign(1.0f - fabs(folded.yx), folded);
    return glsl_normalize((float3)(across.x, up, across.y));
}

INLINE Surface unpacked_surface(float3 albedo, uint4 bits) {
    const float4 shares = unpacked_bytes(bits.y);
    const float3 emission = convert_float3((uint3)(bits.z, bits.z >> 9, bits.z >> 18) & 511u) * as_float((103 + (bits.z >> 27)) << 23);
    return (Surface){albedo, unpacked_normal(bits.x), emission, shares.x, shares.y, shares.z, shares.w, unpacked_pair(bits.w) / MOTION_STEPS};
}
