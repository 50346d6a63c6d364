// A team is TEAM consecutive work-items of a group. Every work-item of the group must reach each
// of these calls. With HAS_WARPS a team is an NVIDIA warp; without, all is plain OpenCL 1.2.

#define TEAM 32u
#define TEAMS (GROUP / TEAM)
#define ME ((uint)get_local_id(0))
#define MY_TEAM (ME / TEAM)
#define MY_LANE (ME % TEAM)

// Inlined and unrolled, a work-item's arrays can stay in registers.
#define INLINE static inline __attribute__((always_inline))

#if HAS_WARPS

INLINE void team_barrier(void) {
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

// A bit for each lane of the team whose `digit` equals this one's.
INLINE uint lanes_with_same(uint digit) {
    uint same = UINT_MAX;
#pragma unroll
    for (uint bit = 0; bit < DIGIT_BITS; bit++) {
        uint agreeing;
        __asm__ volatile("{ .reg .pred set;\n"
                         "  and.b32 %0, %1, %2;\n"
                         "  setp.ne.u32 set, %0, 0;\n"
                         "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                         "  @!set not.b32 %0, %0; }"
                         : "=r"(agreeing) : "r"(digit), "r"(1u << bit));
        same &= agreeing;
    }
    return same;
}

// The sum of `value` over the team's lanes up to and including this one.
INLINE uint team_running_sum(uint value, local uint *room) {
#pragma unroll
    for (uint distance = 1; distance < TEAM; distance *= 2) {
        uint earlier;
        __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;"
                         : "=r"(earlier) : "r"(value), "r"(distance));
        if (MY_LANE >= distance) value += earlier;
    }
    return value;
}

#else

INLINE void team_barrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint team_running_sum(uint value, local uint *room) {
    room[ME] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint lane = 0; lane < TEAM; lane++) value += lane < MY_LANE ? room[MY_TEAM * TEAM + lane] : 0;
    return value;
}

#endif

#define SUM_ROOM (TEAMS + (HAS_WARPS ? 0 : GROUP))

// The sum of `value` over the group's earlier work-items. `room` has SUM_ROOM words, and needs a
// barrier before it is used again.
INLINE uint sum_before(uint value, local uint *room) {
    uint sum = team_running_sum(value, room + TEAMS);
    if (MY_LANE == TEAM - 1) room[MY_TEAM] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint team = 0; team < TEAMS; team++) sum += team < MY_TEAM ? room[team] : 0;
    return sum - value;
}
