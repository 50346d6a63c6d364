// The square through a sphere's centre that just covers it.

#include "shaders/particle/vertex.glsl"

struct SphereSquare {
    bool is_drawn;
    // The centre and the radius.
    vec4 sphere;
    // Unit vectors along its sides, and half its side in radii.
    vec3 right;
    vec3 up;
    float extent;
};

SphereSquare sphere_square(vec4 place, vec4 color) {
    float radius = 0.5 * place.w;
    // The sine of the angle that the radius takes up.
    float sine = camera_place.w * radius / max(distance(camera_place.xyz, place.xyz), 1e-30);
    vec3 outwards = towards_camera(place.xyz);
    vec3 right = direction_or(cross(camera_up, outwards), camera_right);
    return SphereSquare(radius > 0.0 && sine < 1.0 && can_show(color), vec4(place.xyz, radius), right, cross(outwards, right),
                        inversesqrt(1.0 - sine * sine));
}

#ifndef IN_KERNEL
out vec3 from_centre;
flat out vec4 sphere_place;
flat out vec4 particle_color;

void main() {
    SphereSquare square = sphere_square(place, color);
    gl_Position = NOWHERE;
    if (!square.is_drawn) return;
    pass_details();
    vec2 corner = quad_corner(gl_VertexID) * square.extent;
    from_centre = square.right * corner.x + square.up * corner.y;
    sphere_place = square.sphere;
    particle_color = color;
    gl_Position = to_clip * vec4(place.xyz + from_centre * square.sphere.w, 1.0);
}
#endif
