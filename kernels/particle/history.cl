// The past positions that trails are drawn along.

#include "generated/HistoryRing.h"
#include "kernels/common/launch.cl"
#include "kernels/particle/storage.cl"

// Where the position that `slot` had in one row of the history is kept.
size_t history_index(const System *s, uint row, uint slot) {
    return (size_t)row * s->settings->capacity + slot;
}

// A newborn's whole past is its place of birth.
GROUP_KERNEL void record_history(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, HistoryRing past,
                                 global float *history) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(offset, window.span) {
        uint slot = slot_at(&s, window.first_slot, offset);
        bool is_newborn = time_since_birth(&s, slot, &clock) == 0.0f;
        if (!is_newborn && past.steps_since != 0) continue;
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        float3 birthplace = p.position - p.velocity * clamp(p.age, 0.0f, clock.dt);
        for (uint row = 0; is_newborn && row < past.rows; row++) {
            vstore3(birthplace, history_index(&s, row, slot), history);
        }
        if (past.steps_since == 0) vstore3(p.position, history_index(&s, past.newest_row, slot), history);
    }
}
