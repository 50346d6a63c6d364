// Lists a (tile, primitive) pair for each tile that a primitive touches, in the primitives' order. A stable
// sort by tile then gives each tile its primitives from front to back.

#include "kernels/render/raster/primitive.cl"

// A group for each block. Each count becomes the sum of those before it in its block.
GROUP_KERNEL void sum_tile_counts(global uint *counts, uint primitives, global uint *block_totals) {
    local uint shared[GROUP];
    const uint first = get_group_id(0) * BLOCK + get_local_id(0) * (BLOCK / GROUP), end = min(first + BLOCK / GROUP, primitives);
    uint sum = 0, total;
    for (uint i = first; i < end; i++) sum += counts[i];
    sum = group_prefix(sum, shared, &total);
    for (uint i = first; i < end; i++) {
        uint count = counts[i];
        counts[i] = sum;
        sum += count;
    }
    if (get_local_id(0) == 0) block_totals[get_group_id(0)] = total;
}

// The last of `count` ascending numbers that is at most `wanted`.
#define LAST_AT_MOST(found, numbers, count, wanted)                              \
    uint found = 0;                                                              \
    for (uint left = (count); left > 1; left -= left / 2) {                      \
        if ((numbers)[found + left / 2] <= (wanted)) found += left / 2;          \
    }

// Lists `count` pairs from `first_pair` on. Each work-item finds the primitive of its first pair, so that one
// which fills the screen is shared among many.
GROUP_KERNEL void list_pairs(global const float4 *restrict records, uint stride, uint primitives, global const uint *restrict offsets,
                             global const ulong *restrict block_starts, ulong first_pair, uint count, uint tiles_across,
                             global uint *restrict tiles, global uint *restrict owners) {
    Rectangle under;
    uint owner, next = 0, area = 0;
    FOR_EACH(pair, count) {
        if (GROUP > 1 || next == area || pair % BLOCK == 0) {
            LAST_AT_MOST(block, block_starts, (primitives + BLOCK - 1) / BLOCK, first_pair + pair)
            uint in_block = first_pair + pair - block_starts[block];
            LAST_AT_MOST(found, offsets + block * BLOCK, min(primitives - block * BLOCK, (uint)BLOCK), in_block)
            owner = block * BLOCK + found;
            next = in_block - offsets[owner];
            under = tiles_under(pixels_of(*(global const uint4 *)(records + (size_t)owner * stride)));
            area = (under.last.x - under.first.x + 1) * (under.last.y - under.first.y + 1);
        }
        uint across = under.last.x - under.first.x + 1;
        tiles[pair] = (under.first.y + next / across) * tiles_across + under.first.x + next % across;
        owners[pair] = owner;
        next++;
    }
}

// Where each tile's pairs start among those that have been sorted, and lastly their `count`.
GROUP_KERNEL void find_tile_starts(global const uint *restrict tiles, uint count, uint tile_count, global uint *restrict starts) {
    for (uint tile = get_global_id(0); tile <= tile_count; tile += get_global_size(0)) {
        uint low = 0, high = count;
        while (low < high) {
            uint middle = low + (high - low) / 2;
            if (tiles[middle] < tile) low = middle + 1; else high = middle;
        }
        starts[tile] = low;
    }
}
