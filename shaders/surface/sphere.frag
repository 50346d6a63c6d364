// Where the pixel's ray meets a sphere.

#include "shaders/common/lighting.glsl"
#include "shaders/particle/blend.glsl"

// In radii.
in vec3 from_centre;
flat in vec4 sphere_place;
flat in vec4 particle_color;

ParticleSample sample_particle() {
    vec3 back = towards_camera(sphere_place.xyz + from_centre * sphere_place.w);
    vec3 nearest = from_centre - back * dot(from_centre, back);
    float inside = 1.0 - dot(nearest, nearest);
    if (inside < 0.0) discard;
    vec3 normal = nearest + back * sqrt(inside);
    vec3 point = sphere_place.xyz + normal * sphere_place.w;
    vec4 clip = to_clip * vec4(point, 1.0);
    float depth = 0.5 + 0.5 * clip.z / clip.w;
    gl_FragDepth = depth;
    vec2 uv = 0.5 + 0.5 * vec2(dot(normal, camera_right), dot(normal, camera_up));
    vec4 color = vec4(lit_color(particle_color.rgb, point, normal), particle_color.a);
    return ParticleSample(color, vec4(1.0), uv, 1.0, depth);
}
