// A soft disc or capsule.

#include "shaders/particle/blend.glsl"

in vec2 capsule_point;
flat in float capsule_tail;
flat in float capsule_edge;
flat in vec4 particle_color;
flat in float faintness;

ParticleSample sample_particle() {
    float along = clamp(capsule_point.x, 0.0, capsule_tail);
    float from_spine = length(vec2(capsule_point.x - along, capsule_point.y));
    float fade = 1.0 - along / max(capsule_tail, 1e-6) * min(capsule_tail, 1.0);
    float mask = fade * (1.0 - smoothstep(1.0 - capsule_edge, 1.0, from_spine));
    vec2 uv = vec2(0.5 + 0.5 * capsule_point.y, 1.0 - (capsule_point.x + 1.0) / (capsule_tail + 2.0));
    return ParticleSample(particle_color, vec4(mask), uv, faintness, gl_FragCoord.z);
}
