// Births from the events that list_events.cl has listed. Their number never leaves the device.

#include "generated/EventChannel.h"
#include "kernels/particle/step.cl"

GROUP_KERNEL void emit_from_events(BIRTH_PARAMETERS, EventChannel channel, global const uint *event_total,
                                   global const SpawnPoint *origins) {
    const System s = SYSTEM;
    uint births = min(*event_total, channel.most_events) * channel.count;
    Ring window = advanced_ring(*ring, settings->capacity, births, follows_advance);
    window.replaced = add_sat(window.replaced, sub_sat(*event_total, channel.most_events));
    if (get_global_id(0) == 0) *next_ring = window;
    uint kept = min(births, window.span);
    FOR_EACH(index, kept) {
        SpawnPoint origin = origins[(births - kept + index) / channel.count];
        spawn_particle(&s, &window, kept - 1 - index, &origin, 1.0f, EVENT_BIRTH | (CLOSES_CYCLE ? EVENT_DEFERRED : 0u), &clock);
    }
}
