// glTF's metallic-roughness model: Lambert under a GGX lobe, with the light that bounces between facets put back
// (Fdez-Aguera, 2019), so that white keeps all the light that it gets.

#include "kernels/render/lighting/lights.cl"
#include "kernels/render/lighting/surface.cl"

// A surface as it is seen from one direction.
typedef struct {
    float3 normal;
    float3 towards_camera;
    float facing;
    // Fresnel's reflectance along the normal.
    float3 head_on;
    float specular;
    float alpha;
    // The shares of even light that go into the lobe, and all around.
    float3 mirrored;
    float3 diffuse;
} Reflectance;

INLINE Reflectance reflectance_of(const Surface *surface, float3 towards_camera) {
    const float facing = clamp(dot(surface->normal, towards_camera), 1e-3f, 1.0f), roughness = surface->roughness;
    const float3 head_on = mix((float3)(0.04f), surface->albedo, surface->metallic);
    // The lobe's integral is a scale and a bias on that (Karis, 2014).
    const float4 fit = roughness * (float4)(-1.0f, -0.0275f, -0.572f, 0.022f) + (float4)(1.0f, 0.0425f, 1.04f, -0.04f);
    const float2 terms = (float2)(-1.04f, 1.04f) * (fmin(fit.x * fit.x, glsl_exp2(-9.28f * facing)) * fit.x + fit.y) + fit.zw;
    const float lost = 1.0f - terms.x - terms.y;
    const float3 once = fmax(head_on * terms.x + terms.y, 0.0f) * surface->specular, mean = head_on + (1.0f - head_on) * (1.0f / 21.0f);
    const float3 again = lost * once * mean / (1.0f - mean * lost);
    const float3 diffuse = again + surface->albedo * (1.0f - surface->metallic) * (1.0f - once - again);
    return (Reflectance){surface->normal, towards_camera, facing, head_on, surface->specular, roughness * roughness, once, diffuse};
}

// The share of the light that has landed on it, from a source of this angular radius, that reaches the camera.
INLINE float3 reflected_share(const Reflectance *surface, float3 towards_light, float radius) {
    if (surface->specular == 0.0f) return surface->diffuse;
    const float3 halfway = unit_or(towards_light + surface->towards_camera, surface->normal);
    const float lit = saturate(dot(surface->normal, towards_light)), aligned = saturate(dot(surface->normal, halfway));
    // A wide light spreads the highlight as roughness would.
    const float alpha = fmin(glsl_sqrt(surface->alpha * surface->alpha + 0.25f * radius * radius + 1e-5f), 1.0f);
    const float peak = alpha / (1.0f + aligned * aligned * (alpha * alpha - 1.0f));
    const float visibility = 0.5f / mix(2.0f * lit * surface->facing, lit + surface->facing, alpha);
    const float grazing = 1.0f - saturate(dot(halfway, towards_light)), squared = grazing * grazing;
    return surface->diffuse + mix(surface->head_on, (float3)(1.0f), squared * squared * grazing) * (surface->specular * peak * peak * visibility);
}

// What the sun, lamps and particles give. `openness` dims the particles that cast no shadow.
INLINE float3 direct_light(const LitScene *scene, const Reflectance *surface, float3 point, float openness, float noise) {
    constant Lighting *view = scene->constants;
    const float3 normal = surface->normal;
    float3 sum = 0.0f;
    const float sunny = dot(normal, view->towards_sun);
    if (sunny > 0.0f && luminance(view->sun_color) > 0.0f) {
        sum = view->sun_color * reflected_share(surface, view->towards_sun, view->sun_tangent) * (sunny * sun_visibility(scene, point, normal, noise));
    }
    for (constant LightGroup *group = scene->groups; group < scene->groups + view->group_count; group++) {
        Incident light;
        float radius;
        if (group->end > group->first) {
            light = particle_light(scene, group, point, normal, false, 0.0f);
            // They shine as one light, which is as wide as their directions are spread.
            const float directed = glsl_length(light.direction) / fmax(luminance(light.color), 1e-20f);
            radius = glsl_sqrt(2.0f * saturate(1.0f - directed));
            light = (Incident){light.color * (group->shadow < 0 ? openness : 1.0f), unit_or(light.direction, normal)};
        } else {
            light = lamp_light(group, point);
            light.color *= fmax(dot(normal, light.direction), 0.0f);
            radius = group->radius / fmax(glsl_distance(group->position, point), group->radius);
        }
        if (luminance(light.color) > 1e-5f) {
            sum += light.color * reflected_share(surface, light.direction, radius) * group_visibility(scene, group, point, normal, noise);
        }
    }
    return sum;
}
