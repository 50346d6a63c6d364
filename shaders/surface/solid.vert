// A collider, moved along its path.

#include "shaders/common/view.glsl"

uniform vec3 solid_offset;

vec3 solid_point(vec3 point) {
    return point + solid_offset;
}

#ifndef IN_KERNEL
layout(location = 14) in vec3 model_point;
layout(location = 15) in vec3 model_normal;

out vec3 surface_point;
out vec3 surface_normal;

void main() {
    surface_point = solid_point(model_point);
    surface_normal = model_normal;
    gl_Position = to_clip * vec4(surface_point, 1.0);
}
#endif
