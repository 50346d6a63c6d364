// A point as GL_POINTS.

flat in vec3 light;

out vec4 result;

void main() {
    result = vec4(light, 0.0);
}
