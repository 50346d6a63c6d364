// Where a system's particles are kept: one array for each number that changes.
//
// The arrays are a ring. `Ring` marks the window from the oldest live particle to the newest, in
// which ids run in order, so that whatever can be derived from the id needs no storage.

#include "generated/Clock.h"
#include "generated/InstanceData.h"
#include "generated/Particle.h"
#include "generated/Ring.h"
#include "generated/Settings.h"
#include "kernels/common/random.cl"

// What every kernel of a system gets. The host defines EACH_ARRAY.
#define ARRAY_FIELD(type, name) global type *name;
#define ARRAY_PARAMETER(type, name) global type *restrict name,
#define ARRAY_VALUE(type, name) name,
typedef struct {
    EACH_ARRAY(ARRAY_FIELD)
    constant Settings *settings;
    // A copy of its key, so that what follows from that alone is worked out before a loop.
    uint2 key;
    // Tables from files. Settings hold the offsets.
    global const float *tables;
    // For a loaded effect, a row for each instance.
    global const InstanceData *instances;
    // A host's depth; see depth.cl.
    global const float *collision_depth;
} System;
#define SYSTEM_PARAMETERS \
    EACH_ARRAY(ARRAY_PARAMETER) constant Settings *settings, global const float *restrict tables, \
        global const uchar *restrict instance_buffer, ulong instances_start, global const float *restrict collision_depth
#define SYSTEM \
    {EACH_ARRAY(ARRAY_VALUE) settings, settings->key, tables, (global const InstanceData *)(instance_buffer + instances_start), collision_depth}

uint slot_at(const System *s, uint first_slot, uint offset) {
    uint slot = first_slot + offset;
    return slot >= s->settings->capacity ? slot - s->settings->capacity : slot;
}

// The row of the emitter's file in the column that starts at `column`, of `width` floats a row.
global const float *file_row(const System *s, uint column, uint width, uint id) {
    return s->tables + column + (size_t)(id % s->settings->emitter.rows) * width;
}

// A particle with only what its id gives.
Particle particle_of(const System *s, uint id) {
    constant Emitter *emitter = &s->settings->emitter;
    Particle p = {0};
    p.id = id;
    p.color = (float4)(1.0f);
    p.size = 1.0f;
#define START_ATTRIBUTE(field, offset) p.field = s->tables[offset];
    EACH_ATTRIBUTE(START_ATTRIBUTE)
    p.lifetime = HAS_LIFETIME ? between(emitter->lifetime, trait(s->key, id, TRAIT_LIFETIME)) : INFINITY;
    p.mass = FILE_HAS_MASSES ? *file_row(s, emitter->masses, 1, id)
                             : between(emitter->mass, trait(s->key, id, TRAIT_MASS));
    return p;
}

// The margin lets an age of 100 steps of 0.01 reach a lifetime of 1, however it was rounded.
bool is_alive(const Particle *p) {
    return p->age < p->lifetime * (1.0f - 4e-7f);
}

// Seconds since the end of the step in which the particle was born.
float time_since_birth(const System *s, uint slot, const Clock *clock) {
#if STORES_AGE
    return (clock->step - s->birth_step[slot]) * clock->dt;
#else
    return (clock->step - s->settings->emitter.first_step) * clock->dt;
#endif
}

// Ages are counted in steps and not added up, so they do not drift.
Particle load(const System *s, uint slot, uint id, const Clock *clock) {
    Particle p = particle_of(s, id);
    p.age = time_since_birth(s, slot, clock);
#if STORES_AGE
    p.age += s->first_age[slot];
#endif
    p.position = (float3)(s->x[slot], s->y[slot], s->z[slot]);
    p.velocity = (float3)(s->vx[slot], s->vy[slot], s->vz[slot]);
#define LOAD_EXTRA(field, array) p.field = s->array[slot];
    EACH_EXTRA(LOAD_EXTRA)
#if IS_INSTANCED
    p.instance = s->instance[slot];
    if (s->instances[p.instance].is_removed) p.age = INFINITY;
#endif
    if (clock->lag > 0.0f) p.position -= p.velocity * clamp(p.age, 0.0f, clock->lag);
    return p;
}

Particle load_at(const System *s, const Ring *ring, uint offset, const Clock *clock) {
    return load(s, slot_at(s, ring->first_slot, offset), ring->first_id + offset, clock);
}

// Stores what a step can change.
void store(const System *s, uint slot, const Particle *p) {
    s->x[slot] = p->position.x;
    s->y[slot] = p->position.y;
    s->z[slot] = p->position.z;
    s->vx[slot] = p->velocity.x;
    s->vy[slot] = p->velocity.y;
    s->vz[slot] = p->velocity.z;
#define STORE_EXTRA(field, array) s->array[slot] = p->field;
    EACH_EXTRA(STORE_EXTRA)
}

#if HAS_PULL
// Stores an interaction's acceleration and drag.
void store_pull(const System *s, uint slot, float4 pull) {
    Particle p;
    EACH_EXTRA(LOAD_EXTRA)
    p.pull = pull;
#define RESTORE_EXTRA(field, array) s->array[slot] = p.field;
    EACH_EXTRA(RESTORE_EXTRA)
}
#endif
