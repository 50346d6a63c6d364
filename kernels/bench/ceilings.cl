// The simplest kernels that do a frame's two kinds of work, for the benchmark to measure the device by.

#include "kernels/common/launch.cl"
#include "kernels/common/random.cl"

#if HAS_64_BIT_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

GROUP_KERNEL void number(global uint4 *target, uint count) {
    FOR_EACH(i, count) target[i] = (uint4)(i);
}

GROUP_KERNEL void copy(global const uint4 *restrict source, global uint4 *restrict target, uint count) {
    FOR_EACH(i, count) target[i] = source[i];
}

// Adds 1 to `count` pixels that are spread evenly, and reads nothing.
GROUP_KERNEL void scatter(global ulong *sums, uint pixels, uint count) {
    FOR_EACH(i, count) {
        if (GROUP == 1) FETCH(&sums[mul_hi(scramble(i + 16), pixels)]);
        global ulong *sum = &sums[mul_hi(scramble(i), pixels)];
#if HAS_64_BIT_ATOMICS
        atom_add(sum, 1ul);
#else
        atomic_add((global uint *)sum, 1u);
#endif
    }
}
