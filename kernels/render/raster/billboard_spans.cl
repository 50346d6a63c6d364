// A CPU's way with a textured billboard that has no material. It gives what `shade_quad` would, and finds the places,
// coverage and mip levels of eight pixels of a row at once.

#include "kernels/render/raster/shade.cl"

#define SPAN 8

typedef struct {
    float u[SPAN];
    float v[SPAN];
    float depths[SPAN];
    float levels[SPAN];
    // Negative where the pixel misses the billboard.
    float weights[SPAN];
} Span;

INLINE float8 larger(float8 a, float8 b) {
    return a > b ? a : b;
}

// As `billboard_coverage` does it for each axis.
INLINE float8 coverage_across(float8 point, float8 dx, float8 dy) {
    const float8 inside = larger(0.5f + (1.0f - fabs(point)) / larger(fabs(dx) + fabs(dy), 1e-9f), 0.0f);
    return inside < 1.0f ? inside : 1.0f;
}

// The pixels from `at` to the right. Returns whether any is on the billboard.
INLINE bool find_span(SHADER_PARAMETERS, const Head *head, global const float4 *record, int2 at, Span *span) {
    const float2 offset = convert_float2(at - pixels_of(head->header).first), extent = record[5].xy, way = towards_partners(at);
    const float4 along_x = head->geometry[0], along_y = head->geometry[1], row = head->geometry[2] + along_y * offset.y;
    const float8 x = offset.x + (float8)(0, 1, 2, 3, 4, 5, 6, 7), ways = way.x * (float8)(1, -1, 1, -1, 1, -1, 1, -1);
    const float8 u_over_w = row.x + along_x.x * x, v_over_w = row.y + along_x.y * x, over_w = row.z + along_x.z * x;
    const int8 is_inside = larger(fabs(u_over_w), fabs(v_over_w)) < over_w;
    if (!any(is_inside)) return false;

    const float8 u = u_over_w / over_w * extent.x, v = v_over_w / over_w * extent.y;
    const float8 beside = 1.0f / (over_w + ways * along_x.z), above = 1.0f / (over_w + way.y * along_y.z);
    const float8 du_dx = (along_x.x * extent.x - u * along_x.z) * beside, dv_dx = (along_x.y * extent.y - v * along_x.z) * beside;
    const float8 du_dy = (along_y.x * extent.x - u * along_y.z) * above, dv_dy = (along_y.y * extent.y - v * along_y.z) * above;
    // As `mip_level`.
    const float2 texels = 0.25f * UNIFORM(flipbook_texels) * UNIFORM(flipbook_texels);
    const float8 squared = larger(du_dx * du_dx * texels.x + dv_dx * dv_dx * texels.y, du_dy * du_dy * texels.x + dv_dy * dv_dy * texels.y);
    vstore8(0.5f * glsl_log2(larger(squared, 1.0f)), 0, span->levels);
    vstore8(0.5f + 0.5f * u, 0, span->u);
    vstore8(0.5f + 0.5f * v, 0, span->v);
    vstore8(1.0f - (row.w + along_x.w * x), 0, span->depths);
    vstore8(is_inside ? record[5].w * coverage_across(u, du_dx, du_dy) * coverage_across(v, dv_dx, dv_dy) : -1.0f, 0, span->weights);
    return true;
}

// `own` is within the tile, whose `pixels` are row by row. Returns how many it has finished.
INLINE int draw_billboard_spans(SHADER_PARAMETERS, const TilePass *pass, Merge merge, const Head *head, global const float4 *record,
                                Rectangle own, Pixel *pixels) {
    // Where no alpha needs clamping, premultiplied texels blend as they are.
    const float4 color = record[4], tint = (float4)(color.xyz, ADDITIVE ? 0.0f : 1.0f) * color.w;
    const bool is_plain = merge == BLEND && !(PREMULTIPLIED || MULTIPLY || SUBTRACT || OPAQUE) && color.w * record[5].w <= 1.0f;
    int finished = 0;
    for (int y = own.first.y; y <= own.last.y; y++) {
        for (int x = own.first.x; x <= own.last.x; x += SPAN) {
            Span span;
            if (!find_span(SHADER_ARGUMENTS, head, record, (int2)(x, y), &span)) continue;
            Pixel *pixel = &pixels[(y - TILE_CORNER.y) * TILE_WIDTH + x - TILE_CORNER.x];
            for (int i = 0; i < min(SPAN, own.last.x + 1 - x); i++, pixel++) {
                if (span.weights[i] < 0.0f || !is_in_view(pixel, span.depths[i]) || is_finished(pass, merge, pixel)) continue;
                const float2 uv = (float2)(span.u[i], span.v[i]);
                const float4 texel = flipbook_at_level(SHADER_ARGUMENTS, uv, span.levels[i], record[6].y);
                if (is_plain) {
                    const float share = IS_SOFT ? soft_particle_share(SHADER_ARGUMENTS, span.depths[i], pixel->depth) : 1.0f;
                    const float4 light = texel * tint * (span.weights[i] * share);
                    pixel->color += pixel->passed * light;
                    pixel->passed *= 1.0f - light.w;
                } else {
                    merge_sample(SHADER_ARGUMENTS, merge, pixel, (ParticleSample){color, texel, uv, span.weights[i], span.depths[i]});
                }
                finished += is_finished(pass, merge, pixel);
            }
        }
    }
    return finished;
}
