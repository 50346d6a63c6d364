// From a shape's sample to what OpenGL blends: the user's fragment, the soft edge, and premultiplying.

#include "shaders/common/view.glsl"

struct ParticleSample {
    vec4 color;
    // The texture or the shape's mask, premultiplied.
    vec4 texel;
    // From the bottom left.
    vec2 uv;
    // Makes up for drawing it wider than it is.
    float weight;
    // As the depth buffer holds it.
    float depth;
};

// The shape that includes this file defines it.
ParticleSample sample_particle();

#if IS_SOFT
uniform sampler2D scene_depth;
uniform float soft_distance;
#endif

layout(location = 0, index = 0) out vec4 blended_color;
#if MULTIPLY
layout(location = 0, index = 1) out vec4 blended_filter;
// The background, before exposure.
uniform vec3 backdrop_color;
#endif

void main() {
    ParticleSample seen = sample_particle();
    vec4 color = seen.color;
#if PREMULTIPLIED
    color *= seen.texel;
#elif HAS_TEXTURE
    color *= vec4(seen.texel.rgb / max(seen.texel.a, 1e-7), seen.texel.a);
#else
    color.a *= seen.texel.a;
#endif
#if HAS_FRAGMENT
    color = fragment(fragment_input(seen.uv, color));
    // One NaN would spread through the bloom.
    if (any(isnan(color))) discard;
    color = clamp(color, 0.0, 1e15);
#endif
    float weight = seen.weight;
#if IS_SOFT
    float behind = depth_of(texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r);
    weight *= clamp((behind - depth_of(seen.depth)) / soft_distance, 0.0, 1.0);
#endif
    float alpha = min(color.a * weight, 1.0);

#if OPAQUE
    if (color.a < 0.5) discard;
    blended_color = vec4(color.rgb, 1.0);
#elif PREMULTIPLIED
    blended_color = vec4(color.rgb * weight, alpha);
#elif MULTIPLY
    // The background comes later and alpha can only grey it, so the colour that it keeps goes in as light.
    vec3 passed = mix(vec3(1.0), color.rgb, alpha);
    float grey = min(min(passed.r, passed.g), min(passed.b, 1.0));
    blended_color = vec4(backdrop_color * (passed - grey), 1.0 - grey);
    blended_filter = vec4(passed, 1.0);
#else
    blended_color = vec4(color.rgb * alpha, ADDITIVE == 1 ? 0.0 : alpha);
#endif
}
