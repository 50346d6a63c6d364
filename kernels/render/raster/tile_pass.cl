// What the kernels that draw tiles share: their parameters, and how pixels are carried from one launch to the next.

#include "generated/MaterialRow.h"
#include "generated/TilePass.h"
#include "kernels/render/raster/atlas.cl"
#include "kernels/render/raster/primitive.cl"

// How a pass combines its primitives.
typedef enum { KEEP_NEAREST, BLEND, GATHER_LIQUID } Merge;

typedef struct {
    // The nearest surface, or the sum of the light so far. A liquid has its distance in alpha.
    float4 color;
    // The share of each channel that gets through all that has been blended. A liquid has its thickness, and its depth.
    float4 passed;
    // Of what is opaque.
    float depth;
    // The record of the nearest primitive, for the G-buffer.
    global const float4 *nearest;
} Pixel;

// The materials of models, and their textures.
typedef struct {
    global const MaterialRow *materials;
    global const uint *texels;
} PassInputs;
#define PASS_INPUTS ((PassInputs){materials, texels})

// `colors` and `depths` are the framebuffer. The two `kept_` buffers hold pixels from one launch to the next.
#define TILE_PARAMETERS                                                                                                 \
    TilePass pass, global const float4 *restrict all_uniforms, Atlas atlas, Table atlas_cells,                          \
        global const float4 *restrict records, global const uint *restrict starts, global const uint *restrict owners,  \
        global float4 *restrict colors, global float *restrict depths, global float4 *restrict kept_colors,             \
        global float4 *restrict kept_passed, global uint *restrict is_unfinished,                                      \
        global uint4 *restrict surfaces, global const MaterialRow *restrict materials, global const uint *restrict texels
#define TILE_ARGUMENTS \
    pass, all_uniforms, atlas, atlas_cells, records, starts, owners, colors, depths, kept_colors, kept_passed, is_unfinished, \
        surfaces, materials, texels

// The part of a tile's list that this launch takes.
typedef struct {
    uint first;
    uint end;
    // Whether an earlier launch has kept the tile's pixels, and whether a later one goes on with them.
    bool resumes;
    bool continues;
    bool has_work;
} Stretch;

INLINE Stretch stretch_of(const TilePass *pass, Merge merge, global const uint *starts) {
    uint tile = get_group_id(1) * get_num_groups(0) + get_group_id(0), start = starts[tile], count = starts[tile + 1] - start;
    uint skipped = min(pass->skipped, count), taken = min(pass->most_taken, count - skipped);
    Stretch stretch = {start + skipped, start + skipped + taken, pass->resumes || pass->skipped > 0,
                       pass->continues || skipped + taken < count, taken > 0};
    // Even a tile with no pairs has to have its pixels kept, or else brought back.
    if (pass->skipped == 0 && merge != KEEP_NEAREST) stretch.has_work |= pass->resumes || pass->continues || merge == GATHER_LIQUID;
    return stretch;
}

INLINE bool is_finished(const TilePass *pass, Merge merge, const Pixel *pixel) {
    float4 passed = pixel->passed;
    return merge == BLEND && max(max(passed.x, passed.y), max(passed.z, passed.w)) < pass->least_passed;
}

INLINE Pixel load_pixel(TILE_PARAMETERS, Merge merge, Stretch stretch, int index) {
    if (merge == KEEP_NEAREST) return (Pixel){surfaces || !colors ? (float4)(0.0f) : colors[index], (float4)(0.0f), depths[index]};
    if (stretch.resumes) return (Pixel){kept_colors[index], kept_passed[index], depths[index]};
    return (Pixel){(float4)(0.0f), (float4)(merge == BLEND ? 1.0f : 0.0f), depths[index]};
}

INLINE void store_pixel(TILE_PARAMETERS, Merge merge, Stretch stretch, int index, const Pixel *pixel) {
    if (merge == KEEP_NEAREST) {
        colors[index] = pixel->color;
        depths[index] = pixel->depth;
    } else if (stretch.continues || merge == GATHER_LIQUID) {
        kept_colors[index] = pixel->color;
        kept_passed[index] = pixel->passed;
    } else {
        // The background comes later and alpha can only grey it, so the colour that it keeps goes in as light.
        float4 behind = colors[index], passed = pixel->passed;
        float3 tinted = pass.backdrop * (1.0f - behind.w) * (passed.xyz - passed.w);
        colors[index] = (float4)(pixel->color.xyz + passed.xyz * behind.xyz + tinted, pixel->color.w + passed.w * behind.w);
    }
}

// The bits from `first` to `last` of `count`.
INLINE uint bits_between(int first, int last, int count) {
    return (2u << min(last, count - 1)) - (1u << max(first, 0));
}
