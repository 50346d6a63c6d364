// A particle of a liquid: the front of its sphere, or else the thickness that it adds.

#include "shaders/common/view.glsl"

uniform bool adds_thickness;
uniform sampler2D scene_depth;
uniform vec2 surface_size;

// In radii.
in vec3 from_centre;
flat in vec4 sphere_place;
flat in vec4 particle_color;

out vec4 result;

// Spheres of the default size overlap, and hold about this many times the liquid's volume.
const float OVERLAP = 2.6;

void main() {
    float inside = 1.0 - dot(from_centre, from_centre);
    if (inside < 0.0) discard;
    vec3 point = sphere_place.xyz + (from_centre + towards_camera(sphere_place.xyz) * sqrt(inside)) * sphere_place.w;
    vec4 clip = to_clip * vec4(point, 1.0);
    float stored = 0.5 + 0.5 * clip.z / clip.w;
    gl_FragDepth = stored;
    if (stored > texture(scene_depth, gl_FragCoord.xy / surface_size).r) discard;
    // A smooth bump with the sphere's volume.
    float thickness = 4.0 * inside * inside * sphere_place.w / OVERLAP;
    result = adds_thickness ? vec4(thickness, 0.0, 0.0, 0.0) : vec4(particle_color.rgb, depth_of(stored));
}
