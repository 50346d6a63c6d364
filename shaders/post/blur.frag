// Four bilinear taps on the diagonals. Down the bloom chain they make a 4x4 binomial filter, and up it a tent.

uniform sampler2D source;
uniform vec2 reach;
uniform float weight;

in vec2 uv;
out vec4 result;

void main() {
    vec2 across = vec2(reach.x, -reach.y);
    vec4 sum = texture(source, uv - reach) + texture(source, uv + reach)
        + texture(source, uv - across) + texture(source, uv + across);
    // The levels are 16-bit floats, in which more would become infinite and spread.
    result = min(sum * 0.25, 60000.0) * weight;
}
