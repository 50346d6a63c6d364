// The liquid's thickness, and its smooth surface.

#include "kernels/render/liquid/ellipsoids.cl"

// Thickness is summed in whole numbers, this many to a particle's diameter.
#define THICKNESS_UNITS 2048.0f
#define FILTER_PAIRS 12

// Adds each particle's volume as a smooth bump. `sums` has four planes: the thickness, and then for each channel how far
// the optical depth is from that of the system's own colour, which it seldom is.
GROUP_KERNEL void add_thickness(constant Lighting *view, LiquidLook look, uint count, uint stride, global const float4 *restrict sprites,
                                global const float *restrict depths, global int *restrict sums) {
    const int shrink = 2 * view->spacing, plane = look.halved.x * look.halved.y;
    FOR_EACH(index, count) {
        const float4 ball = sprites[(size_t)index * stride];
        const Projected seen = projected(view, ball.xyz, shrink);
        if (!(ball.w > 0.0f && is_ahead(view, &seen, ball.w))) continue;
        const float spacing = ball.w / SPACINGS_ACROSS, radius = clamp(0.55f * ball.w * seen.pixels_per_unit, 1.5f, 48.0f);
        const float width = spacing * seen.pixels_per_unit / radius;
        const float peak = 3.0f * M_1_PI_F * width * width * spacing / look.drop_size * THICKNESS_UNITS;
        const float3 tint = -glsl_log2(clamp(sprites[(size_t)index * stride + 1].xyz, 1e-4f, 1.0f)) * M_LN2_F - look.absorbance;
        const bool is_tinted = any(fabs(tint) > 4e-3f);
        const int4 box = pixels_within(seen.place, (float2)(radius), look.halved);
        for (int y = box.y; y <= box.w; y++) {
            for (int x = box.x; x <= box.z; x++) {
                const float2 place = (float2)(x, y) + 0.5f, off = (place - seen.place) / radius;
                const float inside = 1.0f - dot(off, off), units = peak * inside * inside;
                if (inside <= 0.0f || seen.distance - 0.5f * ball.w > solid_distance(view, depths, place * shrink)) continue;
                global int *sum = sums + y * look.halved.x + x;
                atomic_add(sum, (int)(units + 0.5f));
                if (!is_tinted) continue;
                atomic_add(sum + plane, (int)rint(units * tint.x));
                atomic_add(sum + 2 * plane, (int)rint(units * tint.y));
                atomic_add(sum + 3 * plane, (int)rint(units * tint.z));
            }
        }
    }
}

// Blurs the sums into what `body_at` reads.
GROUP_KERNEL void blur_thickness(LiquidLook look, global const int *restrict sums, global float4 *restrict bodies) {
    const int plane = look.halved.x * look.halved.y;
    FOR_EACH_PIXEL(at, look.halved) {
        float4 sum = 0.0f;
        for (int n = 0; n < 25; n++) {
            const int2 offset = (int2)(n % 5 - 2, n / 5 - 2);
            global const int *other = sums + PIXEL_INDEX(clamp(at + offset, (int2)(0), look.halved - 1), look.halved);
            if (other[0] == 0) continue;
            sum += convert_float4((int4)(other[plane], other[2 * plane], other[3 * plane], other[0])) * (float)((3 - abs(offset.x)) * (3 - abs(offset.y)));
        }
        sum *= look.drop_size / (81.0f * THICKNESS_UNITS);
        bodies[PIXEL_INDEX(at, look.halved)] = (float4)(fmax(sum.xyz + look.absorbance * sum.w, 0.0f) / look.clarity, sum.w);
    }
}

// Takes what is hidden out of the outline, and gives each pixel that is shown the nearest liquid that is left in it.
GROUP_KERNEL void find_surface(constant Lighting *view, LiquidLook look, global const float *restrict depths, global uint *restrict outline,
                               global float *restrict surface) {
    FOR_EACH_PIXEL(own, look.shown) {
        uint nearest = 0;
        for (int n = 0; n < view->spacing * view->spacing; n++) {
            const int index = PIXEL_INDEX(min(own * view->spacing + (int2)(n & 1, n >> 1), view->size - 1), view->size);
            if (outline[index] == 0) continue;
            if (distance_from_nearness(outline[index]) > distance_of(view, depths[index])) outline[index] = 0;
            nearest = max(nearest, outline[index]);
        }
        surface[PIXEL_INDEX(own, look.shown)] = nearest ? distance_from_nearness(nearest) : NO_LIQUID;
    }
}

// The narrow-range filter of Truong and Yuksel (2018), over a disc of up to `reach` diameters. It is narrower where the liquid is
// thin, which keeps drops round.
GROUP_KERNEL void filter_surface(constant Lighting *view, LiquidLook look, float reach, global const float4 *restrict bodies,
                                 global const float *restrict from, global float *restrict to) {
    FOR_EACH_PIXEL(at, look.shown) {
        const float middle = from[PIXEL_INDEX(at, look.shown)];
        float2 sum = (float2)(0.0f, 1.0f);
        if (middle != NO_LIQUID) {
            const float thickness = body_at(view, &look, bodies, (convert_float2(at) + 0.5f) * view->spacing).w;
            const float radius = reach * look.drop_size * clamp(0.15f + 0.8f * thickness / look.drop_size, 0.0f, 1.0f);
            const float pixels = fmin(radius * view->pixels_per_unit / (w_at(view, middle) * view->spacing), 0.1f * look.shown.y);
            FOR_DISC(offset, FILTER_PAIRS, spiral_start(reach)) {
                const int2 step = convert_int2(rint(offset * pixels));
                const float2 pair = (float2)(surface_at(&look, from, at + step), surface_at(&look, from, at - step));
                const float apart = radius * glsl_length(offset), range = look.drop_size + 3.0f * apart;
                float2 rise = select(pair - middle, (float2)(INFINITY), pair == NO_LIQUID);
                // What is in front is left out, with its opposite so that slopes keep their place.
                if (fmin(rise.x, rise.y) < -range) continue;
                // What is far behind counts as just behind, which rounds edges off.
                const float2 behind = fmax(-rise.yx, 0.0f) + 0.5f * apart;
                rise = select(rise, behind, rise > range);
                sum += (float2)(rise.x + rise.y, 2.0f) * (1.0f - 0.8f * dot(offset, offset));
            }
        }
        to[PIXEL_INDEX(at, look.shown)] = middle + sum.x / sum.y;
    }
}

INLINE float3 surface_point(constant Lighting *view, int2 at, float distance) {
    return point_seen(view, (convert_float2(at) + 0.5f) * view->spacing, distance);
}

// The slope of the distance over `step`. At an edge, that of the side which stays on the surface.
INLINE float surface_slope(const LiquidLook *look, global const float *surface, int2 at, int2 step, float middle, float pixel) {
    const float2 pair = (float2)(surface_at(look, surface, at + step), surface_at(look, surface, at - step));
    const float2 rise = select((pair - middle) * (float2)(1.0f, -1.0f), (float2)(INFINITY), pair == NO_LIQUID), size = fabs(rise);
    if (fmin(size.x, size.y) > 20.0f * pixel) return 0.0f;
    if (fmax(size.x, size.y) < 2.0f * fmin(size.x, size.y) + 2.0f * pixel) return 0.5f * (rise.x + rise.y);
    return size.x < size.y ? rise.x : rise.y;
}

// The normal, from the pixels so many `apart`. It faces the camera.
INLINE float3 surface_normal(constant Lighting *view, const LiquidLook *look, global const float *surface, int2 at, float middle, int apart) {
    const float2 place = (convert_float2(at) + 0.5f) * view->spacing;
    const float3 ray = ray_through(view, place), deeper = ray / dot(ray, view->forwards);
    const float w = w_at(view, middle) * view->spacing * apart, pixel = w / view->pixels_per_unit;
    const float3 right = view->from_image[0].xyz * w + deeper * surface_slope(look, surface, at, (int2)(apart, 0), middle, pixel);
    const float3 up = view->from_image[1].xyz * w + deeper * surface_slope(look, surface, at, (int2)(0, apart), middle, pixel);
    const float3 normal = unit_or(cross(right / pixel, up / pixel), -ray);
    return dot(normal, ray) > 0.0f ? -normal : normal;
}
