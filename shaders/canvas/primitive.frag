// How much of a pixel one primitive of a game's canvas covers.

#include "shaders/canvas/kinds.glsl"

uniform sampler2D image;

flat in vec4 segment;
flat in vec4 neighbours;
flat in vec2 half_widths;
flat in vec4 primitive_color;
flat in vec4 primitive_detail;
flat in int primitive_kind;
in vec2 corner;

out vec4 result;

// In pixels. Distances that differ by less are the same.
const float TIE = 0.002;

// The pixel's distance from a segment, and how far along it the nearest point is.
vec2 nearest(vec2 from, vec2 to) {
    vec2 way = to - from, offset = gl_FragCoord.xy - from;
    float along = clamp(dot(offset, way) / max(dot(way, way), 1e-8), 0.0, 1.0);
    return vec2(length(offset - way * along), along);
}

float line_coverage() {
    vec2 from = segment.xy, to = segment.zw, own = nearest(from, to);
    // At a corner the pixel belongs to the nearer segment, or in a tie to the earlier.
    if (primitive_detail.x > 0.0 && nearest(neighbours.xy, from).x <= own.x + TIE) return 0.0;
    if (primitive_detail.y > 0.0 && nearest(to, neighbours.zw).x < own.x - TIE) return 0.0;
    if (primitive_kind == FRINGE) {
        vec2 way = to - from, offset = gl_FragCoord.xy - from;
        bool is_inside = (way.x * offset.y - way.y * offset.x) * primitive_detail.z > 0.0;
        // The rasteriser rounds corners, so it may have left out a pixel that is barely inside.
        return is_inside && own.x > 0.01 && own.y > 0.0 && own.y < 1.0 ? 0.0 : max(1.0 - own.x, 0.0);
    }
    float away = abs(own.x - primitive_detail.w), half_width = mix(half_widths.x, half_widths.y, own.y);
    // The overlap of the line's width with the pixel's, so that a thin line fades.
    return max(min(away + 0.5, half_width) - max(away - 0.5, -half_width), 0.0);
}

void main() {
    // Derivatives are taken before any branch.
    vec2 uv = mix(primitive_detail.xy, primitive_detail.zw, corner), uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec2 inset = min(corner, 1.0 - corner) / max(fwidth(corner), 1e-8);
    result = primitive_color;
    if (primitive_kind == SPRITE) {
        result *= textureGrad(image, uv, uv_x, uv_y) * clamp(min(inset.x, inset.y), 0.0, 1.0);
    } else if (primitive_kind != TRIANGLE) {
        result *= line_coverage();
    }
}
