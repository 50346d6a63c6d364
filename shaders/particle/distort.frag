// Displaces an image. The systems that distort have blended their offsets in pixels, and their depths, as colours.

uniform sampler2D undistorted;
uniform sampler2D scene_depth;
uniform bool tests_depth;

// `offset` is in the pixels of `undistorted`.
vec4 distorted(vec2 centre, vec4 offset) {
    vec2 size = vec2(textureSize(undistorted, 0)), source = clamp(centre - offset.xy, vec2(0.5), size - 0.5);
    // What is in front of the particles must not be drawn into them.
    if (tests_depth && texelFetch(scene_depth, ivec2(source), 0).r * offset.a < offset.b) source = centre;
    return textureLod(undistorted, source / size, 0.0);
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
    if (offset.xy == vec2(0.0)) discard;
    result = distorted(centre, vec4(offset.xy / float(samples), offset.zw));
}
#endif
