// Halves an image with a tent filter, which spreads even a single sample over the pixels around it.

#include "shaders/common/portable.glsl"

uniform sampler2D source;

vec4 antialiased(ivec2 at) {
    ivec2 last = textureSize(source, 0) - 1;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 16; i++) {
        ivec2 offset = ivec2(i % 4, i / 4);
        vec2 weights = 0.5 - 0.25 * abs(vec2(offset) - 1.5);
        sum += texelFetch(source, clamp(2 * at + offset - 1, ivec2(0), last), 0) * (weights.x * weights.y);
    }
    return sum;
}

#ifndef IN_KERNEL
out vec4 result;

void main() {
    result = antialiased(ivec2(gl_FragCoord.xy));
}
#endif
