// One sprite for each particle.

#include "kernels/render/sprites.cl"

GROUP_KERNEL void fill_sprites(SYSTEM_PARAMETERS, global const Ring *ring, Clock clock, global const uint *order,
                               global Sprite *sprites) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(index, window.span) {
        uint offset = offset_drawn_at(order, index);
        uint slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        sprites[index] = sprite_of(&s, &p, slot, &clock);
    }
}
