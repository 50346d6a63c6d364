// A rectangle in the world, turned as `facing` says.

#include "shaders/particle/vertex.glsl"

uniform float aspect;

struct Billboard {
    bool is_drawn;
    vec3 centre;
    vec3 half_width;
    vec3 half_height;
    // What those two are multiplied by, for the rectangle that is drawn.
    vec2 widening;
    // How far the quad reaches past that rectangle, whose sides are at 1.
    vec2 extent;
    float edge;
    float faintness;
};

Billboard billboard_of(vec4 place, vec4 color, vec4 streak, vec4 pose, vec4 dimensions) {
    vec3 centre = place.xyz, outwards = towards_camera(centre), right = camera_right, up = camera_up;
    if (HAS_TRANSFORM == 1) {
        right = turned_by(streak, vec3(1.0, 0.0, 0.0));
        up = turned_by(streak, vec3(0.0, 1.0, 0.0));
    } else if (FACES_VELOCITY == 1) {
        vec3 seen = outwards * dot(streak.xyz, outwards) - streak.xyz;
        up = direction_or(seen, camera_up);
        right = cross(up, outwards);
        float stretching = length(seen) * streak.w / place.w;
        centre -= seen * (0.5 * streak.w);
        up *= 1.0 + stretching;
        // The streak does not grow with the size, so the width makes up for it.
        right *= (1.0 + growth * stretching) / (1.0 + stretching);
    } else if (FACES_UPRIGHT == 1) {
        up = axis;
        right = direction_or(cross(axis, outwards), camera_right);
    } else if (FACES_FLAT == 1) {
        right = across(axis);
        up = cross(axis, right);
    }
    float c = cos(pose.x), s = sin(pose.x);
    vec3 half_width = (right * c + up * s) * (0.5 * place.w * aspect);
    vec3 half_height = (up * c - right * s) * (0.5 * place.w);
    bool has_area = place.w > 0.0;
    if (HAS_TRANSFORM == 1) {
        half_width = right * (0.5 * dimensions.x);
        half_height = up * (0.5 * dimensions.y);
        has_area = dimensions.x * dimensions.y > 0.0;
    }

    // A billboard that is too small for the pixels is drawn larger and fainter, with the same light.
    vec2 radii = vec2(length(half_width), length(half_height)) / max(pixel_at(centre), 1e-6 * place.w);
    vec2 drawn = max(radii, NARROWEST_EDGE), widening = drawn / radii, extent = vec2(1.0);
    float faintness = 1.0 / (widening.x * widening.y);
    float edge = OPAQUE == 1 ? 1e-4 : max(softness, NARROWEST_EDGE / min(drawn.x, drawn.y));
    if (OPAQUE == 0 && HAS_TEXTURE == 1) {
        // Room for the border to fade over a pixel.
        extent = 1.0 + 1.0 / drawn;
    } else if (OPAQUE == 0) {
        widening *= sqrt(disc_coverage(softness) / disc_coverage(edge));
    }
    return Billboard(has_area && can_show(color), centre, half_width, half_height, widening, extent, edge, faintness);
}

#ifndef IN_KERNEL
// From -1 to 1 across the rectangle.
out vec2 billboard_point;
flat out float billboard_edge;
flat out vec4 particle_color;
flat out float faintness;
#if HAS_LIGHT_DIRECTION
flat out vec3 billboard_light;
#endif

void main() {
    Billboard billboard = billboard_of(place, color, streak, pose, dimensions);
    gl_Position = NOWHERE;
    if (!billboard.is_drawn) return;
    pass_details();
#if HAS_LIGHT_DIRECTION
    billboard_light = light_direction.xyz;
#endif
    particle_color = color;
    faintness = billboard.faintness;
    billboard_edge = billboard.edge;
    billboard_point = quad_corner(gl_VertexID) * billboard.extent;
    vec2 reach = billboard_point * billboard.widening;
    gl_Position = to_clip * vec4(billboard.centre + billboard.half_width * reach.x + billboard.half_height * reach.y, 1.0);
}
#endif
