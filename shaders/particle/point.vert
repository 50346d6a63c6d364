// What kernels/render/points.cl does, as GL_POINTS, for the benchmark's baseline. The inputs are those of `Sprite`.

#include "generated/sprite_inputs.h"
#include "shaders/common/view.glsl"

uniform float coverage;

flat out vec3 light;

void main() {
    gl_Position = to_clip * vec4(place.xyz, 1.0);
    float diameter = place.w * pixels_per_unit / gl_Position.w;
    light = color.rgb * (color.a * diameter * diameter * coverage);
}
