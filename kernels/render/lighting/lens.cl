// Depth of field and motion blur of what is opaque. Each gathers the neighbours whose own blur reaches the pixel.

#include "kernels/render/lighting/scene.cl"
#include "kernels/render/lighting/surface.cl"

// As a share of the image's height.
#define WIDEST_BLUR 0.012f
#define LONGEST_MOTION 0.05f
#define PROBES 12
#define MOST_LENS_TAPS 40.0f
#define MOTION_TAPS 16

// The radius of the circle of confusion in pixels, which is negative in front of the focus. It is linear in the stored depth.
INLINE float confusion(constant Lighting *view, float stored) {
    const float widest = WIDEST_BLUR * view->size.y;
    return fmin(fmax(view->confusion_terms.x + view->confusion_terms.y * (1.0f - stored), -widest), widest);
}

INLINE int index_near(constant Lighting *view, int2 at, float2 offset) {
    return PIXEL_INDEX(clamp(convert_int2(convert_float2(at) + 0.5f + offset), (int2)(0), view->size - 1), view->size);
}

GROUP_KERNEL void blur_by_depth(constant Lighting *view, global const float4 *restrict colors, global const float *restrict depths,
                                global const uint4 *restrict surfaces, global float4 *restrict blurred) {
    FOR_EACH_PIXEL(at, view->size) {
        const int index = PIXEL_INDEX(at, view->size);
        const float2 start = spiral_start(gradient_noise(at));
        const float own = confusion(view, depths[index]);
        float radius = fabs(own);
        FOR_DISC(offset, PROBES / view->spacing, start) radius = fmax(radius, -confusion(view, depths[index_near(view, at, offset * WIDEST_BLUR * view->size.y)]));
        float4 sum = colors[index] * 1e-3f;
        float count = 1e-3f;
        const float taps = radius < 0.5f * view->spacing ? 0.0f : fmin(ceil(4.0f * radius / view->spacing), MOST_LENS_TAPS / view->spacing);
        FOR_DISC(offset, taps, start) {
            const int other = index_near(view, at, offset * radius);
            const float found = confusion(view, depths[other]);
            // What is behind cannot spread over what is sharper.
            const float reach = found > own ? fmin(fabs(found), 2.0f * fabs(own)) : fabs(found);
            // A smaller circle is the brighter for it.
            const float weight = saturate(reach - glsl_length(offset) * radius + 0.5f) * fmin(radius * radius / (found * found + 1e-6f), 16.0f);
            sum += colors[other] * weight;
            count += weight;
        }
        blurred[index] = sum / count;
    }
}

INLINE float2 motion_at(constant Lighting *view, global const float *depths, global const uint4 *surfaces, int index) {
    const float2 motion = depths[index] < 1.0f ? unpacked_pair(surfaces[index].w) / MOTION_STEPS : (float2)(0.0f);
    return motion * fmin(LONGEST_MOTION * view->size.y / fmax(glsl_length(motion), 1e-6f), 1.0f);
}

// The pixel is the mean, over the time that the shutter is open, of the nearest thing that was on it then.
GROUP_KERNEL void blur_by_motion(constant Lighting *view, global const float4 *restrict colors, global const float *restrict depths,
                                 global const uint4 *restrict surfaces, global float4 *restrict blurred) {
    FOR_EACH_PIXEL(at, view->size) {
        const int index = PIXEL_INDEX(at, view->size);
        const float noise = gradient_noise(at);
        const float2 own = motion_at(view, depths, surfaces, index);
        float2 fastest = own;
        FOR_DISC(offset, 4 * PROBES, spiral_start(noise)) {
            const float2 motion = motion_at(view, depths, surfaces, index_near(view, at, offset * glsl_length(offset) * 0.5f * LONGEST_MOTION * view->size.y));
            if (dot(motion, motion) > dot(fastest, fastest)) fastest = motion;
        }
        const float length = glsl_length(fastest);
        float4 sum = 0.0f;
        for (int i = 0; i < MOTION_TAPS && length >= 1.0f; i++) {
            const float time = (i + noise) / MOTION_TAPS - 0.5f;
            const int other = index_near(view, at, fastest * time);
            // Either the neighbour passes in front of the pixel, or the pixel's own surface has moved off it.
            const float2 mover = depths[other] < depths[index] ? motion_at(view, depths, surfaces, other) : own;
            sum += colors[dot(mover, fastest) > 0.5f * length * length ? other : index_near(view, at, own * time)];
        }
        blurred[index] = length >= 1.0f ? sum / MOTION_TAPS : colors[index];
    }
}
