// Draws textured sprites that are parallel to the screen, as smoke and dust are. It gives what tiles.cl would, several
// times faster: a sprite's mip level and texel bounds are the same in all its pixels, and those are taken four at a time.

#include "kernels/render/raster/tile_pass.cl"
#include "shaders/particle/atlas.glsl"
#include "shaders/particle/blend.glsl"

// A block is 2 by 2 pixels, one in each component of a float4.
#define BLOCKS_ACROSS (TILE_WIDTH / 2)
#define BLOCKS (BLOCKS_ACROSS * (TILE_HEIGHT / 2))

typedef struct {
    float4 colors[4];
    float4 passed;
    // Of what is opaque, from the camera.
    float4 distances;
} Block;

// One bilinear sample of a sprite's texture. A point on a sprite runs from -1 to 1 across it, and from its top.
typedef struct {
    // The frame's middle and half its size, in the atlas.
    float4 cell;
    // How far from 0 a point may be for the sample to stay in the frame, and the sample's weight.
    float3 limits;
} Tap;

// A sprite in one tile.
typedef struct {
    // The point's change with x, and with y.
    float4 gradients;
    // The point at the tile's first pixel, and the pixels in one unit across each pair of edges.
    float4 origin;
    float4 tint;
    // Its distance, one over that of its soft edge, the number of its taps, and the width of the atlas.
    float4 numbers;
    // Two mip levels of two frames.
    Tap taps[4];
    // With this, sprites fall in different banks of local memory.
    float4 padding;
} Sprite;

#if GROUP > 1
#define SPRITE_SPACE local
#else
#define SPRITE_SPACE
#endif

INLINE Tap tap_of(Table atlas_cells, int row, float weight) {
    const float4 cell = atlas_cells[2 * row], centres = atlas_cells[2 * row + 1];
    const float2 half_size = 0.5f * cell.zw, middle = cell.xy + half_size;
    const float2 bounds = fmax(fmin(middle - centres.xy, centres.zw - middle), 0.0f) * native_recip(half_size);
    return (Tap){(float4)(middle, half_size), (float3)(bounds, weight)};
}

// As `flipbook_at` would sample it.
INLINE void load_sprite(SPRITE_SPACE Sprite *sprite, Atlas atlas, Table atlas_cells, global const float4 *all_uniforms,
                        global const float4 *record, uint4 header) {
    global const float4 *uniforms = all_uniforms + header.z;
    const uint switches = header.w;
    const float4 place = record[1], gradients = record[2];
    const float3 sheet = UNIFORM(atlas_sheet);
    const float level = min(mip_level(SHADER_ARGUMENTS, 0.5f * gradients.xy, 0.5f * gradients.zw), sheet.z - 1.0f);
    const float coarse_share = glsl_fract(level), next_share = BLENDS_FRAMES ? glsl_fract(place.w) : 0.0f;
    int taps = 0;
    for (int next = 0; next <= (next_share > 0.0f); next++) {
        const int row = atlas_row(SHADER_ARGUMENTS, (int)place.w + next, level);
        const float weight = next ? next_share : 1.0f - next_share;
        Tap fine = tap_of(atlas_cells, row, weight * (1.0f - coarse_share));
        if (coarse_share > 0.0f) {
            const Tap coarse = sprite->taps[taps++] = tap_of(atlas_cells, row + 1, weight * coarse_share);
            if (level <= UNIFORM(flipbook_aligned_level) && sheet.y > 1.0f) fine.limits.xy = coarse.limits.xy;
        }
        sprite->taps[taps++] = fine;
    }
    const float2 offset = convert_float2(TILE_CORNER) + 0.5f - place.xy;
    sprite->gradients = gradients;
    sprite->origin = (float4)(gradients.xy * offset.x + gradients.zw * offset.y, native_recip(fabs(gradients.xy) + fabs(gradients.zw)));
    sprite->tint = record[3];
    sprite->numbers = (float4)(depth_of(SHADER_ARGUMENTS, place.z), IS_SOFT ? native_recip(UNIFORM(soft_distance)) : 1e30f, taps, UNIFORM(atlas_width));
}

// `at` is the block's first pixel, from the tile's corner.
INLINE void blend_sprite(Block *block, Atlas atlas, SPRITE_SPACE const Sprite *sprite, float2 at) {
    const float4 gradients = sprite->gradients, origin = sprite->origin, numbers = sprite->numbers;
    const float2 first = origin.xy + gradients.xy * at.x + gradients.zw * at.y;
    const float2 right = first + gradients.xy, above = first + gradients.zw, last = right + gradients.zw;
    const float4 u = (float4)(first.x, right.x, above.x, last.x), v = (float4)(first.y, right.y, above.y, last.y);
    // As in `billboard_sample` and `soft_particle_share`.
    const float4 weights = clamp((0.5f + origin.z) - fabs(u) * origin.z, 0.0f, 1.0f) * clamp((0.5f + origin.w) - fabs(v) * origin.w, 0.0f, 1.0f)
        * clamp((block->distances - numbers.x) * numbers.y, 0.0f, 1.0f) * block->passed;
    if (!(weights.x + weights.y + weights.z + weights.w > 0.0f)) return;

    const float4 tint = sprite->tint;
    SPRITE_SPACE const Tap *tap = sprite->taps;
#pragma unroll 1
    for (float left = numbers.z; left > 0.0f; left -= 1.0f, tap++) {
        const float4 cell = tap->cell;
        const float3 limits = tap->limits;
        const float4 x = cell.x + fmin(fmax(u, -limits.x), limits.x) * cell.z, y = cell.y + fmin(fmax(v, -limits.y), limits.y) * cell.w;
        const float4 scale = tint * limits.z;
#define ADD_SAMPLE(i)                                                                                 \
    const float4 texel##i = atlas_sample(atlas, (int)numbers.w, (float2)(x.s##i, y.s##i)) * scale; \
    block->colors[i].xyz += texel##i.xyz * weights.s##i;                                              \
    block->passed.s##i -= texel##i.w * weights.s##i
        ADD_SAMPLE(0);
        ADD_SAMPLE(1);
        ADD_SAMPLE(2);
        ADD_SAMPLE(3);
    }
}

INLINE bool is_covered(const TilePass *pass, const Block *block) {
    float4 passed = block->passed;
    return fmax(fmax(passed.x, passed.y), fmax(passed.z, passed.w)) < pass->least_passed;
}

INLINE int2 place_of_block(int number) {
    return 2 * (int2)(number % BLOCKS_ACROSS, number / BLOCKS_ACROSS);
}

// Runs a statement for each pixel `i` of a block that is in the image, at `index`.
#define FOR_PIXELS_OF_BLOCK(place)                                                                           \
    _Pragma("unroll") for (int i = 0; i < 4; i++)                                                            \
        for (int x = TILE_CORNER.x + (place).x + i % 2, y = TILE_CORNER.y + (place).y + i / 2, index = y * pass.size.x + x; \
             x < pass.size.x && y < pass.size.y; x = pass.size.x)

INLINE Block load_block(TILE_PARAMETERS, Stretch stretch, int2 place) {
    global const float4 *uniforms = all_uniforms;
    const uint switches = 0;
    Block block = {0};
    float passed[4] = {0}, distances[4] = {0};
    FOR_PIXELS_OF_BLOCK(place) {
        Pixel pixel = load_pixel(TILE_ARGUMENTS, BLEND, stretch, index);
        block.colors[i] = pixel.color;
        passed[i] = pixel.passed.w;
        distances[i] = depth_of(SHADER_ARGUMENTS, pixel.depth);
    }
    block.passed = (float4)(passed[0], passed[1], passed[2], passed[3]);
    block.distances = (float4)(distances[0], distances[1], distances[2], distances[3]);
    return block;
}

INLINE void store_block(TILE_PARAMETERS, Stretch stretch, int2 place, const Block *block) {
    const float passed[4] = {block->passed.x, block->passed.y, block->passed.z, block->passed.w};
    FOR_PIXELS_OF_BLOCK(place) {
        const Pixel pixel = {(float4)(block->colors[i].xyz, 1.0f - passed[i]), (float4)(passed[i]), 0.0f};
        store_pixel(TILE_ARGUMENTS, BLEND, stretch, index, &pixel);
    }
}

// The blocks of the tile that a primitive may touch.
INLINE Rectangle blocks_under(uint4 header) {
    const Rectangle pixels = pixels_of(header);
    return (Rectangle){max(pixels.first - TILE_CORNER, 0) / 2, min(pixels.last - TILE_CORNER, TILE_SIZE - 1) / 2};
}

#if GROUP > 1
// A work-item has one block. The group takes as many sprites at a time.
kernel __attribute__((reqd_work_group_size(BLOCKS, 1, 1))) void draw_screen_quads(TILE_PARAMETERS) {
    local Sprite staged[BLOCKS];
    // For each sprite, a bit for each column of blocks that it is not in, and then for each such row.
    local uint missed_lines[64];
    local uint live_blocks;
    const Stretch stretch = stretch_of(&pass, BLEND, starts);
    if (!stretch.has_work) return;
    const uint self = get_local_id(0), own_lines = 1u << self % BLOCKS_ACROSS | 1u << (BLOCKS_ACROSS + self / BLOCKS_ACROSS);
    const int2 place = place_of_block(self);
    Block block = load_block(TILE_ARGUMENTS, stretch, place);
    bool is_live = !is_covered(&pass, &block);
    if (self == 0) live_blocks = BLOCKS;
    for (uint i = self; i < 64; i += BLOCKS) missed_lines[i] = ~0u;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_live) atomic_dec(&live_blocks);

    for (uint first = stretch.first; first < stretch.end; first += BLOCKS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (live_blocks == 0) break;
        uint lines = 0;
        if (self < stretch.end - first) {
            global const float4 *record = records + (size_t)owners[first + self] * pass.stride;
            const uint4 header = *(global const uint4 *)record;
            const Rectangle under = blocks_under(header);
            load_sprite(&staged[self], atlas, atlas_cells, all_uniforms, record, header);
            lines = bits_between(under.first.x, under.last.x, BLOCKS_ACROSS) | bits_between(under.first.y, under.last.y, TILE_HEIGHT / 2) << BLOCKS_ACROSS;
        }
        missed_lines[self] = ~lines;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!is_live) continue;

        uint early = 0, late = 0;
#pragma unroll
        for (int i = 0; i < 32; i++) {
            if (!(missed_lines[i] & own_lines)) early |= 0x80000000u >> i;
            if (!(missed_lines[32 + i] & own_lines)) late |= 0x80000000u >> i;
        }
        for (ulong waiting = upsample(early, late); waiting != 0 && is_live;) {
            const uint i = clz(waiting);
            waiting ^= 0x8000000000000000ul >> i;
            blend_sprite(&block, atlas, &staged[i], convert_float2(place));
            is_live = !is_covered(&pass, &block);
        }
        if (!is_live) atomic_dec(&live_blocks);
    }
    store_block(TILE_ARGUMENTS, stretch, place, &block);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self == 0 && pass.continues && live_blocks > 0) atomic_or(is_unfinished, 1u);
}

#else
// A CPU takes one sprite at a time, over its blocks.
GROUP_KERNEL void draw_screen_quads(TILE_PARAMETERS) {
    const Stretch stretch = stretch_of(&pass, BLEND, starts);
    if (!stretch.has_work) return;
    Block blocks[BLOCKS];
    int live_blocks = 0;
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = load_block(TILE_ARGUMENTS, stretch, place_of_block(i));
        live_blocks += !is_covered(&pass, &blocks[i]);
    }
    for (uint pair = stretch.first; pair < stretch.end && live_blocks > 0; pair++) {
        global const float4 *record = records + (size_t)owners[pair] * pass.stride;
        const uint4 header = *(global const uint4 *)record;
        const Rectangle under = blocks_under(header);
        Sprite sprite;
        load_sprite(&sprite, atlas, atlas_cells, all_uniforms, record, header);
        for (int y = under.first.y; y <= under.last.y; y++) {
            for (int x = under.first.x; x <= under.last.x; x++) {
                Block *block = &blocks[y * BLOCKS_ACROSS + x];
                if (is_covered(&pass, block)) continue;
                blend_sprite(block, atlas, &sprite, (float2)(2 * x, 2 * y));
                live_blocks -= is_covered(&pass, block);
            }
        }
    }
    for (int i = 0; i < BLOCKS; i++) store_block(TILE_ARGUMENTS, stretch, place_of_block(i), &blocks[i]);
    if (pass.continues && live_blocks > 0) atomic_or(is_unfinished, 1u);
}
#endif
