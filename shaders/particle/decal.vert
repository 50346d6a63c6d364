// The rectangle on the screen around a decal's box.

#include "shaders/particle/vertex.glsl"

struct Decal {
    bool is_drawn;
    // From -1 to 1 across the screen.
    vec2 low;
    vec2 high;
    // Their dot products with a point are its place in the box, from -1 to 1.
    vec4 to_x;
    vec4 to_y;
    vec4 to_z;
};

vec4 towards_box_side(vec3 centre, vec3 half_side) {
    vec3 gradient = half_side / dot(half_side, half_side);
    return vec4(gradient, -dot(gradient, centre));
}

Decal decal_of(vec4 place, vec4 color, vec4 orientation, vec4 dimensions) {
    vec3 x = turned_by(orientation, vec3(0.5 * dimensions.x, 0.0, 0.0));
    vec3 y = turned_by(orientation, vec3(0.0, 0.5 * dimensions.y, 0.0));
    vec3 z = turned_by(orientation, vec3(0.0, 0.0, 0.5 * dimensions.z));
    vec2 low = vec2(1.0), high = vec2(-1.0);
    int behind = 0;
    for (int corner = 0; corner < 8; corner++) {
        vec2 across_box = quad_corner(corner & 3);
        vec4 clip = times(to_clip, vec4(place.xyz + x * across_box.x + y * across_box.y + (corner < 4 ? z : -z), 1.0));
        if (clip.w <= 0.0) behind++;
        low = min(low, clip.xy / max(clip.w, 1e-20));
        high = max(high, clip.xy / max(clip.w, 1e-20));
    }
    // A box that reaches past the camera may show anywhere.
    low = behind > 0 ? vec2(-1.0) : max(low, -1.0);
    high = behind > 0 ? vec2(1.0) : min(high, 1.0);
    bool is_drawn = behind < 8 && low.x < high.x && low.y < high.y && dimensions.x * dimensions.y * dimensions.z > 0.0 && can_show(color);
    return Decal(is_drawn, low, high, towards_box_side(place.xyz, x), towards_box_side(place.xyz, y), towards_box_side(place.xyz, z));
}

#ifndef IN_KERNEL
flat out vec4 decal_to_x;
flat out vec4 decal_to_y;
flat out vec4 decal_to_z;
flat out float decal_edge;
flat out vec4 particle_color;

void main() {
    Decal decal = decal_of(place, color, streak, dimensions);
    gl_Position = NOWHERE;
    if (!decal.is_drawn) return;
    pass_details();
    decal_to_x = decal.to_x;
    decal_to_y = decal.to_y;
    decal_to_z = decal.to_z;
    decal_edge = softness;
    particle_color = color;
    gl_Position = vec4(mix(decal.low, decal.high, 0.5 + 0.5 * quad_corner(gl_VertexID)), 0.0, 1.0);
}
#endif
