// The births of all of an effect's instances, in one launch.

#include "generated/InstanceBatch.h"
#include "kernels/particle/step.cl"

GROUP_KERNEL void emit_instances(BIRTH_PARAMETERS, ulong batches_start, ulong paths_start, uint batch_count, uint births) {
    const System s = SYSTEM;
    const Ring window = advanced_ring(*ring, settings->capacity, births, follows_advance);
    if (get_global_id(0) == 0) *next_ring = window;
    global const InstanceBatch *batches = (global const InstanceBatch *)(instance_buffer + batches_start);
    uint kept = min(births, window.span);
    FOR_EACH(index, kept) {
        uint birth = births - kept + index, low = 0, high = batch_count - 1;
        while (low < high) {
            uint middle = (low + high) / 2;
            if (birth < batches[middle].end) high = middle;
            else low = middle + 1;
        }
        global const InstanceBatch *own = &batches[low];
        float age = own->batch.last_age + (own->end - 1 - birth) * own->batch.interval;
        float3 end = s.instances[own->instance].position, moved = s.instances[own->instance].moved;
        float3 travel[3] = {end - moved, end - 0.5f * moved, end};
        global const float3 *way = (global const float3 *)(instance_buffer + paths_start) + 3 * low;
        if (HAS_PATH) for (int i = 0; i < 3; i++) travel[i] += way[i];
        SpawnPoint origin = on_path(travel[0], travel[1], travel[2], age, clock.dt);
        origin.instance = own->instance;
        spawn_particle(&s, &window, kept - 1 - index, &origin, 1.0f, EVENT_BIRTH, &clock);
    }
}
