// Samples a particle's texture, which may be a sprite sheet.

// The texels across and down one frame.
uniform vec2 flipbook_texels;
uniform vec2 flipbook_grid;
// The last mip level in which frames end between texels. In later ones they are packed from the corner.
uniform float flipbook_aligned_level;

// Keeps both levels of a trilinear sample out of the next frame.
vec2 inside_flipbook_border(vec2 within, float level) {
    vec2 border = min(0.5 * exp2(ceil(level)) / flipbook_texels, 0.5) * step(1.5, flipbook_grid);
    return clamp(within, border, 1.0 - border);
}

// A trilinear sample of one frame. `within` is from its top left. OpenGL's is below, and the kernels' is in atlas.glsl.
vec4 flipbook_cell(int frame, vec2 within, float level);

// Texture coordinates change by `dx` and `dy` from one pixel to the next.
float mip_level(vec2 dx, vec2 dy) {
    float footprint = max(length(dx * flipbook_texels), length(dy * flipbook_texels));
    return footprint > 1.0 ? log2(footprint) : 0.0;
}

vec4 flipbook_at_level(vec2 uv, float level, float frame) {
    vec2 within = vec2(uv.x, 1.0 - uv.y);
    vec4 texel = flipbook_cell(int(frame), within, level);
    if (BLENDS_FRAMES == 0 || fract(frame) == 0.0) return texel;
    return mix(texel, flipbook_cell(int(frame) + 1, within, level), fract(frame));
}

vec4 flipbook_at(vec2 uv, vec2 dx, vec2 dy, float frame) {
    return flipbook_at_level(uv, mip_level(dx, dy), frame);
}

#ifndef IN_KERNEL
// Its top row is first.
uniform sampler2D flipbook_sheet;

#if HAS_TEXTURE
flat in float flipbook_frame;
#else
const float flipbook_frame = 0.0;
#endif

// Where to take a bilinear sample of one level, which stays within the frame at `cell`.
vec2 packed_place(vec2 cell, vec2 within, int level) {
    ivec2 size = textureSize(flipbook_sheet, 0);
    vec2 side = level == 0 ? vec2(size) / flipbook_grid : vec2(size / ivec2(flipbook_grid) >> level);
    vec2 at = clamp((cell + within) * side, floor(cell * side + 0.501) + 0.5, floor((cell + 1.0) * side + 0.501) - 0.5);
    return at / vec2(max(size >> level, 1));
}

vec4 flipbook_cell(int frame, vec2 within, float level) {
    // Neither a small level nor the filter may reach into the next frame.
    level = min(level, floor(log2(min(flipbook_texels.x, flipbook_texels.y))));
    ivec2 grid = ivec2(flipbook_grid);
    vec2 cell = vec2(frame % grid.x, frame / grid.x % grid.y);
    vec2 place = (cell + inside_flipbook_border(within, level)) / flipbook_grid;
    // A software renderer takes both sides of a branch, so they share a sample, and most sheets have no second one.
    bool is_packed = HAS_PACKED_LEVELS == 1 && level > flipbook_aligned_level;
    vec4 texel = textureLod(flipbook_sheet, is_packed ? packed_place(cell, within, int(level)) : place, is_packed ? floor(level) : level);
    if (!is_packed) return texel;
    return mix(texel, textureLod(flipbook_sheet, packed_place(cell, within, int(ceil(level))), ceil(level)), fract(level));
}
#endif
