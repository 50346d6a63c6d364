// What the host can ask about a system. A frame needs none of it.

#include "generated/Record.h"
#include "kernels/common/launch.cl"
#include "kernels/particle/appearance.cl"

GROUP_KERNEL void count_live(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, global uint *total) {
    const System s = SYSTEM;
    const Ring window = *ring;
    uint count = 0;
    FOR_EACH(offset, window.span) {
        Particle p = load_at(&s, &window, offset, &clock);
        count += is_alive(&p);
    }
    local uint shared;
    count = group_sum(count, &shared);
    if (get_local_id(0) == 0) atomic_add(total, count);
}

// Copies out `count` places of the window, from `first` on and `stride` apart.
GROUP_KERNEL void inspect(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, uint first, uint stride, uint count,
                          global Record *records) {
    const System s = SYSTEM;
    const Ring window = *ring;
    clock.lag = 0.0f;
    FOR_EACH(index, count) {
        uint offset = first + index * stride, slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        records[index].position = p.position;
        records[index].velocity = p.velocity;
        records[index].color = color_of(&s, &p, slot, &clock);
        records[index].id = p.id;
        records[index].mass = p.mass;
        records[index].age = p.age;
        records[index].is_alive = is_alive(&p);
    }
}
