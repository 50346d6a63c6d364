// A matt, opaque surface with one side, so that a container is open to the camera.

#include "shaders/common/lighting.glsl"

uniform vec3 color;
// One over the distance from the origin at which it has faded away, or 0.
uniform float fading;

in vec3 surface_point;
in vec3 surface_normal;

out vec4 result;

void main() {
    if (!gl_FrontFacing) discard;
    vec3 normal = direction_or(surface_normal, camera_up);
    vec3 away = surface_point * fading;
    result = vec4(lit_color(color, surface_point, normal), 1.0) * exp(-5.0 * dot(away, away));
}
