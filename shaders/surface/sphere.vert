// The square through a sphere's centre that just covers it.

#include "shaders/particle/vertex.glsl"

out vec3 from_centre;
flat out vec4 sphere_place;
flat out vec4 particle_color;

void main() {
    float radius = 0.5 * place.w;
    // The sine of the angle that the radius takes up.
    float sine = camera_place.w * radius / max(distance(camera_place.xyz, place.xyz), 1e-30);
    gl_Position = NOWHERE;
    if (!(radius > 0.0 && sine < 1.0 && can_show(color))) return;
    pass_details();

    vec3 outwards = towards_camera(place.xyz);
    vec3 right = direction_or(cross(camera_up, outwards), camera_right);
    vec2 corner = quad_corner() * inversesqrt(1.0 - sine * sine);
    from_centre = right * corner.x + cross(outwards, right) * corner.y;
    sphere_place = vec4(place.xyz, radius);
    particle_color = color;
    gl_Position = to_clip * vec4(place.xyz + from_centre * radius, 1.0);
}
