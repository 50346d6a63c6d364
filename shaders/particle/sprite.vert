// A disc that faces the camera, or a capsule where it is stretched.

#include "shaders/particle/vertex.glsl"

struct Capsule {
    bool is_drawn;
    // In clip space.
    vec4 head;
    // The unit vector on the screen from the head to the tail.
    vec2 along;
    // In pixels.
    float radius;
    // In radii.
    float tail;
    float edge;
    float faintness;
};

Capsule capsule_of(vec4 place, vec4 color, vec4 streak) {
    vec4 head = times(to_clip, vec4(place.xyz, 1.0));
    float radius = 0.5 * place.w * pixels_per_unit / head.w;
    vec4 end = head + times(to_clip, vec4(streak.xyz * streak.w, 0.0));
    vec2 way = (end.xy / max(end.w, 0.1 * head.w) - head.xy / head.w) * 0.5 * picture_size;
    float way_length = length(way);
    vec2 along = way_length > 1e-3 ? way / way_length : vec2(1.0, 0.0);

    // A sprite that is too small for the pixels is drawn larger and fainter, with the same light.
    // A larger one keeps its area when its edge is widened: pi (middle^2 + edge^2 / 20).
    float edge_pixels = max(softness * radius, NARROWEST_EDGE);
    float middle_squared = radius * radius * disc_coverage(softness) - 0.05 * edge_pixels * edge_pixels;
    float drawn_radius = max(sqrt(max(middle_squared, 0.0)) + 0.5 * edge_pixels, NARROWEST_EDGE);
    float edge = edge_pixels / drawn_radius;
    const float PI = 3.14159265;
    float wanted = radius * (PI * radius * disc_coverage(softness) + way_length * (1.0 - 0.5 * softness));
    float drawn = drawn_radius * (PI * drawn_radius * disc_coverage(edge) + way_length * (1.0 - 0.5 * edge));
    return Capsule(radius > 0.0 && can_show(color), head, along, drawn_radius, way_length / drawn_radius, edge, wanted / drawn);
}

#ifndef IN_KERNEL
// In radii, from the middle of the head; x runs towards the tail.
out vec2 capsule_point;
flat out float capsule_tail;
flat out float capsule_edge;
flat out vec4 particle_color;
flat out float faintness;

void main() {
    Capsule capsule = capsule_of(place, color, streak);
    gl_Position = NOWHERE;
    if (!capsule.is_drawn) return;
    pass_details();
    capsule_edge = capsule.edge;
    capsule_tail = capsule.tail;
    particle_color = color;
    faintness = capsule.faintness;

    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1), along = capsule.along;
    capsule_point = vec2(mix(-1.0, capsule_tail + 1.0, corner.x), corner.y * 2.0 - 1.0);
    vec2 pixels = (along * capsule_point.x + vec2(-along.y, along.x) * capsule_point.y) * capsule.radius;
    gl_Position = vec4(capsule.head.xy + pixels * 2.0 / picture_size * capsule.head.w, capsule.head.zw);
}
#endif
