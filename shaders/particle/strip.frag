// A band with soft edges, or a texture whose top is at the head. The inputs are those of `StripVertex`.

#include "shaders/particle/material.glsl"

// In drawn radii.
vec4 relative_strip_widths(vec4 widths) {
    return widths / max(widths.z, 1e-30);
}

vec2 strip_uv(vec4 world_widths, float along) {
    vec4 widths = relative_strip_widths(world_widths);
    float halfway_out = 1.0 - 0.5 * max(widths.w, 1e-4);
    return vec2(0.5 + 0.5 * widths.x / (HAS_TEXTURE == 1 ? halfway_out : 1.0), 1.0 - along);
}

// `texture_uv` changes by `dx` and `dy` from one pixel to the next. Only with a material can it differ from `uv`.
ParticleSample strip_sample(vec4 world_widths, float cap, vec2 uv, vec2 texture_uv, vec2 dx, vec2 dy, vec4 pose, vec4 color, float depth) {
    vec4 widths = relative_strip_widths(world_widths);
    float edge = max(widths.w, 1e-4), halfway_out = 1.0 - 0.5 * edge;
    float mask = 1.0 - smoothstep(1.0 - edge, 1.0, length(vec2(widths.x, max(cap, 0.0))));
    float weight = widths.y / halfway_out;
    if (HAS_MATERIAL == 1) {
        texture_uv.x = clamp(texture_uv.x, 0.0, 1.0);
        SurfacePoint at = SurfacePoint(uv, texture_uv, dx, dy, rounded_normal(vec2(widths.x, 0.0), dx, dy), pose);
        if (HAS_TEXTURE == 1) weight *= mask;
        return finished_sample(material_sample(at, HAS_TEXTURE == 1 ? 1.0 : mask, color), uv, weight, depth);
    }
    if (HAS_TEXTURE == 1) return ParticleSample(color, flipbook_at(uv, dx, dy, pose.y), uv, weight * mask, depth);
    return ParticleSample(color, vec4(mask), uv, weight, depth);
}

#ifndef IN_KERNEL
in vec4 strip_widths;
in float strip_along;
in float strip_cap;
in vec2 strip_surface;
in vec4 particle_color;

ParticleSample sample_particle() {
    vec2 uv = strip_uv(strip_widths, strip_along), texture_uv = HAS_MATERIAL == 1 ? strip_uv(strip_widths, strip_surface.y) : uv;
    vec4 pose = vec4(particle_state.x, flipbook_frame, strip_surface.x, particle_state.w);
    return strip_sample(strip_widths, strip_cap, uv, texture_uv, dFdx(texture_uv), dFdy(texture_uv), pose, particle_color, gl_FragCoord.z);
}
#endif
