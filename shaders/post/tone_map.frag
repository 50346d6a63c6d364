// From linear light to the picture: bloom, exposure, tone mapping, background and sRGB.

#include "shaders/post/tone.glsl"

uniform float light_weight;
uniform float glow_weight;
// Linear, with an alpha of 0 for a transparent picture.
uniform vec4 background;

vec4 tone_mapped(vec4 sharp, vec3 blurred) {
    vec3 color = sharp.rgb * light_weight;
    if (HAS_BLOOM == 1) color += blurred * glow_weight;
    color = clamp(color, 0.0, 60000.0);
    float alpha = clamp(sharp.a, 0.0, 1.0);
    vec3 behind = background.rgb * (background.a * (1.0 - alpha));
    alpha = max(alpha, background.a);

    if (LINEAR == 1) return vec4(min(color + behind, 60000.0), alpha);
    if (FILMIC == 1) {
        color = filmic(color);
        color += min(behind, 1.0) * (1.0 - color);
    } else {
        color = min(color + behind, 1.0);
    }
    color = to_srgb(color);
    if (background.a != 0.0) return vec4(color, 1.0);
    // Straight alpha cannot add light. The least alpha that gives this colour over black is the nearest.
    alpha = max(alpha, max(color.r, max(color.g, color.b)));
    return alpha < 0.5 / 255.0 ? vec4(0.0) : vec4(color / alpha, alpha);
}

#ifndef IN_KERNEL
uniform sampler2D light;
uniform sampler2D glow;
uniform bool top_row_first;

out vec4 result;

void main() {
    ivec2 size = textureSize(light, 0);
    vec2 at = top_row_first ? vec2(gl_FragCoord.x, float(size.y) - gl_FragCoord.y) : gl_FragCoord.xy;
    result = tone_mapped(texelFetch(light, ivec2(at), 0), texture(glow, at / vec2(size)).rgb);
}
#endif
