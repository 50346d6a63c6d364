// Fits an ellipsoid to each particle's neighbours, so that sheets are thin and threads are whole (Yu and Turk, 2013).

#include "kernels/neighbours/search.cl"
#include "kernels/render/liquid/images.cl"

// The share of the way to its neighbours' middle that a particle is drawn at.
#define SMOOTHING 0.75f
// A lone drop's size, as a share of the others'.
#define DROP_SIZE 0.5f
// The longest axis, in radii.
#define LONGEST_AXIS 2.0f
// A particle with this many neighbours, evenly around it, cannot be seen.
#define BURIED_NEIGHBOURS 62

// Its middle, with a w of 1 if it is to be drawn, and its three half axes.
typedef struct {
    float4 middle;
    float4 axes[3];
} Ellipsoid;

// Hands the sprites to the neighbour grid. The dead come along, out of the way, so that the count needs no reading back.
GROUP_KERNEL void list_drops(uint count, uint stride, float apart, global const float4 *restrict sprites, global float4 *restrict positions,
                             global float4 *restrict streaks, global uint *restrict indices) {
    FOR_EACH(index, count) {
        global const float4 *sprite = sprites + (size_t)index * stride;
        const bool is_alive = sprite[0].w > 0.0f && all(fabs(sprite[0]) < 1e18f);
        const uint bits = scramble(index);
        const float3 aside = (convert_float3((uint3)(bits, bits >> 10, bits >> 20) & 1023u) + 1e5f) * apart;
        positions[index] = is_alive ? sprite[0] : (float4)(aside, 0.0f);
        streaks[index] = (float4)(sprite[2].xyz * sprite[2].w, 0.0f);
        indices[index] = index;
    }
}

// One of Jacobi's rotations, which clears the element `pq` of a symmetric matrix. `r` is the third axis.
INLINE void jacobi_rotate(float *pp, float *qq, float *pq, float *pr, float *qr, float3 *p, float3 *q) {
    if (fabs(*pq) < 1e-9f) return;
    const float theta = 0.5f * (*qq - *pp) / *pq, t = copysign(1.0f, theta) / (fabs(theta) + sqrt(theta * theta + 1.0f));
    const float c = rsqrt(t * t + 1.0f), s = t * c, old_pr = *pr;
    const float3 old_p = *p;
    *pp -= t * *pq, *qq += t * *pq, *pq = 0.0f;
    *pr = c * old_pr - s * *qr, *qr = s * old_pr + c * *qr;
    *p = c * old_p - s * *q, *q = s * old_p + c * *q;
}

// The eigenvalues and the eigenvectors of a symmetric matrix, from its diagonal and its xy, yz and zx.
INLINE float3 principal_axes(float3 diagonal, float3 mixed, float3 axes[3]) {
    float xx = diagonal.x, yy = diagonal.y, zz = diagonal.z, xy = mixed.x, yz = mixed.y, zx = mixed.z;
    axes[0] = (float3)(1.0f, 0.0f, 0.0f), axes[1] = axes[0].zxy, axes[2] = axes[0].yzx;
    for (int sweep = 0; sweep < 3; sweep++) {
        jacobi_rotate(&xx, &yy, &xy, &zx, &yz, axes, axes + 1);
        jacobi_rotate(&yy, &zz, &yz, &xy, &zx, axes + 1, axes + 2);
        jacobi_rotate(&zz, &xx, &zx, &yz, &xy, axes + 2, axes);
    }
    return (float3)(xx, yy, zz);
}

GROUP_KERNEL void fit_ellipsoids(LiquidLook look, Cells cells, global const uint *restrict starts, global const float4 *restrict positions,
                                 global const float4 *restrict streaks, global Ellipsoid *restrict ellipsoids) {
    FOR_EACH_POINT(i, cells.count) {
        const float4 own = positions[i];
        ellipsoids[i].middle.w = 0.0f;
        if (!(own.w > 0.0f)) continue;
        // Weighted sums, in units of the search's radius.
        float3 mean = 0.0f, squares = 0.0f, mixed = 0.0f;
        float total = 1.0f;
        uint neighbours = 0;
        bool is_truncated = false;
        const float per_radius = 1.0f / cells.radius;
        FOR_EACH_NEIGHBOUR(j, away, i, own.xyz, is_truncated, {
            const float3 to = -away * per_radius;
            const float squared = squared_length(to);
            const float weight = 1.0f - squared * glsl_sqrt(squared);
            mean += to * weight;
            squares += to * to * weight;
            mixed += to * to.yzx * weight;
            total += weight;
            neighbours++;
        })
        mean /= total;
        if (neighbours >= BURIED_NEIGHBOURS && squared_length(mean) < 0.04f * 0.04f && look.anisotropy > 1.0f) continue;

        // With few neighbours there is no shape to follow, and a drop is drawn out along its way.
        const float alone = 1.0f - smoothstep(1.0f, 5.0f, total);
        const float3 streak = streaks[i].xyz * (alone * 0.2f / own.w);
        float3 axes[3];
        const float3 variances = principal_axes(squares / total - mean * mean + streak * streak + 0.02f * alone + 1e-4f,
                                                mixed / total - mean * mean.yzx + streak * streak.yzx, axes);
        // The paper scales by the variances themselves, which roughens a calm surface.
        float3 radii = glsl_pow(fmax(variances, 1e-6f), (float3)(0.75f));
        radii = fmax(radii, fmax(radii.x, fmax(radii.y, radii.z)) / look.anisotropy);
        radii = fmin(radii / cbrt(radii.x * radii.y * radii.z) * mix(1.0f, DROP_SIZE, alone), LONGEST_AXIS) * (0.5f * own.w);
        const Ellipsoid fitted = {(float4)(own.xyz + mean * (SMOOTHING * cells.radius), 1.0f),
                                  {(float4)(axes[0] * radii.x, 0.0f), (float4)(axes[1] * radii.y, 0.0f), (float4)(axes[2] * radii.z, 0.0f)}};
        ellipsoids[i] = fitted;
    }
}

// Whole numbers that are larger for what is nearer, and never 0.
INLINE uint nearness_of(float distance) {
    return signbit(distance) ? as_uint(distance) : ~as_uint(distance) & 0x7FFFFFFFu;
}

INLINE float distance_from_nearness(uint nearness) {
    return as_float(nearness >> 31 ? nearness : ~nearness & 0x7FFFFFFFu);
}

// Keeps the nearest ellipsoid at each pixel of the view. Each is shared by LANES work-items, and seen along the ray through its middle.
GROUP_KERNEL void draw_ellipsoids(constant Lighting *view, uint count, global const Ellipsoid *restrict ellipsoids, global uint *outline) {
    FOR_EACH(item, count * LANES) {
        global const Ellipsoid *own = ellipsoids + item / LANES;
        if (own->middle.w == 0.0f) continue;
        const float3 a = own->axes[0].xyz, b = own->axes[1].xyz, c = own->axes[2].xyz;
        const float3 squared = (float3)(dot(a, a), dot(b, b), dot(c, c));
        const Projected seen = projected(view, own->middle.xyz, 1);
        if (!is_ahead(view, &seen, glsl_sqrt(fmax(squared.x, fmax(squared.y, squared.z))))) continue;
        const float3 ray = ray_through(view, seen.place), deeper = ray / dot(ray, view->forwards);
        const float w = w_at(view, seen.distance);
        // A pixel to the right, a pixel up and a unit of distance, where the ellipsoid is a unit ball.
#define IN_BALL(v) ((float3)(dot(a, v), dot(b, v), dot(c, v)) / squared)
        const float3 right = IN_BALL(view->from_image[0].xyz * w), up = IN_BALL(view->from_image[1].xyz * w), along = IN_BALL(deeper);
        const float per_length = glsl_inversesqrt(dot(along, along));
        const float3 way = along * per_length, across = cross(up, way), over = cross(way, right);
        const int4 box = pixels_within(seen.place, (float2)(glsl_length(across), glsl_length(over)) / fabs(dot(right, across)), view->size);
        for (int y = box.y + item % LANES / LANES_ACROSS; y <= box.w; y += LANES / LANES_ACROSS) {
            for (int x = box.x + item % LANES_ACROSS; x <= box.z; x += LANES_ACROSS) {
                const float3 from = right * (x + 0.5f - seen.place.x) + up * (y + 0.5f - seen.place.y);
                const float ahead = dot(from, way), inside = 1.0f - dot(from, from) + ahead * ahead;
                if (!(inside > 0.0f)) continue;
                const uint nearness = nearness_of(seen.distance - (ahead + glsl_sqrt(inside)) * per_length);
                global uint *pixel = outline + y * view->size.x + x;
                if (nearness > *pixel) atomic_max(pixel, nearness);
            }
        }
    }
}
