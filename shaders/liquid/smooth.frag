// Smooths a liquid's colour and depth (in alpha; 0 for none) along one axis, by the narrow-range
// filter of Truong and Yuksel (2018).

#include "shaders/common/view.glsl"

uniform sampler2D source;
// A particle's diameter, and how far the filter reaches along each axis, in world units.
uniform float drop_size;
uniform vec2 reach;

const int MOST_TAPS = 10;

vec4 smoothed_liquid(ivec2 at) {
    ivec2 last = textureSize(source, 0) - 1;
    vec4 middle = texelFetch(source, at, 0);
    if (middle.a == 0.0) return middle;
    vec2 pixels = reach * pixels_per_unit / (depth_terms.z * middle.a + depth_terms.w);
    float radius = min(pixels.x + pixels.y, 0.1 * picture_size.y);
    int stride = int(radius) / MOST_TAPS + 1;
    ivec2 way = ivec2(sign(reach));
    vec4 sum = middle;
    float total = 1.0;
    vec2 previous = middle.aa;
    for (int step = stride; float(step) <= radius; step += stride) {
        vec4 ahead = texelFetch(source, clamp(at + way * step, ivec2(0), last), 0);
        vec4 back = texelFetch(source, clamp(at - way * step, ivec2(0), last), 0);
        vec2 depths = vec2(ahead.a, back.a), rise = depths - previous;
        bool is_far_ahead = ahead.a == 0.0 || rise.x > 2.0 * drop_size, is_far_back = back.a == 0.0 || rise.y > 2.0 * drop_size;
        // What is in front is left out, with its opposite so that slopes keep their place.
        if ((!is_far_ahead && rise.x < -2.0 * drop_size) || (!is_far_back && rise.y < -2.0 * drop_size)) continue;
        // What is far behind counts as just behind, which rounds edges off.
        if (is_far_ahead) ahead = vec4(middle.rgb, previous.x + 0.5 * drop_size);
        if (is_far_back) back = vec4(middle.rgb, previous.y + 0.5 * drop_size);
        previous = vec2(is_far_ahead ? previous.x : depths.x, is_far_back ? previous.y : depths.y);
        float weight = 1.0 - smoothstep(0.0, radius + 1.0, float(step));
        sum += (ahead + back) * weight;
        total += 2.0 * weight;
    }
    return sum / total;
}

#ifndef IN_KERNEL
out vec4 result;

void main() {
    result = smoothed_liquid(ivec2(gl_FragCoord.xy));
}
#endif
