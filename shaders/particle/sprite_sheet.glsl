// Samples a particle's texture, which may be a sprite sheet.

#if HAS_TEXTURE
// Its top row is first.
uniform sampler2D flipbook_sheet;
uniform vec2 flipbook_grid;

// The last mip level in which frames end between texels. In later ones they are packed from the corner.
uniform float flipbook_aligned_level;

flat in float flipbook_frame;

// A bilinear sample of one level, which stays within the frame at `cell`.
vec4 flipbook_level(vec2 cell, vec2 within, int level) {
    ivec2 size = textureSize(flipbook_sheet, 0);
    vec2 side = level == 0 ? vec2(size) / flipbook_grid : vec2(size / ivec2(flipbook_grid) >> level);
    vec2 at = clamp((cell + within) * side, floor(cell * side + 0.501) + 0.5, floor((cell + 1.0) * side + 0.501) - 0.5);
    return textureLod(flipbook_sheet, at / vec2(max(size >> level, 1)), float(level));
}

vec4 flipbook_cell(int frame, vec2 within, vec2 texels, float level) {
    ivec2 grid = ivec2(flipbook_grid);
    vec2 cell = vec2(frame % grid.x, frame / grid.x % grid.y);
    if (level > flipbook_aligned_level) {
        return mix(flipbook_level(cell, within, int(level)), flipbook_level(cell, within, int(ceil(level))), fract(level));
    }
    vec2 border = min(0.5 * exp2(ceil(level)) / texels, 0.5) * step(1.5, flipbook_grid);
    return textureLod(flipbook_sheet, (cell + clamp(within, border, 1.0 - border)) / flipbook_grid, level);
}

vec4 flipbook_at(vec2 uv) {
    vec2 texels = vec2(textureSize(flipbook_sheet, 0)) / flipbook_grid;
    float footprint = max(length(dFdx(uv) * texels), length(dFdy(uv) * texels));
    // Neither a small level nor the filter may reach into the next frame.
    float level = min(log2(max(footprint, 1.0)), floor(log2(min(texels.x, texels.y))));
    vec2 within = vec2(uv.x, 1.0 - uv.y);
    vec4 texel = flipbook_cell(int(flipbook_frame), within, texels, level);
#if BLENDS_FRAMES
    texel = mix(texel, flipbook_cell(int(flipbook_frame) + 1, within, texels, level), fract(flipbook_frame));
#endif
    return texel;
}
#endif
