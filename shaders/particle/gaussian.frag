// A Gaussian on the screen, with the limits of alpha that splats are trained with.

#include "shaders/particle/blend.glsl"

// `offset` is in pixels from its centre.
ParticleSample gaussian_sample(vec2 offset, vec3 conic, vec4 color, float depth) {
    float exponent = 0.5 * (conic.x * offset.x * offset.x + conic.z * offset.y * offset.y) + conic.y * offset.x * offset.y;
    float alpha = min(color.a * exp(-exponent), 0.999);
    if (exponent < 0.0 || alpha < 1.0 / 255.0) return missed_sample();
    return ParticleSample(vec4(color.rgb, alpha), vec4(1.0), vec2(0.5), 1.0, depth);
}

#ifndef IN_KERNEL
in vec2 gaussian_offset;
flat in vec3 gaussian_conic;
flat in vec4 particle_color;

ParticleSample sample_particle() {
    ParticleSample seen = gaussian_sample(gaussian_offset, gaussian_conic, particle_color, gl_FragCoord.z);
    if (seen.weight < 0.0) discard;
    return seen;
}
#endif
