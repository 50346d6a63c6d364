// Displaces an image. The systems that distort have blended their offsets in pixels, and their depths, as colours.

uniform sampler2D undistorted;
uniform sampler2D scene_depth;
uniform bool tests_depth;
// The transparent particles that are in front of those systems, by themselves.
uniform sampler2D foreground;
uniform bool has_foreground;

// The depth that the foreground is drawn against. The margin leaves what is at the very same depth behind.
float foreground_depth(vec4 offset) {
    return offset.a > 0.0 ? max(offset.b / offset.a - 1e-6, 0.0) : 0.0;
}

// `offset` is in the pixels of `undistorted`.
vec4 distorted(vec2 centre, vec4 offset) {
    vec2 size = vec2(textureSize(undistorted, 0)), source = clamp(centre - offset.xy, vec2(0.5), size - 0.5);
    // What is in front of the particles must not be drawn into them.
    if (tests_depth && texelFetch(scene_depth, ivec2(source), 0).r * offset.a < offset.b) source = centre;
    vec4 moved = textureLod(undistorted, source / size, 0.0);
    if (!has_foreground) return moved;

    // The foreground is taken off where the light comes from, and put back on here.
    vec4 there = textureLod(foreground, source / size, 0.0), here = texelFetch(foreground, ivec2(centre), 0);
    if (there.a > 0.98) return texelFetch(undistorted, ivec2(centre), 0);
    return max(here + (moved - there) * ((1.0 - here.a) / (1.0 - there.a)), 0.0);
}

#ifndef IN_KERNEL
uniform sampler2D offsets;
// The pixels of that along one of the image's.
uniform int samples;
// Where the viewport starts.
uniform vec2 corner;

out vec4 result;

void main() {
    vec2 centre = gl_FragCoord.xy - corner;
    vec4 offset = texelFetch(offsets, ivec2(centre * float(samples)), 0);
#if WRITES_DEPTH
    gl_FragDepth = foreground_depth(offset);
    result = vec4(0.0);
#else
    if (offset.xy == vec2(0.0)) discard;
    result = distorted(centre, vec4(offset.xy / float(samples), offset.zw));
#endif
}
#endif
