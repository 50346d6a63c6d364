// Trails and ribbons, as runs of sprites. Each one's `streak` is the strip's direction there, and how far
// along the strip it is, from 0 to 1. OpenGL joins a sprite to the next if that is further along.

#include "generated/Sprite.h"
#include "kernels/particle/appearance.cl"

Sprite joint_of(const System *s, Sprite sprite, float3 direction, float along) {
    constant Appearance *appearance = &s->settings->appearance;
    sprite.place.w *= curve_value_at(s, &appearance->width_along, along).x;
    sprite.color = faded(sprite.color * curve_value_at(s, &appearance->color_along, along), curve_value_at(s, &appearance->alpha_along, along).x);
    sprite.streak = (float4)(direction, along);
#if HAS_TRANSFORM
    sprite.dimensions.x = along;
#endif
    return sprite;
}
