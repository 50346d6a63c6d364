// A mesh: lit and of one colour, or with a material.

#include "shaders/common/lighting.glsl"
#include "shaders/particle/material.glsl"

uniform bool is_mesh_lit;

ParticleSample mesh_sample(vec3 point, vec3 normal, vec2 uv, bool is_front, vec4 color, float depth) {
    normal = direction_or(is_front ? normal : -normal, camera_up);
    return ParticleSample(vec4(lit_color(color.rgb, point, normal), color.a), vec4(1.0), uv, 1.0, depth);
}

// `at` lacks its normal.
ParticleSample mesh_material_sample(vec3 point, vec3 normal, SurfacePoint at, bool is_front, vec4 color, float depth) {
    normal = direction_or(is_front ? normal : -normal, camera_up);
    at.normal = vec3(dot(normal, camera_right), dot(normal, camera_up), dot(normal, towards_camera(point)));
    MaterialSample material = material_sample(at, 1.0, color);
    if (is_mesh_lit) material.color = vec4(lit_color(material.color.rgb, point, normal), material.color.a);
    return finished_sample(material, at.uv, 1.0, depth);
}

#ifndef IN_KERNEL
uniform bool is_two_sided;

#if HAS_MATERIAL
in vec4 vertex_color;
#endif
in vec3 surface_point;
in vec3 surface_normal;
in vec2 surface_uv;
flat in vec4 particle_color;

ParticleSample sample_particle() {
#if HAS_MATERIAL
    SurfacePoint at = SurfacePoint(surface_uv, surface_uv, dFdx(surface_uv), dFdy(surface_uv), vec3(0.0), particle_state);
    if (!is_two_sided && !gl_FrontFacing) discard;
    return mesh_material_sample(surface_point, surface_normal, at, gl_FrontFacing, particle_color * vertex_color, gl_FragCoord.z);
#else
    if (OPAQUE == 0 && !gl_FrontFacing) discard;
    return mesh_sample(surface_point, surface_normal, surface_uv, gl_FrontFacing, particle_color, gl_FragCoord.z);
#endif
}
#endif
