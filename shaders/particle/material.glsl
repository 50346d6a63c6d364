// A material's keys, on one pixel of a sprite, a strip or a mesh: see src/scene/draw/material.rs.

#include "shaders/particle/blend.glsl"
#include "shaders/particle/sprite_sheet.glsl"

// The tiling and the scroll of the texture, the mask and the noise.
uniform vec4 texture_mapping;
uniform vec4 mask_mapping;
uniform vec4 noise_mapping;
// Their random offsets. Then, for the texture whether it repeats along u and v, and for a layer its strength and warp.
uniform vec4 texture_options;
uniform vec4 mask_options;
uniform vec4 noise_options;
// It is 0 for a layer that is not there.
uniform vec2 mask_texels;
uniform vec2 noise_texels;
uniform vec2 normal_texels;
// Towards u = 0, u = 1, v = 0 and v = 1.
uniform vec4 border_fades;
// The feather, which is 0 with no erosion, and the edge's width.
uniform vec2 erosion_widths;
uniform vec3 erosion_light;
// A ramp is its first colour, and eight pieces that each add a column of the rises.
uniform bool has_ramp;
uniform vec4 ramp_first;
uniform mat4 ramp_low_rises;
uniform mat4 ramp_high_rises;
uniform vec4 ramp_low_starts;
uniform vec4 ramp_high_starts;
uniform vec4 ramp_low_slopes;
uniform vec4 ramp_high_slopes;
// It is 0 with no rim.
uniform float fresnel_power;
uniform vec4 fresnel_centre;
uniform vec4 fresnel_rim;
uniform float most_distortion;

struct SurfacePoint {
    // From 0 to 1 over the surface.
    vec2 uv;
    // The same for textures, which may repeat along a strip, and its change from one pixel to the next.
    vec2 texture_uv;
    vec2 dx;
    vec2 dy;
    // To the right of the screen, up it, and towards the camera.
    vec3 normal;
    // The particle's seconds, frame, threshold of erosion and random number.
    vec4 state;
};

struct MaterialSample {
    // With straight alpha.
    vec4 color;
    // The share of it that is the glowing edge.
    float edge;
    // For distortion: a direction on the screen, at most 1 long, times what the particle's lengths are multiplied by.
    vec2 bend;
};

const int MASK_LAYER = 0;
const int NOISE_LAYER = 1;
const int NORMAL_LAYER = 2;

// A trilinear sample of one of those. `within` is from its top left.
vec4 layer_texel(int layer, vec2 within, float level);

// The normal of a flat thing that counts as round. `outward` is along u and v, and is 1 long at the rim.
vec3 rounded_normal(vec2 outward, vec2 dx, vec2 dy) {
    float squared = min(dot(outward, outward), 1.0), handedness = sign(dx.x * dy.y - dy.x * dx.y);
    vec2 on_screen = vec2(outward.x * dy.y - outward.y * dy.x, outward.y * dx.x - outward.x * dx.y) * handedness;
    return vec3(on_screen * sqrt(squared / max(dot(on_screen, on_screen), 1e-30)), sqrt(1.0 - squared));
}

vec2 mapped_uv(SurfacePoint at, vec4 mapping, vec2 most_offset) {
    vec2 random = fract(at.state.w * vec2(1.0, 4096.0));
    return at.texture_uv * mapping.xy - fract(mapping.zw * at.state.x) + random * most_offset;
}

vec4 layer_at(int layer, SurfacePoint at, vec4 mapping, vec2 most_offset, vec2 texels) {
    vec2 uv = fract(mapped_uv(at, mapping, most_offset)), density = mapping.xy * texels;
    // Patterns are often stretched into streaks, which the larger footprint alone would blur.
    float along_x = length(at.dx * density), along_y = length(at.dy * density);
    float footprint = max(sqrt(along_x * along_y), 0.5 * max(along_x, along_y));
    return layer_texel(layer, vec2(uv.x, 1.0 - uv.y), footprint > 1.0 ? log2(footprint) : 0.0);
}

// The normal map's normal, in the terms of `at.normal`.
vec3 mapped_normal(SurfacePoint at) {
    vec2 grid = HAS_TEXTURE == 1 ? flipbook_grid : vec2(1.0), texels = normal_texels / grid;
    float row = floor((floor(at.state.y) + 0.5) / grid.x), footprint = max(length(at.dx * texels), length(at.dy * texels));
    vec2 within = clamp(vec2(at.uv.x, 1.0 - at.uv.y), 0.5 / texels, 1.0 - 0.5 / texels);
    vec4 texel = layer_texel(NORMAL_LAYER, (vec2(floor(at.state.y) - row * grid.x, row) + within) / grid, log2(max(footprint, 1.0)));
    return rounded_normal(2.0 * texel.rg / max(texel.a, 1e-6) - 1.0, at.dx, at.dy);
}

vec4 ramp_color(float at) {
    vec4 low = clamp((at - ramp_low_starts) * ramp_low_slopes, 0.0, 1.0);
    vec4 high = clamp((at - ramp_high_starts) * ramp_high_slopes, 0.0, 1.0);
    return max(ramp_first + times(ramp_low_rises, low) + times(ramp_high_rises, high), 0.0);
}

float border_fade(vec2 uv) {
    vec4 inside = clamp(vec4(uv.x, 1.0 - uv.x, uv.y, 1.0 - uv.y) / max(border_fades, 1e-9), 0.0, 1.0);
    vec4 faded = select(inside * inside * (3.0 - 2.0 * inside), vec4(1.0), lessThanEqual(border_fades, vec4(0.0)));
    return faded.x * faded.y * faded.z * faded.w;
}

// `shape` is the opacity of the surface itself, such as that of a soft ellipse.
MaterialSample material_sample(SurfacePoint at, float shape, vec4 color) {
    float masked = shape * border_fade(at.uv);
    vec2 warp = vec2(0.0), bend = at.normal.xy;
    if (mask_texels.x > 0.0) {
        vec4 layer = layer_at(MASK_LAYER, at, mask_mapping, mask_options.xy, mask_texels);
        masked *= mix(1.0, layer.r, mask_options.z);
        warp += (2.0 * layer.rg - 1.0) * mask_options.w;
    }
    if (noise_texels.x > 0.0) {
        vec4 layer = layer_at(NOISE_LAYER, at, noise_mapping, noise_options.xy, noise_texels);
        masked *= mix(1.0, layer.r, noise_options.z);
        bend = 2.0 * layer.rg - 1.0;
        warp += bend * noise_options.w;
    }
    vec4 texel = vec4(1.0);
    if (HAS_TEXTURE == 1) {
        vec2 uv = mapped_uv(at, texture_mapping, texture_options.xy) + warp;
        uv -= floor(uv) * texture_options.zw;
        texel = flipbook_at(uv, at.dx * texture_mapping.xy, at.dy * texture_mapping.xy, at.state.y);
    }

    // A premultiplied texel may have light and no alpha.
    float alpha = max(texel.a, 1e-6), threshold = 0.0, edge = 0.0;
    vec4 tint = vec4(texel.rgb / alpha, alpha * masked);
    if (erosion_widths.x > 0.0) {
        threshold = at.state.z;
        float above = tint.a - threshold, width = min(erosion_widths.y, threshold);
        if (width > 0.0) edge = 1.0 - smoothstep(0.5 * width, width, above);
        tint.a = clamp(above / erosion_widths.x, 0.0, 1.0);
    }
    if (has_ramp) tint = ramp_color(max(texel.r, max(texel.g, texel.b)) * masked - threshold) * vec4(1.0, 1.0, 1.0, tint.a);
    if (fresnel_power > 0.0) tint *= mix(fresnel_centre, fresnel_rim, pow(max(1.0 - abs(at.normal.z), 1e-6), fresnel_power));
    if (PREMULTIPLIED == 1) tint = vec4(tint.rgb * tint.a, tint.a);
    return MaterialSample(color * tint, edge, bend * (color.r * inversesqrt(max(dot(bend, bend), 1.0))));
}

ParticleSample finished_sample(MaterialSample material, vec2 uv, float weight, float depth) {
    vec4 color = material.color;
    if (DISTORT == 1) {
        // The colour is the offset in pixels, and the depth; see distort.frag.
        float pixels = most_distortion * pixels_per_unit / (depth_terms.z * depth_of(depth) + depth_terms.w);
        return ParticleSample(vec4(material.bend * pixels, depth, color.a), vec4(1.0), uv, weight, depth);
    }
    vec3 glow = PREMULTIPLIED == 1 ? erosion_light * color.a : erosion_light;
    return ParticleSample(vec4(mix(color.rgb, glow, material.edge), color.a), vec4(1.0), uv, weight, depth);
}

#ifndef IN_KERNEL
uniform sampler2D mask_image;
uniform sampler2D noise_image;
uniform sampler2D normal_image;

#if HAS_MATERIAL
flat in vec4 particle_state;
#else
const vec4 particle_state = vec4(0.0);
#endif

vec4 layer_texel(int layer, vec2 within, float level) {
    if (layer == NORMAL_LAYER) return textureLod(normal_image, within, level);
    return layer == NOISE_LAYER ? textureLod(noise_image, within, level) : textureLod(mask_image, within, level);
}
#endif
