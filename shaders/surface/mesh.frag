// A lit surface. An opaque one has two sides, and of others only the front is drawn.

#include "shaders/common/lighting.glsl"
#include "shaders/particle/blend.glsl"

in vec3 surface_point;
in vec3 surface_normal;
in vec2 surface_uv;
flat in vec4 particle_color;

ParticleSample sample_particle() {
    if (OPAQUE == 0 && !gl_FrontFacing) discard;
    vec3 normal = direction_or(gl_FrontFacing ? surface_normal : -surface_normal, camera_up);
    vec4 color = vec4(lit_color(particle_color.rgb, surface_point, normal), particle_color.a);
    return ParticleSample(color, vec4(1.0), surface_uv, 1.0, gl_FragCoord.z);
}
