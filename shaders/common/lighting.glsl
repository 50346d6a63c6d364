// The scene's light on a surface: Lambert's law, a sky, and a Blinn-Phong highlight.

#include "shaders/common/view.glsl"

uniform vec3 towards_light;
uniform vec3 light_color;
uniform vec3 ambient_color;
uniform float surface_gloss;

vec3 lit_color(vec3 color, vec3 point, vec3 normal) {
#ifdef DEFERS_LIGHTING
    return color;
#endif
    float facing = max(dot(normal, towards_light), 0.0);
    float highlight = 0.0;
    if (surface_gloss > 0.0) {
        vec3 halfway = direction_or(towards_light + towards_camera(point), normal);
        highlight = 3.0 * surface_gloss * pow(max(dot(normal, halfway), 1e-6), 60.0);
    }
    return color * ambient_color * (0.75 + 0.25 * normal.y) + (color + highlight) * light_color * facing;
}
