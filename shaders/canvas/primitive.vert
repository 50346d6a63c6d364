// The quad around one primitive of a game's canvas.

#include "generated/inputs.h"
#include "shaders/canvas/kinds.glsl"

uniform vec2 viewport_size;

flat out vec4 segment;
flat out vec4 neighbours;
flat out vec2 half_widths;
flat out vec4 primitive_color;
flat out vec4 primitive_detail;
flat out int primitive_kind;
out vec2 corner;

void main() {
    segment = vec4(b.xy, c.xy);
    neighbours = vec4(a.xy, d.xy);
    half_widths = vec2(b.w, c.w);
    primitive_color = color;
    primitive_detail = detail;
    primitive_kind = kind;
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    if (kind == TRIANGLE || kind == SPRITE) {
        gl_Position = gl_VertexID == 0 ? a : gl_VertexID == 1 ? b : gl_VertexID == 2 ? c : d;
        return;
    }
    vec2 way = c.xy - b.xy;
    vec2 along = dot(way, way) > 1e-8 ? normalize(way) : vec2(1.0, 0.0);
    vec4 end = corner.x == 0.0 ? b : c;
    vec2 outwards = (2.0 * corner - 1.0) * (end.w + detail.w + 1.0);
    vec2 pixel = end.xy + along * outwards.x + vec2(-along.y, along.x) * outwards.y;
    gl_Position = vec4(2.0 * pixel / viewport_size - 1.0, end.z, 1.0);
}
