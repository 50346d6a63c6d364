// What every lit kernel reads: the view, the lights, and what earlier passes have made of them; see src/render/deferred.
//
// A light's colour is what a white, matte surface that faces it shows, so reflectances here are pi times the usual ones.

#include "generated/LightGroup.h"
#include "generated/Lighting.h"
#include "kernels/common/glsl.cl"
#include "kernels/render/pixels.cl"

typedef struct {
    constant Lighting *constants;
    constant LightGroup *groups;
    // For each light of a particle, its place and squared radius, and then its colour.
    global const float4 *particle_lights;
    global const float *shadow_map;
    // The optical depth towards the sun, of what is not opaque.
    global const float *opacity;
    global const float4 *environment;
    // The light that fog scatters towards the camera, up to each cell of the view.
    global const float4 *fog;
} LitScene;

#define LIGHTING_PARAMETERS                                                                                          \
    constant Lighting *lighting, constant LightGroup *light_groups, global const float4 *restrict particle_lights,    \
        global const float *restrict shadow_map, global const float *restrict opacity_volume,                         \
        global const float4 *restrict environment, global const float4 *restrict fog_volume
#define LIT_SCENE {lighting, light_groups, particle_lights, shadow_map, opacity_volume, environment, fog_volume}

INLINE float saturate(float x) {
    return fmin(fmax(x, 0.0f), 1.0f);
}

INLINE float luminance(float3 color) {
    return dot(color, (float3)(0.2126f, 0.7152f, 0.0722f));
}

INLINE float3 unit_or(float3 v, float3 fallback) {
    const float squared = dot(v, v);
    return squared > 1e-30f ? v * glsl_inversesqrt(squared) : fallback;
}

INLINE float4 mapped(constant float4 *columns, float3 point) {
    return columns[0] * point.x + columns[1] * point.y + columns[2] * point.z + columns[3];
}

// How far in front of the camera a value of the depth buffer is.
INLINE float distance_of(constant Lighting *view, float stored) {
    const float z = 2.0f * stored - 1.0f;
    const float4 terms = view->depth_terms;
    return stored >= 1.0f ? 1e30f : (terms.y - z * terms.w) / (z * terms.z - terms.x);
}

// The clip-space w at a distance.
INLINE float w_at(constant Lighting *view, float distance) {
    return view->depth_terms.z * distance + view->depth_terms.w;
}

// The point of the world that is `distance` in front of the camera, at `place` in the image.
INLINE float3 point_seen(constant Lighting *view, float2 place, float distance) {
    return mapped(view->from_image, (float3)(place * w_at(view, distance), distance)).xyz;
}

// The unit vector from the camera through `place` in the image.
INLINE float3 ray_through(constant Lighting *view, float2 place) {
    const float2 slope = place * view->depth_terms.z;
    return glsl_normalize(view->from_image[0].xyz * slope.x + view->from_image[1].xyz * slope.y + view->from_image[2].xyz);
}

// A point's place in the image, and its distance.
INLINE float3 place_of(constant Lighting *view, float3 point) {
    const float3 seen = mapped(view->to_image, point).xyz;
    return (float3)(seen.xy / fmax(w_at(view, seen.z), 1e-20f), seen.z);
}

// A number in [0, 1) that differs as much as it can between neighbouring pixels (Jimenez, 2014).
INLINE float gradient_noise(int2 at) {
    return glsl_fract(52.9829189f * glsl_fract(dot(convert_float2(at), (float2)(0.06711056f, 0.00583715f))));
}

// Vogel's spiral fills a disc evenly. It starts from any unit vector, and this turns that to the next sample's direction.
INLINE float2 next_in_spiral(float2 way) {
    return way * -0.7373689f + (float2)(-way.y, way.x) * 0.6754903f;
}

INLINE float2 spiral_start(float noise) {
    return (float2)(native_cos(2.0f * M_PI_F * noise), native_sin(2.0f * M_PI_F * noise));
}

// Runs a statement for `count` offsets that fill the unit disc.
#define FOR_DISC(offset, count, start)                                                                         \
    for (float2 way_ = (start), tap_ = (float2)(0.5f, 1.0f / (count)); tap_.x < (count); way_ = next_in_spiral(way_), tap_.x += 1.0f) \
        for (float2 offset = way_ * glsl_sqrt(tap_.x * tap_.y), once_ = (float2)(0.0f); once_.x == 0.0f; once_.x = 1.0f)

// The corners and the shares of a trilinear sample at `at`, where cell i has its value at i.
typedef struct {
    int first;
    int3 next;
    float3 share;
} Trilinear;

INLINE Trilinear trilinear(float3 at, int3 size) {
    at = fmin(fmax(at, 0.0f), convert_float3(size - 1));
    const int3 low = convert_int3(at), stride = (int3)(1, size.x, size.x * size.y);
    return (Trilinear){low.x + low.y * stride.y + low.z * stride.z, (min(low + 1, size - 1) - low) * stride, at - convert_float3(low)};
}

#define ALONG_ROW(cells, t, index) mix((cells)[index], (cells)[(index) + (t).next.x], (t).share.x)
#define IN_SLICE(cells, t, index) mix(ALONG_ROW(cells, t, index), ALONG_ROW(cells, t, (index) + (t).next.y), (t).share.y)
#define INTERPOLATED(cells, t) mix(IN_SLICE(cells, t, (t).first), IN_SLICE(cells, t, (t).first + (t).next.z), (t).share.z)
