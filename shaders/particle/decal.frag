// A deferred decal: the depth of what is opaque gives a point, whose place in a box gives the texture's.

#include "shaders/particle/material.glsl"

// From a pixel's place times w, and its distance, to the world.
uniform mat4 from_image;

vec3 in_decal_box(vec4 to_x, vec4 to_y, vec4 to_z, vec4 in_image) {
    vec4 point = times(from_image, in_image);
    return vec3(dot(to_x, point), dot(to_y, point), dot(to_z, point));
}

// `depth` is that of the pixel at `centre`, and `edge` the softness of an ellipse that has no texture.
ParticleSample decal_sample(vec4 to_x, vec4 to_y, vec4 to_z, vec2 centre, float depth, float edge, vec4 pose, vec4 color) {
    if (depth >= 1.0) return missed_sample();
    float away = depth_of(depth), w = depth_terms.z * away + depth_terms.w;
    vec3 point = in_decal_box(to_x, to_y, to_z, vec4(centre * w, away, 1.0));
    if (!(max(abs(point.x), max(abs(point.y), abs(point.z))) < 1.0)) return missed_sample();

    // Derivatives are taken in the decal's own plane, since depths jump at the edges of things.
    vec3 ray = in_decal_box(to_x, to_y, to_z, vec4(centre * depth_terms.z, 1.0, 0.0));
    vec3 right = in_decal_box(to_x, to_y, to_z, vec4(w, 0.0, 0.0, 0.0)), up = in_decal_box(to_x, to_y, to_z, vec4(0.0, w, 0.0, 0.0));
    vec2 slide = ray.xy * (ray.z / max(ray.z * ray.z, 1e-20)), uv = 0.5 + 0.5 * point.xy;
    vec2 dx = 0.5 * (right.xy - slide * right.z), dy = 0.5 * (up.xy - slide * up.z);
    SurfacePoint at = SurfacePoint(uv, uv, dx, dy, rounded_normal(point.xy, dx, dy), pose);
    float shape = HAS_TEXTURE == 1 ? 1.0 : 1.0 - smoothstep(1.0 - max(edge, 1e-4), 1.0, length(point.xy));
    return finished_sample(material_sample(at, shape, color), uv, 1.0 - smoothstep(0.5, 1.0, abs(point.z)), depth);
}

#ifndef IN_KERNEL
uniform sampler2D scene_depth;

flat in vec4 decal_to_x;
flat in vec4 decal_to_y;
flat in vec4 decal_to_z;
flat in float decal_edge;
flat in vec4 particle_color;

ParticleSample sample_particle() {
    float depth = texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r;
    ParticleSample seen = decal_sample(decal_to_x, decal_to_y, decal_to_z, gl_FragCoord.xy, depth, decal_edge, particle_state, particle_color);
    if (seen.weight < 0.0) discard;
    return seen;
}
#endif
