// Clears the sums of accumulate.cl, and turns them into an image.

#include "kernels/render/accumulate.cl"

GROUP_KERNEL void clear(ACCUMULATOR_PARAMETERS, uint pixels) {
    FOR_EACH(pixel, pixels) {
        sums[pixel] = 0;
        if (has_overflow[pixel]) {
            const Overflow none = {0};
            overflow[pixel] = none;
            has_overflow[pixel] = 0;
        }
    }
}

GROUP_KERNEL void resolve(ACCUMULATOR_PARAMETERS, uint2 size, write_only image2d_t target) {
    const Accumulator image = ACCUMULATOR;
    FOR_EACH(pixel, size.x * size.y) {
        write_imagef(target, (int2)(pixel % size.x, pixel / size.x), light_at(&image, pixel));
    }
}

// Gives the layers of dust.cl their optical depths.
GROUP_KERNEL void resolve_dust(ACCUMULATOR_PARAMETERS, uint pixels, global uint *restrict layers) {
    const Accumulator image = ACCUMULATOR;
    FOR_EACH(pixel, pixels) if (layers[4 * pixel + 1]) vstore_half4(light_at(&image, pixel), 2 * pixel + 1, (global half *)layers);
}

// Adds them to the tile rasteriser's framebuffer.
GROUP_KERNEL void add_to_colors(ACCUMULATOR_PARAMETERS, uint pixels, global float4 *restrict colors) {
    const Accumulator image = ACCUMULATOR;
    FOR_EACH(pixel, pixels) if (sums[pixel] || has_overflow[pixel]) colors[pixel] += light_at(&image, pixel);
}
