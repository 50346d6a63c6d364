// Gives each sprite the light at its place, the fog before it, and the blur of the lens and the shutter.

#include "generated/SpriteLighting.h"
#include "kernels/render/lighting/fog.cl"
#include "kernels/render/lighting/lights.cl"

#define SUN_TAPS 6

// A sprite scatters as a ball does that is lit all around the side that faces the light, so it shows half of it on average.
INLINE Incident light_on_sprite(const LitScene *scene, float4 place) {
    constant Lighting *view = scene->constants;
    const float3 up = (float3)(0.0f, 1.0f, 0.0f), back = -view->forwards;
    const float3 aside = unit_or(cross(view->towards_sun, up), (float3)(1.0f, 0.0f, 0.0f)), over = cross(aside, view->towards_sun);
    float sunny = 0.0f;
    FOR_DISC(offset, SUN_TAPS, (float2)(1.0f, 0.0f)) {
        sunny += sun_visibility_in_air(scene, place.xyz + (aside * offset.x + over * offset.y + view->towards_sun) * (0.25f * place.w));
    }
    const float3 sun = view->sun_color * (sunny / SUN_TAPS);
    const Incident near = local_light_in_air(scene, place.xyz, 0.0625f * place.w * place.w);
    const float3 above = environment_light(scene, up, 1.0f), below = environment_light(scene, -up, 1.0f);
    const float3 ambient = 0.25f * (above + below) + 0.5f * environment_light(scene, back, 1.0f);
    return (Incident){0.5f * (sun + near.color) + ambient, 0.5f * (view->towards_sun * luminance(sun) + near.direction + up * luminance(above - below))};
}

GROUP_KERNEL void light_sprites(LIGHTING_PARAMETERS, SpriteLighting keys, global float4 *restrict sprites) {
    const LitScene scene = LIT_SCENE;
    FOR_EACH(index, keys.count) {
        global float4 *sprite = sprites + (size_t)index * keys.stride;
        const float4 place = sprite[0];
        float4 color = sprite[1];
        if (!(place.w > 0.0f)) continue;
        if (keys.is_lit) {
            const Incident light = light_on_sprite(&scene, place);
            // What is brighter than white glows.
            const float3 albedo = fmin(color.xyz, 1.0f), lit = albedo * light.color;
            color.xyz += lit - albedo;
            const float3 direction = light.direction * (luminance(lit) / fmax(luminance(light.color) * luminance(color.xyz), 1e-20f));
            if (keys.direction_field) sprite[keys.direction_field] = (float4)(dot(direction, lighting->right), dot(direction, lighting->up), -dot(direction, lighting->forwards), 0.0f);
        }
        const float3 seen = place_of(lighting, place.xyz);
        float share = 1.0f;
        if (keys.is_round || keys.is_strip) {
            const float blur = lighting->aperture * fabs(seen.z - lighting->focus) / lighting->focus;
            const float size = glsl_sqrt(place.w * place.w + blur * blur);
            share = place.w / size;
            sprite[0].w = size;
            if (keys.is_round) {
                // A streak fades along its length, and so has the light of 0.64 of that.
                const float speed = 0.64f * glsl_length(sprite[2].xyz), seconds = fmax(sprite[2].w, lighting->shutter);
                share *= (place.w + speed * sprite[2].w) / (size + speed * seconds);
                sprite[2].w = seconds;
            }
        }
        const Haze haze = haze_before(&scene, seen.xy, keys.takes_fog ? seen.z : 0.0f);
        // What covers the fog behind it has to show that before it. Anything else just fades.
        if (keys.covers) color.xyz = color.xyz * haze.passed + haze.light * (keys.is_premultiplied ? color.w : 1.0f);
        else share *= haze.passed;
        sprite[1] = keys.is_premultiplied ? color * share : (float4)(color.xyz, color.w * share);
    }
}
