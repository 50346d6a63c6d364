// A rectangle in the world, turned as `facing` says.

#include "shaders/particle/vertex.glsl"

uniform vec3 axis;
uniform float aspect;
// What `--scale` has multiplied the size by.
uniform float growth;

// From -1 to 1 across the rectangle.
out vec2 billboard_point;
flat out float billboard_edge;
flat out vec4 particle_color;
flat out float faintness;

void main() {
    gl_Position = NOWHERE;
    if (!(place.w > 0.0 && can_show(color))) return;
    pass_details();

    vec3 centre = place.xyz, outwards = towards_camera(centre);
#if FACES_VELOCITY
    vec3 seen = outwards * dot(streak.xyz, outwards) - streak.xyz;
    vec3 up = direction_or(seen, camera_up), right = cross(up, outwards);
    float stretching = length(seen) * streak.w / place.w;
    centre -= seen * (0.5 * streak.w);
    up *= 1.0 + stretching;
    // The streak does not grow with the size, so the width makes up for it.
    right *= (1.0 + growth * stretching) / (1.0 + stretching);
#elif FACES_UPRIGHT
    vec3 up = axis, right = direction_or(cross(axis, outwards), camera_right);
#elif FACES_FLAT
    vec3 right = across(axis), up = cross(axis, right);
#else
    vec3 right = camera_right, up = camera_up;
#endif
    float c = cos(pose.x), s = sin(pose.x);
    vec3 half_width = (right * c + up * s) * (0.5 * place.w * aspect);
    vec3 half_height = (up * c - right * s) * (0.5 * place.w);

    // A billboard that is too small for the pixels is drawn larger and fainter, with the same light.
    vec2 radii = vec2(length(half_width), length(half_height)) / max(pixel_at(centre), 1e-6 * place.w);
    vec2 drawn = max(radii, NARROWEST_EDGE), widening = drawn / radii;
    particle_color = color;
    faintness = 1.0 / (widening.x * widening.y);
    billboard_edge = OPAQUE == 1 ? 1e-4 : max(softness, NARROWEST_EDGE / min(drawn.x, drawn.y));
    billboard_point = quad_corner();
#if !OPAQUE && HAS_TEXTURE
    // Room for the border to fade over a pixel.
    billboard_point *= 1.0 + 1.0 / drawn;
#elif !OPAQUE
    widening *= sqrt(disc_coverage(softness) / disc_coverage(billboard_edge));
#endif
    vec2 reach = billboard_point * widening;
    gl_Position = to_clip * vec4(centre + half_width * reach.x + half_height * reach.y, 1.0);
}
