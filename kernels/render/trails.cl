// A strip along each particle's past positions.

#include "kernels/particle/history.cl"
#include "kernels/render/sprites.cl"
#include "kernels/render/strips.cl"

// A joint's position, and the seconds since the particle was there. Joint 0 is the particle itself.
float4 recorded(const System *s, const Particle *p, uint slot, const Clock *clock, const HistoryRing *past,
                global const float *history, uint joint) {
    if (joint == 0) return (float4)(p->position, 0.0f);
    uint row = (past->newest_row + past->rows - (joint - 1)) % past->rows;
    float ago = (past->steps_since + (joint - 1) * past->steps_apart) * clock->dt;
    return (float4)(vload3(history_index(s, row, slot), history), min(ago, max(p->age, 0.0f)));
}

GROUP_KERNEL void fill_sprites(FILL_PARAMETERS, HistoryRing past, global const float *history) {
    const System s = SYSTEM;
    const Ring window = *ring;
    uint joints = past.rows + 1;
    FOR_EACH(index, count * joints) {
        if (index >= window.span * joints) {
            sprites[index] = (Sprite){0};
            continue;
        }
        uint joint = index % joints, offset = offset_drawn_at(order, index / joints);
        uint slot = slot_at(&s, window.first_slot, offset);
        Particle p = load(&s, slot, window.first_id + offset, &clock);
        float reach = min(p.age, settings->appearance.trail_seconds);
        Sprite sprite = {0};
        if (is_alive(&p) && reach > 0.0f) {
            float4 newer = recorded(&s, &p, slot, &clock, &past, history, max(joint, 1u) - 1);
            float4 here = recorded(&s, &p, slot, &clock, &past, history, joint);
            float4 older = recorded(&s, &p, slot, &clock, &past, history, min(joint + 1, past.rows));
            // The tail slides along the last piece, so that the trail keeps its length.
            float kept = here.w > reach ? max(reach - newer.w, 0.0f) / max(here.w - newer.w, 1e-30f) : 1.0f;
            sprite = sprite_of(&s, &p, slot, &clock, &view);
            sprite.place.xyz = here.xyz + (newer.xyz - here.xyz) * (1.0f - kept);
            float3 direction = (here.w < reach ? older.xyz : here.xyz) - newer.xyz;
            sprite = joint_of(&s, sprite, direction, here.w < reach ? here.w / reach : 1.0f);
        }
        sprites[index] = sprite;
    }
}
