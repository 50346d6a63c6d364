// Takes what has been drawn to sRGB values and back, around a system that blends those. After one that
// subtracts, it takes what light is missing from the background.

#include "shaders/common/backdrop.glsl"
#include "shaders/post/tone.glsl"

uniform bool encodes;
uniform bool clamps;

// The background comes later, so it is put in before the curve and taken out after it.
vec4 converted(vec4 pixel) {
    if (encodes) return vec4(to_srgb(max(pixel.rgb + backdrop_color * (1.0 - pixel.a), 0.0)), pixel.a);
    float missing = -min(pixel.r, min(pixel.g, pixel.b));
    if (clamps && missing <= 0.0) return pixel;
    // A host's background is not known, and alpha can only grey it.
    if (clamps && dot(backdrop_color, backdrop_color) == 0.0) return vec4(max(pixel.rgb, 0.0), min(pixel.a + missing, 1.0));
    vec3 light = clamps ? max(pixel.rgb + backdrop_color * (1.0 - pixel.a), 0.0) : from_srgb(pixel.rgb);
    vec3 room = light / max(backdrop_color, 1e-20);
    // Less of the background may get through than in linear blending, since light cannot be negative.
    vec3 limits = select(room, vec3(1.0), lessThanEqual(backdrop_color, vec3(0.0)));
    float passed = min(1.0 - pixel.a, min(limits.r, min(limits.g, limits.b)));
    return vec4(max(light - backdrop_color * passed, 0.0), 1.0 - passed);
}

#ifndef IN_KERNEL
uniform sampler2D source;

out vec4 result;

void main() {
    result = converted(texelFetch(source, ivec2(gl_FragCoord.xy), 0));
}
#endif
