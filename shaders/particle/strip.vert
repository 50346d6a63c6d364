// The piece of a strip between one `Sprite` and the next, turned to face the camera.

#include "shaders/particle/vertex.glsl"

// Whether a joint's `streak` is the way across the strip, in place of the way along it.
uniform bool has_fixed_side;

struct Joint {
    vec4 place;
    vec4 color;
    vec4 streak;
    // For a material: the threshold of erosion, and how far along its textures it is.
    vec2 surface;
};

struct StripVertex {
    vec4 clip;
    // In world units: the offset from the spine, the radius of a hard strip with the same light, the drawn
    // radius, and the width of the fading edge.
    vec4 widths;
    vec4 color;
    float along;
    // From 0 at the head to 1 at the tip of its round cap.
    float cap;
    vec2 surface;
};

bool are_joined(Joint first, Joint next) {
    return next.streak.w > first.streak.w;
}

StripVertex strip_vertex(Joint first, Joint next, vec2 corner) {
    vec3 piece = next.place.xyz - first.place.xyz, outwards = towards_camera(first.place.xyz);
    vec3 own_side = direction_or(cross(outwards, piece), camera_right);
    vec3 first_side = direction_or(cross(outwards, first.streak.xyz), own_side);
    vec3 next_side = direction_or(cross(towards_camera(next.place.xyz), next.streak.xyz), own_side);
    // Where the strip doubles back, its two edges must not cross.
    if (dot(first_side, next_side) < 0.0) next_side = -next_side;
    bool is_fixed = HAS_TRANSFORM == 1 && has_fixed_side;
    if (is_fixed) {
        first_side = direction_or(first.streak.xyz, next.streak.xyz);
        next_side = direction_or(next.streak.xyz, first.streak.xyz);
    }

    bool is_next = corner.y > 0.0;
    vec4 joint = is_next ? next.place : first.place;
    // A strip that is too thin for the pixels is drawn wider and fainter, with the same light.
    float radius = 0.5 * joint.w, fade = OPAQUE == 1 || HAS_TEXTURE == 1 ? 0.0 : softness * radius;
    float wanted = radius - 0.5 * fade, edge = max(fade, NARROWEST_EDGE * pixel_at(joint.xyz));
    float drawn = max(wanted + 0.5 * edge, edge), cap = 0.0;
    vec4 widths = vec4(corner.x * drawn, wanted, drawn, edge);
    vec3 point = joint.xyz + (is_next ? next_side : first_side) * widths.x;
    if (HAS_TEXTURE == 0 && !is_fixed && first.streak.w == 0.0 && first.place.w > 0.0) {
        vec3 forwards = cross(outwards, own_side);
        float cap_length = 0.5 * first.place.w / growth;
        cap = is_next ? dot(piece, forwards) / cap_length : 1.0;
        if (!is_next) point += forwards * cap_length;
    }
    vec4 clip = times(to_clip, vec4(point, 1.0));
    return StripVertex(clip, widths, is_next ? next.color : first.color, is_next ? next.streak.w : first.streak.w, cap,
                       is_next ? next.surface : first.surface);
}

#ifndef IN_KERNEL
out vec4 strip_widths;
out float strip_along;
out float strip_cap;
out vec2 strip_surface;
out vec4 particle_color;

void main() {
    Joint first = Joint(place, color, streak, vec2(0.0)), next = Joint(next_place, next_color, next_streak, vec2(0.0));
#if HAS_MATERIAL
    first.surface = vec2(pose.z, dimensions.x);
    next.surface = vec2(next_pose.z, next_dimensions.x);
#endif
    gl_Position = NOWHERE;
    if (!are_joined(first, next)) return;
    pass_details();
    StripVertex vertex = strip_vertex(first, next, quad_corner(gl_VertexID));
    strip_widths = vertex.widths;
    strip_along = vertex.along;
    strip_cap = vertex.cap;
    strip_surface = vertex.surface;
    particle_color = vertex.color;
    gl_Position = vertex.clip;
}
#endif
