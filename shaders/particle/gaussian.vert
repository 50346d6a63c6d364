// A 3D Gaussian, projected with the Jacobian at its centre (Zwicker et al., 2001).

#include "shaders/particle/vertex.glsl"
#include "shaders/post/tone.glsl"

uniform bool may_blend_in_srgb;

// The variance that each gains on the screen, in square pixels, as in training.
#define LOW_PASS 0.3
// Beyond this much of the view's half width, the projection's slope is held.
#define GUARD_BAND 1.3

struct Gaussian {
    bool is_drawn;
    // In clip space.
    vec4 centre;
    // The inverse of the covariance on the screen: xx, xy and yy.
    vec3 conic;
    // The pixels along x and y within which its alpha is at least 1/255.
    vec2 reach;
    vec4 color;
};

// Where `axis` of an ellipsoid that is turned by the quaternion `pose` points on the screen, in pixels.
vec2 projected_axis(vec4 centre, vec4 pose, vec3 own_axis) {
    vec3 turned = own_axis + 2.0 * cross(pose.xyz, cross(pose.xyz, own_axis) + pose.w * own_axis);
    vec4 change = times(to_clip, vec4(turned, 0.0));
    vec2 slope = clamp(centre.xy / centre.w, -GUARD_BAND, GUARD_BAND);
    return (change.xy - slope * change.w) * picture_size * (0.5 / centre.w);
}

Gaussian gaussian_of(vec4 place, vec4 color, vec4 streak, vec4 pose) {
    vec4 centre = times(to_clip, vec4(place.xyz, 1.0));
    vec2 a = projected_axis(centre, pose, vec3(streak.x, 0.0, 0.0));
    vec2 b = projected_axis(centre, pose, vec3(0.0, streak.y, 0.0));
    vec2 c = projected_axis(centre, pose, vec3(0.0, 0.0, streak.z));
    vec2 variance = a * a + b * b + c * c + LOW_PASS;
    float covariance = a.x * a.y + b.x * b.y + c.x * c.y;
    float determinant = variance.x * variance.y - covariance * covariance;
    // In standard deviations, squared.
    float visible = 1.3862944 * log2(max(255.0 * color.a, 1.0));
    bool is_drawn = place.w > 0.0 && visible > 0.0 && determinant > 0.0 && abs(centre.z) <= centre.w;
    vec3 blended = may_blend_in_srgb ? to_srgb(color.rgb) : color.rgb;
    return Gaussian(is_drawn, centre, vec3(variance.y, -covariance, variance.x) / determinant, sqrt(visible * variance), vec4(blended, color.a));
}

#ifndef IN_KERNEL
// In pixels from the centre.
out vec2 gaussian_offset;
flat out vec3 gaussian_conic;
flat out vec4 particle_color;

void main() {
    Gaussian gaussian = gaussian_of(place, color, streak, pose);
    gl_Position = NOWHERE;
    if (!gaussian.is_drawn) return;
    gaussian_conic = gaussian.conic;
    particle_color = gaussian.color;
    gaussian_offset = quad_corner(gl_VertexID) * gaussian.reach;
    gl_Position = vec4(gaussian.centre.xy + gaussian_offset * 2.0 / picture_size * gaussian.centre.w, gaussian.centre.zw);
}
#endif
