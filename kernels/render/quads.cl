// One sprite for each particle.

#include "kernels/render/sprites.cl"

GROUP_KERNEL void fill_sprites(FILL_PARAMETERS) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(index, count) {
        if (index >= window.span) {
            sprites[index] = (Sprite){0};
            continue;
        }
        uint offset = offset_drawn_at(order, index);
        uint slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        sprites[index] = sprite_of(&s, &p, slot, &clock);
    }
}
