// Stable least-significant-digit radix sort for GPUs. Each pass counts, scans and scatters in
// launches of their own, so no group ever waits for another.
//
// A group takes a block of BLOCK pairs, ITEMS for each work-item. Work-item `d` also keeps the
// books of digit `d`, so GROUP is at least DIGITS.

#include "kernels/sort/counts.cl"
#include "kernels/sort/teams.cl"

#define DIGITS (1u << DIGIT_BITS)
#define DIGIT(key, shift) ((key) >> (shift) & (DIGITS - 1))
#define ITEMS (BLOCK / GROUP)
#define SORT_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define EACH_ITEM(item) _Pragma("unroll") for (uint item = 0; item < ITEMS; item++)

// A counter for each team and digit and, without warps, a mask of lanes as well.
#define RANK_ROOM (TEAMS * DIGITS * (HAS_WARPS ? 1 : 2))

typedef struct {
    // First for ranking, then for the block in its new order.
    uint words[BLOCK > RANK_ROOM ? BLOCK : RANK_ROOM];
    // For each digit, a pair's place in the output less its place in the ordered block.
    uint offsets[DIGITS];
    uint sums[SUM_ROOM];
} Room;

// How many of the first `count` keys, at most a block, have each digit, added to `tally`.
INLINE void tally_block(global const uint *keys, uint count, uint shift, local uint *tally) {
    uint key[ITEMS];
    EACH_ITEM(item) key[item] = item * GROUP + ME < count ? keys[item * GROUP + ME] : 0;
    EACH_ITEM(item) if (item * GROUP + ME < count) atomic_inc(&tally[DIGIT(key[item], shift)]);
}

// How many keys with this digit the team has had before this one, in earlier calls and lanes.
INLINE uint rank_in_team(uint digit, local uint *words) {
    local uint *counter = &words[MY_TEAM * DIGITS + digit];
#if HAS_WARPS
    uint same = lanes_with_same(digit);
#else
    local uint *mask = counter + TEAMS * DIGITS;
    atomic_or(mask, 1u << MY_LANE);
    team_barrier();
    uint same = *mask;
#endif
    uint rank = *counter + popcount(same & ((1u << MY_LANE) - 1));
    team_barrier();
    bool is_last_of_them = same >> MY_LANE == 1;
    if (is_last_of_them) {
        *counter = rank + 1;
#if !HAS_WARPS
        *mask = 0;
#endif
    }
    team_barrier();
    return rank;
}

// Moves the first `count` pairs, at most a block. `next` is where the first with this work-item's
// digit goes, and the result is where the next block's would. The pairs are put in order in local
// memory first, so that neighbouring work-items write to neighbouring places.
INLINE uint scatter_block(global const uint *keys, global const uint *values, global uint *to_keys,
                          global uint *to_values, uint count, uint shift, uint next, local Room *room) {
    local uint *words = room->words;
    uint first = MY_TEAM * TEAM * ITEMS + MY_LANE, key[ITEMS], value[ITEMS], slot[ITEMS];
    // The padding ranks last, so it takes the slots from `count` on.
    EACH_ITEM(item) key[item] = first + item * TEAM < count ? keys[first + item * TEAM] : UINT_MAX;
    for (uint i = 0; i < RANK_ROOM; i += GROUP)
        if (i + ME < RANK_ROOM) words[i + ME] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(item) slot[item] = rank_in_team(DIGIT(key[item], shift), words);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each counter becomes the first slot of its team and digit.
    uint total = 0;
    if (ME < DIGITS)
        for (uint team = 0; team < TEAMS; team++) total += words[team * DIGITS + ME];
    uint start = sum_before(total, room->sums);
    if (ME < DIGITS) {
        room->offsets[ME] = next - start;
        for (uint team = 0; team < TEAMS; team++) {
            uint here = words[team * DIGITS + ME];
            words[team * DIGITS + ME] = start;
            start += here;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(item) slot[item] += words[MY_TEAM * DIGITS + DIGIT(key[item], shift)];
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH_ITEM(item) words[slot[item]] = key[item];
    EACH_ITEM(item) value[item] = first + item * TEAM < count ? values[first + item * TEAM] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint place[ITEMS];
    EACH_ITEM(item) {
        uint i = item * GROUP + ME, ordered = words[i];
        place[item] = room->offsets[DIGIT(ordered, shift)] + i;
        if (i < count) to_keys[place[item]] = ordered;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(item) words[slot[item]] = value[item];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM(item) if (item * GROUP + ME < count) to_values[place[item]] = words[item * GROUP + ME];
    return next + total;
}

// A group for each block. `counts` gets a row for each digit, with a column for each block.
SORT_KERNEL void count_digits(global const uint *keys, uint count, uint shift, global uint *counts) {
    local uint tally[DIGITS];
    uint blocks = get_num_groups(0), block = get_group_id(0), first = block * BLOCK;
    if (ME < DIGITS) tally[ME] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tally_block(keys + first, count - first, shift, tally);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ME < DIGITS) counts[ME * blocks + block] = tally[ME];
}

// A group for each digit. Each count becomes the sum of those before it in its row.
SORT_KERNEL void scan_counts(global uint *counts, uint blocks, global uint *totals) {
    local uint sums[SUM_ROOM];
    global uint *row = counts + get_group_id(0) * blocks;
    uint share = (blocks + GROUP - 1) / GROUP, first = ME * share, end = min(first + share, blocks);
    uint sum = 0;
    for (uint i = first; i < end; i++) sum += row[i];
    sum = sum_before(sum, sums);
    for (uint i = first; i < end; i++) {
        uint here = row[i];
        row[i] = sum;
        sum += here;
    }
    if (ME == GROUP - 1) totals[get_group_id(0)] = sum;
}

// A group for each block. `totals` is null where `scan_counts` has not run.
SORT_KERNEL void scatter(global const uint *keys, global const uint *values, global uint *to_keys,
                         global uint *to_values, uint count, uint shift, global const uint *counts,
                         global const uint *totals) {
    local Room room;
    uint block = get_group_id(0), blocks = get_num_groups(0), first = block * BLOCK;
    uint2 sums = ME < DIGITS ? digit_sums(counts, totals, ME, block, blocks) : (uint2)(0);
    uint next = sums.x + sum_before(sums.y, room.sums);
    scatter_block(keys + first, values + first, to_keys, to_values, count - first, shift, next, &room);
}

// Every pass in one launch, for so few pairs that launches would cost more than the work.
SORT_KERNEL void sort_in_one_group(global uint *keys, global uint *values, global uint *to_keys,
                                   global uint *to_values, uint count, uint bits) {
    local Room room;
    local uint *tally = room.offsets;
    for (uint shift = 0; shift < bits; shift += DIGIT_BITS) {
        if (ME < DIGITS) tally[ME] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint first = 0; first < count; first += BLOCK) tally_block(keys + first, count - first, shift, tally);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint next = sum_before(ME < DIGITS ? tally[ME] : 0, room.sums);
        for (uint first = 0; first < count; first += BLOCK) {
            next = scatter_block(keys + first, values + first, to_keys, to_values, count - first, shift, next, &room);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
        global uint *old_keys = keys, *old_values = values;
        keys = to_keys, values = to_values;
        to_keys = old_keys, to_values = old_values;
    }
}
