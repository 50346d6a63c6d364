// Points that absorb light. Their optical depths add up as light does in accumulate.cl, and in each pixel they count as one
// even layer from the nearest of them to the farthest. None of this depends on their order.
//
// A layer is four words: the two ends, which are 0 with no dust, and then the optical depth as three halves.

#include "kernels/common/launch.cl"

// Whole numbers in the order of the floats.
INLINE uint rank_of(float distance) {
    return signbit(distance) ? ~as_uint(distance) : as_uint(distance) | 0x80000000u;
}

INLINE float distance_of_rank(uint rank) {
    return as_float(rank >> 31 ? rank & 0x7FFFFFFFu : ~rank);
}

INLINE void widen_layer(global uint *layer, float distance) {
    const uint rank = rank_of(distance);
    if (~rank > layer[0]) atomic_max(layer, ~rank);
    if (rank > layer[1]) atomic_max(layer + 1, rank);
}

// The share of the light from this distance that gets through.
INLINE float3 dust_transmittance(global const uint *layer, float distance) {
    const uint2 words = *(global const uint2 *)layer;
    const float near = distance_of_rank(~words.x), far = distance_of_rank(words.y);
    if (words.y == 0 || !(distance > near)) return 1.0f;
    return native_exp(-vload_half4(1, (global const half *)layer).xyz * (distance < far ? (distance - near) / (far - near) : 1.0f));
}
