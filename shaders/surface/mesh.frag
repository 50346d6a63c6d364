// A lit surface. An opaque one has two sides, and of others only the front is drawn.

#include "shaders/common/lighting.glsl"
#include "shaders/particle/blend.glsl"

ParticleSample mesh_sample(vec3 point, vec3 normal, vec2 uv, bool is_front, vec4 color, float depth) {
    normal = direction_or(is_front ? normal : -normal, camera_up);
    return ParticleSample(vec4(lit_color(color.rgb, point, normal), color.a), vec4(1.0), uv, 1.0, depth);
}

#ifndef IN_KERNEL
in vec3 surface_point;
in vec3 surface_normal;
in vec2 surface_uv;
flat in vec4 particle_color;

ParticleSample sample_particle() {
    if (OPAQUE == 0 && !gl_FrontFacing) discard;
    return mesh_sample(surface_point, surface_normal, surface_uv, gl_FrontFacing, particle_color, gl_FragCoord.z);
}
#endif
