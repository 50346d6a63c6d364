// A collider, moved along its path.

#include "shaders/common/view.glsl"

layout(location = 14) in vec3 model_point;
layout(location = 15) in vec3 model_normal;

uniform vec3 offset;

out vec3 surface_point;
out vec3 surface_normal;

void main() {
    surface_point = model_point + offset;
    surface_normal = model_normal;
    gl_Position = to_clip * vec4(surface_point, 1.0);
}
