// The light from all around, as equirectangular images in one buffer; see src/render/deferred/environment.rs.
//
// The sharp one is last. Before it is one for each fifth of roughness, and the roughest is also what a matte surface gets.

#include "kernels/render/lighting/scene.cl"

#define ROUGH_LEVELS 5
#define FINE_SIZE ((int2)(128, 64))
#define COARSE_SIZE ((int2)(64, 32))

// Level 1 is fine, and the rest are coarse. One past the last is the fine one at the coarse size.
INLINE int level_start(int level) {
    return level <= 1 ? 0 : FINE_SIZE.x * FINE_SIZE.y + (level - 2) * COARSE_SIZE.x * COARSE_SIZE.y;
}
#define SHARP_START level_start(ROUGH_LEVELS + 2)

// From the top left.
INLINE float3 direction_of(float2 uv) {
    const float around = 2.0f * M_PI_F * (uv.x - 0.5f), down = M_PI_F * uv.y;
    return (float3)(native_sin(around) * native_sin(down), native_cos(down), -native_cos(around) * native_sin(down));
}

// The arctangent to 1e-5 (Abramowitz and Stegun, 4.4.47), which the built-in one takes far longer over.
INLINE float angle_of(float y, float x) {
    const float t = fmin(fabs(x), fabs(y)) / fmax(fmax(fabs(x), fabs(y)), 1e-30f), q = t * t;
    float angle = t * (0.9998660f + q * (-0.3302995f + q * (0.1801410f + q * (-0.0851330f + q * 0.0208351f))));
    if (fabs(y) > fabs(x)) angle = M_PI_2_F - angle;
    return copysign(x < 0.0f ? M_PI_F - angle : angle, y);
}

INLINE float2 uv_of(constant Lighting *view, float3 way) {
    const float around = 0.5f + angle_of(way.x, -way.z) * (0.5f * M_1_PI_F) + view->environment_turns;
    return (float2)(glsl_fract(around), angle_of(glsl_length(way.xz), way.y) * M_1_PI_F);
}

INLINE float3 panorama_at(global const float4 *texels, int2 size, float2 uv) {
    const float2 last = convert_float2(size - 1), at = fmin(fmax(uv * convert_float2(size) + (float2)(0.5f, -0.5f), 0.0f), last + (float2)(1.5f, 0.0f));
    const int2 low = convert_int2(at);
    const float2 share = at - convert_float2(low);
    const int left = low.x > 0 ? low.x - 1 : size.x - 1, right = low.x < size.x ? low.x : 0;
    global const float4 *upper = texels + low.y * size.x, *lower = texels + min(low.y + 1, size.y - 1) * size.x;
    return mix(mix(upper[left], upper[right], share.x), mix(lower[left], lower[right], share.x), share.y).xyz;
}

INLINE float3 level_at(const LitScene *scene, int level, float2 uv) {
    if (level == 0) return panorama_at(scene->environment + SHARP_START, scene->constants->environment_size, uv);
    return panorama_at(scene->environment + level_start(level), level == 1 ? FINE_SIZE : COARSE_SIZE, uv);
}

// The mean light over a lobe of that `roughness` around `way`.
INLINE float3 environment_light(const LitScene *scene, float3 way, float roughness) {
    constant Lighting *view = scene->constants;
    if (view->environment_size.x == 0) return view->ambient * (0.75f + 0.25f * way.y);
    const float2 uv = uv_of(view, way);
    const int level = (int)(roughness * ROUGH_LEVELS);
    const float share = roughness * ROUGH_LEVELS - level;
    const float3 light = level_at(scene, level, uv);
    return view->environment_intensity * (share > 0.0f ? mix(light, level_at(scene, level + 1, uv), share) : light);
}
