// What the vertex shaders of all particles share. The inputs are those of `Sprite`.

#include "generated/sprite_inputs.h"
#include "shaders/common/view.glsl"

uniform float softness;

const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);
// An edge narrower than this many pixels would flicker. What is opaque cannot be made wider and fainter.
const float NARROWEST_EDGE = OPAQUE == 1 ? 0.0 : 1.25;

#if HAS_TEXTURE
flat out float flipbook_frame;
#endif

// The mean opacity of a disc whose edge takes `edge` of its radius.
float disc_coverage(float edge) {
    float core = 1.0 - edge;
    return core * core + core * edge + 0.3 * edge * edge;
}

bool can_show(vec4 color) {
    return color.a > 0.0 || PREMULTIPLIED == 1 || HAS_FRAGMENT == 1;
}

// The world units that a pixel covers.
float pixel_at(vec3 point) {
    return max((to_clip * vec4(point, 1.0)).w, 0.0) / pixels_per_unit;
}

// With the unit vector `axis` as y, the x that is nearest to the world's.
vec3 across(vec3 axis) {
    vec3 side = abs(axis.x) < 0.999 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, -axis.x);
    return normalize(side - axis * dot(side, axis));
}

// Of the four corners of a quad, from -1 to 1.
vec2 quad_corner() {
    return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
}

void pass_details() {
#if HAS_TEXTURE
    flipbook_frame = pose.y;
#endif
#if HAS_FRAGMENT
    pass_to_fragment();
#endif
}
