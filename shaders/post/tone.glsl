// Tone mapping, and the encoding of sRGB.

#include "shaders/common/portable.glsl"

// The power of the S-curve, and the value at which it is half way.
uniform vec2 tone_curve;

vec3 filmic(vec3 color) {
    // Very bright light leaks into the other channels, and so fades to white.
    float peak = max(color.r, max(color.g, color.b));
    color = mix(color, vec3(peak), peak / (peak + 60.0));
    // An S-curve that leaves 18% grey where it is.
    color = pow(color, vec3(tone_curve.x));
    return color / (color + tone_curve.y);
}

vec3 to_srgb(vec3 color) {
    return select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, lessThanEqual(color, vec3(0.0031308)));
}

vec3 from_srgb(vec3 color) {
    return select(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThanEqual(color, vec3(0.04045)));
}
