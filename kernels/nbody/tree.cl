// Builds a binary radix tree over the bodies (Karras, 2012), with no atomics.
//
// Of `count` bodies in key order, node i < count - 1 is an inner node, whose range has an end at
// body i, and node count + i is body i alone. Node 0 is the root.

#include "generated/Lump.h"
#include "generated/Node.h"
#include "kernels/common/launch.cl"
#include "kernels/nbody/pair.cl"

// The key's top 7 bits choose among cubes around the origin that double in size, and the rest is
// the Morton code within that cube. So cells are nearly as fine as floats are, at any scale, and a
// far outlier costs the others nothing.
ulong spread_bits(uint bits) {
    ulong x = bits;
    x = (x | x << 32) & 0x001F00000000FFFFul;
    x = (x | x << 16) & 0x001F0000FF0000FFul;
    x = (x | x << 8) & 0x100F00F00F00F00Ful;
    x = (x | x << 4) & 0x10C30C30C30C30C3ul;
    return (x | x << 2) & 0x1249249249249249ul;
}

ulong key_of(float3 position) {
    float3 size = fabs(position);
    int exponent = clamp((int)(as_uint(max(size.x, max(size.y, size.z))) >> 23) - 126, -64, 63);
    uint3 cell = convert_uint3(convert_int3(floor(position * ldexp(1.0f, 18 - exponent))) + (1 << 18));
    return (ulong)(exponent + 64) << 57 | spread_bits(cell.x) << 2 | spread_bits(cell.y) << 1 | spread_bits(cell.z);
}

// The sort takes 32 bits at a time: the low half first, and then the high half in that order.
GROUP_KERNEL void low_keys(
    uint count, global const float4 *bodies, global uint *halves, global uint *order
) {
    FOR_EACH(i, count) {
        halves[i] = (uint)key_of(bodies[i].xyz);
        order[i] = i;
    }
}

GROUP_KERNEL void high_keys(
    uint count, global const float4 *bodies, global uint *halves, global const uint *order
) {
    FOR_EACH(i, count) {
        halves[i] = (uint)(key_of(bodies[order[i]].xyz) >> 32);
    }
}

GROUP_KERNEL void arrange(
    uint count, global const float4 *bodies, global const uint *order, global float4 *sorted, global ulong *keys
) {
    FOR_EACH(i, count) {
        float4 body = bodies[order[i]];
        sorted[i] = body;
        keys[i] = key_of(body.xyz);
    }
}

#define NO_SPREAD {(float3)(0.0f), (float3)(0.0f)}

// A Lump is the moments and the bounds of some bodies. Those with no mass are left out.
Lump no_lump(void) {
    Lump lump = {(float4)(0.0f), (float3)(MAXFLOAT), (float3)(-MAXFLOAT), NO_SPREAD};
    return lump;
}

Lump joined(Lump a, Lump b) {
    if (b.centre.w < FLT_MIN) return a;
    float mass = a.centre.w + b.centre.w;
    a.low = min(a.low, b.low);
    a.high = max(a.high, b.high);
    float share_a = a.centre.w / mass, share_b = b.centre.w / mass;
    float3 apart = b.centre.xyz - a.centre.xyz;
    a.spread.squares = share_a * a.spread.squares + share_b * (b.spread.squares + share_a * apart * apart);
    a.spread.products = share_a * a.spread.products + share_b * (b.spread.products + share_a * apart * apart.yzx);
    // From the heavier towards the lighter, which keeps the heavier one's digits.
    float4 heavy = a.centre.w > b.centre.w ? a.centre : b.centre;
    float4 light = a.centre.w > b.centre.w ? b.centre : a.centre;
    a.centre = (float4)(heavy.xyz + (light.xyz - heavy.xyz) * min(share_a, share_b), mass);
    return a;
}

// Lumps form a pyramid. Level 0 is the bodies, each level above joins every FAN of the one below,
// and `start` is where a level begins in `lumps`.
Lump lump_at(global const float4 *sorted, global const Lump *lumps, uint level, uint start, uint i) {
    if (level > 0) return lumps[start + i];
    float4 body = sorted[i];
    Lump lump = {body, body.xyz, body.xyz, NO_SPREAD};
    return lump;
}

GROUP_KERNEL void raise_level(
    uint count, global const float4 *sorted, global Lump *lumps, uint level, uint start, uint next_start
) {
    FOR_EACH(i, count) {
        Lump lump = no_lump();
        for (uint part = 0; part < FAN; part++) lump = joined(lump, lump_at(sorted, lumps, level, start, FAN * i + part));
        lumps[next_start + i] = lump;
    }
}

// The bodies from `first` to before `end`.
Lump lump_of(global const float4 *sorted, global const Lump *lumps, uint count, uint first, uint end) {
    Lump lump = no_lump();
    for (uint level = 0, start = 0; first < end; level++) {
        while (first < end && first % FAN) lump = joined(lump, lump_at(sorted, lumps, level, start, first++));
        while (first < end && end % FAN) lump = joined(lump, lump_at(sorted, lumps, level, start, --end));
        if (level > 0) start += count;
        first /= FAN;
        end /= FAN;
        count /= FAN;
    }
    return lump;
}

// The leading bits that two bodies' keys share. Equal keys go on with the bodies' indices.
int shared_bits(global const ulong *keys, int count, int i, int j) {
    if (j < 0 || j >= count) return -1;
    ulong difference = keys[i] ^ keys[j];
    return difference ? (int)clz(difference) : 64 + (int)clz((uint)(i ^ j));
}
#define SHARED(i, j) shared_bits(keys, count, i, j)

// The farthest body from `i` in `direction` that shares more than `bits` with it.
int last_sharing(global const ulong *keys, int count, int i, int direction, int bits) {
    int reach = 2, length = 0;
    while (SHARED(i, i + reach * direction) > bits) reach *= 2;
    for (int stride = reach / 2; stride > 0; stride /= 2) {
        if (SHARED(i, i + (length + stride) * direction) > bits) length += stride;
    }
    return i + length * direction;
}

// The largest node that starts after the body `last` (Prokopenko and Lebrun-Grandie, 2024).
uint node_after(global const ulong *keys, int count, int last) {
    if (last == count - 1) return NO_NODE;
    return SHARED(last + 1, last + 2) < SHARED(last, last + 1) ? count + last + 1 : last + 1;
}

// Writes the nodes of `bodies` bodies, from `first_body` on.
GROUP_KERNEL void link_nodes(
    global const ulong *keys, global const float4 *sorted, global const Lump *lumps, int count, uint first_body, uint bodies,
    float opening, float softening, global Node *nodes, global Spread *spreads, global uint *largest_crowd
) {
    FOR_EACH(body, bodies) {
        int i = first_body + body;
        Node alone = {sorted[i], 0.0f, node_after(keys, count, i), i, 1};
        nodes[count + i] = alone;
        if (i == count - 1 && i > 0) continue;

        int direction = SHARED(i, i + 1) >= SHARED(i, i - 1) ? 1 : -1;
        int other = last_sharing(keys, count, i, direction, SHARED(i, i - direction));
        int first = min(i, other), last = max(i, other), bits = SHARED(first, last);
        Lump lump = lump_of(sorted, lumps, count, first, last + 1);
        float3 corner = max(lump.high - lump.centre.xyz, lump.centre.xyz - lump.low);
        float radius_squared = lump.centre.w > 0.0f ? dot(corner, corner) : 0.0f;
        Node node = {lump.centre, radius_squared / (opening * opening), node_after(keys, count, last), first, last - first + 1};
        if (node.count > LEAF && bits < 64) {
            int split = last_sharing(keys, count, first, 1, bits);
            node.inside = split == first ? count + split : split;
            node.count = 0;
        }
        if (node.count > CROWD && node.reach_squared > least_square(softening)) atomic_max(largest_crowd, node.count);
        nodes[i] = node;
        spreads[i] = lump.spread;
    }
}
