// Gravity over all pairs, in tiles of local memory (Nyland, Harris and Prins, 2007).
// Each work-item pulls LANES bodies, which share each read of the tile.

#include "kernels/nbody/pair.cl"

#define TILE 128
#define EACH_LANE _Pragma("unroll") for (uint lane = 0; lane < LANES; lane++)

// Adds the pull of the bodies from `first` to before `end` on those from `first_target` on.
// A `first` of 0 starts the sum.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void sum_all_pairs(
    global const float4 *restrict bodies, uint count, uint first_target, uint first, uint end, float softening,
    global float4 *restrict pulls
) {
    local float4 tile[TILE];
    uint own = first_target + get_group_id(0) * (GROUP_SIZE * LANES) + get_local_id(0);
    float least = softening_squared(softening);
    float3 position[LANES], pull[LANES];
    EACH_LANE {
        position[lane] = bodies[min(own + lane * GROUP_SIZE, count - 1)].xyz;
        pull[lane] = (float3)(0.0f);
    }
    for (uint start = first; start < end; start += TILE) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = get_local_id(0); i < TILE; i += GROUP_SIZE) {
            tile[i] = start + i < end ? bodies[start + i] : (float4)(0.0f);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 16
        for (uint i = 0; i < TILE; i++) {
            float4 source = tile[i];
            EACH_LANE pull[lane] = add_acceleration(pull[lane], position[lane], source, least);
        }
    }
    EACH_LANE {
        uint body = own + lane * GROUP_SIZE;
        if (body < count) pulls[body] = (float4)(pull[lane], 0.0f) + (first ? pulls[body] : (float4)(0.0f));
    }
}
