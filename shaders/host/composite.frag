// Lays linear light over a host's picture, which becomes `added` + `kept` times itself.

#include "shaders/post/tone.glsl"

uniform sampler2D light;
uniform sampler2D glow;
uniform float light_weight;
uniform float glow_weight;
// Where the viewport starts.
uniform vec2 corner;
uniform bool is_filmic;
uniform bool is_linear;
// Blending takes one factor from a fragment, so one for each channel needs a pass of its own.
uniform bool gives_kept;

out vec4 result;

void main() {
    vec2 at = gl_FragCoord.xy - corner;
    vec4 sharp = texelFetch(light, ivec2(at), 0);
    vec3 added = sharp.rgb * light_weight;
    if (glow_weight > 0.0) added += texture(glow, at / vec2(textureSize(light, 0))).rgb * glow_weight;
    added = clamp(added, 0.0, 60000.0);
    float alpha = clamp(sharp.a, 0.0, 1.0);
    if (added == vec3(0.0) && alpha == 0.0) discard;

    vec3 kept = vec3(1.0 - alpha);
    if (is_filmic) {
        added = filmic(added);
        kept *= 1.0 - added;
    }
    if (!is_linear) {
        // Encoded values do not add as light does. This is exact over black and over white.
        vec3 over_white = to_srgb(min(added + kept, 1.0));
        added = to_srgb(min(added, 1.0));
        kept = over_white - added;
    }
    result = gives_kept ? vec4(kept, 1.0 - alpha) : vec4(added, alpha);
}
