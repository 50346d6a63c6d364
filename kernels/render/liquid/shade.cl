// Lights the surface: refraction, absorption by Beer's law, caustics, and Fresnel's reflection of the scene and its lights.

#include "kernels/render/lighting/fog.cl"
#include "kernels/render/lighting/reflectance.cl"
#include "kernels/render/liquid/surface.cl"

#define REFRACTIVE_INDEX 1.33f
#define REFLECTION_STEPS 16
#define PHOTON_UNITS 256.0f
// The share of the light that a `clarity` of liquid scatters.
#define TURBIDITY 0.16f

// Adds a photon to the four pixels around where it lands.
INLINE void add_photon(constant Lighting *view, const LiquidLook *look, float3 point, global uint *counts) {
    const float2 at = projected(view, point, 2 * view->spacing).place - 0.5f;
    if (!(at.x >= 0.0f && at.y >= 0.0f && at.x < look->halved.x - 1 && at.y < look->halved.y - 1)) return;
    const float2 share = glsl_fract(at);
    for (int n = 0; n < 4; n++) {
        const float weight = (n & 1 ? share.x : 1.0f - share.x) * (n & 2 ? share.y : 1.0f - share.y);
        atomic_add(counts + 2 * PIXEL_INDEX(convert_int2(at) + (int2)(n & 1, n >> 1), look->halved), (uint)(weight * PHOTON_UNITS + 0.5f));
    }
}

// Each pixel of the surface bends the sun to the bottom twice: as it is, and as it would be with no ripples. The ratio of the two
// counts is the caustic, whatever parts of the surface are out of sight.
GROUP_KERNEL void trace_caustics(constant Lighting *view, LiquidLook look, global const float *restrict surface,
                                 global const float4 *restrict bodies, global uint *restrict counts) {
    FOR_EACH_PIXEL(at, look.shown) {
        const float distance = surface[PIXEL_INDEX(at, look.shown)];
        if (distance == NO_LIQUID) continue;
        const float2 place = (convert_float2(at) + 0.5f) * view->spacing;
        const float pixels = look.drop_size * view->pixels_per_unit / (w_at(view, distance) * view->spacing);
        const float3 calm = surface_normal(view, &look, surface, at, distance, (int)clamp(3.0f * pixels, 2.0f, 200.0f));
        const float depth = -dot(ray_through(view, place), calm) * body_at(view, &look, bodies, place).w;
        if (depth < look.drop_size || dot(calm, view->towards_sun) < 0.1f) continue;
        const float3 rippled = surface_normal(view, &look, surface, at, distance, (int)clamp(0.2f * pixels, 1.0f, 20.0f));
        const float3 point = surface_point(view, at, distance);
        for (int n = 0; n < 2; n++) {
            const float3 way = glsl_refract(-view->towards_sun, n ? calm : rippled, 1.0f / REFRACTIVE_INDEX);
            add_photon(view, &look, point + way * (depth / fmax(-dot(way, calm), 0.3f)), counts + n);
        }
    }
}

// What the sunlight on the bottom is multiplied by.
INLINE float caustic_at(constant Lighting *view, const LiquidLook *look, global const uint2 *counts, float2 place) {
    const float2 at = place / (2 * view->spacing) - 0.5f;
    float2 sum = 2.0f * PHOTON_UNITS;
    for (int n = 0; n < 16; n++) {
        const int2 other = glsl_ivec2(floor(at)) + (int2)(n & 3, n >> 2) - 1;
        const float2 weights = 1.0f - 0.5f * fabs(convert_float2(other) - at);
        sum += convert_float2(counts[PIXEL_INDEX(clamp(other, (int2)(0), look->halved - 1), look->halved)]) * (weights.x * weights.y);
    }
    return clamp(sum.x / sum.y, 0.3f, 4.0f);
}

// What a mirrored ray meets on the screen, premultiplied by how sure that is.
INLINE float4 reflected_solid(constant Lighting *view, sampler2D behind, global const float *depths, float3 point, float3 way, float stride) {
    float before = 0.0f;
    for (int n = 0; n < REFLECTION_STEPS; n++, stride *= 1.3f) {
        point += way * stride;
        const float3 seen = place_of(view, point);
        const float2 uv = seen.xy / convert_float2(view->size);
        const float margin = 0.5f - fmax(fabs(uv.x - 0.5f), fabs(uv.y - 0.5f));
        if (!(margin > 0.0f)) break;
        const float sunk = seen.z - solid_distance(view, depths, seen.xy);
        if (sunk > 0.0f && sunk < 2.0f * stride) {
            const float2 met = place_of(view, point - way * (stride * saturate(sunk / (sunk - before)))).xy / convert_float2(view->size);
            return glsl_texture(behind, met) * (smoothstep(0.0f, 0.05f, margin) * fmin(0.25f * (REFLECTION_STEPS - n), 1.0f));
        }
        before = fmin(sunk, 0.0f);
    }
    return 0.0f;
}

// The light from every side on what scatters evenly.
INLINE float3 light_in_liquid(const LitScene *scene, float3 point, float least_squared) {
    return environment_light(scene, (float3)(0.0f, 1.0f, 0.0f), 1.0f)
        + 0.6f * (scene->constants->sun_color * sun_visibility_in_air(scene, point) + local_light_in_air(scene, point, least_squared).color);
}

// `place` moved by `offset`, which eases off towards the border. Beyond that, the last pixels would smear.
INLINE float2 within_image(constant Lighting *view, float2 place, float2 offset) {
    const float2 room = fmax(select(convert_float2(view->size) - place, place, offset < 0.0f), 0.5f), share = offset / room;
    return place + offset * rsqrt(1.0f + share * share);
}

GROUP_KERNEL void shade_liquid_surface(LIGHTING_PARAMETERS, LiquidLook look, global const float *restrict surface, global const float4 *restrict bodies,
                                       global const uint2 *restrict photons, global const float *restrict depths,
                                       global const float4 *restrict colors, global float4 *restrict shaded) {
    const LitScene scene = LIT_SCENE;
    const sampler2D behind = {colors, lighting->size, COLORS};
    FOR_EACH_PIXEL(at, look.shown) {
        const float distance = surface[PIXEL_INDEX(at, look.shown)];
        if (distance == NO_LIQUID) continue;
        const float2 place = (convert_float2(at) + 0.5f) * lighting->spacing;
        const float3 ray = ray_through(lighting, place), point = surface_point(lighting, at, distance);
        const float3 normal = surface_normal(lighting, &look, surface, at, distance, 1);
        const float4 body = body_at(lighting, &look, bodies, place);
        const float grazing = saturate(1.0f + dot(ray, normal)), noise = gradient_noise(at);

        // The bent ray is followed through the liquid and some way on, which makes lenses of drops and streams. It is bent less
        // where it would show something that is in front.
        const float in_air = clamp(solid_distance(lighting, depths, place) - distance - 1.3f * body.w, 0.0f, 6.0f * look.drop_size);
        const float3 bend = glsl_refract(ray, normal, 1.0f / REFRACTIVE_INDEX) - ray;
        float2 through = place;
        for (float share = 1.0f; share > 0.2f; share *= 0.5f) {
            const float3 reached = point + ray * body.w + bend * (share * (fmin(0.7f * body.w, 10.0f * look.drop_size) + in_air));
            const float2 tried = within_image(lighting, place, place_of(lighting, reached).xy - place);
            if (solid_distance(lighting, depths, tried) < distance) continue;
            through = tried;
            break;
        }
        const float4 seen = glsl_texture(behind, through / convert_float2(lighting->size));
        // The fog before the liquid is in what was seen already, and goes back on at the end.
        const Haze haze = haze_before(&scene, place, distance);
        float3 passed = fmax(seen.xyz + look.backdrop * (1.0f - saturate(seen.w)) - haze.light, 0.0f) / fmax(haze.passed, 1e-3f);
        const float3 bottom = point_seen(lighting, through, fmin(solid_distance(lighting, depths, through), distance + 2.0f * body.w));
        const float sun = luminance(lighting->sun_color) * sun_visibility_in_air(&scene, bottom + lighting->towards_sun * (0.5f * look.drop_size));
        const float sunny = sun / (sun + luminance(environment_light(&scene, (float3)(0.0f, 1.0f, 0.0f), 1.0f)) + 1e-6f);
        passed *= mix(1.0f, caustic_at(lighting, &look, photons, through), sunny * saturate(1.0f - in_air / (3.0f * look.drop_size)));

        // Near the outline of a drop or a stream, the far side mirrors the surroundings, and spreads the sun.
        const float rim = smoothstep(0.1f, 0.6f, grazing) * saturate(in_air / (3.0f * look.drop_size)) * (1.0f - smoothstep(2.0f, 8.0f, body.w / look.drop_size));
        if (rim > 0.0f) {
            const float3 onward = unit_or(ray + 3.5f * bend, ray);
            const float glint = 1.5f * smoothstep(0.5f, 1.0f, dot(onward, lighting->towards_sun)) * sun_visibility_in_air(&scene, point);
            passed = mix(passed, environment_light(&scene, onward, 0.0f) + lighting->sun_color * glint, 0.6f * rim);
        }

        const float murk = 1.0f - glsl_exp(-TURBIDITY * body.w / look.clarity);
        const float3 tint = glsl_exp(-body.xyz * fmin(1.3f * look.clarity / fmax(body.w, 1e-20f), 1.0f));
        const float3 scattered = 0.5f * tint * light_in_liquid(&scene, point + ray * fmin(0.3f * body.w, look.clarity), look.drop_size * look.drop_size);
        const float3 inner = mix(passed * glsl_exp(-body.xyz), scattered, murk);

        const float3 bounce = glsl_reflect(ray, normal);
        const float4 solid = reflected_solid(lighting, behind, depths, point, bounce, 0.5f * look.drop_size);
        const float3 mirrored = solid.xyz + environment_light(&scene, bounce, 0.0f) * (1.0f - saturate(solid.w));
        const Surface film = {(float3)(0.0f), normal, (float3)(0.0f), look.roughness, 0.0f, 0.5f, 1.0f, (float2)(0.0f)};
        const Reflectance highlights = reflectance_of(&film, -ray);
        const float squared = grazing * grazing, fresnel = 0.02f + 0.98f * squared * squared * grazing;
        const float3 light = mix(inner, mirrored, fresnel) + fmin(direct_light(&scene, &highlights, point, 1.0f, noise), 40.0f);
        shaded[PIXEL_INDEX(at, look.shown)] = (float4)(fmin(fmax(light * haze.passed + haze.light, 0.0f), 6e4f), 1.0f);
    }
}
