// Tells the systems that inherit from this one where each of its particles is.

#include "generated/ParentPose.h"
#include "kernels/common/launch.cl"
#include "kernels/particle/orientation.cl"

// Below this a frame could not be undone, and what is attached to it would lose its place.
#define LEAST_PARENT_SCALE 1e-3f

GROUP_KERNEL void export_poses(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, global ParentPose *poses) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(offset, window.span) {
        uint slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        bool is_living = is_alive(&p);
        if (!is_living) p.age = s.death_age[slot];
        float growth = curve_value_at(&s, &settings->appearance.size_over_life, share_of_life(&p)).x;
        float scale = inherited_scale(&s, &p) * max(growth, LEAST_PARENT_SCALE);
        ParentPose pose = {p.position, orientation_of_particle(&s, &p), scale, window.first_id + offset, is_living};
        poses[slot] = pose;
    }
}
