// A copy of a mesh for each `Sprite`.

#include "shaders/particle/vertex.glsl"

uniform bool is_two_sided;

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

// The same with a transform. The taper in `dimensions` narrows the end where v is 0, or if it is negative the other.
MeshVertex transformed_vertex(vec4 place, vec4 orientation, vec4 dimensions, vec3 point, vec3 normal, vec2 uv) {
    float taper = dimensions.w, narrowing = 1.0 - max(taper, 0.0) + taper * uv.y;
    if (taper != 0.0) normal.y = normal.y * max(narrowing, 1e-3) - taper * dot(normal.xz, point.xz);
    // Normals scale by the cofactors, which a flattened axis leaves finite.
    vec3 size = dimensions.xyz, shares = max(size / max(max(size.x, size.y), max(size.z, 1e-30)), 1e-4);
    normal = direction_or(normal * shares.yzx * shares.zxy, normal);
    point *= size * vec3(narrowing, 1.0, narrowing);
    return MeshVertex(place.xyz + turned_by(orientation, point), turned_by(orientation, normal), HAS_MATERIAL == 1 ? uv : uv + 0.5);
}

#ifndef IN_KERNEL
#if HAS_MATERIAL
// The third number chooses among the mesh's own textures.
layout(location = 12) in vec3 model_uv;
layout(location = 13) in vec4 model_color;
out vec4 vertex_color;
#endif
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
#if HAS_MATERIAL
    MeshVertex vertex = transformed_vertex(place, streak, dimensions, model_point, model_normal, model_uv.xy);
    vertex_color = model_color;
    particle_state.y += model_uv.z;
#elif HAS_TRANSFORM
    MeshVertex vertex = transformed_vertex(place, streak, dimensions, model_point, model_normal, model_point.xy);
#else
    MeshVertex vertex = mesh_vertex(place, mesh_rotation(streak, pose), model_point, model_normal);
#endif
    surface_point = vertex.point;
    surface_normal = vertex.normal;
    surface_uv = vertex.uv;
    particle_color = color;
    gl_Position = to_clip * vec4(surface_point, 1.0);
}
#endif
