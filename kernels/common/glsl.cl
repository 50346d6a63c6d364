// GLSL's types and functions, for the files of shaders/ that kernels include; see src/compile/variant/glsl.rs.
//
// The translator calls a function or a constructor `glsl_NAME` if this file has one of that name.

#include "kernels/common/launch.cl"

#define OVERLOAD INLINE __attribute__((overloadable))
#define EACH_FLOAT_TYPE(X) X(float, int) X(float2, int2) X(float3, int3) X(float4, int4)

typedef float2 vec2;
typedef float3 vec3;
typedef float4 vec4;
typedef int2 ivec2;
typedef int3 ivec3;
// Columns of four, so that sums and multiples are a vector's.
typedef float16 mat3;
typedef float16 mat4;

OVERLOAD vec2 glsl_vec2(float x) { return (vec2)(x); }
OVERLOAD vec2 glsl_vec2(ivec2 v) { return convert_float2(v); }
OVERLOAD vec3 glsl_vec3(float x) { return (vec3)(x); }
OVERLOAD vec3 glsl_vec3(ivec3 v) { return convert_float3(v); }
OVERLOAD vec4 glsl_vec4(float x) { return (vec4)(x); }
OVERLOAD ivec2 glsl_ivec2(int x) { return (ivec2)(x); }
// The bounds keep a wild coordinate defined, and it is clamped to a texture later.
OVERLOAD ivec2 glsl_ivec2(vec2 v) { return convert_int2(fmin(fmax(v, -1e9f), 1e9f)); }

OVERLOAD mat3 glsl_mat3(vec3 x, vec3 y, vec3 z) { return (mat3)(x, 0.0f, y, 0.0f, z, 0.0f, (vec4)(0.0f)); }
OVERLOAD mat3 glsl_mat3(float a, float b, float c, float d, float e, float f, float g, float h, float i) {
    return glsl_mat3((vec3)(a, b, c), (vec3)(d, e, f), (vec3)(g, h, i));
}
OVERLOAD mat3 glsl_mat3(float x) { return glsl_mat3(x, 0.0f, 0.0f, 0.0f, x, 0.0f, 0.0f, 0.0f, x); }

OVERLOAD vec4 glsl_times(mat4 m, vec4 v) { return m.s0123 * v.x + m.s4567 * v.y + m.s89ab * v.z + m.scdef * v.w; }
OVERLOAD vec3 glsl_times(mat3 m, vec3 v) { return m.s012 * v.x + m.s456 * v.y + m.s89a * v.z; }
OVERLOAD vec3 glsl_times(vec3 v, mat3 m) { return (vec3)(dot(v, m.s012), dot(v, m.s456), dot(v, m.s89a)); }
OVERLOAD mat4 glsl_times(mat4 a, mat4 b) {
    return (mat4)(glsl_times(a, b.s0123), glsl_times(a, b.s4567), glsl_times(a, b.s89ab), glsl_times(a, b.scdef));
}

#if GROUP > 1
#define glsl_exp2(x) native_exp2(x)
#define glsl_log2(x) native_log2(x)
#define glsl_sqrt(x) native_sqrt(x)
#define glsl_inversesqrt(x) native_rsqrt(x)
#else
// A CPU's own are calls that are exact to the last bit. These are series, to about 3e-6.
// Rounding goes through the bits, since fast math would cancel a sum and a difference.
#define POWERS_OF_TWO(T, I)                                                                                   \
    OVERLOAD T glsl_exp2(T x) {                                                                               \
        const float rounder = 12582912.0f;                                                                    \
        x = x > -126.0f ? x : (T)(-126.0f);                                                                   \
        x = x < 127.0f ? x : (T)(127.0f);                                                                     \
        I whole = as_##I(x + rounder) - as_int(rounder);                                                      \
        T r = (x - convert_##T(whole)) * M_LN2_F;                                                             \
        T series = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120)))));      \
        return series * as_##T((whole + 127) << 23);                                                          \
    }                                                                                                         \
    OVERLOAD T glsl_log2(T x) {                                                                               \
        I exponent = (as_##I(x) - as_int(M_SQRT1_2_F)) >> 23;                                                 \
        T mantissa = as_##T(as_##I(x) - exponent * (1 << 23)), s = (mantissa - 1.0f) / (mantissa + 1.0f), q = s * s; \
        return convert_##T(exponent) + 2.0f * M_LOG2E_F * s * (1.0f + q * (1.0f / 3 + q * (0.2f + q * (1.0f / 7)))); \
    }
EACH_FLOAT_TYPE(POWERS_OF_TWO)
POWERS_OF_TWO(float8, int8)
#define glsl_sqrt(x) sqrt(x)
#define glsl_inversesqrt(x) (1.0f / sqrt(x))
#endif

#define COMMON_FUNCTIONS(T, I)                                                 \
    OVERLOAD T glsl_pow(T x, T y) { return glsl_exp2(y * glsl_log2(x)); }      \
    OVERLOAD T glsl_fract(T x) { return x - floor(x); }                        \
    OVERLOAD float glsl_length(T v) { return glsl_sqrt(dot(v, v)); }           \
    OVERLOAD T glsl_normalize(T v) { return v * glsl_inversesqrt(dot(v, v)); }
EACH_FLOAT_TYPE(COMMON_FUNCTIONS)

#define glsl_abs(x) fabs(x)
#define glsl_exp(x) glsl_exp2((x) * M_LOG2E_F)
#define glsl_distance(a, b) glsl_length((a) - (b))
#define glsl_lessThan(a, b) isless(a, b)
#define glsl_lessThanEqual(a, b) islessequal(a, b)

INLINE vec3 glsl_reflect(vec3 ray, vec3 normal) {
    return ray - 2.0f * dot(normal, ray) * normal;
}

// Snell's law. `ratio` is of the refractive indices.
INLINE vec3 glsl_refract(vec3 ray, vec3 normal, float ratio) {
    float cosine = dot(normal, ray), squared = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
    return squared < 0.0f ? (vec3)(0.0f) : ratio * ray - (ratio * cosine + glsl_sqrt(squared)) * normal;
}

// Textures are buffers, clamped to their edges. Depths are not filtered.
typedef enum { COLORS, HALF_COLORS, DEPTHS } TexelKind;
typedef struct {
    global const void *texels;
    int2 size;
    TexelKind kind;
} sampler2D;
typedef struct {
    global const half *texels;
    int3 size;
} sampler3D;

OVERLOAD ivec2 glsl_textureSize(sampler2D image, int level) { return image.size; }
OVERLOAD ivec3 glsl_textureSize(sampler3D image, int level) { return image.size; }

INLINE vec4 glsl_texelFetch(sampler2D image, ivec2 at, int level) {
    size_t index = (size_t)at.y * image.size.x + at.x;
    if (image.kind == DEPTHS) return (vec4)(((global const float *)image.texels)[index]);
    if (image.kind == HALF_COLORS) return vload_half4(index, (global const half *)image.texels);
    return ((global const float4 *)image.texels)[index];
}

OVERLOAD vec4 glsl_textureLod(sampler2D image, vec2 uv, float level) {
    float2 size = convert_float2(image.size), at = fmin(fmax(uv * size - 0.5f, 0.0f), size - 1.0f);
    if (image.kind == DEPTHS) return glsl_texelFetch(image, convert_int2(at + 0.5f), 0);
    int2 low = convert_int2(at), high = min(low + 1, image.size - 1);
    float2 share = at - convert_float2(low);
    return mix(mix(glsl_texelFetch(image, low, 0), glsl_texelFetch(image, (int2)(high.x, low.y), 0), share.x),
               mix(glsl_texelFetch(image, (int2)(low.x, high.y), 0), glsl_texelFetch(image, high, 0), share.x), share.y);
}

OVERLOAD vec4 glsl_textureLod(sampler3D image, vec3 uvw, float level) {
    float3 size = convert_float3(image.size), at = fmin(fmax(uvw * size - 0.5f, 0.0f), size - 1.0f);
    int3 low = convert_int3(at), stride = (int3)(1, image.size.x, image.size.x * image.size.y);
    int3 next = (min(low + 1, image.size - 1) - low) * stride;
    float3 share = at - convert_float3(low);
    int first = low.x + low.y * stride.y + low.z * stride.z;
#define ALONG_X(index) mix(vload_half4(index, image.texels), vload_half4(index + next.x, image.texels), share.x)
    return mix(mix(ALONG_X(first), ALONG_X(first + next.y), share.y),
               mix(ALONG_X(first + next.z), ALONG_X(first + next.y + next.z), share.y), share.z);
}

#define glsl_texture(image, uv) glsl_textureLod(image, uv, 0.0f)
