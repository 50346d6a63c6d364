// A texture, or a soft ellipse.

#include "shaders/particle/blend.glsl"
#include "shaders/particle/sprite_sheet.glsl"

// `point` runs from -1 to 1 across the rectangle, and changes by `dx` and `dy` from one pixel to the next.
ParticleSample billboard_sample(vec2 point, vec2 dx, vec2 dy, float edge, float frame, vec4 color, float weight, float depth) {
    vec2 uv = 0.5 + 0.5 * point;
    if (HAS_TEXTURE == 1) {
        vec2 inside = clamp(0.5 + (1.0 - abs(point)) / max(abs(dx) + abs(dy), 1e-9), 0.0, 1.0);
        return ParticleSample(color, flipbook_at(uv, 0.5 * dx, 0.5 * dy, frame), uv, weight * inside.x * inside.y, depth);
    }
    float mask = 1.0 - smoothstep(1.0 - edge, 1.0, length(point));
    return ParticleSample(color, vec4(mask), uv, weight, depth);
}

#ifndef IN_KERNEL
in vec2 billboard_point;
flat in float billboard_edge;
flat in vec4 particle_color;
flat in float faintness;

ParticleSample sample_particle() {
    return billboard_sample(billboard_point, dFdx(billboard_point), dFdy(billboard_point), billboard_edge, flipbook_frame,
                            particle_color, faintness, gl_FragCoord.z);
}
#endif
