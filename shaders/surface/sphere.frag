// Where the pixel's ray meets a sphere.

#include "shaders/common/lighting.glsl"
#include "shaders/particle/blend.glsl"

// `sphere` is the centre and the radius. The ray passes `from_centre`, which is in radii. Where it misses, w is negative.
vec4 sphere_normal(vec4 sphere, vec3 from_centre) {
    vec3 back = towards_camera(sphere.xyz + from_centre * sphere.w);
    vec3 nearest = from_centre - back * dot(from_centre, back);
    float inside = 1.0 - dot(nearest, nearest);
    return vec4(nearest + back * sqrt(max(inside, 0.0)), inside);
}

ParticleSample sphere_sample(vec4 sphere, vec3 from_centre, vec4 color) {
    vec4 hit = sphere_normal(sphere, from_centre);
    if (hit.w < 0.0) return missed_sample();
    vec3 normal = hit.xyz;
    vec3 point = sphere.xyz + normal * sphere.w;
    float depth = stored_depth_of(times(to_clip, vec4(point, 1.0)));
    vec2 uv = 0.5 + 0.5 * vec2(dot(normal, camera_right), dot(normal, camera_up));
    return ParticleSample(vec4(lit_color(color.rgb, point, normal), color.a), vec4(1.0), uv, 1.0, depth);
}

#ifndef IN_KERNEL
in vec3 from_centre;
flat in vec4 sphere_place;
flat in vec4 particle_color;

ParticleSample sample_particle() {
    ParticleSample seen = sphere_sample(sphere_place, from_centre, particle_color);
    if (seen.weight < 0.0) discard;
    gl_FragDepth = seen.depth;
    return seen;
}
#endif
