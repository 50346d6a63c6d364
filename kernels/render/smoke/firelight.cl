// Turns the glow that gets out of the smoke into lights, as those of particles are: one for each quarter of each of FIRE_LAYERS
// layers of the box. Sums are taken in a fixed order, in three rounds.

#include "kernels/render/smoke/volume.cl"

// Sums of light with its luminance, and by that of places and their squares.
typedef struct {
    float4 color;
    float4 moments;
} Glow;

// The light from each cell of the halved grid that no smoke stops, on average over eight directions.
TILE_KERNEL void find_escaping_light(SmokeParameters air, Grid halved, Grid blocks, Shading shading, global const float *restrict fields,
                                     global const uchar *restrict gaps, global const float *restrict optical_depths,
                                     global const float4 *restrict glows, global float4 *restrict escaping) {
    FOR_CELLS(at, halved.size) {
        float3 light = 0.0f;
        for (int n = 0; n < 8 && gaps[cell_index(&blocks, at >> 1)] == 0; n++) {
            const float heat = fields[cell_index(&air.grid, child_of(at, n)) + SMOKE_HEAT * air.grid.len];
            if (heat > shading.least_heat) light += glow_at(glows, heat * share_shown(&air, child_of(at, n), shading.fade_width));
        }
        float share = 0.0f;
        for (int n = 0; n < 8 && luminance(light) > 0.0f; n++) {
            share += 0.125f * glsl_exp(-depth_towards(&halved, optical_depths, at, diagonal(n), 1.5f, INFINITY));
        }
        escaping[cell_index(&halved, at)] = (float4)(light, luminance(light)) * share;
    }
}

// `size` is a quarter of the halved grid: half of x and z, and whole layers of y. A launch covers (z, y, quarter).
TILE_KERNEL void sum_glow_rows(Grid halved, int3 size, global const float4 *restrict escaping, global Glow *restrict rows) {
    FOR_CELLS(row, (int3)(size.z, size.y, 4)) {
        Glow sum = {(float4)(0.0f), (float4)(0.0f)};
        int3 at = (int3)((row.z & 1) * size.x, row.y, (row.z >> 1) * size.z + row.x);
        for (int n = 0; n < size.x && is_within(at, halved.size); n++, at.x++) {
            const float4 light = escaping[cell_index(&halved, at)];
            const float3 place = middle_of_halved(at);
            sum.color += light;
            sum.moments += (float4)(place, dot(place, place)) * light.w;
        }
        rows[dense_index(row, (int3)(size.z, size.y, 4))] = sum;
    }
}

INLINE Glow sum_of(global const Glow *parts, uint count) {
    Glow sum = {(float4)(0.0f), (float4)(0.0f)};
    for (uint n = 0; n < count; n++) sum.color += parts[n].color, sum.moments += parts[n].moments;
    return sum;
}

GROUP_KERNEL void sum_glow_slices(uint count, uint rows_each, global const Glow *restrict rows, global Glow *restrict slices) {
    FOR_EACH(slice, count) slices[slice] = sum_of(rows + slice * rows_each, rows_each);
}

// Air that gives off light from a volume V lights a white surface at r with that times V / (pi r^2).
GROUP_KERNEL void make_fire_lights(SmokeParameters air, float strength, uint slices_each, global const Glow *restrict slices,
                                   global float4 *restrict lights) {
    FOR_EACH(light, 4 * FIRE_LAYERS) {
        const Glow sum = sum_of(slices + light * slices_each, slices_each);
        const float4 mean = sum.moments / fmax(sum.color.w, 1e-30f);
        const float spread = fmax(mean.w - dot(mean.xyz, mean.xyz), 0.0f) + 1.0f;
        lights[2 * light] = (float4)(world_point(&air, mean.xyz), spread * air.cell * air.cell);
        lights[2 * light + 1] = sum.color * (strength * air.cell * air.cell * M_1_PI_F);
    }
}
