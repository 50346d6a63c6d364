// Coordinates for noise that the air carries along (Neyret, 2003). There are two sets, which start afresh in turn, before the
// flow has stretched them too far. Each is kept as an offset in cells, at every second corner of the grid's cells.

#include "kernels/smoke/cells.cl"
#include "kernels/smoke/grid.cl"

// `kept` is 0 for a set that starts afresh, or else 1. The two sets of a node are side by side.
TILE_KERNEL void advect_coordinates(SmokeParameters smoke, int3 nodes, float2 kept, global const float *restrict fields,
                                    global const float4 *restrict offsets, global float4 *restrict next) {
    FOR_CELLS(at, nodes) {
        float3 velocity = smoke_velocity(&smoke, fields, 2.0f * convert_float3(at) - 0.5f);
        float3 from = fmin(fmax(convert_float3(at) - 0.5f * velocity, 0.0f), convert_float3(nodes - 1));
        int3 low = min(convert_int3(from), nodes - 2);
        float3 share = from - convert_float3(low);
        float4 first = (float4)(-velocity, 0.0f), second = first;
#pragma unroll
        for (int n = 0; n < 8; n++) {
            int3 corner = low + child_of((int3)(0), n);
            float weight = (n & 1 ? share.x : 1.0f - share.x) * (n & 2 ? share.y : 1.0f - share.y) * (n & 4 ? share.z : 1.0f - share.z);
            global const float4 *node = offsets + 2 * dense_index(corner, nodes);
            first += node[0] * weight;
            second += node[1] * weight;
        }
        next[2 * dense_index(at, nodes)] = first * kept.x;
        next[2 * dense_index(at, nodes) + 1] = second * kept.y;
    }
}
