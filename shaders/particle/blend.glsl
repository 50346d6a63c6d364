// From a shape's sample to what is blended: the user's fragment, the soft edge, and premultiplying.

#include "shaders/common/view.glsl"
#include "shaders/common/backdrop.glsl"

uniform float soft_distance;

struct ParticleSample {
    vec4 color;
    // The texture or the shape's mask, premultiplied.
    vec4 texel;
    // From the bottom left.
    vec2 uv;
    // Makes up for drawing it wider than it is. It is negative where the pixel misses the shape.
    float weight;
    // As the depth buffer holds it.
    float depth;
};

struct BlendedSample {
    // Premultiplied.
    vec4 color;
    // The share of each channel behind that is kept.
    vec3 passed;
};

ParticleSample missed_sample() {
    return ParticleSample(vec4(0.0), vec4(0.0), vec2(0.0), -1.0, 0.0);
}

vec4 color_of_sample(ParticleSample seen) {
    if (PREMULTIPLIED == 1) return seen.color * seen.texel;
    if (HAS_TEXTURE == 1) return seen.color * vec4(seen.texel.rgb / max(seen.texel.a, 1e-7), seen.texel.a);
    return vec4(seen.color.rgb, seen.color.a * seen.texel.a);
}

// A soft particle's share in front of what is opaque. Both depths are as the depth buffer holds them.
float soft_particle_share(float depth, float opaque_depth) {
    return clamp((depth_of(opaque_depth) - depth_of(depth)) / soft_distance, 0.0, 1.0);
}

// What is opaque shows only where its alpha is at least a half.
bool fails_alpha_test(vec4 color) {
    return color.a < 0.5;
}

BlendedSample blended_sample(vec4 color, float weight) {
    float alpha = min(color.a * weight, 1.0);
    if (OPAQUE == 1) return BlendedSample(vec4(color.rgb, 1.0), vec3(0.0));
    if (PREMULTIPLIED == 1) return BlendedSample(vec4(color.rgb * weight, alpha), vec3(1.0 - alpha));
    if (MULTIPLY == 1) {
        vec3 passed = mix(vec3(1.0), color.rgb, alpha);
        return BlendedSample(vec4(vec3(0.0), 1.0 - min(min(passed.r, passed.g), min(passed.b, 1.0))), passed);
    }
    // Negative light, which color_space.frag then clamps.
    if (SUBTRACT == 1) return BlendedSample(vec4(color.rgb * -alpha, 0.0), vec3(1.0));
    float covered = ADDITIVE == 1 ? 0.0 : alpha;
    return BlendedSample(vec4(color.rgb * alpha, covered), vec3(1.0 - covered));
}

#ifndef IN_KERNEL
// The shape that includes this file defines it.
ParticleSample sample_particle();

#if IS_SOFT
uniform sampler2D scene_depth;
#endif

layout(location = 0, index = 0) out vec4 blended_color;
#if MULTIPLY
layout(location = 0, index = 1) out vec4 blended_filter;
#endif

void main() {
    ParticleSample seen = sample_particle();
    vec4 color = color_of_sample(seen);
#if HAS_FRAGMENT
    color = fragment(fragment_input(seen.uv, color));
    // One NaN would spread through the bloom.
    if (any(isnan(color))) discard;
    color = clamp(color, 0.0, 1e15);
#endif
    float weight = seen.weight;
#if IS_SOFT
    weight *= soft_particle_share(seen.depth, texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r);
#endif
    if (OPAQUE == 1 && fails_alpha_test(color)) discard;
    BlendedSample blended = blended_sample(color, weight);
    blended_color = blended.color;
#if MULTIPLY
    // The background comes later and alpha can only grey it, so the colour that it keeps goes in as light.
    vec3 passed = blended.passed;
    blended_color.rgb = backdrop_color * (passed - min(min(passed.r, passed.g), min(passed.b, 1.0)));
    blended_filter = vec4(passed, 1.0);
#endif
}
#endif
