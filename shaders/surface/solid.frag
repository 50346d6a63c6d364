// A matt, opaque surface with one side, so that a container is open to the camera.

#include "shaders/common/lighting.glsl"

uniform vec3 solid_color;
// One over the distance from the origin at which it has faded away, or 0.
uniform float fading;

vec4 shaded_solid(vec3 point, vec3 normal) {
    vec3 away = point * fading;
    return vec4(lit_color(solid_color, point, direction_or(normal, camera_up)), 1.0) * exp(-5.0 * dot(away, away));
}

#ifndef IN_KERNEL
in vec3 surface_point;
in vec3 surface_normal;

out vec4 result;

void main() {
    if (!gl_FrontFacing) discard;
    result = shaded_solid(surface_point, surface_normal);
}
#endif
