// One sprite for each particle.

#include "kernels/render/sprites.cl"

GROUP_KERNEL void fill_sprites(FILL_PARAMETERS) {
    FILL_EACH_PARTICLE(sprite_of(&s, &p, slot, &clock, &view))
}
