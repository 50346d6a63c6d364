// A soft disc or capsule.

#include "shaders/particle/blend.glsl"

// `point`, `tail` and `edge` are in radii.
ParticleSample capsule_sample(vec2 point, float tail, float edge, vec4 color, float weight, float depth) {
    float along = clamp(point.x, 0.0, tail);
    float from_spine = length(vec2(point.x - along, point.y));
    float fade = 1.0 - along / max(tail, 1e-6) * min(tail, 1.0);
    float mask = fade * (1.0 - smoothstep(1.0 - edge, 1.0, from_spine));
    vec2 uv = vec2(0.5 + 0.5 * point.y, 1.0 - (point.x + 1.0) / (tail + 2.0));
    return ParticleSample(color, vec4(mask), uv, weight, depth);
}

#ifndef IN_KERNEL
in vec2 capsule_point;
flat in float capsule_tail;
flat in float capsule_edge;
flat in vec4 particle_color;
flat in float faintness;

ParticleSample sample_particle() {
    return capsule_sample(capsule_point, capsule_tail, capsule_edge, particle_color, faintness, gl_FragCoord.z);
}
#endif
