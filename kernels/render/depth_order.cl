// One depth order for the sprites of several systems. Its items are numbered through them all.

#include "kernels/common/launch.cl"
#include "kernels/render/depth_keys.cl"

// Each run of `per_particle` items is at the place of its first sprite, of which each takes `per_sprite`.
GROUP_KERNEL void list_depths(global const float4 *restrict sprites, uint stride, uint per_sprite, uint per_particle, float4 to_depth,
                              uint first, uint count, global uint *restrict keys, global uint *restrict numbers) {
    FOR_EACH(index, count) {
        float4 place = sprites[(size_t)(index / per_particle * per_particle / per_sprite) * stride];
        keys[first + index] = key_of_depth(dot(to_depth, (float4)(place.xyz, 1.0f)));
        numbers[first + index] = first + index;
    }
}

// Each item's place from the front.
GROUP_KERNEL void rank_from_front(global const uint *restrict numbers, uint count, global uint *restrict ranks) {
    FOR_EACH(index, count) ranks[numbers[index]] = count - 1 - index;
}
