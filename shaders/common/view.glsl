// The camera, for both stages of every material.

#include "shaders/common/portable.glsl"

uniform mat4 to_clip;
uniform vec2 picture_size;
uniform float pixels_per_unit;
// Where the camera is, with a w of 1; or the direction towards an orthographic one, with a w of 0.
uniform vec4 camera_place;
uniform vec3 camera_right;
uniform vec3 camera_up;
// Clip-space z is x * depth + y, and w is z * depth + w.
uniform vec4 depth_terms;

vec3 direction_or(vec3 vector, vec3 fallback) {
    float squared = dot(vector, vector);
    return squared > 1e-30 ? vector * inversesqrt(squared) : fallback;
}

vec3 towards_camera(vec3 point) {
    return direction_or(camera_place.xyz - point * camera_place.w, cross(camera_right, camera_up));
}

// What the depth buffer holds for a point in clip space.
float stored_depth_of(vec4 clip) {
    return 0.5 + 0.5 * clip.z / clip.w;
}

// How far in front of the camera a value of the depth buffer is.
float depth_of(float stored) {
    float z = 2.0 * stored - 1.0;
    return stored >= 1.0 ? 1e30 : (depth_terms.y - z * depth_terms.w) / (z * depth_terms.z - depth_terms.x);
}
