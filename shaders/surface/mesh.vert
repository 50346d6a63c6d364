// A copy of a mesh for each `Sprite`.

#include "shaders/particle/vertex.glsl"

// A turn about a unit vector (Rodrigues).
mat3 turn(vec3 about, float angle) {
    mat3 crossing = mat3(0.0, about.z, -about.y, -about.z, 0.0, about.x, about.y, -about.x, 0.0);
    return mat3(1.0) + crossing * sin(angle) + times(crossing, crossing) * (1.0 - cos(angle));
}

mat3 mesh_rotation(vec4 streak, vec4 pose) {
    if (FACES_VELOCITY == 1 || FACES_UPRIGHT == 1 || FACES_FLAT == 1) {
        vec3 up = FACES_VELOCITY == 1 ? direction_or(-streak.xyz, axis) : axis;
        vec3 right = across(up);
        return times(turn(up, pose.x), mat3(right, up, cross(right, up)));
    }
    float height = 2.0 * pose.z - 1.0, around = radians(360.0) * pose.w;
    return turn(vec3(vec2(cos(around), sin(around)) * sqrt(1.0 - height * height), height), pose.x);
}

struct MeshVertex {
    vec3 point;
    vec3 normal;
    vec2 uv;
};

MeshVertex mesh_vertex(vec4 place, mat3 rotation, vec3 point, vec3 normal) {
    return MeshVertex(place.xyz + times(rotation, point) * place.w, times(rotation, normal), point.xy + 0.5);
}

#ifndef IN_KERNEL
layout(location = 14) in vec3 model_point;
layout(location = 15) in vec3 model_normal;

out vec3 surface_point;
out vec3 surface_normal;
out vec2 surface_uv;
flat out vec4 particle_color;

void main() {
    gl_Position = NOWHERE;
    if (!(place.w > 0.0 && can_show(color))) return;
    pass_details();
    MeshVertex vertex = mesh_vertex(place, mesh_rotation(streak, pose), model_point, model_normal);
    surface_point = vertex.point;
    surface_normal = vertex.normal;
    surface_uv = vertex.uv;
    particle_color = color;
    gl_Position = to_clip * vec4(surface_point, 1.0);
}
#endif
