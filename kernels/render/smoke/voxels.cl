// Fills the voxels. Detail is noise at the coordinates of kernels/smoke/detail.cl, which displaces the smoke and erodes it
// into billows.

#include "kernels/common/noise.cl"
#include "kernels/render/lighting/shadows.cl"
#include "kernels/render/smoke/volume.cl"

// The noise repeats after NOISE_SIDE texels, which are as large as voxels.
#define NOISE_WRAP (NOISE_SIDE - 1)
// In cells. It stays within the block around any that has smoke.
#define DISPLACEMENT 1.6f
#define MAX_DISPLACEMENT 2.5f
#define EROSION 2.2f
#define HEAT_VARIATION 0.2f

INLINE float3 lattice_point(int3 cell, int period, uint seed) {
    const uint3 wrapped = as_uint3((cell + period) % period);
    return lattice_vector(scramble(wrapped.x + 64 * (wrapped.y + 64 * wrapped.z) + scramble(seed)));
}

// A vector of value noise, and Worley's noise turned into bumps, both from about -1 to 1 and with `period` features a side.
INLINE float4 noise_octave(int3 texel, int period) {
    const float3 at = (convert_float3(texel) + 0.5f) * period / NOISE_SIDE;
    const int3 home = convert_int3(at);
    const float3 within = at - convert_float3(home), share = smoothstep(0.0f, 1.0f, within);
    float4 noise = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
    for (int n = 0; n < 27; n++) {
        const int3 step = nth_cell(n, (int3)(3)) - 1;
        const float3 away = convert_float3(step) + 0.5f + 0.45f * lattice_point(home + step, period, period) - within;
        const float3 weights = fmax(1.0f - fabs(convert_float3(step) - share), 0.0f);
        noise.xyz += lattice_point(home + step, period, ~period) * (2.0f * weights.x * weights.y * weights.z);
        noise.w = fmin(noise.w, dot(away, away));
    }
    return (float4)(noise.xyz, 1.0f - 3.4f * noise.w);
}

TILE_KERNEL void make_noise(global half *restrict noise) {
    FOR_CELLS(at, (int3)(NOISE_SIDE)) {
        const float4 sum = 0.55f * noise_octave(at, NOISE_SIDE / 12) + 0.55f * noise_octave(at, NOISE_SIDE / 6) + 0.45f * noise_octave(at, NOISE_SIDE / 3);
        vstore_half4(sum, dense_index(at, (int3)(NOISE_SIDE)), noise);
    }
}

INLINE float4 noise_at(global const half *noise, float3 at) {
    const float3 low = floor(2.0f * at), share = 2.0f * at - low;
    const int3 strides = (int3)(1, NOISE_SIDE, NOISE_SIDE * NOISE_SIDE);
    const int3 a = (convert_int3(low) & NOISE_WRAP) * strides, b = ((convert_int3(low) + 1) & NOISE_WRAP) * strides;
#define NOISE_ROW(row) mix(vload_half4(a.x + (row), noise), vload_half4(b.x + (row), noise), share.x)
    return mix(mix(NOISE_ROW(a.y + a.z), NOISE_ROW(b.y + a.z), share.y), mix(NOISE_ROW(a.y + b.z), NOISE_ROW(b.y + b.z), share.y), share.z);
}

// The most density and heat at a cell and two cells from it along each axis.
INLINE float2 most_nearby(const Grid *grid, global const float *fields, int3 at) {
    float2 most = 0.0f;
#pragma unroll
    for (int n = 0; n < 7; n++) {
        global const float *cell = fields + cell_index(grid, clamp(at + cell_axis(n / 2) * (n & 1 ? 2 : -2), (int3)(0), grid->size - 1));
        most = fmax(most, (float2)(cell[SMOKE_DENSITY * grid->len], cell[SMOKE_HEAT * grid->len]));
    }
    return most;
}

// Noise coordinates within one cell, as a linear function of a voxel's place from its middle.
typedef struct {
    float3 middle;
    float3 slopes[3];
} Coordinates;

// `offsets` are at the corners of each block of 2 by 2 by 2 cells.
INLINE Coordinates coordinates_in(global const float4 *offsets, int3 nodes, int3 cell) {
    const float3 share = 0.5f * convert_float3(cell & 1) + 0.25f;
    Trilinear around = {2 * dense_index(cell >> 1, nodes), 2 * (int3)(1, nodes.x, nodes.x * nodes.y), share};
    const float3 offset = INTERPOLATED(offsets, around).xyz;
    Coordinates own = {convert_float3(cell) + offset};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        around.share = share + 0.5f * convert_float3(cell_axis(axis));
        own.slopes[axis] = convert_float3(cell_axis(axis)) + INTERPOLATED(offsets, around).xyz - offset;
    }
    return own;
}

INLINE float3 coordinates_at(const Coordinates *own, float3 place) {
    return own->middle + own->slopes[0] * place.x + own->slopes[1] * place.y + own->slopes[2] * place.z;
}

// Fills the voxels that rays can reach, and each cell's mean optical depth. With no detail, `offsets` and `noise` are null.
TILE_KERNEL void fill_voxels(SmokeParameters air, Grid blocks, Shading shading, SmokeLook look, global const float *restrict fields,
                             global const uchar *restrict gaps, global const float4 *restrict offsets, global const half *restrict noise,
                             global half *restrict voxels, global float *restrict cell_depths) {
    const Grid *grid = &air.grid;
    const int3 nodes = (grid->size + 1) / 2 + 1;
    // Two unrelated noises with these weights have the variance of one.
    const float2 weights = glsl_normalize((float2)(look.first_weight, 1.0f - look.first_weight)) * look.detail;
    FOR_CELLS(at, grid->size) {
        const int gap = gaps[cell_index(&blocks, at >> 2)], i = cell_index(grid, at);
        const float2 scale = (gap <= 1 ? share_shown(&air, at, shading.fade_width) : 0.0f) * (float2)(shading.extinction, 1.0f);
        float sum = 0.0f;
        if (gap <= 2 && !offsets) {
            const float2 own = scale * (float2)(fields[i + SMOKE_DENSITY * grid->len], fields[i + SMOKE_HEAT * grid->len]);
            vstore_half2(fmin(own, 6e4f), dense_index(at, grid->size), voxels);
            sum = own.x;
        } else if (gap <= 2) {
            const float2 most = gap <= 1 ? scale * most_nearby(grid, fields, at) : (float2)(0.0f);
            const bool is_seen = most.x > 2e-4f || most.y > shading.least_heat;
            Coordinates first, second;
            if (is_seen) first = coordinates_in(offsets, nodes, at), second = coordinates_in(offsets + 1, nodes, at);
            for (int n = 0; n < 8; n++) {
                const int3 voxel = child_of(at, n);
                float2 own = 0.0f;
                if (is_seen) {
                    const float3 place = 0.5f * convert_float3(voxel) - 0.25f, within = place - convert_float3(at);
                    const float4 bumps = weights.x * noise_at(noise, coordinates_at(&first, within))
                        + weights.y * noise_at(noise, coordinates_at(&second, within) + 13.3f);
                    const float3 from = place + clamp(DISPLACEMENT * bumps.xyz, -MAX_DISPLACEMENT, MAX_DISPLACEMENT);
                    own = scale * (float2)(cell_blend(smoke_corners(&air, fields, SMOKE_DENSITY, from)), cell_blend(smoke_corners(&air, fields, SMOKE_HEAT, from)));
                    // The thin edge of a billow is eroded most, and its core is left alone.
                    const float edge = saturate(1.15f - own.x / fmax(most.x, 1e-6f));
                    own.x *= fmax(1.0f + EROSION * bumps.w * edge, 0.0f);
                    own.y *= 1.0f - HEAT_VARIATION * clamp(bumps.w, -1.0f, 1.0f);
                }
                vstore_half2(fmin(own, 6e4f), dense_index(voxel, 2 * grid->size), voxels);
                sum += 0.125f * own.x;
            }
        }
        cell_depths[i] = sum;
    }
}

// Adds the smoke to the opacity volume of shadows.cl. `to_cells` leads from that volume to the grid.
GROUP_KERNEL void add_smoke_opacity(int3 size, constant float4 *to_cells, Grid halved, global const float *restrict optical_depths,
                                    global uint *restrict units) {
    const float length = 0.5f * glsl_length(to_cells[2].xyz), samples = fmin(ceil(length), 16.0f);
    const float margin = 0.5f * length + 1.0f;
    FOR_EACH_PIXEL(at, (int2)(size.x, size.y * size.z)) {
        const float3 middle = in_halved(mapped(to_cells, convert_float3((int3)(at.x, at.y % size.y, at.y / size.y)) + 0.5f).xyz);
        if (!(all(middle > -margin) && all(middle < convert_float3(halved.size) + margin))) continue;
        float sum = 0.0f;
        for (float n = 0.5f; n < samples; n += 1.0f) sum += plane_at(&halved, optical_depths, middle + to_cells[2].xyz * (0.5f * (n / samples - 0.5f)));
        units[at.y * size.x + at.x] += (uint)fmin(sum * length / samples * UNITS_PER_DEPTH + 0.5f, (float)OPAQUE_UNITS);
    }
}
