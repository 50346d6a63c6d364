// How kernels sample a sprite sheet: from an atlas of all mip levels of all textures; see src/render/raster/atlas.rs.

#include "shaders/particle/material.glsl"

uniform Atlas atlas;
// For each frame of a sheet and each level: the frame's corner and size, and then the least and the most texel centre.
uniform Table atlas_cells;
uniform int atlas_width;
// The sheet's first row in that table, its frames, and its levels.
uniform vec3 atlas_sheet;
// The same for a material's layers.
uniform vec3 atlas_mask;
uniform vec3 atlas_noise;
uniform vec3 atlas_normals;

int atlas_row(int frame, float level) {
    return int(atlas_sheet.x) + (frame >= 0 && frame < int(atlas_sheet.y) ? frame : 0) * int(atlas_sheet.z) + int(level);
}

vec4 atlas_level(int row, vec2 within) {
    vec4 cell = atlas_cells[2 * row], bounds = atlas_cells[2 * row + 1];
    return atlas_sample(atlas, atlas_width, clamp(cell.xy + within * cell.zw, bounds.xy, bounds.zw));
}

vec4 flipbook_cell(int frame, vec2 within, float level) {
    level = min(level, atlas_sheet.z - 1.0);
    int row = atlas_row(frame, level);
    if (fract(level) == 0.0) return atlas_level(row, within);
    if (level <= flipbook_aligned_level) within = inside_flipbook_border(within, level);
    return mix(atlas_level(row, within), atlas_level(row + 1, within), fract(level));
}

vec4 layer_texel(int layer, vec2 within, float level) {
    vec3 sheet = layer == NORMAL_LAYER ? atlas_normals : layer == NOISE_LAYER ? atlas_noise : atlas_mask;
    level = min(level, sheet.z - 1.0);
    int row = int(sheet.x) + int(level);
    vec4 texel = atlas_level(row, within);
    return fract(level) == 0.0 ? texel : mix(texel, atlas_level(row + 1, within), fract(level));
}
