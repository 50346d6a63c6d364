// A band with soft edges, or a texture whose top is at the head.

#include "shaders/particle/blend.glsl"
#include "shaders/particle/sprite_sheet.glsl"

in vec4 strip_widths;
in float strip_along;
in float strip_cap;
in vec4 particle_color;

ParticleSample sample_particle() {
    vec4 widths = strip_widths / max(strip_widths.z, 1e-30);
    float edge = max(widths.w, 1e-4), halfway_out = 1.0 - 0.5 * edge;
    float mask = 1.0 - smoothstep(1.0 - edge, 1.0, length(vec2(widths.x, max(strip_cap, 0.0))));
    float weight = widths.y / halfway_out;
    vec2 uv = vec2(0.5 + 0.5 * widths.x / (HAS_TEXTURE == 1 ? halfway_out : 1.0), 1.0 - strip_along);
#if HAS_TEXTURE
    return ParticleSample(particle_color, flipbook_at(uv), uv, weight * mask, gl_FragCoord.z);
#else
    return ParticleSample(particle_color, vec4(mask), uv, weight, gl_FragCoord.z);
#endif
}
