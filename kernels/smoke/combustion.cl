// Fuel that burns into heat and soot, and swells as it does (Feldman, O'Brien and Arikan, 2003). Flames cool with the fourth
// power of their heat (Nguyen, Fedkiw and Jensen, 2002).

#include "generated/Burning.h"
#include "kernels/smoke/flow.cl"

// The share of its volume that a cell may gain in a step.
#define MAX_EXPANSION 1.0f

TILE_KERNEL void predict_fuel(SmokeParameters smoke, global const uchar *restrict kinds, global const float4 *restrict arrivals,
                              global const float *restrict fields, global float *restrict predicted) {
    FOR_CELLS(at, smoke.grid.size) {
        int i = cell_index(&smoke.grid, at);
        predicted[i + SMOKE_FUEL * smoke.grid.len] = kinds[i] == CELL_AIR ? cell_blend(upstream(&smoke, fields, arrivals, at, SMOKE_FUEL)) : 0.0f;
    }
}

// Ends the fuel's drift, tops it up, and burns it into the density and the heat that `correct` has left in `next`.
TILE_KERNEL void burn(SmokeParameters smoke, Burning burning, constant SourceParameters *sources, global const uchar *restrict kinds,
                      global const float4 *restrict arrivals, global const float *restrict fields, global const float *restrict predicted,
                      global float *restrict next, global float *restrict expansions) {
    const int len = smoke.grid.len;
    FOR_CELLS(at, smoke.grid.size) {
        int i = cell_index(&smoke.grid, at);
        float fuel = 0.0f, heat = next[i + SMOKE_HEAT * len];
        if (kinds[i] == CELL_AIR) {
            if (predicted[i + SMOKE_FUEL * len] > 0.0f) fuel = corrected(&smoke, arrivals, fields, predicted, at, SMOKE_FUEL);
            for (constant SourceParameters *source = sources; source < sources + smoke.sources; source++) {
                float amount = source->fuel * share_of_source(source, convert_float3(at));
                if (amount > 0.0f) fuel = max(fuel, amount * flickering(&smoke, source, convert_float3(at)));
            }
        }
        float burned = heat >= burning.ignition ? fuel * burning.share : 0.0f;
        if (heat > 0.0f) heat *= native_powr(1.0f + 3.0f * burning.radiation * heat * heat * heat, -1.0f / 3.0f);
        next[i + SMOKE_HEAT * len] = min(heat + burned * burning.heat, MAX_HEAT);
        next[i + SMOKE_DENSITY * len] += burned * burning.soot;
        next[i + SMOKE_FUEL * len] = fuel - burned > MIN_AMOUNT ? fuel - burned : 0.0f;
        expansions[i] = min(burned * burning.expansion, MAX_EXPANSION);
    }
}
