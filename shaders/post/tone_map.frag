// From linear light to the picture: bloom, exposure, tone mapping, background and sRGB.

#include "shaders/post/tone.glsl"

uniform sampler2D light;
uniform sampler2D glow;
uniform float light_weight;
uniform float glow_weight;
// Linear, with an alpha of 0 for a transparent picture.
uniform vec4 background;
uniform bool top_row_first;

out vec4 result;

void main() {
    ivec2 size = textureSize(light, 0);
    vec2 at = top_row_first ? vec2(gl_FragCoord.x, float(size.y) - gl_FragCoord.y) : gl_FragCoord.xy;
    vec4 sharp = texelFetch(light, ivec2(at), 0);
    vec3 color = sharp.rgb * light_weight;
#if HAS_BLOOM
    color += texture(glow, at / vec2(size)).rgb * glow_weight;
#endif
    color = clamp(color, 0.0, 60000.0);
    float alpha = clamp(sharp.a, 0.0, 1.0);
    vec3 behind = background.rgb * (background.a * (1.0 - alpha));
    alpha = max(alpha, background.a);

#if LINEAR
    result = vec4(min(color + behind, 60000.0), alpha);
#else
#if FILMIC
    color = filmic(color);
    color += min(behind, 1.0) * (1.0 - color);
#else
    color = min(color + behind, 1.0);
#endif
    if (background.a == 0.0) {
        // Straight alpha cannot add light. The least alpha that gives this colour over black is the nearest.
        color = to_srgb(color);
        alpha = max(alpha, max(color.r, max(color.g, color.b)));
        result = alpha < 0.5 / 255.0 ? vec4(0.0) : vec4(color / alpha, alpha);
    } else {
        result = vec4(to_srgb(color), 1.0);
    }
#endif
}
