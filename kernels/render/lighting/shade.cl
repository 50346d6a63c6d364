// Lights the G-buffer, and lays the sky behind it and fog before it.

#include "kernels/render/lighting/fog.cl"
#include "kernels/render/lighting/reflectance.cl"
#include "kernels/render/lighting/sky.cl"

#define OCCLUSION_TAPS 14
#define REFLECTION_TAPS 10

// Ambient occlusion from the depth buffer, at every `spacing` pixels (after McGuire et al., 2011). It comes with the distance.
GROUP_KERNEL void find_occlusion(constant Lighting *view, global const float4 *restrict colors, global const float *restrict depths,
                                 global const uint4 *restrict surfaces, global float2 *restrict samples) {
    const int2 size = view->size, count = view->occlusion_size;
    const float radius = view->occlusion_radius;
    FOR_EACH_PIXEL(own, count) {
        const int2 at = own * view->spacing;
        const int index = PIXEL_INDEX(at, size);
        const float distance = distance_of(view, depths[index]);
        float hidden = 0.0f;
        if (colors[index].w > 0.0f) {
            const float2 place = convert_float2(at) + 0.5f;
            const float3 point = point_seen(view, place, distance), normal = unpacked_normal(surfaces[index].x);
            const float reach = fmin(radius * view->pixels_per_unit / w_at(view, distance), 0.15f * size.y);
            // The pattern repeats every four pixels, which the blur then takes out.
            const int turn = (own.x & 3) << 2 | (own.y & 3);
            FOR_DISC(offset, OCCLUSION_TAPS, spiral_start(turn * (1.0f / 16.0f))) {
                const float2 step = offset * (glsl_length(offset) * reach * (0.7f + (turn * 7 & 15) * 0.025f));
                const int2 other = clamp(convert_int2(place + step), (int2)(0), size - 1);
                const float found = distance_of(view, depths[PIXEL_INDEX(other, size)]);
                if (found > distance + radius) continue;
                const float3 way = point_seen(view, convert_float2(other) + 0.5f, found) - point;
                const float squared = dot(way, way) / (radius * radius);
                hidden += saturate(dot(way, normal) / radius * glsl_inversesqrt(squared + 1e-3f) - 0.12f) * saturate(1.5f - squared);
            }
        }
        samples[PIXEL_INDEX(own, count)] = (float2)(saturate(1.0f - hidden * (2.6f / OCCLUSION_TAPS)), distance);
    }
}

GROUP_KERNEL void blur_occlusion(constant Lighting *view, global const float2 *restrict samples, global float2 *restrict blurred) {
    const int2 count = view->occlusion_size;
    FOR_EACH_PIXEL(at, count) {
        const float distance = samples[PIXEL_INDEX(at, count)].y, nearness = 3.0f / view->occlusion_radius;
        float2 sum = 0.0f;
        for (int i = 0; i < 25; i++) {
            const int2 offset = (int2)(i % 5 - 2, i / 5 - 2), other = clamp(at + offset, (int2)(0), count - 1);
            const float2 sample = samples[PIXEL_INDEX(other, count)];
            const float weight = (abs(offset.x) == 2 ? 0.5f : 1.0f) * (abs(offset.y) == 2 ? 0.5f : 1.0f);
            sum += (float2)(sample.x, 1.0f) * (weight * saturate(1.0f - fabs(sample.y - distance) * nearness));
        }
        blurred[PIXEL_INDEX(at, count)] = (float2)(sum.x / sum.y, distance);
    }
}

// Of the four samples around a pixel, that of the most alike distance.
INLINE float occlusion_at(constant Lighting *view, global const float2 *samples, int2 at, float distance) {
    const int2 count = view->occlusion_size;
    if (count.x == 0) return 1.0f;
    float2 best = (float2)(1.0f, INFINITY);
    for (int i = 0; i < (view->spacing > 1 ? 4 : 1); i++) {
        const float2 sample = samples[PIXEL_INDEX(min((at + (int2)(i & 1, i >> 1)) / view->spacing, count - 1), count)];
        if (fabs(sample.y - distance) < best.y) best = (float2)(sample.x, fabs(sample.y - distance));
    }
    return best.x;
}

// The reflection is an image and then its mip levels.
INLINE sampler2D reflection_level(constant Lighting *view, global const float4 *levels, int level) {
    int2 size = view->reflection_size;
    for (; level > 0; level--, size = (size + 1) / 2) levels += size.x * size.y;
    return (sampler2D){levels, size, COLORS};
}

GROUP_KERNEL void halve_reflection(constant Lighting *view, int level, global float4 *levels) {
    const sampler2D from = reflection_level(view, levels, level - 1), to = reflection_level(view, levels, level);
    FOR_EACH_PIXEL(at, to.size) {
        float4 sum = 0.0f;
        for (int i = 0; i < 4; i++) {
            sum += glsl_texture(from, (convert_float2(at) + 0.125f + 0.75f * (float2)(i & 1, i >> 1)) / convert_float2(to.size));
        }
        ((global float4 *)to.texels)[PIXEL_INDEX(at, to.size)] = 0.25f * sum;
    }
}

// What a point of the mirror plane reflects, premultiplied. A rough floor smears it towards the camera.
INLINE float4 planar_reflection(constant Lighting *view, global const float4 *levels, const Reflectance *surface, float2 place, float3 point,
                                float distance, float noise) {
    const float3 normal = view->mirror.xyz, tilt = surface->normal - normal;
    if (view->reflection_size.x == 0 || dot(tilt, tilt) > 0.4f || fabs(dot(normal, point) + view->mirror.w) > 2e-3f * fabs(distance)) return 0.0f;
    const float2 size = convert_float2(view->size);
    // What is reflected counts as being this far beyond the floor.
    const float beyond = 0.35f * distance;
    const float2 along = (place_of(view, point + normal * (0.01f * distance)).xy - place) * (100.0f * beyond / distance);
    const float2 bent = (place_of(view, point + tilt * (0.01f * distance)).xy - place) * (100.0f * beyond / distance) - along * dot(tilt, surface->towards_camera);
    const float pixels = surface->alpha * beyond * view->pixels_per_unit / w_at(view, distance) * view->reflection_size.y / size.y;
    const float level = fmin(glsl_log2(fmax(pixels * fmax(surface->facing, 0.25f) * 2.0f, 1.0f)), REFLECTION_LEVELS - 1.001f);
    const sampler2D fine = reflection_level(view, levels, (int)level), coarse = reflection_level(view, levels, (int)level + 1);
    float4 sum = 0.0f;
    float total = 0.0f;
    const int taps = view->spacing > 1 ? REFLECTION_TAPS / 2 : REFLECTION_TAPS;
    for (int i = 0; i < taps; i++) {
        const float t = (i + noise) * (2.0f / taps) - 1.0f, weight = 1.0f - fabs(t);
        const float2 uv = (place + bent + along * (2.5f * surface->alpha * t * fabs(t))) / size;
        sum += weight * mix(glsl_texture(fine, uv), glsl_texture(coarse, uv), glsl_fract(level));
        total += weight;
    }
    return sum / total;
}

INLINE float3 background_light(const LitScene *scene, float3 ray) {
    constant Lighting *view = scene->constants;
    if (!view->has_sky) return environment_light(scene, ray, 0.0f);
    return view->environment_intensity * sky_light(&view->sky, ray, view->towards_sun, view->sun_color, true);
}

GROUP_KERNEL void shade_surfaces(LIGHTING_PARAMETERS, global const uint4 *restrict surfaces, global const float *restrict depths,
                                 global const float2 *restrict occlusion, global const float4 *restrict reflection, global float4 *restrict colors) {
    const LitScene scene = LIT_SCENE;
    FOR_EACH_PIXEL(at, lighting->size) {
        const int index = PIXEL_INDEX(at, lighting->size);
        const float2 place = convert_float2(at) + 0.5f;
        const float3 ray = ray_through(lighting, place);
        const float distance = distance_of(lighting, depths[index]);
        float4 color = colors[index];
        const float cover = color.w;
        if (cover > 0.0f) {
            const Surface surface = unpacked_surface(color.xyz, surfaces[index]);
            const Reflectance seen = reflectance_of(&surface, -ray);
            const float3 point = point_seen(lighting, place, distance);
            const float noise = gradient_noise(at), open = surface.openness * occlusion_at(lighting, occlusion, at, distance);
            // Light that bounces about a crevice fills it again, wholly if it is white.
            const float3 bounced = open / fmax(1.0f - surface.albedo * (1.0f - open), 1e-4f);
            float3 light = surface.emission + direct_light(&scene, &seen, point, open, noise);
            light += seen.diffuse * bounced * environment_light(&scene, surface.normal, 1.0f);
            if (surface.specular > 0.0f) {
                const float3 way = glsl_normalize(mix(glsl_reflect(ray, surface.normal), surface.normal, seen.alpha * seen.alpha));
                const float4 near = planar_reflection(lighting, reflection, &seen, place, point, distance, noise);
                light += seen.mirrored * (near.xyz + bounced * environment_light(&scene, way, surface.roughness) * (1.0f - saturate(near.w)));
            }
            color = (float4)(fmin(fmax(light, 0.0f), 6e4f), 1.0f) * cover;
        }
        if (lighting->shows_environment && cover < 1.0f) color += (float4)(background_light(&scene, ray), 1.0f) * (1.0f - cover);
        // Where a floor has faded away, the fog goes on behind it.
        Haze haze = haze_before(&scene, place, distance);
        if (cover > 0.0f && cover < 1.0f && lighting->fog_size.x > 0) {
            const Haze behind = haze_before(&scene, place, 1e30f);
            haze = (Haze){mix(behind.light, haze.light, cover), mix(behind.passed, haze.passed, cover)};
        }
        colors[index] = color * haze.passed + (float4)(haze.light, 1.0f - haze.passed);
    }
}
