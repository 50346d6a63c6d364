// One generation of Conway's Game of Life on a torus. One work-item for each cell.
// A cell's x is 1 while it lives. Its y is warmth, which fades after it dies.

constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void generation(read_only image2d_t now, write_only image2d_t next) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int2 size = get_image_dim(now);
    float4 cell = read_imagef(now, exact, at);

    float neighbours = -cell.x;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            neighbours += read_imagef(now, exact, (at + (int2)(x, y) + size) % size).x;

    bool lives = neighbours == 3.0f || (neighbours == 2.0f && cell.x == 1.0f);
    write_imagef(next, at, lives ? (float4)(1.0f) : (float4)(0.0f, 0.93f * cell.y, 0.0f, 1.0f));
}
