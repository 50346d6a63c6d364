// The mean of each square of `samples` by `samples` pixels. With one, it is a copy.

uniform sampler2D source;
uniform int samples;

out vec4 result;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * samples;
    vec4 sum = vec4(0.0);
    for (int y = 0; y < samples; y++) {
        for (int x = 0; x < samples; x++) sum += texelFetch(source, corner + ivec2(x, y), 0);
    }
    result = sum / float(samples * samples);
}
