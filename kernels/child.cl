// Births from the events that parent.cl has listed. Their number never leaves the device.

GROUP_KERNEL void emit_from_events(BIRTH_PARAMETERS, Link link, global const uint *event_total,
                                   global const Origin *origins) {
    const System s = SYSTEM;
    uint births = min(*event_total, link.most_events) * link.count;
    Ring window = slid(*ring, settings->capacity, births, follows_advance);
    window.replaced = add_sat(window.replaced, sub_sat(*event_total, link.most_events));
    if (get_global_id(0) == 0) *next_ring = window;
    uint kept = min(births, window.span);
    FOR_EACH(index, kept) {
        Origin origin = origins[(births - kept + index) / link.count];
        give_birth(&s, &window, kept - 1 - index, &origin, 1.0f, EVENT_BIRTH | (CLOSES_CYCLE ? EVENT_DEFERRED : 0u), &frame);
    }
}
