// A particle of a liquid: the front of its sphere, and the thickness that it adds.

#include "shaders/common/view.glsl"

// Spheres of the default size overlap, and hold about this many times the liquid's volume.
const float OVERLAP = 2.6;

struct LiquidSample {
    bool is_hit;
    // As the depth buffer holds it.
    float depth;
    float thickness;
};

// `sphere` is the centre and the radius, and `from_centre` is in radii.
LiquidSample liquid_sample(vec4 sphere, vec3 from_centre) {
    float inside = 1.0 - dot(from_centre, from_centre);
    if (inside < 0.0) return LiquidSample(false, 0.0, 0.0);
    vec3 point = sphere.xyz + (from_centre + towards_camera(sphere.xyz) * sqrt(inside)) * sphere.w;
    // A smooth bump with the sphere's volume.
    return LiquidSample(true, stored_depth_of(times(to_clip, vec4(point, 1.0))), 4.0 * inside * inside * sphere.w / OVERLAP);
}

#ifndef IN_KERNEL
uniform bool adds_thickness;
uniform sampler2D scene_depth;
uniform vec2 surface_size;

in vec3 from_centre;
flat in vec4 sphere_place;
flat in vec4 particle_color;

out vec4 result;

void main() {
    LiquidSample seen = liquid_sample(sphere_place, from_centre);
    gl_FragDepth = seen.depth;
    if (!seen.is_hit || seen.depth > texture(scene_depth, gl_FragCoord.xy / surface_size).r) discard;
    result = adds_thickness ? vec4(seen.thickness, 0.0, 0.0, 0.0) : vec4(particle_color.rgb, depth_of(seen.depth));
}
#endif
