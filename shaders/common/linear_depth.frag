// The depth buffer as distances in a colour texture, which OpenCL can share.

#include "shaders/common/view.glsl"

uniform sampler2D scene_depth;

out vec4 result;

void main() {
    result = vec4(depth_of(texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r));
}
