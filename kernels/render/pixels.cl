// A launch over an image has a group for each tile; see `Tiling` in src/render/tiling.rs.

#include "kernels/common/launch.cl"

#define TILE_SIZE ((int2)(TILE_WIDTH, TILE_HEIGHT))
#define TILE_CORNER ((int2)(get_group_id(0), get_group_id(1)) * TILE_SIZE)

// The place in its tile of the pixel with this number, row by row.
INLINE int2 place_in_rows(int pixel) {
    return (int2)(pixel % TILE_WIDTH, pixel / TILE_WIDTH);
}

// The same in the order that suits the device. On a GPU, each 32 are a block of 8 by 4, so that a warp diverges little.
INLINE int2 place_in_tile(int pixel) {
#if GROUP > 1 && TILE_WIDTH == 16 && TILE_HEIGHT % 4 == 0
    return (int2)((pixel & 7) | (pixel >> 2 & 8), (pixel >> 3 & 3) | (pixel >> 4 & ~3));
#else
    return place_in_rows(pixel);
#endif
}

// Runs a statement for each of the work-item's pixels `at` within `size`: one on a GPU, and the whole tile on a CPU.
#define FOR_EACH_PIXEL(at, size)                                                                      \
    for (int pixel_ = get_local_id(0); pixel_ < TILE_WIDTH * TILE_HEIGHT; pixel_ += GROUP)            \
        for (int2 at = TILE_CORNER + place_in_tile(pixel_); at.x < (size).x && at.y < (size).y; at.x = (size).x)

#define PIXEL_INDEX(at, size) ((at).y * (size).x + (at).x)
