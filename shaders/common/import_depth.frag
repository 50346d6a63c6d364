// Makes the tile rasteriser's depth OpenGL's.

uniform sampler2D depths;

out vec4 result;

void main() {
    gl_FragDepth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    result = vec4(0.0);
}
