// A texture, or a soft ellipse.

#include "shaders/particle/blend.glsl"
#include "shaders/particle/sprite_sheet.glsl"

in vec2 billboard_point;
flat in float billboard_edge;
flat in vec4 particle_color;
flat in float faintness;

ParticleSample sample_particle() {
    vec2 uv = 0.5 + 0.5 * billboard_point;
#if HAS_TEXTURE
    vec2 inside = clamp(0.5 + (1.0 - abs(billboard_point)) / max(fwidth(billboard_point), 1e-9), 0.0, 1.0);
    return ParticleSample(particle_color, flipbook_at(uv), uv, faintness * inside.x * inside.y, gl_FragCoord.z);
#else
    float mask = 1.0 - smoothstep(1.0 - billboard_edge, 1.0, length(billboard_point));
    return ParticleSample(particle_color, vec4(mask), uv, faintness, gl_FragCoord.z);
#endif
}
