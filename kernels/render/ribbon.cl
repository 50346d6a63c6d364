// One strip through all particles, from the newest to the oldest.

#include "kernels/render/sprites.cl"
#include "kernels/render/strips.cl"

GROUP_KERNEL void fill_sprites(FILL_PARAMETERS) {
    const System s = SYSTEM;
    const Ring window = *ring;
    FOR_EACH(index, count) {
        if (index >= window.span) {
            sprites[index] = (Sprite){0};
            continue;
        }
        uint last = window.span - 1, offset = offset_drawn_at(order, index);
        uint slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        Particle newer = load_at(&s, &window, offset_drawn_at(order, max(index, 1u) - 1), &clock);
        Particle older = load_at(&s, &window, offset_drawn_at(order, min(index + 1, last)), &clock);
        float3 direction = (is_alive(&older) ? older.position : p.position) - newer.position;
        float along = is_alive(&p) ? (float)(last - offset) / max(last, 1u) : 0.0f;
        sprites[index] = joint_of(&s, sprite_of(&s, &p, slot, &clock, &view), direction, along);
    }
}
