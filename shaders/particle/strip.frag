// A band with soft edges, or a texture whose top is at the head. The inputs are those of `StripVertex`.

#include "shaders/particle/blend.glsl"
#include "shaders/particle/sprite_sheet.glsl"

// In drawn radii.
vec4 relative_strip_widths(vec4 widths) {
    return widths / max(widths.z, 1e-30);
}

vec2 strip_uv(vec4 world_widths, float along) {
    vec4 widths = relative_strip_widths(world_widths);
    float halfway_out = 1.0 - 0.5 * max(widths.w, 1e-4);
    return vec2(0.5 + 0.5 * widths.x / (HAS_TEXTURE == 1 ? halfway_out : 1.0), 1.0 - along);
}

// `uv` changes by `dx` and `dy` from one pixel to the next.
ParticleSample strip_sample(vec4 world_widths, float cap, vec2 uv, vec2 dx, vec2 dy, float frame, vec4 color, float depth) {
    vec4 widths = relative_strip_widths(world_widths);
    float edge = max(widths.w, 1e-4), halfway_out = 1.0 - 0.5 * edge;
    float mask = 1.0 - smoothstep(1.0 - edge, 1.0, length(vec2(widths.x, max(cap, 0.0))));
    float weight = widths.y / halfway_out;
    if (HAS_TEXTURE == 1) return ParticleSample(color, flipbook_at(uv, dx, dy, frame), uv, weight * mask, depth);
    return ParticleSample(color, vec4(mask), uv, weight, depth);
}

#ifndef IN_KERNEL
in vec4 strip_widths;
in float strip_along;
in float strip_cap;
in vec4 particle_color;

ParticleSample sample_particle() {
    vec2 uv = strip_uv(strip_widths, strip_along);
    return strip_sample(strip_widths, strip_cap, uv, dFdx(uv), dFdy(uv), flipbook_frame, particle_color, gl_FragCoord.z);
}
#endif
