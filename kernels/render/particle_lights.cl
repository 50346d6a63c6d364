// Makes lights of a system's particles; see kernels/render/lighting/lights.cl.

#include "kernels/particle/appearance.cl"

// Of the particles that share a light, about this many stand for the rest.
#define MOST_LIGHT_SAMPLES 32

// Each of `count` lights takes the particles whose ids leave its number, so a particle keeps its light for life.
// It is at their middle, by luminance, and its radius is their spread.
GROUP_KERNEL void gather_lights(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, uint count, float3 intensity, uint first,
                                global float4 *restrict lights) {
    const System s = SYSTEM;
    const Ring window = *ring;
    const uint thinning = max(settings->capacity / count / MOST_LIGHT_SAMPLES, 1u), period = count * thinning;
    FOR_EACH(light, count) {
        float4 color = 0.0f;
        float3 middle = 0.0f;
        float spread = 0.0f;
        for (uint offset = (light + period - window.first_id % period) % period; offset < window.span; offset = add_sat(offset, period)) {
            const uint slot = slot_at(&s, window.first_slot, offset);
            const Particle p = load(&s, slot, window.first_id + offset, &clock);
            if (!is_alive(&p)) continue;
            const float4 own = color_of(&s, &p, slot, &clock);
            const float3 given = own.xyz * ((IS_PREMULTIPLIED ? 1.0f : own.w) * intensity * thinning), off = p.position - middle;
            const float weight = dot(given, (float3)(0.2126f, 0.7152f, 0.0722f)), radius = 0.25f * size_of(&s, &p);
            if (!(weight > 0.0f && weight + radius + dot(off, off) < INFINITY)) continue;
            // Welford's running mean and variance.
            color += (float4)(given, weight);
            middle += off * (weight / color.w);
            spread += weight * (dot(off, p.position - middle) + radius * radius);
        }
        lights[2 * (first + light)] = (float4)(middle, color.w > 0.0f ? fmax(spread / color.w, 1e-12f) : 1.0f);
        lights[2 * (first + light) + 1] = color;
    }
}
