// Lights a liquid's smooth surface: refraction, absorption by Beer's law, and Fresnel reflection.

#include "shaders/common/backdrop.glsl"
#include "shaders/common/lighting.glsl"

uniform sampler2D front;
uniform sampler2D thicknesses;
uniform sampler2D behind;
uniform sampler2D scene_depth;
uniform float clarity;
uniform float drop_size;

const float REFRACTIVE_INDEX = 1.33;
const int MIRROR_STEPS = 14;

// The surface at a pixel, along the camera's right, up and back.
vec3 point_at(ivec2 at) {
    float depth = texelFetch(front, clamp(at, ivec2(0), textureSize(front, 0) - 1), 0).a;
    vec2 pixels = vec2(at) + 0.5 - 0.5 * picture_size;
    return vec3(pixels * (depth_terms.z * depth + depth_terms.w) / pixels_per_unit, -depth);
}

// At an edge, the side that stays on the surface.
vec3 tangent(ivec2 at, ivec2 way, vec3 point) {
    vec3 ahead = point_at(at + way) - point, back = point - point_at(at - way);
    float least = min(length(ahead), length(back));
    if (least > 0.5 * -point.z) return vec3(vec2(way), 0.0);
    if (max(length(ahead), length(back)) < 3.0 * least) return ahead + back;
    return length(ahead) == least ? ahead : back;
}

// In pixels from the picture's corner.
vec2 pixel_of(vec3 point) {
    return 0.5 * picture_size + point.xy * pixels_per_unit / max(depth_terms.w - depth_terms.z * point.z, 1e-20);
}

// How far the surface stands out from a ring around it, as a share of the ring's radius.
float bulge_at(vec2 pixel, float radius) {
    vec3 middle = point_at(ivec2(pixel));
    if (middle.z == 0.0) return 0.0;
    float pixels = max(radius * pixels_per_unit / (depth_terms.w - depth_terms.z * middle.z), 1.0), sum = 0.0;
    for (int i = 0; i < 4; i++) {
        ivec2 way = ivec2(round(pixels * vec2(cos(0.7854 * float(i)), sin(0.7854 * float(i)))));
        float ahead = point_at(ivec2(pixel) + way).z, back = point_at(ivec2(pixel) - way).z;
        // Where there is no liquid, the surface has fallen away.
        sum += ahead == 0.0 || back == 0.0 ? 0.2 : clamp((middle.z - 0.5 * (ahead + back)) / radius, -0.2, 0.2);
    }
    return 0.25 * sum;
}

// A sky with bright clouds, whose edges show the shape of waves, and the light as a soft disc.
vec3 sky(vec3 direction) {
    vec3 waves = sin(vec3(9.0, 8.0, 7.0) * direction + 1.2 * sin(5.0 * direction.zxy));
    float clouds = smoothstep(0.3, 1.8, waves.x + waves.y + waves.z) * smoothstep(0.35, 0.85, direction.y);
    float facing = max(dot(direction, towards_light), 1e-6);
    return ambient_color * (0.25 + 1.25 * smoothstep(0.1, 1.0, direction.y) + 18.0 * surface_gloss * clouds)
        + light_color * surface_gloss * (400.0 * pow(facing, 400.0) + 10.0 * pow(facing, 20.0));
}

// The solid that a mirrored ray meets on the screen, and in alpha how sure that is.
vec4 mirrored_solid(vec3 point, vec3 direction) {
    float stride = 0.5 * drop_size;
    for (int i = 0; i < MIRROR_STEPS; i++, stride *= 1.25) {
        point += direction * stride;
        vec2 place = pixel_of(point) / picture_size;
        float margin = 0.5 - max(abs(place.x - 0.5), abs(place.y - 0.5));
        if (margin <= 0.0) break;
        float sunk = -point.z - depth_of(textureLod(scene_depth, place, 0.0).r);
        if (sunk > 0.0 && sunk < 2.0 * stride) {
            float sureness = smoothstep(0.0, 0.05, margin) * min(0.25 * float(MIRROR_STEPS - i), 1.0);
            return textureLod(behind, place, 0.0) * sureness;
        }
    }
    return vec4(0.0);
}

bool has_liquid(ivec2 at) {
    return texelFetch(front, at, 0).a != 0.0;
}

// `uv` is the middle of the pixel `at`, as a share of the image.
vec4 shaded_liquid(ivec2 at, vec2 uv) {
    vec4 surface = texelFetch(front, at, 0);
    vec3 point = point_at(at), back = vec3(0.0, 0.0, 1.0);
    vec3 normal = direction_or(cross(tangent(at, ivec2(1, 0), point), tangent(at, ivec2(0, 1), point)), back);
    vec3 view = camera_place.w == 0.0 ? -back : normalize(point);

    vec2 texel = 1.0 / vec2(textureSize(thicknesses, 0));
    float thickness = 0.0;
    for (int i = 0; i < 9; i++) thickness += texture(thicknesses, uv + 1.5 * texel * vec2(i % 3 - 1, i / 3 - 1)).r / 9.0;

    // The bent ray is followed through the liquid and some way on, which makes lenses of drops and
    // streams, unless it would show something that is in front.
    float way = clamp(depth_of(texelFetch(scene_depth, at, 0).r) - surface.a, thickness, 3.0 * thickness);
    vec3 bend = (refract(view, normal, 1.0 / REFRACTIVE_INDEX) - view) * min(way, clarity);
    vec2 through = uv + bend.xy * pixels_per_unit / ((depth_terms.z * surface.a + depth_terms.w) * picture_size);
    if (depth_of(texture(scene_depth, through).r) < surface.a) through = uv;
    vec4 seen = texture(behind, through);

    mat3 to_world = mat3(camera_right, camera_up, cross(camera_right, camera_up));
    float lengths = thickness / clarity;
    vec3 tint = clamp(surface.rgb, 1e-4, 1.0), up = times(to_world, normal), to_light = times(towards_light, to_world);

    // Ripples between the light and the bottom gather it into bright lines. This is a likeness, not optics.
    vec3 entry = point + bend + (view + to_light) * 0.4 * min(way, clarity);
    float focus = 1.0 - 22.0 * bulge_at(pixel_of(entry), 1.5 * drop_size);
    float caustic = 0.55 + 0.3 / (0.12 + 0.55 * focus * focus);
    float sunny = light_color.g / (light_color.g + ambient_color.g + 1e-6);
    seen.rgb *= mix(1.0, caustic, sunny * smoothstep(0.5, 3.0, thickness / drop_size));

    vec3 daylight = ambient_color + light_color * (0.5 + 0.5 * dot(up, towards_light));
    vec3 passed = (seen.rgb + backdrop_color * (1.0 - min(seen.a, 1.0))) * pow(tint, vec3(lengths));
    vec3 scattered = 0.3 * surface.rgb * pow(tint, vec3(0.7 * min(lengths, 3.0))) * daylight;
    // Near the outline of a drop or a stream in the air, the far side mirrors the sky.
    float grazing = clamp(1.0 + dot(view, normal), 1e-6, 1.0);
    float rim = smoothstep(0.02, 0.45, grazing) * (1.0 - smoothstep(2.0, 11.0, thickness / drop_size));
    vec3 bounce = reflect(view, normal), inner = times(to_world, bounce);
    inner = normalize(vec3(-inner.x, abs(inner.y) + 0.3, -inner.z));
    float in_air = smoothstep(1.2, 2.5, way / max(thickness, 1e-20));
    passed = mix(passed, 0.35 * sqrt(tint) * min(sky(inner), 6.0 * daylight), 0.35 * rim * in_air);
    vec3 body = mix(scattered, passed, exp(-0.5 * lengths));

    vec4 solid = mirrored_solid(point, bounce);
    vec3 mirrored = solid.rgb + sky(times(to_world, bounce)) * (1.0 - min(solid.a, 1.0));
    return vec4(mix(body, mirrored, 0.02 + 0.98 * pow(grazing, 5.0)), 1.0);
}

#ifndef IN_KERNEL
in vec2 uv;

out vec4 result;

void main() {
    if (!has_liquid(ivec2(gl_FragCoord.xy))) discard;
    result = shaded_liquid(ivec2(gl_FragCoord.xy), uv);
}
#endif
