// Marches a ray through the texture of kernels/render/smoke_lighting.cl, with single scattering and glow.

#include "shaders/common/lighting.glsl"

uniform sampler3D smoke;
// The light from a cell's length of air, by heat.
uniform sampler2D glow;
uniform sampler2D scene_depth;
uniform bool has_depth;
uniform vec2 surface_size;
// In cells from the box's low corner.
uniform vec3 eye;
uniform float cell;
uniform float extinction;
uniform vec3 albedo;
// The middle and the radius of the source that lights the smoke, in cells.
uniform vec4 fire;

// In cells.
const float STRIDE = 0.8;
// The flames above a source give light too.
const float FIRELIGHT = 9.0;

// Half even and half Henyey and Greenstein's, with a mean of 1.
float phase(float cosine) {
    const float g = 0.4;
    return 0.5 + 0.5 * (1.0 - g * g) * pow(1.0 + g * g - 2.0 * g * cosine, -1.5);
}

vec3 glow_of(float heat) {
    float steps = float(textureSize(glow, 0).x);
    return textureLod(glow, vec2((heat * (steps - 1.0) + 0.5) / steps, 0.5), 0.0).rgb;
}

// How bright the fire looks from outside, so that its light flickers and dies with it.
vec3 fire_light(vec3 size) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec3 place = fire.xyz + fire.w * (vec3(i & 1, 1.0, i >> 1) - 0.5);
        vec2 air = textureLod(smoke, place / size, 0.0).rg;
        sum += glow_of(air.g) * fire.w / (1.0 + air.r * extinction * fire.w);
    }
    return 0.25 * sum;
}

// The share of that light at a place. One sample on the way stands for the smoke in between.
float fire_share(vec3 place, vec3 size) {
    vec3 to_fire = (fire.xyz - place) / fire.w;
    float squared = 1.0 + dot(to_fire, to_fire), way = 0.4 * fire.w;
    float density = textureLod(smoke, (place + to_fire * inversesqrt(squared) * 0.5 * way) / size, 0.0).r;
    return exp(-density * extinction * way) / squared;
}

// Where a ray from `start` enters and leaves the box, in cells along its `direction`.
vec2 crossing_of_box(vec3 start, vec3 direction, vec3 size) {
    vec3 per_cell = 1.0 / select(direction, vec3(1e-12), lessThan(abs(direction), vec3(1e-12)));
    vec3 entries = min(-start * per_cell, (size - start) * per_cell), exits = max(-start * per_cell, (size - start) * per_cell);
    return vec2(max(max(entries.x, entries.y), entries.z), min(min(exits.x, exits.y), exits.z));
}

// The share of the light from a point, in cells, that gets through the smoke to the camera.
float smoke_transmittance(vec3 point) {
    bool is_perspective = camera_place.w > 0.0;
    vec3 size = vec3(textureSize(smoke, 0)), back = cross(camera_right, camera_up);
    vec3 direction = is_perspective ? direction_or(eye - point, back) : back;
    vec2 crossing = crossing_of_box(point, direction, size);
    float enter = max(crossing.x, 0.0), leave = is_perspective ? min(crossing.y, distance(eye, point)) : crossing.y;
    float way = min(leave - enter, length(size)), optical_depth = 0.0;
    point += direction * enter;
    for (float gone = 0.0; gone < way && optical_depth < 12.0; gone += STRIDE) {
        float stride = min(STRIDE, way - gone);
        optical_depth += textureLod(smoke, (point + direction * (gone + 0.5 * stride)) / size, 0.0).r * extinction * stride;
    }
    return exp(-optical_depth);
}

// The premultiplied colour along the ray through the middle of a `pixel`.
vec4 marched_smoke(vec2 pixel) {
    vec2 offset = (pixel / surface_size - 0.5) * picture_size / pixels_per_unit;
    vec3 aside = camera_right * offset.x + camera_up * offset.y, ahead = cross(camera_up, camera_right);
    bool is_perspective = camera_place.w > 0.0;
    vec3 start = is_perspective ? eye : eye + aside / cell;
    vec3 direction = is_perspective ? normalize(ahead + aside) : ahead;

    vec3 size = vec3(textureSize(smoke, 0));
    vec2 crossing = crossing_of_box(start, direction, size);
    float enter = crossing.x, leave = crossing.y;
    if (is_perspective) enter = max(enter, 0.0);
    if (has_depth) {
        float depth = depth_of(texelFetch(scene_depth, ivec2(pixel), 0).r);
        leave = min(leave, depth / (cell * dot(direction, ahead)));
    }
    start += direction * enter;
    float way = min(leave - enter, length(size));
    if (!(way > 0.0)) return vec4(0.0);

    vec3 sun = albedo * light_color * phase(dot(direction, towards_light)), sky = albedo * ambient_color;
    vec3 firelight = FIRELIGHT * albedo * fire_light(size);
    vec3 light = vec3(0.0);
    float clear = 1.0;
    // Neighbouring rays sample at different depths, which hides the strides.
    float gone = STRIDE * fract(dot(floor(pixel), vec2(0.7548777, 0.5698403)));
    for (; gone < way && clear > 0.003; gone += STRIDE) {
        vec3 place = start + direction * gone;
        vec4 texel = textureLod(smoke, place / size, 0.0);
        if (texel.a < 0.0) {
            gone += STRIDE * floor(-texel.a / STRIDE);
            continue;
        }
        float depth = texel.r * extinction * STRIDE, hidden = 1.0 - exp(-depth);
        vec3 lit = sun * texel.b + sky * texel.a;
        if (hidden > 1e-3) lit += firelight * fire_share(place, size);
        light += clear * (hidden * lit + glow_of(texel.g) * STRIDE * (depth > 1e-3 ? hidden / depth : 1.0));
        clear *= 1.0 - hidden;
    }
    // What is left would let a bright light behind shine through.
    return vec4(light, clear > 0.003 ? 1.0 - clear : 1.0);
}

#ifndef IN_KERNEL
out vec4 result;

void main() {
    result = marched_smoke(gl_FragCoord.xy);
}
#endif
