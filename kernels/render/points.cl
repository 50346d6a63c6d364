// Adds each particle to one pixel, with all the light that its sprite would have given.

#include "kernels/particle/step.cl"
#include "kernels/render/dust.cl"
#include "kernels/render/quads.cl"
#include "kernels/render/splat_cache.cl"

// A point shows this many pixels' widths behind a solid, so that one which rests on a slope does not flicker.
#define DEPTH_MARGIN 4.0f

typedef struct {
    uint2 pixel;
    uint3 units;
    // How near a solid has to be to hide it.
    float depth;
    float distance;
} Point;

typedef enum { SHINES, ABSORBS, SHINES_THROUGH_DUST } PointRole;

// Whether the particle at `offset` is alive, in view, and gives or takes any light. `layers` are those of dust.cl.
INLINE bool project(const System *s, const Ring *ring, uint offset, const Clock *clock, const ViewConstants *view, PointRole role,
                    global const uint *layers, Point *point) {
    uint slot = slot_at(s, ring->first_slot, offset);
    Particle p = load(s, slot, ring->first_id + offset, clock);
    if (CAN_DIE && !is_alive(&p)) return false;
    const float4 to_clip[4] = {view->to_clip[0], view->to_clip[1], view->to_clip[2], view->to_clip[3]};
    float2 size = convert_float2(view->size);
    float4 clip = transformed(to_clip, p.position);
    float inverse_depth = 1.0f / clip.w;
    float2 at = (clip.xy * (0.5f * inverse_depth) + 0.5f) * size;
    // Written so that NaN is out of view.
    if (!(fabs(clip.z) <= clip.w && at.x >= 0.0f && at.y >= 0.0f && at.x < size.x && at.y < size.y)) return false;

    constant Appearance *appearance = &s->settings->appearance;
    float4 color = color_of(s, &p, slot, clock);
    float diameter = size_of(s, &p) * view->pixels_per_unit * inverse_depth;
    float area = diameter * diameter * appearance->coverage;
    point->pixel = convert_uint2(at);
    point->distance = dot(view->to_depth, (float4)(p.position, 1.0f));
    float3 light = (role == ABSORBS ? 1.0f - color.xyz : color.xyz) * (color.w * appearance->intensity * area);
    if (role == SHINES_THROUGH_DUST) light *= dust_transmittance(layers + 4 * (point->pixel.y * view->size.x + point->pixel.x), point->distance);
    point->units = units_of(light, trait(s->key, p.id, TRAIT_ROUNDING));
    point->depth = point->distance - DEPTH_MARGIN * clip.w / view->pixels_per_unit;
    return (point->units.x | point->units.y | point->units.z) != 0;
}

#define SPLAT_PARAMETERS SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, ACCUMULATOR_PARAMETERS, ViewConstants view
// For each particle, runs `first`, and adds the point where it `shows`.
#define SPLAT(first, role, layers, shows)                                                        \
    const System s = SYSTEM;                                                                     \
    const Ring window = *ring;                                                                   \
    SPLAT_CACHE(cache);                                                                                \
    FOR_EACH(offset, window.span) {                                                              \
        first;                                                                                   \
        Point point;                                                                             \
        if (!project(&s, &window, offset, &clock, &view, role, layers, &point) || !(shows)) continue; \
        if (role == ABSORBS) widen_layer((global uint *)layers + 4 * (point.pixel.y * view.size.x + point.pixel.x), point.distance); \
        splat_cache_add(&cache, point.pixel, point.pixel.y * view.size.x + point.pixel.x, point.units);      \
    }                                                                                            \
    splat_cache_flush(&cache)

GROUP_KERNEL void splat(SPLAT_PARAMETERS) {
    SPLAT(, SHINES, 0, true);
}

GROUP_KERNEL void splat_among_solids(SPLAT_PARAMETERS, global const float *restrict depths) {
    SPLAT(, SHINES, 0, point.depth <= depths[point.pixel.y * view.size.x + point.pixel.x]);
}

GROUP_KERNEL void splat_dust(SPLAT_PARAMETERS, global uint *layers) {
    SPLAT(, ABSORBS, layers, true);
}

// `depths` may be null.
GROUP_KERNEL void splat_through_dust(SPLAT_PARAMETERS, global const uint *restrict layers, global const float *restrict depths) {
    SPLAT(, SHINES_THROUGH_DUST, layers, !depths || point.depth <= depths[point.pixel.y * view.size.x + point.pixel.x]);
}

#if !CAN_DIE
// Takes the step that ends at `step` on the way, so that each particle is read once.
GROUP_KERNEL void advance_and_splat(SPLAT_PARAMETERS, Clock step) {
    step.lag = 0.0f;
    SPLAT(advance_one(&s, slot_at(&s, window.first_slot, offset), window.first_id + offset, &step), SHINES, 0, true);
}
#endif
