// Where smoke meets its system: the air carries particles, and colliders stand in its way.

#include "kernels/collide/colliders.cl"
#include "kernels/common/launch.cl"
#include "kernels/smoke/grid.cl"

// Drag towards the air's velocity, where `advance` takes the forces: halfway through the step.
GROUP_KERNEL void take_air(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, Air air,
                           global const float *fields, float coupling) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(offset, window.span) {
        Particle p = load_at(&s, &window, offset, &clock);
        float3 at = (p.position + p.velocity * (0.5f * clock.dt) - air.first_middle) / air.cell;
        float4 pull = (float4)(0.0f);
        if (all(at >= -0.5f) && all(at <= convert_float3(air.grid.size) - 0.5f)) {
            pull = coupling * (float4)(smoke_velocity(&air, fields, at) * (air.cell / clock.dt), 1.0f);
        }
        store_pull(&s, slot_at(&s, window.first_slot, offset), pull);
    }
}

// The collider that fills a cell. Solids count as half a cell thicker, so that thin ones do not leak.
int collider_in_cell(const System *s, const Air *air, int3 at) {
    float3 middle = air->first_middle + convert_float3(at) * air->cell;
    for (int index = 0; index < COLLIDER_COUNT; index++) {
        constant Collider *collider = &s->settings->colliders[index];
        float margin = collider->encloses ? 0.0f : 0.501f * air->cell;
        if (surface_of(s, index, seen_from(collider, middle, 0.0f)).gap < margin) return index;
    }
    return NO_COLLIDER;
}

int3 smoke_cell(const Air *air, int n) {
    int3 size = air->grid.size;
    return (int3)(n % size.x, n / size.x % size.y, n / (size.x * size.y));
}

GROUP_KERNEL void mark_obstacles(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, Air air, uint cells,
                                 global uchar *kinds) {
    const System s = SYSTEM;
    FOR_EACH(n, cells) {
        int3 at = smoke_cell(&air, n);
        kinds[cell_index(&air.grid, at)] = collider_in_cell(&s, &air, at) == NO_COLLIDER ? CELL_AIR : CELL_SOLID;
    }
}

// Gives the faces between a moving collider and air the collider's velocity.
GROUP_KERNEL void move_obstacles(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, Air air, uint cells,
                                 global const uchar *kinds, global float *fields) {
    const System s = SYSTEM;
    FOR_EACH(n, cells) {
        int3 at = smoke_cell(&air, n);
        int i = cell_index(&air.grid, at);
        int index = kinds[i] == CELL_SOLID ? collider_in_cell(&s, &air, at) : NO_COLLIDER;
        if (index == NO_COLLIDER) continue;
        float3 velocity = clamp(velocity_of(&settings->colliders[index]) * (clock.dt / air.cell), -TOP_SPEED, TOP_SPEED);
        for (int axis = 0; axis < 3; axis++) {
            int stride = cell_stride(&air.grid, axis);
            global float *face = fields + axis * air.grid.len + i;
            float speed = dot(velocity, convert_float3(cell_axis(axis)));
            if (kinds[i - stride] == CELL_AIR) face[0] = speed;
            if (kinds[i + stride] == CELL_AIR) face[stride] = speed;
        }
    }
}
