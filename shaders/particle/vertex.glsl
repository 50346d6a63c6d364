// What the vertex stages of all particles share. `place`, `color`, `streak` and `pose` are the fields of `Sprite`.

#include "shaders/common/view.glsl"

uniform float softness;
uniform vec3 axis;
// What `--scale` has multiplied the size by.
uniform float growth;

// An edge narrower than this many pixels would flicker. What is opaque cannot be made wider and fainter.
#define NARROWEST_EDGE (OPAQUE == 1 ? 0.0 : 1.25)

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
    return max(times(to_clip, vec4(point, 1.0)).w, 0.0) / pixels_per_unit;
}

// With the unit vector `up` as y, the x that is nearest to the world's.
vec3 across(vec3 up) {
    vec3 side = abs(up.x) < 0.999 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, -up.x);
    return normalize(side - up * dot(side, up));
}

// `vector` turned by a unit quaternion.
vec3 turned_by(vec4 rotation, vec3 vector) {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// Of the four corners of a quad, from -1 to 1.
vec2 quad_corner(int vertex) {
    return vec2(vertex & 1, vertex >> 1) * 2.0 - 1.0;
}

#ifndef IN_KERNEL
#include "generated/sprite_inputs.h"

const vec4 NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);

#if HAS_TEXTURE
flat out float flipbook_frame;
#endif
#if HAS_MATERIAL
flat out vec4 particle_state;
#endif
#if !HAS_TRANSFORM
const vec4 dimensions = vec4(0.0);
#endif

void pass_details() {
#if HAS_MATERIAL
    particle_state = pose;
#endif
#if HAS_TEXTURE
    flipbook_frame = pose.y;
#endif
#if HAS_FRAGMENT
    pass_to_fragment();
#endif
}
#endif
