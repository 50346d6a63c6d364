// What kernels/render/points.cl does, as a primitive: for a depth order of all systems, and for the benchmark's baseline.

#include "shaders/common/view.glsl"

uniform float coverage;

vec3 point_light(vec4 place, vec4 color, float clip_w) {
    float diameter = place.w * pixels_per_unit / clip_w;
    return color.rgb * (color.a * diameter * diameter * coverage);
}

#ifndef IN_KERNEL
#include "generated/sprite_inputs.h"

flat out vec3 light;

void main() {
    gl_Position = to_clip * vec4(place.xyz, 1.0);
    light = point_light(place, color, gl_Position.w);
}
#endif
