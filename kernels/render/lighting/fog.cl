// Height fog. What gets through it has a closed form, and what it scatters comes from a grid over the view (Wronski, 2014).

#include "kernels/render/lighting/environment.cl"

// What is behind fog shows as `passed` of itself, plus `light`.
typedef struct {
    float3 light;
    float passed;
} Haze;

// The integral of the relative density over height.
INLINE float fog_below(constant Lighting *view, float height) {
    const float above = height - view->fog_level;
    return above < 0.0f ? above : view->fog_falloff * (1.0f - glsl_exp(-above / view->fog_falloff));
}

INLINE float fog_transmittance(constant Lighting *view, float height, float3 ray, float length) {
    const float rise = ray.y * length, middle = fmax(height + 0.5f * rise - view->fog_level, 0.0f);
    const bool is_level = fabs(rise) < 0.02f * view->fog_falloff;
    const float mean = is_level ? glsl_exp(-middle / view->fog_falloff) : (fog_below(view, height + rise) - fog_below(view, height)) / rise;
    return glsl_exp(-view->fog_density * mean * length);
}

// Henyey and Greenstein's, as the share of a light's colour that fog shows where it is thick.
INLINE float fog_phase(constant Lighting *view, float cosine) {
    const float g = view->fog_anisotropy, base = 1.0f + g * g - 2.0f * g * cosine;
    return 0.25f * (1.0f - g * g) * glsl_inversesqrt(base) / base;
}

// Cells are thinner near the camera. Cell i ends at slice i + 1.
INLINE float distance_of_slice(constant Lighting *view, float slice) {
    const float share = slice / view->fog_size.z;
    return view->fog_reach * share * share;
}

INLINE float3 fog_ambient(const LitScene *scene, float3 ray) {
    return environment_light(scene, unit_or((float3)(ray.x, fmax(ray.y, 0.15f), ray.z), (float3)(0.0f, 1.0f, 0.0f)), 0.6f);
}

// Between the camera and what is `distance` in front of it, at `place` in the image.
INLINE Haze haze_before(const LitScene *scene, float2 place, float distance) {
    constant Lighting *view = scene->constants;
    if (view->fog_size.x == 0 || !(distance > 0.0f)) return (Haze){(float3)(0.0f), 1.0f};
    const float3 ray = ray_through(view, place);
    const float height = point_seen(view, place, 0.0f).y, slant = 1.0f / dot(ray, view->forwards);
    const float slice = glsl_sqrt(fmin(distance / view->fog_reach, 1.0f)) * view->fog_size.z;
    const float2 column = place / convert_float2(view->size) * convert_float2(view->fog_size.xy) - 0.5f;
    const Trilinear cells = trilinear((float3)(column, slice - 1.0f), view->fog_size);
    Haze haze = {INTERPOLATED(scene->fog, cells).xyz * fmin(slice, 1.0f), fog_transmittance(view, height, ray, fmin(distance, 1e12f) * slant)};
    if (distance > view->fog_reach) {
        const float3 light = fog_ambient(scene, ray) + view->sun_color * fog_phase(view, dot(ray, view->towards_sun));
        haze.light += view->fog_color * light * fmax(fog_transmittance(view, height, ray, view->fog_reach * slant) - haze.passed, 0.0f);
    }
    return haze;
}
