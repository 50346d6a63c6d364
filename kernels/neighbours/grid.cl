// Sorts points by their cell: `find_cells`, the radix sort, `find_starts` and `reorder`.

#include "kernels/common/launch.cl"
#include "kernels/neighbours/search.cl"

// A point whose x is infinite is absent, and goes to the end.
GROUP_KERNEL void find_cells(Cells cells, uint span, global const float4 *positions, global uint *keys,
                             global uint *order) {
    FOR_EACH_POINT(i, span) {
        float3 position = positions[i].xyz;
        keys[i] = isinf(position.x) ? UINT_MAX : cell_of(&cells, position);
        order[i] = i;
    }
}

// The first point of each cell, by bisection. The table goes on for three cells into a second lap.
GROUP_KERNEL void find_starts(Cells cells, global const uint *keys, global uint *starts) {
    FOR_EACH_POINT(cell, cells.mask + 4) {
        uint low = 0, high = cells.count;
        while (low < high) {
            uint middle = (low + high) / 2;
            if (keys[middle] < (cell & cells.mask)) low = middle + 1;
            else high = middle;
        }
        starts[cell] = cell > cells.mask ? low + cells.count : low;
    }
}

GROUP_KERNEL void reorder(uint count, global const uint *order, global const float4 *positions,
                          global const float4 *velocities, global const uint *offsets,
                          global float4 *sorted_positions, global float4 *sorted_velocities,
                          global uint *sorted_offsets) {
    FOR_EACH_POINT(i, count) {
        uint from = order[i];
        sorted_positions[i] = positions[from];
        sorted_velocities[i] = velocities[from];
        sorted_offsets[i] = offsets[from];
    }
}
