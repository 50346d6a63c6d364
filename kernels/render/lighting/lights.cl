// The light that reaches a point from lamps and from particles.

#include "kernels/render/lighting/environment.cl"
#include "kernels/render/lighting/shadows.cl"

// Light, and the sum of the directions that it comes from, each weighted by its luminance.
typedef struct {
    float3 color;
    float3 direction;
} Incident;

// A lamp's light on what faces it, and the unit vector towards it.
INLINE Incident lamp_light(constant LightGroup *lamp, float3 point) {
    const float3 way = lamp->position - point, towards = unit_or(way, (float3)(0.0f, 1.0f, 0.0f));
    float share = 1.0f / fmax(dot(way, way), lamp->radius * lamp->radius);
    if (lamp->cos_spread > -1.0f) share *= smoothstep(lamp->cos_spread, mix(lamp->cos_spread, 1.0f, 0.5f), -dot(towards, lamp->direction));
    return (Incident){lamp->color * share, towards};
}

// The light of a system's particles on a surface with this `normal`, or with none of it turned away if `is_in_air`.
// `least_squared` is added to each squared distance.
INLINE Incident particle_light(const LitScene *scene, constant LightGroup *group, float3 point, float3 normal, bool is_in_air, float least_squared) {
    Incident sum = {(float3)(0.0f), (float3)(0.0f)};
    global const float4 *end = scene->particle_lights + 2 * group->end;
    for (global const float4 *light = scene->particle_lights + 2 * group->first; light < end; light += 2) {
        const float4 place = light[0], color = light[1];
        const float3 way = place.xyz - point;
        const float inverse = glsl_inversesqrt(way.x * way.x + way.y * way.y + way.z * way.z + place.w + least_squared);
        const float share = inverse * inverse * (is_in_air ? 1.0f : fmax(dot(way, normal) * inverse, 0.0f));
        sum.color += color.xyz * share;
        sum.direction += way * (color.w * share * inverse);
    }
    return sum;
}

// The light of a lamp or of a system's particles at a point in the air, on what would face each.
INLINE Incident group_light_in_air(const LitScene *scene, constant LightGroup *group, float3 point, float least_squared) {
    Incident light;
    if (group->end > group->first) {
        light = particle_light(scene, group, point, (float3)(0.0f), true, least_squared);
    } else {
        const float3 way = group->position - point;
        const float squared = fmax(dot(way, way), group->radius * group->radius);
        light = lamp_light(group, point);
        light.color *= squared / (squared + least_squared);
        light.direction *= luminance(light.color);
    }
    const float visible = group_visibility_in_air(scene, group, point);
    return (Incident){light.color * visible, light.direction * visible};
}

// The same for them all.
INLINE Incident local_light_in_air(const LitScene *scene, float3 point, float least_squared) {
    Incident sum = {(float3)(0.0f), (float3)(0.0f)};
    for (constant LightGroup *group = scene->groups; group < scene->groups + scene->constants->group_count; group++) {
        const Incident light = group_light_in_air(scene, group, point, least_squared);
        sum.color += light.color;
        sum.direction += light.direction;
    }
    return sum;
}
