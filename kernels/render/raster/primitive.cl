// A primitive is a record of float4s: a header, three of geometry, and as many more as its shape needs.
// setup.cl writes it, and shade.cl reads it.
//
// Places are in pixels from the bottom left, and depths are as OpenGL's depth buffer holds them.

#include "kernels/render/pixels.cl"

// The header holds its first and last pixel in 16-bit halves, the start of its uniforms, and then its
// material's switches under these bits and its `SHAPE_`.
#define HAS_HOLES_BIT (1u << 26)
#define BACK_FACE_BIT (1u << 27)
#define SHAPE_SHIFT 28

// Where the record of a triangle with a material has its particle's pose.
#define TRIANGLE_STATE 13

typedef struct {
    int2 first;
    int2 last;
} Rectangle;

INLINE Rectangle pixels_of(uint4 header) {
    return (Rectangle){(int2)(header.x & 0xFFFF, header.x >> 16), (int2)(header.y & 0xFFFF, header.y >> 16)};
}

INLINE Rectangle tiles_under(Rectangle pixels) {
    return (Rectangle){pixels.first / TILE_SIZE, pixels.last / TILE_SIZE};
}
