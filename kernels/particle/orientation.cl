// Which way a particle is turned.

#include "kernels/common/geometry.cl"
#include "kernels/particle/appearance.cl"

// These follow the traits of random.cl.
#define TRAIT_ROTATION 32
#define TRAIT_SPIN 33

// The mean of `spin_over_life` since birth.
float mean_spin_factor(const System *s, const Particle *p) {
    return curve_mean_up_to(s, &s->settings->appearance.spin_over_life, max(share_of_life(p), 0.0f));
}

// `rotation` and `spin`, in radians.
float roll_angle_of(const System *s, const Particle *p) {
    constant Appearance *appearance = &s->settings->appearance;
    float spin = between(appearance->spin, trait(s->key, p->id, TRAIT_SPIN)) * mean_spin_factor(s, p);
    float angle = between(appearance->rotation, trait(s->key, p->id, TRAIT_ROTATION)) + spin * max(p->age, 0.0f);
    return fmod(angle, 2.0f * M_PI_F);
}

#if STORES_ANCHOR
// From the particle's own axes to the world's.
float4 orientation_of_particle(const System *s, const Particle *p) {
    float4 frame = p->anchor.rotation;
    if (ALIGNS_TO_VELOCITY) {
        // The least turn from the emitter's frame, so that the roll stays steady.
        float3 heading = rotated_by_quaternion(inverted_rotation(frame), effective_velocity(s, p));
        float3 thrown = direction_or(rotated_by_quaternion(inverted_rotation(frame), p->velocity), (float3)(0.0f, 1.0f, 0.0f));
        frame = composed_rotation(frame, rotation_from_y_to(direction_or(heading, thrown)));
    }
    return composed_rotation(frame, axis_angle_rotation(s->settings->appearance.roll_axis, roll_angle_of(s, p)));
}
#endif
