// The piece of a strip between one `Sprite` and the next, turned to face the camera.

#include "shaders/particle/vertex.glsl"

// What `--scale` has multiplied the width by.
uniform float growth;

// In world units: the offset from the spine, the radius of a hard strip with the same light, the drawn
// radius, and the width of the fading edge.
out vec4 strip_widths;
out float strip_along;
// From 0 at the head to 1 at the tip of its round cap.
out float strip_cap;
out vec4 particle_color;

void main() {
    gl_Position = NOWHERE;
    if (!(next_streak.w > streak.w)) return;
    pass_details();

    vec3 own_side = direction_or(cross(towards_camera(place.xyz), next_place.xyz - place.xyz), camera_right);
    vec3 first_side = direction_or(cross(towards_camera(place.xyz), streak.xyz), own_side);
    vec3 next_side = direction_or(cross(towards_camera(next_place.xyz), next_streak.xyz), own_side);
    // Where the strip doubles back, its two edges must not cross.
    if (dot(first_side, next_side) < 0.0) next_side = -next_side;

    vec2 corner = quad_corner();
    bool is_next = corner.y > 0.0;
    vec4 joint = is_next ? next_place : place;
    // A strip that is too thin for the pixels is drawn wider and fainter, with the same light.
    float radius = 0.5 * joint.w, fading = OPAQUE == 1 || HAS_TEXTURE == 1 ? 0.0 : softness * radius;
    float wanted = radius - 0.5 * fading, edge = max(fading, NARROWEST_EDGE * pixel_at(joint.xyz));
    float drawn = max(wanted + 0.5 * edge, edge);
    strip_widths = vec4(corner.x * drawn, wanted, drawn, edge);
    strip_along = is_next ? next_streak.w : streak.w;
    particle_color = is_next ? next_color : color;
    vec3 point = joint.xyz + (is_next ? next_side : first_side) * strip_widths.x;
    strip_cap = 0.0;
    if (HAS_TEXTURE == 0 && streak.w == 0.0 && place.w > 0.0) {
        vec3 forwards = cross(towards_camera(place.xyz), own_side);
        float reach = 0.5 * place.w / growth;
        strip_cap = is_next ? dot(next_place.xyz - place.xyz, forwards) / reach : 1.0;
        if (!is_next) point += forwards * reach;
    }
    gl_Position = to_clip * vec4(point, 1.0);
}
