// A liquid under physical lighting; see src/render/modes/liquid/physical.rs.
//
// Its outline has the view's size, its surface the size that is shown, and its thickness and caustics half of that. Particles
// reach them through integer atomics, which give the same result in any order.

#include "generated/LiquidLook.h"
#include "kernels/render/lighting/scene.cl"

// A particle of the default size is this many spacings across.
#define SPACINGS_ACROSS 1.7f

// In place of a distance.
#define NO_LIQUID 0.0f

// Where a point is in an image that has a pixel for so many of the view's, its distance, and the pixels in a world unit there.
typedef struct {
    float2 place;
    float distance;
    float pixels_per_unit;
} Projected;

INLINE Projected projected(constant Lighting *view, float3 point, int shrink) {
    const float3 seen = place_of(view, point);
    return (Projected){seen.xy / shrink, seen.z, view->pixels_per_unit / (w_at(view, seen.z) * shrink)};
}

// Whether a ball is wholly beyond the camera. NaN is not.
INLINE bool is_ahead(constant Lighting *view, const Projected *ball, float radius) {
    return w_at(view, ball->distance - 2.0f * radius) > 0.0f && fabs(ball->place.x) + fabs(ball->place.y) < 1e8f;
}

// The first and the last pixel whose middles are within `reach` of `place`.
INLINE int4 pixels_within(float2 place, float2 reach, int2 size) {
    const float2 last = convert_float2(size - 1);
    return convert_int4((float4)(clamp(ceil(place - reach - 0.5f), (float2)(0.0f), last + 1.0f), clamp(floor(place + reach - 0.5f), (float2)(-1.0f), last)));
}

// The distance of what is opaque at a place in the view.
INLINE float solid_distance(constant Lighting *view, global const float *depths, float2 place) {
    return distance_of(view, depths[PIXEL_INDEX(clamp(glsl_ivec2(place), (int2)(0), view->size - 1), view->size)]);
}

// The distance of the surface at a pixel, which is clamped to the image.
INLINE float surface_at(const LiquidLook *look, global const float *surface, int2 at) {
    return surface[PIXEL_INDEX(clamp(at, (int2)(0), look->shown - 1), look->shown)];
}

// The optical depth in each channel and the thickness, at a place in the view.
INLINE float4 body_at(constant Lighting *view, const LiquidLook *look, global const float4 *bodies, float2 place) {
    const sampler2D image = {bodies, look->halved, COLORS};
    return glsl_texture(image, place / convert_float2(2 * view->spacing * look->halved));
}
