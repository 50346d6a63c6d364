// The kernels that draw straight to colours.

#include "kernels/render/raster/walk.cl"

INLINE void draw_pixel(SHADER_PARAMETERS, const PassInputs *inputs, Merge merge, uint shape, const Head *head, global const float4 *record,
                       int2 at, Pixel *pixel) {
    shade(SHADER_ARGUMENTS, merge, shape, head, record, at, pixel);
}

INLINE void finish_pixel(TILE_PARAMETERS, Merge merge, Stretch stretch, int2 at, const Pixel *pixel) {
    store_pixel(TILE_ARGUMENTS, merge, stretch, PIXEL_INDEX(at, pass.size), pixel);
}

GROUP_KERNEL void draw_opaque(TILE_PARAMETERS) {
    DRAW_TILE(KEEP_NEAREST);
}

GROUP_KERNEL void draw_transparent(TILE_PARAMETERS) {
    DRAW_TILE(BLEND);
}

GROUP_KERNEL void draw_liquid(TILE_PARAMETERS) {
    DRAW_TILE(GATHER_LIQUID);
}
