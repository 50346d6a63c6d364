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
        uint instance = own->instance, later = own->end - 1 - birth;
        float age = own->batch.last_age + later * own->batch.interval;
        float step = instance_clock(&s, instance, &clock).dt;
        float3 end = instance_position(&s, instance), moved = vload3(0, s.instances[instance].moved);
        float3 travel[3] = {end - moved, end - 0.5f * moved, end};
        global const float3 *way = (global const float3 *)(instance_buffer + paths_start) + 3 * low;
        if (HAS_PATH) for (int i = 0; i < 3; i++) travel[i] += way[i];
        SpawnPoint origin = on_path(travel[0], travel[1], travel[2], age, step);
        if (SPAWNS_AT_TARGET) origin.position = instance_target(&s, instance, age / step);
        origin.instance = instance;
        origin.run = own->batch.run;
        origin.id = instance_detail(&s, instance)->seed;
        origin.serial = own->batch.first_serial + own->batch.count - 1 - later;

        EmitterAnchor source = root_anchor(&s, instance);
        source.position = origin.position;
        if (STORES_ANCHOR && !IS_ATTACHED && instance_has_flag(&s, instance, INSTANCE_HAS_TURNED)) {
            float4 before = instance_detail(&s, instance)->previous_rotation;
            source.rotation = interpolated_rotation(before, source.rotation, 1.0f - age / step);
        }
        spawn_particle(&s, &window, kept - 1 - index, &origin, &source, 1.0f, EVENT_BIRTH, &clock);
    }
}
