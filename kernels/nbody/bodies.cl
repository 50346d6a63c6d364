// Hands a system's particles to gravity, and takes their accelerations back.
//
// With `advance` this is the velocity Verlet method, or kick-drift-kick leapfrog. A step runs on the
// pulls of its start, and then the second half of its kick is exchanged for that of its end.

#include "kernels/collide/colliders.cl"
#include "kernels/common/launch.cl"

// Past this the square of a distance would overflow.
#define FARTHEST 1e18f

// The dead weigh nothing.
GROUP_KERNEL void gather_bodies(
    SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, float strength, uint first, global float4 *bodies
) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(offset, window.span) {
        Particle p = load_at(&s, &window, offset, &clock);
        float mass = is_alive(&p) && p.mass > 0.0f ? min(p.mass * strength, 1e28f) : 0.0f;
        bodies[first + offset] = all(fabs(p.position) < FARTHEST) ? (float4)(p.position, mass) : (float4)(0.0f);
    }
}

GROUP_KERNEL void apply_accelerations(
    SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, uint first, global const float4 *pulls
) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(offset, window.span) {
        uint slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        float4 pull = all(fabs(p.position) < FARTHEST) ? pulls[first + offset] : (float4)(0.0f);
        // It feels no pull in the step of its birth, or while it is held.
        float moved = is_alive(&p) && time_since_birth(&s, slot, &clock) > 0.0f ? clamp(p.age, 0.0f, clock.dt) : 0.0f;
        p.velocity += in_plane(&s, pull.xyz - p.pull.xyz) * (0.5f * moved);
        p.pull = pull;
        store(&s, slot, &p);
    }
}
