// How much of a light reaches a point: percentage-closer soft shadows (Fernando, 2005) from the shadow map, and for the sun
// Beer's law through the opacity volume; see src/render/deferred/shadows.rs.

#include "kernels/render/lighting/scene.cl"

// For a pixel that is shown. Each of its samples takes half as many.
#define SEARCH_TAPS 12
#define FILTER_TAPS 14
// In texels.
#define NARROWEST_FILTER 1.0f
#define WIDEST_FILTER 22.0f
// Optical depths are added to the opacity volume as integers, which gives the same sums in any order.
#define UNITS_PER_DEPTH 4096.0f
#define OPAQUE_UNITS (1u << 18)

// A point in one square of the shadow map.
typedef struct {
    global const float *texels;
    int row_length;
    // In texels from the square's corner, and the last texel.
    float2 at;
    float last;
    // Its distance from the light, and the width of a texel there.
    float distance;
    float texel;
    // A distance is the depth times this for the sun, and for a lamp this over one less the depth.
    float scale;
    bool is_perspective;
} MapPoint;

INLINE float occluder_distance(const MapPoint *point, float stored) {
    return point->is_perspective ? point->scale * native_recip(fmax(1.0f - stored, 1e-12f)) : point->scale * stored;
}

INLINE float2 within_map(const MapPoint *point, float2 offset) {
    return fmin(fmax(point->at + offset - 0.5f, 0.0f), point->last - 0.001f);
}

// The bilinear share of the texels around `offset` that are no nearer to the light than the point, less `bias`.
INLINE float lit_share(const MapPoint *point, float2 offset, float bias) {
    const float2 at = within_map(point, offset);
    const int2 low = convert_int2(at);
    const float2 share = at - convert_float2(low);
    global const float *texel = point->texels + low.y * point->row_length + low.x;
    const float nearest = fmax(point->distance - bias, 1e-20f);
    const float depth = point->is_perspective ? 1.0f - point->scale * native_recip(nearest) : nearest * native_recip(point->scale);
    const float4 lit = step(fmin(depth, 1.0f), (float4)(texel[0], texel[1], texel[point->row_length], texel[point->row_length + 1]));
    return mix(mix(lit.x, lit.y, share.x), mix(lit.z, lit.w, share.x), share.y);
}

// `width` is the light's radius, or the tangent of the sun's. `facing` is the cosine at the surface.
INLINE float soft_shadow(const MapPoint *point, float width, float facing, float noise, int spacing) {
    // A surface must not shadow itself, so the bias rises with its slope and with each sample's offset.
    const float rise = point->texel * (0.4f + fmin(glsl_sqrt(fmax(1.0f - facing * facing, 0.0f)) / fmax(facing, 0.01f), 10.0f));
    const float2 start = spiral_start(noise);
    const float farthest = point->is_perspective ? 3.0f : 600.0f * point->texel;
    const float search = clamp(width * farthest / point->texel, 2.0f, WIDEST_FILTER);
    float sum = 0.0f, blockers = 0.0f;
    FOR_DISC(offset, spacing > 1 ? SEARCH_TAPS / 2 : SEARCH_TAPS, start) {
        // Squaring keeps some samples close, for thin things.
        const float reach = dot(offset, offset) * search;
        const int2 at = convert_int2(within_map(point, offset * (glsl_length(offset) * search)) + 0.5f);
        const float stored = point->texels[at.y * point->row_length + at.x], found = occluder_distance(point, stored);
        if (stored < 1.0f && found < point->distance - rise * (reach + 1.0f)) sum += found, blockers += 1.0f;
    }
    if (blockers == 0.0f) return lit_share(point, (float2)(0.0f), 1.5f * rise);
    const float blocker = sum / blockers, gap = point->distance - blocker;
    const float radius = clamp(width * (point->is_perspective ? gap / blocker : gap) / point->texel, NARROWEST_FILTER, search);
    float lit = 0.0f;
    const int taps = spacing > 1 ? FILTER_TAPS / 2 : FILTER_TAPS;
    FOR_DISC(offset, taps, start) lit += lit_share(point, offset * radius, rise * (glsl_length(offset) * radius + 1.0f));
    return lit / taps;
}

// Finds `point` in the nearest of the sun's cascades that has it, and says how far its shadow has faded towards the last one's edge.
INLINE float find_in_cascades(const LitScene *scene, float3 point, float3 normal, MapPoint *found) {
    constant Lighting *view = scene->constants;
    const float side = view->cascade_side;
    for (int i = 0; i < 2; i++) {
        const float3 at = mapped(view->to_cascades + 4 * i, point + normal * view->cascade_texels[i]).xyz;
        const float inside = 0.5f * side - fmax(fabs(at.x - 0.5f * side), fabs(at.y - 0.5f * side));
        if (i == 0 && !(inside > WIDEST_FILTER + 2.0f && at.z < 1.0f)) continue;
        const float range = view->cascade_ranges[i];
        *found = (MapPoint){scene->shadow_map + i * view->cascade_side, view->map_width, at.xy, side - 1.0f, at.z * range, view->cascade_texels[i], range, false};
        return i == 0 ? 1.0f : saturate(inside / (0.05f * side));
    }
    return 0.0f;
}

// A point's place in the opacity volume, in cells from its corner.
INLINE float3 opacity_place(constant Lighting *view, float3 point) {
    return mapped(view->to_opacity, point).xyz;
}

// The share of the sun that gets through smoke, sprites and liquids.
INLINE float sun_transmittance(const LitScene *scene, float3 point) {
    const int3 size = scene->constants->opacity_size;
    if (size.x == 0) return 1.0f;
    const float3 at = opacity_place(scene->constants, point) - 0.5f;
    const float2 inside = fmin(at.xy, convert_float2(size.xy - 1) - at.xy);
    const Trilinear cells = trilinear(at, size);
    const float depth = INTERPOLATED(scene->opacity, cells) * saturate(0.25f * fmin(inside.x, inside.y));
    // Light that was scattered before gets deeper than Beer's law allows.
    return 0.9f * glsl_exp(-depth) + 0.1f * glsl_exp(-0.2f * depth);
}

// On a surface.
INLINE float sun_visibility(const LitScene *scene, float3 point, float3 normal, float noise) {
    constant Lighting *view = scene->constants;
    MapPoint found;
    const float strength = view->cascade_side > 0 ? find_in_cascades(scene, point, normal, &found) : 0.0f;
    if (strength == 0.0f) return 1.0f;
    return mix(1.0f, soft_shadow(&found, view->sun_tangent, dot(normal, view->towards_sun), noise, view->spacing), strength) * sun_transmittance(scene, point);
}

// In the air, where what is translucent counts only as far as `entry`. A volume finds its own shadow from there on.
INLINE float sun_visibility_in_volume(const LitScene *scene, float3 point, float3 entry) {
    MapPoint found;
    const float strength = scene->constants->cascade_side > 0 ? find_in_cascades(scene, point, (float3)(0.0f), &found) : 0.0f;
    if (strength == 0.0f) return 1.0f;
    return mix(1.0f, lit_share(&found, (float2)(0.0f), found.texel), strength) * sun_transmittance(scene, entry);
}

// In the air.
INLINE float sun_visibility_in_air(const LitScene *scene, float3 point) {
    return sun_visibility_in_volume(scene, point, point);
}

// Each face of a cube looks along an axis, with the next two axes to its right and above.
INLINE MapPoint find_in_cube(const LitScene *scene, constant LightGroup *group, float3 point) {
    constant Lighting *view = scene->constants;
    float3 way = point - group->position;
    const float3 sizes = fabs(way);
    const int axis = sizes.x >= fmax(sizes.y, sizes.z) ? 0 : sizes.y >= sizes.z ? 1 : 2;
    way = axis == 0 ? way.yzx : axis == 1 ? way.zxy : way;
    const int face = 6 * group->shadow + 2 * axis + (way.z < 0.0f), side = view->face_side, across = view->map_width / side;
    const float distance = fmax(fabs(way.z), 1e-20f), zoom = 0.5f * side * CUBE_ZOOM / distance;
    global const float *texels = scene->shadow_map + (view->cascade_side + face / across * side) * view->map_width + face % across * side;
    const float2 at = (float2)(way.z < 0.0f ? way.x : -way.x, way.y) * zoom + 0.5f * side;
    return (MapPoint){texels, view->map_width, at, side - 1.0f, distance, 1.0f / zoom, group->radius, true};
}

INLINE float group_visibility(const LitScene *scene, constant LightGroup *group, float3 point, float3 normal, float noise) {
    if (group->shadow < 0) return 1.0f;
    const float3 way = group->position - point;
    const float half_texel = glsl_length(way) / scene->constants->face_side;
    const MapPoint found = find_in_cube(scene, group, point + normal * half_texel);
    return soft_shadow(&found, group->radius, dot(normal, unit_or(way, normal)), noise, scene->constants->spacing);
}

INLINE float group_visibility_in_air(const LitScene *scene, constant LightGroup *group, float3 point) {
    if (group->shadow < 0) return 1.0f;
    const MapPoint found = find_in_cube(scene, group, point);
    return lit_share(&found, (float2)(0.0f), found.texel);
}
