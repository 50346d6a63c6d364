// A texture, or a soft ellipse.

#include "shaders/particle/material.glsl"

// The share of a pixel that is within the rectangle.
float billboard_coverage(vec2 point, vec2 dx, vec2 dy) {
    vec2 inside = clamp(0.5 + (1.0 - abs(point)) / max(abs(dx) + abs(dy), 1e-9), 0.0, 1.0);
    return inside.x * inside.y;
}

float ellipse_mask(vec2 point, float edge) {
    return 1.0 - smoothstep(1.0 - edge, 1.0, length(point));
}

// `point` runs from -1 to 1 across the rectangle, and changes by `dx` and `dy` from one pixel to the next.
// A lit sprite is brighter where its normal is along `light`.
ParticleSample billboard_sample(vec2 point, vec2 dx, vec2 dy, float edge, vec4 pose, vec3 light, vec4 color, float weight, float depth) {
    vec2 uv = 0.5 + 0.5 * point;
    if (HAS_TEXTURE == 1) weight *= billboard_coverage(point, dx, dy);
    if (HAS_MATERIAL == 1) {
        vec2 inside = clamp(uv, 0.0, 1.0);
        SurfacePoint at = SurfacePoint(inside, inside, 0.5 * dx, 0.5 * dy, rounded_normal(point, dx, dy), pose);
        if (HAS_LIGHT_DIRECTION == 1) {
            color = vec4(color.rgb * max(1.0 + dot(normal_texels.x > 0.0 ? mapped_normal(at) : at.normal, light), 0.0), color.a);
        }
        return finished_sample(material_sample(at, HAS_TEXTURE == 1 ? 1.0 : ellipse_mask(point, edge), color), uv, weight, depth);
    }
    if (HAS_TEXTURE == 1) return ParticleSample(color, flipbook_at(uv, 0.5 * dx, 0.5 * dy, pose.y), uv, weight, depth);
    return ParticleSample(color, vec4(ellipse_mask(point, edge)), uv, weight, depth);
}

#ifndef IN_KERNEL
in vec2 billboard_point;
flat in float billboard_edge;
flat in vec4 particle_color;
flat in float faintness;
#if HAS_LIGHT_DIRECTION
flat in vec3 billboard_light;
#else
const vec3 billboard_light = vec3(0.0);
#endif

ParticleSample sample_particle() {
    vec4 pose = vec4(particle_state.x, flipbook_frame, particle_state.zw);
    return billboard_sample(billboard_point, dFdx(billboard_point), dFdy(billboard_point), billboard_edge, pose, billboard_light,
                            particle_color, faintness, gl_FragCoord.z);
}
#endif
