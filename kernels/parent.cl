// Lists the events that a sub-emitter is born from, in the order of the parents' ids: `count_events`
// for each block, `scan_blocks`, then `list_events`.

// The part of a particle's life that lies in this step.
typedef struct {
    // Its age at the start, and at the end of the step or its death.
    float age_before;
    float age;
    float time_dead;
    float3 velocity;
} Travel;

Travel travel_of(const System *s, uint slot, const Particle *p, const Frame *frame) {
    Travel travel = {0.0f, 0.0f, 0.0f, p->velocity};
#if REPORTS_TRAVEL
    float first_age = s->first_age[slot];
    if (s->events[slot] & EVENT_DEATH) {
        first_age = s->last_first_age[slot];
        travel.time_dead = s->time_dead[slot];
        travel.velocity = (float3)(s->last_vx[slot], s->last_vy[slot], s->last_vz[slot]);
    } else if (!is_alive(p)) {
        return travel;
    }
    // The age before is worked out as the last step did, so that no tick is lost or doubled.
    Frame before = {frame->time, frame->dt, frame->step - 1};
    if (!(s->events[slot] & EVENT_BIRTH)) travel.age_before = max(time_since_birth(s, slot, &before) + first_age, 0.0f);
    travel.age = max(time_since_birth(s, slot, frame) + first_age - travel.time_dead, travel.age_before);
#endif
    return travel;
}

// How many events of `link`'s kind the particle had in this step.
uint event_count(const System *s, const Link *link, uint slot, const Particle *p, const Frame *frame) {
    uint count = (s->events[slot] & link->events) != 0;
    if (link->events == 0) {
        Travel travel = travel_of(s, slot, p, frame);
        count = min(convert_uint_sat(floor(travel.age * link->rate) - floor(travel.age_before * link->rate)), link->most_each);
    }
    return count && trait(s->key, p->id + scramble(frame->step), link->trait) < link->chance ? count : 0;
}

// The event that has `later` of the same particle after it.
Origin event_origin(const System *s, const Link *link, uint slot, const Particle *p, uint later, const Frame *frame) {
    Origin origin = {p->position, p->velocity, UP, first_color(s, p), s->time_dead[slot], p->instance, p->id};
#if REPORTS_IMPACTS
    if (link->events == EVENT_IMPACT) {
        Impact impact;
#define LOAD_IMPACT(field, array) impact.field = s->array[slot];
        EACH_IMPACT_FIELD(LOAD_IMPACT)
        Origin at_impact = {impact.position, impact.velocity, impact.normal, origin.color, impact.time_left,
                            p->instance, p->id, impact.collider};
        return at_impact;
    }
#endif
    if (link->events == EVENT_DEATH) return origin;
    if (link->events == EVENT_BIRTH) {
        origin.age = p->age == INFINITY ? 0.0f : max(p->age, 0.0f);
        origin.position -= p->velocity * origin.age;
        return origin;
    }
    Travel travel = travel_of(s, slot, p, frame);
    float since_tick = max(travel.age - (floor(travel.age * link->rate) - later) / link->rate, 0.0f);
    origin.position -= travel.velocity * since_tick;
    origin.velocity = travel.velocity;
    origin.age = since_tick + travel.time_dead;
    return origin;
}

#define FOR_EACH_BLOCK(block, count) \
    for (uint block = get_group_id(0); block * BLOCK < (count); block += get_num_groups(0))

GROUP_KERNEL void count_events(SYSTEM_PARAMETERS, global const Ring *ring, Frame frame, Link link, global uint *block_counts) {
    const System s = SYSTEM;
    const Ring window = *ring;
    local uint shared[GROUP];
    FOR_EACH_BLOCK(block, window.span) {
        uint count = 0, total;
        for (uint offset = block * BLOCK + get_local_id(0); offset < min((block + 1) * BLOCK, window.span); offset += GROUP) {
            Particle p = load_at(&s, &window, offset, &frame);
            count += event_count(&s, &link, slot_at(&s, window.first_slot, offset), &p, &frame);
        }
        group_prefix(count, shared, &total);
        if (get_local_id(0) == 0) block_counts[block] = total;
    }
}

// One group turns the counts into starts. The start after the last block is the total.
GROUP_KERNEL void scan_blocks(global const Ring *ring, global uint *block_counts, global uint *event_total) {
    local uint shared[GROUP];
    uint blocks = (ring->span + BLOCK - 1) / BLOCK, start = 0;
    for (uint first = 0; first <= blocks; first += GROUP) {
        uint block = first + get_local_id(0), total;
        uint before = group_prefix(block < blocks ? block_counts[block] : 0, shared, &total);
        if (block <= blocks) block_counts[block] = add_sat(start, before);
        start = add_sat(start, total);
    }
    if (get_local_id(0) == 0) *event_total = start;
}

GROUP_KERNEL void list_events(SYSTEM_PARAMETERS, global const Ring *ring, Frame frame, Link link,
                              global const uint *block_starts, global Origin *origins) {
    const System s = SYSTEM;
    const Ring window = *ring;
    local uint shared[GROUP];
    FOR_EACH_BLOCK(block, window.span) {
        uint start = block_starts[block], end = min(block_starts[block + 1], link.most_events);
        for (uint first = block * BLOCK; start < end; first += GROUP) {
            uint offset = min(first + (uint)get_local_id(0), window.span - 1), total;
            uint slot = slot_at(&s, window.first_slot, offset);
            Particle p = load(&s, slot, window.first_id + offset, &frame);
            uint count = first + get_local_id(0) < window.span ? event_count(&s, &link, slot, &p, &frame) : 0;
            uint at = start + group_prefix(count, shared, &total);
            for (uint index = 0; index < count && at + index < end; index++) {
                origins[at + index] = event_origin(&s, &link, slot, &p, count - 1 - index, &frame);
            }
            // The bound on `first` ends the loop even if the two passes were ever to disagree.
            start = first + GROUP < (block + 1) * BLOCK ? start + total : end;
        }
    }
}
