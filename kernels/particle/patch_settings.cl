// Changes some words in the settings of several systems; see src/sim/settings_patcher.rs.

#include "generated/SettingsPatch.h"
#include "kernels/common/launch.cl"

GROUP_KERNEL void patch_settings(SettingsPatch patch, global uint *s0, global uint *s1, global uint *s2, global uint *s3,
                                 global uint *s4, global uint *s5, global uint *s6, global uint *s7) {
    global uint *settings[] = {s0, s1, s2, s3, s4, s5, s6, s7};
    FOR_EACH(i, patch.count) settings[patch.systems[i]][patch.offsets[i]] = patch.words[i];
}
