// A copy of a mesh for each `Sprite`.

#include "shaders/particle/vertex.glsl"

layout(location = 14) in vec3 model_point;
layout(location = 15) in vec3 model_normal;

uniform vec3 axis;

out vec3 surface_point;
out vec3 surface_normal;
out vec2 surface_uv;
flat out vec4 particle_color;

// A turn about a unit vector (Rodrigues).
mat3 turn(vec3 about, float angle) {
    mat3 crossing = mat3(0.0, about.z, -about.y, -about.z, 0.0, about.x, about.y, -about.x, 0.0);
    return mat3(1.0) + crossing * sin(angle) + crossing * crossing * (1.0 - cos(angle));
}

void main() {
    gl_Position = NOWHERE;
    if (!(place.w > 0.0 && can_show(color))) return;
    pass_details();

#if FACES_VELOCITY || FACES_UPRIGHT || FACES_FLAT
    vec3 up = FACES_VELOCITY == 1 ? direction_or(-streak.xyz, axis) : axis;
    vec3 right = across(up);
    mat3 turning = turn(up, pose.x) * mat3(right, up, cross(right, up));
#else
    float height = 2.0 * pose.z - 1.0, around = radians(360.0) * pose.w;
    mat3 turning = turn(vec3(vec2(cos(around), sin(around)) * sqrt(1.0 - height * height), height), pose.x);
#endif
    surface_point = place.xyz + turning * model_point * place.w;
    surface_normal = turning * model_normal;
    surface_uv = model_point.xy + 0.5;
    particle_color = color;
    gl_Position = to_clip * vec4(surface_point, 1.0);
}
