// Draws spray, foam and bubbles as small white discs, and lays the liquid and them over the view.
//
// They add up as optical depth, with the mean of their lights, so their order does not matter.

#include "kernels/render/liquid/shade.cl"

#define WHITEWATER_UNITS 1024.0f
// The seconds before its end in which a particle fades.
#define FADE_SECONDS 0.25f

// `sums` has the light and then the optical depth of each pixel that is shown.
GROUP_KERNEL void add_whitewater(LIGHTING_PARAMETERS, LiquidLook look, uint count, float size, global const float4 *restrict particles,
                                 global const float *restrict surface, global const float4 *restrict bodies,
                                 global const float *restrict depths, global uint *restrict sums) {
    const LitScene scene = LIT_SCENE;
    FOR_EACH(index, count) {
        const float4 particle = particles[2 * index];
        const Projected seen = projected(lighting, particle.xyz, lighting->spacing);
        if (!(particle.w > 0.0f && is_ahead(lighting, &seen, look.drop_size))) continue;
        const float2 place = seen.place * lighting->spacing;
        if (seen.distance > solid_distance(lighting, depths, place) + size) continue;
        // Most are small, and a few are large.
        const float chance = (scramble(index) >> 8) * 0x1p-24f, cube = chance * chance * chance;
        const float true_radius = 0.5f * size * (0.8f + 1.4f * cube * cube) * seen.pixels_per_unit, radius = clamp(1.3f * true_radius, 1.2f, 12.0f);
        const int4 box = pixels_within(seen.place, (float2)(radius), look.shown);
        if (box.x > box.z || box.y > box.w) continue;

        float depth = 1.1f * fmin(true_radius * true_radius / (radius * radius), 1.0f) * saturate(particle.w / FADE_SECONDS);
        float3 light = 0.9f * light_in_liquid(&scene, particle.xyz + lighting->towards_sun * look.drop_size, look.drop_size * look.drop_size);
        const float front = surface_at(&look, surface, glsl_ivec2(seen.place));
        if (front != NO_LIQUID && seen.distance > front) {
            const float4 body = body_at(lighting, &look, bodies, place);
            const float under = clamp(seen.distance - front - look.drop_size, 0.0f, body.w);
            light *= glsl_exp(-1.5f * body.xyz * (under / fmax(body.w, 1e-20f)));
            depth *= mix(1.0f, 0.4f, saturate(under / look.drop_size)) * glsl_exp(-under / look.clarity);
        }
        const Haze haze = haze_before(&scene, place, seen.distance);
        const float4 units = (float4)(fmin(light * haze.passed + haze.light, 64.0f), 1.0f) * (depth * WHITEWATER_UNITS);
        for (int y = box.y; y <= box.w; y++) {
            for (int x = box.x; x <= box.z; x++) {
                const float2 off = ((float2)(x, y) + 0.5f - seen.place) / radius;
                const uint4 own = convert_uint4(units * fmax(1.0f - dot(off, off), 0.0f) + 0.5f);
                if (own.w == 0) continue;
                global uint *sum = sums + 4 * (y * look.shown.x + x);
                atomic_add(sum, own.x), atomic_add(sum + 1, own.y), atomic_add(sum + 2, own.z), atomic_add(sum + 3, own.w);
            }
        }
    }
}

GROUP_KERNEL void composite_liquid(constant Lighting *view, LiquidLook look, global const uint *restrict outline, global const float4 *restrict shaded,
                                   uint has_whitewater, global const uint4 *restrict whitewater, global float4 *restrict colors) {
    FOR_EACH_PIXEL(at, view->size) {
        const int index = PIXEL_INDEX(at, view->size), shown = PIXEL_INDEX(at / view->spacing, look.shown);
        if (outline[index]) colors[index] = shaded[shown];
        if (!has_whitewater || whitewater[shown].w == 0) continue;
        const float4 sum = convert_float4(whitewater[shown]);
        colors[index] = mix(sum / sum.w, colors[index], glsl_exp(-sum.w / WHITEWATER_UNITS));
    }
}
